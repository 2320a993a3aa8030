/* CMF_Load and CMF_Save. */
#include "support.h"

static void round_trip(CMF_Vertex* vertices, uint32_t triangles, uint8_t compression) {
    uint32_t count = 99;
    CHECK(CMF_Save(triangles, compression, vertices, "plain.cmf") == 0);
    CMF_Vertex* loaded = CMF_Load("plain.cmf", &count);
    CHECK(loaded && count == triangles && !memcmp(loaded, vertices, 96 * triangles));
    free(loaded);
}

/* Infinities, signalling NaNs and the rest, at sizes on both sides of each block's end. */
static void any_bits_come_back(void) {
    const uint32_t counts[] = {0, 1, 2730, 2731, 10922, 10923, 87382}, most = 87382;
    uint32_t *words = malloc(96 * most), state = 1;
    for (uint32_t i = 0; i < 24 * most; i++) words[i] = (state = state * 1664525 + 1013904223) | (i % 5 ? 0 : 0x7F800000);
    words[0] = 0x7F800000;
    for (size_t i = 0; i < COUNT(counts); i++) {
        round_trip((CMF_Vertex*)words, counts[i], 0x00);
        round_trip((CMF_Vertex*)words, counts[i], 0xFF);
    }
    free(words);
    CHECK(CMF_Save(0, 0x00, NULL, "plain.cmf") == 0);
    write_file("expected.cmf", "COLUMBUS MODEL FORMAT\0\0\0\0\0", 26);
    CHECK(same_files("plain.cmf", "expected.cmf"));
}

static void the_file_is_three_arrays(void) {
    float vertices[24], arrays[] = {0, 1, 2, 8, 9, 10, 16, 17, 18, 3, 4, 11, 12, 19, 20, 5, 6, 7, 13, 14, 15, 21, 22, 23};
    for (int i = 0; i < 24; i++) vertices[i] = i;
    CHECK(CMF_Save(1, 0x00, (CMF_Vertex*)vertices, "d\xC3\xA9j\xC3\xA0 vu.h") == 0);
    CMF_Vertex* loaded = CMF_Load("d\xC3\xA9j\xC3\xA0 vu.h", NULL);
    CHECK(loaded && CMF_Save(1, 0x00, loaded, "plain.cmf") == 0);
    CMF_Free(loaded);
    CMF_Free(NULL);
    File file = read_file("plain.cmf");
    CHECK(file.size == 122 && !memcmp(file.bytes, "COLUMBUS MODEL FORMAT\1\0\0\0\0", 26));
    CHECK(!memcmp(file.bytes + 26, arrays, 96));
    free(file.bytes);
}

static int by_bytes(const void* a, const void* b) { return memcmp(a, b, sizeof(CMF_Vertex)); }

static void every_layout_loads(void) {
    const struct {
        const char* name;
        uint32_t layout, compress;
    } files[] = {{"a.bob", 0, 0},
                 {"a.ibo", 0, 0},
                 {"a.cmf", CMF_LAYOUT_V1, 0},
                 {"a.cmf", CMF_LAYOUT_V1, 1},
                 {"a.cmf", CMF_LAYOUT_V2, 0},
                 {"a.cmf", CMF_LAYOUT_V2, 1}};
    CMF_Vertex *vertices = hills(5), *sorted = hills(5);
    CMF_Mesh mesh = mesh_of(vertices, 50);
    uint32_t count;
    qsort(sorted, 150, sizeof *sorted, by_bytes);
    for (size_t i = 0; i < COUNT(files); i++) {
        OK(CMF_Write(files[i].name, &mesh, WITH(CMF_WriteOptions, .Layout = files[i].layout, .Compress = files[i].compress), NULL));
        CMF_Vertex* loaded = CMF_Load(files[i].name, &count);
        CHECK(loaded && count == 50);
        /* Version 2 has an order of its own. */
        if (files[i].layout == CMF_LAYOUT_V2) qsort(loaded, 150, sizeof *loaded, by_bytes);
        CHECK(!memcmp(loaded, files[i].layout == CMF_LAYOUT_V2 ? sorted : vertices, 96 * 50));
        free(loaded);
    }
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, PACKED, .Lods = 1, .Omit = CMF_OMIT_NORMALS | CMF_OMIT_UVS), NULL));
    CMF_Vertex* loaded = CMF_Load("a.cmf", &count);
    CHECK(loaded && count == 50 && loaded[149].Normal.Z > 0.98f && loaded[149].UV.X == 0);
    free(loaded);
    free(sorted);
    free(vertices);
}

static void damage_is_refused(uint32_t side, uint8_t compression) {
    CMF_Vertex* vertices = hills(side);
    CHECK(CMF_Save(2 * side * side, compression, vertices, "plain.cmf") == 0);
    File file = read_file("plain.cmf");
    for (size_t cut = 1; cut <= file.size; cut += side == 1 ? 1 : file.size / 5) {
        uint32_t count = 99;
        write_file("cut.cmf", file.bytes, file.size - cut);
        FAILS(CMF_Load("cut.cmf", &count), NULL, "cut.cmf");
        CHECK(count == 0);
    }
    if (compression) {
        file.bytes[file.size - 1] ^= 1;
        write_file("changed.cmf", file.bytes, file.size);
        FAILS(CMF_Load("changed.cmf", NULL), NULL, "damaged");
    }
    memset(file.bytes + 21, 0xFF, 4);
    write_file("claims.cmf", file.bytes, file.size);
    FAILS(CMF_Load("claims.cmf", NULL), NULL, "4294967295 triangles");
    free(file.bytes);
    free(vertices);
}

static void failures(void) {
    CMF_Vertex* vertices = hills(1);
    char long_name[5000] = {0};
    FAILS(CMF_Load(NULL, NULL), NULL, "FileName is NULL");
    FAILS(CMF_Load("missing.cmf", NULL), NULL, "missing.cmf: ");
    FAILS(CMF_Load(memset(long_name, 'x', sizeof long_name - 1), NULL), NULL, "xx: ");
    FAILS(CMF_Save(2, 0x00, vertices, NULL), 1, "FileName is NULL");
    FAILS(CMF_Save(2, 0x00, vertices, "missing/a.cmf"), 1, "missing/a.cmf: ");
    CHECK(CMF_Save(2, 0x00, vertices, "kept.cmf") == 0 && CMF_Save(2, 0x00, vertices, "copy.cmf") == 0);
    FAILS(CMF_Save(2, 0x00, NULL, "kept.cmf"), 1, "Vertices is NULL");
    FAILS(CMF_Save(1, 0x01, vertices, "kept.cmf"), 1, "0x01");
    CHECK(same_files("kept.cmf", "copy.cmf"));
    free(vertices);
}

int main(void) {
    unsigned version[3];
    CHECK(sscanf(CMF_GetVersion(), "%u.%u.%u", version, version + 1, version + 2) == 3 && !*CMF_GetError());
    any_bits_come_back();
    the_file_is_three_arrays();
    every_layout_loads();
    damage_is_refused(1, 0x00);
    damage_is_refused(1, 0xFF);
    damage_is_refused(120, 0xFF);
    failures();
    return 0;
}
