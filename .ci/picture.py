"""Checks every pixel that examples/egl/draw.c drew of an example: picture.py house|tree PICTURE.ppm."""

import sys
from pathlib import Path

SIZE = 256
HEADER = f"P6\n{SIZE} {SIZE}\n255\n".encode()
BACKGROUND = (0, 0, 0)
# Each material's colour times its normal's Z, in sRGB.
WALL = (231, 231, 203)
ROOF = (198, 105, 75)
# The pixels of tree.png from the top. A dot is magenta with no alpha, and must be cut out.
TREE = ["...gg...", "..gggg..", ".grgggg.", "..gggg..", ".ggggyg.", "gggggggg", "...bb...", "...bbb.."]
PALETTE = {".": BACKGROUND, "g": (40, 150, 60), "r": (220, 40, 40), "y": (250, 220, 60), "b": (120, 80, 40)}


def house(x: float, y: float) -> tuple[int, int, int]:
    """A 2 by 1 wall, and a roof as high above it."""
    if abs(x) < 1 and -1 < y < 0:
        return WALL
    return ROOF if 0 <= y < 1 - abs(x) else BACKGROUND


def tree(x: float, y: float) -> tuple[int, int, int]:
    return PALETTE[TREE[int(4 - 4 * y)][int(4 + 4 * x)]] if max(abs(x), abs(y)) < 1 else BACKGROUND


def expected(column: float, row: float) -> tuple[int, int, int]:
    """The model fills 80% of the picture."""
    return {"house": house, "tree": tree}[sys.argv[1]]((column / SIZE * 2 - 1) / 0.8, (1 - row / SIZE * 2) / 0.8)


def is_right(pixel: bytes, column: int, row: int) -> bool:
    """A pixel on an edge may have the colour of either side."""
    colors = {expected(column + right, row + down) for right in (0, 1) for down in (0, 1)}
    return any(all(abs(a - b) <= 3 for a, b in zip(pixel, color, strict=True)) for color in colors)


pixels = Path(sys.argv[2]).read_bytes().removeprefix(HEADER)
wrong = sum(not is_right(pixels[3 * at : 3 * at + 3], at % SIZE, at // SIZE) for at in range(SIZE * SIZE))
if wrong:
    sys.exit(f"{wrong} pixels of the {sys.argv[1]} are wrong")
