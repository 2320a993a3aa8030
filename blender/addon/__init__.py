"""Exports and imports CMF and BOB. The add-on moves arrays; libcmf knows the formats."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import poll_file_object_drop

from .export_bob import ExportBob
from .export_cmf import ExportCmf
from .importer import ImportCmf


class CmfFiles(bpy.types.FileHandler):
    """Drag and drop, and the entry in a collection's Exporters panel."""

    bl_idname = "IO_FH_cmf"
    bl_label = "Columbus Model Format"
    bl_import_operator = ImportCmf.bl_idname
    bl_export_operator = ExportCmf.bl_idname
    bl_file_extensions = ".cmf;.bob;.ibo"

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return bool(poll_file_object_drop(context))


def export_menu(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(ExportCmf.bl_idname, text="Columbus Model Format (.cmf)")
    menu.layout.operator(ExportBob.bl_idname, text="BOB (.bob/.ibo/.h)")


def import_menu(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(ImportCmf.bl_idname, text="Columbus Model Format (.cmf/.bob)")


FOLDER = str(Path(__file__).parent)
register_classes, unregister_classes = bpy.utils.register_classes_factory([ExportCmf, ExportBob, ImportCmf, CmfFiles])


def register() -> None:
    register_classes()
    bpy.utils.register_preset_path(FOLDER)
    bpy.types.TOPBAR_MT_file_export.append(export_menu)
    bpy.types.TOPBAR_MT_file_import.append(import_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(import_menu)
    bpy.types.TOPBAR_MT_file_export.remove(export_menu)
    bpy.utils.unregister_preset_path(FOLDER)
    unregister_classes()
