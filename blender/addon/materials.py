"""The material slots of objects as libcmf's parts and materials."""

import functools
from ctypes import POINTER, Array, pointer
from typing import Any

import bpy

from .cmf_h import CMF_FullMaterial, CMF_MeshPart
from .images import Images
from .library import growable
from .principled import Description, node_tree

# A part for each of an object's material slots, and pointers to the materials that they count into.
Slots = tuple[Array[CMF_MeshPart], Array[Any]]
Materials = tuple[bpy.types.Material | None, ...]


class SlotTable:
    """Describes each material, and each set of slots, once. If the file `holds_materials`, they are more than names."""

    def __init__(self, *, holds_materials: bool) -> None:
        self.holds_materials = holds_materials
        self.images = Images()
        # What a material lacks in the file, by its name.
        self.left_out: dict[str, set[str]] = {}
        self.names_uv_maps = functools.cache(names_uv_maps)
        self.slots = functools.cache(self.new_slots)
        self.material = functools.cache(self.new_material)

    def of(self, source: bpy.types.Object) -> Slots:
        materials = tuple([slot.material for slot in source.material_slots[:]])
        needs_names = self.holds_materials and self.names_uv_maps(materials)
        return self.slots(materials, tuple(layer.name for layer in uv_maps(source.data)) if needs_names else ())

    def new_slots(self, materials: Materials, uv_names: tuple[str, ...]) -> Slots:
        parts, pointers = (CMF_MeshPart * max(len(materials), 1))(), list[Any]()
        for part, material in zip(parts, materials or [None], strict=True):
            part.Material = len(pointers) if material else -1
            if material:
                pointers.append(pointer(self.material(material.original, uv_names)))
        return parts, (POINTER(CMF_FullMaterial) * len(pointers))(*pointers)

    def new_material(self, material: bpy.types.Material, uv_names: tuple[str, ...]) -> CMF_FullMaterial:
        if not self.holds_materials:
            return growable(CMF_FullMaterial, Name=material.name.encode(errors="replace"))
        description = Description(material, uv_names, self.images)
        if description.left_out:
            self.left_out.setdefault(material.name, set()).update(description.left_out)
        return description.result


def names_uv_maps(materials: Materials) -> bool:
    """Whether they differ from mesh to mesh, because a node chooses a UV map by its name."""
    trees = (node_tree(material.original) for material in materials if material)
    return any(node.type == "UVMAP" for tree in trees if tree for node in tree.nodes)


def uv_maps(mesh: bpy.types.Mesh) -> list[Any]:
    """Those that a file gets: the one that renders, and the first of the others."""
    layers: list[Any] = mesh.uv_layers.values()
    return sorted(layers, key=lambda layer: not layer.active_render)[:2] if len(layers) > 1 else layers
