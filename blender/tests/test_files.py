"""Which objects go to which files, and what an export must leave alone."""

import os
from pathlib import Path
from typing import Any

import bpy
import pytest
from support import add, array, bounds, export, exported, link, module, read_classic


def test_the_selection_brings_its_instances() -> None:
    props = bpy.data.collections.new("Props")
    props.objects.link(add(name="Source"))
    empty = link("Instance")
    empty.instance_type, empty.instance_collection, empty.location = "COLLECTION", props, (5, 0, 0)
    assert bounds(exported(select_only=True)) == [[-1, -1, -1], [1, 1, 1]]
    bpy.data.objects["Source"].select_set(False)
    empty.select_set(True)
    assert bounds(exported(select_only=True)) == [[4, -1, -1], [6, 1, 1]]


@pytest.mark.parametrize(
    ("origin", "expected"),
    [("OBJECT", [[0, -1, -1], [4, 1, 1]]), ("CENTER", [[-2, -1, -1], [2, 1, 1]]), ("WORLD", [[1, 2, -3], [5, 4, -1]])],
)
def test_a_file_for_each_object(origin: str, expected: list[list[float]]) -> None:
    add("plane", name="Floor")
    crate = add(name="Crate", location=(1, 2, 3))
    crate.scale.x = 2
    for vertex in crate.data.vertices:
        vertex.co.x += 1
    export(per_object=True, origin=origin)
    assert sorted(os.listdir()) == ["Crate.cmf", "Floor.cmf"]
    assert bounds(read_classic("Crate.cmf")) == expected
    assert len(read_classic("Floor.cmf")) == 6


def test_file_names_are_safe_distinct_and_steady() -> None:
    names = {
        "../up": "_._up",
        "a_b": "a_b",
        "a/b": "a_b_3",
        "a:b": "a_b_4",
        "a_b_2": "a_b_2",
        "Rock": "Rock",
        "rock": "rock_2",
        "Rock.001": "Rock.001",
        "NUL": "_NUL",
        "com1.x": "_com1.x",
        "end.": "end_",
        "-rf": "_rf",
        "line\nend": "line_end",
        "e\u0301": "e\u0301",
        "\u00e9": "\u00e9_2",
    }
    for x, name in enumerate(names):
        add(name=name, location=(x + 1, 0, 0))
    os.mkdir("all")
    export("all", per_object=True, origin="WORLD")
    assert len(os.listdir("all")) == len(names)
    assert [bounds(read_classic(f"all/{stem}.cmf"))[0][0] for stem in names.values()] == list(range(len(names)))
    bpy.ops.export_scene.bob(filepath="./", per_object=True, select_only=True, file_format="IBO")
    assert sorted(os.listdir()) == ["all", "\u00e9_2.ibo"]


def test_long_names_fit_a_file_system() -> None:
    stems = module("file_names").file_names(["\u65e5" * 84 + end for end in "ab"]).values()
    assert len(set(stems)) == 2
    assert all(len(f"{stem}.cmf".encode()) <= 255 for stem in stems)


def test_a_collection_exporter_writes_beside_the_blend_file() -> None:
    add(location=(9, 0, 0))
    level, inner = bpy.data.collections.new("Level"), bpy.data.collections.new("Inner")
    bpy.context.scene.collection.children.link(level)
    level.children.link(inner)
    link("Deep", add(location=(9, 9, 0)).data, inner)
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("level.blend"))
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Level"]
    bpy.ops.collection.exporter_add(name="IO_FH_cmf")
    (exporter,) = level.exporters
    exporter.export_properties.scale = 2
    (exporter if hasattr(exporter, "filepath") else exporter.export_properties).filepath = "//level.cmf"
    bpy.ops.collection.export_all()
    assert bounds(read_classic("level.cmf")) == [[-2, -2, -2], [2, 2, 2]]


def state() -> list[Any]:
    data = bpy.data
    return [
        bpy.context.mode,
        bpy.context.object,
        bpy.context.scene.frame_current,
        [len(blocks) for blocks in (data.objects, data.meshes, data.materials, data.scenes, data.collections)],
        [(each.name, each.select_get(), each.matrix_world.copy(), len(each.modifiers)) for each in data.objects],
        [(array(mesh.vertices, "co").tolist(), len(mesh.polygons), mesh.attributes.keys()) for mesh in data.meshes],
    ]


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT", "SCULPT", "WEIGHT_PAINT"])
def test_the_scene_the_selection_and_the_mode_stay(mode: str) -> None:
    bpy.ops.object.text_add()
    add("monkey", location=(1, 2, 3)).modifiers.new("", "SUBSURF")
    bpy.ops.object.mode_set(mode=mode)
    bpy.context.view_layer.update()
    before = state()
    export(write_tangents=True)
    export(pack=True, per_object=True, select_only=True)
    assert state() == before


def assert_refused(message: str, path: str = "old.cmf", operator: str = "cmf", **settings: Any) -> None:
    """From a script, an error that an operator reports is raised with this prefix, and without a traceback."""
    old = Path("old.h" if operator == "bob" else "old.cmf")
    old.write_text("precious")
    with pytest.raises(RuntimeError, match=f"^Error: .*{message}") as raised:
        getattr(bpy.ops.export_scene, operator)(filepath=path, **settings)
    assert "Traceback" not in str(raised.value)
    assert "--" not in str(raised.value)
    assert os.listdir() == [old.name]
    assert old.read_text() == "precious"


def test_nothing_to_export() -> None:
    assert_refused("Nothing to export: the scene")
    add().select_set(False)
    assert_refused("Nothing to export: the selection", select_only=True)
    assert_refused('no collection "Gone"', collection="Gone")


def test_a_place_that_cannot_be_written() -> None:
    add()
    assert_refused("missing", "missing/out.cmf")
    assert_refused("old.cmf", "old.cmf/out.cmf")
    assert_refused("is a folder", ".")
    assert_refused("No file name", "")


def test_a_position_that_is_not_a_number_names_its_object() -> None:
    add()
    add(name="Broken").data.vertices[0].co.x = float("nan")
    assert_refused("Broken.*not a finite number")


def test_a_header_that_a_person_wrote_is_kept() -> None:
    add()
    assert_refused("did not write it; choose another name$", "old.h", "bob")
    assert_refused("Array Name must", "new.h", "bob", array_name="a b")


def test_an_error_calls_an_option_by_its_label() -> None:
    add().data.vertices[0].co.x = 1e35
    assert_refused("or Scale takes a position past", scale=1e6)
    export()
    with pytest.raises(RuntimeError, match="or Scale takes a position past"):
        bpy.ops.import_scene.cmf(filepath="out.cmf", scale=1e-6)


def test_every_option_that_has_a_label_is_a_property() -> None:
    exporters = (bpy.ops.export_scene.cmf, bpy.ops.export_scene.bob)
    properties = {each.identifier for exporter in exporters for each in exporter.get_rna_type().properties}
    assert set(module("panel").OPTIONS.values()) <= properties


def test_a_library_for_another_platform(monkeypatch: pytest.MonkeyPatch) -> None:
    add()
    library = module("library")
    foreign = Path(library.__file__).with_name("foreign.so")
    foreign.write_bytes(b"MZ" + bytes(4094))
    monkeypatch.setattr(library, "FILE_NAME", foreign.name)
    library.load.cache_clear()
    assert_refused("Cannot load libcmf.*this platform")
    with pytest.raises(RuntimeError, match=r"^Error: Cannot load libcmf"):
        bpy.ops.import_scene.cmf(filepath="old.cmf")
