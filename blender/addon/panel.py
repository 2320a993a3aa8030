"""The pieces that the operators' panels are made of."""

from typing import Any

import bpy


def section(layout: bpy.types.UILayout, title: str) -> bpy.types.UILayout | None:
    """The body of a section that folds, or None while it is folded."""
    header, body = layout.panel(f"CMF_{title}")
    header.label(text=title)
    return body


def row(body: bpy.types.UILayout, operator: Any, name: str, enabled: bool = True) -> None:
    line = body.row()
    line.enabled = enabled
    line.prop(operator, name)
