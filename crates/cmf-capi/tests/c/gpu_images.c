/* KTX2 images, inside a model and in files. GOLDEN in the environment is the folder of the golden files. */
#include "support.h"

static const char* golden(const char* name) {
    static char path[4096];
    CHECK(getenv("GOLDEN"));
    snprintf(path, sizeof path, "%s/%s", getenv("GOLDEN"), name);
    return path;
}

static CMF_GpuImage* open_embedded(const CMF_Texture* texture) {
    CMF_GpuImage* image;
    CHECK(!strcmp(texture->Image->MediaType, "image/ktx2"));
    OK(CMF_OpenGpuImageMemory(texture->Image->Bytes, texture->Image->Size, NULL, &image));
    return image;
}

static void has_format(const CMF_Texture* texture, CMF_GpuImageInfo expected) {
    CMF_GpuImage* image = open_embedded(texture);
    CHECK(!memcmp(CMF_GetGpuImageInfo(image), &expected, sizeof expected));
    CMF_CloseGpuImage(image);
}

static void formats(const CMF_FullMaterial* material) {
    has_format(material->BaseColorTexture, (CMF_GpuImageInfo){146, 99, 0x8E8D, 1, 4, 16, 24, 12, 5});
    has_format(material->NormalTexture, (CMF_GpuImageInfo){141, 83, 0x8DBD, 0, 4, 16, 12, 12, 4});
    has_format(material->RoughnessTexture, (CMF_GpuImageInfo){145, 98, 0x8E8C, 0, 4, 16, 16, 16, 5});
    has_format(material->OcclusionTexture, (CMF_GpuImageInfo){139, 80, 0x8DBB, 0, 4, 8, 8, 20, 5});
    has_format(material->EmissiveTexture, (CMF_GpuImageInfo){43, 29, 0x8C43, 1, 1, 4, 3, 5, 3});
}

/* The same levels come from the model with no copy, from a stored file and from a compressed one. */
static void levels(const CMF_Texture* texture) {
    static const size_t expected[][4] = {{24, 12, 96, 288}, {12, 6, 48, 96}, {6, 3, 32, 32}, {3, 1, 16, 16}, {1, 1, 16, 16}};
    const char* bytes = texture->Image->Bytes;
    CMF_GpuImage* images[3] = {open_embedded(texture)};
    write_file("stored.ktx2", bytes, texture->Image->Size);
    OK(CMF_OpenGpuImage("stored.ktx2", NULL, &images[1]));
    OK(CMF_OpenGpuImage(golden("leaves-zstd.ktx2"), NULL, &images[2]));
    for (uint32_t number = 0; number < COUNT(expected); number++) {
        const char* own = CMF_GetMipLevel(images[0], number)->Bytes;
        CHECK(own > bytes && own < bytes + texture->Image->Size);
        for (size_t i = 0; i < COUNT(images); i++) {
            const CMF_MipLevel* level = CMF_GetMipLevel(images[i], number);
            const size_t found[] = {level->Width, level->Height, level->RowBytes, level->Size};
            CHECK(!memcmp(found, expected[number], sizeof found) && !memcmp(level->Bytes, own, level->Size));
        }
    }
    FAILS(CMF_GetMipLevel(images[0], 5), NULL, "there is no level 5: the image has 5");
    for (size_t i = 0; i < COUNT(images); i++) CMF_CloseGpuImage(images[i]);
}

static void refusals(const CMF_Image* whole) {
    CMF_GpuImage* image = (CMF_GpuImage*)&image;
    write_file("cut.ktx2", whole->Bytes, whole->Size - 1);
    FAILS(CMF_OpenGpuImage("cut.ktx2", NULL, &image), CMF_ERROR_INVALID, "cut.ktx2: the KTX2 file is cut short");
    CHECK(!image);
    FAILS(CMF_OpenGpuImage("absent.ktx2", NULL, &image), CMF_ERROR_IO, "absent.ktx2");
    FAILS(CMF_OpenGpuImage(NULL, NULL, &image), CMF_ERROR_ARGUMENT, "Path is NULL");
    FAILS(CMF_OpenGpuImageMemory(whole->Bytes, whole->Size, NULL, NULL), CMF_ERROR_ARGUMENT, "OutImage is NULL");
    FAILS(CMF_OpenGpuImageMemory(whole->Bytes, whole->Size, WITH(CMF_OpenOptions, .MaxPixels = 287), &image),
          CMF_ERROR_LIMIT, "288 pixels");
    FAILS(CMF_GetGpuImageInfo(NULL), NULL, "Image is NULL");
    CMF_CloseGpuImage(NULL);

    const CMF_Mesh mesh = rectangle();
    FAILS(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, .Layout = CMF_LAYOUT_V1, .GpuImages = CMF_BLOCKS_BC), NULL),
          CMF_ERROR_ARGUMENT, "--gpu-images needs a .cmf output with --layout v2");
    FAILS(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, PACKED, .MaxImageSize = 2), NULL), CMF_ERROR_ARGUMENT,
          "at least 4");
    FAILS(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, PACKED, .GpuImages = 9), NULL), CMF_ERROR_ARGUMENT,
          "GpuImages cannot be 9");
}

int main(void) {
    CMF_Model* model;
    OK(CMF_Open(golden("gpu-images-v2.cmf"), NULL, &model));
    const CMF_FullMaterial* material = CMF_GetFullMaterial(model, 0);
    formats(material);
    levels(material->BaseColorTexture);
    refusals(material->BaseColorTexture->Image);
    CMF_Close(model);
    return 0;
}
