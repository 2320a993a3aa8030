/* Whole materials and their images, out to a file and back. */
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

#define V2 .Layout = CMF_LAYOUT_V2
#define FOLDERS(...) .ImageFolders = (const char*[]){__VA_ARGS__}, .ImageFolderCount = COUNT(((const char*[]){__VA_ARGS__}))
#define TEXTURED(...) WITH(CMF_FullMaterial, .BaseColorTexture = WITH(CMF_Texture, __VA_ARGS__))
#define IS(text, expected) CHECK((text) && !strcmp(text, expected))

/* Nothing decodes it, so its start is enough. */
static const char png[] = "\x89PNG\r\n\x1a\n and so on";
static const CMF_Image leaf = {sizeof leaf, 0, png, sizeof png, NULL, "leaf"};
static CMF_Written report = {.StructSize = sizeof report};
static CMF_Model* model;

static CMF_Status write_with(const char* path, const CMF_FullMaterial* material, const CMF_WriteOptions* options) {
    CMF_Mesh mesh = rectangle();
    mesh.FullMaterials = &material;
    return CMF_Write(path, &mesh, options, &report);
}

static const CMF_FullMaterial* opened(const char* path) {
    CMF_Close(model);
    OK(CMF_Open(path, NULL, &model));
    return CMF_GetFullMaterial(model, 0);
}

static const CMF_FullMaterial* written(const char* path, const CMF_FullMaterial* material, const CMF_WriteOptions* options) {
    OK(write_with(path, material, options));
    return opened(path);
}

static void write_again(const CMF_Mesh* part, void* count) {
    if (!part->MaterialCount) return;
    CHECK(part->StructSize == sizeof *part);
    OK(CMF_Write("again.cmf", part, WITH(CMF_WriteOptions, V2), NULL));
    ++*(int*)count;
}

/* A program from before FullMaterials may copy what it knows of a part, and write that. */
static void expect_the_first_release_s_mesh(const CMF_Mesh* part, void* unused) {
    (void)unused;
    CHECK(part->StructSize == offsetof(CMF_Mesh, FullMaterials) && !part->FullMaterials);
}

static void check_everything(const CMF_FullMaterial* back) {
    IS(back->Name, "lamp");
    CHECK(back->StructSize == sizeof *back && back->ExactZeros == 1);
    CHECK(back->BaseColor[1] == 0.5f && back->Metallic == 0.25f && back->Roughness == 0.75f);
    CHECK(back->AlphaMode == CMF_ALPHA_MASK && back->AlphaCutoff == 0.125f && back->DoubleSided == 1 && back->Unlit == 1);
    CHECK(back->Emissive[2] == 0.25f && back->EmissiveStrength == 8 && back->NormalScale == 2 && back->OcclusionStrength == 0.5f);
    const CMF_Texture *color = back->BaseColorTexture, *normal = back->NormalTexture;
    CHECK(!color->Path && color->Image->Size == sizeof png && !memcmp(color->Image->Bytes, png, sizeof png));
    IS(color->Image->MediaType, "image/png");
    IS(color->Image->Name, "leaf");
    CHECK(color->WrapU == CMF_WRAP_CLAMP && color->WrapV == CMF_WRAP_MIRROR && color->Mipmaps == CMF_MIPMAPS_NONE);
    CHECK(color->Magnify == CMF_FILTER_NEAREST && color->Minify == CMF_FILTER_LINEAR && color->Transform[3] == 1);
    IS(normal->Path, "n.png");
    CHECK(!normal->Image && normal->Transform[0] == 2 && normal->Transform[5] == 0.5f);
    CHECK(back->MetallicTexture->Channel == CMF_CHANNEL_BLUE && back->RoughnessTexture->Channel == CMF_CHANNEL_ALPHA);
    CHECK(back->OcclusionTexture->UVSet == 1 && back->EmissiveTexture->Image == color->Image);
    IS(back->OpacityTexture->Path, "a.png");
    CHECK(CMF_GetInfo(model)->ImageCount == 1 && CMF_GetImage(model, color->Image->Number) == color->Image);
}

static void everything_comes_back(void) {
    const CMF_FullMaterial* lamp = WITH(
        CMF_FullMaterial, .Name = "lamp", .BaseColor = {1, 0.5f, 0, 1}, .Metallic = 0.25f, .Roughness = 0.75f,
        .AlphaMode = CMF_ALPHA_MASK, .AlphaCutoff = 0.125f, .DoubleSided = 7, .Unlit = 1, .Emissive = {1, 0.5f, 0.25f},
        .EmissiveStrength = 8, .NormalScale = 2, .OcclusionStrength = 0.5f,
        .BaseColorTexture = WITH(CMF_Texture, .Image = &leaf, .WrapU = CMF_WRAP_CLAMP, .WrapV = CMF_WRAP_MIRROR,
                                 .Magnify = CMF_FILTER_NEAREST, .Mipmaps = CMF_MIPMAPS_NONE),
        .NormalTexture = WITH(CMF_Texture, .Path = "n.png", .Transform = {2, 0, 0, 2, 0, 0.5f}),
        .MetallicTexture = WITH(CMF_Texture, .Path = "m.png"),
        .RoughnessTexture = WITH(CMF_Texture, .Path = "m.png", .Channel = CMF_CHANNEL_ALPHA),
        .OcclusionTexture = WITH(CMF_Texture, .Path = "o.png", .UVSet = 1),
        .EmissiveTexture = WITH(CMF_Texture, .Image = &leaf), .OpacityTexture = WITH(CMF_Texture, .Path = "a.png"));
    check_everything(written("a.cmf", lamp, WITH(CMF_WriteOptions, PACKED)));
    check_everything(written("a.cmf", lamp, WITH(CMF_WriteOptions, V2)));
    const CMF_Material* basic = CMF_GetMaterial(model, 0);
    CHECK(!*basic->BaseColorTexture && !strcmp(basic->NormalTexture, "n.png"));
    FAILS(CMF_GetImage(model, 1), NULL, "there is no image 1");
    FAILS(CMF_GetFullMaterial(model, 1), NULL, "there is no material 1");
    FAILS(CMF_GetImage(NULL, 0), NULL, "Model is NULL");

    /* What a model lends can be written as it is. */
    OK(write_with("b.cmf", CMF_GetFullMaterial(model, 0), WITH(CMF_WriteOptions, V2)));
    CHECK(same_files("a.cmf", "b.cmf"));
    int count = 0;
    OK(CMF_ReadParts("a.cmf", WITH(CMF_OpenOptions, .FullMaterials = 1), write_again, &count));
    CHECK(count == 1);
    check_everything(opened("again.cmf"));
    OK(CMF_ReadParts("a.cmf", NULL, expect_the_first_release_s_mesh, NULL));

    CMF_Close(model);
    OK(CMF_Open("a.cmf", WITH(CMF_OpenOptions, .Edits = WITH(CMF_Edits, .Scale = 2), .MaxPixels = 1), &model));
    check_everything(CMF_GetFullMaterial(model, 0));
}

static void an_image_is_not_copied(void) {
    const CMF_WriteOptions* layouts[] = {WITH(CMF_WriteOptions, V2), WITH(CMF_WriteOptions, PACKED)};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        OK(write_with("a.cmf", TEXTURED(.Image = &leaf), layouts[i]));
        File file = read_file("a.cmf");
        CMF_Model* mapped;
        OK(CMF_OpenMemory(file.bytes, file.size, NULL, &mapped));
        CHECK((uintptr_t)CMF_GetImage(mapped, 0)->Bytes - (uintptr_t)file.bytes <= file.size - sizeof png);
        CMF_Close(mapped);
        free(file.bytes);
    }
}

static void defaults(void) {
    const CMF_WriteOptions* v2 = WITH(CMF_WriteOptions, V2);
    const CMF_FullMaterial* back = written("a.cmf", WITH(CMF_FullMaterial, .Name = NULL), v2);
    CHECK(back->AlphaCutoff == 0.5f && back->EmissiveStrength == 1 && back->NormalScale == 1 && back->OcclusionStrength == 1);
    CHECK(back->AlphaMode == CMF_ALPHA_OPAQUE && !back->BaseColorTexture && !back->OpacityTexture);
    back = written("a.cmf", WITH(CMF_FullMaterial, .ExactZeros = 1), v2);
    CHECK(back->AlphaCutoff == 0 && back->EmissiveStrength == 0 && back->NormalScale == 0 && back->OcclusionStrength == 0);

    CMF_Mesh mesh = rectangle();
    mesh.Materials = &(CMF_Material){.BaseColor = {1, 1, 1, 0.5f}, .EmissiveTexture = "glow.png"};
    OK(CMF_Write("a.cmf", &mesh, v2, NULL));
    back = opened("a.cmf");
    CHECK(back->AlphaMode == CMF_ALPHA_BLEND && back->Emissive[0] == 1);
    CHECK(sizeof(CMF_Material) == 7 * sizeof(char*) + 24);
}

static void plain_triangles_have_the_base_colour_s_uvs(void) {
    OK(write_with("a.cmf", TEXTURED(.Image = &leaf, .UVSet = 1, .Transform = {2, 0, 0, 2, 0, 0}), WITH(CMF_WriteOptions, V2)));
    CMF_Vertex* vertices = CMF_Load("a.cmf", NULL);
    CHECK(vertices && vertices[0].UV.X == 1 && vertices[0].UV.Y == 0.5f);
    free(vertices);
}

static void instances_share_an_image(void) {
    const CMF_FullMaterial* material = TEXTURED(.Image = &leaf);
    CMF_Mesh first = rectangle();
    first.FullMaterials = &material;
    CMF_Mesh second = first;
    CMF_Instance scene[] = {{&first, "a", {[0] = 1, [5] = 1, [10] = 1, [15] = 1}},
                            {&second, "b", {[0] = 2, [5] = 2, [10] = 2, [15] = 1}}};
    OK(CMF_WriteInstances("a.cmf", scene, 2, WITH(CMF_WriteOptions, V2), NULL));
    CHECK(opened("a.cmf")->BaseColorTexture->Image && CMF_GetInfo(model)->ImageCount == 1 && CMF_GetInfo(model)->MaterialCount == 1);
}

static void where_images_go(void) {
    const char* folders[] = {"art", "art/maps", "library", "out"};
    for (size_t i = 0; i < COUNT(folders); i++) mkdir(folders[i], 0777);
    write_file("art/maps/oak.png", png, sizeof png);
    write_file("library/elm.png", png, sizeof png);
    const CMF_FullMaterial *oak = TEXTURED(.Path = "maps/oak.png"), *elm = TEXTURED(.Path = "../library/elm.png"), *back;

    back = written("out/a.cmf", oak, WITH(CMF_WriteOptions, V2));
    IS(back->BaseColorTexture->Path, "maps/oak.png");
    CHECK(report.NoteCount == 1 && strstr(report.Notes, "maps/oak.png") && report.ImageFileCount == 0);
    back = written("out/a.cmf", oak, WITH(CMF_WriteOptions, V2, FOLDERS("art"), .Images = CMF_IMAGES_LINK));
    IS(back->BaseColorTexture->Path, "../art/maps/oak.png");
    back = written("out/a.cmf", oak, WITH(CMF_WriteOptions, V2, FOLDERS("art"), .Images = CMF_IMAGES_EMBED));
    CHECK(back->BaseColorTexture->Image->Size == sizeof png);
    back = written("out/a.cmf", oak, WITH(CMF_WriteOptions, V2, FOLDERS("art"), .Images = CMF_IMAGES_NONE));
    CHECK(!back->BaseColorTexture && access("out/maps", F_OK) != 0);
    back = written("out/a.cmf", oak, WITH(CMF_WriteOptions, V2, FOLDERS("art")));
    IS(back->BaseColorTexture->Path, "maps/oak.png");
    CHECK(same_files("out/maps/oak.png", "art/maps/oak.png") && report.ImageFileCount == 1 && !report.NoteCount && !*report.Notes);

    back = written("a.cmf", elm, WITH(CMF_WriteOptions, V2, FOLDERS("art")));
    IS(back->BaseColorTexture->Path, "library/elm.png");
    CHECK(report.NoteCount == 1 && strstr(report.Notes, "outside"));
    char absolute[4096];
    CHECK(getcwd(absolute, sizeof absolute - 32));
    back = written("out/a.cmf", TEXTURED(.Path = strcat(absolute, "/library/elm.png")), WITH(CMF_WriteOptions, V2, FOLDERS("art", "library")));
    IS(back->BaseColorTexture->Path, "elm.png");
    CHECK(same_files("out/elm.png", "library/elm.png") && report.NoteCount == 0);

    back = written("out/a.cmf", TEXTURED(.Image = &leaf), WITH(CMF_WriteOptions, V2, .Images = CMF_IMAGES_COPY));
    IS(back->BaseColorTexture->Path, "a_leaf.png");
    CHECK(same_files("out/a_leaf.png", "library/elm.png") && CMF_GetInfo(model)->ImageCount == 0);

    CMF_Mesh mesh = rectangle();
    OK(CMF_Write("a.cmf", &mesh, WITH(CMF_WriteOptions, V2), &report));
    CHECK(report.NoteCount == 5 && strstr(report.Notes, "\nimage \"e\""));
}

#define REFUSED(material, status, words) FAILS(write_with("a.cmf", material, WITH(CMF_WriteOptions, V2)), status, words)

static void bad_arguments(void) {
    REFUSED(NULL, CMF_ERROR_ARGUMENT, "FullMaterial is NULL");
    REFUSED(&(CMF_FullMaterial){0}, CMF_ERROR_ARGUMENT, "FullMaterial->StructSize is 0");
    REFUSED(WITH(CMF_FullMaterial, .AlphaMode = 3), CMF_ERROR_ARGUMENT, "AlphaMode cannot be 3");
    REFUSED(WITH(CMF_FullMaterial, .NormalScale = NAN), CMF_ERROR_INVALID, "not a finite number");
    REFUSED(TEXTURED(.Path = ""), CMF_ERROR_ARGUMENT, "either a Path or an Image");
    REFUSED(TEXTURED(.Path = "a", .Image = &leaf), CMF_ERROR_ARGUMENT, "either a Path or an Image");
    REFUSED(TEXTURED(.Path = "a", .UVSet = 2), CMF_ERROR_ARGUMENT, "UVSet cannot be 2");
    REFUSED(TEXTURED(.Path = "a", .Channel = 5), CMF_ERROR_ARGUMENT, "Channel cannot be 5");
    REFUSED(TEXTURED(.Image = WITH(CMF_Image, .Size = 1)), CMF_ERROR_ARGUMENT, "Image->Bytes is NULL");
    REFUSED(TEXTURED(.Image = WITH(CMF_Image, .Bytes = png)), CMF_ERROR_ARGUMENT, "Image->Size is 0");
    const CMF_FullMaterial* sound = TEXTURED(.Image = &leaf);
    FAILS(write_with("a.cmf", sound, WITH(CMF_WriteOptions, V2, .Images = 5)), CMF_ERROR_ARGUMENT, "Images cannot be 5");
    FAILS(write_with("a.cmf", sound, WITH(CMF_WriteOptions, .Images = CMF_IMAGES_EMBED)), CMF_ERROR_ARGUMENT, "--images embed needs");
    FAILS(write_with("a.cmf", sound, WITH(CMF_WriteOptions, V2, FOLDERS(NULL))), CMF_ERROR_ARGUMENT, "ImageFolders is NULL");
}

int main(void) {
    everything_comes_back();
    an_image_is_not_copied();
    defaults();
    plain_triangles_have_the_base_colour_s_uvs();
    instances_share_an_image();
    where_images_go();
    bad_arguments();
    CMF_Close(model);
    return 0;
}
