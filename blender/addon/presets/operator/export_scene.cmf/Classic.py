import bpy

op = bpy.context.active_operator
op.file_layout = "CLASSIC"
op.pack = False
op.compress = False
