/* Writing a level, and all that an open scene says of it. */
#include "made.h"

#define SAME(text, expected) CHECK(!strcmp(text, expected))

static void check_nodes(const CMF_Scene* scene) {
    static const uint32_t flags[LEVEL_NODES] = {[NORTH] = CMF_NODE_MIRRORED, [SOUTH] = CMF_NODE_COPY,
        [COLLIDER] = CMF_NODE_HIDDEN, [SPAWN] = CMF_NODE_ZERO_SCALE, [FINE] = CMF_NODE_LOD, [COARSE] = CMF_NODE_LOD};
    for (int32_t i = 0; i < LEVEL_NODES; i++) {
        const CMF_Node *node = CMF_GetNode(scene, i), *given = &level_nodes[i];
        SAME(node->Name, given->Name);
        CHECK(CMF_FindNode(scene, given->Name) == i && node->Flags == flags[i] && node->WeightCount == 0);
        CHECK(node->Parent == given->Parent && node->Mesh == given->Mesh && node->Skin == -1);
        CHECK(node->LodGroup == given->LodGroup && node->LodLevel == given->LodLevel);
        CHECK(node->LodDistance == given->LodDistance && !node->Properties == !given->Properties);
    }
    CMF_Matrix worlds[LEVEL_NODES];
    CMF_Bounds box;
    OK(CMF_GetWorldMatrices(scene, NULL, worlds, LEVEL_NODES));
    CHECK(is_near(worlds[NORTH].M, 0, -1, 0, 1e-6f) && is_near(worlds[NORTH].M + 12, 10, 1, 0, 1e-6f));
    CHECK(is_near(worlds[SPAWN].M, 0, 0, 0, 0) && is_near(worlds[TOWER].M, 1, 0, 0, 0));
    OK(CMF_GetNodeBounds(scene, NORTH, worlds, &box));
    CHECK(is_near(box.Min, 9, -1, 0, 1e-3f) && is_near(box.Max, 10, 1, 0, 1e-3f));
    OK(CMF_GetNodeBounds(scene, ROOM, worlds, &box));
    CHECK(box.Min[0] > box.Max[0]);
    OK(CMF_GetSceneBounds(scene, worlds, &box));
    CHECK(is_near(box.Min, 0, -1, 0, 1e-3f) && is_near(box.Max, 10, 2, 3, 1e-3f));
}

static void check_meshes(const CMF_Scene* scene) {
    const CMF_SceneMesh *wall = CMF_GetSceneMesh(scene, 0), *gate = CMF_GetSceneMesh(scene, 1);
    const CMF_SceneMesh* post = CMF_GetSceneMesh(scene, 2);
    SAME(gate->Name, "gate");
    CHECK(wall->Geometry == gate->Geometry && wall->Geometry != post->Geometry && wall->PartCount == 2);
    CHECK(wall->InstanceCount == 3 && wall->DrawnCount == 1 && wall->MirroredCount == 1);
    CHECK(wall->Instances[0] == SOUTH && wall->Instances[1] == NORTH && wall->Instances[2] == COLLIDER);
    CHECK(post->InstanceCount == 2 && post->DrawnCount == 1 && post->Instances[0] == FINE);
    const CMF_FullMaterial* oak = CMF_GetSceneMaterial(scene, CMF_GetScenePart(scene, 0, 0)->Material);
    SAME(oak->Name, "oak");
    SAME(CMF_GetSceneMaterial(scene, CMF_GetScenePart(scene, 1, 0)->Material)->Name, "iron");
    CHECK(CMF_GetScenePart(scene, 0, 1)->Material == -1 && oak->BaseColorTexture->Image == CMF_GetSceneImage(scene, 0));
    CHECK(!memcmp(CMF_GetSceneImage(scene, 0)->Bytes, "GIF89a", 6));
}

/* Follows each part into the two buffers, as a GPU would. Each is one triangle, whose UVs follow its positions. */
static void check_buffers(const CMF_Scene* scene) {
    const CMF_SceneInfo* info = CMF_GetSceneInfo(scene);
    const void *vertices, *indices;
    char *own_vertices = malloc(info->VertexBytes), *own_indices = malloc(info->IndexBytes);
    OK(CMF_GetSceneBuffers(scene, &vertices, &indices));
    OK(CMF_DecodeScene(scene, own_vertices, info->VertexBytes, own_indices, info->IndexBytes));
    CHECK(!memcmp(vertices, own_vertices, info->VertexBytes) && !memcmp(indices, own_indices, info->IndexBytes));
    FAILS(CMF_DecodeScene(scene, own_vertices, 1, own_indices, info->IndexBytes), CMF_ERROR_ARGUMENT, "needs");

    for (uint32_t mesh = 0; mesh < info->MeshCount; mesh++) {
        uint32_t number = CMF_GetSceneMesh(scene, mesh)->Geometry;
        const CMF_Geometry* geometry = CMF_GetGeometry(scene, number);
        const CMF_Attribute* uv = CMF_GetGeometryAttribute(scene, number, CMF_UV);
        const CMF_Level* full = CMF_GetGeometryLevel(scene, number, 0);
        CHECK(!CMF_GetGeometryAttribute(scene, number, CMF_JOINTS) && !CMF_GetGeometryAttribute(scene, number, 99));
        CHECK(geometry->IndexSize == 2 && (geometry->FirstVertex > 0) == (number > 0) && geometry->TargetCount == 0);
        CHECK(full->Indices.First == geometry->FirstIndex && full->Indices.Count == 3 * geometry->TriangleCount);
        CHECK(uv->Format == (info->Packed ? CMF_UNORM16X2 : CMF_FLOAT32X2));
        OK(CMF_DecodeGeometry(scene, number, own_vertices, geometry->VertexBytes, own_indices, geometry->IndexBytes));
        CHECK(!memcmp((const char*)vertices + geometry->FirstVertex * geometry->Stride, own_vertices, geometry->VertexBytes));
        CHECK(!memcmp((const uint16_t*)indices + geometry->FirstIndex, own_indices, geometry->IndexBytes));

        float floats[4][8];
        CHECK(geometry->FloatStride == sizeof *floats && geometry->FloatVertexBytes <= sizeof floats);
        OK(CMF_DecodeGeometryFloats(scene, number, floats, sizeof floats, own_indices, geometry->IndexBytes));
        for (uint32_t i = 0; i < geometry->PartCount; i++) {
            const CMF_Part* part = CMF_GetScenePart(scene, mesh, i);
            CHECK(part->Indices.Count == 3 && part->Indices.First == full->Parts[i].First);
            float sum[3] = {0};
            for (uint32_t corner = 0; corner < 3; corner++) {
                const float* vertex = floats[((const uint16_t*)indices)[part->Indices.First + corner]];
                CHECK(is_near(vertex, 2 * vertex[uv->FloatOffset / 4], vertex[uv->FloatOffset / 4 + 1], 0, 1e-3f));
                for (int axis = 0; axis < 3; axis++) sum[axis] += vertex[axis];
            }
            CHECK(is_near(sum, 4.0f - 2 * i, 1.0f + i, 0, 1e-3f) && is_near(part->Bounds.Max, 2, 1, 0, 1e-3f));
        }
    }
    free(own_vertices);
    free(own_indices);
}

static void check_properties(const CMF_Scene* scene) {
    const CMF_Property *hp = CMF_GetNode(scene, SPAWN)->Properties, *stats = CMF_FindProperty(hp, "stats");
    CHECK(hp->Kind == CMF_PROPERTY_INTEGER && hp->Integer == -((int64_t)1 << 60) && hp->Number == (double)hp->Integer);
    CHECK(!hp->Inside && !*hp->Text && hp->Next == stats && stats->Kind == CMF_PROPERTY_GROUP);
    CHECK(stats->Next == CMF_FindProperty(hp, "boss") && stats->Next->Kind == CMF_PROPERTY_NULL && !stats->Next->Next);
    CHECK(!CMF_FindProperty(hp, "speed") && CMF_FindProperty(stats->Inside, "speed")->Number == 0.1);
    const CMF_Property *loot = CMF_FindProperty(stats->Inside, "loot"), *key = loot->Inside;
    CHECK(loot->Kind == CMF_PROPERTY_LIST && !loot->Next && !*key->Name && !strcmp(key->Text, "key"));
    CHECK(key->Next->Kind == CMF_PROPERTY_LIST && !key->Next->Inside && !key->Next->Next);
    SAME(CMF_FindProperty(CMF_GetSceneProperties(scene), "title")->Text, "Keep");
    CHECK(CMF_GetMeshProperties(scene, 0)->Kind == CMF_PROPERTY_FLAG && CMF_GetMeshProperties(scene, 0)->Integer == 1);
    CHECK(CMF_FindProperty(CMF_GetMaterialProperties(scene, 1), "friction")->Number == 0.5);
    CHECK(!CMF_GetMeshProperties(scene, 1) && !CMF_FindProperty(CMF_GetMaterialProperties(scene, 0), "friction"));
}

static void check_optics(const CMF_Scene* scene) {
    const CMF_Camera *eye = CMF_GetCamera(scene, 0), *plan = CMF_GetCamera(scene, 1);
    const CMF_Light* torch = CMF_GetLight(scene, 0);
    CHECK(!strcmp(eye->Name, "eye") && eye->Node == SPAWN && eye->Projection == CMF_PERSPECTIVE);
    CHECK(eye->VerticalAngle == 0.5f && eye->Aspect == 2 && eye->Near == 0.25f && eye->Far == 0);
    CHECK(is_near(eye->Forward, 0, 0, -1, 0) && is_near(eye->Up, 0, 1, 0, 0));
    CHECK(plan->Projection == CMF_ORTHOGRAPHIC && plan->HalfWidth == 4 && plan->HalfHeight == 3 && plan->Far == 9);
    CHECK(!strcmp(torch->Name, "torch") && torch->Kind == CMF_LIGHT_SPOT && is_near(torch->Color, 1, 0.5f, 0, 0));
    CHECK(torch->Intensity == 30 && torch->Range == 8 && torch->InnerAngle == 0.25f && torch->Node == ROOM);
    CHECK(torch->OuterAngle == QUARTER_TURN / 2 && is_near(torch->Forward, 0, 0, -1, 0));
}

static void check_level(CMF_Scene* scene, uint32_t packed) {
    const CMF_SceneInfo* info = CMF_GetSceneInfo(scene);
    CHECK(info->Format == CMF_FORMAT_CMF && info->Layout == CMF_LAYOUT_V3 && info->Packed == packed);
    CHECK(info->NodeCount == LEVEL_NODES && info->MeshCount == 3 && info->GeometryCount == 2);
    CHECK(info->MaterialCount == 2 && info->ImageCount == 1 && info->CameraCount == 2 && info->LightCount == 1);
    CHECK(info->SkinCount == 0 && info->ClipCount == 0 && info->PoseFloats == 10 * LEVEL_NODES);
    check_nodes(scene);
    check_meshes(scene);
    check_buffers(scene);
    check_properties(scene);
    check_optics(scene);
    CMF_CloseScene(scene);
}

static int lies_in(const void* pointer, File file) {
    return (uintptr_t)pointer - (uintptr_t)file.bytes < file.size;
}

static void a_scene_in_memory_is_not_copied(void) {
    File file = read_file("level.cmf");
    CMF_Scene *scene, *cut;
    const void *vertices, *indices;
    OK(CMF_OpenSceneMemory(file.bytes, file.size, NULL, &scene));
    OK(CMF_GetSceneBuffers(scene, &vertices, &indices));
    CHECK(lies_in(vertices, file) && lies_in(indices, file) && lies_in(CMF_GetNode(scene, ROOM)->Name, file));
    CHECK(lies_in(CMF_GetSceneImage(scene, 0)->Bytes, file));
    for (size_t size = 0; size < file.size; size += 97) {
        cut = scene;
        CHECK(CMF_OpenSceneMemory(file.bytes, size, NULL, &cut) != CMF_OK && !cut);
    }
    check_level(scene, 0);
    memmove(file.bytes + 1, file.bytes, file.size);
    OK(CMF_OpenSceneMemory(file.bytes + 1, file.size, NULL, &scene));
    check_level(scene, 0);
    free(file.bytes);
}

static void what_a_scene_lends_can_be_written_again(void) {
    CMF_Scene* scene;
    CMF_Node nodes[LEVEL_NODES];
    CMF_SceneData copy = level;
    OK(CMF_OpenScene("level.cmf", NULL, &scene));
    for (uint32_t i = 0; i < LEVEL_NODES; i++) nodes[i] = *CMF_GetNode(scene, i);
    copy.Nodes = nodes, copy.Lights = CMF_GetLight(scene, 0), copy.Properties = CMF_GetSceneProperties(scene);
    OK(CMF_WriteScene("again.cmf", &copy, NULL, NULL));
    CHECK(same_files("level.cmf", "again.cmf"));
    CMF_CloseScene(scene);
}

static void arrays_may_come_from_another_version(void) {
    struct { CMF_Node known; uint64_t later; } nodes[LEVEL_NODES];
    CMF_SceneData copy = level;
    for (int i = 0; i < LEVEL_NODES; i++) nodes[i].known = level_nodes[i], nodes[i].later = 0;
    nodes[0].known.StructSize = sizeof *nodes;
    copy.Nodes = &nodes[0].known;
    OK(CMF_WriteScene("again.cmf", &copy, NULL, NULL));
    CHECK(same_files("level.cmf", "again.cmf"));
    nodes[GATE].later = 1;
    REFUSES(&copy, CMF_ERROR_UNSUPPORTED, "Nodes sets a field");
}

static void count_parts(const CMF_Mesh* part, void* parts) { *(uint32_t*)parts += part->PartCount; }

static void the_calls_for_one_mesh_bake_a_scene(void) {
    CMF_Written report = ITEM(CMF_Written, .Losses = 0);
    OK(CMF_WriteScene("level.cmf", &level, NULL, &report));
    CHECK(report.NodeCount == LEVEL_NODES && report.MeshCount == 3 && report.InstanceCount == 6);
    CHECK(report.TriangleCount == 3 && report.Losses == 0);
    OK(CMF_WriteScene("baked.cmf", &level, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2), &report));
    CHECK(report.Losses == (CMF_LOSS_NODES | CMF_LOSS_INSTANCES | CMF_LOSS_CAMERAS | CMF_LOSS_LIGHTS | CMF_LOSS_PROPERTIES));
    CHECK(report.TriangleCount == 7 && report.NodeCount == 0 && strstr(report.LeftOut, "instances"));

    uint32_t count, baked_count, parts = 0;
    CMF_Vertex *loaded = CMF_Load("level.cmf", &count), *baked = CMF_Load("baked.cmf", &baked_count);
    CHECK(count == 7 && baked_count == 7);
    for (const CMF_Vertex* own = loaded; own < loaded + 3 * count; own++) {
        int found = 0;
        for (const CMF_Vertex* other = baked; other < baked + 3 * count; other++)
            found += is_near(&own->Position.X, other->Position.X, other->Position.Y, other->Position.Z, 1e-6f) &&
                     is_near(&own->Normal.X, other->Normal.X, other->Normal.Y, other->Normal.Z, 1e-6f);
        CHECK(found > 0);
    }
    free(loaded);
    free(baked);
    CMF_Model* model;
    OK(CMF_Open("packed.cmf", NULL, &model));
    const CMF_Info* info = CMF_GetInfo(model);
    CHECK(info->Layout == CMF_LAYOUT_V3 && info->TriangleCount == 7 && is_near(info->Bounds.Max, 10, 2, 3, 1e-3f));
    OK(CMF_ReadParts("packed.cmf", NULL, count_parts, &parts));
    CHECK(parts == info->PartCount && info->ImageCount == 1);
    CMF_Close(model);
}

static void any_model_opens_as_a_scene(void) {
    CMF_Mesh mesh = rectangle();
    CMF_Scene* scene;
    for (uint32_t layout = CMF_LAYOUT_CLASSIC; layout <= CMF_LAYOUT_V3; layout++) {
        OK(CMF_Write("mesh.cmf", &mesh, WITH(CMF_WriteOptions, .Layout = layout), NULL));
        OK(CMF_OpenScene("mesh.cmf", NULL, &scene));
        const CMF_SceneInfo* info = CMF_GetSceneInfo(scene);
        CHECK(info->Layout == layout && info->NodeCount == (layout < CMF_LAYOUT_V2 ? 1 : 2));
        CHECK(CMF_FindNode(scene, "wall") == (layout < CMF_LAYOUT_V2 ? -1 : 1));
        CMF_CloseScene(scene);
    }
    CMF_Instance copies[] = {{&mesh, "a", {[0] = 1, [5] = 1, [10] = 1, [15] = 1}},
                             {&mesh, "b", {[0] = -1, [5] = 1, [10] = 1, [13] = 7, [15] = 1}}};
    OK(CMF_WriteInstances("copies.cmf", copies, 2, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V3), NULL));
    OK(CMF_OpenScene("copies.cmf", NULL, &scene));
    CHECK(CMF_GetSceneInfo(scene)->MeshCount == 1 && CMF_GetSceneMesh(scene, 0)->MirroredCount == 1);
    CHECK(CMF_FindNode(scene, "b") == 1 && CMF_GetNode(scene, 1)->Transform.Translation[1] == 7);
    CMF_CloseScene(scene);

    const void *vertices, *indices;
    scene = reopened("empty.cmf", WITH(CMF_SceneData, .NodeCount = 0), NULL);
    OK(CMF_GetWorldMatrices(scene, NULL, NULL, 0));
    OK(CMF_GetSceneBuffers(scene, &vertices, &indices));
    OK(CMF_DecodeScene(scene, &vertices, 0, &indices, 0));
    CMF_CloseScene(scene);
}

static void options_apply_to_scenes(void) {
    const CMF_Edits* edits = WITH(CMF_Edits, .Exclude = (const char*[]){"UCX_*"}, .ExcludeCount = 1, .Scale = 2,
                                  .Up = CMF_AXIS_Z, .FlipV = 1);
    CMF_Scene* scenes[2] = {reopened("edited.cmf", &level, WITH(CMF_WriteOptions, .Edits = edits))};
    OK(CMF_OpenScene("level.cmf", WITH(CMF_OpenOptions, .Edits = edits), &scenes[1]));
    for (int i = 0; i < 2; i++) {
        const CMF_SceneInfo* info = CMF_GetSceneInfo(scenes[i]);
        CHECK(info->NodeCount == LEVEL_NODES - 1 && info->Up == CMF_AXIS_Z && info->FlipV && !info->LeftHanded);
        FAILS(CMF_FindNode(scenes[i], "UCX_wall"), -1, "no node named \"UCX_wall\"");
        CHECK(is_near(CMF_GetNode(scenes[i], GATE - 1)->Transform.Translation, 0, -6, 0, 1e-6f));
        CMF_CloseScene(scenes[i]);
    }
    FAILS(CMF_OpenScene("level.cmf", WITH(CMF_OpenOptions, .MaxInstances = 5), scenes), CMF_ERROR_LIMIT, "level.cmf");

    CMF_Vertex* vertices = hills(12);
    CMF_Mesh mesh = mesh_of(vertices, 2 * 12 * 12);
    CMF_Scene* scene = reopened("hills.cmf", WITH(CMF_SceneData, .Nodes = &(CMF_Node)NODE("hills", -1, 0, .Flags = 0),
        .NodeCount = 1, .Meshes = WITH(CMF_MeshData, .Mesh = &mesh), .MeshCount = 1), WITH(CMF_WriteOptions, .Lods = 1));
    const CMF_Level* coarse = CMF_GetGeometryLevel(scene, 0, 1);
    CHECK(CMF_GetGeometry(scene, 0)->LevelCount == 2 && coarse->Indices.First == 3 * mesh.TriangleCount);
    CHECK(coarse->Indices.Count < coarse->Indices.First && coarse->Error > 0);
    CMF_CloseScene(scene);
    free(vertices);
}

static void bad_scenes_are_refused(void) {
    CMF_Node nodes[LEVEL_NODES];
    CMF_SceneData bad = level;
    bad.Nodes = nodes;
#define WITH_BAD_GATE(change, result, words) \
    memcpy(nodes, level_nodes, sizeof nodes), nodes[GATE].change, REFUSES(&bad, result, words)
    WITH_BAD_GATE(Parent = GATE, CMF_ERROR_INVALID, "node 4 (\"t\xC3\xBCr\"): its parent");
    WITH_BAD_GATE(Mesh = 3, CMF_ERROR_INVALID, "its mesh does not exist");
    WITH_BAD_GATE(Skin = 0, CMF_ERROR_INVALID, "its skin does not exist");
    WITH_BAD_GATE(Transform.Scale[1] = NAN, CMF_ERROR_INVALID, "not finite");
    WITH_BAD_GATE(Flags = 32, CMF_ERROR_ARGUMENT, "Nodes[4]: Flags cannot be 32");
    WITH_BAD_GATE(Name = "\xFF", CMF_ERROR_ARGUMENT, "Nodes[4]: Name is not UTF-8");
    WITH_BAD_GATE(WeightCount = 1, CMF_ERROR_ARGUMENT, "Weights is NULL");
    CMF_Property circle = ITEM(CMF_Property, .Next = &circle);
    WITH_BAD_GATE(Properties = &circle, CMF_ERROR_ARGUMENT, "the same property twice");
    WITH_BAD_GATE(Properties = WITH(CMF_Property, .Kind = 7), CMF_ERROR_ARGUMENT, "Kind cannot be 7");
    WITH_BAD_GATE(Properties = PROPERTY("a", TEXT, .Inside = level.Properties), CMF_ERROR_ARGUMENT, "only a list");

    CMF_Mesh with_materials = rectangle();
    bad = level, bad.MaterialCount = 1, REFUSES(&bad, CMF_ERROR_INVALID, "mesh 1 (\"gate\"): one of its materials");
    bad = level, bad.Nodes = NULL, REFUSES(&bad, CMF_ERROR_ARGUMENT, "Nodes is NULL");
    bad = level, bad.Lights = WITH(CMF_Light, .Node = 99), REFUSES(&bad, CMF_ERROR_INVALID, "light 0: its node");
    bad = level, bad.Lights = &(CMF_Light){.Node = 0}, REFUSES(&bad, CMF_ERROR_ARGUMENT, "StructSize is 0");
    bad = level, bad.MeshCount = 1, bad.Meshes = WITH(CMF_MeshData, .Mesh = NULL);
    REFUSES(&bad, CMF_ERROR_ARGUMENT, "Meshes[0]: Mesh is NULL");
    bad.Meshes = WITH(CMF_MeshData, .Mesh = &with_materials), REFUSES(&bad, CMF_ERROR_ARGUMENT, "materials of its own");
    REFUSES(NULL, CMF_ERROR_ARGUMENT, "Scene is NULL");
    CHECK(!fopen("bad.cmf", "rb"));
}

static void bad_questions_are_refused(void) {
    CMF_Scene* scene;
    CMF_Matrix worlds[LEVEL_NODES];
    char bytes[256];
    FAILS(CMF_OpenScene("missing.cmf", NULL, &scene), CMF_ERROR_IO, "missing.cmf");
    FAILS(CMF_OpenScene(NULL, NULL, &scene), CMF_ERROR_ARGUMENT, "Path is NULL");
    FAILS(CMF_OpenScene("level.cmf", NULL, NULL), CMF_ERROR_ARGUMENT, "OutScene is NULL");
    OK(CMF_OpenScene("level.cmf", NULL, &scene));
    FAILS(CMF_GetSceneInfo(NULL), NULL, "Scene is NULL");
    FAILS(CMF_FindNode(scene, NULL), -1, "Name is NULL");
    FAILS(CMF_FindProperty(CMF_GetSceneProperties(scene), NULL), NULL, "Name is NULL");
    FAILS(CMF_GetNode(scene, CMF_FindNode(scene, "roo")), NULL, "no node -1: the scene has 9");
    FAILS(CMF_GetSceneMesh(scene, 3), NULL, "no mesh 3");
    FAILS(CMF_GetScenePart(scene, 0, 2), NULL, "no part 2: the mesh has 2");
    FAILS(CMF_GetGeometry(scene, 2), NULL, "no geometry 2");
    FAILS(CMF_GetGeometryAttribute(scene, 3, CMF_POSITION), NULL, "no geometry 3");
    FAILS(CMF_GetGeometryLevel(scene, 0, 1), NULL, "no level 1");
    FAILS(CMF_GetTarget(scene, 0, 0), NULL, "no morph target 0");
    FAILS(CMF_GetSceneMaterial(scene, 2), NULL, "no material 2");
    FAILS(CMF_GetSceneImage(scene, 1), NULL, "no image 1");
    FAILS(CMF_GetCamera(scene, 2), NULL, "no camera 2");
    FAILS(CMF_GetLight(scene, 1), NULL, "no light 1");
    FAILS(CMF_GetSkin(scene, 0), NULL, "no skin 0");
    FAILS(CMF_GetClip(scene, 0), NULL, "no clip 0");
    FAILS(CMF_GetMeshProperties(scene, 4), NULL, "no mesh 4");
    FAILS(CMF_GetMaterialProperties(scene, 3), NULL, "no material 3");
    FAILS(CMF_GetWorldMatrices(scene, NULL, worlds, 8), CMF_ERROR_ARGUMENT, "OutWorlds has room for 8, and needs 9");
    FAILS(CMF_GetWorldMatrices(scene, NULL, NULL, 9), CMF_ERROR_ARGUMENT, "OutWorlds is NULL");
    OK(CMF_GetWorldMatrices(scene, NULL, worlds, 9));
    FAILS(CMF_GetNodeBounds(scene, 9, worlds, &(CMF_Bounds){{0}, {0}}), CMF_ERROR_ARGUMENT, "no node 9");
    FAILS(CMF_GetSceneBounds(scene, worlds, NULL), CMF_ERROR_ARGUMENT, "OutBounds is NULL");
    FAILS(CMF_DecodeGeometry(scene, 2, bytes, 128, bytes + 128, 128), CMF_ERROR_ARGUMENT, "no geometry 2");
    FAILS(CMF_DecodeGeometryFloats(scene, 0, bytes, 127, bytes + 128, 128), CMF_ERROR_ARGUMENT, "needs 128");
    CMF_CloseScene(scene);
    CMF_CloseScene(NULL);
}

int main(void) {
    check_level(reopened("level.cmf", &level, NULL), 0);
    check_level(reopened("packed.cmf", &level, WITH(CMF_WriteOptions, PACKED_SCENE)), 1);
    a_scene_in_memory_is_not_copied();
    what_a_scene_lends_can_be_written_again();
    arrays_may_come_from_another_version();
    the_calls_for_one_mesh_bake_a_scene();
    any_model_opens_as_a_scene();
    options_apply_to_scenes();
    bad_scenes_are_refused();
    bad_questions_are_refused();
    return 0;
}
