"""The export is what the artist sees."""

from typing import Any

import bmesh
import bpy
import numpy as np
import pytest
from support import (
    NORMAL,
    POSITION,
    UV,
    add,
    array,
    assert_like_obj,
    assert_same_surface,
    bounds,
    export,
    exported,
    face_normals,
    link,
    obj_export,
    read_v1,
    volume,
)


@pytest.mark.parametrize("smooth", [False, True])
def test_modifiers_and_the_transforms_of_parents(smooth: bool) -> None:
    monkey = add("monkey", location=(1, 2, 3), rotation=(0.3, 0.5, 0.7))
    monkey.scale = (1, 2, 0.5)
    monkey.modifiers.new("", "SUBSURF")
    if smooth:
        monkey.data.shade_smooth()
    monkey.parent = add(location=(5, 0, 0), rotation=(0, 0, 1))
    assert_like_obj(12 + 2 * 1968)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -2, 1), (-1, -1, -3)])
def test_mirrored_objects_face_out(scale: tuple[float, ...]) -> None:
    plain = add()
    mirrored = link("Mirrored", plain.data)
    mirrored.scale, mirrored.location = scale, (5, 0, 0)
    corners = exported()
    assert volume(corners) == pytest.approx(8 + 8 * abs(np.prod(scale)))
    assert ((face_normals(corners) * corners[::3, NORMAL]).sum(axis=1) > 0).all()
    assert_like_obj(24)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [[0, 2, -3], [2, 4, -1]]),
        ({"up": "Z"}, [[0, 1, 2], [2, 3, 4]]),
        ({"left_handed": True}, [[0, 2, 1], [2, 4, 3]]),
        ({"scale": 10}, [[0, 20, -30], [20, 40, -10]]),
    ],
)
def test_axes_and_scale(settings: dict[str, Any], expected: list[list[float]]) -> None:
    add(location=(1, 2, 3))
    assert bounds(exported(**settings)) == expected


def test_the_unit_scale_counts_unless_it_is_off() -> None:
    add(size=200)
    units = bpy.context.scene.unit_settings
    units.scale_length = 0.01
    assert bounds(exported())[1] == [1, 1, 1]
    assert bounds(exported(use_scene_unit=False))[1] == [100, 100, 100]
    units.system = "NONE"
    assert bounds(exported())[1] == [100, 100, 100]


def test_flip_v() -> None:
    add()
    assert np.allclose(exported(flip_v=True)[:, UV], exported()[:, UV] * [1, -1] + [0, 1])


def test_nested_collection_instances() -> None:
    inner, outer = bpy.data.collections.new("Inner"), bpy.data.collections.new("Outer")
    cube = add(location=(0, 0, 1))
    inner.objects.link(cube)
    bpy.context.scene.collection.objects.unlink(cube)
    for x, (shown, home) in enumerate([(inner, outer), (inner, outer), (outer, None), (outer, None)]):
        empty = link("Instance", collection=home)
        empty.instance_type, empty.instance_collection = "COLLECTION", shown
        empty.location, empty.scale = (3 * x * x, x, 0), (1, -1 if x % 2 else 1, 1)
    assert_like_obj(4 * 12)
    assert volume(exported()) == pytest.approx(4 * 8)


def test_particles_and_their_hidden_emitter() -> None:
    pebble, ground = add(), add("plane", size=20)
    pebble.hide_set(True)
    particles = ground.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
    particles.type, particles.count, particles.render_type, particles.instance_object = "HAIR", 7, "OBJECT", pebble
    assert_like_obj(2 + 7 * 12)
    ground.show_instancer_for_viewport = False
    assert len(exported()) == 3 * 7 * 12


def test_geometry_node_instances_of_two_meshes() -> None:
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, join = tree.nodes.new("GeometryNodeMeshLine"), tree.nodes.new("GeometryNodeJoinGeometry")
    for kind in ("GeometryNodeMeshCube", "GeometryNodeMeshIcoSphere"):
        scatter = tree.nodes.new("GeometryNodeInstanceOnPoints")
        tree.links.new(line.outputs[0], scatter.inputs["Points"])
        tree.links.new(tree.nodes.new(kind).outputs[0], scatter.inputs["Instance"])
        tree.links.new(scatter.outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    add(location=(1, 2, 3)).modifiers.new("", "NODES").node_group = tree
    assert_like_obj(10 * (12 + 20))


@pytest.mark.parametrize("kind", ["text", "curve", "surface", "metaball"])
def test_other_kinds_of_object_count_once_as_meshes(kind: str) -> None:
    {
        "text": bpy.ops.object.text_add,
        "curve": bpy.ops.curve.primitive_bezier_circle_add,
        "surface": bpy.ops.surface.primitive_nurbs_surface_sphere_add,
        "metaball": bpy.ops.object.metaball_add,
    }[kind](location=(1, 2, 3))
    if kind == "curve":
        bpy.context.object.data.bevel_depth = 0.1
    ours = exported()
    bpy.ops.object.convert(target="MESH")
    assert_same_surface(ours, obj_export())


def test_the_current_pose_and_shape_keys() -> None:
    bpy.ops.object.armature_add()
    rig, cube = bpy.context.object, add()
    cube.shape_key_add()
    key = cube.shape_key_add()
    key.data[0].co.z -= 2
    key.value = 0.5
    cube.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    cube.modifiers.new("", "ARMATURE").object = rig
    bone = rig.pose.bones[0]
    for frame, x in ((1, 0), (11, 10)):
        bone.location.x = x
        bone.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(11)
    assert bounds(exported()) == [[9, -2, -1], [11, 1, 1]]
    assert_like_obj()


@pytest.mark.parametrize("modifier", [None, "SUBSURF", "DISPLACE", "MIRROR"])
def test_edits_in_edit_mode(modifier: str | None) -> None:
    cube = add()
    link("Twin", cube.data).location.x = 5
    if modifier:
        cube.modifiers.new("", modifier).show_in_editmode = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.transform.translate(value=(0, 0, 4))
    ours = exported()
    assert bpy.context.mode == "EDIT_MESH"
    assert len(cube.data.vertices) == 8
    assert len(bmesh.from_edit_mesh(cube.data).verts) == 26
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_same_surface(ours, obj_export())


def test_multiresolution_detail_in_sculpt_mode() -> None:
    add().modifiers.new("Levels", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Levels")
    bpy.ops.object.mode_set(mode="SCULPT")
    assert len(exported()) == 3 * 48
    assert bpy.context.mode == "SCULPT"


def test_the_triangles_are_blenders_own() -> None:
    mesh = bpy.data.meshes.new("Concave and bent")
    points = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (2, 1, 0), (0, 4, 0), (0, 0, 3), (1, 0, 4), (1, 1, 3), (0, 1, 4)]
    mesh.from_pydata(points, [(0, 5)], [range(5), range(5, 9)])
    link("Shape", mesh)
    expected = np.array(points)[array(mesh.loop_triangles, "vertices").ravel()]
    assert np.array_equal(exported(up="Z")[:, POSITION], expected)


def test_custom_normals_and_sharp_edges() -> None:
    add("cylinder", location=(4, 0, 0))
    bpy.ops.object.shade_smooth_by_angle()
    sphere = add("ico_sphere", rotation=(1, 0, 0))
    sphere.data.shade_smooth()
    sphere.data.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * len(sphere.data.vertices))
    assert_like_obj()
    assert np.allclose(exported(select_only=True)[:, NORMAL], (0.6, 0.8 * np.cos(1), 0.8 * np.sin(1)), atol=0.02)


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
@pytest.mark.parametrize("kind", ["FLOAT_COLOR", "BYTE_COLOR"])
def test_the_colors_that_render_are_linear_and_others_are_white(domain: str, kind: str) -> None:
    add(location=(9, 0, 0))
    mesh = add().data
    mesh.color_attributes.new("Mask", "FLOAT_COLOR", "POINT")
    layer = mesh.color_attributes.new("Paint", kind, domain)
    mesh.color_attributes.default_color_name, mesh.color_attributes.active_color_name = "Paint", "Mask"
    for item, vertex in zip(
        layer.data, range(8) if domain == "POINT" else [c.vertex_index for c in mesh.loops], strict=True
    ):
        item.color = (*((np.array(mesh.vertices[vertex].co) + 1) / 4), 1)
    arrays = read_v1(export(write_colors=True, up="Z"))
    expected = np.where(arrays["positions"][:, :1] > 5, 1, (arrays["positions"] + 1) / 4)
    assert np.allclose(arrays["colors"][:, :3], expected, atol=0.01)


def test_hidden_objects_and_those_without_faces_stay_out() -> None:
    add(name="Seen")
    add(location=(9, 0, 0)).hide_set(True)
    add(location=(0, 9, 0)).hide_viewport = True
    add("circle", radius=9)
    bpy.ops.object.light_add()
    bpy.ops.curve.primitive_bezier_curve_add()
    link("Empty mesh", bpy.data.meshes.new("Empty"))
    assert bounds(exported()) == [[-1, -1, -1], [1, 1, 1]]
