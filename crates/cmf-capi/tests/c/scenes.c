/* What CMF_WriteInstances bakes, as CMF_ReadParts gives it back. */
#include "support.h"

#define PLACED(sx, x) {[0] = sx, [5] = 1, [10] = 1, [12] = x, [15] = 1}
#define AS_V2 WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2)

static const float* at(const CMF_Array* array, uint32_t corner, uint32_t width) {
    CHECK(array->Indices[corner] < array->Count);
    return array->Values + width * array->Indices[corner];
}

/* Adds "name:material:triangles:positions " to a text, and checks that every triangle faces +Z. */
static void describe(const CMF_Mesh* part, void* text) {
    CHECK(part->PartCount == 1 && part->Parts->Material == (int32_t)part->MaterialCount - 1);
    sprintf((char*)text + strlen(text), "%s:%s:%u:%u ", part->Parts->Name,
            part->MaterialCount ? part->Materials->Name : "", part->TriangleCount, part->Positions.Count);
    for (uint32_t corner = 0; corner < 3 * part->TriangleCount; corner += 3) {
        const CMF_Array* positions = &part->Positions;
        const float *a = at(positions, corner, 3), *b = at(positions, corner + 1, 3), *c = at(positions, corner + 2, 3);
        CHECK((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]) && at(&part->Normals, corner, 3)[2] > 0);
    }
}

static void instances_become_a_part_for_each_name_and_material(void) {
    CMF_Mesh mesh = rectangle(), equal = rectangle();
    CMF_Instance scene[] = {{&mesh, "a", PLACED(1, 0)}, {&mesh, "b", PLACED(-2, 0)}, {&equal, "a", PLACED(1, 10)}};
    char text[200] = "";
    OK(CMF_WriteInstances("a.cmf", scene, COUNT(scene), AS_V2, NULL));
    OK(CMF_ReadParts("a.cmf", NULL, describe, text));
    CHECK(!strcmp(text, "a:oak:2:6 a::2:6 b:oak:1:3 b::1:3 "));

    FAILS(CMF_WriteInstances("a.cmf", scene, 0, NULL, NULL), CMF_ERROR_INVALID, "no triangles");
    scene[1].Transform[13] = NAN;
    FAILS(CMF_WriteInstances("a.cmf", scene, 2, NULL, NULL), CMF_ERROR_INVALID, "the transform of \"b\"");
}

typedef struct {
    uint32_t positions, parts;
    int has_seam;
} Expected;

/* The part has so many positions, and written again it gives the same file. */
static void compare(const CMF_Mesh* part, void* user) {
    Expected* expected = user;
    expected->parts++;
    CHECK(part->Positions.Count == expected->positions);
    CHECK(part->Normals.Indices == part->Positions.Indices);
    CHECK((part->UVs.Indices != part->Positions.Indices) == expected->has_seam);
    OK(CMF_Write("b.cmf", part, NULL, NULL));
}

static void connects(const CMF_Vertex* vertices, uint32_t triangles, uint32_t positions, int has_seam) {
    Expected expected = {positions, 0, has_seam};
    CMF_Mesh mesh = mesh_of(vertices, triangles);
    OK(CMF_Write("a.cmf", &mesh, NULL, NULL));
    OK(CMF_ReadParts("a.cmf", NULL, compare, &expected));
    CHECK(expected.parts == 1 && same_files("a.cmf", "b.cmf"));
}

static void triangles_that_meet_share_positions(void) {
    CMF_Vertex* vertices = hills(110);
    connects(vertices, 2 * 110 * 110, 111 * 111, 0);
    vertices[70000].UV.X += 1;
    connects(vertices, 2 * 110 * 110, 111 * 111, 1);

    /* Each copy of a square has positions of its own. */
    for (int i = 6; i < 18; i++) vertices[i] = vertices[i % 6];
    connects(vertices, 6, 3 * 4, 0);
    /* So has each repeated corner of a triangle that is a point. */
    vertices[6] = vertices[7] = vertices[8];
    connects(vertices, 3, 4 + 2, 0);
    free(vertices);
}

int main(void) {
    instances_become_a_part_for_each_name_and_material();
    triangles_that_meet_share_positions();
    return 0;
}
