//! One level of detail.

use crate::base::error::Result;
use crate::base::memory;

/// Triangles, part by part.
pub(crate) struct Detail {
    pub(crate) indices: Vec<u32>,
    /// The number of triangles in each part.
    pub(crate) part_lens: Vec<usize>,
    /// No vertex of the full model is farther from them.
    pub(crate) error: f32,
}

impl Detail {
    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    pub(super) fn copied(&self) -> Result<Self> {
        Ok(Self { indices: memory::copied(&self.indices)?, part_lens: memory::copied(&self.part_lens)?, ..*self })
    }
}
