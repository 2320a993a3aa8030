"""Checks every pixel of the example house, drawn from the front by examples/egl/draw.c."""

import sys
from pathlib import Path

SIZE = 256
HEADER = f"P6\n{SIZE} {SIZE}\n255\n".encode()
# Each material's colour times its normal's Z.
WALL = (204, 204, 153)
ROOF = (144, 36, 18)


def expected(column: float, row: float) -> tuple[int, int, int]:
    """The house fills 80% of the picture: a 2 by 1 wall, and a roof as high above it."""
    x, y = (column / SIZE * 2 - 1) / 0.8, (1 - row / SIZE * 2) / 0.8
    if abs(x) < 1 and -1 < y < 0:
        return WALL
    return ROOF if 0 <= y < 1 - abs(x) else (0, 0, 0)


def is_right(pixel: bytes, column: int, row: int) -> bool:
    """A pixel on an edge may have the colour of either side."""
    colors = {expected(column + right, row + down) for right in (0, 1) for down in (0, 1)}
    return any(all(abs(a - b) <= 3 for a, b in zip(pixel, color, strict=True)) for color in colors)


pixels = Path(sys.argv[1]).read_bytes().removeprefix(HEADER)
wrong = sum(not is_right(pixels[3 * at : 3 * at + 3], at % SIZE, at // SIZE) for at in range(SIZE * SIZE))
if wrong:
    sys.exit(f"{wrong} pixels of the house are wrong")
