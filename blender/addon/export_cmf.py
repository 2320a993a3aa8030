"""File > Export > Columbus Model Format."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from . import cmf_h
from .cmf_h import CMF_Edits, CMF_WriteOptions
from .exporting import Exporter
from .library import growable
from .panel import row, section

LAYOUTS = [
    ("CLASSIC", "Classic", "Plain triangles with UVs and normals, for loaders written for the original CMF"),
    ("V1", "Version 1", "Indexed, with tangents and colors. Columbus Engine loads it if it is not compressed"),
    ("V2", "Version 2", "Ready for the GPU, with parts, materials, two UV maps and levels of detail"),
]
LABELS = {name: label for name, label, _ in LAYOUTS}
SCRIPTS_ONLY = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}


class ExportCmf(Exporter, bpy.types.Operator):
    """Export what is visible as a Columbus Model Format file"""

    bl_idname = "export_scene.cmf"
    bl_label = "Export CMF"
    bl_options = {"PRESET"}

    filename_ext = ".cmf"
    filter_glob: StringProperty(default="*.cmf", options={"HIDDEN", "SKIP_PRESET"})

    # Not `layout`, which is the operator's panel.
    file_layout: EnumProperty(name="Layout", description="How the file is laid out", items=LAYOUTS)
    compress: BoolProperty(name="Compress", description="Make the file smaller without changing any value")
    pack: BoolProperty(
        name="Pack",
        description="Make the smallest file: version 2, compressed, with values rounded to the bits below",
    )
    position_bits: IntProperty(
        name="Position Bits",
        description="Precision across the longest side. 0 takes 14, or more where small things need them",
        min=0,
        max=24,
    )
    uv_bits: IntProperty(
        name="UV Bits",
        description="Precision across a texture. 12 is a pixel in 4096",
        default=12,
        min=2,
        max=24,
    )
    normal_bits: IntProperty(
        name="Normal Bits",
        description="Precision of normals and tangents. Raise it for mirror-like surfaces",
        default=8,
        min=2,
        max=16,
    )
    lods: IntProperty(
        name="Levels of Detail",
        description="Simplified copies to add to version 2, each with about half the triangles of the one before",
        min=0,
        max=16,
    )
    write_tangents: BoolProperty(
        name="Tangents",
        description="Write MikkTSpace tangents for normal maps. Needs UVs, and version 1 or 2",
    )
    write_colors: BoolProperty(
        name="Colors",
        description="Write the color attribute that renders. Needs version 1 or 2",
        default=True,
    )
    write_indexes: BoolProperty(name="Indexes", description="Choose version 1, which is indexed", options=SCRIPTS_ONLY)
    write_positions: BoolProperty(
        name="Positions",
        description="Positions are always written, because no loader takes a file without them",
        default=True,
        options=SCRIPTS_ONLY,
    )

    def asks_for(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name) and getattr(self, name))

    def chosen_layout(self) -> str:
        """The layout that is named, or else the first that holds what a script asks for."""
        if self.pack:
            return "V2"
        if self.properties.is_property_set("file_layout"):
            return str(self.file_layout)
        if self.lods:
            return "V2"
        return "V1" if any(map(self.asks_for, ("write_indexes", "write_tangents", "write_colors"))) else "CLASSIC"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        # From here on the panel names the layout, whatever else is ticked.
        self.file_layout = self.file_layout if self.pack else self.chosen_layout()
        return set(Exporter.invoke(self, context, event))

    def extension(self) -> str:
        return self.filename_ext

    def write_options(self, edits: CMF_Edits) -> CMF_WriteOptions:
        layout = self.chosen_layout()
        options = growable(CMF_WriteOptions, Format=cmf_h.CMF_FORMAT_CMF, Compress=self.compress or self.pack)
        options.Layout = getattr(cmf_h, f"CMF_LAYOUT_{layout}")
        options.Lods = self.lods if layout == "V2" else 0
        if self.pack:
            options.Quantize = True
            options.PositionBits, options.UVBits, options.NormalBits = (
                self.position_bits and max(self.position_bits, 2),
                self.uv_bits,
                self.normal_bits,
            )
        edits.Tangents = self.write_tangents and layout != "CLASSIC"
        # A script for the original exporter names no layout, and gets colours only if it asks.
        is_original_call = layout == "V1" and self.file_layout != "V1"
        if not (self.asks_for("write_colors") if is_original_call else self.write_colors):
            options.Omit |= cmf_h.CMF_OMIT_COLORS
        if not self.write_positions:
            self.report({"WARNING"}, "Positions are written all the same: no loader takes a file without them")
        return options

    def draw_format(self, layout: bpy.types.UILayout) -> None:
        if body := section(layout, "Format"):
            row(body, self, "file_layout", not self.pack)
            if self.chosen_layout() != self.file_layout:
                body.label(text=f"Saved as {LABELS[self.chosen_layout()]}", icon="INFO")
            row(body, self, "compress", not self.pack)
            if self.compress and self.chosen_layout() == "V1":
                body.label(text="Columbus Engine cannot load this", icon="ERROR")
            row(body, self, "pack")
            for name in ("position_bits", "uv_bits", "normal_bits"):
                row(body, self, name, self.pack)
            row(body, self, "lods", self.chosen_layout() == "V2")

    def draw_attributes(self, body: bpy.types.UILayout) -> None:
        Exporter.draw_attributes(self, body)
        for name in ("write_tangents", "write_colors"):
            row(body, self, name, self.chosen_layout() != "CLASSIC")
