"""Writes the extension's zip: package.py LIBRARY FOLDER [--platform NAME]. Prints the zip's path."""

import argparse
import platform
import tomllib
import zipfile
from pathlib import Path

ADDON = Path(__file__).resolve().parent / "addon"
REPOSITORY = ADDON.parents[1]
MANIFEST = "blender_manifest.toml"


def this_platform() -> str:
    """This machine, as Blender names it."""
    system, machine = platform.system().lower(), platform.machine().lower()
    names = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
    return f"{names.get(system, system)}-{names.get(machine, machine)}"


def package(library: Path, folder: Path, target: str) -> Path:
    version = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    files = {path.relative_to(ADDON).as_posix(): path.read_bytes() for path in sorted(ADDON.rglob("*.py"))}
    files |= {path.name: path.read_bytes() for path in [library, *sorted(REPOSITORY.glob("LICENSE-*"))]}
    files[MANIFEST] = f'version = "{version}"\nplatforms = ["{target}"]\n'.encode() + (ADDON / MANIFEST).read_bytes()

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"columbus_cmf-{version}-{target}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            # With no date, the same files give the same zip.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libcmf.so, libcmf.dylib or cmf.dll")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--platform", default=this_platform(), help="what the library is for, such as windows-x64")
    arguments = parser.parse_args()
    print(package(arguments.library, arguments.folder, arguments.platform))
