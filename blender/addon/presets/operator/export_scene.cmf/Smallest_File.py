import bpy

op = bpy.context.active_operator
op.file_layout = "V2"
op.pack = True
op.position_bits = 0
op.uv_bits = 12
op.normal_bits = 8
op.lods = 0
