"""A Blender mesh as libcmf takes it.

With thousands of small objects each Python call here counts, and with one large object each copy.
`foreach_get` is a plain copy only for attributes and caches, and only into their exact type.
"""

from ctypes import sizeof
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .cmf_h import CMF_Array, CMF_Mesh
from .materials import Slots, uv_maps

MESH_SIZE = sizeof(CMF_Mesh)
ABSENT = CMF_Array()
BLOCK_WORDS = 1 << 20


class Words:
    """Hands out arrays of one 32-bit type from large blocks, which last as long as it does."""

    def __init__(self, kind: type) -> None:
        self.blocks: list[NDArray[Any]] = [np.empty(0, kind)]
        self.address = self.used = 0

    def new(self, count: int) -> tuple[NDArray[Any], int]:
        """An array and its address."""
        block, start = self.blocks[-1], self.used
        if start + count > len(block):
            block, start = np.empty(max(count, BLOCK_WORDS), block.dtype), 0
            self.blocks.append(block)
            self.address = block.ctypes.data
        self.used = start + count
        return block[start : start + count], self.address + 4 * start


class Geometry:
    """Reads meshes, and owns the memory that the results point to."""

    def __init__(self, *, uvs: bool, colors: bool) -> None:
        self.wants_uvs, self.wants_colors = uvs, colors
        self.floats, self.signed, self.unsigned = Words(np.float32), Words(np.int32), Words(np.uint32)
        self.meshes: list[CMF_Mesh] = []

    def mesh(self, mesh: bpy.types.Mesh, slots: Slots) -> CMF_Mesh | None:
        """None if the mesh has no faces."""
        loop_count = len(mesh.loops)
        if not loop_count:
            return None
        count = loop_count - 2 * len(mesh.polygons)
        attributes = mesh.attributes
        loop_vertices, by_vertex = self.signed.new(loop_count)
        attributes[".corner_vert"].data.foreach_get("value", loop_vertices)
        by_loop = None
        # A mesh of triangles has its loops in order already.
        if loop_count != 3 * count:
            loops, by_loop = self.unsigned.new(3 * count)
            mesh.loop_triangles.foreach_get("loops", loops)
            vertices, by_vertex = self.signed.new(3 * count)
            loop_vertices.take(loops, None, vertices, "clip")

        positions = self.attribute(attributes["position"].data, "vector", 3, by_vertex)
        if mesh.normals_domain == "POINT":
            normals = self.attribute(mesh.vertex_normals, "vector", 3, by_vertex)
        else:
            normals = self.attribute(mesh.corner_normals, "vector", 3, by_loop)
        uvs = second_uvs = colors = ABSENT
        if self.wants_uvs and (layers := uv_maps(mesh)):
            if len(layers) > 1:
                second_uvs = self.attribute(layers[1].uv, "vector", 2, by_loop)
            uvs = self.attribute(layers[0].uv, "vector", 2, by_loop)
        if self.wants_colors and (layers := mesh.color_attributes):
            layer = layers.get(layers.default_color_name) or layers[0]
            colors = self.attribute(layer.data, "color", 4, by_vertex if layer.domain == "POINT" else by_loop)

        parts, materials = slots
        arrays = (positions, normals, ABSENT, uvs, second_uvs, colors)
        triangle_parts = self.triangle_slots(mesh, count, len(parts))
        self.meshes.append(
            CMF_Mesh(MESH_SIZE, count, *arrays, parts, triangle_parts, None, len(parts), len(materials), materials)
        )
        return self.meshes[-1]

    def attribute(self, collection: Any, name: str, width: int, indices: int | None) -> CMF_Array:
        count = len(collection)
        values, address = self.floats.new(count * width)
        collection.foreach_get(name, values)
        return CMF_Array(address, indices, count)

    def triangle_slots(self, mesh: bpy.types.Mesh, count: int, slot_count: int) -> int:
        """The address of each triangle's material slot."""
        slots, address = self.signed.new(count)
        numbers = mesh.attributes.get("material_index") if slot_count > 1 else None
        if numbers is None:
            slots.fill(0)
            return address
        face_slots = np.empty(len(numbers.data), np.int32)
        numbers.data.foreach_get("value", face_slots)
        mesh.loop_triangle_polygons.foreach_get("value", slots)
        # Blender draws a face whose slot is missing with the last one.
        slots[:] = face_slots.clip(0, slot_count - 1)[slots]
        return address
