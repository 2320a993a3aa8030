/* Draws a packed scene from the front with OpenGL ES 3, with one instanced call for each part and
 * with skinning on the GPU. Given two clips, it plays for two seconds and fades from the one into
 * the other. Each frame is a PPM picture, and it needs no window. It leaves out morph targets.
 *
 *     python3 examples/puppet.py puppet.glb
 *     cmf puppet.glb puppet.cmf --scene --pack
 *     cc examples/egl/play.c $(pkg-config --cflags --libs cmf egl glesv2 stb) -o play
 *     ./play puppet.cmf walk wave | ffmpeg -framerate 30 -i - puppet.gif
 */
#include "gl.h"

enum { FRAMES_A_SECOND = 30, MATRICES_IN_A_ROW = 256 };
enum { JOINTS = UV + 1, WEIGHTS, MORE_JOINTS, MORE_WEIGHTS, FIRST_MATRIX };

/* A texture holds each node's matrix, and then each skin's matrices. An instance says where its own
 * begin, and a vertex with no joints has joint 0 at full weight, so one shader draws everything. */
static const char* vertex_shader =
    "layout(location = 3) in vec4 joints;\n"
    "layout(location = 4) in vec4 weights;\n"
    "layout(location = 5) in vec4 more_joints;\n"
    "layout(location = 6) in vec4 more_weights;\n"
    "layout(location = 7) in int first_matrix;\n"
    "uniform highp sampler2D matrices;\n"
    "mat4 matrix(float joint) {\n"
    "    int texel = 4 * (first_matrix + int(joint)), width = textureSize(matrices, 0).x;\n"
    "    mat4 m;\n"
    "    for (int i = 0; i < 4; i++) m[i] = texelFetch(matrices, ivec2(texel % width + i, texel / width), 0);\n"
    "    return m;\n"
    "}\n"
    "void main() {\n"
    "    mat4 m = mat4(0);\n"
    "    for (int i = 0; i < 4; i++) m += matrix(joints[i]) * weights[i] + matrix(more_joints[i]) * more_weights[i];\n"
    "    place(m);\n"
    "}\n";

typedef struct {
    CMF_Scene* scene;
    const CMF_SceneInfo* info;
    GLuint program, vertices, instances, *textures; /* a texture for each material, after one for none */
    float *pose, *other_pose;
    CMF_Matrix* matrices;
    uint32_t *skin_starts, rows;
} Player;

static void* allocate(size_t count, size_t size) {
    void* memory = calloc(count + 1, size);
    require(memory != NULL, "out of memory");
    return memory;
}

/* All that the frames need, so that they allocate nothing. */
static void make_room(Player* player) {
    const CMF_SceneInfo* info = player->info;
    uint32_t end = info->NodeCount;
    player->skin_starts = allocate(info->SkinCount, sizeof *player->skin_starts);
    for (uint32_t i = 0; i < info->SkinCount; i++) {
        player->skin_starts[i] = end;
        end += CMF_GetSkin(player->scene, i)->JointCount;
    }
    player->rows = end / MATRICES_IN_A_ROW + 1;
    player->matrices = allocate(player->rows * MATRICES_IN_A_ROW, sizeof *player->matrices);
    player->pose = allocate(info->PoseFloats, sizeof *player->pose);
    player->other_pose = allocate(info->PoseFloats, sizeof *player->other_pose);
}

/* The first matrix of each mesh's instances, mesh after mesh. */
static GLuint upload_instances(const Player* player) {
    uint32_t *firsts = allocate(player->info->NodeCount, sizeof *firsts), count = 0;
    for (uint32_t number = 0; number < player->info->MeshCount; number++) {
        const CMF_SceneMesh* mesh = CMF_GetSceneMesh(player->scene, number);
        for (uint32_t i = 0; i < mesh->InstanceCount; i++) {
            const CMF_Node* node = CMF_GetNode(player->scene, mesh->Instances[i]);
            require(node != NULL, CMF_GetError());
            firsts[count++] = node->Skin < 0 ? mesh->Instances[i] : player->skin_starts[node->Skin];
        }
    }
    GLuint buffer = upload(GL_ARRAY_BUFFER, firsts, count * sizeof *firsts);
    glEnableVertexAttribArray(FIRST_MATRIX);
    glVertexAttribDivisor(FIRST_MATRIX, 1);
    free(firsts);
    return buffer;
}

static void upload_scene(Player* player, const char* path) {
    const CMF_SceneInfo* info = player->info;
    const void *vertices, *indices;
    check(CMF_GetSceneBuffers(player->scene, &vertices, &indices));
    player->vertices = upload(GL_ARRAY_BUFFER, vertices, info->VertexBytes);
    upload(GL_ELEMENT_ARRAY_BUFFER, indices, info->IndexBytes);
    player->instances = upload_instances(player);

    player->textures = allocate(info->MaterialCount + 1, sizeof *player->textures);
    for (uint32_t i = 0; i <= info->MaterialCount; i++)
        player->textures[i] = upload_texture(i ? CMF_GetSceneMaterial(player->scene, i - 1) : NULL, path);
    glActiveTexture(GL_TEXTURE1);
    bind_new_texture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA32F, 4 * MATRICES_IN_A_ROW, player->rows);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glUniform1i(glGetUniformLocation(player->program, "matrices"), 1);
}

/* The fade takes the second in the middle. */
static void animate(Player* player, const int32_t clips[2], float time) {
    const uint32_t floats = player->info->PoseFloats;
    const float fade = time < 0.5f ? 0 : time < 1.5f ? time - 0.5f : 1;
    check(CMF_Sample(player->scene, clips[0], time, CMF_SAMPLE_LOOP, player->pose, floats));
    check(CMF_Sample(player->scene, clips[1], time, CMF_SAMPLE_LOOP, player->other_pose, floats));
    check(CMF_Blend(player->scene, player->other_pose, fade, NULL, player->pose, floats));
}

static void upload_matrices(Player* player) {
    CMF_Matrix* all = player->matrices;
    check(CMF_GetWorldMatrices(player->scene, player->pose, all, player->info->NodeCount));
    for (uint32_t i = 0; i < player->info->SkinCount; i++)
        check(CMF_GetSkinMatrices(player->scene, i, all, all + player->skin_starts[i], CMF_GetSkin(player->scene, i)->JointCount));
    glActiveTexture(GL_TEXTURE1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4 * MATRICES_IN_A_ROW, player->rows, GL_RGBA, GL_FLOAT, all);
    glActiveTexture(GL_TEXTURE0);
}

/* OpenGL ES 3.0 has no base vertex, so the attributes begin at the geometry's first. */
static void bind_geometry(const Player* player, uint32_t number) {
    const CMF_Geometry* geometry = CMF_GetGeometry(player->scene, number);
    const size_t start = (size_t)geometry->FirstVertex * geometry->Stride;
    static const uint32_t semantics[] = {CMF_POSITION, CMF_NORMAL,      CMF_UV,          CMF_JOINTS,
                                         CMF_WEIGHTS,  CMF_MORE_JOINTS, CMF_MORE_WEIGHTS};
    glBindBuffer(GL_ARRAY_BUFFER, player->vertices);
    for (GLuint location = POSITION; location < FIRST_MATRIX; location++) {
        const CMF_Attribute* attribute = CMF_GetGeometryAttribute(player->scene, number, semantics[location]);
        bind(player->program, location, attribute, geometry->Stride, start);
        if (!attribute) glVertexAttrib4f(location, location == WEIGHTS, 0, 0, 0);
    }
}

/* Draws `count` of a mesh's instances from the one that is `first` in the buffer of all. */
static void draw_instances(const Player* player, uint32_t number, uint32_t first, uint32_t count) {
    const CMF_SceneMesh* mesh = CMF_GetSceneMesh(player->scene, number);
    const uint32_t index_size = CMF_GetGeometry(player->scene, mesh->Geometry)->IndexSize;
    glBindBuffer(GL_ARRAY_BUFFER, player->instances);
    glVertexAttribIPointer(FIRST_MATRIX, 1, GL_INT, 0, (void*)(first * sizeof(uint32_t)));
    for (uint32_t i = 0; i < mesh->PartCount && count > 0; i++) {
        const CMF_Part* part = CMF_GetScenePart(player->scene, number, i);
        use_material(player->program, part->Material < 0 ? NULL : CMF_GetSceneMaterial(player->scene, part->Material));
        glBindTexture(GL_TEXTURE_2D, player->textures[part->Material + 1]);
        draw_part(part, index_size, count);
    }
}

static void draw_scene(const Player* player) {
    for (uint32_t number = 0, first = 0; number < player->info->MeshCount; number++) {
        const CMF_SceneMesh* mesh = CMF_GetSceneMesh(player->scene, number);
        bind_geometry(player, mesh->Geometry);
        glFrontFace(GL_CCW);
        draw_instances(player, number, first, mesh->DrawnCount);
        glFrontFace(GL_CW);
        draw_instances(player, number, first + mesh->DrawnCount, mesh->MirroredCount);
        first += mesh->InstanceCount;
    }
}

int main(int argc, char** argv) {
    Player player;
    int32_t clips[2];
    const int plays = argc == 4;
    require(argc == 2 || plays, "usage: play SCENE.cmf [CLIP NEXT_CLIP] > FRAMES.ppm");
    check(CMF_OpenScene(argv[1], NULL, &player.scene));
    for (int i = 0; i < 2 && plays; i++) {
        clips[i] = CMF_FindClip(player.scene, argv[2 + i]);
        require(clips[i] >= 0, CMF_GetError());
        check(CMF_PrepareClip(player.scene, clips[i]));
    }
    player.info = CMF_GetSceneInfo(player.scene);
    player.program = start_gl(vertex_shader, player.info->FlipV);
    make_room(&player);
    upload_scene(&player, argv[1]);

    CMF_Bounds at_rest;
    check(CMF_GetRestPose(player.scene, player.pose, player.info->PoseFloats));
    check(CMF_GetWorldMatrices(player.scene, NULL, player.matrices, player.info->NodeCount));
    check(CMF_GetSceneBounds(player.scene, player.matrices, &at_rest));
    look_at(player.program, at_rest);

    for (int frame = 0; frame < (plays ? 2 * FRAMES_A_SECOND : 1); frame++) {
        if (plays) animate(&player, clips, (float)frame / FRAMES_A_SECOND);
        upload_matrices(&player);
        draw_scene(&player);
        finish_picture();
    }
    CMF_CloseScene(player.scene);
    return 0;
}
