"""File > Export > BOB."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty

from . import cmf_h
from .cmf_h import CMF_Edits, CMF_WriteOptions
from .exporting import Exporter
from .library import growable
from .panel import row, section

EXTENSIONS = {"BOB": ".bob", "IBO": ".ibo", "HEADER": ".h"}


class ExportBob(Exporter, bpy.types.Operator):
    """Export what is visible as BOB, as interleaved corners or as C source"""

    bl_idname = "export_scene.bob"
    bl_label = "Export BOB"
    bl_options = {"PRESET"}

    filter_glob: StringProperty(default="*.bob;*.ibo;*.h", options={"HIDDEN", "SKIP_PRESET"})
    file_format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=[
            ("BOB", "BOB (.bob)", "Positions, UVs and normals, each with its own indices"),
            ("IBO", "Interleaved (.ibo)", "Corners that are ready for a vertex buffer"),
            ("HEADER", "C Header (.h)", "The same corners as an array in C source"),
        ],
    )
    array_name: StringProperty(name="Array Name", description="The name of the array in a C header", default="obj")

    def chosen_format(self) -> str:
        """The format that is named, or else the one that the extension in a script's path stands for."""
        if self.properties.is_property_set("file_format"):
            return str(self.file_format)
        suffix = Path(self.filepath).suffix.lower()
        return next((name for name, extension in EXTENSIONS.items() if extension == suffix), "BOB")

    def extension(self) -> str:
        return EXTENSIONS[self.chosen_format()]

    @property
    def filename_ext(self) -> str:
        return self.extension()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.file_format = self.chosen_format()
        return set(Exporter.invoke(self, context, event))

    def write_options(self, _edits: CMF_Edits) -> CMF_WriteOptions:
        name = self.chosen_format()
        array_name = self.array_name.encode(errors="replace") if name == "HEADER" else None
        return growable(CMF_WriteOptions, Format=getattr(cmf_h, f"CMF_FORMAT_{name}"), ArrayName=array_name)

    def draw_format(self, layout: bpy.types.UILayout) -> None:
        if body := section(layout, "Format"):
            row(body, self, "file_format")
            row(body, self, "array_name", self.file_format == "HEADER")
