//! Buffers in memory of their own.

use std::sync::Arc;

use super::{Bounds, Description, GpuPart, Level, VertexLayout};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::material::Image;

/// A description with its buffers.
#[derive(Debug, Clone, PartialEq)]
pub struct GpuMesh {
    #[doc(hidden)]
    pub description: Description,
    /// The vertex buffer as words, since every attribute is a whole number of them.
    #[doc(hidden)]
    pub vertices: Vec<u32>,
    #[doc(hidden)]
    pub indices: Vec<u32>,
    #[doc(hidden)]
    pub images: Vec<Arc<Image<'static>>>,
}

impl GpuMesh {
    /// Triangles from interleaved `vertices`. The `indices` are those of each part in turn, and `part_lens`
    /// says how many each has.
    pub fn new(layout: VertexLayout, vertices: &[u8], indices: &[u32], part_lens: &[usize]) -> Result<Self> {
        let count = vertices.len().checked_div(layout.stride).filter(|count| count * layout.stride == vertices.len());
        let count =
            count.and_then(|count| u32::try_from(count).ok()).filter(|&count| indices.iter().all(|&i| i < count));
        let total = part_lens.iter().try_fold(0u32, |total, &len| total.checked_add(len.try_into().ok()?));
        let Some((count, _)) = count.zip(total.filter(|&total| total as usize == indices.len())) else {
            return Err(Error::invalid("the vertices, indices and parts do not fit one another"));
        };
        let (mut parts, mut ranges, mut end) = (Vec::new(), Vec::new(), 0);
        for &len in part_lens {
            let range = end..end + len;
            let position = |&vertex: &u32| {
                let [x, y, z, _] = layout.attributes[0].read(&vertices[vertex as usize * layout.stride..]);
                [x, y, z]
            };
            let bounds = Bounds::around(indices[range.clone()].iter().map(position));
            memory::push(&mut parts, GpuPart::new(String::new(), None, bounds))?;
            memory::push(&mut ranges, range.start as u32..range.end as u32)?;
            end = range.end;
        }
        let description = Description::new(layout, count, parts, Vec::new(), vec![Level::new(0.0, ranges)]);
        description.validate(&Limits { triangles: u64::MAX, ..Limits::default() })?;
        let vertices = memory::collect(vertices.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))?;
        Ok(Self { description, vertices, indices: memory::copied(indices)?, images: Vec::new() })
    }

    /// Zeros, for a decoder [to fill](Self::bytes_mut).
    pub(crate) fn unfilled(model: &Description) -> Result<Self> {
        let vertices = memory::zeroed::<u32>(model.vertex_count as usize * (model.layout.stride / 4))?;
        let indices = memory::zeroed::<u32>(model.index_count())?;
        Ok(Self { description: model.try_clone()?, vertices, indices, images: Vec::new() })
    }

    /// Both buffers as a file has them. Once they are filled, [`widen`](Self::widen) must follow.
    pub(crate) fn bytes_mut(&mut self) -> [&mut [u8]; 2] {
        let indices: &mut [u8] = bytemuck::cast_slice_mut(&mut self.indices);
        [bytemuck::cast_slice_mut(&mut self.vertices), &mut indices[..self.description.index_bytes() as usize]]
    }

    pub(crate) fn widen(&mut self) {
        if self.description.index_size() == 2 {
            // From the back, no index is overwritten before it is read.
            for at in (0..self.indices.len()).rev() {
                self.indices[at] = bytemuck::cast_slice::<u32, u16>(&self.indices)[at].into();
            }
        }
    }

    /// What the buffers hold.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The vertex buffer.
    pub fn vertices(&self) -> &[u8] {
        bytemuck::cast_slice(&self.vertices)
    }

    /// The index buffer, with 32 bits an index whatever [`Description::index_size`] allows.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The images inside the model, which its materials count into.
    pub fn images(&self) -> impl ExactSizeIterator<Item = Image<'_>> {
        self.images.iter().map(|image| image.borrowed())
    }

    /// The index buffer in 16 bits, with its padding, if that is its size.
    #[doc(hidden)]
    pub fn narrow_indices(&self) -> Result<Option<Vec<u16>>> {
        let narrow = || {
            let mut narrow = memory::with_capacity(self.indices.len() + 1)?;
            narrow.extend(
                self.indices.iter().map(|&index| index as u16).chain((self.indices.len() % 2 == 1).then_some(0)),
            );
            Ok(narrow)
        };
        (self.description.index_size() == 2).then(narrow).transpose()
    }
}
