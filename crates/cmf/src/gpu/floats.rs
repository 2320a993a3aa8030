//! From stored vertices back to floats.

use super::{GpuMesh, Semantic, VertexAttribute, VertexFormat, VertexLayout, octahedral};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Indices, Mesh, Part};

impl VertexAttribute {
    /// Its value in a vertex, as floats. Those past [`Semantic::float_format`] mean nothing.
    #[inline]
    pub(crate) fn read(&self, vertex: &[u8]) -> [f32; 4] {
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
            Unorm16x4 => read::<[u16; 4]>(bytes).map(i64::from),
            Snorm8x2 | Snorm8x4 => read::<[i8; 4]>(bytes).map(i64::from),
            Snorm16x2 => two(read::<[i16; 2]>(bytes).map(i64::from)),
            Snorm16x4 => read::<[i16; 4]>(bytes).map(i64::from),
            Unorm8x4 => read::<[u8; 4]>(bytes).map(i64::from),
        };
        let values = self.grid.map_or([0.0; 4], |grid| std::array::from_fn(|part| grid.value(part, cells[part])));
        if !matches!(self.semantic, Semantic::Normal | Semantic::Tangent) {
            return values;
        }
        let [x, y, z] = octahedral::decode([values[0], values[1]]);
        [x, y, z, if cells[3] < 0 { -1.0 } else { 1.0 }]
    }
}

impl VertexLayout {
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

impl GpuMesh {
    /// The full level of detail as a mesh.
    pub(crate) fn into_mesh(self) -> Result<Mesh> {
        let Self { description: model, vertices, mut indices } = self;
        indices.truncate(3 * model.triangle_count());
        let columns =
            Columns { layout: &model.layout, vertices: bytemuck::cast_slice(&vertices), indices: indices.into() };
        let mut mesh = Mesh::new(columns.attribute(&model.layout.attributes[0])?)?;
        for attribute in &model.layout.attributes {
            mesh = match attribute.semantic {
                Semantic::Position => mesh,
                Semantic::Normal => mesh.with_normals(columns.attribute(attribute)?)?,
                Semantic::Tangent => mesh.with_tangents(columns.attribute(attribute)?)?,
                Semantic::Uv => mesh.with_uvs(columns.attribute(attribute)?)?,
                Semantic::SecondUv => mesh.with_second_uvs(columns.attribute(attribute)?)?,
                Semantic::Color => mesh.with_colors(columns.attribute(attribute)?)?,
            };
        }
        let parts = model.parts.iter().zip(&model.levels[0].ranges);
        let parts = parts.map(|(part, range)| {
            Part::new(&part.name, part.material, range.start as usize / 3..range.end as usize / 3)
        });
        mesh.with_parts(memory::collect(parts)?, model.materials)
    }
}

struct Columns<'a> {
    layout: &'a VertexLayout,
    vertices: &'a [u8],
    indices: Indices,
}

impl Columns<'_> {
    fn attribute<const N: usize>(&self, attribute: &VertexAttribute) -> Result<Attribute<[f32; N]>> {
        let stride = self.layout.stride;
        let values = parallel::tabulate(self.vertices.len() / stride, |vertex| {
            let value = attribute.read(&self.vertices[vertex * stride..]);
            std::array::from_fn(|part| value[part])
        })?;
        Ok(Attribute::from_valid(values, Some(self.indices.clone())))
    }
}
