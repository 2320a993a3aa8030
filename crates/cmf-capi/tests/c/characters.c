/* Writing a character, and playing it from many threads. */
#define _GNU_SOURCE
#include <pthread.h>

#include "made.h"

#define FLOATS COUNT(((Player*)0)->pose)

/* The arm has each of its six vertices where an elbow at `angle`, a target at `weight` and a root at `height` put it. */
static void check_arm(const CMF_Scene* scene, Player* player, float angle, float weight, float height) {
    float most = CMF_GetSceneInfo(scene)->Packed ? 8e-3f : 1e-4f;
    OK(place(scene, player));
    for (const float* rest = arm_positions; rest < arm_positions + COUNT(arm_positions); rest += 3) {
        float x = rest[0], y = rest[1], share = x / 2;
        float turned[2] = {1 + (x - 1) * cosf(angle) - y * sinf(angle), (x - 1) * sinf(angle) + y * cosf(angle)};
        int found = 0;
        for (int i = 0; i < 6; i++)
            found += is_near(player->vertices[i].Position, x + share * (turned[0] - x),
                             y + share * (turned[1] - y) + height, x == 2 ? weight : 0, most);
        CHECK(found == 1);
    }
    CHECK(is_near(player->worlds[SOCKET].M + 12, 1 + cosf(angle), sinf(angle) + height, 0, most));
    CHECK(fabsf(player->pose[CMF_GetNode(scene, ARM)->FirstWeight] - weight) <= most);
}

static void describes_itself(const CMF_Scene* scene) {
    const CMF_SceneInfo* info = CMF_GetSceneInfo(scene);
    CHECK(info->PoseFloats == FLOATS && info->SkinCount == 1 && info->ClipCount == 3);
    const CMF_Node* arm = CMF_GetNode(scene, ARM);
    CHECK(arm->Skin == 0 && arm->WeightCount == 1 && arm->Weights[0] == 0.25f);
    const CMF_Skin* skin = CMF_GetSkin(scene, 0);
    CHECK(!strcmp(skin->Name, "bones") && skin->JointCount == 2 && skin->Nodes[1] == ELBOW);
    CHECK(!memcmp(skin->InverseBinds, character.Skins->InverseBinds, 2 * sizeof(CMF_Matrix)));
    CHECK(CMF_GetGeometryAttribute(scene, 0, CMF_JOINTS)->Format == CMF_UINT8X4);
    CHECK(CMF_GetGeometryAttribute(scene, 0, CMF_WEIGHTS) && !CMF_GetGeometryAttribute(scene, 0, CMF_MORE_JOINTS));

    const CMF_Target* target = CMF_GetTarget(scene, 0, 0);
    int lifted = 0;
    for (const CMF_Delta* delta = target->Deltas; delta < target->Deltas + target->DeltaCount; delta++)
        lifted += is_near(delta->Position, 0, 0, 1, 1e-3f) && delta->Normal[0] < -0.5f;
    CHECK(!strcmp(target->Name, "raise") && lifted == 2 && CMF_GetGeometry(scene, 0)->TargetCount == 1);

    const CMF_Clip* lift = CMF_GetClip(scene, CMF_FindClip(scene, "lift"));
    CHECK(!strcmp(lift->Name, "lift") && lift->Duration == 2 && lift->Bytes > 0 && lift->Error <= 1e-3f);
    CHECK(lift->Bounds.Min[1] <= 0 && lift->Bounds.Max[1] >= 4.999f && lift->Bounds.Max[1] < 7);
    CHECK(CMF_GetClip(scene, PULSE)->Duration == 3);
}

static void samples(const CMF_Scene* scene) {
    Player player;
    OK(CMF_GetRestPose(scene, player.pose, FLOATS));
    check_arm(scene, &player, 0, 0.25f, 0);
    /* A time, how it is taken, and how far into the clip that is. */
    const float cases[][3] = {{0.5f, CMF_SAMPLE_ONCE, 0.5f}, {2.25f, CMF_SAMPLE_ONCE, 1},      {-1, CMF_SAMPLE_ONCE, 0},
                              {2.25f, CMF_SAMPLE_LOOP, 0.25f}, {-0.25f, CMF_SAMPLE_LOOP, 0.75f}, {NAN, CMF_SAMPLE_LOOP, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        OK(CMF_Sample(scene, BEND, cases[i][0], (uint32_t)cases[i][1], player.pose, FLOATS));
        check_arm(scene, &player, cases[i][2] * QUARTER_TURN, cases[i][2], 0);
    }
    OK(CMF_Sample(scene, BEND, 1, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    OK(CMF_Sample(scene, LIFT, 2.5f, CMF_SAMPLE_CHANGES | CMF_SAMPLE_LOOP, player.pose, FLOATS));
    check_arm(scene, &player, QUARTER_TURN, 1, 1);
    OK(CMF_Sample(scene, LIFT, 0.5f, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    check_arm(scene, &player, 0, 0.25f, 1);

    const CMF_Transform* transforms = (const CMF_Transform*)player.pose;
    OK(CMF_PrepareClip(scene, PULSE));
    OK(CMF_Sample(scene, PULSE, 0.25f, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    CHECK(is_near(transforms[ROOT].Scale, 1.3125f, 1.3125f, 1.3125f, 2e-3f));
    CHECK(is_near(transforms[SOCKET].Translation, 5, 0, 0, 2e-3f));
}

static void blends(const CMF_Scene* scene) {
    Player player;
    OK(CMF_Sample(scene, BEND, 1, CMF_SAMPLE_ONCE, player.other, FLOATS));
    OK(CMF_Sample(scene, LIFT, 2, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    OK(CMF_Blend(scene, player.other, 0.5f, NULL, player.pose, FLOATS));
    check_arm(scene, &player, QUARTER_TURN / 2, 0.625f, 2);
    OK(CMF_GetMask(scene, ELBOW, player.mask, COUNT(player.mask)));
    CHECK(!memcmp(player.mask, (float[CHARACTER_NODES]){[ELBOW] = 1, [SOCKET] = 1}, sizeof player.mask));
    OK(CMF_Blend(scene, player.other, 1, player.mask, player.pose, FLOATS));
    check_arm(scene, &player, QUARTER_TURN, 0.625f, 2);
    CHECK(player.bounds.Min[1] <= 2 && player.bounds.Min[1] > 0.9f && player.bounds.Max[1] >= 2.999f);
}

enum { THREADS = 8, FRAMES = 40 };
static CMF_Scene* shared;
static pthread_barrier_t all_started;

typedef struct {
    Player frames[FRAMES];
    const void *node, *vertices, *indices;
} Run;

static void play_frames(Run* run) {
    run->node = CMF_GetNode(shared, ARM);
    for (int i = 0; i < FRAMES; i++) OK(play_frame(shared, i / 16.0f, &run->frames[i]));
    OK(CMF_GetSceneBuffers(shared, &run->vertices, &run->indices));
}

static void* play_with_the_others(void* run) {
    pthread_barrier_wait(&all_started);
    play_frames(run);
    return NULL;
}

/* They race to be the first that needs the nodes, the clips and the buffers. */
static void many_threads_share_a_scene(void) {
    static Run runs[THREADS], alone;
    pthread_t threads[THREADS];
    OK(CMF_OpenScene("packed.cmf", NULL, &shared));
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(threads + i, NULL, play_with_the_others, runs + i) == 0);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    play_frames(&alone);
    for (int i = 0; i < THREADS; i++) CHECK(!memcmp(runs + i, &alone, sizeof alone));
    CMF_CloseScene(shared);
}

static void options_apply_to_characters(void) {
    CMF_Written report = ITEM(CMF_Written, .Losses = 0);
    OK(CMF_WriteScene("a.cmf", &character, WITH(CMF_WriteOptions, .Influences = 1), &report));
    CHECK(report.ClipCount == 3 && fabs(report.InfluenceError - HALF_ROOT) < 0.05 && report.ClipError == 0);
    OK(CMF_WriteScene("a.cmf", &character, WITH(CMF_WriteOptions, PACKED_SCENE, .ClipError = 0.05), &report));
    CHECK(report.InfluenceError == 0 && report.ClipError <= 0.05);
    FAILS(CMF_WriteScene("a.cmf", &character, WITH(CMF_WriteOptions, .Influences = 9), NULL), CMF_ERROR_ARGUMENT, "1 to 8");
    FAILS(CMF_WriteScene("a.cmf", &character, WITH(CMF_WriteOptions, .ClipError = 1), NULL), CMF_ERROR_ARGUMENT, "--quantize");

    const CMF_Edits* lifted = WITH(CMF_Edits, .Clip = "lift", .Time = 0.5);
    OK(CMF_WriteScene("posed.cmf", &character, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2, .Edits = lifted), &report));
    CHECK(report.Losses == (CMF_LOSS_NODES | CMF_LOSS_CLIPS | CMF_LOSS_SKINS | CMF_LOSS_TARGETS));
    CMF_Model* models[2];
    OK(CMF_Open("posed.cmf", NULL, &models[0]));
    OK(CMF_Open("stored.cmf", WITH(CMF_OpenOptions, .Edits = lifted), &models[1]));
    for (int i = 0; i < 2; i++) {
        CHECK(is_near(CMF_GetInfo(models[i])->Bounds.Max, 2, 2, 0.25f, 1e-6f));
        CMF_Close(models[i]);
    }
    FAILS(CMF_Open("stored.cmf", WITH(CMF_OpenOptions, .Edits = WITH(CMF_Edits, .Clip = "run")), models), CMF_ERROR_ARGUMENT, "names no clip");

    /* One file has the skeleton and a clip, and the other has the rest. */
    CMF_SceneData still = character;
    still.ClipCount = 0;
    OK(CMF_WriteScene("clips.cmf", WITH(CMF_SceneData, .Nodes = character_nodes, .NodeCount = ARM,
                                        .Clips = &character_clips[LIFT], .ClipCount = 1), NULL, NULL));
    CMF_Scene* scene = reopened("a.cmf", &still, WITH(CMF_WriteOptions,
        .Edits = WITH(CMF_Edits, .AddClips = (const char*[]){"clips.cmf"}, .AddClipsCount = 1)));
    Player player;
    OK(CMF_Sample(scene, CMF_FindClip(scene, "lift"), 1, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    check_arm(scene, &player, 0, 0.25f, 2);
    CMF_CloseScene(scene);
}

static void a_target_may_have_its_own_normals(void) {
    CMF_Mesh mesh = *character.Meshes->Mesh;
    CMF_MeshData data = *character.Meshes;
    CMF_SceneData exact = character;
    mesh.Normals = (CMF_Array){(float[]){0, 0, 1}, (uint32_t[12]){0}, 1, 0};
    data.Mesh = &mesh, data.ExactDirections = 1, exact.Meshes = &data;
    data.Targets = WITH(CMF_Target, .Deltas = &(CMF_Delta){.Vertex = 2, .Normal = {0, 1, -1}}, .DeltaCount = 1);
    CMF_Scene* scene = reopened("a.cmf", &exact, NULL);
    const CMF_Target* target = CMF_GetTarget(scene, 0, 0);
    Player player;
    OK(CMF_Sample(scene, BEND, 1, CMF_SAMPLE_ONCE, player.pose, FLOATS));
    OK(place(scene, &player));
    CHECK(target->DeltaCount == 1 && is_near(player.vertices[target->Deltas->Vertex].Normal, -1, 0, 0, 1e-5f));
    CMF_CloseScene(scene);
}

static void bad_characters_are_refused(void) {
    CMF_SceneData bad = character;
    CMF_MeshData mesh;
    bad.Meshes = &mesh;
#define WITH_BAD_MESH(change, result, words) mesh = *character.Meshes, mesh.change, REFUSES(&bad, result, words)
    WITH_BAD_MESH(Joints = NULL, CMF_ERROR_ARGUMENT, "Meshes[0]: Joints is NULL");
    WITH_BAD_MESH(Joints = (uint32_t[12]){[2] = 2}, CMF_ERROR_INVALID, "joint 2 does not exist");
    WITH_BAD_MESH(Joints = (uint32_t[12]){[2] = 1 << 16}, CMF_ERROR_LIMIT, "joints in a skin");
    WITH_BAD_MESH(Weights = (float[12]){[5] = -1}, CMF_ERROR_INVALID, "Meshes[0]: position 2 has the weight -1");
    WITH_BAD_MESH(InfluenceCount = 0, CMF_ERROR_INVALID, "no mesh with joints and weights");
    WITH_BAD_MESH(TargetCount = 0, CMF_ERROR_INVALID, "more weights than morph targets");
#define ONE_DELTA(...) WITH(CMF_Target, .Deltas = &(CMF_Delta){__VA_ARGS__}, .DeltaCount = 1)
    WITH_BAD_MESH(Targets = ONE_DELTA(.Vertex = 6), CMF_ERROR_INVALID, "morph target 0: it moves position 6");
    WITH_BAD_MESH(Targets = ONE_DELTA(.Position = {NAN}), CMF_ERROR_INVALID, "finite");

    CMF_Track track;
    bad = character, bad.ClipCount = 1, bad.Clips = WITH(CMF_ClipData, .Name = "odd", .Tracks = &track, .TrackCount = 1);
#define WITH_BAD_TRACK(change, result, words) track = *character_tracks, track.change, REFUSES(&bad, result, words)
    WITH_BAD_TRACK(Motion = 4, CMF_ERROR_ARGUMENT, "Clips[0]: Tracks[0]: Motion cannot be 4");
    WITH_BAD_TRACK(Interpolation = 3, CMF_ERROR_ARGUMENT, "Interpolation cannot be 3");
    WITH_BAD_TRACK(Values = NULL, CMF_ERROR_ARGUMENT, "Values is NULL");
    WITH_BAD_TRACK(Node = CHARACTER_NODES, CMF_ERROR_INVALID, "\"odd\"");
    WITH_BAD_TRACK(FloatCount = 7, CMF_ERROR_INVALID, "\"odd\"");
    WITH_BAD_TRACK(KeyCount = 0, CMF_ERROR_INVALID, "\"odd\"");
    WITH_BAD_TRACK(Times = (float[2]){1}, CMF_ERROR_INVALID, "\"odd\"");
}

static void bad_frames_are_refused(const CMF_Scene* scene) {
    Player own;
    OK(play_frame(scene, 0, &own));
#define REFUSED(call, words) FAILS(call, CMF_ERROR_ARGUMENT, words)
    REFUSED(CMF_Sample(NULL, BEND, 0, 0, own.pose, FLOATS), "Scene is NULL");
    REFUSED(CMF_Sample(scene, CMF_FindClip(scene, "run"), 0, 0, own.pose, FLOATS), "no clip -1");
    REFUSED(CMF_Sample(scene, BEND, 0, 4, own.pose, FLOATS), "Sampling cannot be 4");
    REFUSED(CMF_Sample(scene, BEND, 0, 0, own.pose, FLOATS - 1), "OutPose has room for 50, and needs 51");
    REFUSED(CMF_PrepareClip(scene, 3), "no clip 3");
    REFUSED(CMF_GetRestPose(scene, NULL, FLOATS), "OutPose is NULL");
    REFUSED(CMF_Blend(scene, NULL, 1, NULL, own.pose, FLOATS), "Other is NULL");
    REFUSED(CMF_Blend(scene, own.pose, 1, NULL, own.pose, FLOATS), "overlap");
    REFUSED(CMF_Blend(scene, own.other, NAN, NULL, own.pose, FLOATS), "Weight cannot be");
    REFUSED(CMF_Blend(scene, own.other, 1, NULL, own.pose, 1), "Pose has room for 1");
    REFUSED(CMF_GetMask(scene, CHARACTER_NODES, own.mask, CHARACTER_NODES), "no node 5");
    REFUSED(CMF_GetMask(scene, ROOT, own.mask, 4), "OutMask has room for 4");
    REFUSED(CMF_GetSkinMatrices(scene, 1, own.worlds, own.joints, 2), "no skin 1");
    REFUSED(CMF_GetSkinMatrices(scene, 0, own.worlds, own.worlds + 3, 2), "overlap");
    REFUSED(CMF_GetSkinMatrices(scene, 0, own.worlds, own.joints, 1), "OutMatrices has room for 1");
    REFUSED(CMF_Deform(scene, ROOT, own.pose, own.joints, own.vertices, 6), "node 0 has no mesh");
    REFUSED(CMF_Deform(scene, ARM, own.pose, NULL, own.vertices, 6), "Matrices is NULL");
    REFUSED(CMF_Deform(scene, ARM, own.pose, own.joints, own.vertices, 5), "OutVertices has room for 5");
}

int main(void) {
    CMF_Scene* scenes[] = {reopened("stored.cmf", &character, NULL),
                           reopened("packed.cmf", &character, WITH(CMF_WriteOptions, PACKED_SCENE))};
    for (size_t i = 0; i < COUNT(scenes); i++) {
        describes_itself(scenes[i]);
        samples(scenes[i]);
        blends(scenes[i]);
        bad_frames_are_refused(scenes[i]);
        CMF_CloseScene(scenes[i]);
    }
    many_threads_share_a_scene();
    options_apply_to_characters();
    a_target_may_have_its_own_normals();
    bad_characters_are_refused();
    return 0;
}
