"""The pieces that the operators' panels are made of."""

from typing import Any

import bpy

# The property for each option that libcmf can name in an error.
OPTIONS = {
    "--layout": "file_layout",
    "--compress": "compress",
    "--pack": "pack",
    "--position-bits": "position_bits",
    "--uv-bits": "uv_bits",
    "--normal-bits": "normal_bits",
    "--lods": "lods",
    "--tangents": "write_tangents",
    "--name": "array_name",
    "--scale": "scale",
}


def option_labels(operator: Any) -> dict[str, str]:
    """The labels of the options that an operator's panel has, by libcmf's flag for each."""
    properties = operator.properties.bl_rna.properties
    return {flag: properties[name].name for flag, name in OPTIONS.items() if name in properties}


def section(layout: bpy.types.UILayout, title: str) -> bpy.types.UILayout | None:
    """The body of a section that folds, or None while it is folded."""
    header, body = layout.panel(f"CMF_{title}")
    header.label(text=title)
    return body


def row(body: bpy.types.UILayout, operator: Any, name: str, enabled: bool = True) -> None:
    line = body.row()
    line.enabled = enabled
    line.prop(operator, name)
