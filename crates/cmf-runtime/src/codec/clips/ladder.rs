//! The order in which rows are coded, from coarse to fine, and the guess at each from those around it.
//!
//! A cell is its guess plus a whole number of steps. So a smooth movement needs no steps at the fine levels,
//! and stays smooth.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use crate::pose::lanes::LANES;

/// The level of the first row and of the last.
const TOP: u32 = 31;
/// The weights of a guess count in parts of two to this power.
const FRACTION_BITS: u32 = 12;

/// A row, and how to guess it.
#[derive(Clone, Copy)]
pub(crate) struct Rung {
    pub(crate) row: usize,
    /// The rows around it are two to this power away.
    pub(crate) level: u32,
    /// Two earlier rows and two later ones, which are all known by now.
    around: [usize; 4],
    /// How much of each of the three differences between them is added to the second.
    weights: [i32; 3],
}

/// The first row, the last, and then those halfway between the ones that are known.
pub(crate) fn rungs(times: &[f32]) -> impl Iterator<Item = Rung> {
    let last = times.len().saturating_sub(1);
    let ends = [0, last].into_iter().take(times.len());
    let ends = ends.map(|row| Rung { row, level: TOP, around: [0; 4], weights: [0; 3] });
    let levels = (0..last.next_power_of_two().ilog2()).rev();
    ends.chain(
        levels.flat_map(move |level| (1 << level..last).step_by(2 << level).map(move |row| between(times, row, level))),
    )
}

/// A Hermite spline whose slopes are those of the chords across each end. Where an end has no row beyond it,
/// a parabola.
#[inline]
fn between(times: &[f32], row: usize, level: u32) -> Rung {
    let (stride, last) = (1 << level, times.len() - 1);
    let around = [row.saturating_sub(3 * stride), row - stride, last.min(row + stride), last.min(row + 3 * stride)];
    let [before, start, end, after] = around.map(|row| times[row]);
    // A quotient that is no number makes weights of 0.
    let part = |part: f32, whole: f32| (part / whole).clamp(0.0, 1.0);
    let share = part(times[row] - start, end - start);
    let (early, late) = (share * (1.0 - share) * (1.0 - share), share * share * (1.0 - share));
    let (early, late) = match (around[0] < around[1], around[2] < around[3]) {
        (true, true) => (early, late),
        (true, false) => (early + late, 0.0),
        (false, true) => (0.0, early + late),
        (false, false) => (0.0, 0.0),
    };
    let (left, right) = (part(end - start, end - before), part(end - start, after - start));
    let weights = [early * left, share + early * (left - 1.0) - late * (right - 1.0), -late * right];
    let fixed = |weight: f32| (weight * (1 << FRACTION_BITS) as f32) as i32;
    Rung { row, level, around, weights: weights.map(fixed) }
}

impl Rung {
    /// Whether it is the first row or the last.
    pub(crate) fn is_end(&self) -> bool {
        self.level == TOP
    }

    /// The four rows around it, in whole groups of cells.
    #[inline(always)]
    pub(crate) fn around<'a>(&self, cells: &'a [i16], width: usize) -> [&'a [[i16; LANES]]; 4] {
        let ([a, b, c, d], count) = (self.around, width.div_ceil(LANES));
        let row = |row: usize| &cells[row * width..].as_chunks().0[..count];
        [row(a), row(b), row(c), row(d)]
    }

    /// The guesses at eight cells from those around them. For the first row, those must be zeros.
    #[inline(always)]
    pub(crate) fn guess<S: Simd>(&self, [before, start, end, after]: [i32x8<S>; 4]) -> i32x8<S> {
        let change =
            (start - before) * self.weights[0] + (end - start) * self.weights[1] + (after - end) * self.weights[2];
        (start + ((change + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS))
            .max(i32::from(i16::MIN))
            .min(i32::from(i16::MAX))
    }
}

#[inline(always)]
pub(crate) fn widened<S: Simd>(simd: S, cells: &[i16; LANES]) -> i32x8<S> {
    i32x8::from_fn(simd, |lane| cells[lane].into())
}

/// One group of each of the rows [around](Rung::around) a rung.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, [a, b, c, d]: [&[[i16; LANES]]; 4], group: usize) -> [i32x8<S>; 4] {
    [widened(simd, &a[group]), widened(simd, &b[group]), widened(simd, &c[group]), widened(simd, &d[group])]
}

/// The most quarters of a doubling in a step, and the bits of the float 1.
const MOST_QUARTERS: i32 = 56;
const ONE: i32 = 127 << 23;

/// The cells in a step, given its column's coarseness and its row's fineness. Two more of the one double it, and
/// four more of the other halve it.
#[inline]
pub(crate) fn step(coarseness: u8, fineness: u8) -> i32 {
    let quarters = (2 * i32::from(coarseness) - i32::from(fineness)).clamp(0, MOST_QUARTERS);
    f32::from_bits((ONE + (quarters << 21)) as u32) as i32
}

/// The same for eight columns.
#[inline(always)]
pub(super) fn steps<S: Simd>(coarseness: i32x8<S>, fineness: u8) -> i32x8<S> {
    let quarters = (coarseness + coarseness - i32::from(fineness)).max(0).min(MOST_QUARTERS);
    ((quarters << 21) + ONE).bitcast::<f32x8<S>>().to_int()
}
