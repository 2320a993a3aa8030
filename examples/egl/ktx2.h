/* Uploads a KTX2 image with all its mip levels, as `cmf --gpu-images` makes it. Nothing is decoded. */
#include <GLES3/gl3.h>
#include <cmf.h>
#include <string.h>

/* `path` is where the texture's image is, unless that is embedded. */
static int is_ktx2(const CMF_Texture* texture, const char* path) {
    const char* extension = strrchr(path, '.');
    return texture->Image ? !strcmp(texture->Image->MediaType, "image/ktx2") : extension && !strcmp(extension, ".ktx2");
}

/* Fills the bound texture, with the top row at V = 0. Returns NULL, or what went wrong. */
static const char* upload_ktx2(const CMF_Texture* texture, const char* path) {
    CMF_GpuImage* image;
    CMF_Status status = texture->Image ? CMF_OpenGpuImageMemory(texture->Image->Bytes, texture->Image->Size, NULL, &image)
                                       : CMF_OpenGpuImage(path, NULL, &image);
    if (status != CMF_OK) return CMF_GetError();
    const CMF_GpuImageInfo* info = CMF_GetGpuImageInfo(image);
    for (uint32_t i = 0; i < info->LevelCount; i++) {
        const CMF_MipLevel* mip = CMF_GetMipLevel(image, i);
        if (info->BlockSide == 1)
            glTexImage2D(GL_TEXTURE_2D, i, info->GLFormat, mip->Width, mip->Height, 0, GL_RGBA, GL_UNSIGNED_BYTE, mip->Bytes);
        else
            glCompressedTexImage2D(GL_TEXTURE_2D, i, info->GLFormat, mip->Width, mip->Height, 0, mip->Size, mip->Bytes);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, info->LevelCount - 1);
    CMF_CloseGpuImage(image);
    return glGetError() == GL_NO_ERROR ? NULL : "this GPU does not take the image's format";
}
