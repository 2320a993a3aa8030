"""Layouts, the original exporter's properties, and the BOB formats."""

import itertools
import re
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import pytest
from support import (
    NORMAL,
    POSITION,
    UV,
    add,
    array,
    assert_same_surface,
    export,
    exported,
    load,
    material,
    read_classic,
    read_v1,
)

ORIGINAL = ["write_indexes", "write_positions", "write_texcoords", "write_normals", "write_tangents", "write_colors"]


def test_every_mix_of_the_original_properties() -> None:
    add(location=(9, 0, 0))
    add().data.color_attributes.new("Color", "BYTE_COLOR", "CORNER")
    whole = exported(select_only=True)
    assert len(whole) == 36
    for values in itertools.product([False, True], repeat=len(ORIGINAL)):
        indexes, _, uvs, normals, tangents, colors = values
        path = export(select_only=True, **dict(zip(ORIGINAL, values, strict=True)))
        if indexes or tangents or colors:
            arrays = read_v1(path)
            wanted = {"positions": True, "uvs": uvs, "normals": normals, "tangents": tangents, "colors": colors}
            assert set(arrays) == {name for name in wanted if wanted[name]}
            for name, columns in (("positions", POSITION), ("uvs", UV), ("normals", NORMAL)):
                assert np.array_equal(arrays.get(name, whole[:, columns]), whole[:, columns])
        else:
            assert np.array_equal(read_classic(path), whole * ([1] * 3 + [uvs] * 2 + [normals] * 3))


def test_colors_go_to_version_1_if_a_script_asks_or_names_the_layout() -> None:
    add().data.color_attributes.new("Color", "BYTE_COLOR", "CORNER")
    assert "colors" not in read_v1(export(write_indexes=True))
    assert "colors" in read_v1(export(file_layout="V1"))
    assert len(exported(file_layout="CLASSIC", write_colors=True, write_tangents=True, lods=2)) == 36


def test_tangents_agree_with_blenders() -> None:
    monkey = add("monkey")
    bpy.ops.object.modifier_apply(modifier=monkey.modifiers.new("Triangles", "TRIANGULATE").name)
    monkey.data.shade_smooth()
    ours = read_v1(export(write_tangents=True, up="Z"))["tangents"]
    monkey.data.calc_tangents()
    theirs = array(monkey.data.loops, "tangent")
    # At one corner Blender finds none, and gives +X although that is along the normal.
    found = np.abs((theirs * array(monkey.data.corner_normals, "vector")).sum(axis=1)) < 0.5
    assert found.mean() > 0.99
    assert np.abs(ours - theirs)[found].max() < 0.01


def test_a_mesh_without_uvs_is_exported_without_tangents() -> None:
    add(calc_uvs=False)
    assert set(read_v1(export(write_tangents=True))) == {"positions", "normals"}


@pytest.mark.parametrize("layout", ["CLASSIC", "V1", "V2"])
def test_compression_shrinks_and_loses_nothing(layout: str) -> None:
    add("uv_sphere")
    stored, compressed = (
        export("stored.cmf", file_layout=layout),
        export("small.cmf", file_layout=layout, compress=True),
    )
    assert compressed.stat().st_size < 0.8 * stored.stat().st_size
    load(stored)
    expected = exported()
    load(compressed)
    assert_same_surface(exported(), expected, 1e-3)


def test_packing_follows_its_precision() -> None:
    add("uv_sphere").data.shade_smooth()
    source = exported()[:, POSITION]
    files = {bits: export(f"{bits}.cmf", pack=True, position_bits=bits) for bits in (8, 14)}
    assert files[14].stat().st_size < Path("out.cmf").stat().st_size / 10
    for coarser in ({"uv_bits": 4}, {"normal_bits": 3}):
        assert export(pack=True, **coarser).read_bytes() != files[14].read_bytes()
    for bits, path in files.items():
        load(path)
        error = max(np.abs(source - position).max(axis=1).min() for position in exported()[:, POSITION])
        assert 0.1 < error / (2 / 2**bits) < 0.51


def test_a_small_object_in_a_large_level_survives_packing(capfd: pytest.CaptureFixture[str]) -> None:
    add("plane", name="Ground", size=2000)
    add("ico_sphere", name="Marble", radius=0.05, location=(3, 4, 5))
    source = exported(select_only=True)[:, POSITION]

    export("coarse.cmf", pack=True, position_bits=14)
    said = capfd.readouterr().out
    assert "Position Bits is too low for Marble. Raise it" in said
    assert "too small to keep" in said

    path = export(pack=True)
    said = capfd.readouterr().out
    assert re.search("positions in (1[5-9]|2[0-4]) bits", said)
    assert "too low" not in said
    ground, _ = load(path)
    ground.select_set(False)
    marble = exported(select_only=True)[:, POSITION]
    assert len(marble) == len(source)
    assert max(np.abs(source - position).max(axis=1).min() for position in marble) < 0.005


def test_the_report_says_what_the_layout_does_not_hold(capfd: pytest.CaptureFixture[str]) -> None:
    add("plane")
    mesh = add().data
    mesh.materials.append(material("Oak"))
    mesh.uv_layers.new()
    mesh.color_attributes.new("Color", "BYTE_COLOR", "CORNER")
    for layout, ending in (
        ("CLASSIC", "does not hold: parts, materials, a second UV map, colors"),
        ("V1", "does not hold: parts, materials, a second UV map"),
        ("V2", " kB"),
    ):
        export(file_layout=layout)
        assert f"{ending}\n" in capfd.readouterr().out


def test_levels_of_detail_are_added_and_import_takes_the_finest() -> None:
    add("ico_sphere", subdivisions=4, calc_uvs=False).data.shade_smooth()
    plain, detailed = export("plain.cmf", file_layout="V2"), export("levels.cmf", lods=2)
    # Two levels have about 640 and 320 triangles, of three 16-bit indices.
    assert detailed.stat().st_size - plain.stat().st_size == pytest.approx(6 * 960, rel=0.2)
    assert len(load(detailed)[0].data.polygons) == 1280


def test_bob_ibo_and_header_hold_the_same_corners() -> None:
    add("monkey", location=(1, 2, 3))
    expected = exported()
    for name in ("out.bob", "out.ibo", "out.h"):
        assert bpy.ops.export_scene.bob(filepath=name, array_name="monkey") == {"FINISHED"}

    words = np.fromfile("out.bob", "<u4")
    *arrays, indices = np.split(words[4:], np.cumsum(words[:3]) // 4)
    columns = [values.view("<f4").reshape(-1, (3, 2, 3)[k])[indices[k::3]] for k, values in enumerate(arrays)]
    assert np.array_equal(np.hstack(columns), expected)

    interleaved = expected[:, [0, 1, 2, 3, 5, 6, 7, 4]].ravel()
    assert np.array_equal(np.fromfile("out.ibo", "<f4"), interleaved)
    body = Path("out.h").read_text().split("float monkey[] = {")[1]
    assert np.array_equal(np.array(re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?", body), "f4"), interleaved)


@pytest.mark.parametrize(
    ("preset", "same_as"),
    [
        ("Classic", {}),
        ("Classic_Compressed", {"compress": True}),
        ("Columbus_Engine", {"write_tangents": True}),
        ("Fastest_to_Load", {"file_layout": "V2"}),
        ("Smallest_File", {"pack": True}),
    ],
)
def test_presets(preset: str, same_as: dict[str, Any]) -> None:
    add()
    folders = bpy.utils.preset_paths("operator/export_scene.cmf")
    (script,) = (path for folder in folders for path in Path(folder).glob(f"{preset}.py"))
    # It has to undo what another preset left.
    settings = bpy.context.window_manager.operator_properties_last("export_scene.cmf")
    settings.pack = settings.compress = True
    with bpy.context.temp_override(active_operator=settings):
        exec(script.read_text(), {})
    values = {name: getattr(settings, name) for name in settings.keys()}  # noqa: SIM118
    for name in values:
        settings.property_unset(name)
    assert export("preset.cmf", **values).read_bytes() == export(**same_as).read_bytes()
