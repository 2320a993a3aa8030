/* Calls from many threads, and the threads that calls start. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>

#include "support.h"

enum { SIDE = 220, TRIANGLES = 2 * SIDE * SIDE };

static int started, joined;

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*), void* argument) {
    int (*create)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
    *(void**)&create = dlsym(RTLD_NEXT, "pthread_create");
    __sync_fetch_and_add(&started, 1);
    return create(thread, attributes, work, argument);
}

int pthread_join(pthread_t thread, void** result) {
    int (*join)(pthread_t, void**);
    *(void**)&join = dlsym(RTLD_NEXT, "pthread_join");
    __sync_fetch_and_add(&joined, 1);
    return join(thread, result);
}

/* Makes each kind of call that has work for threads. Returns how many they started. */
static int work(CMF_Vertex* vertices, const char* packed) {
    CMF_Mesh mesh = mesh_of(vertices, TRIANGLES);
    CMF_Model* model;
    const void* buffer;
    started = joined = 0;
    CHECK(CMF_Save(TRIANGLES, 0x00, vertices, "stored.cmf") == 0);
    OK(CMF_Write(packed, &mesh, WITH(CMF_WriteOptions, PACKED), NULL));
    const char* names[] = {"stored.cmf", "zstd.cmf", packed};
    for (size_t i = 0; i < COUNT(names); i++) {
        CMF_Vertex* loaded = CMF_Load(names[i], NULL);
        CHECK(loaded && (names[i] == packed || !memcmp(loaded, vertices, 96 * TRIANGLES)));
        free(loaded);
        OK(CMF_Open(names[i], NULL, &model));
        OK(CMF_GetBuffers(model, &buffer, &buffer));
        CMF_Close(model);
    }
    CHECK(joined == started);
    return started;
}

static void limits(void) {
    CMF_Vertex* vertices = hills(SIDE);
    CMF_Mesh mesh = mesh_of(vertices, TRIANGLES);
    CMF_SetThreads(3);
    CHECK(CMF_Save(TRIANGLES, 0xFF, vertices, "zstd.cmf") == 0 && joined == started);
    CHECK(work(vertices, "three.cmf") > 0);
    started = 0;
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Threads = 1), NULL));
    CMF_Model* model;
    OK(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .Threads = 1), &model));
    CMF_Close(model);
    CHECK(started == 0);
    CMF_SetThreads(1);
    CHECK(work(vertices, "one.cmf") == 0 && same_files("one.cmf", "three.cmf"));
    CHECK(CMF_Save(TRIANGLES, 0xFF, vertices, "one.cmf") == 0 && same_files("one.cmf", "zstd.cmf"));
    CMF_SetThreads(0);
    free(vertices);
}

static CMF_Model* shared;
static pthread_barrier_t all_failed;

static void* caller(void* name) {
    CMF_Mesh mesh = rectangle();
    const void *vertices, *indices;
    CHECK(!*CMF_GetError() && !CMF_Load(name, NULL));
    pthread_barrier_wait(&all_failed);
    OK(CMF_GetBuffers(shared, &vertices, &indices));
    for (int i = 0; i < 20; i++) {
        uint32_t count;
        OK(CMF_Write("contested.cmf", &mesh, NULL, NULL));
        free(CMF_Load("contested.cmf", &count));
        CHECK(count == 2);
    }
    CHECK(strstr(CMF_GetError(), name));
    return (void*)vertices;
}

static void many_callers(void) {
    char names[][8] = {"north", "east", "south", "west"};
    pthread_t threads[4];
    void* vertices[4];
    OK(CMF_Open("three.cmf", NULL, &shared));
    pthread_barrier_init(&all_failed, NULL, 4);
    for (int i = 0; i < 4; i++) CHECK(pthread_create(threads + i, NULL, caller, names[i]) == 0);
    for (int i = 0; i < 4; i++) CHECK(pthread_join(threads[i], vertices + i) == 0 && vertices[i] == vertices[0]);
    CMF_Close(shared);
}

int main(void) {
    limits();
    many_callers();
    return 0;
}
