"""Blender's meshes from a file's parts."""

import bpy
import numpy as np

from .parts import Attribute, Part


def build_mesh(part: Part, name: str, fixed_normals: bool) -> bpy.types.Mesh:
    corners = len(part.corner_vertices)
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(part.positions))
    mesh.loops.add(corners)
    mesh.polygons.add(corners // 3)
    mesh.attributes["position"].data.foreach_set("vector", part.positions.ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", part.corner_vertices)
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners, 3, dtype=np.uint32))
    mesh.update(calc_edges=True)

    if part.normals and fixed_normals:
        add_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "vector", part.normals)
    elif part.normals:
        set_normals(mesh, part.normals)
    # Zeros stand in for the UVs of an object that had none.
    has_second = part.second_uvs is not None and part.second_uvs.values.any()
    for layer_name, uvs in (("UVMap", part.uvs), ("UVMap2", part.second_uvs)):
        if uvs and (has_second or uvs.values.any()):
            at_corners = uvs.values.take(part.corner_vertices if uvs.indices is None else uvs.indices, axis=0)
            mesh.uv_layers.new(name=layer_name, do_init=False).uv.foreach_set("vector", at_corners.ravel())
    if part.colors:
        add_attribute(mesh, "Color", "FLOAT_COLOR", "color", part.colors)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Color"
    return mesh


def add_attribute(mesh: bpy.types.Mesh, name: str, kind: str, field: str, source: Attribute) -> None:
    values, indices = source
    attribute = mesh.attributes.new(name, kind, "POINT" if indices is None else "CORNER")
    attribute.data.foreach_set(field, (values if indices is None else values.take(indices, axis=0)).ravel())


def set_normals(mesh: bpy.types.Mesh, normals: Attribute) -> None:
    """Sets the kind of custom normals that turn with their faces when the mesh is edited."""
    # Blender takes them only as a sequence, and reads a list of tuples fastest. numpy makes one from records.
    records = normals.values.ravel().view("f4,f4,f4")
    if normals.indices is None:
        mesh.normals_split_custom_set_from_vertices(records.tolist())
    else:
        mesh.normals_split_custom_set(records.astype(object).take(normals.indices).tolist())
