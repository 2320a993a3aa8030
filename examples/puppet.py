"""Writes a character for egl/play.c: puppet.py OUTPUT.glb. It is a paper puppet that walks and waves among stars."""

import json
import math
import struct
import sys
import zlib
from pathlib import Path
from typing import Any, NamedTuple

Floats = tuple[float, ...]


class Vertex(NamedTuple):
    position: Floats
    # In pixels of the image, from its top left corner.
    texel: Floats
    # The weight of each joint that moves it.
    weights: dict[str, float]


# A face, a shirt, a sleeve, a leg and a star. A dot is cut out.
IMAGE = [
    ".hhhhhh.rrssssrrrrbbbb....yy....",
    "hhhhhhhhrrrssrrrwwbbbb....yy....",
    "hhhsshhhrrrrrrrrrrbbbb..yyyyyyyy",
    "hshsshshwwwwwwwwwwbbbb...yhyyhy.",
    "ssssssssrrrrrrrrrrbbbb....yyyy..",
    "ssrssrssrrrrryrrwwbbbb...yyyyyy.",
    ".ssrrss.hhhyyhhhsswwww...yy..yy.",
    "..ssss..bbbbbbbbsshhhh..yy......",
]
PALETTE = {
    "h": (90, 50, 30),
    "s": (240, 190, 150),
    "r": (210, 50, 50),
    "w": (245, 240, 230),
    "b": (50, 90, 180),
    "y": (250, 210, 60),
}
# Each joint's parent, and where it is at rest. Parents come first.
JOINTS = {
    "hips": ("", (0.0, 0.8)),
    "neck": ("hips", (0.0, 1.4)),
    "shoulder.L": ("hips", (0.3, 1.35)),
    "elbow.L": ("shoulder.L", (0.3, 1.0)),
    "shoulder.R": ("hips", (-0.3, 1.35)),
    "elbow.R": ("shoulder.R", (-0.3, 1.0)),
    "thigh.L": ("hips", (0.13, 0.8)),
    "knee.L": ("thigh.L", (0.13, 0.4)),
    "thigh.R": ("hips", (-0.13, 0.8)),
    "knee.R": ("thigh.R", (-0.13, 0.4)),
}
# Each clip lasts a second. A joint turns about Z through these evenly spaced angles, in degrees.
CLIPS: dict[str, dict[str, Floats]] = {
    "walk": {
        "hips": (-4, 4, -4),
        "shoulder.L": (40, 5, 40),
        "shoulder.R": (-5, -40, -5),
        "thigh.L": (0, 55, 0),
        "knee.L": (0, -70, 0),
        "thigh.R": (-55, 0, -55),
        "knee.R": (70, 0, 70),
    },
    "wave": {
        "neck": (5, 18, 5),
        "shoulder.L": (105, 120, 105),
        "elbow.L": (10, 65, 10, 65, 10),
        "shoulder.R": (-40, -40),
        "elbow.R": (90, 90),
    },
}
# Where each star is, and its scale along X. One is mirrored.
STARS = [(-1.0, 0.2, 1.0), (1.0, 0.2, 1.0), (-1.0, 1.9, -1.0), (1.0, 1.9, 1.0)]


def card(
    top: Floats, size: Floats, texels: tuple[int, int], joints: tuple[str, ...] = (), rows: int = 1
) -> list[Vertex]:
    """Triangles that hang from the middle of their top. On the way down, the last joint takes over from the first."""

    def vertex(column: int, row: int) -> Vertex:
        down = row / rows
        share = min(max(2 * down - 0.5, 0), 1)
        weights = dict(zip(joints, (1 - share, share) if len(joints) > 1 else (1,), strict=False))
        position = (top[0] + size[0] * (column - 0.5), top[1] - size[1] * down, top[2])
        # Just inside the image's columns, so that rounding never reaches the next picture.
        return Vertex(position, (texels[column] + 0.05 - 0.1 * column, 0.05 + 7.9 * down), weights)

    corners = [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)]
    return [vertex(column, row + step) for row in range(rows) for column, step in corners]


# From the back to the front.
PUPPET = [
    *card((0.13, 0.8, 0.0), (0.22, 0.8), (18, 22), ("thigh.L", "knee.L"), 8),
    *card((-0.13, 0.8, 0.01), (0.22, 0.8), (18, 22), ("thigh.R", "knee.R"), 8),
    *card((0.0, 1.42, 0.02), (0.5, 0.7), (8, 16), ("hips",)),
    *card((0.0, 1.92, 0.03), (0.52, 0.52), (0, 8), ("neck",)),
    *card((0.3, 1.35, 0.04), (0.14, 0.7), (16, 18), ("shoulder.L", "elbow.L"), 8),
    *card((-0.3, 1.35, 0.05), (0.14, 0.7), (16, 18), ("shoulder.R", "elbow.R"), 8),
]
STAR = card((0.0, 0.2, -0.01), (0.4, 0.4), (24, 32))


def png() -> bytes:
    def chunk(tagged: bytes) -> bytes:
        return struct.pack(">I", len(tagged) - 4) + tagged + struct.pack(">I", zlib.crc32(tagged))

    pixel = {key: bytes([*color, 255]) for key, color in PALETTE.items()} | {".": bytes(4)}
    rows = b"".join(b"\0" + b"".join(pixel[key] for key in row) for row in IMAGE)
    header = struct.pack(">2I5B", len(IMAGE[0]), len(IMAGE), 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND")


class Buffer:
    """The binary half of a GLB, with the views and accessors that describe it."""

    def __init__(self) -> None:
        self.bytes = b""
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, content: bytes) -> int:
        self.views.append({"buffer": 0, "byteOffset": len(self.bytes), "byteLength": len(content)})
        self.bytes += content + bytes(-len(content) % 4)
        return len(self.views) - 1

    def accessor(self, values: list[Floats], code: str = "f") -> int:
        width = len(values[0])
        self.accessors.append(
            {
                "bufferView": self.view(b"".join(struct.pack(f"<{width}{code}", *value) for value in values)),
                "componentType": {"f": 5126, "B": 5121}[code],
                "type": {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
                "count": len(values),
                "min": [min(column) for column in zip(*values, strict=True)],
                "max": [max(column) for column in zip(*values, strict=True)],
            }
        )
        return len(self.accessors) - 1


def number(joint: str) -> int:
    return list(JOINTS).index(joint)


def mesh(name: str, vertices: list[Vertex], buffer: Buffer) -> dict[str, Any]:
    attributes = {
        "POSITION": buffer.accessor([vertex.position for vertex in vertices]),
        "NORMAL": buffer.accessor([(0, 0, 1)] * len(vertices)),
        "TEXCOORD_0": buffer.accessor([(u / len(IMAGE[0]), v / len(IMAGE)) for _, (u, v), _ in vertices]),
    }
    if vertices[0].weights:
        used = [[(number(joint), weight) for joint, weight in own.weights.items() if weight] for own in vertices]
        joints, weights = ([(*(pair[half] for pair in own), 0, 0, 0)[:4] for own in used] for half in (0, 1))
        attributes |= {"JOINTS_0": buffer.accessor(joints, "B"), "WEIGHTS_0": buffer.accessor(weights)}
    return {"name": name, "primitives": [{"attributes": attributes, "material": 0}]}


def node(joint: str) -> dict[str, Any]:
    parent, (x, y) = JOINTS[joint]
    from_x, from_y = JOINTS[parent][1] if parent else (0, 0)
    children = [number(child) for child, (above, _) in JOINTS.items() if above == joint]
    return {"name": joint, "translation": [x - from_x, y - from_y, 0]} | ({"children": children} if children else {})


def animation(name: str, buffer: Buffer) -> dict[str, Any]:
    channels, samplers = [], []
    for sampler, (joint, angles) in enumerate(CLIPS[name].items()):
        halves = [math.radians(angle) / 2 for angle in angles]
        times = buffer.accessor([(key / (len(angles) - 1),) for key in range(len(angles))])
        samplers.append({"input": times, "output": buffer.accessor([(0, 0, math.sin(a), math.cos(a)) for a in halves])})
        channels.append({"sampler": sampler, "target": {"node": number(joint), "path": "rotation"}})
    return {"name": name, "channels": channels, "samplers": samplers}


def glb() -> bytes:
    buffer = Buffer()
    nodes = [*map(node, JOINTS), {"name": "puppet", "mesh": 0, "skin": 0}]
    nodes += [{"name": "star", "mesh": 1, "translation": [x, y, 0], "scale": [scale, 1, 1]} for x, y, scale in STARS]
    binds: list[Floats] = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, 0, 1) for _, (x, y) in JOINTS.values()]
    paper = {"baseColorTexture": {"index": 0}, "metallicFactor": 0}
    nearest = 9728
    gltf = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, *range(len(JOINTS), len(nodes))]}],
        "nodes": nodes,
        "meshes": [mesh("puppet", PUPPET, buffer), mesh("star", STAR, buffer)],
        "skins": [{"joints": list(range(len(JOINTS))), "inverseBindMatrices": buffer.accessor(binds)}],
        "animations": [animation(name, buffer) for name in CLIPS],
        "materials": [{"name": "paper", "alphaMode": "MASK", "pbrMetallicRoughness": paper}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": nearest, "minFilter": nearest}],
        "images": [{"mimeType": "image/png", "bufferView": buffer.view(png())}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.bytes)}],
    }
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.bytes), b"BIN")
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks) + len(buffer.bytes)) + chunks + buffer.bytes


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(glb())
