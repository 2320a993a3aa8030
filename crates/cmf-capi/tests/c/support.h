/* What the tests share. Each runs in an empty folder, and prints only if it fails. */
#include <cmf.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == CMF_OK)
/* The call gives `result`, and the message holds `words`. */
#define FAILS(call, result, words) CHECK((call) == (result) && strstr(CMF_GetError(), words))
#define COUNT(array) (sizeof(array) / sizeof *(array))
/* A pointer to a struct that may grow, with some of its fields set. */
#define WITH(type, ...) (&(type){.StructSize = sizeof(type), __VA_ARGS__})
#define PACKED .Layout = CMF_LAYOUT_V2, .Quantize = 1, .Compress = 1

static inline void fail(const char* file, int line, const char* condition) {
    fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, condition, CMF_GetError());
    exit(1);
}

typedef struct {
    unsigned char* bytes;
    size_t size;
} File;

/* The bytes of a file, and a zero after them. */
static inline File read_file(const char* path) {
    FILE* stream = fopen(path, "rb");
    CHECK(stream && fseek(stream, 0, SEEK_END) == 0);
    size_t size = ftell(stream);
    File file = {calloc(size + 1, 1), size};
    rewind(stream);
    CHECK(fread(file.bytes, 1, size, stream) == size && fclose(stream) == 0);
    return file;
}

static inline void write_file(const char* path, const void* bytes, size_t size) {
    FILE* stream = fopen(path, "wb");
    CHECK(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
}

static inline int same_files(const char* a, const char* b) {
    File first = read_file(a), second = read_file(b);
    int same = first.size == second.size && !memcmp(first.bytes, second.bytes, first.size);
    free(first.bytes);
    free(second.bytes);
    return same;
}

/* Hills over 0 <= X, Y <= side that face +Z: 2 * side * side triangles. The caller frees them. */
static inline CMF_Vertex* hills(uint32_t side) {
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    CMF_Vertex* vertices = malloc(6 * side * side * sizeof *vertices);
    for (uint32_t i = 0; i < 6 * side * side; i++) {
        uint32_t x = i / 6 % side + corners[i % 6][0], y = i / 6 / side + corners[i % 6][1];
        vertices[i] = (CMF_Vertex){{x, y, x * y % 7 / 64.0f}, {x / 256.0f, y / 128.0f}, {0, 0.6f, 0.8f}};
    }
    return vertices;
}

static inline CMF_Mesh mesh_of(const CMF_Vertex* vertices, uint32_t triangles) {
    return *WITH(CMF_Mesh, .TriangleCount = triangles,
                 .Positions = {&vertices->Position.X, NULL, 3 * triangles, sizeof *vertices},
                 .UVs = {&vertices->UV.X, NULL, 3 * triangles, sizeof *vertices},
                 .Normals = {&vertices->Normal.X, NULL, 3 * triangles, sizeof *vertices});
}

/* A rectangle from (1, 2, 3) to (3, 6, 3) in two parts, with every attribute, indexed in every way. */
static inline CMF_Mesh rectangle(void) {
    static const float positions[] = {1, 2, 3, 3, 2, 3, 3, 6, 3, 1, 6, 3}, uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
    static const float second_uvs[] = {0.5f, 0.25f}, normal[] = {0, 0, 1}, tangent[] = {1, 0, 0, -1};
    static const float colors[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3}, zeros[6] = {0};
    static const CMF_MeshPart parts[] = {{"t\xC3\xBCr", 0, 1}, {"wall", -1, 1}};
    static const CMF_Material oak = {"oak", {0.5f, 0.25f, 0, 1}, 0.125f, 0.75f, "a", "b", "c", "d", "e", NULL};
    return *WITH(CMF_Mesh, .TriangleCount = 2, .Positions = {positions, indices, 4, 0}, .UVs = {uvs, indices, 4, 0},
                 .SecondUVs = {second_uvs, zeros, 1, 0}, .Normals = {normal, zeros, 1, 0},
                 .Tangents = {tangent, zeros, 1, 0}, .Colors = {colors, NULL, 6, 0}, .Parts = parts, .PartCount = 2,
                 .Materials = &oak, .MaterialCount = 1);
}
