"""Loading libcmf, and turning its failures into exceptions."""

import ctypes
import functools
import platform
from pathlib import Path
from typing import Any, TypeVar

from .cmf_h import CMF_ERROR_PROTECTED, CMF_OK, FUNCTIONS

FILE_NAME = {"Windows": "cmf.dll", "Darwin": "libcmf.dylib"}.get(platform.system(), "libcmf.so")

Struct = TypeVar("Struct", bound=ctypes.Structure)


class CmfError(Exception):
    """A failure whose message is for the artist."""


@functools.cache
def load() -> ctypes.CDLL:
    """Loads at first use, when an operator is there to report a failure."""
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name(FILE_NAME)))
        for name, (result, *parameters) in FUNCTIONS.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        system = f"{platform.system()} {platform.machine()}"
        raise CmfError(
            f"Cannot load libcmf. Install the add-on's build for this platform, {system} ({error})"
        ) from error
    return library


def call(name: str, *arguments: Any) -> None:
    status = getattr(load(), name)(*arguments)
    if status != CMF_OK:
        message = load().CMF_GetError().decode(errors="replace")
        # The library names options as the cmf command does.
        if status == CMF_ERROR_PROTECTED:
            message = message.removesuffix(", or use --force")
        raise CmfError(message.replace("--name must", "Array Name must"))


def growable(kind: type[Struct], **values: Any) -> Struct:
    """A struct that begins with its own size."""
    return kind(StructSize=ctypes.sizeof(kind), **values)
