"""Panels, menus and progress. With no window, they draw into a stand-in that checks what it is given."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import bpy
import pytest
from support import PACKAGE, add, export, module

OPERATORS = {
    "export_scene.cmf": ("export_cmf", "ExportCmf"),
    "export_scene.bob": ("export_bob", "ExportBob"),
    "import_scene.cmf": ("importer", "ImportCmf"),
}


class Layout:
    """Takes only the calls and settings that Blender's UILayout has."""

    def __init__(self, drawn: dict[str, bool], folded: bool = False) -> None:
        self.__dict__.update(drawn=drawn, folded=folded, enabled=True)

    def __setattr__(self, name: str, value: bool) -> None:
        assert bpy.types.UILayout.bl_rna.properties[name].type == "BOOLEAN"
        assert isinstance(value, bool)
        self.__dict__[name] = value

    def __getattr__(self, name: str) -> Any:
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments: Any, **keywords: Any) -> Any:
            assert set(keywords) <= set(parameters.keys())
            if "icon" in keywords:
                assert keywords["icon"] in parameters["icon"].enum_items
            if name == "prop":
                assert arguments[1] in arguments[0].properties.bl_rna.properties
                self.drawn[arguments[1]] = self.enabled
            elif name in ("label", "operator"):
                self.drawn[keywords["text"]] = arguments[0] if arguments else True
            child = Layout(self.drawn, self.folded)
            return (child, None if self.folded else child) if name == "panel" else child

        return call


@contextmanager
def on_a_real_operator(name: str, action: Any) -> Iterator[Any]:
    """Yields the operator, which runs `action` in place of its work. Only Blender can make one."""
    kind = getattr(module(OPERATORS[name][0]), OPERATORS[name][1])
    group, verb = name.split(".")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kind, "execute", lambda self, _context: action(self, kind) or {"FINISHED"})
        yield getattr(getattr(bpy.ops, group), verb)


class WithLayout:
    """An operator whose `layout`, which Blender sets only in a window, is the stand-in."""

    def __init__(self, operator: Any, layout: Layout) -> None:
        self.operator, self.layout = operator, layout

    def __getattr__(self, name: str) -> Any:
        return getattr(self.operator, name)


def draw(name: str = "export_scene.cmf", area: str = "FILE_BROWSER", folded: bool = False, **settings: Any) -> Any:
    """Whether each property is enabled, and the labels."""
    drawn: dict[str, bool] = {}
    context = SimpleNamespace(area=SimpleNamespace(type=area))
    with on_a_real_operator(
        name, lambda self, kind: kind.draw(WithLayout(self, Layout(drawn, folded)), context)
    ) as run:
        run(**settings)
    return drawn


@pytest.mark.parametrize("name", OPERATORS)
def test_the_panel_shows_every_option_with_a_tooltip(name: str) -> None:
    group, verb = name.split(".")
    properties = getattr(getattr(bpy.ops, group), verb).get_rna_type().properties
    shown = [each for each in properties if not each.is_hidden and each.identifier not in ("rna_type", "filepath")]
    assert {each.identifier for each in shown} == {key for key in draw(name) if key in properties}
    assert all(each.description for each in shown)
    assert all(item.description for each in shown if each.type == "ENUM" for item in each.enum_items)
    assert not any(key in properties for key in draw(name, folded=True))


def test_an_option_is_enabled_exactly_when_it_changes_the_file() -> None:
    sphere = add("uv_sphere")
    sphere.data.shade_smooth()
    sphere.data.color_attributes.new("Color", "BYTE_COLOR", "POINT")
    changes = {"compress": True, "position_bits": 9, "uv_bits": 5, "normal_bits": 4, "lods": 1, "origin": "CENTER"}
    changes |= {"write_tangents": True, "write_colors": False, "write_normals": False, "write_texcoords": False}
    for layout, pack in itertools.product(["CLASSIC", "V1", "V2"], [False, True]):
        settings = {"file_layout": layout, "pack": pack}
        drawn, plain = draw(**settings), export(**settings).read_bytes()
        for name, value in changes.items():
            assert drawn[name] == (export(**settings, **{name: value}).read_bytes() != plain), (settings, name)


def test_notes_and_what_depends_on_the_place() -> None:
    assert "Columbus Engine cannot load this" in draw(file_layout="V1", compress=True)
    assert "Saved as Version 2" in draw(pack=True)
    assert "select_only" not in draw(area="PROPERTIES")
    assert draw(per_object=True)["origin"]
    assert draw("export_scene.bob", file_format="HEADER")["array_name"]


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("export_scene.cmf", {}, {"filepath": "untitled.cmf", "file_layout": "CLASSIC"}),
        ("export_scene.cmf", {"write_indexes": True}, {"file_layout": "V1"}),
        ("export_scene.bob", {}, {"filepath": "untitled.bob"}),
        ("export_scene.bob", {"filepath": "a.bob", "file_format": "HEADER"}, {"filepath": "a.h"}),
    ],
)
def test_the_file_browser_opens_with(name: str, settings: dict[str, Any], expected: dict[str, str]) -> None:
    opened: list[Any] = []
    context = SimpleNamespace(blend_data=bpy.data, window_manager=SimpleNamespace(fileselect_add=opened.append))

    def invoke(operator: Any, _kind: type) -> None:
        assert operator.invoke(context, None) == {"RUNNING_MODAL"}
        operator.check(context)
        assert all(getattr(opened[0], key).lower() == value.lower() for key, value in expected.items())

    with on_a_real_operator(name, invoke) as run:
        run(**settings)
    assert opened


def menu_entries() -> dict[str, Any]:
    drawn: dict[str, Any] = {}
    for menu in (bpy.types.TOPBAR_MT_file_export, bpy.types.TOPBAR_MT_file_import):
        for entry in menu.draw._draw_funcs:
            if entry.__module__ == PACKAGE:
                entry(SimpleNamespace(layout=Layout(drawn)), bpy.context)
    return drawn


def test_menu_entries_come_and_go_with_the_add_on() -> None:
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not menu_entries()
    assert not bpy.utils.preset_paths("operator/export_scene.cmf")
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    assert menu_entries()["Columbus Model Format (.cmf)"] == "export_scene.cmf"
    assert set(menu_entries().values()) == set(OPERATORS)


def test_files_can_be_dropped_on_the_viewport() -> None:
    handler = next(kind for kind in bpy.types.FileHandler.__subclasses__() if kind.__module__ == PACKAGE)
    assert handler.is_registered
    assert {".cmf", ".bob"} <= set(handler.bl_file_extensions.split(";"))
    assert handler.poll_drop(SimpleNamespace(area=SimpleNamespace(type="VIEW_3D")))
    assert not handler.poll_drop(SimpleNamespace(area=SimpleNamespace(type="CONSOLE")))


@pytest.mark.parametrize(("settings", "expected"), [({}, "browser"), ({"filepath": "dropped.cmf"}, "dialog")])
def test_import_asks_for_a_file_unless_one_is_dropped(settings: dict[str, str], expected: str) -> None:
    opened = []
    manager = SimpleNamespace(
        fileselect_add=lambda _operator: opened.append("browser"),
        invoke_props_dialog=lambda _operator, **_: opened.append("dialog") or {"RUNNING_MODAL"},
    )
    context = SimpleNamespace(window_manager=manager)
    with on_a_real_operator("import_scene.cmf", lambda self, _: self.invoke(context, None).clear()) as run:
        run(**settings)
        assert run.get_rna_type().properties["filepath"].is_skip_save
    assert opened == [expected]


def test_progress_only_advances(monkeypatch: pytest.MonkeyPatch) -> None:
    for _ in range(10):
        add()
    shown: list[Any] = []
    manager = SimpleNamespace(
        progress_begin=lambda *limits: shown.append(limits),
        progress_update=shown.append,
        progress_end=lambda: shown.append("end"),
    )
    context = SimpleNamespace(window_manager=manager)
    monkeypatch.setattr(module("exporting"), "progress", lambda _context: module("progress").progress(context))
    export(per_object=True)
    assert shown == [(0, 100), *sorted(set(shown[1:-1])), "end"]
    assert len(shown) == 22
