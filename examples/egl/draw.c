/* Uploads a packed model's buffers unchanged, and draws it from the front with OpenGL ES 3 into a
 * PPM picture, with each material's base colour, its image and its cut-out. It needs no window.
 * gl.h has the shaders.
 *
 *     cmf examples/egl/tree.gltf tree.cmf --pack --gpu-images bc
 *     cc examples/egl/draw.c $(pkg-config --cflags --libs cmf egl glesv2 stb) -o draw
 *     ./draw tree.cmf > tree.ppm
 */
#include "gl.h"

int main(int argc, char** argv) {
    CMF_Model* model;
    const void *vertices, *indices;
    require(argc == 2, "usage: draw MODEL.cmf > PICTURE.ppm");
    check(CMF_Open(argv[1], NULL, &model));
    check(CMF_GetBuffers(model, &vertices, &indices));
    const CMF_Info* info = CMF_GetInfo(model);

    GLuint program = start_gl("void main() { place(mat4(1)); }", info->FlipV);
    upload(GL_ARRAY_BUFFER, vertices, info->VertexBytes);
    upload(GL_ELEMENT_ARRAY_BUFFER, indices, info->IndexBytes);
    bind(program, POSITION, CMF_GetAttribute(model, CMF_POSITION), info->Stride, 0);
    bind(program, NORMAL, CMF_GetAttribute(model, CMF_NORMAL), info->Stride, 0);
    bind(program, UV, CMF_GetAttribute(model, CMF_UV), info->Stride, 0);
    look_at(program, info->Bounds);

    for (uint32_t i = 0; i < info->PartCount; i++) {
        const CMF_Part* part = CMF_GetPart(model, i);
        const CMF_FullMaterial* material = part->Material < 0 ? NULL : CMF_GetFullMaterial(model, part->Material);
        upload_texture(material, argv[1]); /* A game would keep one for each image. */
        use_material(program, material);
        draw_part(part, info->IndexSize, 1);
    }
    finish_picture();
    CMF_Close(model);
    return 0;
}
