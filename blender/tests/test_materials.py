"""Parts and materials, out to version 2 and back."""

import math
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


def node(source: Any, kind: str, into: Any, output: int | str = 0, **settings: Any) -> Any:
    made = source.node_tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(made, name, value)
    source.node_tree.links.new(made.outputs[output], into)
    return made


def stored(path: Path) -> Any:
    """The file's first material, as libcmf gives it."""
    edits = module("library").growable(module("cmf_h").CMF_Edits)
    return module("parts").read_parts(path, edits, {})[0].material


def round_trip() -> Any:
    """The exported material, which importing and exporting again must not change."""
    first = stored(export(file_layout="V2"))
    load("out.cmf")
    second = stored(export("again.cmf", file_layout="V2"))
    assert second._replace(textures=()) == first._replace(textures=())
    for (slot, ours), (same_slot, theirs) in zip(second.textures, first.textures, strict=True):
        assert (slot, ours._replace(transform=())) == (same_slot, theirs._replace(transform=()))
        assert ours.transform == pytest.approx(theirs.transform, abs=1e-6)
    return first


def test_values() -> None:
    source = material("Brass", (0.75, 0.5, 0.25, 1))
    inputs = principled(source).inputs
    add().data.materials.append(source)
    plain = stored(export(file_layout="V2"))
    assert (plain.alpha_mode, plain.double_sided, plain.emissive) == (0, True, (0, 0, 0))

    source.use_backface_culling = True
    inputs["Metallic"].default_value, inputs["Alpha"].default_value = 0.75, 0.5
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (1, 0.5, 0, 1), 4
    brass = round_trip()
    assert (brass.base_color, brass.metallic, brass.roughness) == ((0.75, 0.5, 0.25, 0.5), 0.75, 0.5)
    assert (brass.alpha_mode, brass.double_sided, brass.emissive, brass.emissive_strength) == (2, False, (1, 0.5, 0), 4)


def test_how_each_image_is_sampled(capfd: pytest.CaptureFixture[str]) -> None:
    source = material("Sign")
    inputs, images = principled(source).inputs, [bpy.data.images.new(name, 2, 2) for name in "abcd"]
    for number, image in enumerate(images):
        image.generated_color = (number / 4, 0, 0, 1)
    tint = node(source, "Mix", inputs["Base Color"], 2, data_type="RGBA", blend_type="MULTIPLY")
    tint.inputs[0].default_value, tint.inputs[7].default_value = 1, (1, 0.5, 0.25, 1)
    node(source, "TexImage", tint.inputs[6], image=images[0], extension="MIRROR", interpolation="Closest")
    bumps = node(source, "NormalMap", inputs["Normal"])
    bumps.inputs["Strength"].default_value = 0.25
    detail = node(source, "TexImage", bumps.inputs["Color"], image=images[1])
    mapping = node(source, "Mapping", detail.inputs["Vector"])
    for socket, value in zip(mapping.inputs[1:], [(0.5, 0.25, 0), (0, 0, math.pi / 2), (2, -3, 1)], strict=True):
        socket.default_value = value
    node(source, "TexCoord", mapping.inputs[0], "UV")
    half = node(source, "Math", inputs["Roughness"], operation="MULTIPLY")
    channels = node(source, "SeparateColor", half.inputs[0], "Red")
    rough = node(source, "TexImage", channels.inputs[0], image=images[2], extension="EXTEND")
    node(source, "UVMap", rough.inputs["Vector"], uv_map="Baked")
    node(source, "TexImage", inputs["Alpha"], image=images[3])
    mesh = add().data
    mesh.uv_layers.new(name="Baked")
    mesh.materials.append(source)

    sign = round_trip()
    assert (sign.base_color, sign.roughness, sign.normal_scale, sign.alpha_mode) == ((1, 0.5, 0.25, 1), 0.5, 0.25, 2)
    sampled = {
        slot: (each.image.name, each.uv_set, each.wrap, each.magnify, each.channel) for slot, each in sign.textures
    }
    assert sampled == {
        "BaseColor": ("a", 0, 2, 1, 1),
        "Normal": ("b", 0, 0, 0, 1),
        "Roughness": ("c", 1, 1, 0, 1),
        "Opacity": ("d", 0, 0, 0, 1),
    }
    assert dict(sign.textures)["Normal"].transform == pytest.approx((0, 2, 3, 0, 0.5, 0.25), abs=1e-6)
    assert [bpy.data.images[name].colorspace_settings.is_data for name in "abcd"] == [False, True, True, True]
    assert "Warning" not in capfd.readouterr().out


@pytest.mark.parametrize(("operation", "cutoff"), [("ROUND", 0.5), ("GREATER_THAN", 0.25)])
def test_a_cut_out(operation: str, cutoff: float) -> None:
    source = material("Leaf")
    inputs = principled(source).inputs
    image = node(source, "TexImage", inputs["Base Color"], image=bpy.data.images.new("leaf", 1, 1, alpha=True))
    clip = node(source, "Math", inputs["Alpha"], operation=operation)
    clip.inputs[1].default_value = 0.25
    source.node_tree.links.new(image.outputs["Alpha"], clip.inputs[0])
    add().data.materials.append(source)
    leaf = round_trip()
    assert (leaf.alpha_mode, leaf.alpha_cutoff, [slot for slot, _ in leaf.textures]) == (1, cutoff, ["BaseColor"])


def test_the_rest_is_reported(capfd: pytest.CaptureFixture[str]) -> None:
    source = material("Lacquer")
    inputs = principled(source).inputs
    inputs["Coat Weight"].default_value = 1
    node(source, "TexNoise", inputs["Roughness"])
    bump = node(source, "Bump", inputs["Normal"])
    node(source, "TexImage", bump.inputs["Height"], image=bpy.data.images.new("height", 1, 1))
    add().data.materials.append(source)
    assert stored(export(file_layout="V2")).textures == ()
    lacks = "Coat Weight, the Bump node, the Noise Texture node"
    assert f'Material "Lacquer" is exported without: {lacks}\n' in capfd.readouterr().out


def test_one_image_for_metalness_and_roughness_is_split_by_channel() -> None:
    source = material("Packed")
    image = bpy.data.images.new("packed", 1, 1)
    for name in ("Metallic", "Roughness"):
        node(source, "TexImage", principled(source).inputs[name], image=image)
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
