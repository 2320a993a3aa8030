"""Imported meshes are the exported ones, connected and valid."""

import os
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
import pytest
from support import add, array, assert_same_surface, export, exported, link, load, obj_export

KINDS: dict[str, dict[str, Any]] = {
    "classic.cmf": {},
    "classic-zstd.cmf": {"compress": True},
    "v1.cmf": {"file_layout": "V1"},
    "v1-zstd.cmf": {"file_layout": "V1", "compress": True},
    "v2.cmf": {"file_layout": "V2"},
    "packed.cmf": {"pack": True, "normal_bits": 12},
    "model.bob": {},
    "model.ibo": {},
}


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("name", KINDS)
def test_every_layout_comes_back_closed_with_its_uvs_and_normals(name: str, smooth: bool) -> None:
    torus = add("torus", location=(1, 2, 3), rotation=(0.4, 0.2, 0), major_segments=12, minor_segments=8)
    if smooth:
        torus.data.shade_smooth()
    expected = obj_export()
    (bpy.ops.export_scene.cmf if name.endswith("cmf") else bpy.ops.export_scene.bob)(filepath=name, **KINDS[name])
    (imported,) = load(name)
    assert_same_surface(obj_export(), expected, 5e-3)
    assert imported.data.has_custom_normals
    assert not imported.data.validate()
    assert len(imported.data.vertices) == 96
    bpy.ops.object.mode_set(mode="EDIT")
    assert all(edge.is_contiguous for edge in bmesh.from_edit_mesh(imported.data).edges)


def test_normals_turn_with_the_faces_when_edited() -> None:
    add("plane")
    (plane,) = load(export())
    for vertex in plane.data.vertices:
        vertex.co = (vertex.co.x, 0, vertex.co.y)
    assert np.allclose(array(plane.data.corner_normals, "vector"), (0, -1, 0), atol=1e-3)


@pytest.mark.parametrize("smooth", [False, True])
def test_fixed_normals_are_exact_where_blender_has_them(smooth: bool) -> None:
    sphere = add("uv_sphere")
    if smooth:
        sphere.data.shade_smooth()
    expected = exported()
    load("out.cmf", fixed_normals=True)
    assert np.abs(exported() - expected).max() < (1e-6 if bpy.app.version >= (4, 5) else 0.02)


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_the_settings_of_an_export_undo_it(up: str) -> None:
    add("monkey", location=(1, 2, 3))
    bpy.context.scene.unit_settings.scale_length = 0.25
    expected = obj_export()
    settings = {"up": up, "left_handed": True, "flip_v": True, "scale": 100}
    load(export(**settings), **settings)
    assert_same_surface(obj_export(), expected, 0.02)


@pytest.mark.parametrize("is_told", [False, True])
def test_version_2_says_which_way_is_up(is_told: bool) -> None:
    add("monkey", location=(1, 2, 3))
    expected = obj_export()
    settings = {"up": "Z", "left_handed": True, "flip_v": True}
    load(export(file_layout="V2", **settings), **(settings if is_told else {}))
    assert_same_surface(obj_export(), expected, 0.02)


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_both_uv_maps_and_colors(domain: str) -> None:
    mesh = add().data
    mesh.uv_layers.new(name="Rendered").active_render = True
    points = array(mesh.vertices, "co")
    at_corners = points[[corner.vertex_index for corner in mesh.loops]]
    mesh.uv_layers["Rendered"].uv.foreach_set("vector", at_corners[:, :2].ravel())
    mesh.uv_layers["UVMap"].uv.foreach_set("vector", at_corners[:, 1:].ravel())
    colors = np.abs(points + 1) / 2 if domain == "POINT" else np.abs(array(mesh.corner_normals, "vector"))
    layer = mesh.color_attributes.new("Paint", "FLOAT_COLOR", domain)
    layer.data.foreach_set("color", np.c_[colors, np.full(len(colors), 0.5)].ravel())

    mesh = load(export(file_layout="V2"))[0].data
    points = array(mesh.vertices, "co")
    at_corners = points[[corner.vertex_index for corner in mesh.loops]]
    assert mesh.uv_layers[0].active_render
    assert np.array_equal(array(mesh.uv_layers[0].uv, "vector"), at_corners[:, :2])
    assert np.array_equal(array(mesh.uv_layers[1].uv, "vector"), at_corners[:, 1:])
    layer = mesh.color_attributes.active_color
    colors = np.abs(points + 1) / 2 if domain == "POINT" else np.abs(array(mesh.corner_normals, "vector"))
    assert layer.domain == domain
    assert np.allclose(array(layer.data, "color"), np.c_[colors, np.full(len(colors), 0.5)], atol=5e-3)


def test_two_sided_and_collapsed_triangles_survive_as_a_valid_mesh() -> None:
    mesh = bpy.data.meshes.new("Leaf")
    square = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    mesh.from_pydata(square * 3, [], [(0, 1, 2), (0, 2, 3), (6, 5, 4), (7, 6, 4), (8, 0, 9)])
    link("Leaf", mesh)
    expected = exported()
    mesh = load("out.cmf")[0].data
    assert not mesh.validate()
    assert (len(mesh.polygons), len(mesh.vertices), len(mesh.uv_layers)) == (5, 9, 0)
    assert np.allclose(exported()[:12], expected[:12], atol=1e-3)


def test_dropped_files_join_the_active_collection_selected() -> None:
    old = add(name="Old")
    names = ["caf\u00e9 table.cmf", "chair.cmf"]
    for name in names:
        export(name)
    room = bpy.data.collections.new("Room")
    bpy.context.scene.collection.children.link(room)
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Room"]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.import_scene.cmf(directory=os.getcwd(), files=[{"name": name} for name in names])
    assert sorted(room.objects.keys()) == ["caf\u00e9 table", "chair"]
    assert set(bpy.context.selected_objects) == set(room.objects)
    assert old.mode == "OBJECT"


def test_a_hidden_collection_takes_an_import() -> None:
    add()
    export()
    bpy.context.scene.collection.children.link(bpy.data.collections.new("Attic"))
    attic = bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Attic"]
    attic.hide_viewport = True
    assert len(load("out.cmf")) == 1


def test_a_damaged_or_missing_file_is_named_and_adds_nothing() -> None:
    add()
    Path("cut.cmf").write_bytes(export().read_bytes()[:-5])
    for name in ("cut.cmf", "gone.cmf"):
        with pytest.raises(RuntimeError, match=f"^Error: .*{name}"):
            bpy.ops.import_scene.cmf(filepath=name)
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (1, 1)


@pytest.mark.skipif("CMF_CORPUS" not in os.environ, reason="needs real files")
def test_real_files_give_valid_meshes_with_all_their_triangles() -> None:
    corpus = Path(os.environ["CMF_CORPUS"], "corpus")
    heading, *lines = (line.split("\t") for line in (corpus / "expected.tsv").read_text().splitlines())
    rows = [dict(zip(heading, line, strict=False)) for line in lines if line[0].startswith("cmf/") and "ok" in line]
    assert rows
    for row in rows:
        meshes = [each.data for each in load(corpus / row[heading[0]])]
        assert not any(mesh.validate() for mesh in meshes)
        assert sum(len(mesh.polygons) for mesh in meshes) == int(row["triangles"])
        assert sum(face.area for mesh in meshes for face in mesh.polygons) == pytest.approx(float(row["area"]), 0.02)
