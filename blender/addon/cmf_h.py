"""What the add-on uses of cmf.h, under the same names. A test compiles each of them against the header."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

CMF_OK = 0
CMF_FORMAT_CMF, CMF_FORMAT_BOB, CMF_FORMAT_IBO, CMF_FORMAT_HEADER = 1, 2, 3, 4
CMF_LAYOUT_CLASSIC, CMF_LAYOUT_V1, CMF_LAYOUT_V2 = 1, 2, 3
CMF_AXIS_Y, CMF_AXIS_Z = 0, 1
CMF_OMIT_NORMALS, CMF_OMIT_UVS, CMF_OMIT_TANGENTS, CMF_OMIT_COLORS = 1, 2, 4, 8
CMF_LOSS_PARTS, CMF_LOSS_MATERIALS = 1, 2
CMF_TANGENT, CMF_SECOND_UV, CMF_COLOR = 2, 4, 5
CMF_ALPHA_OPAQUE, CMF_ALPHA_MASK, CMF_ALPHA_BLEND = 0, 1, 2
CMF_WRAP_REPEAT, CMF_WRAP_CLAMP, CMF_WRAP_MIRROR = 0, 1, 2
CMF_FILTER_NEAREST = 1
CMF_CHANNEL_USUAL, CMF_CHANNEL_RED, CMF_CHANNEL_ALPHA = 0, 1, 4

# A material has a field for each, such as NormalTexture.
IMAGE_SLOTS = ("BaseColor", "Normal", "Metallic", "Roughness", "Occlusion", "Emissive", "Opacity")


def fields(kind: type, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class CMF_OptionName(Structure):
    _fields_ = fields(c_char_p, "Flag Name")


class CMF_Array(Structure):
    _fields_ = fields(c_void_p, "Values Indices") + fields(c_uint32, "Count Stride")


class CMF_MeshPart(Structure):
    _fields_ = (("Name", c_char_p), ("Material", c_int32), ("TriangleCount", c_uint32))


class CMF_Image(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize Number"),
        ("Bytes", c_void_p),
        ("Size", c_size_t),
        *fields(c_char_p, "MediaType Name"),
    )


class CMF_Texture(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize UVSet"),
        ("Path", c_char_p),
        ("Image", POINTER(CMF_Image)),
        ("Transform", c_float * 6),
        *fields(c_uint32, "WrapU WrapV Magnify Minify Mipmaps Channel"),
    )


class CMF_FullMaterial(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize ExactZeros"),
        ("Name", c_char_p),
        ("BaseColor", c_float * 4),
        *fields(c_float, "Metallic Roughness"),
        ("AlphaMode", c_uint32),
        ("AlphaCutoff", c_float),
        *fields(c_uint32, "DoubleSided Unlit"),
        ("Emissive", c_float * 3),
        *fields(c_float, "EmissiveStrength NormalScale OcclusionStrength"),
        *((f"{slot}Texture", POINTER(CMF_Texture)) for slot in IMAGE_SLOTS),
    )


class CMF_Mesh(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize TriangleCount"),
        *fields(CMF_Array, "Positions Normals Tangents UVs SecondUVs Colors"),
        ("Parts", POINTER(CMF_MeshPart)),
        *fields(c_void_p, "TriangleParts Materials"),
        *fields(c_uint32, "PartCount MaterialCount"),
        ("FullMaterials", POINTER(POINTER(CMF_FullMaterial))),
    )


class CMF_Instance(Structure):
    _fields_ = (("Mesh", c_void_p), ("Name", c_char_p), ("Transform", c_float * 16))


class CMF_Edits(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize OnlyCount"),
        ("Only", POINTER(c_char_p)),
        ("Scale", c_double),
        *fields(c_uint32, "Normals UseCreaseAngle"),
        ("CreaseAngle", c_float),
        *fields(c_uint32, "Tangents Center SourceUp Up LeftHanded FlipV Reserved ExcludeCount AddClipsCount"),
        *((name, POINTER(c_char_p)) for name in ("Exclude", "AddClips")),
        ("Clip", c_char_p),
        ("Time", c_double),
    )


class CMF_WriteOptions(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize Format Layout Compress Level Quantize"),
        ("Grid", c_double),
        *fields(c_uint32, "PositionBits UVBits NormalBits Lods Omit Force Threads Reserved"),
        ("ArrayName", c_char_p),
        ("Edits", POINTER(CMF_Edits)),
        *fields(c_uint32, "Images ImageFolderCount"),
        ("ImageFolders", POINTER(c_char_p)),
        ("MaxPixels", c_uint64),
        ("Influences", c_uint64),
        ("ClipError", c_double),
        *fields(c_uint32, "GpuImages MaxImageSize"),
    )


class CMF_Written(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize TriangleCount VertexCount CollapsedCount"),
        ("Bytes", c_uint64),
        ("PositionError", c_double),
        ("LeftOut", c_char * 128),
        *fields(c_uint32, "PositionBits DamagedCount"),
        ("Damaged", c_char * 256),
        *fields(c_uint32, "Losses LostAttributes ImageFileCount NoteCount"),
        ("Notes", c_char * 2048),
        *fields(c_uint32, "NodeCount MeshCount InstanceCount ClipCount"),
        *fields(c_double, "InfluenceError ClipError"),
    )


class CMF_OpenOptions(Structure):
    _fields_ = (
        *fields(c_uint32, "StructSize Format Threads MaxNesting"),
        *fields(c_uint64, "MaxTriangles MaxDecompressedBytes MaxInstances"),
        ("AssetRoot", c_char_p),
        ("Edits", POINTER(CMF_Edits)),
        ("MaxPixels", c_uint64),
        *fields(c_uint32, "PadIndices FullMaterials"),
    )


CMF_PartCallback = CFUNCTYPE(None, POINTER(CMF_Mesh), c_void_p)

# Each function's result, then its parameters.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "CMF_GetErrorWithNames": (c_char_p, POINTER(CMF_OptionName), c_uint32),
    "CMF_WriteInstances": (
        c_int,
        c_char_p,
        POINTER(CMF_Instance),
        c_uint32,
        POINTER(CMF_WriteOptions),
        POINTER(CMF_Written),
    ),
    "CMF_ReadParts": (c_int, c_char_p, POINTER(CMF_OpenOptions), CMF_PartCallback, c_void_p),
}
