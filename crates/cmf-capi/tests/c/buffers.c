/* Which way is up in a model's buffers, and the padding of its indices. */
#include "support.h"

#define V2 .Layout = CMF_LAYOUT_V2

static const CMF_Vertex triangle[3] = {{{1, 2, 3}, {0, 0.25f}, {0, 0, 1}}, {{2, 2, 3}, {1, 0.25f}, {0, 0, 1}}, {{1, 4, 3}, {0, 1}, {0, 0, 1}}};

static void expect_the_triangle(const CMF_Mesh* part, void* unused) {
    (void)unused;
    for (int corner = 0; corner < 3; corner++) {
        const float *position = part->Positions.Values + 3 * part->Positions.Indices[corner];
        const float *uv = part->UVs.Values + 2 * part->UVs.Indices[corner];
        CMF_Vertex source = triangle[corner];
        CHECK(position[0] == source.Position.X && position[1] == source.Position.Y && position[2] == source.Position.Z);
        CHECK(uv[0] == source.UV.X && uv[1] == source.UV.Y);
    }
}

static void conventions(void) {
    CMF_Mesh mesh = mesh_of(triangle, 1);
    for (uint32_t bits = 0; bits < 8; bits++) {
        const uint32_t up = bits & 1, left = bits >> 1 & 1, flip = bits >> 2;
        const CMF_Edits* edits = WITH(CMF_Edits, .Up = up, .LeftHanded = left, .FlipV = flip);
        const CMF_OpenOptions* described = WITH(CMF_OpenOptions, .Edits = WITH(CMF_Edits, .SourceUp = up, .LeftHanded = left, .FlipV = flip));
        CMF_Model* model;
        OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, V2, .Edits = edits), NULL));
        OK(CMF_Open("a.cmf", NULL, &model));
        const CMF_Info* info = CMF_GetInfo(model);
        CHECK(info->Up == up && info->LeftHanded == left && info->FlipV == flip);
        CHECK(info->Bounds.Max[up ? 2 : 1] == 4);
        CMF_Close(model);
        OK(CMF_ReadParts("a.cmf", NULL, expect_the_triangle, NULL));
        OK(CMF_ReadParts("a.cmf", described, expect_the_triangle, NULL));
        OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Edits = edits), NULL));
        OK(CMF_ReadParts("a.cmf", described, expect_the_triangle, NULL));
    }
}

/* Swaps the buffers in a stored file of one triangle, so that it ends with its indices as in 0.1.0. */
static void remove_padding(const char* path) {
    File file = read_file(path);
    typedef struct { char tag[4]; uint32_t flags; uint64_t offset, size; } Section;
    Section* table = (Section*)(file.bytes + 16) + file.bytes[12] - 2;
    Section indices = table[0], vertices = table[1];
    CHECK(!memcmp(indices.tag, "INDX", 4) && vertices.size % 16 == 0);
    unsigned char kept[6], *start = file.bytes + indices.offset;
    memcpy(kept, start, 6);
    memmove(start, file.bytes + vertices.offset, vertices.size);
    memcpy(start + vertices.size, kept, 6);
    vertices.offset = indices.offset;
    indices.offset += vertices.size;
    table[0] = vertices, table[1] = indices;
    file.size = indices.offset + 6;
    uint32_t sum = ~0u;
    for (size_t at = 8; at < file.size; at++) {
        sum ^= file.bytes[at];
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xEDB88320 : 0);
    }
    sum = ~sum;
    memcpy(file.bytes + 4, &sum, 4);
    write_file(path, file.bytes, file.size);
    free(file.bytes);
}

/* Returns whether the indices are those in the file's own bytes. */
static int check_indices(const char* path, uint32_t pad) {
    File file = read_file(path);
    CMF_Model* model;
    const void *vertices, *indices;
    OK(CMF_OpenMemory(file.bytes, file.size, WITH(CMF_OpenOptions, .PadIndices = pad), &model));
    OK(CMF_GetBuffers(model, &vertices, &indices));
    const CMF_Info* info = CMF_GetInfo(model);
    CHECK(info->IndexCount == 3 && info->IndexBytes == (pad ? 8 : 6));
    uint16_t own[4] = {9, 9, 9, 9};
    float own_vertices[24];
    OK(CMF_Decode(model, own_vertices, sizeof own_vertices, own, info->IndexBytes));
    CHECK(own[0] + own[1] + own[2] == 3 && own[3] == (pad ? 0 : 9) && !memcmp(own, indices, info->IndexBytes));
    uintptr_t offset = (uintptr_t)indices - (uintptr_t)file.bytes;
    CHECK(offset >= file.size || offset + info->IndexBytes <= file.size);
    CMF_Close(model);
    free(file.bytes);
    return offset < file.size;
}

static void padding(void) {
    CMF_Mesh mesh = mesh_of(triangle, 1);
    OK(CMF_Write("classic.cmf", &mesh, NULL, NULL));
    OK(CMF_Write("packed.cmf", &mesh, WITH(CMF_WriteOptions, PACKED), NULL));
    OK(CMF_Write("stored.cmf", &mesh, WITH(CMF_WriteOptions, V2), NULL));
    OK(CMF_Write("unpadded.cmf", &mesh, WITH(CMF_WriteOptions, V2), NULL));
    remove_padding("unpadded.cmf");
    for (uint32_t pad = 0; pad < 2; pad++) {
        check_indices("classic.cmf", pad);
        check_indices("packed.cmf", pad);
        CHECK(check_indices("stored.cmf", pad));
        CHECK(check_indices("unpadded.cmf", pad) == !pad);
    }
}

int main(void) {
    conventions();
    padding();
    return 0;
}
