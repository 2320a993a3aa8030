"""Makes the files in this folder. Run it with the Python that has Blender's `bpy`; it also needs gltfpack.

`scene.*` is one scene in five formats, and `posed.*` a skinned and morphed mesh in two. Each `.tsv`
is what Blender itself has at every corner, in world space with +Y up: position, normal, UV, and the
tangent with its sign.
"""

import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

HERE = Path(__file__).parent
Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")


def place(item: Any, name: str, parent: Any, *transform: tuple[float, float, float]) -> Any:
    item.name, item.parent = name, parent
    item.location, item.rotation_euler, item.scale = transform
    return item


def paint(name: str, color: tuple[float, float, float, float], metallic: float, roughness: float) -> Any:
    material = bpy.data.materials.new(name)
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = color
    inputs["Metallic"].default_value = metallic
    inputs["Roughness"].default_value = roughness
    return material


def tilt_normals(mesh: Any) -> None:
    mesh.shade_smooth()
    tilted = [(vertex.normal + Vector((0.3, 0.0, 0.2))).normalized() for vertex in mesh.vertices]
    mesh.normals_split_custom_set_from_vertices(tilted)


def add_colors(mesh: Any) -> None:
    colors = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    mesh.color_attributes.active_color = colors
    mesh.color_attributes.render_color_index = 0
    for vertex in colors.data:
        vertex.color = (0.2, 0.4, 0.6, 1.0)


def build_scene() -> None:
    bpy.ops.object.empty_add()
    rig = place(bpy.context.object, "Rig", None, (1, 2, 3), (0.3, 0.2, 0.9), (1.5, 1.5, 1.5))

    bpy.ops.mesh.primitive_uv_sphere_add(segments=7, ring_count=4)
    ball = place(bpy.context.object, "Ball", rig, (2, 0, 0), (0.1, 0.5, 0), (1, 1, 1))
    tilt_normals(ball.data)
    for corner in ball.data.uv_layers[0].data:
        # Sheared, so that quads differ in their shorter diagonal, and mirrored about the equator.
        u, v = corner.uv
        v = abs(v - 0.5)
        corner.uv = (u + 0.2 * v * math.sin(9 * u), v)
    for corner in ball.data.uv_layers.new(name="Light").data:
        corner.uv = (0.25, 0.125)
    add_colors(ball.data)
    ball.data.materials.append(paint("Red", (0.8, 0.1, 0.05, 1), 0.25, 0.5))
    ball.data.materials.append(paint("Blue", (0.1, 0.2, 0.7, 1), 1.0, 0.75))
    for polygon in ball.data.polygons:
        polygon.material_index = int(polygon.center.z > 0)

    twin = place(ball.copy(), "Twin", rig, (-2, 0, 0), (0, 0, 0.4), (-0.5, 0.5, 0.5))
    bpy.context.collection.objects.link(twin)
    bpy.ops.mesh.primitive_cube_add()
    place(bpy.context.object, "Box", ball, (0, 3, 0), (0, 0, 0), (0.5, -1, 0.25))


def build_posed() -> None:
    bpy.ops.object.armature_add(location=(1, 0, 0))
    skeleton = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(location=(1, 0, 2))
    arm = bpy.context.object
    arm.name = "Arm"
    tilt_normals(arm.data)
    arm.shape_key_add(name="Basis")
    grown = arm.shape_key_add(name="Grown")
    for vertex in grown.data:
        vertex.co = 2 * vertex.co + Vector((0, 1, 0))
    grown.value = 0.5
    arm.vertex_groups.new(name="Bone").add(range(8), 1.0, "REPLACE")
    arm.modifiers.new("Skin", "ARMATURE").object = skeleton
    arm.parent, arm.location = skeleton, (0, 0, 2)
    bone = skeleton.pose.bones["Bone"]
    bone.rotation_mode, bone.rotation_euler = "XYZ", (0.7, 0.2, -0.4)


def write_corners(name: str) -> list[Any]:
    """Returns each object's mesh with its transform baked in, and a vertex for each corner."""
    rows, meshes = [], []
    graph = bpy.context.evaluated_depsgraph_get()
    for item in (item for item in bpy.data.objects if item.type == "MESH"):
        source, world = item.evaluated_get(graph).data, Y_UP @ item.matrix_world
        for_normals = world.to_3x3().inverted().transposed()
        order = -1 if world.is_negative else 1
        polygons = [list(polygon.loop_indices)[::order] for polygon in source.polygons]
        loops = [loop for polygon in polygons for loop in polygon]
        baked = bpy.data.meshes.new("baked")
        points = [world @ source.vertices[source.loops[loop].vertex_index].co for loop in loops]
        faces = [[loops.index(loop) for loop in polygon] for polygon in polygons]
        baked.from_pydata(points, [], faces, shade_flat=False)
        normals = [(for_normals @ source.corner_normals[loop].vector).normalized() for loop in loops]
        baked.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER").data.foreach_set(
            "vector", [x for normal in normals for x in normal]
        )
        uvs = [source.uv_layers[0].data[loop].uv for loop in loops]
        baked.uv_layers.new().data.foreach_set("uv", [x for uv in uvs for x in uv])
        baked.calc_tangents()
        meshes.append(baked)
        for loop, normal, uv in zip(baked.loops, normals, uvs, strict=True):
            numbers = [*baked.vertices[loop.vertex_index].co, *normal, *uv, *loop.tangent, loop.bitangent_sign]
            rows.append("\t".join(f"{number:.6f}" for number in numbers))
    (HERE / name).write_text("".join(f"{row}\n" for row in dict.fromkeys(rows)))
    return meshes


def write_ply(meshes: list[Any]) -> None:
    """Blender's PLY exporter averages hard normals and leaves mirrored objects inside out, so it gets them baked."""
    bpy.ops.object.select_all(action="DESELECT")
    items = [bpy.data.objects.new("baked", mesh) for mesh in meshes]
    for item in items:
        add_colors(item.data)
        bpy.context.collection.objects.link(item)
        item.select_set(True)
    bpy.ops.wm.ply_export(filepath=str(HERE / "scene.ply"), export_normals=True, export_selected_objects=True)
    bpy.data.batch_remove(items)


def pack() -> None:
    """gltfpack keeps UVs only for a texture, and quantises them through that texture's transform."""
    image = bpy.data.images.new("grain", 1, 1)
    bpy.data.objects["Box"].data.materials.append(bpy.data.materials["Red"])
    for material in bpy.data.materials:
        nodes = material.node_tree.nodes
        texture = nodes.new("ShaderNodeTexImage")
        texture.image = image
        material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    with tempfile.TemporaryDirectory() as folder:
        source = f"{folder}/textured.glb"
        bpy.ops.export_scene.gltf(filepath=source)
        for name, flags in [("default", []), ("cc", ["-cc"]), ("instanced", ["-cc", "-mi"])]:
            subprocess.run(["gltfpack", "-i", source, "-o", HERE / f"gltfpack-{name}.glb", *flags], check=True)


def main() -> None:
    scene, wm = bpy.ops.export_scene, bpy.ops.wm
    y_up = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build_scene()
    scene.fbx(filepath=str(HERE / "scene.fbx"))
    scene.fbx(filepath=str(HERE / "scene-tangents.fbx"), use_tspace=True)
    scene.gltf(filepath=str(HERE / "scene.glb"), export_tangents=True, export_vertex_color="ACTIVE")
    scene.gltf(filepath=str(HERE / "scene-draco.glb"), export_draco_mesh_compression_enable=True)
    wm.obj_export(filepath=str(HERE / "scene.obj"), export_pbr_extensions=True, **y_up)
    wm.stl_export(filepath=str(HERE / "scene.stl"), **y_up)
    write_ply(write_corners("scene.tsv"))
    pack()

    bpy.ops.wm.read_factory_settings(use_empty=True)
    build_posed()
    scene.fbx(filepath=str(HERE / "posed.fbx"), bake_anim=False, add_leaf_bones=False, use_mesh_modifiers=False)
    scene.gltf(filepath=str(HERE / "posed.glb"), export_rest_position_armature=False, export_current_frame=True)
    write_corners("posed.tsv")


if __name__ == "__main__":
    main()
