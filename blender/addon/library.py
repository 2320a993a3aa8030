"""Loading libcmf, and turning its failures into exceptions."""

import ctypes
import functools
import platform
from pathlib import Path
from typing import Any, TypeVar

from .cmf_h import CMF_OK, FUNCTIONS, CMF_OptionName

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


def call(name: str, *arguments: Any, labels: dict[str, str]) -> None:
    """`labels` has what the artist calls each option, by the library's flag for it."""
    if getattr(load(), name)(*arguments) != CMF_OK:
        names = [CMF_OptionName(flag.encode(), label.encode()) for flag, label in labels.items()]
        message = load().CMF_GetErrorWithNames((CMF_OptionName * len(names))(*names), len(names))
        raise CmfError(message.decode(errors="replace"))


def growable(kind: type[Struct], **values: Any) -> Struct:
    """A struct that begins with its own size."""
    return kind(StructSize=ctypes.sizeof(kind), **values)
