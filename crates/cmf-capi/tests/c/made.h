/* A level and a character for CMF_WriteScene. */
#include "support.h"

/* An item of an array of structs that may grow. */
#define ITEM(type, ...) {.StructSize = sizeof(type), __VA_ARGS__}
#define NODE(name, parent, mesh, ...) ITEM(CMF_Node, .Name = name, .Parent = parent, .Mesh = mesh, .Skin = -1, __VA_ARGS__)
#define PROPERTY(name, kind, ...) WITH(CMF_Property, .Name = name, .Kind = CMF_PROPERTY_##kind, __VA_ARGS__)
#define PACKED_SCENE .Quantize = 1, .Compress = 1
#define REFUSES(data, result, words) FAILS(CMF_WriteScene("bad.cmf", data, NULL, NULL), result, words)
#define HALF_ROOT 0.70710678f
#define QUARTER_TURN 1.57079633f

static inline int is_near(const float* values, float x, float y, float z, float most) {
    return fabsf(values[0] - x) <= most && fabsf(values[1] - y) <= most && fabsf(values[2] - z) <= most;
}

static inline CMF_Scene* reopened(const char* path, const CMF_SceneData* data, const CMF_WriteOptions* options) {
    CMF_Scene* scene;
    OK(CMF_WriteScene(path, data, options, NULL));
    OK(CMF_OpenScene(path, NULL, &scene));
    return scene;
}

/* A wall is 2 by 1 in two parts, of oak and of nothing. A gate is the same of iron, and a post is one triangle. */
static const float wall_positions[] = {0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0}, wall_uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
static const uint32_t wall_indices[] = {0, 1, 2, 0, 2, 3};
#define WALL(triangles, ...)                                                                      \
    WITH(CMF_Mesh, .TriangleCount = triangles, .Positions = {wall_positions, wall_indices, 4, 0}, \
         .UVs = {wall_uvs, wall_indices, 4, 0}, __VA_ARGS__)

static const CMF_MeshData level_meshes[] = {
    ITEM(CMF_MeshData, .Name = "wall", .Properties = PROPERTY("solid", FLAG, .Integer = 7),
         .Mesh = WALL(2, .Parts = (CMF_MeshPart[]){{NULL, 0, 1}, {"empty", 1, 0}, {NULL, -1, 1}}, .PartCount = 3)),
    ITEM(CMF_MeshData, .Name = "gate", .Mesh = WALL(2, .Parts = (CMF_MeshPart[]){{NULL, 1, 1}, {NULL, -1, 1}}, .PartCount = 2)),
    ITEM(CMF_MeshData, .Name = "post", .Mesh = WALL(1, .PartCount = 0)),
};

enum { ROOM, NORTH, SOUTH, COLLIDER, GATE, SPAWN, TOWER, FINE, COARSE, LEVEL_NODES };

static const CMF_Node level_nodes[] = {
    NODE("room", -1, -1, .Transform = {.Translation = {10, 0, 0}, .Rotation = {0, 0, HALF_ROOT, HALF_ROOT}}),
    NODE("north", ROOM, 0, .Transform = {.Translation = {1, 0, 0}, .Scale = {-1, 1, 1}}),
    NODE("south", ROOM, 0, .Flags = CMF_NODE_COPY),
    NODE("UCX_wall", -1, 0, .Flags = CMF_NODE_HIDDEN, .Transform.Translation = {-50, 0, 0}),
    NODE("t\xC3\xBCr", -1, 1, .Transform.Translation = {0, 0, 3}),
    NODE("spawn", ROOM, -1, .Flags = CMF_NODE_ZERO_SCALE,
         .Properties = PROPERTY("hp", INTEGER, .Integer = -((int64_t)1 << 60),
             .Next = PROPERTY("stats", GROUP,
                 .Inside = PROPERTY("speed", NUMBER, .Number = 0.1,
                     .Next = PROPERTY("loot", LIST, .Inside = PROPERTY(NULL, TEXT, .Text = "key",
                                                        .Next = PROPERTY(NULL, LIST, .Inside = NULL)))),
                 .Next = PROPERTY("boss", NULL, .Next = NULL)))),
    NODE("tower", -1, -1, .Flags = 0),
    NODE("fine", TOWER, 2, .Flags = CMF_NODE_LOD, .LodGroup = TOWER),
    NODE("coarse", TOWER, 2, .Flags = CMF_NODE_LOD, .LodGroup = TOWER, .LodLevel = 1, .LodDistance = 25),
};

static const CMF_FullMaterial* const level_materials[] = {
    WITH(CMF_FullMaterial, .Name = "oak", .BaseColor = {1, 0.5f, 0, 1},
         .BaseColorTexture = WITH(CMF_Texture, .Image = WITH(CMF_Image, .Bytes = "GIF89a", .Size = 6))),
    WITH(CMF_FullMaterial, .Name = "iron", .Metallic = 1),
};

static const CMF_Camera level_cameras[] = {
    ITEM(CMF_Camera, .Name = "eye", .Node = SPAWN, .VerticalAngle = 0.5f, .Aspect = 2, .Near = 0.25f),
    ITEM(CMF_Camera, .Node = TOWER, .Projection = CMF_ORTHOGRAPHIC, .HalfWidth = 4, .HalfHeight = 3, .Far = 9),
};

static const CMF_SceneData level = ITEM(CMF_SceneData,
    .Nodes = level_nodes, .NodeCount = LEVEL_NODES, .Meshes = level_meshes, .MeshCount = COUNT(level_meshes),
    .Materials = level_materials, .MaterialCount = 2, .Cameras = level_cameras, .CameraCount = 2, .LightCount = 1,
    .Lights = WITH(CMF_Light, .Name = "torch", .Node = ROOM, .Kind = CMF_LIGHT_SPOT, .Color = {1, 0.5f, 0},
                   .Intensity = 30, .Range = 8, .InnerAngle = 0.25f),
    .Properties = PROPERTY("title", TEXT, .Text = "Keep"),
    .MaterialProperties = (const CMF_Property* const[]){NULL, PROPERTY("friction", NUMBER, .Number = 0.5)});

/* An arm from X = 0 to 2 with its elbow in the middle, where both joints weigh the same. Its target lifts its end. */
static const float arm_positions[] = {0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0};
static const uint32_t arm_indices[] = {0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4};
static const uint32_t arm_joints[] = {0, 1, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0};
static const float arm_weights[] = {0, 0, 2, 2, 0, 1, 1, 0, 0.25f, 0.25f, 3, 0};

enum { ROOT, SHOULDER, ELBOW, ARM, SOCKET, CHARACTER_NODES };
enum { BEND, LIFT, PULSE };

static const CMF_Node character_nodes[] = {
    NODE("root", -1, -1, .Flags = 0),
    NODE("shoulder", ROOT, -1, .Flags = 0),
    NODE("elbow", SHOULDER, -1, .Transform.Translation = {1, 0, 0}),
    ITEM(CMF_Node, .Name = "arm", .Parent = -1, .Mesh = 0, .Skin = 0, .Weights = (float[]){0.25f}, .WeightCount = 1),
    NODE("socket", ELBOW, -1, .Transform.Translation = {1, 0, 0}),
};

#define TRACK(node, motion, end, floats, ...)                                                         \
    ITEM(CMF_Track, .Node = node, .Motion = CMF_MOTION_##motion, .Times = (float[]){0, end}, .KeyCount = 2, \
         .FloatCount = floats, __VA_ARGS__)

static const CMF_Track character_tracks[] = {
    TRACK(ELBOW, ROTATION, 1, 8, .Values = (float[]){0, 0, 0, 1, 0, 0, HALF_ROOT, HALF_ROOT}),
    TRACK(ARM, WEIGHTS, 1, 2, .Values = (float[]){0, 1}),
    TRACK(ROOT, TRANSLATION, 2, 6, .Values = (float[]){0, 0, 0, 0, 4, 0}),
    TRACK(ROOT, SCALE, 1, 18, .Interpolation = CMF_KEYS_CUBIC, .Values = (float[18]){[3] = 1, 1, 1, [12] = 3, 3, 3}),
    TRACK(SOCKET, TRANSLATION, 1, 6, .Interpolation = CMF_KEYS_STEP, .Values = (float[]){5, 0, 0, 6, 0, 0}),
};

static const CMF_ClipData character_clips[] = {
    ITEM(CMF_ClipData, .Name = "bend", .Tracks = character_tracks, .TrackCount = 2),
    ITEM(CMF_ClipData, .Name = "lift", .Tracks = character_tracks + 2, .TrackCount = 1),
    ITEM(CMF_ClipData, .Name = "pulse", .Tracks = character_tracks + 3, .TrackCount = 2, .Duration = 3),
};

static const CMF_SceneData character = ITEM(CMF_SceneData,
    .Nodes = character_nodes, .NodeCount = CHARACTER_NODES, .Clips = character_clips, .ClipCount = 3,
    .MeshCount = 1, .SkinCount = 1,
    .Meshes = WITH(CMF_MeshData, .Joints = arm_joints, .Weights = arm_weights, .InfluenceCount = 2, .TargetCount = 1,
        .Mesh = WITH(CMF_Mesh, .TriangleCount = 4, .Positions = {arm_positions, arm_indices, 6, 0}),
        .Targets = WITH(CMF_Target, .Name = "raise", .DeltaCount = 2,
            .Deltas = (CMF_Delta[]){{.Vertex = 5, .Position = {0, 0, 1}}, {.Vertex = 2, .Position = {0, 0, 1}}})),
    .Skins = WITH(CMF_Skin, .Name = "bones", .JointCount = 2, .Nodes = (uint32_t[]){SHOULDER, ELBOW},
        .InverseBinds = (CMF_Matrix[]){{{[0] = 1, [5] = 1, [10] = 1, [15] = 1}},
                                       {{[0] = 1, [5] = 1, [10] = 1, [12] = -1, [15] = 1}}}));

/* All the memory that playing the character needs. */
typedef struct {
    float pose[10 * CHARACTER_NODES + 1], other[10 * CHARACTER_NODES + 1], mask[CHARACTER_NODES];
    CMF_Matrix worlds[CHARACTER_NODES], joints[2];
    CMF_PosedVertex vertices[6];
    CMF_Bounds bounds;
} Player;

/* From the pose to the vertices. */
static inline CMF_Status place(const CMF_Scene* scene, Player* own) {
    CMF_Status status = CMF_GetWorldMatrices(scene, own->pose, own->worlds, COUNT(own->worlds));
    if (!status) status = CMF_GetSkinMatrices(scene, 0, own->worlds, own->joints, COUNT(own->joints));
    if (!status) status = CMF_GetSceneBounds(scene, own->worlds, &own->bounds);
    return status ? status : CMF_Deform(scene, ARM, own->pose, own->joints, own->vertices, COUNT(own->vertices));
}

/* Makes each kind of call that a frame has. */
static inline CMF_Status play_frame(const CMF_Scene* scene, float time, Player* own) {
    CMF_Status status = CMF_Sample(scene, BEND, time, CMF_SAMPLE_LOOP, own->pose, COUNT(own->pose));
    if (!status) status = CMF_GetRestPose(scene, own->other, COUNT(own->other));
    if (!status) status = CMF_Sample(scene, PULSE, time, CMF_SAMPLE_CHANGES, own->other, COUNT(own->other));
    if (!status) status = CMF_GetMask(scene, CMF_FindNode(scene, "root"), own->mask, COUNT(own->mask));
    if (!status) status = CMF_Blend(scene, own->other, 0.25f, own->mask, own->pose, COUNT(own->pose));
    return status ? status : place(scene, own);
}
