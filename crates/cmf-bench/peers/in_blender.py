"""Times one operator in a fresh Blender: in_blender.py ZIP SCENE OPERATOR FILE [NAME=VALUE...].

SCENE is a .blend file, or `-` for an empty scene. Prints the best time in seconds, and by how many bytes the first run
raised the peak memory. With the OPERATOR `make`, SCENE is a recipe instead, and FILE is the .blend file to save.
"""

import ast
import os
import sys
import tempfile
import time
from pathlib import Path

# Blender reads this when it is imported.
USER_FOLDER = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name

import bpy  # noqa: E402

SMALL_OBJECTS = 2000


def make(recipe: str, path: str) -> None:
    """A recipe is an OBJ file, or one of Blender's primitives for a scene of many objects, each with its own mesh."""
    if recipe.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=recipe)
    else:
        getattr(bpy.ops.mesh, f"primitive_{recipe}_add")()
        first = bpy.context.object
        for number in range(1, SMALL_OBJECTS):
            copy = first.copy()
            copy.data = first.data.copy()
            copy.location, copy.rotation_euler = (3 * (number % 50), 3 * (number // 50), 0), (number, number / 3, 0)
            bpy.context.collection.objects.link(copy)
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False)


def memory(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(field))


def run_once(scene: str, operator: str, path: str, settings: dict[str, object]) -> tuple[float, int]:
    """Each run opens the scene again, so that none finds the triangles or normals that another computed."""
    if scene == "-":
        bpy.ops.wm.read_homefile(use_empty=True)
    else:
        bpy.ops.wm.open_mainfile(filepath=scene)
        Path(path).unlink(missing_ok=True)
    bpy.context.evaluated_depsgraph_get()
    group, name = operator.split(".")
    Path("/proc/self/clear_refs").write_text("5")  # Starts the peak again.
    before, start = memory("VmRSS"), time.perf_counter()
    if getattr(getattr(bpy.ops, group), name)(filepath=path, **settings) != {"FINISHED"}:
        sys.exit(f"{operator} failed")
    return time.perf_counter() - start, memory("VmHWM") - before


def main(archive: str, scene: str, operator: str, path: str, *words: str) -> None:
    if operator == "make":
        bpy.ops.wm.read_homefile(use_empty=True)
        make(scene, path)
        return
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    settings = {name: ast.literal_eval(value) for name, value in (word.split("=") for word in words)}
    runs, start = list[tuple[float, int]](), time.perf_counter()
    while len(runs) < 2 or time.perf_counter() - start < 2:
        runs.append(run_once(scene, operator, path, settings))
    print("cost", min(runs)[0], runs[0][1], flush=True)


if __name__ == "__main__":
    with USER_FOLDER:
        main(*sys.argv[1:])
