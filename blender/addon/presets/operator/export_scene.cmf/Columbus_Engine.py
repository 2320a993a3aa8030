import bpy

op = bpy.context.active_operator
op.file_layout = "V1"
op.pack = False
op.compress = False
op.write_tangents = True
