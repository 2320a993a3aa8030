import bpy

op = bpy.context.active_operator
op.file_layout = "V2"
op.pack = False
op.compress = False
