"""The axes and scale of a file. Importing with the settings of an export undoes them."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from .cmf_h import CMF_AXIS_Y, CMF_AXIS_Z, CMF_Edits
from .library import growable
from .panel import row, section


class Axes:
    up: EnumProperty(
        name="Up",
        description="The axis that points up in the file",
        items=[("Y", "+Y", "As in Columbus Engine, OpenGL, Godot and Unity"), ("Z", "+Z", "As in Blender and Unreal")],
    )
    left_handed: BoolProperty(
        name="Left-Handed",
        description="The file has its depth axis mirrored and clockwise front faces, as in Direct3D",
    )
    flip_v: BoolProperty(name="Flip V", description="The file has V = 0 at the top of the image")
    scale: FloatProperty(
        name="Scale",
        description="Units in the file for each meter, such as 100 for centimeters",
        default=1,
        min=1e-6,
        max=1e6,
        soft_min=0.01,
        soft_max=1000,
    )
    use_scene_unit: BoolProperty(
        name="Scene Unit",
        description="Take the scene's Unit Scale into account. Otherwise a Blender unit is a meter",
        default=True,
    )

    def edits(self, scene: bpy.types.Scene, *, exporting: bool) -> CMF_Edits:
        units = scene.unit_settings
        scale = self.scale * (units.scale_length if self.use_scene_unit and units.system != "NONE" else 1)
        up = CMF_AXIS_Y if self.up == "Y" else CMF_AXIS_Z
        edits = growable(CMF_Edits, LeftHanded=self.left_handed, FlipV=self.flip_v)
        edits.SourceUp, edits.Up, edits.Scale = (CMF_AXIS_Z, up, scale) if exporting else (up, CMF_AXIS_Z, 1 / scale)
        return edits

    def draw_axes(self, layout: bpy.types.UILayout) -> None:
        if body := section(layout, "Transform"):
            for name in ("up", "left_handed", "flip_v", "scale", "use_scene_unit"):
                row(body, self, name)
