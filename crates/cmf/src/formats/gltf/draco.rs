//! `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};

use super::buffers::Buffers;
use super::json;
use crate::base::error::{Error, Result};
use crate::base::memory;

pub(super) struct Decoded<'a> {
    mesh: draco_core::Mesh,
    ids: &'a json::Attributes,
}

impl<'a> Decoded<'a> {
    /// `triangles` is what the accessors declare, and what the limits were checked with.
    pub(super) fn new(buffers: &Buffers, how: &'a json::Draco, triangles: usize) -> Result<Self> {
        let limits = DecodeLimits::default()
            .with_max_faces(triangles as u64)
            .with_max_points(3 * buffers.limits.triangles.min(u32::MAX.into()))
            .with_max_decoded_bytes(buffers.limits.decompressed_bytes);
        let mut bytes = DecoderBuffer::new(buffers.view(how.buffer_view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        // The decoder's tables, for which it may abort.
        memory::ensure_room(triangles.saturating_mul(128))?;
        MeshDecoder::new().decode(&mut bytes, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => Error::limit(format!("its Draco data is larger than declared: {error}")),
            _ => Error::invalid(format!("its Draco data is damaged: {error}")),
        })?;
        Ok(Self { mesh, ids: &how.attributes })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub(super) fn indices(&self) -> Result<Vec<u32>> {
        let triangles = memory::collect(self.mesh.faces().iter().map(|face| face.map(|point| point.0)))?;
        Ok(triangles.into_flattened())
    }

    /// An attribute, if it is among the compressed ones.
    pub(super) fn floats<const N: usize>(
        &self,
        name: &str,
        accessor: &json::Accessor,
    ) -> Result<Option<Vec<[f32; N]>>> {
        let Some(id) = self.ids.get(name) else { return Ok(None) };
        let attribute = u32::try_from(id.0).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Error::invalid(format!("its Draco data lacks {name}")))?;
        let (width, scaling) = (usize::from(attribute.num_components()), accessor.scaling());
        if width != N && (width, N) != (3, 4) {
            return Err(Error::invalid(format!("its Draco {name} has {width} numbers, where {N} are needed")));
        }
        memory::ensure_room(self.vertex_count().saturating_mul(4 * width))?;
        let stored = attribute.read_f32s(self.vertex_count(), width);
        let item = |item: &[f32]| std::array::from_fn(|at| item.get(at).copied().map_or(1.0, scaling));
        memory::collect(stored.chunks_exact(width).map(item)).map(Some)
    }
}
