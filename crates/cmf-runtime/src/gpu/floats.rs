//! From stored vertices back to floats.

use super::{Kind, Semantic, VertexAttribute, VertexFormat, VertexLayout, octahedral};
use crate::base::parallel;

impl VertexAttribute {
    /// Its value in a vertex, as floats. Those past its float format mean nothing.
    #[inline(always)]
    #[doc(hidden)]
    pub fn read(&self, vertex: &[u8]) -> [f32; 4] {
        use VertexFormat::*;
        fn read<T: bytemuck::Pod>(bytes: &[u8]) -> T {
            bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
        }
        let bytes = &vertex[self.offset..];
        let two = |[x, y]: [i64; 2]| [x, y, 0, 0];
        let cells = match self.format {
            Float32x2 => return [read(bytes), read(&bytes[4..]), 0.0, 0.0],
            Float32x3 => return [read(bytes), read(&bytes[4..]), read(&bytes[8..]), 0.0],
            Float32x4 => return read(bytes),
            Unorm16x2 => two(read::<[u16; 2]>(bytes).map(i64::from)),
            Unorm16x4 | Uint16x4 => read::<[u16; 4]>(bytes).map(i64::from),
            Snorm8x2 | Snorm8x4 => read::<[i8; 4]>(bytes).map(i64::from),
            Snorm16x2 => two(read::<[i16; 2]>(bytes).map(i64::from)),
            Snorm16x4 => read::<[i16; 4]>(bytes).map(i64::from),
            Unorm8x4 | Uint8x4 => read::<[u8; 4]>(bytes).map(i64::from),
        };
        let values = self.grid.map_or([0.0; 4], |grid| std::array::from_fn(|part| grid.value(part, cells[part])));
        if self.semantic.kind() != Kind::Direction {
            return values;
        }
        let [x, y, z] = octahedral::decode([values[0], values[1]]);
        [x, y, z, if cells[3] < 0 { -1.0 } else { 1.0 }]
    }
}

impl VertexLayout {
    /// The joints that move a vertex, each with its weight. Those of no weight are left out.
    #[inline]
    pub(crate) fn influences(&self, vertex: &[u8]) -> impl Iterator<Item = (usize, f32)> {
        let read = |semantic| self.attribute(semantic).map_or([0.0; 4], |attribute| attribute.read(vertex));
        let joints = [read(Semantic::Joints), read(Semantic::MoreJoints)].into_iter().flatten();
        let weights = [read(Semantic::Weights), read(Semantic::MoreWeights)].into_iter().flatten();
        joints.map(|joint| joint as usize).zip(weights).filter(|&(_, weight)| weight != 0.0)
    }

    /// Rewrites `vertices` in the layout [`as_floats`](Self::as_floats).
    pub(crate) fn write_floats(&self, vertices: &[u8], target: &mut [u8]) {
        const BLOCK: usize = parallel::BLOCK / 4;
        let floats = self.as_floats();
        parallel::visit(
            vertices.chunks(BLOCK * self.stride).zip(target.chunks_mut(BLOCK * floats.stride)),
            |(from, to)| {
                for (stored, float) in self.attributes.iter().zip(&floats.attributes) {
                    for (from, to) in from.chunks_exact(self.stride).zip(to.chunks_exact_mut(floats.stride)) {
                        let slots = to[float.offset..][..float.format.size()].as_chunks_mut().0;
                        slots.iter_mut().zip(stored.read(from)).for_each(|(slot, value)| *slot = value.to_le_bytes());
                    }
                }
            },
        );
    }
}
