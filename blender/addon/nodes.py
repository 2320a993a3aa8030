"""What a node tree plainly says of an input: a constant, an image, or their product."""

from typing import Any, NamedTuple

import bpy

from .cmf_h import CMF_CHANNEL_ALPHA, CMF_CHANNEL_RED, CMF_CHANNEL_USUAL

WHITE = (1.0, 1.0, 1.0)


class Value(NamedTuple):
    # Red, green and blue. A number is all three.
    factor: tuple[float, ...] = WHITE
    # The Image Texture node that multiplies it.
    node: Any = None
    channel: int = CMF_CHANNEL_USUAL


def source(socket: bpy.types.NodeSocket) -> Any:
    """The output that feeds an input, past reroutes and muted nodes, or None."""
    link = next((each for each in socket.links if each.is_valid and not each.is_muted), None)
    if link is None:
        return None
    node = link.from_node
    if node.mute:
        passed = (each.from_socket for each in node.internal_links if each.to_socket == link.from_socket)
        return next(map(source, passed), None)
    return source(node.inputs[0]) if node.type == "REROUTE" else link.from_socket


def source_node(socket: bpy.types.NodeSocket, kind: str) -> Any:
    """The node that feeds an input, if it is of that kind."""
    output = source(socket)
    return output.node if output and output.node.type == kind else None


def upstream(socket: bpy.types.NodeSocket, kind: str) -> Any:
    """The nearest node of a kind that feeds an input through any others."""
    sockets, seen = [socket], set()
    for current in sockets:
        if (output := source(current)) and output.node not in seen:
            if output.node.type == kind:
                return output.node
            seen.add(output.node)
            sockets.extend(output.node.inputs)
    return None


def constant(socket: bpy.types.NodeSocket) -> Value:
    value = socket.default_value
    return Value((value,) * 3 if isinstance(value, float) else value[:3])


def trace(socket: bpy.types.NodeSocket, left_out: set[str]) -> Value:
    """Past a node that says something else, the nearest image counts, and `left_out` gets that node's name."""
    output = source(socket)
    if output is None:
        return constant(socket)
    node = output.node
    if node.type in ("RGB", "VALUE"):
        return constant(output)
    if node.type == "VERTEX_COLOR":
        # Engines multiply by the mesh's colors unasked.
        return Value()
    if node.type == "TEX_IMAGE":
        return Value(WHITE, node, CMF_CHANNEL_ALPHA if output.name == "Alpha" else CMF_CHANNEL_USUAL)
    if node.type == "SEPARATE_COLOR" and node.mode == "RGB":
        whole, number = trace(node.inputs[0], left_out), node.outputs[:].index(output)
        return Value((whole.factor[number],) * 3, whole.node, whole.channel or CMF_CHANNEL_RED + number)
    if factors := multiplied(node):
        a, b = (trace(each, left_out) for each in factors)
        if a.node and b.node:
            left_out.add("a second image for one input")
        return (a if a.node else b)._replace(factor=tuple(x * y for x, y in zip(a.factor, b.factor, strict=True)))
    left_out.add(f"the {node.bl_label} node")
    if image := upstream(socket, "TEX_IMAGE"):
        return Value(WHITE, image)
    color = socket.type == "RGBA" and upstream(socket, "RGB")
    return constant(color.outputs[0] if color else socket)


def multiplied(node: bpy.types.Node) -> list[bpy.types.NodeSocket]:
    """The two inputs of a node that multiplies them. Any other node has none."""
    inputs = [each for each in node.inputs if each.enabled]
    if is_math(node, "MULTIPLY"):
        return inputs[:2]
    is_mix = node.type == "MIX_RGB" or (node.type == "MIX" and node.data_type == "RGBA")
    is_product = is_mix and node.blend_type == "MULTIPLY" and not source(inputs[0]) and inputs[0].default_value == 1
    return inputs[1:3] if is_product else []


def is_math(node: Any, operation: str) -> bool:
    return bool(node and node.type == "MATH" and node.operation == operation)


def cut_out(alpha: bpy.types.NodeSocket) -> tuple[bpy.types.NodeSocket, float] | None:
    """If alpha is `round(x)`, `x > cutoff` or `1 - (x < cutoff)`: the input x, and the cutoff."""
    node = source_node(alpha, "MATH")
    if is_math(node, "ROUND"):
        return node.inputs[0], 0.5
    comparison = "GREATER_THAN"
    if is_math(node, "SUBTRACT") and not source(node.inputs[0]) and node.inputs[0].default_value == 1:
        node, comparison = source_node(node.inputs[1], "MATH"), "LESS_THAN"
    if is_math(node, comparison) and not source(node.inputs[1]):
        return node.inputs[0], node.inputs[1].default_value
    return None
