"""Makes the files in this folder: one scene with every feature of a material, as glTF, FBX and OBJ.

Run it with the Python that has Blender's `bpy`. Each material is on a triangle of the same name.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy

HERE = Path(__file__).resolve().parent


class Surface:
    """A triangle with a material of its own."""

    def __init__(self, name: str, values: dict[str, Any]) -> None:
        self.material = bpy.data.materials.new(name)
        self.material.use_backface_culling = True
        self.tree = self.material.node_tree
        self.inputs = self.tree.nodes["Principled BSDF"].inputs
        for key, value in values.items():
            self.inputs[key].default_value = value

        mesh, x = bpy.data.meshes.new(name), 2 * len(bpy.data.objects)
        mesh.from_pydata([(x, 0, 0), (x + 1, 0, 0), (x, 1, 0)], [], [(0, 1, 2)])
        mesh.uv_layers.new(name="Paint").data.foreach_set("uv", [0, 0, 1, 0, 0, 1])
        mesh.uv_layers.new(name="Light").data.foreach_set("uv", [0.5, 0.5, 0.75, 0.5, 0.5, 0.75])
        mesh.materials.append(self.material)
        bpy.context.collection.objects.link(bpy.data.objects.new(name, mesh))

    def node(self, kind: str, inputs: dict[str | int, Any], **settings: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for key, value in settings.items():
            setattr(node, key, value)
        for socket, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[socket])
            else:
                node.inputs[socket].default_value = value
        return node

    def image(self, name: str, mapping: dict[str | int, Any] | None = None, **settings: Any) -> Any:
        """The outputs of an image, which `mapping` places."""
        inputs: dict[str | int, Any] = {}
        if mapping:
            inputs[0] = self.node("Mapping", {0: self.node("TexCoord", {}).outputs["UV"], **mapping}).outputs[0]
        return self.node("TexImage", inputs, image=bpy.data.images[name], **settings).outputs

    def connect(self, name: str, output: Any) -> None:
        self.tree.links.new(output, self.inputs[name])


def save_image(name: str, color: tuple[float, float, float, float], space: str) -> None:
    image = bpy.data.images.new(name, 1, 1, alpha=color[3] < 1)
    image.colorspace_settings.name = space
    image.pixels = color
    image.filepath_raw = str(HERE / f"{name}.png")
    image.save()


def build() -> None:
    save_image("paint", (0.8, 0.4, 0.2, 1), "sRGB")
    save_image("leaf", (0.2, 0.8, 0.2, 0.6), "sRGB")
    save_image("normal", (0.5, 0.5, 1, 1), "Non-Color")
    save_image("grey", (0.4, 0.4, 0.4, 1), "Non-Color")

    Surface("Glass", {"Base Color": (0.25, 0.5, 0.75, 1), "Alpha": 0.25, "Metallic": 0.75, "Roughness": 0.25})
    Surface("Lamp", {"Emission Color": (1, 0.5, 0.25, 1), "Emission Strength": 4})
    Surface("Varnish", {"Coat Weight": 1})

    tiles = Surface("Tiles", {})
    mapping: dict[str | int, Any] = {"Location": (0.25, 0.5, 0), "Scale": (4, 2, 1)}
    tiles.connect("Base Color", tiles.image("paint", mapping)["Color"])
    bumps = tiles.image("normal", mapping)["Color"]
    tiles.connect("Normal", tiles.node("NormalMap", {"Color": bumps, "Strength": 0.5}).outputs[0])

    turned = Surface("Turned", {})
    mapping["Rotation"] = (0, 0, 0.5)
    turned.connect("Base Color", turned.image("paint", mapping, extension="EXTEND", interpolation="Closest")["Color"])

    steel = Surface("Steel", {})
    steel.connect("Metallic", steel.image("grey")["Color"])
    steel.connect("Roughness", steel.image("grey")["Color"])

    screen = Surface("Screen", {"Emission Strength": 2})
    screen.connect("Emission Color", screen.image("paint")["Color"])

    decal = Surface("Decal", {})
    outputs = decal.image("leaf")
    decal.connect("Base Color", outputs["Color"])
    decal.connect("Alpha", outputs["Alpha"])

    leaf = Surface("Leaf", {})
    leaf.material.use_backface_culling = False
    outputs = leaf.image("leaf")
    leaf.connect("Base Color", outputs["Color"])
    leaf.connect("Alpha", leaf.node("Math", {0: outputs["Alpha"]}, operation="ROUND").outputs[0])

    # The glTF exporter looks for occlusion in a group of this name.
    corner, group = Surface("Corner", {}), bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    shade = corner.image("grey")["Color"]
    corner.tree.links.new(corner.node("UVMap", {}, uv_map="Light").outputs[0], shade.node.inputs[0])
    corner.node("Group", {"Occlusion": shade}, node_tree=group)

    sign = Surface("Sign", {})
    sign.tree.links.new(sign.image("paint")["Color"], sign.tree.nodes["Material Output"].inputs["Surface"])


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
    bpy.ops.export_scene.gltf(filepath=str(HERE / "scene.glb"))
    bpy.ops.wm.obj_export(filepath=str(HERE / "scene.obj"), path_mode="STRIP")
    bpy.ops.wm.obj_export(filepath=str(HERE / "scene-pbr.obj"), path_mode="STRIP", export_pbr_extensions=True)
    # An FBX records the folder that it was written to.
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.export_scene.fbx(filepath=f"{folder}/scene.fbx", path_mode="COPY", embed_textures=True)
        shutil.copy(f"{folder}/scene.fbx", HERE)


if __name__ == "__main__":
    main()
