/**
 * @file
 * libcmf loads and writes 3D models: CMF in every layout, `.bob` and `.ibo`.
 *
 * - CMF_Load() and CMF_Save() move plain triangles.
 * - CMF_Open() gives buffers for a GPU, with parts, materials and levels of detail.
 * - CMF_OpenScene() gives nodes, instances and characters, and CMF_Sample() plays their clips.
 * - CMF_Write() and CMF_WriteScene() make a file from your own arrays.
 * - CMF_OpenGpuImage() gives the levels of a KTX2 image, ready for a GPU.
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
    /** In CMF a scene gets version 3. A mesh gets version 2 if it is quantised or has levels of detail, or else classic. */
    CMF_LAYOUT_DEFAULT = 0,
    /** Three arrays with no indices. */
    CMF_LAYOUT_CLASSIC = 1,
    /** Indexed arrays, as Columbus Engine loads them. */
    CMF_LAYOUT_V1 = 2,
    /** GPU buffers with parts, materials, levels of detail and a checksum. */
    CMF_LAYOUT_V2 = 3,
    /** A whole scene of such buffers. A mesh gets a node for each name among its parts. It suits a `.glb` too. */
    CMF_LAYOUT_V3 = 4,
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
 * What a mesh or a scene has and a file cannot hold, attributes aside. They are combined with `|`, and later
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
    /** The tree of a scene: where its objects turn, which hang from others, and its empty nodes. */
    CMF_LOSS_NODES = 256,
    /** That objects share a mesh. Each has a copy of its own. */
    CMF_LOSS_INSTANCES = 512,
    /** Clips. */
    CMF_LOSS_CLIPS = 1024,
    /** Joints and weights. The mesh has the pose that its nodes gave it. */
    CMF_LOSS_SKINS = 2048,
    /** Morph targets. The mesh has the shape that their weights gave it. */
    CMF_LOSS_TARGETS = 4096,
    /** Cameras. */
    CMF_LOSS_CAMERAS = 8192,
    /** Lights. */
    CMF_LOSS_LIGHTS = 16384,
    /** Properties. */
    CMF_LOSS_PROPERTIES = 32768,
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
    /** In a scene, the places among a skin's joints of the four that weigh most, heaviest first. */
    CMF_JOINTS = 6,
    /** Their weights. All of a vertex's sum to one. */
    CMF_WEIGHTS = 7,
    /** The next four joints. */
    CMF_MORE_JOINTS = 8,
    /** Their weights. */
    CMF_MORE_WEIGHTS = 9,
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
    /** Four `uint8_t`, which a shader sees as they are. */
    CMF_UINT8X4 = 10,
    /** Four `uint16_t`, which a shader sees as they are. */
    CMF_UINT16X4 = 11,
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

/** What there is to say of a node. Combine them with `|`. */
typedef enum {
    /** It is not to be drawn, as a collision box is not. This says nothing of its children. */
    CMF_NODE_HIDDEN = 1,
    /** Its mesh is mirrored at rest, so its front faces wind the other way. Not read when writing. */
    CMF_NODE_MIRRORED = 2,
    /** It is one of many copies that together are their parent's object, as scattered grass is. */
    CMF_NODE_COPY = 4,
    /** It is in a level of an LOD group, whose levels an artist made to stand in for one another. */
    CMF_NODE_LOD = 8,
    /** When writing, a scale of three zeros means just that. A node that the library lends has it where needed. */
    CMF_NODE_ZERO_SCALE = 16,
} CMF_NodeFlags;

/** What a property holds. */
typedef enum {
    /** Nothing. */
    CMF_PROPERTY_NULL = 0,
    /** On or off, in CMF_Property::Integer. */
    CMF_PROPERTY_FLAG = 1,
    /** A whole number. */
    CMF_PROPERTY_INTEGER = 2,
    /** Any other number. */
    CMF_PROPERTY_NUMBER = 3,
    /** Text. */
    CMF_PROPERTY_TEXT = 4,
    /** Properties with no names. */
    CMF_PROPERTY_LIST = 5,
    /** Properties with names. */
    CMF_PROPERTY_GROUP = 6,
} CMF_PropertyKind;

/** How a camera sees. */
typedef enum {
    /** From a point. */
    CMF_PERSPECTIVE = 0,
    /** Along parallel lines. */
    CMF_ORTHOGRAPHIC = 1,
} CMF_Projection;

/** The shape of a light. */
typedef enum {
    /** It shines all round. */
    CMF_LIGHT_POINT = 0,
    /** It shines in a cone. */
    CMF_LIGHT_SPOT = 1,
    /** It shines from infinitely far. */
    CMF_LIGHT_SUN = 2,
} CMF_LightKind;

/** How to sample a clip. Combine them with `|`. */
typedef enum {
    /** Before the clip's start and after its end, the first or the last pose holds. */
    CMF_SAMPLE_ONCE = 0,
    /** The clip starts again each time that it ends. */
    CMF_SAMPLE_LOOP = 1,
    /**
     * Writes only what the clip changes, into a pose that is whole already. With this one door of a large level
     * costs little, and clips that move different nodes can share a pose.
     */
    CMF_SAMPLE_CHANGES = 2,
} CMF_Sampling;

/** What a track changes. */
typedef enum {
    /** Three floats. */
    CMF_MOTION_TRANSLATION = 0,
    /** A quaternion. */
    CMF_MOTION_ROTATION = 1,
    /** Three floats. */
    CMF_MOTION_SCALE = 2,
    /** A float for each of the mesh's morph targets. */
    CMF_MOTION_WEIGHTS = 3,
} CMF_Motion;

/** How a track goes from one key to the next, as in glTF. */
typedef enum {
    /** Evenly, and for a rotation along the shorter arc. */
    CMF_KEYS_LINEAR = 0,
    /** It holds a key's value until the next. */
    CMF_KEYS_STEP = 1,
    /** Along a Hermite spline. A key is three values: the slope into it, its own, and the slope out of it. */
    CMF_KEYS_CUBIC = 2,
} CMF_Interpolation;

/** What the images that are embedded or copied become. */
typedef enum {
    /** They stay in the formats that they have. */
    CMF_BLOCKS_NONE = 0,
    /** KTX2 with mip levels, in BC7, BC5 or BC4. It needs the feature `gpu-images`. */
    CMF_BLOCKS_BC = 1,
} CMF_BlockFormats;

/**
 * An open KTX2 image. Many threads may use it at once, and every pointer that it gives lasts until
 * CMF_CloseGpuImage().
 */
typedef struct CMF_GpuImage CMF_GpuImage;

/**
 * An open model: one interleaved vertex buffer, one index buffer, and what describes them.
 *
 * Many threads may use it at once. Every pointer that it gives lasts until CMF_Close(), and the
 * structs behind them may grow at their end in later versions.
 */
typedef struct CMF_Model CMF_Model;

/**
 * An open scene: nodes, meshes, skins and clips, with one vertex buffer and one index buffer for all.
 *
 * Many threads may use it at once. Every pointer that it gives lasts until CMF_CloseScene(), and the structs
 * behind them may grow at their end in later versions. Things are counted from 0, and a call that is given
 * the number of none fails, or returns NULL.
 */
typedef struct CMF_Scene CMF_Scene;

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
    /** The number of patterns in #Exclude. */
    uint32_t ExcludeCount;
    /** The number of paths in #AddClips. */
    uint32_t AddClipsCount;
    /** Leaves out the objects whose name matches one of these, even if #Only names them. */
    const char *const *Exclude;
    /** Files whose clips are added to a scene's own. Their nodes are matched by name. */
    const char *const *AddClips;
    /** Gives a scene the pose of the clip with this name, or else with this number, such as "0". NULL for none. */
    const char *Clip;
    /** The seconds into that clip. Past its end, the last pose holds. */
    double Time;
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
     * The #CMF_Axis that is up in the buffers. Only versions 2 and 3 record this and the next two, so
     * for other files they tell only what CMF_OpenOptions::Edits did.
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

/** An image file that lies inside a model. CMF_OpenGpuImageMemory() opens one of the type "image/ktx2". */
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
    /** The indices of each part. */
    const CMF_Range *Parts;
    /** The indices of all parts. */
    CMF_Range Indices;
    /** How far it may stray from the full model, in model units. */
    float Error;
} CMF_Level;

/** The format and size of a #CMF_GpuImage. */
typedef struct {
    /** The `VkFormat`. */
    uint32_t VulkanFormat;
    /** The `DXGI_FORMAT`, or 0 for ASTC, which Direct3D lacks. */
    uint32_t DXGIFormat;
    /** The internal format in OpenGL and OpenGL ES. */
    uint32_t GLFormat;
    /** 1 if the GPU turns the colour from sRGB into linear light, else 0. */
    uint32_t IsSRGB;
    /** The pixels along each side of a block: 4, or 1 for plain RGBA bytes. */
    uint32_t BlockSide;
    /** The bytes in a block. */
    uint32_t BlockBytes;
    /** The pixels across the full image. */
    uint32_t Width;
    /** The pixels down it. */
    uint32_t Height;
    /** The number of mip levels, the full image included. */
    uint32_t LevelCount;
} CMF_GpuImageInfo;

/** One size of a #CMF_GpuImage: rows of blocks from the top, with no gaps. */
typedef struct {
    /** The pixels across it. The last block may reach past them. */
    uint32_t Width;
    /** The pixels down it. */
    uint32_t Height;
    /** The bytes in a row of blocks. */
    size_t RowBytes;
    /** What to upload. */
    const void *Bytes;
    /** The number of bytes. */
    size_t Size;
} CMF_MipLevel;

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
 * What `cmf --pack` does is #Layout `CMF_LAYOUT_V2` with #Quantize and #Compress. What is said here of
 * version 2 holds for version 3 too.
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
    /** The pixels in an image that is decoded, if the library was built to. 0 means the default. */
    uint64_t MaxPixels;
    /** In a scene, the most joints that move one vertex, from 1 to 8. 0 means 8. */
    uint64_t Influences;
    /**
     * When quantising a scene, the farthest that a clip may take a vertex from your pose, in model units. 0 means
     * 1/2000 of the model's longest side.
     */
    double ClipError;
    /** A #CMF_BlockFormats. With #Compress the images' levels are compressed too. */
    uint32_t GpuImages;
    /** If not 0, images are scaled down until no side has more pixels. It needs the feature `images`. */
    uint32_t MaxImageSize;
} CMF_WriteOptions;

/** What CMF_Write() wrote. Set #StructSize, and it fills in the rest. */
typedef struct {
    /** `sizeof(CMF_Written)`. */
    uint32_t StructSize;
    /** The triangles in the file, levels of detail aside. In a scene, each geometry counts once. */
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
    /** The nodes in the file. This and the rest are 0 unless it holds a scene. */
    uint32_t NodeCount;
    /** The meshes in the file. */
    uint32_t MeshCount;
    /** The nodes that have one. */
    uint32_t InstanceCount;
    /** The clips in the file. */
    uint32_t ClipCount;
    /** The farthest that a vertex moves because it lost joints to CMF_WriteOptions::Influences. */
    double InfluenceError;
    /** When quantising, the farthest that a clip takes a vertex from your pose. */
    double ClipError;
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

/** The sizes of a scene. */
typedef struct {
    /** The #CMF_Format of its file. */
    uint32_t Format;
    /** The #CMF_Layout of its file, or 0 if that is not CMF. */
    uint32_t Layout;
    /** 1 if its buffers and clips are still compressed, else 0. */
    uint32_t Packed;
    /** The nodes. */
    uint32_t NodeCount;
    /** The meshes. */
    uint32_t MeshCount;
    /** The geometries. */
    uint32_t GeometryCount;
    /** The materials. */
    uint32_t MaterialCount;
    /** The images that lie inside the scene. */
    uint32_t ImageCount;
    /** The cameras. */
    uint32_t CameraCount;
    /** The lights. */
    uint32_t LightCount;
    /** The skins. */
    uint32_t SkinCount;
    /** The clips. */
    uint32_t ClipCount;
    /** The floats in a pose: a CMF_Transform for each node, and then all morph weights. */
    uint32_t PoseFloats;
    /** The #CMF_Axis that is up. */
    uint32_t Up;
    /** 1 if the depth axis is mirrored and the winding reversed, else 0. */
    uint32_t LeftHanded;
    /** 1 if V = 0 is the top of an image, and 0 if it is the bottom. */
    uint32_t FlipV;
    /** The size of the vertex buffer. */
    size_t VertexBytes;
    /** The size of the index buffer, which is a multiple of 4. */
    size_t IndexBytes;
} CMF_SceneInfo;

/** From a node's space into its parent's: scale, then turn, then move. */
typedef struct {
    /** Along X, Y and Z. */
    float Translation[3];
    /** A unit quaternion: X, Y, Z and W. */
    float Rotation[4];
    /** Along X, Y and Z. */
    float Scale[3];
} CMF_Transform;

/** A value that an artist gave a name to, from glTF's `extras` or FBX's user properties. */
typedef struct CMF_Property {
    /** `sizeof(CMF_Property)`. */
    uint32_t StructSize;
    /** A #CMF_PropertyKind. */
    uint32_t Kind;
    /** Its name, which is empty in a list. When writing, NULL stands for "". */
    const char *Name;
    /** Its text, which is empty for other kinds. When writing, NULL stands for "". */
    const char *Text;
    /** Its whole number, or for a flag 0 or 1. */
    int64_t Integer;
    /** Its number. When reading, an integer or a flag is here too. */
    double Number;
    /** The first in its list or group, or NULL. */
    const struct CMF_Property *Inside;
    /** The one after it, or NULL. */
    const struct CMF_Property *Next;
} CMF_Property;

/** A place in a scene. */
typedef struct {
    /** `sizeof(CMF_Node)`. */
    uint32_t StructSize;
    /** #CMF_NodeFlags. */
    uint32_t Flags;
    /** Its name. It may be empty, and need not be unique. When writing, NULL stands for "". */
    const char *Name;
    /** An earlier node, or -1 for none. When writing, always set this and the next two, since 0 is a number. */
    int32_t Parent;
    /** The mesh that it draws, or -1 for none. */
    int32_t Mesh;
    /** The skin whose joints place its mesh, which its own transform then does not, or -1 for none. */
    int32_t Skin;
    /** Where it is at rest. When writing, a rotation or a scale that is all zeros changes nothing. */
    CMF_Transform Transform;
    /** The number of its mesh's morph targets. When writing it may be fewer, and the other weights are 0. */
    uint32_t WeightCount;
    /** Their weights at rest. */
    const float *Weights;
    /** The first of its properties, or NULL. */
    const CMF_Property *Properties;
    /** Where its weights begin among the floats of a pose. Not read when writing. */
    uint32_t FirstWeight;
    /** With `CMF_NODE_LOD`, the group's node. */
    uint32_t LodGroup;
    /** With `CMF_NODE_LOD`, its level, of which 0 is the finest. */
    uint32_t LodLevel;
    /** With `CMF_NODE_LOD`, how far from the camera that level takes over, or 0 if that is not known. */
    float LodDistance;
} CMF_Node;

/** A geometry with a material for each of its parts, and the nodes that have it. */
typedef struct {
    /** Its name, which may be empty. */
    const char *Name;
    /** Its nodes: #DrawnCount, then #MirroredCount, and then those that are hidden or in a coarse LOD level. */
    const uint32_t *Instances;
    /** The number of all those nodes. */
    uint32_t InstanceCount;
    /** How many of them one instanced call draws, for each part. */
    uint32_t DrawnCount;
    /** How many need a second call, with the other winding in front. */
    uint32_t MirroredCount;
    /** The number for CMF_GetGeometry(). Meshes that differ only in their materials share it. */
    uint32_t Geometry;
    /** The number of its parts. */
    uint32_t PartCount;
} CMF_SceneMesh;

/** Triangles in their own space, and where they lie in a scene's two buffers. */
typedef struct {
    /** The triangles of its full level of detail. */
    uint32_t TriangleCount;
    /** The vertices, which all levels of detail share. Indices count from the first of them. */
    uint32_t VertexCount;
    /** The indices of all levels of detail together. */
    uint32_t IndexCount;
    /** The bytes in an index: 2 or 4. */
    uint32_t IndexSize;
    /** The bytes from one vertex to the next. */
    uint32_t Stride;
    /** The same for CMF_DecodeGeometryFloats(). */
    uint32_t FloatStride;
    /** The parts. There is at least one. */
    uint32_t PartCount;
    /** The levels of detail, the full one included. */
    uint32_t LevelCount;
    /** The morph targets. */
    uint32_t TargetCount;
    /** Its base vertex: its vertices begin so many times #Stride into the vertex buffer. */
    uint32_t FirstVertex;
    /** Its indices begin so many times #IndexSize into the index buffer. Its parts' ranges include this. */
    uint32_t FirstIndex;
    /** The box around it. */
    CMF_Bounds Bounds;
    /** The size of its vertices. */
    size_t VertexBytes;
    /** The same for CMF_DecodeGeometryFloats(). */
    size_t FloatVertexBytes;
    /** The size of its indices, padded to a multiple of 4. */
    size_t IndexBytes;
} CMF_Geometry;

/** What a morph target adds to one vertex at a weight of 1, before any skin moves it. It never grows. */
typedef struct {
    /** Counted from the geometry's first vertex. When writing, an index into the values of CMF_Mesh::Positions. */
    uint32_t Vertex;
    /** To the position. */
    float Position[3];
    /** To the normal, which must then be made unit length again. */
    float Normal[3];
    /** The same for the tangent. */
    float Tangent[3];
} CMF_Delta;

/** A morph target: another shape of a geometry. */
typedef struct {
    /** `sizeof(CMF_Target)`. */
    uint32_t StructSize;
    /** The number of vertices that it changes. */
    uint32_t DeltaCount;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
    /** The changes, with their vertices in rising order. When writing, any order will do. */
    const CMF_Delta *Deltas;
} CMF_Target;

/** A camera at a node. */
typedef struct {
    /** `sizeof(CMF_Camera)`. */
    uint32_t StructSize;
    /** Its node. */
    uint32_t Node;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
    /** A #CMF_Projection. */
    uint32_t Projection;
    /** In perspective, from the bottom of the picture to its top, in radians. */
    float VerticalAngle;
    /** In perspective, width over height, or 0 for the window's. */
    float Aspect;
    /** If it is orthographic, from the middle of the picture to its side. */
    float HalfWidth;
    /** If it is orthographic, from the middle of the picture to its top. */
    float HalfHeight;
    /** The distance to the near plane. */
    float Near;
    /** The distance to the far plane, or 0 for none. */
    float Far;
    /** Where it looks, in its node's space. When writing, zeros mean -Z. */
    float Forward[3];
    /** The top of its picture, in its node's space. When writing, zeros mean +Y. */
    float Up[3];
    /** Must be 0. */
    uint32_t Reserved;
} CMF_Camera;

/** A light at a node, in glTF's units. */
typedef struct {
    /** `sizeof(CMF_Light)`. */
    uint32_t StructSize;
    /** Its node. */
    uint32_t Node;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
    /** A #CMF_LightKind. */
    uint32_t Kind;
    /** Linear red, green and blue. */
    float Color[3];
    /** In candela, or for a sun in lux. */
    float Intensity;
    /** The distance past which it may be ignored, or 0 for none. */
    float Range;
    /** From a spot's axis to where it begins to fade, in radians. */
    float InnerAngle;
    /** From a spot's axis to its edge, in radians. When writing, 0 means a quarter of pi. */
    float OuterAngle;
    /** Where it shines, in its node's space. When writing, zeros mean -Z. */
    float Forward[3];
    /** Must be 0. */
    uint32_t Reserved;
} CMF_Light;

/** An affine matrix. */
typedef struct {
    /** Column after column: the translation is elements 12 to 14. */
    float M[16];
} CMF_Matrix;

/** The nodes that a mesh's vertices follow. A vertex's `CMF_JOINTS` count into its two arrays. */
typedef struct {
    /** `sizeof(CMF_Skin)`. */
    uint32_t StructSize;
    /** The number of joints, from 1 to 65,536. */
    uint32_t JointCount;
    /** Its name, which may be empty. When writing, NULL stands for "". */
    const char *Name;
    /** Each joint's node. */
    const uint32_t *Nodes;
    /** For each joint, from the mesh's space into that node's. */
    const CMF_Matrix *InverseBinds;
} CMF_Skin;

/** A named movement. */
typedef struct {
    /** Its name. It may be empty, and need not be unique. */
    const char *Name;
    /** In seconds. */
    float Duration;
    /** The farthest that a vertex strays from where the source had it, in model units. Exact keys have 0. */
    float Error;
    /** A box that holds all that is drawn, at any time of the clip. */
    CMF_Bounds Bounds;
    /** The bytes that its keys take in the file. */
    size_t Bytes;
} CMF_Clip;

/** A vertex in the scene's space. A direction that its geometry lacks is zero. It never grows. */
typedef struct {
    /** Where it is. */
    float Position[3];
    /** Of unit length. */
    float Normal[3];
    /** Of unit length, and then its sign. */
    float Tangent[4];
} CMF_PosedVertex;

/** A mesh of a scene for writing, in its own space, with what bends it. Equal geometries are stored once. */
typedef struct {
    /** `sizeof(CMF_MeshData)`. */
    uint32_t StructSize;
    /** If not 0, the normals and tangents of the targets' deltas count. Otherwise those turn as the surface does. */
    uint32_t ExactDirections;
    /** Its name. NULL stands for "". */
    const char *Name;
    /**
     * Its triangles. It has no materials of its own: its parts count into CMF_SceneData::Materials, and their
     * names are not used.
     */
    const CMF_Mesh *Mesh;
    /** For each value of CMF_Mesh::Positions in turn, #InfluenceCount places among the joints of a node's skin. */
    const uint32_t *Joints;
    /**
     * A weight for each of those, in any order and of any sum. A position keeps the 8 heaviest, and one whose
     * weights are all 0 follows its first joint.
     */
    const float *Weights;
    /** Its morph targets. */
    const CMF_Target *Targets;
    /** The first of its properties, or NULL. */
    const CMF_Property *Properties;
    /** The joints that each position has, or 0 if no skin moves the mesh. */
    uint32_t InfluenceCount;
    /** The number of morph targets. */
    uint32_t TargetCount;
} CMF_MeshData;

/** The keys of one motion of one node, for writing. Before the first and after the last, their values hold. */
typedef struct {
    /** `sizeof(CMF_Track)`. */
    uint32_t StructSize;
    /** The node. */
    uint32_t Node;
    /** A #CMF_Motion. */
    uint32_t Motion;
    /** A #CMF_Interpolation. */
    uint32_t Interpolation;
    /** The number of times, at least 1. */
    uint32_t KeyCount;
    /** The number of floats in #Values. */
    uint32_t FloatCount;
    /** In seconds from 0. They never fall. */
    const float *Times;
    /** The floats of each key in turn. */
    const float *Values;
} CMF_Track;

/** A clip for writing. What it has no track for stays at rest. */
typedef struct {
    /** `sizeof(CMF_ClipData)`. */
    uint32_t StructSize;
    /** The number of tracks. */
    uint32_t TrackCount;
    /** Its name. NULL stands for "". */
    const char *Name;
    /** At most one for each node and motion. */
    const CMF_Track *Tracks;
    /** In seconds. No key may be later. 0 means the time of the last. */
    double Duration;
} CMF_ClipData;

/**
 * A scene in your own arrays. Any of them may be empty.
 *
 * In an array of structs that begin with `StructSize`, here and in those structs, only the first one's is read.
 * It is the stride of all.
 */
typedef struct {
    /** `sizeof(CMF_SceneData)`. */
    uint32_t StructSize;
    /** The number of nodes. */
    uint32_t NodeCount;
    /** The number of meshes. */
    uint32_t MeshCount;
    /** The number of materials. */
    uint32_t MaterialCount;
    /** The number of cameras. */
    uint32_t CameraCount;
    /** The number of lights. */
    uint32_t LightCount;
    /** The number of skins. */
    uint32_t SkinCount;
    /** The number of clips. */
    uint32_t ClipCount;
    /** The nodes, with parents before their children. */
    const CMF_Node *Nodes;
    /** What the nodes draw. */
    const CMF_MeshData *Meshes;
    /** A pointer to each material. */
    const CMF_FullMaterial *const *Materials;
    /** The cameras. */
    const CMF_Camera *Cameras;
    /** The lights. */
    const CMF_Light *Lights;
    /** The nodes' skins. */
    const CMF_Skin *Skins;
    /** The clips. */
    const CMF_ClipData *Clips;
    /** The first of the whole scene's properties, or NULL. */
    const CMF_Property *Properties;
    /** The same for each material, or NULL if none has any. */
    const CMF_Property *const *MaterialProperties;
} CMF_SceneData;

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
 * format is welded into float vertices. A scene is baked into one mesh.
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
 * Opens and validates a `.ktx2` file, and decompresses its levels if they need that.
 *
 * @param Path The file to read. It is not kept open.
 * @param Options NULL for the defaults. Its threads and its limits on pixels and decompressed bytes count.
 * @param OutImage Receives the image, or NULL on failure.
 */
CMF_Status CMF_OpenGpuImage(const char *Path, const CMF_OpenOptions *Options, CMF_GpuImage **OutImage);

/**
 * Opens a KTX2 image in memory, such as a #CMF_Image of the type "image/ktx2", as CMF_OpenGpuImage() does.
 * Levels that are not compressed are not copied.
 *
 * @param Data The bytes of a file, which must stay unchanged until CMF_CloseGpuImage().
 * @param Size The number of bytes.
 * @param Options NULL for the defaults.
 * @param OutImage Receives the image, or NULL on failure.
 */
CMF_Status CMF_OpenGpuImageMemory(const void *Data,
                                  size_t Size,
                                  const CMF_OpenOptions *Options,
                                  CMF_GpuImage **OutImage);

/** The image's format and size, or NULL if @p Image is NULL. */
const CMF_GpuImageInfo *CMF_GetGpuImageInfo(const CMF_GpuImage *Image);

/** A mip level, from 0 for the full image to the smallest, or NULL if there is no such level. */
const CMF_MipLevel *CMF_GetMipLevel(const CMF_GpuImage *Image, uint32_t Level);

/** Releases an image and all that it gave. NULL is ignored. */
void CMF_CloseGpuImage(CMF_GpuImage *Image);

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
 * With `CMF_LAYOUT_V3` nothing is baked: each instance is a node, and each mesh is stored once.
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

/**
 * Opens and validates a scene. A version 3 file gives its buffers and clips as they are, unless the options edit
 * it. Any other model is converted to a scene with float vertices.
 *
 * @param Path The file to read. It is not kept open.
 * @param Options NULL for the defaults.
 * @param OutScene Receives the scene, or NULL on failure.
 */
CMF_Status CMF_OpenScene(const char *Path, const CMF_OpenOptions *Options, CMF_Scene **OutScene);

/**
 * Opens a scene in memory, as CMF_OpenScene() does. Version 3 is not copied.
 *
 * @param Data The bytes of a file, which must stay unchanged until CMF_CloseScene(). They should lie at a multiple
 *     of 4, or the tables are copied.
 * @param Size The number of bytes.
 * @param Options NULL for the defaults.
 * @param OutScene Receives the scene, or NULL on failure.
 */
CMF_Status CMF_OpenSceneMemory(const void *Data, size_t Size, const CMF_OpenOptions *Options, CMF_Scene **OutScene);

/** Releases a scene and all that it gave. NULL is ignored. */
void CMF_CloseScene(CMF_Scene *Scene);

/** The scene's sizes, or NULL if @p Scene is NULL. */
const CMF_SceneInfo *CMF_GetSceneInfo(const CMF_Scene *Scene);

/**
 * A node. Parents come before their children.
 *
 * The first call for a node or for properties makes the structs of all of them, and returns NULL if it cannot.
 */
const CMF_Node *CMF_GetNode(const CMF_Scene *Scene, uint32_t Node);

/** A mesh, with its instances. */
const CMF_SceneMesh *CMF_GetSceneMesh(const CMF_Scene *Scene, uint32_t Mesh);

/**
 * A part of a mesh, which has the mesh's name. Its material is a number for CMF_GetSceneMaterial(), and its
 * indices are counted from the start of the scene's index buffer, in CMF_Geometry::IndexSize.
 */
const CMF_Part *CMF_GetScenePart(const CMF_Scene *Scene, uint32_t Mesh, uint32_t Part);

/** A geometry. */
const CMF_Geometry *CMF_GetGeometry(const CMF_Scene *Scene, uint32_t Geometry);

/** A geometry's attribute with a #CMF_Semantic, or NULL if it has none. */
const CMF_Attribute *CMF_GetGeometryAttribute(const CMF_Scene *Scene, uint32_t Geometry, uint32_t Semantic);

/** A geometry's level of detail, from 0 for the full one to the coarsest. Its indices are counted as a part's are. */
const CMF_Level *CMF_GetGeometryLevel(const CMF_Scene *Scene, uint32_t Geometry, uint32_t Level);

/** A geometry's morph target. */
const CMF_Target *CMF_GetTarget(const CMF_Scene *Scene, uint32_t Geometry, uint32_t Target);

/** A material. */
const CMF_FullMaterial *CMF_GetSceneMaterial(const CMF_Scene *Scene, uint32_t Material);

/** An image inside the scene. It is not copied or decoded. */
const CMF_Image *CMF_GetSceneImage(const CMF_Scene *Scene, uint32_t Image);

/** A camera. */
const CMF_Camera *CMF_GetCamera(const CMF_Scene *Scene, uint32_t Camera);

/** A light. */
const CMF_Light *CMF_GetLight(const CMF_Scene *Scene, uint32_t Light);

/** A skin. */
const CMF_Skin *CMF_GetSkin(const CMF_Scene *Scene, uint32_t Skin);

/** A clip's name, duration and bounds. It is not decoded for this. */
const CMF_Clip *CMF_GetClip(const CMF_Scene *Scene, uint32_t Clip);

/** The first of the whole scene's properties, or NULL if it has none. A node's are CMF_Node::Properties. */
const CMF_Property *CMF_GetSceneProperties(const CMF_Scene *Scene);

/** The first of a mesh's properties, or NULL if it has none. */
const CMF_Property *CMF_GetMeshProperties(const CMF_Scene *Scene, uint32_t Mesh);

/** The first of a material's properties, or NULL if it has none. */
const CMF_Property *CMF_GetMaterialProperties(const CMF_Scene *Scene, uint32_t Material);

/**
 * Gives the two buffers of all geometries, ready for a GPU. Stored ones are not copied. Packed ones are decoded, on
 * the first call, into memory that the scene owns.
 *
 * @param Scene The scene.
 * @param OutVertices Receives CMF_SceneInfo::VertexBytes of vertices, or NULL on failure.
 * @param OutIndices Receives CMF_SceneInfo::IndexBytes of indices, or NULL on failure.
 */
CMF_Status CMF_GetSceneBuffers(const CMF_Scene *Scene, const void **OutVertices, const void **OutIndices);

/**
 * Fills your own buffers with what CMF_GetSceneBuffers() would give.
 *
 * @param Scene The scene.
 * @param Vertices Receives the vertices.
 * @param VertexBytes Its size, at least CMF_SceneInfo::VertexBytes.
 * @param Indices Receives the indices.
 * @param IndexBytes Its size, at least CMF_SceneInfo::IndexBytes.
 */
CMF_Status CMF_DecodeScene(const CMF_Scene *Scene,
                           void *Vertices,
                           size_t VertexBytes,
                           void *Indices,
                           size_t IndexBytes);

/**
 * Decodes one geometry to the start of your own buffers.
 *
 * @param Scene The scene.
 * @param Geometry The geometry.
 * @param Vertices Receives its vertices.
 * @param VertexBytes Its size, at least CMF_Geometry::VertexBytes.
 * @param Indices Receives its indices.
 * @param IndexBytes Its size, at least CMF_Geometry::IndexBytes.
 */
CMF_Status CMF_DecodeGeometry(const CMF_Scene *Scene,
                              uint32_t Geometry,
                              void *Vertices,
                              size_t VertexBytes,
                              void *Indices,
                              size_t IndexBytes);

/**
 * As CMF_DecodeGeometry(), with plain floats as from CMF_DecodeFloats(). Joints and weights are four each.
 *
 * @param Scene The scene.
 * @param Geometry The geometry.
 * @param Vertices Receives its vertices. See CMF_Geometry::FloatStride and CMF_Attribute::FloatOffset.
 * @param VertexBytes Its size, at least CMF_Geometry::FloatVertexBytes.
 * @param Indices Receives its indices.
 * @param IndexBytes Its size, at least CMF_Geometry::IndexBytes.
 */
CMF_Status CMF_DecodeGeometryFloats(const CMF_Scene *Scene,
                                    uint32_t Geometry,
                                    void *Vertices,
                                    size_t VertexBytes,
                                    void *Indices,
                                    size_t IndexBytes);

/** The number of the first node with this name, or -1. It looks at each in turn. */
int32_t CMF_FindNode(const CMF_Scene *Scene, const char *Name);

/** The number of the first clip with this name, or -1. */
int32_t CMF_FindClip(const CMF_Scene *Scene, const char *Name);

/**
 * The first property with this name, from @p First on, or NULL. It does not look inside any.
 *
 * @param First A property that a scene gave, such as CMF_Node::Properties or CMF_Property::Inside, or NULL.
 * @param Name The name.
 */
const CMF_Property *CMF_FindProperty(const CMF_Property *First, const char *Name);

/**
 * Writes each node's matrix, from its own space into the scene's. That is model space for a character.
 *
 * @param Scene The scene.
 * @param Pose CMF_SceneInfo::PoseFloats floats, or NULL for the pose at rest.
 * @param OutWorlds Receives the matrices.
 * @param Count How many it has room for, at least CMF_SceneInfo::NodeCount.
 */
CMF_Status CMF_GetWorldMatrices(const CMF_Scene *Scene, const float *Pose, CMF_Matrix *OutWorlds, size_t Count);

/**
 * Writes a matrix for each of a skin's joints. They take a vertex into the scene's space, and are what a skinning
 * shader mixes.
 *
 * @param Scene The scene.
 * @param Skin The skin.
 * @param Worlds The matrices from CMF_GetWorldMatrices().
 * @param OutMatrices Receives the matrices. It must not overlap @p Worlds.
 * @param Count How many it has room for, at least CMF_Skin::JointCount.
 */
CMF_Status CMF_GetSkinMatrices(const CMF_Scene *Scene,
                               uint32_t Skin,
                               const CMF_Matrix *Worlds,
                               CMF_Matrix *OutMatrices,
                               size_t Count);

/**
 * Gives a box in the scene's space that holds a node's mesh, with its morph weights at rest.
 *
 * @param Scene The scene.
 * @param Node The node.
 * @param Worlds The matrices from CMF_GetWorldMatrices().
 * @param OutBounds Receives the box. If the node has no mesh, its least corner is greater than its greatest.
 */
CMF_Status CMF_GetNodeBounds(const CMF_Scene *Scene, uint32_t Node, const CMF_Matrix *Worlds, CMF_Bounds *OutBounds);

/** As CMF_GetNodeBounds(), for all nodes that are neither hidden nor in a coarse LOD level. */
CMF_Status CMF_GetSceneBounds(const CMF_Scene *Scene, const CMF_Matrix *Worlds, CMF_Bounds *OutBounds);

/**
 * Morphs and skins a node's mesh on the processor, for baking or picking. It reads the buffers of
 * CMF_GetSceneBuffers(), so for a packed scene call that before the first frame.
 *
 * @param Scene The scene.
 * @param Node A node that has a mesh.
 * @param Pose CMF_SceneInfo::PoseFloats floats, for the morph weights.
 * @param Matrices Those from CMF_GetSkinMatrices(), or if the node has no skin, its one world matrix.
 * @param OutVertices Receives the vertices, in the order of its geometry's.
 * @param Count How many it has room for, at least CMF_Geometry::VertexCount.
 */
CMF_Status CMF_Deform(const CMF_Scene *Scene,
                      uint32_t Node,
                      const float *Pose,
                      const CMF_Matrix *Matrices,
                      CMF_PosedVertex *OutVertices,
                      size_t Count);

/**
 * Checks a clip, and decodes it if it is packed, into memory that the scene owns. CMF_Sample() does so when it first
 * meets a clip. After either, sampling it allocates nothing.
 */
CMF_Status CMF_PrepareClip(const CMF_Scene *Scene, uint32_t Clip);

/**
 * Writes a clip's pose at any time. What the clip does not move is at rest.
 *
 * A pose is floats that you own: a CMF_Transform for each node, and then the morph weights, of which a node's begin
 * at CMF_Node::FirstWeight. You may change them, to turn a head or to close an eye.
 *
 * @param Scene The scene.
 * @param Clip The clip.
 * @param Time In seconds from the clip's start. What is not a number counts as 0.
 * @param Sampling #CMF_Sampling flags.
 * @param OutPose Receives the pose.
 * @param Floats How many floats it has room for, at least CMF_SceneInfo::PoseFloats.
 */
CMF_Status CMF_Sample(const CMF_Scene *Scene,
                      uint32_t Clip,
                      float Time,
                      uint32_t Sampling,
                      float *OutPose,
                      size_t Floats);

/** Writes the pose at rest to @p OutPose, which has room for so many @p Floats, as CMF_Sample() does a clip's. */
CMF_Status CMF_GetRestPose(const CMF_Scene *Scene, float *OutPose, size_t Floats);

/**
 * Moves a pose towards another. To mix more, blend each in with its weight over the sum of the weights so far.
 *
 * @param Scene The scene.
 * @param Other Another array of CMF_SceneInfo::PoseFloats floats.
 * @param Weight 0 leaves the pose as it is, and 1 makes it the other.
 * @param Mask For each node a factor of the weight, which counts for its morph weights too, or NULL.
 * @param Pose The pose to change.
 * @param Floats How many floats it has, at least CMF_SceneInfo::PoseFloats.
 */
CMF_Status CMF_Blend(const CMF_Scene *Scene,
                     const float *Other,
                     float Weight,
                     const float *Mask,
                     float *Pose,
                     size_t Floats);

/**
 * Writes a mask for CMF_Blend() that is 1 for a node and all below it, and 0 for the rest.
 *
 * @param Scene The scene.
 * @param Node The node, such as the spine for an upper body.
 * @param OutMask Receives the mask.
 * @param Count How many floats it has room for, at least CMF_SceneInfo::NodeCount.
 */
CMF_Status CMF_GetMask(const CMF_Scene *Scene, uint32_t Node, float *OutMask, size_t Count);

/**
 * Writes a scene from your own data, as CMF_Write() does a mesh.
 *
 * CMF gets version 3 by default, and a `.glb` keeps the scene too. Any other layout or format gets the scene baked
 * into one mesh, and CMF_Written::Losses says what that lost. Meshes, materials and skins that no node uses are left
 * out and the rest may get other numbers, but nodes keep theirs unless the edits choose among them.
 *
 * @param Path The file to write.
 * @param Scene The scene. It is only read, and only during the call.
 * @param Options NULL for the defaults.
 * @param OutWritten Receives what was written. It may be NULL.
 */
CMF_Status CMF_WriteScene(const char *Path,
                          const CMF_SceneData *Scene,
                          const CMF_WriteOptions *Options,
                          CMF_Written *OutWritten);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* COLUMBUS_CMF_H */
