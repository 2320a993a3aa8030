"""A node material as libcmf's, as far as its Principled BSDF plainly says it."""

import math
from ctypes import pointer
from typing import Any

import bpy

from . import cmf_h
from .cmf_h import CMF_FullMaterial, CMF_Texture
from .images import Images
from .library import growable
from .nodes import Value, cut_out, source, source_node, trace, upstream

WRAPS = {"REPEAT": cmf_h.CMF_WRAP_REPEAT, "EXTEND": cmf_h.CMF_WRAP_CLAMP, "MIRROR": cmf_h.CMF_WRAP_MIRROR}
# Inputs that a file cannot hold, and that do nothing at 0.
UNHELD = ("Coat Weight", "Sheen Weight", "Subsurface Weight", "Transmission Weight", "Anisotropic")


def node_tree(material: bpy.types.Material) -> Any:
    # Blender 5 has no materials without nodes, and warns of the question.
    return material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None


class Description:
    """`result` is the material on a mesh whose file has these `uv_maps`, and `left_out` what it lacks."""

    def __init__(self, material: bpy.types.Material, uv_maps: tuple[str, ...], images: Images) -> None:
        self.uv_maps, self.images = uv_maps, images
        self.left_out: set[str] = set()
        self.result = growable(CMF_FullMaterial, Name=material.name.encode(errors="replace"), ExactZeros=True)
        self.result.DoubleSided = not material.use_backface_culling
        self.result.AlphaCutoff = 0.5
        self.result.EmissiveStrength = self.result.NormalScale = self.result.OcclusionStrength = 1

        tree = node_tree(material)
        output = tree and tree.get_output_node("EEVEE")
        shader = output and upstream(output.inputs["Surface"], "BSDF_PRINCIPLED")
        if output and (surface := source(output.inputs["Surface"])) and surface.node != shader:
            self.left_out.add(f"the {surface.node.bl_label} node")
        if output and source(output.inputs["Displacement"]):
            self.left_out.add("Displacement")
        if shader:
            self.read_shader(shader.inputs)
        else:
            self.result.BaseColor = material.diffuse_color[:]
            self.result.Metallic, self.result.Roughness = material.metallic, material.roughness
            self.result.AlphaMode = cmf_h.CMF_ALPHA_BLEND if material.diffuse_color[3] < 1 else cmf_h.CMF_ALPHA_OPAQUE

    def read_shader(self, inputs: Any) -> None:
        result = self.result
        color = trace(inputs["Base Color"], self.left_out)
        result.BaseColorTexture = self.texture(color)
        result.BaseColor = (*color.factor, self.read_alpha(inputs["Alpha"], color))
        metallic, roughness = (trace(inputs[name], self.left_out) for name in ("Metallic", "Roughness"))
        result.Metallic, result.MetallicTexture = metallic.factor[0], self.texture(metallic)
        result.Roughness, result.RoughnessTexture = roughness.factor[0], self.texture(roughness)
        if strength := self.number(inputs["Emission Strength"]):
            emission = trace(inputs["Emission Color"], self.left_out)
            result.Emissive, result.EmissiveStrength = emission.factor, strength
            result.EmissiveTexture = self.texture(emission)
        self.read_normal(inputs["Normal"])
        self.left_out.update(name for name in UNHELD if source(inputs[name]) or inputs[name].default_value)

    def read_alpha(self, socket: bpy.types.NodeSocket, color: Value) -> float:
        if cut := cut_out(socket):
            self.result.AlphaMode, (socket, self.result.AlphaCutoff) = cmf_h.CMF_ALPHA_MASK, cut
        alpha = trace(socket, self.left_out)
        if not cut and (alpha.node or alpha.factor[0] < 1 or upstream(socket, "VERTEX_COLOR")):
            self.result.AlphaMode = cmf_h.CMF_ALPHA_BLEND
        if (alpha.node, alpha.channel) != (color.node, cmf_h.CMF_CHANNEL_ALPHA):
            # A whole color in place of a number is grey.
            self.result.OpacityTexture = self.texture(alpha._replace(channel=alpha.channel or cmf_h.CMF_CHANNEL_RED))
        return alpha.factor[0]

    def read_normal(self, socket: bpy.types.NodeSocket) -> None:
        node, output = upstream(socket, "NORMAL_MAP"), source(socket)
        if output and (output.node != node or node.space != "TANGENT"):
            self.left_out.add(f"the {output.node.bl_label} node")
        if node and node.space == "TANGENT":
            self.result.NormalScale = self.number(node.inputs["Strength"])
            self.result.NormalTexture = self.texture(trace(node.inputs["Color"], self.left_out))

    def number(self, socket: bpy.types.NodeSocket) -> float:
        value = trace(socket, self.left_out)
        if value.node:
            self.left_out.add(f"the image for {socket.name}")
        return value.factor[0]

    def texture(self, value: Value) -> Any:
        """A pointer to it, or None."""
        node = value.node
        if not (node and node.image):
            return None
        if node.image.source not in ("FILE", "GENERATED"):
            self.left_out.add("UDIM tiles, movies and image sequences")
            return None
        if node.extension not in WRAPS:
            self.left_out.add("the Clip extension")
        if node.projection != "FLAT":
            self.left_out.add(f"the {node.projection.title()} projection")
        texture = growable(CMF_Texture, Channel=value.channel, **self.images.of(node.image))
        texture.WrapU = texture.WrapV = WRAPS.get(node.extension, cmf_h.CMF_WRAP_CLAMP)
        if node.interpolation == "Closest":
            texture.Magnify = texture.Minify = cmf_h.CMF_FILTER_NEAREST
        self.read_coordinates(node.inputs["Vector"], texture)
        return pointer(texture)

    def read_coordinates(self, socket: bpy.types.NodeSocket, texture: CMF_Texture) -> None:
        texture.Transform = (1, 0, 0, 1, 0, 0)
        if mapping := source_node(socket, "MAPPING"):
            socket, *settings = mapping.inputs
            location, rotation, scale = (each.default_value for each in settings)
            if mapping.vector_type != "POINT" or any(map(source, settings)) or any(rotation[:2]):
                self.left_out.add("the Mapping node")
            else:
                cos, sin = math.cos(rotation[2]), math.sin(rotation[2])
                texture.Transform = (cos * scale[0], sin * scale[0], -sin * scale[1], cos * scale[1], *location[:2])
        output = source(socket)
        if output and output.node.type == "UVMAP":
            name = output.node.uv_map
            texture.UVSet = name in self.uv_maps[1:]
            if name and name not in self.uv_maps:
                self.left_out.add(f'the UV map "{name}"')
        elif output and (output.node.type, output.name) != ("TEX_COORD", "UV"):
            self.left_out.add(f"coordinates from the {output.node.bl_label} node")
