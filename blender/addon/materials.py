"""Blender's node materials as libcmf's plain ones."""

import functools
import os
from ctypes import Array
from pathlib import Path

import bpy

from .cmf_h import CMF_Material, CMF_MeshPart

# For each of libcmf's textures, its input of the Principled BSDF and its name in Blender's wrapper.
TEXTURES = {
    "BaseColorTexture": ("Base Color", "base_color_texture"),
    "NormalTexture": ("Normal", "normalmap_texture"),
    "MetallicTexture": ("Metallic", "metallic_texture"),
    "RoughnessTexture": ("Roughness", "roughness_texture"),
    "EmissiveTexture": ("Emission Color", "emission_color_texture"),
}

# A part for each of an object's material slots, and the materials that they count into.
Slots = tuple[Array[CMF_MeshPart], Array[CMF_Material]]


class SlotTable:
    """Describes each material, and each set of slots, once."""

    def __init__(self, folder: Path) -> None:
        self.describe = functools.cache(functools.partial(describe, folder=folder))
        self.known: dict[tuple[bpy.types.Material | None, ...], Slots] = {}

    def of(self, source: bpy.types.Object) -> Slots:
        key = tuple([slot.material for slot in source.material_slots[:]])
        if key not in self.known:
            parts, materials = (CMF_MeshPart * max(len(key), 1))(), list[CMF_Material]()
            for part, material in zip(parts, key or [None], strict=True):
                part.Material = len(materials) if material else -1
                if material:
                    materials.append(self.describe(material.original))
            self.known[key] = parts, (CMF_Material * len(materials))(*materials)
        return self.known[key]


def describe(material: bpy.types.Material, folder: Path) -> CMF_Material:
    """The material as a model in `folder` holds it. Without a Principled BSDF, its viewport display counts."""
    name = material.name.encode(errors="replace")
    # Blender 5 has no materials without nodes, and warns of the question.
    has_nodes = material.node_tree and (bpy.app.version >= (5, 0) or material.use_nodes)
    output = material.node_tree.get_output_node("EEVEE") if has_nodes else None
    shader = output and upstream(output.inputs["Surface"], "BSDF_PRINCIPLED")
    if not shader:
        return CMF_Material(name, material.diffuse_color[:], material.metallic, material.roughness)

    inputs = shader.inputs
    textures = {}
    for key, (socket, _) in TEXTURES.items():
        if (node := upstream(inputs[socket], "TEX_IMAGE")) and node.image:
            textures[key] = image_path(node.image, folder).encode(errors="replace")
    # Blender ignores the value of a linked input, whereas engines multiply textures and vertex colours by it.
    color = (1, 1, 1) if inputs["Base Color"].is_linked else inputs["Base Color"].default_value[:3]
    if "BaseColorTexture" not in textures and (node := upstream(inputs["Base Color"], "RGB")):
        color = node.outputs[0].default_value[:3]
    alpha = 1 if inputs["Alpha"].is_linked else inputs["Alpha"].default_value
    factors = (1 if f"{key}Texture" in textures else inputs[key].default_value for key in ("Metallic", "Roughness"))
    return CMF_Material(name, (*color, alpha), *factors, **textures)


def upstream(socket: bpy.types.NodeSocket, kind: str) -> bpy.types.Node | None:
    """The nearest node of a kind that feeds `socket`."""
    sockets, seen = [socket], set()
    for current in sockets:
        for link in current.links:
            node = link.from_node
            if link.is_muted or node in seen:
                continue
            if node.type == kind and not node.mute:
                return node
            seen.add(node)
            sockets.extend(node.inputs)
    return None


def image_path(image: bpy.types.Image, folder: Path) -> str:
    """The way from `folder` to the image, or its name alone if the way would spell out the artist's home."""
    if not image.filepath:
        return str(image.name)
    path = Path(os.path.abspath(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library)))
    shared = next((parent for parent in (folder, *folder.parents) if parent in path.parents), None)
    if shared is None or shared == shared.parent or shared in Path.home().parents:
        return path.name
    return Path(os.path.relpath(path, folder)).as_posix()
