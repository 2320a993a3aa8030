//! The bound on what a packed model may claim.

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;

/// What a file may still claim. Each of its bytes stands for only so many things, so that a small
/// file cannot ask for much memory or time.
pub(super) struct Budget<'a> {
    spent: u64,
    most: u64,
    limits: &'a Limits,
}

impl<'a> Budget<'a> {
    const PER_BYTE: u64 = 256;

    pub(super) fn new(bytes: usize, limits: &'a Limits) -> Self {
        Self { spent: 0, most: (bytes as u64).saturating_mul(Self::PER_BYTE), limits }
    }

    pub(super) fn bytes_for(weight: u64) -> usize {
        weight.div_ceil(Self::PER_BYTE) as usize
    }

    pub(super) fn of_blocks(blocks: usize, triangles: usize, vertices: usize) -> u64 {
        1024 * blocks as u64 + triangles as u64 + vertices as u64
    }

    /// Each thing takes at least a byte of memory.
    pub(super) fn spend(&mut self, weight: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(weight);
        if self.spent > self.most {
            return Err(Error::invalid("the packed model claims more than so few bytes can hold"));
        }
        self.limits.check_decompressed(weight)
    }
}
