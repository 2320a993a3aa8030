"""Blender's node materials from a file's. They are built so that exporting reads them back."""

import math
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.image_utils import load_image

from . import cmf_h
from .nodes import WHITE
from .parts import Embedded, Material, Texture
from .principled import WRAPS

EXTENSIONS = {wrap: name for name, wrap in WRAPS.items()}
COLUMN, ROW = 300, 320


class Shading:
    """Builds each material and embedded image of a file in `folder` once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.materials: dict[Material, bpy.types.Material] = {}
        self.images: dict[Embedded, bpy.types.Image] = {}

    def material(self, source: Material) -> bpy.types.Material:
        if source not in self.materials:
            made = self.materials[source] = bpy.data.materials.new(source.name or "Material")
            if made.node_tree is None:
                made.use_nodes = True
            made.diffuse_color, made.use_backface_culling = source.base_color, not source.double_sided
            if source.alpha_mode == cmf_h.CMF_ALPHA_BLEND:
                made.surface_render_method = "BLENDED"
            images = {texture.image: self.image(texture.image) for _, texture in source.textures}
            Tree(made.node_tree, source, images).build()
        return self.materials[source]

    def image(self, source: Embedded | str) -> bpy.types.Image:
        if isinstance(source, str):
            # A model must not send Blender to another drive or a network share.
            relative = Path(source).name if Path(source).anchor else source
            return load_image(str(self.folder / relative), place_holder=True, check_existing=True)
        if source not in self.images:
            image = self.images[source] = bpy.data.images.new(source.name or "Image", 1, 1)
            if source.data:
                image.pack(data=source.data, data_len=len(source.data))
                image.source = "FILE"
        return self.images[source]


class Tree:
    """Builds from the shader leftwards, with a row for each image."""

    def __init__(self, tree: bpy.types.NodeTree, source: Material, images: dict[Embedded | str, Any]) -> None:
        self.tree, self.source, self.images = tree, source, images
        self.textures = dict(source.textures)
        self.image_nodes: dict[Texture, bpy.types.Node] = {}
        self.row = 0

    def build(self) -> None:
        source = self.source
        inputs = next(node for node in self.tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
        if source.unlit:
            inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
            inputs["Emission Strength"].default_value = 1
        self.color(inputs["Emission Color" if source.unlit else "Base Color"], source.base_color[:3], "BaseColor")
        self.number(inputs["Metallic"], source.metallic, self.textures.get("Metallic"))
        self.number(inputs["Roughness"], source.roughness, self.textures.get("Roughness"))
        if source.alpha_mode != cmf_h.CMF_ALPHA_OPAQUE:
            self.alpha(inputs["Alpha"])
        if texture := self.textures.get("Normal"):
            self.row += 1
            node = self.feed(inputs["Normal"], "NormalMap", uv_map="UVMap2" if texture.uv_set else "")
            node.inputs["Strength"].default_value = source.normal_scale
            self.tree.links.new(self.image_node(texture, is_data=True).outputs["Color"], node.inputs["Color"])
        if any(source.emissive) and not source.unlit:
            inputs["Emission Strength"].default_value = source.emissive_strength
            self.color(inputs["Emission Color"], source.emissive, "Emissive")
        if texture := self.textures.get("Occlusion"):
            # The Principled BSDF has no input for it.
            self.row += 1
            node = self.image_node(texture, is_data=True)
            node.label = "" if any(output.is_linked for output in node.outputs) else "Occlusion"

    def color(self, socket: bpy.types.NodeSocket, factor: tuple[float, ...], slot: str) -> None:
        socket.default_value = (*factor, 1)
        if texture := self.textures.get(slot):
            self.row += 1
            if factor != WHITE:
                node = self.feed(socket, "Mix", data_type="RGBA", blend_type="MULTIPLY")
                amount, socket, other = (each for each in node.inputs if each.enabled)
                amount.default_value, other.default_value = 1, (*factor, 1)
            self.tree.links.new(self.image_node(texture, is_data=False).outputs["Color"], socket)

    def number(self, socket: bpy.types.NodeSocket, factor: float, texture: Texture | None) -> None:
        socket.default_value = factor
        if texture is None:
            return
        self.row += 1
        if factor != 1:
            socket = self.math(socket, "MULTIPLY", None, factor)
        is_alpha = texture.channel == cmf_h.CMF_CHANNEL_ALPHA
        if not is_alpha:
            socket = self.feed(socket, "SeparateColor", texture.channel - cmf_h.CMF_CHANNEL_RED).inputs[0]
        self.tree.links.new(self.image_node(texture, is_data=not is_alpha).outputs[int(is_alpha)], socket)

    def alpha(self, socket: bpy.types.NodeSocket) -> None:
        if self.source.alpha_mode == cmf_h.CMF_ALPHA_MASK:
            socket = self.math(self.math(socket, "SUBTRACT", 1, None), "LESS_THAN", None, self.source.alpha_cutoff)
        color = self.textures.get("BaseColor")
        texture = self.textures.get("Opacity") or (color and color._replace(channel=cmf_h.CMF_CHANNEL_ALPHA))
        self.number(socket, self.source.base_color[3], texture)

    def math(self, socket: bpy.types.NodeSocket, operation: str, first: float | None, second: float | None) -> Any:
        """Returns the input whose operand is None."""
        inputs = self.feed(socket, "Math", operation=operation).inputs
        inputs[0].default_value, inputs[1].default_value = first or 0, second or 0
        return inputs[0 if first is None else 1]

    def image_node(self, texture: Texture, *, is_data: bool) -> bpy.types.Node:
        image = self.images[texture.image]
        colors = (self.textures[slot].image for slot in ("BaseColor", "Emissive") if slot in self.textures)
        if is_data and texture.image not in colors:
            image.colorspace_settings.is_data = True
        # Slots that differ only in their channel share a node.
        texture = texture._replace(channel=cmf_h.CMF_CHANNEL_USUAL)
        if texture not in self.image_nodes:
            node = self.image_nodes[texture] = self.add("TexImage", -5 * COLUMN, image=image)
            node.extension = EXTENSIONS[texture.wrap]
            node.interpolation = "Closest" if texture.magnify == cmf_h.CMF_FILTER_NEAREST else "Linear"
            self.coordinates(node.inputs["Vector"], texture)
        return self.image_nodes[texture]

    def coordinates(self, socket: bpy.types.NodeSocket, texture: Texture) -> None:
        a, b, c, d, u, v = texture.transform
        if is_moved := texture.transform != (1, 0, 0, 1, 0, 0):
            socket, location, rotation, scale = self.feed(socket, "Mapping").inputs
            angle = math.atan2(b, a)
            location.default_value, rotation.default_value = (u, v, 0), (0, 0, angle)
            scale.default_value = (math.hypot(a, b), d * math.cos(angle) - c * math.sin(angle), 1)
        if is_moved or texture.uv_set:
            self.feed(socket, "UVMap", uv_map="UVMap2" if texture.uv_set else "")

    def feed(self, socket: bpy.types.NodeSocket, kind: str, output: int = 0, **settings: Any) -> bpy.types.Node:
        node = self.add(kind, socket.node.location.x - COLUMN, **settings)
        self.tree.links.new([each for each in node.outputs if each.enabled][output], socket)
        return node

    def add(self, kind: str, x: float, **settings: Any) -> bpy.types.Node:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        node.location = x, (2 - self.row) * ROW
        for name, value in settings.items():
            setattr(node, name, value)
        return node
