//! From a GPU's buffers back to a mesh.

use super::{Attribute, Indices, Mesh, Part};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{GpuMesh, Semantic, VertexAttribute, VertexLayout};

impl Mesh {
    /// The full level of detail as a mesh.
    pub(crate) fn from_buffers(buffers: GpuMesh) -> Result<Mesh> {
        let GpuMesh { description: model, vertices, mut indices } = buffers;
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
