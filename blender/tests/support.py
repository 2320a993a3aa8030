"""Scenes to export, and readers that owe nothing to libcmf. A corner is a position, a UV and a normal."""

import importlib
import struct
from pathlib import Path
from typing import Any

import bpy
import numpy as np

PACKAGE = "bl_ext.user_default.columbus_cmf"
POSITION, UV, NORMAL = slice(0, 3), slice(3, 5), slice(5, 8)


def module(name: str) -> Any:
    return importlib.import_module(f"{PACKAGE}.{name}")


def add(kind: str = "cube", name: str | None = None, **settings: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**settings)
    added = bpy.context.object
    added.name = name or added.name
    return added


def link(name: str, data: Any = None, collection: Any = None) -> Any:
    added = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(added)
    return added


def material(name: str, color: tuple[float, ...] = (1, 0, 0, 1)) -> Any:
    made = bpy.data.materials.new(name)
    if made.node_tree is None:
        made.use_nodes = True
    principled(made).inputs["Base Color"].default_value = color
    return made


def principled(of: Any) -> Any:
    return next(node for node in of.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def array(collection: Any, name: str) -> np.ndarray:
    return np.array([getattr(item, name)[:] for item in collection])


def export(path: str = "out.cmf", **settings: Any) -> Path:
    assert bpy.ops.export_scene.cmf(filepath=path, **settings) == {"FINISHED"}
    return Path(path)


def exported(**settings: Any) -> np.ndarray:
    return read_classic(export(**settings))


def load(path: Path | str, **settings: Any) -> list[Any]:
    """Imports a file in place of the scene's objects."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.images])
    assert bpy.ops.import_scene.cmf(filepath=str(path), **settings) == {"FINISHED"}
    return sorted(bpy.context.scene.objects, key=lambda each: each.name)


def read_classic(path: Path | str) -> np.ndarray:
    data = Path(path).read_bytes()
    magic, count, compression = struct.unpack_from("<21sIB", data)
    assert (magic, compression, len(data)) == (b"COLUMBUS MODEL FORMAT", 0, 26 + 96 * count)
    arrays = np.split(np.frombuffer(data, "<f4", offset=26), [9 * count, 15 * count])
    return np.hstack([each.reshape(3 * count, -1) for each in arrays])


def read_v1(path: Path) -> dict[str, np.ndarray]:
    """Each array's value at each corner."""
    data = path.read_bytes()
    magic, version, _, _, compression, vertices, count = struct.unpack_from("<24s6I", data)
    assert (magic, version, compression) == (b"COLUMBUS MODEL FORMAT  \0", 1, 1)
    arrays, at = {}, 48
    for _ in range(count):
        kind, number_format, size = struct.unpack_from("<3I", data, at)
        name = ["positions", "uvs", "normals", "tangents", "colors", "indices"][kind]
        arrays[name] = np.frombuffer(
            data[at + 12 : at + 12 + size], {1: "u1", 3: "<u2", 5: "<u4", 7: "<f4"}[number_format]
        )
        at += 12 + size
    indices = arrays.pop("indices")
    return {name: values.reshape(vertices, -1)[indices] for name, values in arrays.items()}


def obj_export(**settings: Any) -> np.ndarray:
    """The scene as Blender's own exporter writes it. Its triangles would have new normals, so these are fans."""
    path = Path("reference.obj").resolve()
    bpy.ops.wm.obj_export(filepath=str(path), export_materials=False, **settings)
    values: dict[str, list[list[float]]] = {"v": [], "vt": [], "vn": []}
    corners = []
    for key, *words in map(str.split, path.read_text().splitlines()):
        if key in values:
            values[key].append([float(word) for word in words])
        elif key == "f":
            fan = (word for k in range(2, len(words)) for word in (words[0], words[k - 1], words[k]))
            for v, vt, vn in (word.split("/") for word in fan):
                uv = values["vt"][int(vt) - 1] if vt else [0, 0]
                corners.append(values["v"][int(v) - 1] + uv + values["vn"][int(vn) - 1])
    return np.array(corners)


def face_normals(corners: np.ndarray) -> np.ndarray:
    """Each is as long as its triangle is large."""
    a, b, c = (corners[k::3, POSITION].astype(float) for k in range(3))
    return np.cross(b - a, c - a) / 2


def area(corners: np.ndarray) -> float:
    return float(np.linalg.norm(face_normals(corners), axis=1).sum())


def volume(corners: np.ndarray) -> float:
    positions = corners[:, POSITION]
    return float(((positions[::3] - (positions.min(0) + positions.max(0)) / 2) * face_normals(corners)).sum() / 3)


def bounds(corners: np.ndarray) -> list[list[float]]:
    positions = corners[:, POSITION].astype(float).round(4)
    return [positions.min(0).tolist(), positions.max(0).tolist()]


def assert_same_surface(ours: np.ndarray, theirs: np.ndarray, tolerance: float = 1e-3) -> None:
    """The same corners, area and winding, in any order and however the polygons are split."""
    assert len(ours) == len(theirs)
    for these, those in ((ours, theirs), (theirs, ours)):
        those = np.unique(those, axis=0)
        assert max(np.abs(those - corner).max(axis=1).min() for corner in np.unique(these, axis=0)) < tolerance
    assert abs(area(ours) - area(theirs)) < 0.02 * area(theirs)
    assert abs(volume(ours) - volume(theirs)) < 0.02 * abs(volume(theirs)) + 1e-3


def assert_like_obj(triangles: int | None = None) -> None:
    ours = exported()
    assert_same_surface(ours, obj_export())
    assert triangles in (None, len(ours) // 3)
