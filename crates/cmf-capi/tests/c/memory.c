/* Running out of memory gives an error, and leaves the host running. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "made.h"

/* Allocations from `first` to `last` fail. */
static long made, first = -1, last = -1;

static int refuses(void) {
    if (first < 0) return 0;
    long number = made++;
    return number >= first && number <= last && (errno = ENOMEM);
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void*, size_t);
void* malloc(size_t size) { return refuses() ? NULL : __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return refuses() ? NULL : __libc_calloc(count, size); }
void* realloc(void* block, size_t size) { return refuses() ? NULL : __libc_realloc(block, size); }

static CMF_Vertex* vertices;
static CMF_Mesh mesh;

static CMF_Status last_status(int worked) {
    return worked ? CMF_OK : strstr(CMF_GetError(), "out of memory") ? CMF_ERROR_MEMORY : CMF_ERROR_INTERNAL;
}

static void ignore(const CMF_Mesh* part, void* user) { (void)part, (void)user; }

enum { STORED_V2 = 3, WRITES = 8, READS = WRITES + 4, JOBS = READS + 3 * WRITES, SCENE_JOBS = 12 };

/* For a level and a character, stored and packed: writes it, uses it as a scene, and bakes it. */
static CMF_Status scene_job(int number) {
    const int is_level = number / 3 % 2;
    const CMF_WriteOptions* options = number >= 6 ? WITH(CMF_WriteOptions, PACKED_SCENE) : NULL;
    if (number % 3 == 0) return CMF_WriteScene("made.cmf", is_level ? &level : &character, options, NULL);
    if (number % 3 == 2) {
        CMF_Model* model;
        CMF_Status status = CMF_Open("made.cmf", NULL, &model);
        CMF_Close(model);
        return status;
    }
    CMF_Scene* scene;
    Player player;
    CMF_Status status = CMF_OpenScene("made.cmf", NULL, &scene);
    if (status == CMF_OK) status = last_status(CMF_GetNode(scene, 0) != NULL);
    if (status == CMF_OK && !is_level) status = play_frame(scene, 0.5f, &player);
    CMF_CloseScene(scene);
    return status;
}

/* The jobs before WRITES make the files that those from READS on read, each in three ways. */
static CMF_Status job(int number) {
    if (number >= JOBS) return scene_job(number - JOBS);
    const char* names[] = {"0.cmf", "1.cmf", "2.cmf", "3.cmf", "4.cmf", "5.cmf", "6.bob", "7.ibo"};
    const CMF_Edits* edits = WITH(CMF_Edits, .Normals = CMF_NORMALS_RECOMPUTE, .Tangents = 1, .LeftHanded = 1);
    const CMF_WriteOptions* options[WRITES] = {
        NULL,
        WITH(CMF_WriteOptions, .Compress = 1),
        WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V1, .Compress = 1, .Omit = CMF_OMIT_NORMALS),
        WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2, .Lods = 1, .Edits = edits),
        WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V2, .Compress = 1),
        WITH(CMF_WriteOptions, PACKED)};
    const CMF_FullMaterial* leaf = WITH(CMF_FullMaterial, .OpacityTexture = WITH(CMF_Texture, .Path = "leaf.png"),
        .BaseColorTexture = WITH(CMF_Texture, .Image = WITH(CMF_Image, .Bytes = "GIF89a", .Size = 6)));
    CMF_Mesh written = mesh;
    if (number == STORED_V2) written.FullMaterials = &leaf;
    if (number < WRITES) return CMF_Write(names[number], &written, options[number], NULL);
    if (number < WRITES + 2) return last_status(!CMF_Save(mesh.TriangleCount, number % 2 * 0xFF, vertices, "saved.cmf"));
    if (number == WRITES + 2) return CMF_Write("a.h", &mesh, NULL, NULL);
    CMF_Instance instance = {&mesh, "copy", {[0] = -1, [5] = 1, [10] = 1, [15] = 1}};
    if (number == WRITES + 3) return CMF_WriteInstances("scene.cmf", (CMF_Instance[]){instance, instance}, 2, NULL, NULL);
    const char* name = names[(number - READS) / 3];
    if (number % 3 == 0) return CMF_ReadParts(name, WITH(CMF_OpenOptions, .FullMaterials = 1), ignore, NULL);
    if (number % 3 == 1) {
        CMF_Vertex* loaded = CMF_Load(name, NULL);
        CMF_Status status = last_status(loaded != NULL);
        free(loaded);
        return status;
    }
    CMF_Model* model;
    const void* buffer;
    CMF_Status status = CMF_Open(name, NULL, &model);
    if (status == CMF_OK) status = CMF_GetBuffers(model, &buffer, &buffer);
    CMF_Close(model);
    return status;
}

/* Fails each allocation of a job in turn: alone, and with all that follow. */
static void fail_each_allocation(int number) {
    for (long at = 0, reached = 1; reached; at++) {
        for (int for_good = 0; for_good < 2; for_good++) {
            made = 0, first = at, last = for_good ? 1L << 30 : at;
            CMF_Status status = job(number);
            first = -1, reached = made > at;
            if (status != CMF_OK && (status != CMF_ERROR_MEMORY || !reached)) {
                fprintf(stderr, "job %d, allocation %ld: %s\n", number, at, CMF_GetError());
                exit(1);
            }
        }
    }
}

/* What a process or thread sets up on its first call must be able to fail too. */
static void fail_in_a_first_call(int number) {
    for (long at = 0; at < 40; at++) {
        int ending;
        if (fork() == 0) {
            made = 0, first = at, last = 1L << 30;
            CMF_Status status = job(number);
            _exit(status != CMF_OK && status != CMF_ERROR_MEMORY);
        }
        CHECK(wait(&ending) > 0 && ending == 0);
    }
}

static void a_frame_allocates_nothing(void) {
    CMF_Scene* scene = reopened("made.cmf", &character, WITH(CMF_WriteOptions, PACKED_SCENE));
    const void* buffer;
    Player player;
    OK(CMF_PrepareClip(scene, BEND));
    OK(CMF_PrepareClip(scene, PULSE));
    OK(CMF_GetSceneBuffers(scene, &buffer, &buffer));
    made = 0, first = last = 1L << 30;
    OK(play_frame(scene, 0.5f, &player));
    first = -1;
    CHECK(made == 0);
    CMF_CloseScene(scene);
}

/* Runs a job in a child that may grow by `room` bytes. */
static CMF_Status capped(int number, size_t room) {
    pid_t child = fork();
    if (child == 0) {
        unsigned long pages;
        CHECK(fscanf(fopen("/proc/self/statm", "r"), "%lu", &pages) == 1);
        rlim_t cap = pages * getpagesize() + room;
        CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) == 0);
        CMF_Status status = job(number);
        if (status != CMF_OK && status != CMF_ERROR_MEMORY) fprintf(stderr, "%s\n", CMF_GetError());
        _exit(status);
    }
    int ending;
    CHECK(waitpid(child, &ending, 0) == child);
    if (ending == 0 || (WIFEXITED(ending) && WEXITSTATUS(ending) == CMF_ERROR_MEMORY)) return WEXITSTATUS(ending);
    fprintf(stderr, "job %d with %zu bytes: wait status %#x\n", number, room, ending);
    exit(1);
}

/* Gives a job more and more memory until it works. Returns how often it did not. */
static int raise_cap(int number, double growth) {
    int refusals = 0;
    for (size_t room = 0; capped(number, room) != CMF_OK; room += room * growth + (1 << 18)) CHECK(++refusals < 2000);
    return refusals;
}

/* An argument such as 0.02 raises the cap in finer steps than doubling it. */
int main(int argc, char** argv) {
    vertices = hills(3);
    mesh = mesh_of(vertices, 18);
    mesh.Parts = (CMF_MeshPart[]){{"first", 0, 8}, {"second", -1, 10}};
    mesh.Materials = rectangle().Materials;
    mesh.PartCount = 2, mesh.MaterialCount = 1;
    fail_in_a_first_call(WRITES);
    for (int number = 0; number < JOBS + SCENE_JOBS; number++) fail_each_allocation(number);
    a_frame_allocates_nothing();

    /* Large enough for threads, and for arrays that no reserve could hold. */
    CMF_SetThreads(3);
    malloc_trim(0);
    vertices = hills(220);
    mesh = mesh_of(vertices, 2 * 220 * 220);
    double growth = argc > 1 ? atof(argv[1]) : 1.0;
    int refusals = 0;
    for (int number = 0; number < JOBS; number++) refusals += raise_cap(number, growth);
    CHECK(refusals > JOBS);

    /* Small allocations that together are larger than the reserve. */
    static char name[400];
    CMF_MeshPart* parts = malloc(mesh.TriangleCount * sizeof *parts);
    memset(name, 'n', sizeof name - 1);
    for (uint32_t i = 0; i < mesh.TriangleCount; i++) parts[i] = (CMF_MeshPart){name, -1, 1};
    mesh.Parts = parts, mesh.PartCount = mesh.TriangleCount;
    const int jobs[] = {STORED_V2, READS + 3 * STORED_V2, READS + 3 * STORED_V2 + 1, READS + 3 * STORED_V2 + 2};
    for (size_t i = 0; i < COUNT(jobs); i++) CHECK(raise_cap(jobs[i], growth / 3) > 0);
    return 0;
}
