/* Times one way of loading or saving classic CMF, and prints its best seconds.
 *
 *     classic cmf|plain load FILE
 *     classic cmf|plain save FILE OUTPUT COMPRESSION
 *
 * The plain way is what a C programmer writes first: read everything and then interleave, or split
 * into arrays, compress with zstd at level 1, and write.
 */
#include <cmf.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <zstd.h>

enum { HEADER = 26 };

static CMF_Vertex* plain_load(const char* path, uint32_t* count) {
    FILE* file = fopen(path, "rb");
    unsigned char header[HEADER];
    if (!file || fread(header, HEADER, 1, file) != 1) return NULL;
    memcpy(count, header + 21, 4);
    size_t corners = 3 * (size_t)*count, size = corners * sizeof(CMF_Vertex);
    void* data = malloc(size);
    if (header[25]) {
        fseek(file, 0, SEEK_END);
        size_t length = ftell(file) - HEADER;
        fseek(file, HEADER, SEEK_SET);
        void* frame = malloc(length);
        if (fread(frame, length, 1, file) != 1 || ZSTD_decompress(data, size, frame, length) != size) return NULL;
        free(frame);
    } else if (fread(data, size, 1, file) != 1) {
        return NULL;
    }
    fclose(file);
    const CMF_vec3* positions = data;
    const CMF_vec2* uvs = (const CMF_vec2*)(positions + corners);
    const CMF_vec3* normals = (const CMF_vec3*)(uvs + corners);
    CMF_Vertex* vertices = malloc(size);
    for (size_t i = 0; i < corners; i++) vertices[i] = (CMF_Vertex){positions[i], uvs[i], normals[i]};
    free(data);
    return vertices;
}

static int plain_save(uint32_t count, uint8_t compression, CMF_Vertex* vertices, const char* path) {
    size_t corners = 3 * (size_t)count, size = corners * sizeof(CMF_Vertex);
    void* data = malloc(size);
    CMF_vec3* positions = data;
    CMF_vec2* uvs = (CMF_vec2*)(positions + corners);
    CMF_vec3* normals = (CMF_vec3*)(uvs + corners);
    for (size_t i = 0; i < corners; i++) {
        positions[i] = vertices[i].Position;
        uvs[i] = vertices[i].UV;
        normals[i] = vertices[i].Normal;
    }
    if (compression) {
        void* frame = malloc(ZSTD_compressBound(size));
        size = ZSTD_compress(frame, ZSTD_compressBound(size), data, size, 1);
        free(data);
        data = frame;
    }
    FILE* file = fopen(path, "wb");
    if (!file || ZSTD_isError(size)) return 1;
    fputs("COLUMBUS MODEL FORMAT", file);
    fwrite(&count, 4, 1, file);
    fwrite(&compression, 1, 1, file);
    size_t written = fwrite(data, size, 1, file);
    free(data);
    return fclose(file) != 0 || written != 1;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char** argv) {
    if (argc != 4 && argc != 6) return 2;
    int is_plain = !strcmp(argv[1], "plain"), saves = argc == 6;
    uint32_t count;
    CMF_Vertex* source = saves ? plain_load(argv[3], &count) : NULL;
    double best = 1e9, end = now() + 1;
    for (int run = 0; run < 3 || now() < end; run++) {
        if (saves) remove(argv[4]);
        CMF_Vertex* loaded = NULL;
        double start = now();
        if (saves ? (is_plain ? plain_save : CMF_Save)(count, atoi(argv[5]), source, argv[4])
                  : !(loaded = (is_plain ? plain_load : CMF_Load)(argv[3], &count)))
            return 1;
        double seconds = now() - start;
        if (seconds < best) best = seconds;
        free(loaded);
    }
    printf("%.9f\n", best);
    return 0;
}
