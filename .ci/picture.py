"""Checks every pixel that examples/egl drew of an example: picture.py house|tree|puppet PICTURES.ppm.

picture.py large-tree IMAGE.tga writes the tree's image, too large to be pixel art.
"""

import struct
import sys
from collections.abc import Callable
from pathlib import Path

import puppet_picture
from puppet_picture import Color

SIZE = 256
# The share of the picture that the model fills.
FILL = 0.8
HEADER = f"P6\n{SIZE} {SIZE}\n255\n".encode()
BACKGROUND = (0, 0, 0)
# Each material's colour times its normal's Z, in sRGB.
WALL = (231, 231, 203)
ROOF = (198, 105, 75)
# The pixels of tree.png from the top. A dot is magenta with no alpha, and must be cut out.
TREE = ["...gg...", "..gggg..", ".grgggg.", "..gggg..", ".ggggyg.", "gggggggg", "...bb...", "...bbb.."]
PALETTE = {".": BACKGROUND, "g": (40, 150, 60), "r": (220, 40, 40), "y": (250, 220, 60), "b": (120, 80, 40)}


def house(x: float, y: float) -> Color:
    """A 2 by 1 wall, and a roof as high above it."""
    if abs(x) < 1 and -1 < y < 0:
        return WALL
    return ROOF if 0 <= y < 1 - abs(x) else BACKGROUND


def tree(x: float, y: float) -> Color:
    return PALETTE[TREE[int(4 - 4 * y)][int(4 + 4 * x)]] if max(abs(x), abs(y)) < 1 else BACKGROUND


def still(model: Callable[[float, float], Color]) -> Callable[[int, int], set[Color]]:
    """A pixel on an edge may have the colour of either side."""
    return lambda column, row: {
        model(((column + right) / SIZE * 2 - 1) / FILL, (1 - (row + down) / SIZE * 2) / FILL)
        for right in (0, 1)
        for down in (0, 1)
    }


def puppet(frame: int) -> Callable[[int, int], set[Color]]:
    """A pixel may have the colour at its middle, or at any of eight points along its edge."""
    drawn, halves = puppet_picture.draw(frame, 2 * SIZE, FILL), (0, 1, 2)
    return lambda column, row: {drawn.get((2 * column + x, 2 * row + y), BACKGROUND) for x in halves for y in halves}


def check(name: str, pixels: bytes, expected: Callable[[int, int], set[Color]]) -> None:
    def is_right(at: int) -> bool:
        pixel, colors = pixels[3 * at : 3 * at + 3], expected(at % SIZE, at // SIZE)
        return any(all(abs(a - b) <= 3 for a, b in zip(pixel, color, strict=True)) for color in colors)

    if wrong := sum(not is_right(at) for at in range(SIZE * SIZE)):
        sys.exit(f"{wrong} pixels of the {name} are wrong")


def large_tree(scale: int) -> bytes:
    pixel = {key: bytes([*color[::-1], 255]) for key, color in PALETTE.items()} | {".": bytes([255, 0, 255, 0])}
    header = struct.pack("<2xB9x2H2B", 2, 8 * scale, 8 * scale, 32, 0x28)
    return header + b"".join(b"".join(pixel[key] * scale for key in row) * scale for row in TREE)


if sys.argv[1] == "large-tree":
    Path(sys.argv[2]).write_bytes(large_tree(128))
    sys.exit()
pictures = Path(sys.argv[2]).read_bytes().split(HEADER)[1:]
if sys.argv[1] == "puppet":
    # The walk, two moments of the fade, and the wave.
    for frame in (7, 24, 35, 52):
        check(f"puppet's frame {frame}", pictures[frame], puppet(frame))
else:
    check(sys.argv[1], pictures[0], still({"house": house, "tree": tree}[sys.argv[1]]))
