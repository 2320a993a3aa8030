"""Where a material's images go, and how they come back."""

import os
import shutil
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import pytest
from support import add, export, load, material, principled

PIXELS = [1, 0, 0, 1, 0, 1, 0, 0.2, 0, 0, 1, 1, 0.4, 0.4, 0.4, 1]


def painted(pixels: list[float] = PIXELS, **settings: Any) -> Any:
    image = bpy.data.images.new("Paint", 2, 2, alpha=True, **settings)
    image.pixels = pixels
    return image


def saved(path: str, pixels: list[float] = PIXELS) -> Any:
    image = painted(pixels)
    image.filepath_raw = os.path.abspath(path)
    image.save()
    return image


def show(image: Any) -> None:
    source = material("Painted")
    node = source.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    source.node_tree.links.new(node.outputs[0], principled(source).inputs["Base Color"])
    add().data.materials.append(source)


def image_of(each: Any) -> Any:
    return principled(each.active_material).inputs["Base Color"].links[0].from_node.image


def test_files_are_copied_and_the_folder_can_be_shipped() -> None:
    os.mkdir("project")
    os.mkdir("out")
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("project/scene.blend"))
    paths = ["project/maps/oak.png", "downloads/elm.png", "library/elm.png", "out/own/ash.png"]
    for number, path in enumerate(paths):
        show(saved(path, [number / 5, 0, 0, 1] * 4))
    bpy.ops.file.make_paths_relative()
    data = export("out/a.cmf", file_layout="V2").read_bytes()
    assert not any(word in data for word in (os.getcwd().encode(), b"..", b"downloads", b"PNG"))

    shutil.move("out", "shipped")
    images = [image_of(each) for each in load("shipped/a.cmf")]
    copies = [Path(image.filepath).relative_to(Path("shipped").absolute()).as_posix() for image in images]
    assert copies[:2] + copies[3:] == ["maps/oak.png", "elm.png", "own/ash.png"]
    assert [image.pixels[0] for image in images] == pytest.approx([0, 0.2, 0.4, 0.6])


def test_a_packed_image_keeps_its_bytes_and_comes_back_packed() -> None:
    image = saved("oak.png")
    image.pack()
    original = Path("oak.png").read_bytes()
    os.remove("oak.png")
    for _ in range(2):
        show(image)
    assert export(pack=True).read_bytes().count(original) == 1
    assert os.listdir() == ["out.cmf"]
    first, second = map(image_of, load("out.cmf"))
    assert first == second
    assert first.packed_file.data == original
    assert first.pixels[:] == pytest.approx(PIXELS)


@pytest.mark.parametrize("is_float", [False, True])
def test_an_image_that_has_no_file_is_embedded_and_stays_as_it_is(is_float: bool) -> None:
    image = painted(float_buffer=is_float)
    show(image)
    export(file_layout="V2")
    assert (image.source, image.is_dirty, image.packed_file, len(bpy.data.images)) == ("GENERATED", True, None, 1)
    expected = PIXELS[:12] + [0.665 if is_float else 0.4] * 3 + [1]
    assert np.allclose(image_of(load("out.cmf")[0]).pixels[:], expected, atol=0.003)


def test_a_missing_image_is_reported_and_keeps_only_its_name(capfd: pytest.CaptureFixture[str]) -> None:
    image = saved("private/oak.png")
    shutil.rmtree("private")
    show(image)
    data = export(file_layout="V2").read_bytes()
    assert b"oak.png" in data
    assert b"private" not in data
    assert 'Image "oak.png": no such file' in capfd.readouterr().out


def test_a_layout_without_materials_copies_nothing() -> None:
    show(saved("maps/oak.png"))
    os.mkdir("out")
    export("out/a.cmf")
    assert os.listdir("out") == ["a.cmf"]
