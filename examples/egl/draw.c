/* Uploads a packed model's buffers unchanged, and draws it from the front with OpenGL ES 3 into a
 * PPM picture, with each material's base colour, its image and its cut-out. It needs no window.
 * stb_image decodes the images.
 *
 *     cmf examples/egl/tree.gltf tree.cmf --pack
 *     cc examples/egl/draw.c $(pkg-config --cflags --libs cmf egl glesv2 stb) -o draw
 *     ./draw tree.cmf > tree.ppm
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <cmf.h>
#include <limits.h>
#include <stb_image.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 256 };

static const char* vertex_shader =
    "#version 300 es\n"
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec2 octahedral;\n"
    "layout(location = 2) in vec2 stored_uv;\n"
    "uniform vec4 position_grid, normal_grid, uv_grid, view;\n" /* a bias, then a scale */
    "out vec3 normal;\n"
    "out vec2 uv;\n"
    "void main() {\n"
    "    vec3 p = position * position_grid.w + position_grid.xyz;\n"
    "    vec2 e = octahedral * normal_grid.w + normal_grid.xy;\n"
    "    vec3 n = vec3(e, 1.0 - abs(e.x) - abs(e.y));\n"
    "    if (n.z < 0.0) n.xy = (1.0 - abs(n.yx)) * vec2(n.x < 0.0 ? -1.0 : 1.0, n.y < 0.0 ? -1.0 : 1.0);\n"
    "    normal = normalize(n);\n"
    "    uv = stored_uv * uv_grid.w + uv_grid.xy;\n"
    "    gl_Position = vec4((p * view.w + view.xyz) * vec3(1, 1, -1), 1);\n"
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

static void start_gl(void) {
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

static void attach(GLuint program, GLenum stage, const char* source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void bind(GLuint location, const CMF_Attribute* attribute, GLsizei stride, GLint grid) {
    static const GLenum formats[][2] = {
        [CMF_FLOAT32X3] = {3, GL_FLOAT}, [CMF_UNORM16X4] = {4, GL_UNSIGNED_SHORT},
        [CMF_SNORM8X2] = {2, GL_BYTE},   [CMF_SNORM16X2] = {2, GL_SHORT},
        [CMF_FLOAT32X2] = {2, GL_FLOAT}, [CMF_UNORM16X2] = {2, GL_UNSIGNED_SHORT},
    };
    const GLenum* format = formats[attribute->Format];
    glVertexAttribPointer(location, format[0], format[1], GL_TRUE, stride, (void*)(uintptr_t)attribute->Offset);
    glEnableVertexAttribArray(location);
    glUniform4f(grid, attribute->Bias[0], attribute->Bias[1], attribute->Bias[2], attribute->Scale);
}

static void upload(GLenum target, const void* bytes, size_t size) {
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, bytes, GL_STATIC_DRAW);
}

/* An image lies inside the model, or at a path from the model's folder. */
static stbi_uc* decode(const CMF_Texture* texture, const char* model_path, int* width, int* height) {
    const CMF_Image* image = texture->Image;
    if (image) {
        require(image->Size <= INT_MAX, "an image is too large");
        return stbi_load_from_memory(image->Bytes, (int)image->Size, width, height, NULL, 4);
    }
    char path[4096];
    const char* slash = strrchr(model_path, '/');
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - model_path) : 0, model_path, texture->Path);
    return stbi_load(path, width, height, NULL, 4);
}

/* Fills the bound texture. A game would keep one for each image. The base colour's UV set and
 * transform are baked into the first UVs, so only its sampler is left to set. */
static void upload_image(const CMF_Texture* texture, const char* model_path) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {
        [CMF_MIPMAPS_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [CMF_MIPMAPS_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [CMF_MIPMAPS_NONE] = {GL_LINEAR, GL_NEAREST},
    };
    static const stbi_uc white[4] = {255, 255, 255, 255};
    int width = 1, height = 1;
    stbi_uc* pixels = texture ? decode(texture, model_path, &width, &height) : NULL;
    require(pixels || !texture, "an image is missing, or stb_image cannot decode it");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels ? pixels : white);
    glGenerateMipmap(GL_TEXTURE_2D);
    stbi_image_free(pixels);
    if (!texture) return;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[texture->WrapU]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[texture->WrapV]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filters[CMF_MIPMAPS_NONE][texture->Magnify]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filters[texture->Mipmaps][texture->Minify]);
}

static void use_material(GLuint program, const CMF_FullMaterial* material, const char* model_path) {
    /* Blending would need sorted triangles, so here it cuts out too. */
    float cutoff = material->AlphaMode == CMF_ALPHA_OPAQUE ? 0 : material->AlphaCutoff;
    glUniform1f(glGetUniformLocation(program, "cutoff"), cutoff);
    glUniform4fv(glGetUniformLocation(program, "color"), 1, material->BaseColor);
    (material->DoubleSided ? glDisable : glEnable)(GL_CULL_FACE);
    upload_image(material->BaseColorTexture, model_path);
}

/* Puts the model in the middle, with its longest side across 80% of the picture. */
static void frame(CMF_Bounds box, GLint view) {
    float longest = 0, middle[3];
    for (int axis = 0; axis < 3; axis++) {
        if (box.Max[axis] - box.Min[axis] > longest) longest = box.Max[axis] - box.Min[axis];
        middle[axis] = (box.Min[axis] + box.Max[axis]) / 2;
    }
    float scale = 1.6f / longest;
    glUniform4f(view, -middle[0] * scale, -middle[1] * scale, -middle[2] * scale, scale);
}

int main(int argc, char** argv) {
    CMF_Model* model;
    const void *vertices, *indices;
    require(argc == 2, "usage: draw MODEL.cmf > PICTURE.ppm");
    require(CMF_Open(argv[1], NULL, &model) == CMF_OK, CMF_GetError());
    require(CMF_GetBuffers(model, &vertices, &indices) == CMF_OK, CMF_GetError());
    const CMF_Info* info = CMF_GetInfo(model);
    const CMF_Attribute* normal = CMF_GetAttribute(model, CMF_NORMAL);
    require(normal && normal->Format != CMF_FLOAT32X3, "the model has no packed normals; convert it with --pack");

    start_gl();
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex_shader);
    attach(program, GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    glUseProgram(program);
    upload(GL_ARRAY_BUFFER, vertices, info->VertexBytes);
    upload(GL_ELEMENT_ARRAY_BUFFER, indices, info->IndexBytes);
    bind(0, CMF_GetAttribute(model, CMF_POSITION), info->Stride, glGetUniformLocation(program, "position_grid"));
    bind(1, normal, info->Stride, glGetUniformLocation(program, "normal_grid"));
    const CMF_Attribute* uv = CMF_GetAttribute(model, CMF_UV);
    if (uv) bind(2, uv, info->Stride, glGetUniformLocation(program, "uv_grid"));
    /* OpenGL takes an image's first row for V = 0. */
    stbi_set_flip_vertically_on_load(!info->FlipV);
    frame(info->Bounds, glGetUniformLocation(program, "view"));

    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (uint32_t i = 0; i < info->PartCount; i++) {
        static const CMF_FullMaterial white = {.BaseColor = {1, 1, 1, 1}};
        const CMF_Part* part = CMF_GetPart(model, i);
        use_material(program, part->Material < 0 ? &white : CMF_GetFullMaterial(model, part->Material), argv[1]);
        glDrawElements(GL_TRIANGLES, part->Indices.Count, info->IndexSize == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                       (void*)((uintptr_t)part->Indices.First * info->IndexSize));
    }
    CMF_Close(model);

    static unsigned char pixels[SIZE][SIZE][4];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(glGetError() == GL_NO_ERROR, "OpenGL ES reported an error");
    printf("P6\n%d %d\n255\n", SIZE, SIZE);
    for (int y = SIZE - 1; y >= 0; y--)
        for (int x = 0; x < SIZE; x++) fwrite(pixels[y][x], 1, 3, stdout);
    return 0;
}
