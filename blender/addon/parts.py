"""A file's parts, read by libcmf into arrays that Python owns."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import library
from .cmf_h import (
    IMAGE_SLOTS,
    CMF_Array,
    CMF_Edits,
    CMF_FullMaterial,
    CMF_Mesh,
    CMF_OpenOptions,
    CMF_PartCallback,
    CMF_Texture,
)


class Attribute(NamedTuple):
    values: NDArray[np.float32]
    # An index into the values for each corner, or None if each vertex has one value.
    indices: NDArray[np.int32] | None


class Embedded(NamedTuple):
    name: str
    data: bytes


class Texture(NamedTuple):
    # An image inside the file, or a path.
    image: Embedded | str
    uv_set: int
    transform: tuple[float, ...]
    wrap: int
    magnify: int
    channel: int


class Material(NamedTuple):
    name: str
    base_color: tuple[float, ...]
    metallic: float
    roughness: float
    alpha_mode: int
    alpha_cutoff: float
    double_sided: bool
    unlit: bool
    emissive: tuple[float, ...]
    emissive_strength: float
    normal_scale: float
    # Each with the name of its slot.
    textures: tuple[tuple[str, Texture], ...]


@dataclass
class Part:
    name: str
    material: Material | None
    positions: NDArray[np.float32]
    corner_vertices: NDArray[np.int32]
    normals: Attribute | None
    uvs: Attribute | None
    second_uvs: Attribute | None
    colors: Attribute | None


def read_parts(path: Path, edits: CMF_Edits, labels: dict[str, str]) -> list[Part]:
    parts: list[Part] = []
    images: dict[int, Embedded] = {}
    failures: list[BaseException] = []

    def receive(mesh: Any, _user: int | None) -> None:
        try:
            parts.append(copy_part(mesh.contents, images))
        except BaseException as failure:  # ctypes would print it and carry on without the part.
            failures.append(failure)

    options = library.growable(CMF_OpenOptions, Edits=ctypes.pointer(edits), FullMaterials=True)
    library.call("CMF_ReadParts", os.fsencode(path), options, CMF_PartCallback(receive), None, labels=labels)
    if failures:
        raise failures[0]
    return parts


def copy_part(mesh: CMF_Mesh, images: dict[int, Embedded]) -> Part:
    """`images` has those of the file that are copied already, by their numbers."""
    corners = 3 * mesh.TriangleCount

    def attribute(array: CMF_Array, width: int) -> Attribute | None:
        if not array.Values:
            return None
        indices = None if array.Indices == mesh.Positions.Indices else copied(array.Indices, np.int32, corners)
        return Attribute(copied(array.Values, np.float32, array.Count, width), indices)

    return Part(
        name=mesh.Parts[0].Name.decode(),
        material=copy_material(mesh.FullMaterials[0].contents, images) if mesh.MaterialCount else None,
        positions=copied(mesh.Positions.Values, np.float32, mesh.Positions.Count, 3),
        corner_vertices=copied(mesh.Positions.Indices, np.int32, corners),
        normals=attribute(mesh.Normals, 3),
        uvs=attribute(mesh.UVs, 2),
        second_uvs=attribute(mesh.SecondUVs, 2),
        colors=attribute(mesh.Colors, 4),
    )


def copy_material(material: CMF_FullMaterial, images: dict[int, Embedded]) -> Material:
    textures = ((slot, getattr(material, f"{slot}Texture")) for slot in IMAGE_SLOTS)
    return Material(
        name=material.Name.decode(),
        base_color=tuple(material.BaseColor),
        metallic=material.Metallic,
        roughness=material.Roughness,
        alpha_mode=material.AlphaMode,
        alpha_cutoff=material.AlphaCutoff,
        double_sided=bool(material.DoubleSided),
        unlit=bool(material.Unlit),
        emissive=tuple(material.Emissive),
        emissive_strength=material.EmissiveStrength,
        normal_scale=material.NormalScale,
        textures=tuple((slot, copy_texture(texture.contents, images)) for slot, texture in textures if texture),
    )


def copy_texture(texture: CMF_Texture, images: dict[int, Embedded]) -> Texture:
    inside = texture.Image.contents if texture.Image else None
    if inside and inside.Number not in images:
        images[inside.Number] = Embedded(inside.Name.decode(), ctypes.string_at(inside.Bytes, inside.Size))
    image = images[inside.Number] if inside else texture.Path.decode()
    return Texture(image, texture.UVSet, tuple(texture.Transform), texture.WrapU, texture.Magnify, texture.Channel)


def copied(address: int, kind: type, *shape: int) -> NDArray[Any]:
    array: NDArray[Any] = np.empty(shape, kind)
    ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array
