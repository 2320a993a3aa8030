/**
 * @file
 * libcmf loads and writes 3D models: CMF in every layout, `.bob` and `.ibo`.
 *
 * - CMF_Load() and CMF_Save() move plain triangles.
 * - CMF_Open() gives buffers for a GPU, with parts, materials and levels of detail.
 * - CMF_Write() makes a file from your own arrays.
 *
 * Any call may be made from any thread. None prints, aborts or leaves a thread running. Text and
 * paths are UTF-8.
 *
 * A struct that begins with `StructSize` may grow in later versions. Fill it with zeros, which are
 * the defaults, and set `StructSize` to its `sizeof`.
 */

#ifndef COLUMBUS_CMF_H
#define COLUMBUS_CMF_H

/* Generated from the Rust source. To update: CMF_UPDATE_HEADER=1 cargo test -p columbus-cmf-capi */

#include <stdint.h>
#include <stdlib.h>

/** How a call ended. After a failure, CMF_GetError() says why. */
typedef enum {
    /** It worked. */
    CMF_OK = 0,
    /** An argument is NULL or out of range, or an option does not fit the others. */
    CMF_ERROR_ARGUMENT = 1,
    /** The system could not open, read or write a file. */
    CMF_ERROR_IO = 2,
    /** The file or the mesh is damaged, or is not a model. */
    CMF_ERROR_INVALID = 3,
    /** This build or version of the library lacks the format or feature. */
    CMF_ERROR_UNSUPPORTED = 4,
    /** The model is past a limit, or too large for the format. */
    CMF_ERROR_LIMIT = 5,
    /** Memory ran out. */
    CMF_ERROR_MEMORY = 6,
    /** The output would replace a file that CMF did not write. See CMF_WriteOptions::Force. */
    CMF_ERROR_PROTECTED = 7,
    /** A fault in the library. Please report it. */
    CMF_ERROR_INTERNAL = 8,
} CMF_Status;

/** A file format. Those from OBJ on are in the library only if it was built with them. */
typedef enum {
    /** Whatever the file's magic or extension says. */
    CMF_FORMAT_AUTO = 0,
    /** `.cmf`, in any layout. */
    CMF_FORMAT_CMF = 1,
    /** `.bob`. */
    CMF_FORMAT_BOB = 2,
    /** `.ibo`. */
    CMF_FORMAT_IBO = 3,
    /** `.h`, C source. Written only. */
    CMF_FORMAT_HEADER = 4,
    /** `.obj`. */
    CMF_FORMAT_OBJ = 5,
    /** `.glb`. */
    CMF_FORMAT_GLB = 6,
    /** `.gltf`. Read only. */
    CMF_FORMAT_GLTF = 7,
    /** `.fbx`. Read only. */
    CMF_FORMAT_FBX = 8,
    /** `.ply`. Read only. */
    CMF_FORMAT_PLY = 9,
    /** `.stl`. Read only. */
    CMF_FORMAT_STL = 10,
} CMF_Format;

/** A layout of CMF. */
typedef enum {
    /** Classic when writing CMF. The only choice for other formats. */
    CMF_LAYOUT_DEFAULT = 0,
    /** Three arrays with no indices. */
    CMF_LAYOUT_CLASSIC = 1,
    /** Indexed arrays, as Columbus Engine loads them. */
    CMF_LAYOUT_V1 = 2,
    /** GPU buffers with parts, materials, levels of detail and a checksum. */
    CMF_LAYOUT_V2 = 3,
} CMF_Layout;

/** An axis that can point up. */
typedef enum {
    /** +Y, as in glTF, OpenGL and Unity. */
    CMF_AXIS_Y = 0,
    /** +Z, as in Blender and Unreal. */
    CMF_AXIS_Z = 1,
} CMF_Axis;

/** Which normals a model gets. */
typedef enum {
    /** Its own, with those that are missing made. */
    CMF_NORMALS_COMPLETE = 0,
    /** The same, but opening a model with none at all makes none. */
    CMF_NORMALS_AS_STORED = 1,
    /** New ones everywhere. */
    CMF_NORMALS_RECOMPUTE = 2,
} CMF_Normals;

/** Attributes to leave out of a file. Combine them with `|`. */
typedef enum {
    /** Normals. */
    CMF_OMIT_NORMALS = 1,
    /** Both UV sets. */
    CMF_OMIT_UVS = 2,
    /** Tangents. */
    CMF_OMIT_TANGENTS = 4,
    /** Vertex colours. */
    CMF_OMIT_COLORS = 8,
} CMF_Omit;

/**
 * What a mesh has and a file cannot hold, attributes aside. They are combined with `|`, and later
 * versions may add more.
 */
typedef enum {
    /** The names and ranges of the parts. */
    CMF_LOSS_PARTS = 1,
    /** All materials. */
    CMF_LOSS_MATERIALS = 2,
    /** A `.glb` has the paths of some images but no links, because a viewer could not load them. */
    CMF_LOSS_IMAGE_LINKS = 4,
    /** Something that has no flag. CMF_Written::LeftOut names it. */
    CMF_LOSS_OTHER = 8,
    /** Some or all of the images. */
    CMF_LOSS_IMAGES = 16,
    /** The UV set or the transform of some images. */
    CMF_LOSS_IMAGE_PLACEMENT = 32,
    /** Something else of a material. CMF_Written::LeftOut names it. */
    CMF_LOSS_MATERIAL_VALUES = 64,
    /** The record of which way is up. */
    CMF_LOSS_CONVENTIONS = 128,
} CMF_Loss;

/** What an attribute of a vertex means. */
typedef enum {
    /** X, Y and Z. Every model has it. */
    CMF_POSITION = 0,
    /** X, Y and Z as floats, or two octahedral coordinates as integers. */
    CMF_NORMAL = 1,
    /** X, Y, Z and the sign as floats. As integers: two octahedral coordinates, zero and the sign. */
    CMF_TANGENT = 2,
    /** U and V. */
    CMF_UV = 3,
    /** U and V of the second set. */
    CMF_SECOND_UV = 4,
    /** Linear red, green and blue, and alpha. */
    CMF_COLOR = 5,
} CMF_Semantic;

/** How an attribute is stored. A shader sees `UNORM` as 0 to 1, and `SNORM` as -1 to 1. */
typedef enum {
    /** Two `float`. */
    CMF_FLOAT32X2 = 0,
    /** Three `float`. */
    CMF_FLOAT32X3 = 1,
    /** Four `float`. */
    CMF_FLOAT32X4 = 2,
    /** Two `uint16_t`. */
    CMF_UNORM16X2 = 3,
    /** Four `uint16_t`. */
    CMF_UNORM16X4 = 4,
    /** Two `int8_t`. */
    CMF_SNORM8X2 = 5,
    /** Four `int8_t`. */
    CMF_SNORM8X4 = 6,
    /** Two `int16_t`. */
    CMF_SNORM16X2 = 7,
    /** Four `int16_t`. */
    CMF_SNORM16X4 = 8,
    /** Four `uint8_t`. */
    CMF_UNORM8X4 = 9,
} CMF_VertexFormat;

/** Where a written model's images go. One that is not under CMF_WriteOptions::ImageFolders is linked. */
typedef enum {
    /** A CMF_Image stays inside, a `.glb` holds all its images, and any other is copied. */
    CMF_IMAGES_DEFAULT = 0,
    /** Inside the file. */
    CMF_IMAGES_EMBED = 1,
    /** Into files beside it, under the paths that they had. */
    CMF_IMAGES_COPY = 2,
    /** Nowhere: its paths lead to your files. A CMF_Image is treated as by default. */
    CMF_IMAGES_LINK = 3,
    /** The materials lose their images. */
    CMF_IMAGES_NONE = 4,
} CMF_Images;

/** What a material's alpha does. */
typedef enum {
    /** Nothing. */
    CMF_ALPHA_OPAQUE = 0,
    /** It cuts the surface out where it is under the cutoff. */
    CMF_ALPHA_MASK = 1,
    /** It blends the surface over what is behind. */
    CMF_ALPHA_BLEND = 2,
} CMF_AlphaMode;

/** What lies beyond an image's edge. */
typedef enum {
    /** The image again. */
    CMF_WRAP_REPEAT = 0,
    /** The pixel at the edge. */
    CMF_WRAP_CLAMP = 1,
    /** The image again, mirrored each time. */
    CMF_WRAP_MIRROR = 2,
} CMF_Wrap;

/** How pixels are blended. */
typedef enum {
    /** With their neighbours. */
    CMF_FILTER_LINEAR = 0,
    /** Not at all, as in pixel art. */
    CMF_FILTER_NEAREST = 1,
} CMF_Filter;

/** How mip levels are used. */
typedef enum {
    /** The two nearest are blended. */
    CMF_MIPMAPS_LINEAR = 0,
    /** The nearest is taken. */
    CMF_MIPMAPS_NEAREST = 1,
    /** The full image is always taken. */
    CMF_MIPMAPS_NONE = 2,
} CMF_Mipmaps;

/** A channel of an image. A grey image has the same red, green and blue. */
typedef enum {
    /** Only for writing: blue for metalness, green for roughness, red for occlusion, alpha for opacity. */
    CMF_CHANNEL_USUAL = 0,
    /** The first. */
    CMF_CHANNEL_RED = 1,
    /** The second. */
    CMF_CHANNEL_GREEN = 2,
    /** The third. */
    CMF_CHANNEL_BLUE = 3,
    /** The fourth, which is 1 in an image that has none. */
    CMF_CHANNEL_ALPHA = 4,
} CMF_Channel;

/**
 * An open model: one interleaved vertex buffer, one index buffer, and what describes them.
 *
 * Many threads may use it at once. Every pointer that it gives lasts until CMF_Close(), and the
 * structs behind them may grow at their end in later versions.
 */
typedef struct CMF_Model CMF_Model;

/** Three floats. */
typedef struct {
    /** The first. */
    float X;
    /** The second. */
    float Y;
    /** The third. */
    float Z;
} CMF_vec3;

/** Two floats. */
typedef struct {
    /** The first. */
    float X;
    /** The second. */
    float Y;
} CMF_vec2;

/** A corner of a triangle. */
typedef struct {
    /** Where it is. */
    CMF_vec3 Position;
    /** Its texture coordinates, with V up. */
    CMF_vec2 UV;
    /** Its normal. */
    CMF_vec3 Normal;
} CMF_Vertex;

/** What your program calls an option, for CMF_GetErrorWithNames(). */
typedef struct {
    /** The option's flag in the `cmf` command, such as "--position-bits". */
    const char *Flag;
    /** Your name for it, such as "Precision". */
    const char *Name;
} CMF_OptionName;

/** Changes to a model. The default only makes the normals that are missing. */
typedef struct {
    /** `sizeof(CMF_Edits)`. */
    uint32_t StructSize;
    /** The number of patterns in #Only. */
    uint32_t OnlyCount;
    /** Keeps only the parts whose name matches one of these, in which `*` and `?` are wild. */
    const char *const *Only;
    /** Multiplies every position. 0 means 1. */
    double Scale;
    /** A #CMF_Normals. */
    uint32_t Normals;
    /** If not 0, #CreaseAngle counts. Otherwise it is 60, or a file's smoothing groups decide. */
    uint32_t UseCreaseAngle;
    /** When normals are made, edges sharper than this many degrees stay hard. */
    float CreaseAngle;
    /** If not 0, makes MikkTSpace tangents where there are none. That needs UVs. */
    uint32_t Tangents;
    /** If not 0, moves the middle of the model's bounds to the origin. */
    uint32_t Center;
    /** The #CMF_Axis that is up in the source. */
    uint32_t SourceUp;
    /** The #CMF_Axis that is up in the result. */
    uint32_t Up;
    /** If not 0, mirrors the depth axis and reverses the winding, for a left-handed engine. */
    uint32_t LeftHanded;
    /** If not 0, puts V = 0 at the top of the image. */
    uint32_t FlipV;
    /** Must be 0. */
    uint32_t Reserved;
} CMF_Edits;

/**
 * How to open a model. A file past a limit is refused before the work starts. The default limits
 * are far above real models, so lower them for files from strangers.
 */
typedef struct {
    /** `sizeof(CMF_OpenOptions)`. */
    uint32_t StructSize;
    /** The #CMF_Format of a file that has no magic. By default its extension tells. */
    uint32_t Format;
    /** The most threads to use, when decoding too. 0 leaves it to CMF_SetThreads(). */
    uint32_t Threads;
    /** The depth of a scene's tree of nodes. 0 means the default. */
    uint32_t MaxNesting;
    /** The triangles in a model. 0 means the default. */
    uint64_t MaxTriangles;
    /** The bytes that compressed data may expand to. 0 means the default. */
    uint64_t MaxDecompressedBytes;
    /** The placed copies of meshes in a scene. 0 means the default. */
    uint64_t MaxInstances;
    /** A folder in which an imported model's side files may lie, besides its own, or NULL. */
    const char *AssetRoot;
    /** Changes to make, or NULL. An edited model has float vertices and one level of detail. */
    const CMF_Edits *Edits;
    /** The pixels in an image that is decoded, if the library was built to. 0 means the default. */
    uint64_t MaxPixels;
    /**
     * If not 0, the index buffer is padded with zeros to a multiple of 4 bytes, as WebGPU needs, and
     * CMF_Info::IndexBytes counts them. A stored file that lacks them is copied by CMF_GetBuffers().
     */
    uint32_t PadIndices;
    /** If not 0, the meshes of CMF_ReadParts() have CMF_Mesh::FullMaterials. */
    uint32_t FullMaterials;
} CMF_OpenOptions;

/** A box along the axes. */
typedef struct {
    /** The least X, Y and Z. */
    float Min[3];
    /** The greatest X, Y and Z. */
    float Max[3];
} CMF_Bounds;

/** The sizes of a model. */
typedef struct {
    /** The #CMF_Format of its file. */
    uint32_t Format;
    /** The #CMF_Layout of its file, or 0 if that is not CMF. */
    uint32_t Layout;
    /** 1 if its buffers are still compressed, else 0. */
    uint32_t Packed;
    /** The triangles of the full model. */
    uint32_t TriangleCount;
    /** The vertices, which all levels of detail share. */
    uint32_t VertexCount;
    /** The indices of all levels of detail together. */
    uint32_t IndexCount;
    /** The bytes in an index: 2 or 4. */
    uint32_t IndexSize;
    /** The bytes from one vertex to the next. */
    uint32_t Stride;
    /** The same for CMF_DecodeFloats(). */
    uint32_t FloatStride;
    /** The parts. There is at least one. */
    uint32_t PartCount;
    /** The materials. */
    uint32_t MaterialCount;
    /** The levels of detail, the full model included. */
    uint32_t LevelCount;
    /** The size of the vertex buffer. */
    size_t VertexBytes;
    /** The same for CMF_DecodeFloats(). */
    size_t FloatVertexBytes;
    /** The size of the index buffer. With CMF_OpenOptions::PadIndices it is a multiple of 4. */
    size_t IndexBytes;
    /** The box around the model. */
    CMF_Bounds Bounds;
    /** The images that lie inside the model. */
    uint32_t ImageCount;
    /**
     * The #CMF_Axis that is up in the buffers. Only version 2 records this and the next two, so for
     * other files they tell only what CMF_OpenOptions::Edits did.
     */
    uint32_t Up;
    /** 1 if the depth axis is mirrored and the winding reversed, else 0. */
    uint32_t LeftHanded;
    /** 1 if V = 0 is the top of an image, and 0 if it is the bottom. */
    uint32_t FlipV;
} CMF_Info;

/** One attribute of a vertex. In a shader, `value = input * Scale + Bias`. */
typedef struct {
    /** A #CMF_VertexFormat. */
    uint32_t Format;
    /** Its offset in a vertex, in bytes. */
    uint32_t Offset;
    /** The same for CMF_DecodeFloats(). */
    uint32_t FloatOffset;
    /** 1 for floats. */
    float Scale;
    /** For each of the first three components. 0 for floats. */
    float Bias[3];
} CMF_Attribute;

/** A range of the index buffer, counted in indices: one draw call. */
typedef struct {
    /** Its first index. */
    uint32_t First;
    /** How many indices it has, three a triangle. It may have none. */
    uint32_t Count;
} CMF_Range;

/** The triangles of one object that have one material. */
typedef struct {
    /** The object's name. It may be empty, and need not be unique. */
    const char *Name;
    /** The number for CMF_GetMaterial() and CMF_GetFullMaterial(), or -1 for none. */
    int32_t Material;
    /** Its indices in the full model. */
    CMF_Range Indices;
    /** The box around it. */
    CMF_Bounds Bounds;
} CMF_Part;

/**
 * The basics of a metallic-roughness material. CMF_FullMaterial has the rest.
 *
 * A texture is a path from the model's folder, with `/` between folders, or "" if there is no image
 * or it lies inside the model. When writing, NULL stands for "", the material blends if its alpha is
 * under 1, and it emits its emissive image.
 */
typedef struct {
    /** Its name, which may be empty. */
    const char *Name;
    /** Linear red, green and blue, and alpha. */
    float BaseColor[4];
    /** From 0 to 1. */
    float Metallic;
    /** From 0 to 1. */
    float Roughness;
    /** The base colour. */
    const char *BaseColorTexture;
    /** The tangent-space normal map. */
    const char *NormalTexture;
    /** Metalness. If #RoughnessTexture is the same path, the image is packed as in glTF. */
    const char *MetallicTexture;
    /** Roughness. */
    const char *RoughnessTexture;
    /** Ambient occlusion. */
    const char *OcclusionTexture;
    /** Emitted light. */
    const char *EmissiveTexture;
} CMF_Material;

/** An image file that lies inside a model, just as its author saved it. */
typedef struct {
    /** `sizeof(CMF_Image)`. */
    uint32_t StructSize;
    /** Its number among the model's images, as for CMF_GetImage(). Not read when writing. */
    uint32_t Number;
    /** The file's bytes. In an open version 2 model they point into the model's own. */
    const void *Bytes;
    /** The number of bytes. */
    size_t Size;
    /** Its type, such as "image/png". When writing, NULL lets the bytes tell. */
    const char *MediaType;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
} CMF_Image;

/** An image of a material, and how it is sampled. It has either a #Path or an #Image. */
typedef struct {
    /** `sizeof(CMF_Texture)`. */
    uint32_t StructSize;
    /** 0 for the first UV set, and 1 for the second. */
    uint32_t UVSet;
    /**
     * The image's file, from the model's folder and with `/` between folders, or NULL. For writing,
     * see CMF_WriteOptions::ImageFolders.
     */
    const char *Path;
    /** The image, if it lies inside the model, or NULL. Textures that share one share the pointer. */
    const CMF_Image *Image;
    /**
     * From the UV set to the image: `u' = t[0] u + t[2] v + t[4]` and `v' = t[1] u + t[3] v + t[5]`.
     * Six zeros mean no change.
     */
    float Transform[6];
    /** The #CMF_Wrap beyond the left and right edges. */
    uint32_t WrapU;
    /** The #CMF_Wrap beyond the top and bottom. */
    uint32_t WrapV;
    /** The #CMF_Filter from near by. */
    uint32_t Magnify;
    /** The #CMF_Filter from far away, within a mip level. */
    uint32_t Minify;
    /** A #CMF_Mipmaps. */
    uint32_t Mipmaps;
    /** The #CMF_Channel that holds metalness, roughness, occlusion or opacity. */
    uint32_t Channel;
} CMF_Texture;

/**
 * A metallic-roughness material, as in glTF. A texture multiplies its value, and is NULL if there is none.
 *
 * If you copy one that the library lends, or a texture or image, set the copy's `StructSize` again.
 */
typedef struct {
    /** `sizeof(CMF_FullMaterial)`. */
    uint32_t StructSize;
    /**
     * If not 0, a zero means zero where it would stand for a default: in the cutoff, the strengths, the
     * scale and the textures' transforms. It is 1 in every material that the library lends.
     */
    uint32_t ExactZeros;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
    /** Linear red, green and blue, and alpha. */
    float BaseColor[4];
    /** From 0 to 1. */
    float Metallic;
    /** From 0 to 1. */
    float Roughness;
    /** A #CMF_AlphaMode. */
    uint32_t AlphaMode;
    /** With `CMF_ALPHA_MASK`, the least alpha that is drawn. 0 means 0.5. */
    float AlphaCutoff;
    /** If not 0, back faces are drawn, with their normals turned round. */
    uint32_t DoubleSided;
    /** If not 0, the base colour shows as it is, with no lighting. */
    uint32_t Unlit;
    /** The linear colour that it emits. */
    float Emissive[3];
    /** Multiplies that colour. 0 means 1. */
    float EmissiveStrength;
    /** Multiplies X and Y of the normal map. 0 means 1. */
    float NormalScale;
    /** How much the occlusion image counts, up to 1. 0 means 1. */
    float OcclusionStrength;
    /** The base colour in sRGB, and alpha. */
    const CMF_Texture *BaseColorTexture;
    /** The tangent-space normal map, with green up. */
    const CMF_Texture *NormalTexture;
    /** Metalness. */
    const CMF_Texture *MetallicTexture;
    /** Roughness. */
    const CMF_Texture *RoughnessTexture;
    /** Ambient occlusion. */
    const CMF_Texture *OcclusionTexture;
    /** Emitted light in sRGB. */
    const CMF_Texture *EmissiveTexture;
    /** Alpha, in place of that of the base colour's image. */
    const CMF_Texture *OpacityTexture;
} CMF_FullMaterial;

/** A level of detail. */
typedef struct {
    /** The indices of each of the CMF_Info::PartCount parts. */
    const CMF_Range *Parts;
    /** The indices of all parts. */
    CMF_Range Indices;
    /** How far it may stray from the full model, in model units. */
    float Error;
} CMF_Level;

/** The values of one attribute, and how the corners of triangles map to them. */
typedef struct {
    /** The values, or NULL if the mesh lacks this attribute. */
    const float *Values;
    /**
     * An index into the values for each corner, or NULL if each corner has its own value.
     * Attributes that are indexed alike should share one pointer: that is faster.
     */
    const uint32_t *Indices;
    /** The number of values, not of floats. Without indices, three times the triangles. */
    uint32_t Count;
    /** The bytes from one value to the next, or 0 if there are no gaps. */
    uint32_t Stride;
} CMF_Array;

/** The triangles of one object that have one material, for writing. */
typedef struct {
    /** Its name. NULL stands for "". */
    const char *Name;
    /** An index into CMF_Mesh::Materials, or -1 for none. */
    int32_t Material;
    /**
     * How many triangles it has, following those of the part before. Not read if
     * CMF_Mesh::TriangleParts is set. A part with no triangles is dropped.
     */
    uint32_t TriangleCount;
} CMF_MeshPart;

/**
 * A model in your own arrays. Corners `3t`, `3t + 1` and `3t + 2` make triangle `t`.
 *
 * It is right-handed, its front faces wind counter-clockwise, and V points up.
 */
typedef struct {
    /** `sizeof(CMF_Mesh)`. */
    uint32_t StructSize;
    /** The number of triangles, at least 1. */
    uint32_t TriangleCount;
    /** Three finite floats each. The only attribute that is required. */
    CMF_Array Positions;
    /** Three floats each. Those that are missing or not a number are made. */
    CMF_Array Normals;
    /** Four floats each. The last is the sign in `bitangent = sign * cross(normal, tangent)`. */
    CMF_Array Tangents;
    /** Two floats each. */
    CMF_Array UVs;
    /** Two floats each. */
    CMF_Array SecondUVs;
    /** Four floats each: linear red, green and blue, and alpha. */
    CMF_Array Colors;
    /** The parts. With none, the mesh is one unnamed part. */
    const CMF_MeshPart *Parts;
    /** An index into #Parts for each triangle, or NULL if the parts follow one another. */
    const uint32_t *TriangleParts;
    /** The materials that the parts use. */
    const CMF_Material *Materials;
    /** The number of parts. */
    uint32_t PartCount;
    /** The number of materials. */
    uint32_t MaterialCount;
    /** A pointer to each of the #MaterialCount materials, in place of #Materials, or NULL. */
    const CMF_FullMaterial *const *FullMaterials;
} CMF_Mesh;

/**
 * How to write a model. An option that cannot apply to the format is an error.
 *
 * What `cmf --pack` does is #Layout `CMF_LAYOUT_V2` with #Quantize and #Compress.
 */
typedef struct {
    /** `sizeof(CMF_WriteOptions)`. */
    uint32_t StructSize;
    /** A #CMF_Format. By default the path's extension tells. */
    uint32_t Format;
    /** A #CMF_Layout. */
    uint32_t Layout;
    /** If not 0, compresses CMF without loss: with zstd, or in version 2 with the mesh codec. */
    uint32_t Compress;
    /** How hard to compress, from 1 to 22. 0 means the default. */
    uint32_t Level;
    /** If not 0, stores version 2's vertices in small GPU formats. The next four fields need it. */
    uint32_t Quantize;
    /** A step for positions in model units, in place of #PositionBits, so that separate files meet. */
    double Grid;
    /**
     * Bits across the model's longest side, from 2 to 24. 0 means 14, or as many more as keep
     * small things in shape and thin gaps open.
     */
    uint32_t PositionBits;
    /** Bits for each unit of UV, from 2 to 24. 0 means 12. */
    uint32_t UVBits;
    /** Bits for each octahedral coordinate of a normal or tangent, from 2 to 16. 0 means 8. */
    uint32_t NormalBits;
    /** How many simplified levels of detail version 2 gets, at most 16. */
    uint32_t Lods;
    /** #CMF_Omit flags. Where a format must have an array that is left out, it holds zeros. */
    uint32_t Omit;
    /** If not 0, replaces a file that CMF did not write. Otherwise only a `.cmf`, `.bob` or `.ibo` is. */
    uint32_t Force;
    /** The most threads to use. 0 leaves it to CMF_SetThreads(). */
    uint32_t Threads;
    /** Must be 0. */
    uint32_t Reserved;
    /** The name of the array in a `.h` file. NULL means `obj`. */
    const char *ArrayName;
    /** Changes to make to what is written, or NULL. Your arrays stay as they are. */
    const CMF_Edits *Edits;
    /** A #CMF_Images. */
    uint32_t Images;
    /** The number of folders in #ImageFolders. */
    uint32_t ImageFolderCount;
    /**
     * Where your image files are. The materials' paths start from the first folder, and an image under
     * any of them may be copied or embedded. With none, there is only the folder of the written file.
     */
    const char *const *ImageFolders;
    /** The pixels in an image that is decoded for a `.glb`, if the library was built to. 0 means the default. */
    uint64_t MaxPixels;
} CMF_WriteOptions;

/** What CMF_Write() wrote. Set #StructSize, and it fills in the rest. */
typedef struct {
    /** `sizeof(CMF_Written)`. */
    uint32_t StructSize;
    /** The triangles in the file, levels of detail aside. */
    uint32_t TriangleCount;
    /** The vertices in the file. */
    uint32_t VertexCount;
    /** When packing, the triangles that the grid collapsed and that were dropped. */
    uint32_t CollapsedCount;
    /** The file's size. */
    uint64_t Bytes;
    /** When quantising, the farthest that a position moved along an axis, in model units. */
    double PositionError;
    /**
     * What the mesh has and the format cannot hold, such as "parts, materials", or "". To word it
     * yourself, read #Losses and #LostAttributes.
     */
    char LeftOut[128];
    /** The bits that the library chose for positions, or 0 if it had no choice. 32 means floats. */
    uint32_t PositionBits;
    /** The number of parts that the bits or the grid that were asked for visibly damage. */
    uint32_t DamagedCount;
    /** As many of their names as fit, such as "screw, mug". */
    char Damaged[256];
    /** #CMF_Loss flags. */
    uint32_t Losses;
    /**
     * The bit `1 << semantic` for each #CMF_Semantic that the mesh has and the format cannot hold.
     * What CMF_WriteOptions::Omit leaves out does not count.
     */
    uint32_t LostAttributes;
    /** The number of image files that the file holds, has copies of or links to. */
    uint32_t ImageFileCount;
    /** The number of things that your user should hear of, such as a missing image. */
    uint32_t NoteCount;
    /** As many of them as fit, with a newline between two. They are safe to print. */
    char Notes[2048];
} CMF_Written;

/** A copy of a mesh, somewhere in a scene. */
typedef struct {
    /** The mesh. Copies should share one pointer: that is faster. */
    const CMF_Mesh *Mesh;
    /** The name of its parts in the file, in place of the mesh's own names. NULL stands for "". */
    const char *Name;
    /** An affine matrix, column after column: the translation is elements 12 to 14. */
    float Transform[16];
} CMF_Instance;

/** Receives a part from CMF_ReadParts(). The mesh lasts until it returns. It must not throw. */
typedef void (*CMF_PartCallback)(const CMF_Mesh *Part, void *User);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Loads a model as plain triangles: CMF in any layout, `.bob` or `.ibo`.
 *
 * @param FileName The file to read.
 * @param OutCount Receives the number of **triangles**, or 0 on failure. The array has three times
 *     as many vertices. It may be NULL.
 * @return The vertices, to be released with `free()`, or NULL on failure. See CMF_GetError().
 */
CMF_Vertex *CMF_Load(const char *FileName, uint32_t *OutCount);

/**
 * Saves plain triangles in the classic layout. If that fails, a file that was there stays as it was.
 *
 * @param Count The number of **triangles**.
 * @param Compression `0x00` for none, or `0xFF` for zstd.
 * @param Vertices Three times @p Count vertices. They are only read.
 * @param FileName The file to write.
 * @return 0 on success and 1 on failure. See CMF_GetError().
 */
int CMF_Save(uint32_t Count, uint8_t Compression, CMF_Vertex *Vertices, const char *FileName);

/**
 * The library's own `free()`, for what CMF_Load() returns. Only a program with another C runtime
 * than the library's needs it, such as a debug build on Windows.
 */
void CMF_Free(CMF_Vertex *Vertices);

/** The version of the library, such as "1.2.3". */
const char *CMF_GetVersion(void);

/**
 * Sets the most threads that a call uses, for the whole process, unless the call's options say
 * otherwise. The default is 0: one a core. It never changes a result.
 *
 * With 1, no thread is started, with one exception: to give the same bytes as it does on many
 * threads, zstd compresses more than 1 MiB on a thread of its own, which the caller feeds.
 */
void CMF_SetThreads(uint32_t Threads);

/**
 * Why the calling thread's last failed call failed: one line that is safe to print, or "" if none
 * has. It names an option by its flag in the `cmf` command. The thread's next failure replaces it.
 */
const char *CMF_GetError(void);

/**
 * The line of CMF_GetError() for your own users, with options called by your names. Advice to use
 * an option that you do not name is left out, and elsewhere such an option keeps its flag.
 *
 * It never fails, and leaves CMF_GetError() as it is.
 *
 * @param Names The options that your users have. A name that is NULL, empty or not UTF-8 is ignored.
 * @param Count The number of names. With 0, @p Names may be NULL.
 * @return The line, which lasts until the thread calls this again.
 */
const char *CMF_GetErrorWithNames(const CMF_OptionName *Names, uint32_t Count);

/**
 * Opens and validates a model. A version 2 file gives its buffers as they are, and any other
 * format is welded into float vertices.
 *
 * @param Path The file to read. It is not kept open.
 * @param Options NULL for the defaults.
 * @param OutModel Receives the model, or NULL on failure.
 */
CMF_Status CMF_Open(const char *Path, const CMF_OpenOptions *Options, CMF_Model **OutModel);

/**
 * Opens a model in memory, as CMF_Open() does. Version 2 is not copied.
 *
 * @param Data The bytes of a file, which must stay unchanged until CMF_Close(). Stored buffers lie
 *     at multiples of 16 bytes from here.
 * @param Size The number of bytes.
 * @param Options NULL for the defaults. `.bob` and `.ibo` have no magic, so they need a format.
 * @param OutModel Receives the model, or NULL on failure.
 */
CMF_Status CMF_OpenMemory(const void *Data, size_t Size, const CMF_OpenOptions *Options, CMF_Model **OutModel);

/** Releases a model and all that it gave. NULL is ignored. */
void CMF_Close(CMF_Model *Model);

/** The model's sizes and bounds, or NULL if @p Model is NULL. */
const CMF_Info *CMF_GetInfo(const CMF_Model *Model);

/** The attribute with a #CMF_Semantic, or NULL if the model has none. */
const CMF_Attribute *CMF_GetAttribute(const CMF_Model *Model, uint32_t Semantic);

/** A part, counted from 0, or NULL if there is no such part. */
const CMF_Part *CMF_GetPart(const CMF_Model *Model, uint32_t Part);

/** The basics of a material, counted from 0, or NULL if there is no such material. */
const CMF_Material *CMF_GetMaterial(const CMF_Model *Model, uint32_t Material);

/** All of a material, counted from 0, or NULL if there is no such material. */
const CMF_FullMaterial *CMF_GetFullMaterial(const CMF_Model *Model, uint32_t Material);

/** An image inside the model, counted from 0, or NULL if there is no such image. It is not copied or decoded. */
const CMF_Image *CMF_GetImage(const CMF_Model *Model, uint32_t Image);

/** A level of detail, from 0 for the full model to the coarsest, or NULL if there is no such level. */
const CMF_Level *CMF_GetLevel(const CMF_Model *Model, uint32_t Level);

/**
 * Gives the buffers, ready for a GPU. Stored ones are not copied. Packed ones are decoded, on the
 * first call, into memory that the model owns.
 *
 * @param Model The model.
 * @param OutVertices Receives CMF_Info::VertexBytes of vertices, or NULL on failure.
 * @param OutIndices Receives CMF_Info::IndexBytes of indices, or NULL on failure.
 */
CMF_Status CMF_GetBuffers(const CMF_Model *Model, const void **OutVertices, const void **OutIndices);

/**
 * Fills your own buffers with what CMF_GetBuffers() would give.
 *
 * @param Model The model.
 * @param Vertices Receives the vertices.
 * @param VertexBytes Its size, at least CMF_Info::VertexBytes.
 * @param Indices Receives the indices.
 * @param IndexBytes Its size, at least CMF_Info::IndexBytes.
 */
CMF_Status CMF_Decode(const CMF_Model *Model, void *Vertices, size_t VertexBytes, void *Indices, size_t IndexBytes);

/**
 * As CMF_Decode(), but each attribute is plain floats that need no scale or bias: three for a
 * position or normal, two for a UV, four for a tangent or colour.
 *
 * @param Model The model.
 * @param Vertices Receives the vertices. See CMF_Info::FloatStride and CMF_Attribute::FloatOffset.
 * @param VertexBytes Its size, at least CMF_Info::FloatVertexBytes.
 * @param Indices Receives the indices.
 * @param IndexBytes Its size, at least CMF_Info::IndexBytes.
 */
CMF_Status CMF_DecodeFloats(const CMF_Model *Model,
                            void *Vertices,
                            size_t VertexBytes,
                            void *Indices,
                            size_t IndexBytes);

/**
 * Writes a model from your arrays. If that fails, a file that was there stays as it was.
 *
 * @param Path The file to write.
 * @param Mesh The model. Its arrays are only read, and only during the call.
 * @param Options NULL for the defaults.
 * @param OutWritten Receives what was written. It may be NULL.
 */
CMF_Status CMF_Write(const char *Path, const CMF_Mesh *Mesh, const CMF_WriteOptions *Options, CMF_Written *OutWritten);

/**
 * Writes a scene as one model, as CMF_Write() does.
 *
 * Transforms are applied before any edits, and a mirrored copy still faces out. The model has a
 * part for each name and material, and equal materials become one. A mesh that lacks an attribute
 * of another gets white colours, or zeros.
 *
 * @param Path The file to write.
 * @param Instances The scene. It is only read, and only during the call.
 * @param Count The number of instances, at least 1.
 * @param Options NULL for the defaults.
 * @param OutWritten Receives what was written. It may be NULL.
 */
CMF_Status CMF_WriteInstances(const char *Path,
                              const CMF_Instance *Instances,
                              uint32_t Count,
                              const CMF_WriteOptions *Options,
                              CMF_Written *OutWritten);

/**
 * Reads a model for editing: each part as a connected mesh of floats, which CMF_Write() takes too.
 *
 * A mesh has one part and at most one material. Its triangles share a position wherever they meet,
 * across seams as well, except that no triangle uses a position twice and no two use the same
 * three. Every attribute has indices: those of the positions if it has one value at each.
 *
 * What a version 2 file records of its axes and of V is undone, so the parts are right-handed with V
 * up. Here CMF_Edits::LeftHanded and CMF_Edits::FlipV describe a file that does not record them.
 *
 * @param Path The file to read. It is validated whole before the first part is given.
 * @param Options NULL for the defaults.
 * @param Callback Called on this thread for each part in turn.
 * @param User Passed to the callback.
 */
CMF_Status CMF_ReadParts(const char *Path, const CMF_OpenOptions *Options, CMF_PartCallback Callback, void *User);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* COLUMBUS_CMF_H */
