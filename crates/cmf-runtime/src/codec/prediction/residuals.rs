//! What predictions miss by. Each value names one of its predictor's modes, and has a residual for
//! each lane.

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, u32x4};

use super::palette::{Lookup, Palette};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::ensure;
use crate::codec::entropy::Reader;

/// [`Values`](super::choices::Values) writes them.
pub(super) struct Residuals {
    palettes: [Palette; 4],
    pub(super) modes: Vec<u8>,
    /// The ordinary residuals, then those of the far values. Three spare numbers let the last be
    /// read as four lanes too.
    pub(super) numbers: Vec<u32>,
    pub(super) far_start: usize,
}

impl Residuals {
    pub(super) fn read(bits: &mut Reader, count: usize, lanes: usize, mode_count: usize) -> Result<Self> {
        let mut palettes: [Palette; 4] = Default::default();
        for palette in &mut palettes[..lanes] {
            *palette = Palette::read(bits, count)?;
        }
        let modes = bits.stream::<u8>(count, 1)?;
        // Checked once here, so that a predictor can index by a mode.
        ensure(usize::from(modes.iter().fold(0, |most, &mode| mode.max(most))) < mode_count)?;
        let (far_start, mut numbers) = ((count - bits.count(count)?) * lanes, memory::zeroed(count * lanes + 3)?);
        bits.fill(&mut numbers[..far_start], lanes)?;
        bits.fill(&mut numbers[far_start..count * lanes], lanes)?;
        Ok(Self { palettes, modes, numbers, far_start })
    }

    pub(super) fn has_palettes(&self) -> bool {
        !self.palettes.iter().all(Palette::is_empty)
    }

    pub(super) fn has_modes(&self) -> bool {
        self.modes.iter().fold(0, |any, mode| any | mode) != 0
    }

    /// For each lane.
    #[inline(always)]
    pub(super) fn palettes(&self) -> [Lookup<'_>; 4] {
        let [x, y, z, w] = &self.palettes;
        [x.lookup(), y.lookup(), z.lookup(), w.lookup()]
    }
}

/// `predicted` plus the residuals that the first four of `numbers` stand for.
#[inline(always)]
pub(super) fn add<S: Simd>(predicted: i32x4<S>, numbers: &[u32]) -> i32x4<S> {
    let numbers = u32x4::from_slice(predicted.simd, &numbers[..4]);
    let (halves, signs): (i32x4<S>, i32x4<S>) = ((numbers >> 1).bitcast(), (numbers << 31).bitcast());
    // `unzigzag` in each lane: the low bit, spread over the word, flips the rest.
    predicted + (halves ^ (signs >> 31))
}
