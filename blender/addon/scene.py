"""What the artist sees: the surfaces of the evaluated scene, by the object that they belong to."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from ctypes import addressof

import bpy

from .cmf_h import CMF_Instance
from .geometry import Geometry
from .materials import SlotTable
from .progress import Progress


def visible_instances(
    context: bpy.types.Context,
    only: Container[bpy.types.Object] | None,
    geometry: Geometry,
    slot_table: SlotTable,
    show_progress: Progress,
) -> dict[bpy.types.Object, list[CMF_Instance]]:
    """Each object's own surface and the instances that it makes. They point into `geometry`."""
    graph = context.evaluated_depsgraph_get()
    addresses: dict[tuple[int, int], int | None] = {}
    found: dict[bpy.types.Object, list[CMF_Instance]] = {}
    object_count = max(len(graph.objects), 1)
    for instance in graph.object_instances:
        source = instance.object
        # Blender lists the surface of a curve, text or metaball as a mesh instance of its own.
        if source.type != "MESH" or not instance.show_self:
            continue
        owner = (instance.parent or source).original
        if only is not None and owner not in only:
            continue
        data, slots = source.data, slot_table.of(source)
        key = (data.as_pointer(), id(slots))
        if key not in addresses:
            if data.is_editmode:
                # Only a converted copy has arrays.
                mesh = geometry.mesh(source.to_mesh(), slots)
                source.to_mesh_clear()
            else:
                mesh = geometry.mesh(data, slots)
            addresses[key] = addressof(mesh) if mesh else None
            show_progress(len(found) / object_count)
        if address := addresses[key]:
            x, y, z, w = instance.matrix_world.transposed()[:]
            placed = CMF_Instance(address, owner.name.encode(errors="replace"), x[:] + y[:] + z[:] + w[:])
            found.setdefault(owner, []).append(placed)
    return found


@contextmanager
def sculpting_paused(context: bpy.types.Context) -> Iterator[None]:
    """Sculpt Mode keeps Multiresolution and Dyntopo detail to itself until it ends."""
    sculpted = context.view_layer.objects.active
    must_pause = (
        sculpted is not None
        and sculpted.mode == "SCULPT"
        and (sculpted.use_dynamic_topology_sculpting or any(each.type == "MULTIRES" for each in sculpted.modifiers))
    )
    if must_pause:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if must_pause:
            bpy.ops.object.mode_set(mode="SCULPT")
