"""Installs the zip that CMF_BLENDER_ZIP names, as Install from Disk does, and gives each test an empty scene."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

# Blender reads this when it is imported.
USER_FOLDER = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name

import bpy  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def archive() -> Iterator[Path]:
    path = Path(os.environ["CMF_BLENDER_ZIP"]).resolve()
    bpy.ops.extensions.package_install_files(filepath=str(path), repo="user_default", enable_on_install=True)
    yield path
    USER_FOLDER.cleanup()


@pytest.fixture(autouse=True)
def empty_scene(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Tests run in a folder of their own, so they name files plainly."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    monkeypatch.chdir(tmp_path)
