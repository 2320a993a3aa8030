"""Parts and materials, out to version 2 and back."""

import os
from pathlib import Path
from typing import Any

import bpy
import pytest
from support import add, export, link, load, material, module, principled


def parts(objects: list[Any]) -> list[tuple[str, str, int]]:
    def slot(each: Any) -> str:
        return each.active_material.name if each.active_material else ""

    return sorted((each.name.split(".")[0], slot(each), len(each.data.polygons)) for each in objects)


def test_a_part_for_each_object_and_material() -> None:
    crate = add(name="Crate")
    for each in (material("Wood"), None, material("Unused"), material("Iron")):
        crate.data.materials.append(each)
    crate.data.polygons.foreach_set("material_index", [0, 3, 0, 1, 0, 9])
    painted = link("Painted", crate.data)
    painted.material_slots[0].link = "OBJECT"
    painted.material_slots[0].material = material("Paint")
    add("plane", name="Floor")
    assert parts(load(export(file_layout="V2"))) == [
        *[("Crate", "", 2), ("Crate", "Iron", 4), ("Crate", "Wood", 6)],
        ("Floor", "", 2),
        *[("Painted", "", 2), ("Painted", "Iron", 4), ("Painted", "Paint", 6)],
    ]
    assert sorted(bpy.data.materials.keys()) == ["Iron", "Paint", "Wood"]


def test_instances_share_a_part_under_the_name_of_their_maker() -> None:
    props, stone = bpy.data.collections.new("Props"), material("Stone")
    for kind in ("cube", "plane"):
        prop = add(kind)
        prop.data.materials.append(stone)
        props.objects.link(prop)
        bpy.context.scene.collection.objects.unlink(prop)
    empty = link("Pile")
    empty.instance_type, empty.instance_collection = "COLLECTION", props
    assert parts(load(export(file_layout="V2"))) == [("Pile", "Stone", 14)]


def test_values_and_textures() -> None:
    source = material("Brass", (0.8, 0.5, 0.25, 1))
    inputs, tree = principled(source).inputs, source.node_tree
    inputs["Metallic"].default_value, inputs["Alpha"].default_value = 0.75, 0.5
    bumps = tree.nodes.new("ShaderNodeNormalMap")
    tree.links.new(bumps.outputs[0], inputs["Normal"])
    for name, socket in (("bumps", bumps.inputs["Color"]), ("rough", inputs["Roughness"])):
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new(name, 1, 1)
        node.image.filepath_raw = os.path.abspath(f"textures/{name}.png")
        node.image.save()
        tree.links.new(node.outputs[0], socket)
    add().data.materials.append(source)
    os.mkdir("models")
    path = export("models/out.cmf", file_layout="V2")
    assert b"../textures/bumps.png" in path.read_bytes()
    assert os.getcwd().encode() not in path.read_bytes()

    inputs = principled(load(path)[0].active_material).inputs
    assert inputs["Base Color"].default_value[:3] == pytest.approx((0.8, 0.5, 0.25))
    assert [inputs[name].default_value for name in ("Metallic", "Roughness", "Alpha")] == [0.75, 1, 0.5]
    for name, socket in (
        ("bumps", inputs["Normal"].links[0].from_node.inputs["Color"]),
        ("rough", inputs["Roughness"]),
    ):
        image = socket.links[0].from_node.image
        assert Path(image.filepath).samefile(f"textures/{name}.png")
        assert image.colorspace_settings.is_data


def test_one_image_for_metalness_and_roughness_is_split_by_channel() -> None:
    source = material("Packed")
    node = source.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new("missing.png", 1, 1)
    for name in ("Metallic", "Roughness"):
        source.node_tree.links.new(node.outputs[0], principled(source).inputs[name])
    add().data.materials.append(source)
    for _ in range(2):
        inputs = principled(load(export(file_layout="V2"))[0].active_material).inputs
        assert [inputs[name].links[0].from_socket.name for name in ("Metallic", "Roughness")] == ["Blue", "Green"]


def test_a_material_without_a_principled_shader_gives_its_viewport_color() -> None:
    source = material("Toon")
    source.node_tree.nodes.remove(principled(source))
    source.diffuse_color = (0, 0.5, 1, 1)
    add().data.materials.append(source)
    assert load(export(file_layout="V2"))[0].active_material.diffuse_color[:] == (0, 0.5, 1, 1)


def test_a_texture_path_never_spells_out_the_artists_home(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOME", "/home/artist")
    image = bpy.data.images.new("Wood", 1, 1)
    image.filepath_raw = "/home/artist/game/art/wood.png"
    folders = ["/home/artist/game/models", "/home/shared", "/srv/game"]
    paths = [module("materials").image_path(image, Path(folder)) for folder in folders]
    assert paths == ["../art/wood.png", "wood.png", "wood.png"]
