//! From a GPU's buffers back to a mesh.

use super::{Attribute, Indices, Mesh, Part, Value, each_row};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{GpuMesh, VertexAttribute};

impl Mesh {
    /// The full level of detail.
    pub(crate) fn from_buffers(buffers: GpuMesh) -> Result<Self> {
        let GpuMesh { description: model, vertices, mut indices, images } = buffers;
        indices.truncate(3 * model.triangle_count());
        let columns =
            Columns { stride: model.layout.stride, vertices: bytemuck::cast_slice(&vertices), indices: indices.into() };
        let mut mesh = Self::new(columns.attribute(&model.layout.attributes[0])?)?;
        each_row!(|row| if let Some(stored) = model.layout.attribute(row.semantic) {
            mesh = mesh.with(row, columns.attribute(stored)?)?;
        });
        (mesh.images, mesh.history.conventions) = (images, model.conventions);
        let parts = model.parts.iter().zip(&model.levels[0].ranges);
        let parts = parts.map(|(part, range)| {
            Part::new(&part.name, part.material, range.start as usize / 3..range.end as usize / 3)
        });
        mesh.with_parts(memory::collect(parts)?, model.materials)
    }
}

struct Columns<'a> {
    stride: usize,
    vertices: &'a [u8],
    indices: Indices,
}

impl Columns<'_> {
    fn attribute<T: Value>(&self, stored: &VertexAttribute) -> Result<Attribute<T>> {
        let (count, vertex) =
            (self.vertices.len() / self.stride, |number: usize| &self.vertices[number * self.stride..]);
        let first = |bytes: &[u8]| bytemuck::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]);
        let values = if stored.format == stored.semantic.float_format() {
            parallel::tabulate(count, |number| first(&vertex(number)[stored.offset..]))
        } else {
            parallel::tabulate(count, |number| first(bytemuck::bytes_of(&stored.read(vertex(number)))))
        };
        Ok(Attribute::from_valid(values?, Some(self.indices.clone())))
    }
}
