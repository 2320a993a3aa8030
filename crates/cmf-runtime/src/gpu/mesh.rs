//! Buffers in memory of their own.

use super::Description;
use crate::base::error::Result;
use crate::base::memory;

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

    /// The indices in 16 bits, if that is their size.
    #[doc(hidden)]
    pub fn narrow_indices(&self) -> Result<Option<Vec<u16>>> {
        let narrow = || memory::collect(self.indices.iter().map(|&index| index as u16));
        (self.description.index_size() == 2).then(narrow).transpose()
    }
}
