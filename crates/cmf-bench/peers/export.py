"""export.py MODEL.obj KIND OUTPUT: has Blender save a model in an exchange format, as its users would."""

import sys

import bpy

model, kind, output = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.wm.obj_import(filepath=model)
if kind == "FBX":
    bpy.ops.export_scene.fbx(filepath=output)
elif kind == "GLB":
    bpy.ops.export_scene.gltf(filepath=output)
elif kind.endswith("PLY"):
    bpy.ops.wm.ply_export(filepath=output, export_normals=True, ascii_format=kind.startswith("text"))
else:
    bpy.ops.wm.stl_export(filepath=output, ascii_format=kind.startswith("text"))
