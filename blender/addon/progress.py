"""The progress that Blender shows at the mouse pointer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy

# Takes how much is done, from 0 to 1.
Progress = Callable[[float], None]


@contextmanager
def progress(context: bpy.types.Context) -> Iterator[Progress]:
    manager = context.window_manager
    shown = -1

    def show(done: float) -> None:
        nonlocal shown
        # Each update redraws the pointer.
        if (percent := int(100 * done)) != shown:
            shown = percent
            manager.progress_update(percent)

    manager.progress_begin(0, 100)
    try:
        yield show
    finally:
        manager.progress_end()
