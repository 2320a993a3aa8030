//! Buffers in memory of their own.

use std::sync::Arc;

use super::Description;
use crate::base::error::Result;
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
