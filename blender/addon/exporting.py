"""What the export operators share: which objects go to which files, and where they sit."""

import os
from ctypes import c_char_p, pointer
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from . import cmf_h, library
from .axes import Axes
from .cmf_h import CMF_Instance, CMF_WriteOptions, CMF_Written
from .file_names import file_names
from .geometry import Geometry
from .library import CmfError
from .materials import SlotTable
from .panel import option_labels, row, section
from .progress import Progress, progress
from .scene import sculpting_paused, visible_instances
from .summary import material_reports, summary

ORIGINS = [
    ("OBJECT", "Object", "Put the object's own origin at the origin of its file"),
    ("CENTER", "Bounds Center", "Put the middle of the object's bounding box at the origin of its file"),
    ("WORLD", "World", "Leave the object where it is in the scene"),
]


class Exporter(ExportHelper, Axes):
    """A subclass gives `write_options`, `extension` and `draw_format`."""

    collection: StringProperty(
        name="Collection",
        description="Export only this collection",
        options={"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"},
    )
    select_only: BoolProperty(name="Selection Only", description="Export only the selected objects and their instances")
    per_object: BoolProperty(
        name="File per Object",
        description="Write each object to a file of its name, in the chosen folder",
    )
    origin: EnumProperty(name="Origin", description="Where each object sits in its own file", items=ORIGINS)
    write_normals: BoolProperty(name="Normals", description="Write normals, custom ones included", default=True)
    write_texcoords: BoolProperty(
        name="UVs",
        description="Write the UV map that renders. Version 2 also holds a second one",
        default=True,
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.draw_format(self.layout)
        if body := section(self.layout, "Objects"):
            # A collection exporter is drawn in the Properties editor, and its collection is the choice.
            if context.area is None or context.area.type != "PROPERTIES":
                row(body, self, "select_only")
            row(body, self, "per_object")
            row(body, self, "origin", self.per_object)
        if body := section(self.layout, "Attributes"):
            self.draw_attributes(body)
        self.draw_axes(self.layout)

    def draw_attributes(self, body: bpy.types.UILayout) -> None:
        row(body, self, "write_normals")
        row(body, self, "write_texcoords")

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            with progress(context) as show_progress:
                written = self.export(context, show_progress)
        except CmfError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for kind, text in summary(written):
            self.report({kind}, text)
        return {"FINISHED"}

    def export(self, context: bpy.types.Context, show_progress: Progress) -> list[CMF_Written]:
        library.load()
        if not self.filepath:
            raise CmfError("No file name is given")
        target = bpy.path.abspath(self.filepath)
        is_folder = not os.path.basename(target) or os.path.isdir(target)
        if is_folder and not self.per_object:
            raise CmfError(f"{target} is a folder. Give the file a name")
        folder = Path(os.path.abspath(target if is_folder else os.path.dirname(target)))

        edits = self.edits(context.scene, exporting=True)
        edits.Center = self.per_object and self.origin == "CENTER"
        options = self.write_options(edits)
        options.Edits = pointer(edits)
        options.Omit |= 0 if self.write_normals else cmf_h.CMF_OMIT_NORMALS
        options.Omit |= 0 if self.write_texcoords else cmf_h.CMF_OMIT_UVS
        wants_tangents, wants_colors = bool(edits.Tangents), not options.Omit & cmf_h.CMF_OMIT_COLORS
        geometry = Geometry(uvs=self.write_texcoords or wants_tangents, colors=wants_colors)

        only, place = self.chosen_objects(context)
        slot_table = SlotTable(holds_materials=options.Layout == cmf_h.CMF_LAYOUT_V2)
        with sculpting_paused(context):
            found = visible_instances(context, only, geometry, slot_table, lambda done: show_progress(done / 2))
        if not found:
            raise CmfError(f"Nothing to export: {place} has no visible object with faces")
        folders = slot_table.images.folders(folder)
        options.ImageFolders, options.ImageFolderCount = (c_char_p * len(folders))(*folders), len(folders)

        files = (
            self.files_for_objects(found, folder)
            if self.per_object
            else {target: [each for own in found.values() for each in own]}
        )
        written = []
        for number, (path, instances) in enumerate(files.items()):
            show_progress((1 + number / len(files)) / 2)
            if wants_tangents:
                edits.Tangents = any(cmf_h.CMF_Mesh.from_address(each.Mesh).UVs.Values for each in instances)
                if not edits.Tangents:
                    self.report({"WARNING"}, f"{os.path.basename(path)} has no tangents, because it has no UVs")
            written.append(write(path, instances, options, option_labels(self)))
        for text in material_reports(slot_table.left_out, written):
            self.report({"WARNING"}, text)
        return written

    def chosen_objects(self, context: bpy.types.Context) -> tuple[set[bpy.types.Object] | None, str]:
        """The objects, or None for all, and what to call them."""
        if self.collection:
            collection = bpy.data.collections.get((self.collection, None)) or bpy.data.collections.get(self.collection)
            if collection is None:
                raise CmfError(f'There is no collection "{self.collection}"')
            return set(collection.all_objects), f'collection "{self.collection}"'
        if self.select_only:
            return set(context.view_layer.objects.selected), "the selection"
        return None, "the scene"

    def files_for_objects(self, found: dict[Any, list[CMF_Instance]], folder: Path) -> dict[str, list[CMF_Instance]]:
        # Every object takes part, so that a name does not depend on what is exported with it.
        names = file_names(each.name_full for each in bpy.data.objects)
        if self.origin == "OBJECT":
            for owner, instances in found.items():
                for axis, offset in enumerate(owner.matrix_world.translation):
                    for instance in instances:
                        instance.Transform[12 + axis] -= offset
        return {str(folder / (names[owner.name_full] + self.extension())): own for owner, own in found.items()}


def write(path: str, instances: list[CMF_Instance], options: CMF_WriteOptions, labels: dict[str, str]) -> CMF_Written:
    written = library.growable(CMF_Written)
    array = (CMF_Instance * len(instances)).from_buffer_copy(b"".join(instances))
    library.call("CMF_WriteInstances", os.fsencode(path), array, len(instances), options, written, labels=labels)
    return written
