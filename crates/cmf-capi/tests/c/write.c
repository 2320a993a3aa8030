/* CMF_Write and its options. */
#include <stddef.h>

#include "support.h"

#define V2 .Layout = CMF_LAYOUT_V2
#define REFUSED(mesh, status, words, ...) FAILS(CMF_Write("a.cmf", mesh, WITH(CMF_WriteOptions, __VA_ARGS__), NULL), status, words)

/* The first triangle's second corner, as written with these edits. */
static CMF_Vertex edited(const CMF_Mesh* mesh, const CMF_Edits* edits) {
    OK(CMF_Write("a.cmf", mesh, WITH(CMF_WriteOptions, .Edits = edits), NULL));
    CMF_Vertex *vertices = CMF_Load("a.cmf", NULL), corner = vertices[1];
    free(vertices);
    return corner;
}

static int is(CMF_vec3 vector, float x, float y, float z) { return vector.X == x && vector.Y == y && vector.Z == z; }

static CMF_Model* written(const CMF_Mesh* mesh, const CMF_WriteOptions* options) {
    static CMF_Model* model;
    CMF_Close(model);
    OK(CMF_Write("a.cmf", mesh, options, NULL));
    OK(CMF_Open("a.cmf", NULL, &model));
    return model;
}

/* The rectangle's arrays are read-only, so an edit in place would crash. */
static void edits(void) {
    CMF_Mesh mesh = rectangle();
    CHECK(is(edited(&mesh, NULL).Position, 3, 2, 3));
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .Scale = 2)).Position, 6, 4, 6));
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .Center = 1)).Position, 1, -2, 0));
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .SourceUp = CMF_AXIS_Z)).Position, 3, 3, -2));
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .Up = CMF_AXIS_Z)).Position, 3, -3, 2));
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .LeftHanded = 1)).Position, 3, 6, -3));
    CHECK(edited(&mesh, WITH(CMF_Edits, .FlipV = 1)).UV.Y == 1);
    CHECK(is(edited(&mesh, WITH(CMF_Edits, .Only = (const char*[]){"x", "w*"}, .OnlyCount = 2)).Position, 3, 6, 3));
    mesh.Tangents.Values = NULL;
    CHECK(!CMF_GetAttribute(written(&mesh, WITH(CMF_WriteOptions, V2)), CMF_TANGENT));
    CHECK(CMF_GetAttribute(written(&mesh, WITH(CMF_WriteOptions, V2, .Edits = WITH(CMF_Edits, .Tangents = 1))), CMF_TANGENT));

    CMF_Vertex* vertices = hills(2);
    mesh = mesh_of(vertices, 8);
    CHECK(is(edited(&mesh, NULL).Normal, 0, 0.6f, 0.8f));
    CMF_vec3 smooth = edited(&mesh, WITH(CMF_Edits, .Normals = CMF_NORMALS_RECOMPUTE)).Normal;
    CMF_vec3 flat = edited(&mesh, WITH(CMF_Edits, .Normals = CMF_NORMALS_RECOMPUTE, .UseCreaseAngle = 1)).Normal;
    CHECK(smooth.Z > 0.99f && smooth.Y < flat.Y && flat.Y < 0);
    free(vertices);
}

static void options(void) {
    CMF_Mesh mesh = rectangle();
    const uint32_t omitted[][2] = {{CMF_OMIT_NORMALS, 12}, {CMF_OMIT_UVS, 16}, {CMF_OMIT_TANGENTS, 16}, {CMF_OMIT_COLORS, 16}};
    const uint32_t semantics[] = {CMF_NORMAL, CMF_UV, CMF_TANGENT, CMF_COLOR};
    for (size_t i = 0; i < COUNT(omitted); i++) {
        CMF_Model* model = written(&mesh, WITH(CMF_WriteOptions, V2, .Omit = omitted[i][0]));
        CHECK(!CMF_GetAttribute(model, semantics[i]) && CMF_GetInfo(model)->Stride == 72 - omitted[i][1]);
    }
    CHECK(CMF_GetInfo(written(&mesh, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V1)))->Layout == CMF_LAYOUT_V1);
    CHECK(CMF_GetAttribute(written(&mesh, WITH(CMF_WriteOptions, V2, .Quantize = 1, .UVBits = 20)), CMF_UV)->Format == CMF_FLOAT32X2);

    CMF_Written report = {.StructSize = sizeof report};
    OK(CMF_Write("a.cmf", &mesh, NULL, &report));
    CHECK(report.TriangleCount == 2 && report.VertexCount == 6 && report.Bytes == 218 && report.PositionError == 0);
    CHECK(!strcmp(report.LeftOut, "parts, materials, tangents, second UV set, vertex colours"));
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, V2, .Quantize = 1, .Grid = 0.75), &report));
    CHECK(report.PositionError == 0.25 && report.VertexCount == 4 && !*report.LeftOut);
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, V2, .Quantize = 1, .PositionBits = 2), &report));
    CHECK(report.PositionError > 0.5);

    OK(CMF_Write("a.txt", &mesh, WITH(CMF_WriteOptions, .Format = CMF_FORMAT_HEADER, .ArrayName = "ship"), NULL));
    File header = read_file("a.txt");
    CHECK(strstr((char*)header.bytes, "float ship[] = {"));
    free(header.bytes);
    write_file("mine.h", "int x;", 6);
    FAILS(CMF_Write("mine.h", &mesh, NULL, NULL), CMF_ERROR_PROTECTED, "mine.h");
    OK(CMF_Write("mine.h", &mesh, WITH(CMF_WriteOptions, .Force = 1), NULL));

    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "--lods needs", .Layout = CMF_LAYOUT_V1, .Lods = 1);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "from 1 to 22", .Compress = 1, .Level = 23);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "Level cannot be 257", .Compress = 1, .Level = 257);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "need Quantize", V2, .PositionBits = 14);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "Layout cannot be 5", .Layout = 5);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "Omit cannot be 16", .Omit = 16);
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "--scale", .Edits = WITH(CMF_Edits, .Scale = NAN));
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "Only is NULL", .Edits = WITH(CMF_Edits, .OnlyCount = 1));
    REFUSED(&mesh, CMF_ERROR_UNSUPPORTED, "leaves out .glb", .Format = CMF_FORMAT_GLB, .Force = 1);
}

static void a_part_for_each_triangle(void) {
    CMF_Vertex* vertices = hills(2);
    CMF_Mesh mesh = mesh_of(vertices, 8);
    uint32_t numbers[] = {2, 0, 0, 2, 2, 0, 2, 2};
    mesh.Parts = (CMF_MeshPart[]){{"few", -1, 0}, {"none", -1, 0}, {NULL, -1, 0}};
    mesh.PartCount = 3;
    mesh.TriangleParts = numbers;
    CMF_Model* model = written(&mesh, WITH(CMF_WriteOptions, V2));
    CHECK(CMF_GetInfo(model)->PartCount == 2 && CMF_GetPart(model, 0)->Indices.Count == 9 && !*CMF_GetPart(model, 1)->Name);
    numbers[6] = 3;
    REFUSED(&mesh, CMF_ERROR_ARGUMENT, "triangle 6 is in part 3", V2);
    free(vertices);
}

#define BAD_MESH(change, status, words) (mesh = rectangle(), change, FAILS(CMF_Write("kept.cmf", &mesh, NULL, NULL), status, words))

static void bad_meshes_leave_the_old_file(void) {
    CMF_Mesh mesh = rectangle();
    const float infinite[12] = {0, 0, 0, INFINITY};
    OK(CMF_Write("kept.cmf", &mesh, NULL, NULL));
    OK(CMF_Write("copy.cmf", &mesh, NULL, NULL));
    FAILS(CMF_Write(NULL, &mesh, NULL, NULL), CMF_ERROR_ARGUMENT, "Path is NULL");
    FAILS(CMF_Write("kept.cmf", NULL, NULL, NULL), CMF_ERROR_ARGUMENT, "Mesh is NULL");
    FAILS(CMF_Write("missing/a.cmf", &mesh, NULL, NULL), CMF_ERROR_IO, "missing/a.cmf");
    BAD_MESH(mesh.TriangleCount = 0, CMF_ERROR_INVALID, "no triangles");
    BAD_MESH(mesh.Positions.Values = NULL, CMF_ERROR_ARGUMENT, "Positions.Values is NULL");
    BAD_MESH(mesh.Positions.Values = infinite, CMF_ERROR_INVALID, "position 1 is not a finite");
    BAD_MESH(mesh.UVs.Count = 3, CMF_ERROR_INVALID, "UVs: index 3 is out of range");
    BAD_MESH(mesh.Colors.Count = 5, CMF_ERROR_ARGUMENT, "Colors has 5 values");
    BAD_MESH(mesh.Normals.Stride = 8, CMF_ERROR_ARGUMENT, "Normals.Stride");
    BAD_MESH(mesh.PartCount = 1, CMF_ERROR_INVALID, "do not cover");
    BAD_MESH(mesh.Parts = NULL, CMF_ERROR_ARGUMENT, "Parts is NULL");
    BAD_MESH(mesh.MaterialCount = 0, CMF_ERROR_INVALID, "uses material 0");
    BAD_MESH(mesh.Materials = &(CMF_Material){.Name = "\xFF"}, CMF_ERROR_ARGUMENT, "not UTF-8");
    CHECK(same_files("kept.cmf", "copy.cmf"));
}

static void structs_from_other_versions(void) {
    CMF_Mesh mesh = rectangle();
    CMF_WriteOptions earlier = {.StructSize = offsetof(CMF_WriteOptions, Level), V2, .Level = 999};
    CHECK(CMF_GetInfo(written(&mesh, &earlier))->Layout == CMF_LAYOUT_V2);
    struct {
        CMF_WriteOptions known;
        uint64_t added;
    } later = {{.StructSize = sizeof later, V2}, 0};
    CHECK(CMF_GetInfo(written(&mesh, &later.known))->Layout == CMF_LAYOUT_V2);
    later.added = 1;
    FAILS(CMF_Write("a.cmf", &mesh, &later.known, NULL), CMF_ERROR_UNSUPPORTED, "later version");
    earlier.StructSize = 0;
    FAILS(CMF_Write("a.cmf", &mesh, &earlier, NULL), CMF_ERROR_ARGUMENT, "Options->StructSize is 0");
    CMF_Written report = {.StructSize = 8, .VertexCount = 99};
    OK(CMF_Write("a.cmf", &mesh, NULL, &report));
    CHECK(report.StructSize == 8 && report.TriangleCount == 2 && report.VertexCount == 99);
}

static void instances(void) {
    CMF_Mesh mesh = rectangle();
    CMF_Instance scene[] = {{&mesh, "here", {[0] = 1, [5] = 1, [10] = 1, [15] = 1}},
                            {&mesh, "there", {[0] = 1, [5] = 1, [10] = 1, [12] = 10, [15] = 1}}};
    uint32_t count;
    OK(CMF_WriteInstances("a.cmf", scene, 2, NULL, NULL));
    CMF_Vertex* vertices = CMF_Load("a.cmf", &count);
    CHECK(count == 4 && is(vertices[0].Position, 1, 2, 3) && is(vertices[6].Position, 11, 2, 3));
    free(vertices);
    FAILS(CMF_WriteInstances("a.cmf", NULL, 2, NULL, NULL), CMF_ERROR_ARGUMENT, "Instances is NULL");
    scene[1].Mesh = NULL;
    FAILS(CMF_WriteInstances("a.cmf", scene, 2, NULL, NULL), CMF_ERROR_ARGUMENT, "\"there\": Mesh is NULL");
}

int main(void) {
    edits();
    options();
    a_part_for_each_triangle();
    bad_meshes_leave_the_old_file();
    structs_from_other_versions();
    instances();
    return 0;
}
