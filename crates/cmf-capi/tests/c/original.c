/* A program as the original header allowed it: no other include, and names of its own. */
#include "cmf.h"

#ifndef __cplusplus
typedef enum { false, true } bool;
#endif

int main(void) {
    CMF_Vertex* (*load)(const char*, uint32_t*) = CMF_Load;
    int (*save)(uint32_t, uint8_t, CMF_Vertex*, const char*) = CMF_Save;
    CMF_vec2 uv = {0.25f, 0.75f};
    CMF_vec3 up = {0, 1, 0};
    CMF_Vertex triangle[3] = {{{1, 2, 3}, uv, up}, {{4, 5, 6}, uv, up}, {{7, 8, 9}, uv, up}};
    uint32_t count = 0;
    if (sizeof(CMF_Vertex) != 32 || save(1, 0xFF, triangle, "triangle.model") != 0) return 1;
    CMF_Vertex* loaded = load("triangle.model", &count);
    bool same = count == 1 && loaded[2].Position.Z == 9 && loaded[1].UV.Y == uv.Y && loaded[0].Normal.Y == 1;
    free(loaded);
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
