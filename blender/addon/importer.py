"""File > Import > Columbus Model Format, and drag and drop."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from .axes import Axes
from .building import build_mesh
from .library import CmfError
from .panel import option_labels, row, section
from .parts import read_parts
from .progress import progress
from .shading import Shading

FROM_BLENDER = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}
HAS_FIXED_NORMALS = bpy.app.version >= (4, 5)


class ImportCmf(ImportHelper, Axes, bpy.types.Operator):
    """Import Columbus Model Format and BOB files"""

    bl_idname = "import_scene.cmf"
    bl_label = "Import CMF"
    bl_options = {"UNDO", "PRESET"}

    filter_glob: StringProperty(default="*.cmf;*.bob;*.ibo", options={"HIDDEN", "SKIP_PRESET"})
    # A path kept from the last import would be taken for a drop.
    filepath: StringProperty(subtype="FILE_PATH", options=FROM_BLENDER)
    directory: StringProperty(subtype="DIR_PATH", options=FROM_BLENDER)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=FROM_BLENDER)
    fixed_normals: BoolProperty(
        name="Fixed Normals",
        description="Import faster, with exact normals that do not turn when the mesh is edited. Needs Blender 4.5",
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return set(self.invoke_popup(context))

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        if body := section(self.layout, "Geometry"):
            row(body, self, "fixed_normals", HAS_FIXED_NORMALS)
        self.draw_axes(self.layout)

    def execute(self, context: bpy.types.Context) -> set[str]:
        folder = (
            Path(bpy.path.abspath(self.directory)) if self.directory else Path(bpy.path.abspath(self.filepath)).parent
        )
        paths = [folder / file.name for file in self.files if file.name] or [Path(bpy.path.abspath(self.filepath))]
        edits = self.edits(context.scene, exporting=False)
        objects = []
        with progress(context) as show_progress:
            for number, path in enumerate(paths):
                try:
                    parts = read_parts(path, edits, option_labels(self))
                except CmfError as error:
                    self.report({"ERROR"}, str(error))
                    continue
                shading = Shading(path.absolute().parent)
                for done, part in enumerate(parts):
                    show_progress((number + done / len(parts)) / len(paths))
                    name = part.name or path.stem.encode(errors="replace").decode()
                    mesh = build_mesh(part, name, self.fixed_normals and HAS_FIXED_NORMALS)
                    if part.material:
                        mesh.materials.append(shading.material(part.material))
                    objects.append(bpy.data.objects.new(name, mesh))
        if not objects:
            return {"CANCELLED"}
        add_selected(context, objects)
        return {"FINISHED"}


def add_selected(context: bpy.types.Context, objects: list[bpy.types.Object]) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    view_layer = context.view_layer
    for selected in list(view_layer.objects.selected):
        selected.select_set(False)
    # A linked or overridden collection takes no new objects.
    collection = context.collection
    if collection.library or collection.override_library:
        collection = context.scene.collection
    for new in objects:
        collection.objects.link(new)
    # Selecting brings the view layer up to date, which is slow if it is done after each link.
    for new in objects:
        new.select_set(True)
    view_layer.objects.active = objects[0]
