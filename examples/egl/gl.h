/* What the examples share: OpenGL ES 3 with no window, packed vertices, materials and pictures.
 * KTX2 images go to the GPU as they are, and stb_image decodes the others. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <cmf.h>
#include <limits.h>
#include <stb_image.h>
#include <stdio.h>
#include <string.h>

#include "ktx2.h"

enum { SIZE = 256 };
enum { POSITION, NORMAL, UV }; /* the attributes' locations */

/* The start of a vertex shader, whose `main` calls `place` with the vertex's matrix. */
static const char* unpacking =
    "#version 300 es\n"
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec2 octahedral;\n"
    "layout(location = 2) in vec2 stored_uv;\n"
    "uniform vec4 position_grid, normal_grid, uv_grid, view;\n" /* a bias, then a scale */
    "uniform bool v_is_up;\n"
    "out vec3 normal;\n"
    "out vec2 uv;\n"
    "void place(mat4 m) {\n"
    "    vec3 p = (m * vec4(position * position_grid.w + position_grid.xyz, 1)).xyz;\n"
    "    vec2 e = octahedral * normal_grid.w + normal_grid.xy;\n"
    "    vec3 n = vec3(e, 1.0 - abs(e.x) - abs(e.y));\n"
    "    if (n.z < 0.0) n.xy = (1.0 - abs(n.yx)) * vec2(n.x < 0.0 ? -1.0 : 1.0, n.y < 0.0 ? -1.0 : 1.0);\n"
    "    normal = normalize(n * inverse(mat3(m)));\n"
    "    uv = stored_uv * uv_grid.w + uv_grid.xy;\n"
    "    if (v_is_up) uv.y = 1.0 - uv.y;\n" /* images start with their top row */
    "    gl_Position = vec4((p * view.w + view.xyz) * vec3(1, 1, -0.5), 1);\n"
    "}\n";

static const char* fragment_shader =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform vec4 color;\n"
    "uniform float cutoff;\n"
    "uniform sampler2D image;\n"
    "in vec3 normal;\n"
    "in vec2 uv;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    vec4 base = color * texture(image, uv);\n"
    "    if (base.a < cutoff) discard;\n"
    "    vec3 lit = base.rgb * max(normalize(gl_FrontFacing ? normal : -normal).z, 0.1);\n"
    "    pixel = vec4(max(1.055 * pow(lit, vec3(1.0 / 2.4)) - 0.055, 0.0), 1);\n" /* sRGB */
    "}\n";

static void require(int condition, const char* otherwise) {
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

static void check(CMF_Status status) {
    require(status == CMF_OK, CMF_GetError());
}

static void make_context(void) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                             EGL_RED_SIZE,     8,               EGL_DEPTH_SIZE,      16,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint found;
    require(eglInitialize(display, NULL, NULL) && eglChooseConfig(display, wanted, &config, 1, &found) && found,
            "EGL has no display for OpenGL ES 3");
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    require(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, version)),
            "EGL made no context");
}

static void attach(GLuint program, GLenum stage, const char* start, const char* rest) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char*[]){start, rest}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* Returns the program, which is in use. `flip_v` is what the model says of itself. */
static GLuint start_gl(const char* vertex_shader, int flip_v) {
    make_context();
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, unpacking, vertex_shader);
    attach(program, GL_FRAGMENT_SHADER, fragment_shader, "");
    glLinkProgram(program);
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "v_is_up"), !flip_v);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    return program;
}

static GLuint upload(GLenum target, const void* bytes, size_t size) {
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, bytes, GL_STATIC_DRAW);
    return buffer;
}

/* Takes an attribute, if there is one, from vertices that begin at `start` in the bound buffer. */
static void bind(GLuint program, GLuint location, const CMF_Attribute* attribute, GLsizei stride, size_t start) {
    static const char* grids[] = {[POSITION] = "position_grid", [NORMAL] = "normal_grid", [UV] = "uv_grid"};
    /* The components, their type, and whether they are fractions. */
    static const GLenum formats[][3] = {
        [CMF_FLOAT32X2] = {2, GL_FLOAT, 0},          [CMF_FLOAT32X3] = {3, GL_FLOAT, 0},
        [CMF_SNORM8X2] = {2, GL_BYTE, 1},            [CMF_SNORM16X2] = {2, GL_SHORT, 1},
        [CMF_UNORM16X2] = {2, GL_UNSIGNED_SHORT, 1}, [CMF_UNORM16X4] = {4, GL_UNSIGNED_SHORT, 1},
        [CMF_UNORM8X4] = {4, GL_UNSIGNED_BYTE, 1},   [CMF_UINT8X4] = {4, GL_UNSIGNED_BYTE, 0},
        [CMF_UINT16X4] = {4, GL_UNSIGNED_SHORT, 0},
    };
    require(location != NORMAL || (attribute && attribute->Format != CMF_FLOAT32X3),
            "the model has no packed normals; convert it with --pack");
    (attribute ? glEnableVertexAttribArray : glDisableVertexAttribArray)(location);
    if (!attribute) return;
    const GLenum* format = formats[attribute->Format];
    glVertexAttribPointer(location, format[0], format[1], format[2], stride, (void*)(start + attribute->Offset));
    if (location > UV) return;
    const float* bias = attribute->Bias;
    glUniform4f(glGetUniformLocation(program, grids[location]), bias[0], bias[1], bias[2], attribute->Scale);
}

static GLuint bind_new_texture(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    return texture;
}

static void upload_pixels(const stbi_uc* pixels, int width, int height) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
}

static void decode_and_upload(const CMF_Image* embedded, const char* path) {
    int width, height;
    require(!embedded || embedded->Size <= INT_MAX, "an image is too large");
    stbi_uc* pixels = embedded ? stbi_load_from_memory(embedded->Bytes, (int)embedded->Size, &width, &height, NULL, 4)
                               : stbi_load(path, &width, &height, NULL, 4);
    require(pixels != NULL, "an image is missing, or stb_image cannot decode it");
    upload_pixels(pixels, width, height);
    stbi_image_free(pixels);
}

/* Fills the bound texture. The base colour's UV set and transform are
 * baked into the first UVs, so only its sampler is left to set. */
static void upload_image(const CMF_Texture* texture, const char* model_path) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {
        [CMF_MIPMAPS_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [CMF_MIPMAPS_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [CMF_MIPMAPS_NONE] = {GL_LINEAR, GL_NEAREST},
    };
    static const stbi_uc white[4] = {255, 255, 255, 255};
    if (!texture) {
        upload_pixels(white, 1, 1);
        return;
    }
    /* An image lies inside the model, or at a path from the model's folder. */
    char path[4096] = "";
    const char* slash = strrchr(model_path, '/');
    if (texture->Path)
        snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - model_path) : 0, model_path, texture->Path);
    if (is_ktx2(texture, path)) {
        const char* error = upload_ktx2(texture, path);
        require(!error, error);
    } else {
        decode_and_upload(texture->Image, path);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[texture->WrapU]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[texture->WrapV]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filters[CMF_MIPMAPS_NONE][texture->Magnify]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filters[texture->Mipmaps][texture->Minify]);
}

/* A new texture, which is bound, with a material's base colour. The material may be NULL. */
static GLuint upload_texture(const CMF_FullMaterial* material, const char* model_path) {
    GLuint texture = bind_new_texture();
    upload_image(material ? material->BaseColorTexture : NULL, model_path);
    return texture;
}

/* Sets all of a material but its texture. With none, things are white. */
static void use_material(GLuint program, const CMF_FullMaterial* material) {
    static const CMF_FullMaterial white = {.BaseColor = {1, 1, 1, 1}};
    if (!material) material = &white;
    /* Blending would need sorted triangles, so here it cuts out too. */
    float cutoff = material->AlphaMode == CMF_ALPHA_OPAQUE ? 0 : material->AlphaCutoff;
    glUniform1f(glGetUniformLocation(program, "cutoff"), cutoff);
    glUniform4fv(glGetUniformLocation(program, "color"), 1, material->BaseColor);
    (material->DoubleSided ? glDisable : glEnable)(GL_CULL_FACE);
}

/* Puts the model in the middle, with its longest side across 80% of the picture. */
static void look_at(GLuint program, CMF_Bounds box) {
    float longest = 0, middle[3];
    for (int axis = 0; axis < 3; axis++) {
        if (box.Max[axis] - box.Min[axis] > longest) longest = box.Max[axis] - box.Min[axis];
        middle[axis] = (box.Min[axis] + box.Max[axis]) / 2;
    }
    float scale = 1.6f / longest;
    glUniform4f(glGetUniformLocation(program, "view"), -middle[0] * scale, -middle[1] * scale, -middle[2] * scale, scale);
}

static void draw_part(const CMF_Part* part, uint32_t index_size, uint32_t instances) {
    glDrawElementsInstanced(GL_TRIANGLES, part->Indices.Count, index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                            (void*)((uintptr_t)part->Indices.First * index_size), instances);
}

/* Prints what was drawn as a PPM picture, and clears it. */
static void finish_picture(void) {
    static unsigned char pixels[SIZE][SIZE][4];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(glGetError() == GL_NO_ERROR, "OpenGL ES reported an error");
    printf("P6\n%d %d\n255\n", SIZE, SIZE);
    for (int y = SIZE - 1; y >= 0; y--)
        for (int x = 0; x < SIZE; x++) fwrite(pixels[y][x], 1, 3, stdout);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}
