/* What a front end needs to tell its users in its own words: CMF_Written and CMF_GetErrorWithNames. */
#include "support.h"

#define NAMES(...) (CMF_OptionName[]){__VA_ARGS__}, COUNT(((CMF_OptionName[]){__VA_ARGS__}))
#define SAYS(line, expected) CHECK(!strcmp(line, expected))
#define NOT_REPLACED ": not replaced, because CMF did not write it; choose another name"

static void losses(void) {
    CMF_Mesh mesh = rectangle();
    CMF_Written report = {.StructSize = sizeof report};
    OK(CMF_Write("a.cmf", &mesh, NULL, &report));
    CHECK(report.Losses == (CMF_LOSS_PARTS | CMF_LOSS_MATERIALS));
    CHECK(report.LostAttributes == (1 << CMF_TANGENT | 1 << CMF_SECOND_UV | 1 << CMF_COLOR));
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2), &report));
    CHECK(report.Losses == 0 && report.LostAttributes == 0);
    const CMF_Edits* one_part = WITH(CMF_Edits, .Only = (const char*[]){"t*"}, .OnlyCount = 1);
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Omit = CMF_OMIT_UVS | CMF_OMIT_COLORS, .Edits = one_part), &report));
    CHECK(report.Losses == CMF_LOSS_MATERIALS && report.LostAttributes == 1 << CMF_TANGENT);
}

/* Writes a level that is 4,000 units across, with small things of these names above it. */
static void write_level(const char* const* names, uint32_t count, uint32_t bits, CMF_Written* report) {
    CMF_Vertex* vertices = hills(4);
    CMF_Mesh mesh = mesh_of(vertices, 32);
    CMF_Instance scene[8] = {{&mesh, "ground", {[0] = 1000, [5] = 1000, [10] = 1000, [15] = 1}}};
    for (uint32_t i = 1; i <= count; i++)
        scene[i] = (CMF_Instance){&mesh, names[i - 1], {[0] = 0.1f, [5] = 0.1f, [10] = 0.1f, [12] = 9 * i, [14] = 200, [15] = 1}};
    OK(CMF_WriteInstances("a.cmf", scene, 1 + count, WITH(CMF_WriteOptions, PACKED, .PositionBits = bits), report));
    free(vertices);
}

static void precision(void) {
    char long_name[250] = {0};
    const char* names[] = {"screw", "mug", memset(long_name, 'x', sizeof long_name - 1)};
    CMF_Written report = {.StructSize = sizeof report};
    write_level(names, 0, 0, &report);
    CHECK(report.PositionBits == 14 && report.DamagedCount == 0);
    write_level(names, 2, 0, &report);
    CHECK(report.PositionBits > 14 && report.PositionBits <= 24 && report.TriangleCount == 96);
    CHECK(report.DamagedCount == 0 && !*report.Damaged);
    write_level(names, 2, 14, &report);
    CHECK(report.PositionBits == 0 && report.DamagedCount == 2 && report.CollapsedCount > 0);
    SAYS(report.Damaged, "screw, mug");
    write_level(names, 3, 14, &report);
    CHECK(report.DamagedCount == 3);
    SAYS(report.Damaged, "screw, mug");
}

static void the_struct_of_the_first_release(void) {
    struct {
        struct {
            uint32_t StructSize, TriangleCount, VertexCount, CollapsedCount;
            uint64_t Bytes;
            double PositionError;
            char LeftOut[128];
        } report;
        char after[sizeof(CMF_Written)];
    } memory;
    memset(&memory, '!', sizeof memory);
    memory.report.StructSize = sizeof memory.report;
    write_level((const char*[]){"screw"}, 1, 14, (CMF_Written*)&memory);
    CHECK(memory.report.StructSize == sizeof memory.report && memory.report.CollapsedCount > 0);
    CHECK(memory.report.PositionError > 0.01 && !*memory.report.LeftOut);
    for (size_t i = 0; i < sizeof memory.after; i++) CHECK(memory.after[i] == '!');
}

static void errors(void) {
    CMF_Mesh mesh = rectangle();
    SAYS(CMF_GetErrorWithNames(NULL, 0), "");

    CHECK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Level = 5), NULL) == CMF_ERROR_ARGUMENT);
    const char* plain = CMF_GetError();
    SAYS(CMF_GetErrorWithNames(NAMES({"--compress", "Shrink"}, {"--level", "St\xC3\xA4rke"})), "a.cmf: St\xC3\xA4rke needs Shrink or --pack");
    SAYS(CMF_GetErrorWithNames(NAMES({NULL, "A"}, {"--level", NULL}, {"--pack", "\xFF"})), "a.cmf: --level needs --compress or --pack");
    SAYS(CMF_GetErrorWithNames(NULL, 3), "a.cmf: --level needs --compress or --pack");
    SAYS(plain, "a.cmf: --level needs --compress or --pack");

    /* A user's text stays as it is, even if it looks like an option or holds the library's marks. */
    write_file("--force", "int x;", 6);
    write_file("\x1e\x1f\xC3\xA4", "int x;", 6);
    CHECK(CMF_Write("--force", &mesh, WITH(CMF_WriteOptions, .Format = CMF_FORMAT_HEADER), NULL) == CMF_ERROR_PROTECTED);
    SAYS(CMF_GetError(), "--force" NOT_REPLACED ", or use --force");
    SAYS(CMF_GetErrorWithNames(NAMES({"--force", "Overwrite"})), "--force" NOT_REPLACED ", or use Overwrite");
    SAYS(CMF_GetErrorWithNames(NAMES({"--level", "Effort"})), "--force" NOT_REPLACED);
    CHECK(CMF_Write("\x1e\x1f\xC3\xA4", &mesh, WITH(CMF_WriteOptions, .Format = CMF_FORMAT_HEADER), NULL) == CMF_ERROR_PROTECTED);
    SAYS(CMF_GetErrorWithNames(NULL, 0), "\\u{1e}\\u{1f}\xC3\xA4" NOT_REPLACED);

    /* Of a line that is too long, the end stays. */
    char path[2000] = {0};
    CHECK(CMF_Write(memset(path, 'x', sizeof path - 1), &mesh, NULL, NULL) == CMF_ERROR_ARGUMENT);
    CHECK(strstr(CMF_GetErrorWithNames(NAMES({"--to", "Format"})), ", or Format"));

    CHECK(CMF_Write("a.cmf", NULL, NULL, NULL) == CMF_ERROR_ARGUMENT);
    SAYS(CMF_GetErrorWithNames(NAMES({"Mesh is NULL", "Format"})), "Mesh is NULL");
}

int main(void) {
    errors();
    losses();
    precision();
    the_struct_of_the_first_release();
    return 0;
}
