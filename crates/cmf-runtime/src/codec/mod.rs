//! The mesh codec, as `docs/codec.md` specifies it.
//!
//! A model is a `description` and independent blocks. A `block` goes through four stages:
//! `traversal` joins points into triangles, `seams` gives corners their vertices, `prediction`
//! guesses the values, and `entropy` codes the streams that those three make. Each stage keeps its
//! reading beside its writing, and the two share its rules.

mod attributes;
mod block;
mod decode;
mod description;
#[cfg(feature = "encode")]
mod encode;
mod entropy;
mod floats;
mod prediction;
mod revision;
mod seams;
mod traversal;

pub(crate) use decode::{Block, decode, open};
#[cfg(feature = "encode")]
pub(crate) use encode::{Encoded, encode};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;

/// How hard the encoder searches, from 1 to 22. The decoder never knows it.
#[derive(Clone, Copy)]
struct Effort(u8);

impl Effort {
    /// About how many values a choice is tried on.
    fn samples(self) -> usize {
        128 * usize::from(self.0) * usize::from(self.0)
    }

    /// So many of `0..len`. An odd step falls in with few patterns.
    fn sample(self, len: usize) -> impl Iterator<Item = usize> {
        (0..len).step_by(len.div_ceil(self.samples()) | 1)
    }

    /// The bits that something must save which costs the decoder time worth `bits`. The highest
    /// levels care for little but size.
    fn toll(self, bits: f32) -> f32 {
        bits * (3.0 / f32::from(self.0)).min(1.0)
    }

    /// How many earlier places are tried for a repeat.
    fn tries(self) -> usize {
        usize::from(self.0) * usize::from(self.0)
    }
}

/// What a file may still claim. Each of its bytes stands for only so many things, so that a small
/// file cannot ask for much memory or time.
struct Budget<'a> {
    spent: u64,
    most: u64,
    limits: &'a Limits,
}

impl<'a> Budget<'a> {
    const PER_BYTE: u64 = 256;

    fn new(bytes: usize, limits: &'a Limits) -> Self {
        Self { spent: 0, most: (bytes as u64).saturating_mul(Self::PER_BYTE), limits }
    }

    fn bytes_for(weight: u64) -> usize {
        weight.div_ceil(Self::PER_BYTE) as usize
    }

    fn of_blocks(blocks: usize, triangles: usize, vertices: usize) -> u64 {
        1024 * blocks as u64 + triangles as u64 + vertices as u64
    }

    /// Each thing takes at least a byte of memory.
    fn spend(&mut self, weight: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(weight);
        if self.spent > self.most {
            return Err(Error::invalid("the packed model claims more than so few bytes can hold"));
        }
        self.limits.check_decompressed(weight)
    }
}

#[cold]
fn damaged() -> Error {
    Error::invalid("the packed model is damaged or cut short")
}

#[inline(always)]
fn ensure(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged()) }
}
