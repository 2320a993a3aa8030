"""A file's parts, read by libcmf into arrays that Python owns."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import library
from .cmf_h import CMF_Array, CMF_Edits, CMF_Material, CMF_Mesh, CMF_OpenOptions, CMF_PartCallback
from .materials import TEXTURES


class Attribute(NamedTuple):
    values: NDArray[np.float32]
    # An index into the values for each corner, or None if each vertex has one value.
    indices: NDArray[np.int32] | None


class Material(NamedTuple):
    name: str
    base_color: tuple[float, ...]
    metallic: float
    roughness: float
    # A key of TEXTURES, and a path.
    textures: tuple[tuple[str, str], ...]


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
    failures: list[BaseException] = []

    def receive(mesh: Any, _user: int | None) -> None:
        try:
            parts.append(copy_part(mesh.contents))
        except BaseException as failure:  # ctypes would print it and carry on without the part.
            failures.append(failure)

    options = library.growable(CMF_OpenOptions, Edits=ctypes.pointer(edits))
    library.call("CMF_ReadParts", os.fsencode(path), options, CMF_PartCallback(receive), None, labels=labels)
    if failures:
        raise failures[0]
    return parts


def copy_part(mesh: CMF_Mesh) -> Part:
    corners = 3 * mesh.TriangleCount

    def attribute(array: CMF_Array, width: int) -> Attribute | None:
        if not array.Values:
            return None
        indices = None if array.Indices == mesh.Positions.Indices else copied(array.Indices, np.int32, corners)
        return Attribute(copied(array.Values, np.float32, array.Count, width), indices)

    return Part(
        name=mesh.Parts[0].Name.decode(),
        material=copy_material(mesh.Materials[0]) if mesh.MaterialCount else None,
        positions=copied(mesh.Positions.Values, np.float32, mesh.Positions.Count, 3),
        corner_vertices=copied(mesh.Positions.Indices, np.int32, corners),
        normals=attribute(mesh.Normals, 3),
        uvs=attribute(mesh.UVs, 2),
        second_uvs=attribute(mesh.SecondUVs, 2),
        colors=attribute(mesh.Colors, 4),
    )


def copy_material(material: CMF_Material) -> Material:
    textures = tuple((key, path.decode()) for key in TEXTURES if (path := getattr(material, key)))
    return Material(material.Name.decode(), tuple(material.BaseColor), material.Metallic, material.Roughness, textures)


def copied(address: int, kind: type, *shape: int) -> NDArray[Any]:
    array: NDArray[Any] = np.empty(shape, kind)
    ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array
