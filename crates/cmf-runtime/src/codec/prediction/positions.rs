//! A new point is a weighted sum of the known points around its gate.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x4};

use super::Cell;
use super::choices::{Time, Values};
use super::residuals::{self, Residuals};
use super::weights::{ONE, PARALLELOGRAM, SHIFT, Weights};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::Effort;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::traversal::{NONE, SITUATIONS, Stencil, Walk};

/// Modes 1 and up. Mode 0 takes the block's own weights for the point's situation. The gate runs
/// from `a` to `b`, between `p` and `n`, and has `o` behind it.
const MODES: [Weights; 11] = [
    PARALLELOGRAM,
    [ONE, 0, 0, 0],      // a
    [0, ONE, 0, 0],      // b
    [0, 0, ONE, 0],      // p
    [0, 0, 0, ONE],      // n
    [ONE, -ONE, 0, ONE], // a + n - b
    [-ONE, ONE, ONE, 0], // b + p - a
    [2 * ONE, 0, 0, 0],  // a + a - o
    [0, 2 * ONE, 0, 0],  // b + b - o
    [0, ONE, 0, ONE],    // b + n - o
    [ONE, 0, ONE, 0],    // a + p - o
];

/// For each situation and then each mode, the weight of each point. They sum to zero, and are in all
/// four lanes, ready to multiply by.
struct Predictor<'a>([[Cell; 5]; SITUATIONS + MODES.len()], &'a Walk);

impl<'a> Predictor<'a> {
    fn new(fitted: &[Weights; SITUATIONS], walk: &'a Walk) -> Self {
        let mut rows = [[[0; 4]; 5]; _];
        for (row, &[a, b, p, n]) in rows.iter_mut().zip(fitted.iter().chain(&MODES)) {
            let first = a.wrapping_add(b).wrapping_add(p).wrapping_add(n).wrapping_neg();
            *row = [[first; 4], [a; 4], [b; 4], [p; 4], [n; 4]];
        }
        Self(rows, walk)
    }

    /// `last` is the point before this one, and its cell.
    #[inline(always)]
    fn predict<S: Simd>(&self, cells: &[Cell], stencil: &Stencil, mode: usize, last: (u32, i32x4<S>)) -> i32x4<S> {
        let weights = &self.0[if mode == 0 { self.1.situation(stencil) } else { SITUATIONS + mode - 1 }];
        let load = |cell: &Cell| i32x4::load_array_ref(last.1.simd, cell);
        let (behind, [_, start, ..]) = (load(&cells[stencil.points[0] as usize]), stencil.points);
        // The weights sum to zero, so this is a sum of differences from `behind`. Products may wrap,
        // and the total is the same as if the differences had been taken first.
        let mut sum = behind * load(&weights[0]) + ONE / 2;
        for at in 2..5 {
            sum += load(&cells[stencil.points[at] as usize]) * load(&weights[at]);
        }
        // The gate mostly starts at the point just made. Not waiting for its store is much quicker.
        let start = if start == last.0 { last.1 } else { load(&cells[start as usize]) };
        behind + ((sum + start * load(&weights[1])) >> SHIFT)
    }
}

/// The cells of the points that have these stencils. Lanes past `lanes` hold nothing of use.
pub(crate) fn read(bits: &mut Reader, walk: &Walk, stencils: &[Stencil], lanes: usize) -> Result<Vec<Cell>> {
    let mut fitted = [PARALLELOGRAM; SITUATIONS];
    for weights in &mut fitted {
        if bits.flag() {
            for weight in weights {
                *weight = unzigzag(bits.golomb(5)?);
            }
        }
    }
    let (predictor, residuals) =
        (Predictor::new(&fitted, walk), Residuals::read(bits, stencils.len(), lanes, 1 + MODES.len())?);
    let mut cells = memory::zeroed::<Cell>(stencils.len())?;
    dispatch!(Level::new(), simd => match residuals.has_palettes() {
        true => correct::<_, true>(simd, &predictor, &residuals, stencils, lanes, &mut cells),
        false => correct::<_, false>(simd, &predictor, &residuals, stencils, lanes, &mut cells),
    });
    Ok(cells)
}

#[inline(always)]
fn correct<S: Simd, const PALETTES: bool>(
    simd: S,
    predictor: &Predictor,
    residuals: &Residuals,
    stencils: &[Stencil],
    lanes: usize,
    cells: &mut [Cell],
) {
    let (mut cell, mut rest, palettes) = (i32x4::splat(simd, 0), &residuals.numbers[..], residuals.palettes());
    for (point, (stencil, &mode)) in stencils.iter().zip(&residuals.modes).enumerate() {
        // A stencil names only earlier points, which are final. The first names itself, and is still
        // zero.
        let predicted = predictor.predict(cells, stencil, mode.into(), ((point as u32).wrapping_sub(1), cell));
        // Four numbers are read whatever the lanes, and the spare ones cover the last point. Lanes
        // never mix, so those of no use do no harm.
        let numbers = &rest[..4];
        rest = &rest[lanes.min(4)..];
        cell = if PALETTES {
            let lane = |lane: usize| palettes[lane].correct(predicted[lane], numbers[lane]);
            i32x4::load_array(simd, [lane(0), lane(1), lane(2), 0])
        } else {
            residuals::add(predicted, numbers)
        };
        cell.store_array(&mut cells[point]);
    }
}

/// Codes the cells of points that have these stencils.
pub(crate) fn write(
    bits: &mut Writer,
    cells: &[Cell],
    lanes: usize,
    walk: &Walk,
    stencils: &[Stencil],
    effort: Effort,
) -> Result<()> {
    let fitted = super::fit::weights(cells, lanes, walk, stencils, effort);
    for weights in fitted {
        if bits.flag(weights != PARALLELOGRAM) {
            weights.iter().for_each(|&weight| bits.golomb(zigzag(weight), 5));
        }
    }
    let predictor = Predictor::new(&fitted, walk);
    let predict = |mode, points: &[u32], predicted: &mut [Cell]| {
        dispatch!(Level::new(), simd => for (&point, cell) in points.iter().zip(predicted) {
            let (stencil, none) = (&stencils[point as usize], (NONE, i32x4::splat(simd, 0)));
            // The first point's stencil is itself, which the decoder knows as zero.
            *cell = if point == 0 { [0; 4] } else { predictor.predict(cells, stencil, mode, none).to_array() };
        })
    };
    Values {
        cells,
        lanes,
        mode_count: 1 + MODES.len(),
        predict: &predict,
        is_far: &|_| false,
        time: Time { palettes: 7.0, other_modes: 0.0 },
    }
    .write(bits, effort)
}
