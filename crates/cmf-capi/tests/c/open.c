/* CMF_Open and what a model gives. */
#include "support.h"

static int near(float a, float b) { return fabsf(a - b) < 0.01f; }

static uint32_t index_at(const CMF_Info* info, const void* indices, uint32_t at) {
    return info->IndexSize == 2 ? ((const uint16_t*)indices)[at] : ((const uint32_t*)indices)[at];
}

static const float* floats(const CMF_Model* model, const char* vertices, uint32_t vertex, CMF_Semantic semantic) {
    return (const float*)(vertices + vertex * CMF_GetInfo(model)->FloatStride + CMF_GetAttribute(model, semantic)->FloatOffset);
}

static void describes_the_rectangle(const CMF_Model* model) {
    const CMF_Info* info = CMF_GetInfo(model);
    CHECK(info->Format == CMF_FORMAT_CMF && info->Layout == CMF_LAYOUT_V2 && info->TriangleCount == 2);
    CHECK(info->IndexCount == 6 && info->IndexSize == 2 && info->IndexBytes == 12 && info->FloatStride == 72);
    CHECK(info->PartCount == 2 && info->MaterialCount == 1 && info->LevelCount == 1);
    CHECK(near(info->Bounds.Min[0], 1) && near(info->Bounds.Max[1], 6) && near(info->Bounds.Max[2], 3));
    const CMF_Part *door = CMF_GetPart(model, 0), *wall = CMF_GetPart(model, 1);
    CHECK(!strcmp(door->Name, "t\xC3\xBCr") && door->Material == 0 && door->Indices.First == 0);
    CHECK(!strcmp(wall->Name, "wall") && wall->Material == -1 && wall->Indices.First == 3 && wall->Indices.Count == 3);
    CHECK(near(wall->Bounds.Min[1], 2) && near(wall->Bounds.Max[0], 3));
    const CMF_Material* oak = CMF_GetMaterial(model, 0);
    CHECK(!strcmp(oak->Name, "oak") && oak->BaseColor[1] == 0.25f && oak->Metallic == 0.125f && oak->Roughness == 0.75f);
    CHECK(*oak->BaseColorTexture == 'a' && *oak->NormalTexture == 'b' && *oak->MetallicTexture == 'c');
    CHECK(*oak->RoughnessTexture == 'd' && *oak->OcclusionTexture == 'e' && !*oak->EmissiveTexture);

    char *vertices = malloc(info->FloatVertexBytes), indices[12];
    OK(CMF_DecodeFloats(model, vertices, info->FloatVertexBytes, indices, sizeof indices));
    for (uint32_t i = 0; i < info->VertexCount; i++) {
        const float *position = floats(model, vertices, i, CMF_POSITION), *uv = floats(model, vertices, i, CMF_UV);
        CHECK(near(position[0], 1 + 2 * uv[0]) && near(position[1], 2 + 4 * uv[1]) && near(position[2], 3));
        CHECK(near(floats(model, vertices, i, CMF_NORMAL)[2], 1) && floats(model, vertices, i, CMF_TANGENT)[3] == -1);
        CHECK(near(floats(model, vertices, i, CMF_SECOND_UV)[1], 0.25f) && floats(model, vertices, i, CMF_COLOR)[0] == 1);
    }
    free(vertices);
}

static void has_formats(const CMF_Model* model, const uint32_t formats[6]) {
    for (uint32_t semantic = 0; semantic < 6; semantic++) CHECK(CMF_GetAttribute(model, semantic)->Format == formats[semantic]);
}

static void version_2(void) {
    const CMF_WriteOptions* options[] = {WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2), WITH(CMF_WriteOptions, PACKED),
                                         WITH(CMF_WriteOptions, PACKED, .NormalBits = 12)};
    const uint32_t formats[][6] = {
        {CMF_FLOAT32X3, CMF_FLOAT32X3, CMF_FLOAT32X4, CMF_FLOAT32X2, CMF_FLOAT32X2, CMF_FLOAT32X4},
        {CMF_UNORM16X4, CMF_SNORM8X2, CMF_SNORM8X4, CMF_UNORM16X2, CMF_UNORM16X2, CMF_UNORM8X4},
        {CMF_UNORM16X4, CMF_SNORM16X2, CMF_SNORM16X4, CMF_UNORM16X2, CMF_UNORM16X2, CMF_UNORM8X4}};
    CMF_Mesh mesh = rectangle();
    for (size_t i = 0; i < COUNT(options); i++) {
        CMF_Model* model;
        OK(CMF_Write("a.cmf", &mesh, options[i], NULL));
        OK(CMF_Open("a.cmf", NULL, &model));
        describes_the_rectangle(model);
        has_formats(model, formats[i]);
        CMF_Close(model);
    }
}

static void stored_buffers_are_not_copied(void) {
    CMF_Mesh mesh = rectangle();
    CMF_Model* model;
    const void *vertices, *indices;
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2), NULL));
    File file = read_file("a.cmf");
    OK(CMF_OpenMemory(file.bytes, file.size, NULL, &model));
    OK(CMF_GetBuffers(model, &vertices, &indices));
    uintptr_t first = (uintptr_t)vertices - (uintptr_t)file.bytes, second = (uintptr_t)indices - (uintptr_t)file.bytes;
    CHECK(first < file.size && first % 16 == 0 && second < file.size && second % 16 == 0 && !CMF_GetInfo(model)->Packed);
    describes_the_rectangle(model);
    CMF_Close(model);
    for (size_t size = 0; size < file.size; size++) CHECK(CMF_OpenMemory(file.bytes, size, NULL, &model) != CMF_OK && !model);
    file.bytes[first] ^= 1;
    write_file("changed.cmf", file.bytes, file.size);
    FAILS(CMF_Open("changed.cmf", NULL, &model), CMF_ERROR_INVALID, "changed.cmf: the file is damaged");
    free(file.bytes);
}

static void packed_buffers_and_levels(void) {
    CMF_Vertex* source = hills(20);
    CMF_Mesh mesh = mesh_of(source, 800);
    CMF_Model* model;
    const void *vertices, *indices, *again;
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, PACKED, .Lods = 2), NULL));
    OK(CMF_Open("a.cmf", NULL, &model));
    const CMF_Info* info = CMF_GetInfo(model);
    CHECK(info->Packed && info->Stride == 16 && info->VertexBytes == 16 * 21 * 21 && info->LevelCount == 3);
    const CMF_Level *full = CMF_GetLevel(model, 0), *last = CMF_GetLevel(model, 2);
    CHECK(full->Error == 0 && full->Indices.Count == 2400 && last->Error > 0 && last->Indices.Count < 1200);
    CHECK(last->Indices.First + last->Indices.Count == info->IndexCount && last->Parts[0].First == last->Indices.First);
    CHECK(!CMF_GetAttribute(model, CMF_COLOR) && !CMF_GetAttribute(model, 6) && CMF_GetAttribute(model, CMF_UV)->Offset == 12);

    char *own_vertices = malloc(info->FloatVertexBytes), *own_indices = malloc(info->IndexBytes);
    OK(CMF_GetBuffers(model, &vertices, &indices));
    CHECK(CMF_GetBuffers(model, &again, &indices) == CMF_OK && again == vertices);
    OK(CMF_Decode(model, own_vertices, info->VertexBytes, own_indices, info->IndexBytes));
    CHECK(!memcmp(own_vertices, vertices, info->VertexBytes) && !memcmp(own_indices, indices, info->IndexBytes));

    /* What a shader computes is what decoding to floats gives. */
    const CMF_Attribute* position = CMF_GetAttribute(model, CMF_POSITION);
    OK(CMF_DecodeFloats(model, own_vertices, info->FloatVertexBytes, own_indices, info->IndexBytes));
    for (uint32_t i = 0; i < info->IndexCount; i++) {
        uint32_t vertex = index_at(info, indices, i);
        float input = ((const uint16_t*)vertices)[8 * vertex + 1] / 65535.0f;
        CHECK(near(input * position->Scale + position->Bias[1], floats(model, own_vertices, vertex, CMF_POSITION)[1]));
    }

    FAILS(CMF_Decode(model, own_vertices, info->VertexBytes - 1, own_indices, info->IndexBytes), CMF_ERROR_ARGUMENT, "vertex buffer");
    FAILS(CMF_Decode(model, own_vertices, info->VertexBytes, own_indices, 0), CMF_ERROR_ARGUMENT, "index buffer");
    FAILS(CMF_DecodeFloats(model, own_vertices, info->VertexBytes, own_indices, info->IndexBytes), CMF_ERROR_ARGUMENT, "vertex buffer");
    FAILS(CMF_DecodeFloats(model, NULL, 0, own_indices, 0), CMF_ERROR_ARGUMENT, "Vertices is NULL");
    FAILS(CMF_Decode(model, own_vertices, 0, NULL, 0), CMF_ERROR_ARGUMENT, "Indices is NULL");
    FAILS(CMF_GetBuffers(model, &vertices, NULL), CMF_ERROR_ARGUMENT, "OutIndices is NULL");
    CHECK(!vertices);
    FAILS(CMF_GetPart(model, 1), NULL, "no part 1");
    FAILS(CMF_GetMaterial(model, 0), NULL, "no material 0");
    FAILS(CMF_GetLevel(model, 3), NULL, "no level 3");
    CMF_Close(model);
    free(own_vertices);
    free(own_indices);
    free(source);
}

static void other_formats_are_welded(void) {
    const char* names[] = {"a.cmf", "a.bob", "a.ibo"};
    const uint32_t formats[] = {CMF_FORMAT_CMF, CMF_FORMAT_BOB, CMF_FORMAT_IBO}, sides[] = {256, 3, 3};
    for (size_t i = 0; i < COUNT(names); i++) {
        uint32_t side = sides[i];
        CMF_Vertex* source = hills(side);
        CMF_Mesh mesh = mesh_of(source, 2 * side * side);
        CMF_Model* model;
        const void *vertices, *indices;
        OK(CMF_Write(names[i], &mesh, NULL, NULL));
        File file = read_file(names[i]);
        if (i > 0) FAILS(CMF_OpenMemory(file.bytes, file.size, NULL, &model), CMF_ERROR_UNSUPPORTED, "unknown format");
        OK(CMF_OpenMemory(file.bytes, file.size, WITH(CMF_OpenOptions, .Format = formats[i]), &model));
        OK(CMF_GetBuffers(model, &vertices, &indices));
        const CMF_Info* info = CMF_GetInfo(model);
        CHECK(info->Format == formats[i] && info->Layout == (i ? 0 : CMF_LAYOUT_CLASSIC) && info->IndexSize == (i ? 2 : 4));
        CHECK(info->VertexCount == (side + 1) * (side + 1) && info->IndexCount == 6 * side * side);
        for (uint32_t at = 0; at < info->IndexCount; at++)
            CHECK(!memcmp(floats(model, vertices, index_at(info, indices, at), CMF_POSITION), source + at, 12));
        CMF_Close(model);
        free(file.bytes);
        free(source);
    }
}

static void options_and_failures(void) {
    CMF_Mesh mesh = rectangle();
    CMF_Model* model;
    const void* buffer;
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2), NULL));
    OK(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .MaxTriangles = 2, .Edits = WITH(CMF_Edits, .Scale = 10)), &model));
    CHECK(CMF_GetInfo(model)->Bounds.Max[1] == 60 && CMF_GetInfo(model)->PartCount == 2);
    CMF_Close(model);
    FAILS(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .MaxTriangles = 1), &model), CMF_ERROR_LIMIT, "limit of 1");
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Compress = 1), NULL));
    FAILS(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .MaxDecompressedBytes = 191), &model), CMF_ERROR_LIMIT, "limit of 191");
    FAILS(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .Format = 11), &model), CMF_ERROR_ARGUMENT, "Format cannot be 11");
    write_file("a.obj", "v 0 0 0\n", 8);
    FAILS(CMF_Open("a.obj", NULL, &model), CMF_ERROR_UNSUPPORTED, "leaves out .obj");
    FAILS(CMF_Open("missing.cmf", NULL, &model), CMF_ERROR_IO, "missing.cmf");
    FAILS(CMF_Open(NULL, NULL, &model), CMF_ERROR_ARGUMENT, "Path is NULL");
    FAILS(CMF_Open("a.cmf", NULL, NULL), CMF_ERROR_ARGUMENT, "OutModel is NULL");
    FAILS(CMF_OpenMemory(NULL, 1, NULL, &model), CMF_ERROR_ARGUMENT, "Data is NULL");
    CHECK(!model && !CMF_GetInfo(NULL) && !CMF_GetAttribute(NULL, 0) && !CMF_GetPart(NULL, 0));
    CHECK(!CMF_GetMaterial(NULL, 0) && !CMF_GetLevel(NULL, 0));
    FAILS(CMF_GetBuffers(NULL, &buffer, &buffer), CMF_ERROR_ARGUMENT, "Model is NULL");
    FAILS(CMF_Decode(NULL, &mesh, 0, &mesh, 0), CMF_ERROR_ARGUMENT, "Model is NULL");
    CMF_Close(NULL);
}

static void count_part(const CMF_Mesh* part, void* count) {
    int is_door = (*(int*)count)++ == 0;
    CHECK(part->TriangleCount == 1 && part->Positions.Count == 3 && part->MaterialCount == (is_door ? 1 : 0));
    CHECK(!strcmp(part->Parts->Name, is_door ? "t\xC3\xBCr" : "wall"));
    OK(CMF_Write("part.cmf", part, NULL, NULL));
}

static void parts_for_editing(void) {
    CMF_Mesh mesh = rectangle();
    int count = 0;
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, PACKED), NULL));
    OK(CMF_ReadParts("a.cmf", NULL, count_part, &count));
    FAILS(CMF_ReadParts("missing.cmf", NULL, count_part, &count), CMF_ERROR_IO, "missing.cmf");
    FAILS(CMF_ReadParts("a.cmf", NULL, NULL, NULL), CMF_ERROR_ARGUMENT, "Callback is NULL");
    CHECK(count == 2);
}

int main(void) {
    version_2();
    stored_buffers_are_not_copied();
    packed_buffers_and_levels();
    other_formats_are_welded();
    options_and_failures();
    parts_for_editing();
    return 0;
}
