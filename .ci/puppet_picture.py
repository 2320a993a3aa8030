"""What examples/egl/play.c should show of the puppet, worked out from the generator's numbers with no help from CMF.

The puppet is flat, so a point is a complex number, and a turn multiplies it.
"""

import cmath
import math
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "examples"))
from puppet import CLIPS, IMAGE, JOINTS, PALETTE, PUPPET, STAR, STARS, Vertex

Color = tuple[int, int, int]
# Where it is, and its place in the image.
Corner = tuple[complex, complex]

FRAMES_A_SECOND = 30
# The stars are at the corners of the scene's bounds.
MIDDLE, HALF_SIDE = complex(0, 1.05), 1.2


def half_turn(clip: str, joint: str, seconds: float) -> complex:
    """The Z and W of a joint's quaternion."""
    angles = CLIPS[clip].get(joint, (0, 0))
    key, share = divmod(seconds % 1 * (len(angles) - 1), 1)
    return cmath.rect(1, math.radians(angles[int(key)] * (1 - share) + angles[int(key) + 1] * share) / 2)


def corners(seconds: float) -> list[Corner]:
    """From the back to the front. The walk fades into the wave from half a second to one and a half."""
    fade = min(max(seconds - 0.5, 0), 1)
    # A joint takes a point to `turn * point + move`.
    joints = {"": (1 + 0j, 0j)}
    for joint, (parent, rest) in JOINTS.items():
        mixed = half_turn("walk", joint, seconds) * (1 - fade) + half_turn("wave", joint, seconds) * fade
        (above, move), pivot = joints[parent], complex(*rest)
        turn = above * (mixed / abs(mixed)) ** 2
        joints[joint] = (turn, above * pivot + move - turn * pivot)

    def skinned(vertex: Vertex) -> complex:
        point = complex(*vertex.position[:2])
        return sum((joints[joint][0] * point + joints[joint][1]) * weight for joint, weight in vertex.weights.items())

    stars = [(complex(x + scale * at[0], y + at[1]), complex(*texel)) for x, y, scale in STARS for at, texel, _ in STAR]
    return stars + [(skinned(vertex), complex(*vertex.texel)) for vertex in PUPPET]


def area(a: complex, b: complex, c: complex) -> float:
    return ((b - a).conjugate() * (c - a)).imag


def draw(frame: int, size: int, fill: float) -> dict[tuple[int, int], Color]:
    """The colour at each pixel's top left corner, if anything is there. The scene takes a share `fill` of all."""
    scale, pixels = size / 2 * fill / HALF_SIDE, {}
    shown = [
        ((point - MIDDLE).conjugate() * scale + complex(size, size) / 2, texel)
        for point, texel in corners(frame / FRAMES_A_SECOND)
    ]
    for (a, in_a), (b, in_b), (c, in_c) in zip(shown[::3], shown[1::3], shown[2::3], strict=True):
        xs, ys = [int(point.real) for point in (a, b, c)], [int(point.imag) for point in (a, b, c)]
        for column, row in ((x, y) for x in range(min(xs), max(xs) + 1) for y in range(min(ys), max(ys) + 1)):
            at = complex(column, row)
            shares = [own / area(a, b, c) for own in (area(at, b, c), area(a, at, c), area(a, b, at))]
            texel = shares[0] * in_a + shares[1] * in_b + shares[2] * in_c
            if min(shares) > -1e-9 and (key := IMAGE[int(texel.imag)][int(texel.real)]) in PALETTE:
                pixels[column, row] = PALETTE[key]
    return pixels
