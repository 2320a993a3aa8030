"""Blender's images as libcmf takes them: the path of a file, or bytes to embed."""

import ctypes
import os
import struct
import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .cmf_h import CMF_Image
from .library import growable


class Images:
    """Describes each image once, and owns the memory that the results point to."""

    def __init__(self) -> None:
        self.known: dict[bpy.types.Image, dict[str, Any]] = {}
        self.buffers: list[bytes] = []
        self.own_folders: set[Path] = set()

    def of(self, image: bpy.types.Image) -> dict[str, Any]:
        """The field of a texture that leads to the image."""
        if image not in self.known:
            if (image.source == "GENERATED" or image.is_dirty) and all(image.size):
                self.known[image] = self.embedded(image, png(image))
            elif image.packed_file:
                self.known[image] = self.embedded(image, image.packed_file.data)
            else:
                self.known[image] = self.file(image)
        return self.known[image]

    def embedded(self, image: bpy.types.Image, data: bytes) -> dict[str, Any]:
        self.buffers.append(data)
        address, name = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), image.name.encode(errors="replace")
        return {"Image": ctypes.pointer(growable(CMF_Image, Bytes=address, Size=len(data), Name=name))}

    def file(self, image: bpy.types.Image) -> dict[str, Any]:
        path = Path(os.path.abspath(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library)))
        if not os.path.isfile(path):
            # The whole path would only spell out the artist's folders.
            return {"Path": (path.name if image.filepath and path.name else image.name).encode(errors="replace")}
        self.own_folders.add(path.resolve().parent)
        return {"Path": str(path).encode(errors="replace")}

    def folders(self, output: Path) -> list[bytes]:
        """An image's copy has its path under the first of these that holds it."""
        project = [Path(bpy.data.filepath).parent] if bpy.data.filepath else []
        # Inner folders come first, so any other image keeps its name alone.
        return [os.fsencode(each) for each in (output, *project, *sorted(self.own_folders, reverse=True))]


def png(image: bpy.types.Image) -> bytes:
    """The pixels in 8 bits. Blender saves an image only to a file, and changes it in doing so."""
    width, height = image.size
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    values = values.clip(0, 1)
    if image.is_float and not image.colorspace_settings.is_data:
        linear = values[..., :3]
        linear[:] = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    # Each row starts with its filter, which is none.
    rows = np.insert((values[::-1] * 255).round().astype(np.uint8).reshape(height, -1), 0, 0, axis=1)
    header = struct.pack(">2I5B", width, height, 8, {1: 0, 2: 4, 3: 2, 4: 6}[image.channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
