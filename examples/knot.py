"""Writes knot.obj and knot.mtl beside this file: a trefoil in three strands, joined by collars."""

import math
from pathlib import Path

Vector = tuple[float, ...]
# Where a ring lies along the knot, its radius, and how far its normals lean forward, in degrees.
Ring = tuple[float, float, float]

SIDES = 14
STRAND_RINGS = 39
RADIUS = 0.1
# Each material's linear colour, metalness and roughness.
MATERIALS = {
    "teal": ((0.02, 0.42, 0.45), 0.0, 0.35),
    "amber": ((0.85, 0.3, 0.03), 0.0, 0.35),
    "ivory": ((0.75, 0.71, 0.62), 0.0, 0.35),
    "brass": ((0.8, 0.56, 0.2), 1.0, 0.4),
}


def mix(a: Vector, times_a: float, b: Vector, times_b: float) -> Vector:
    return tuple(x * times_a + y * times_b for x, y in zip(a, b, strict=True))


def cross(a: Vector, b: Vector) -> Vector:
    product = [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]
    return tuple(x / math.hypot(*product) for x in product)


def curve(along: float) -> Vector:
    """The middle of the tube. The knot closes at 1."""
    t = along * math.tau
    x, y = math.sin(t) + 2.3 * math.sin(2 * t), math.cos(t) - 2.3 * math.cos(2 * t)
    return (0.18 * x, 0.52 - 0.18 * y, 0.17 * math.sin(3 * t))


def surface(ring: Ring, side: int) -> tuple[Vector, Vector]:
    """A position and its normal."""
    along, radius, lean = ring
    right = cross(mix(curve(along + 1e-5), 1, curve(along), -1), (0, 0, 1))
    up = cross(right, mix(curve(along + 1e-5), 1, curve(along), -1))
    angle, tilt = math.tau * side / SIDES, math.radians(lean)
    out = mix(right, math.cos(angle), up, math.sin(angle))
    return mix(curve(along), 1, out, radius), mix(out, math.cos(tilt), cross(up, right), math.sin(tilt))


def numbers(values: Vector, decimals: int) -> str:
    return " ".join(f"{round(value, decimals) + 0:g}" for value in values)


def tube(rings: list[Ring], first: int, first_uv: int) -> list[str]:
    """Its vertices and quads, given the numbers of its first position and UV."""
    points = [surface(ring, side) for ring in rings for side in range(SIDES)]
    lines = [f"v {numbers(position, 4)}" for position, _ in points]
    lines += [f"vn {numbers(normal, 3)}" for _, normal in points]

    def corner(ring: int, side: int) -> str:
        point = first + ring * SIDES + side % SIDES
        return f"{point}/{first_uv + ring * (SIDES + 1) + side}/{point}"

    for ring in range(len(rings) - 1):
        for side in range(SIDES):
            quad = [(ring, side), (ring + 1, side), (ring + 1, side + 1), (ring, side + 1)]
            lines.append("f " + " ".join(corner(*place) for place in quad))
    return lines


def model() -> list[str]:
    strand: list[Ring] = [(ring / (STRAND_RINGS - 1) / 3, RADIUS, 0) for ring in range(STRAND_RINGS)]
    collar: list[Ring] = [(-0.0085, 0.096, -75), (-0.008, 0.114, -50), (-0.006, 0.12, -8)]
    collar += [(-along, radius, -lean) for along, radius, lean in reversed(collar)]
    lines = ["# A trefoil knot, made by knot.py", "mtllib knot.mtl"]
    # The three strands share their UVs, and so do the collars.
    for rings in (strand, collar):
        uvs = [(8.0 * along, side / SIDES) for along, _, _ in rings for side in range(SIDES + 1)]
        lines += [f"vt {numbers(uv, 4)}" for uv in uvs]
    first = 1
    for rings, first_uv in ((strand, 1), (collar, 1 + len(strand) * (SIDES + 1))):
        for third, material in enumerate(list(MATERIALS)[:3]):
            if rings is strand:
                lines += [f"o strand_{third + 1}", f"usemtl {material}"]
            elif third == 0:
                lines += ["o collars", "usemtl brass"]
            lines += tube([(along + (third + 0.5) / 3, radius, lean) for along, radius, lean in rings], first, first_uv)
            first += len(rings) * SIDES
    return lines


def library() -> list[str]:
    lines = ["# Made by knot.py"]
    for name, (color, metallic, roughness) in MATERIALS.items():
        lines += ["", f"newmtl {name}", f"Kd {numbers(color, 3)}", f"Pm {metallic:g}", f"Pr {roughness:g}"]
    return lines


if __name__ == "__main__":
    for extension, text in ((".obj", model()), (".mtl", library())):
        Path(__file__).with_suffix(extension).write_text("\n".join(text) + "\n", newline="\n")
