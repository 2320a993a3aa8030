//! The encoder's choice of weights for the points of a block.

use std::array::from_fn;

use super::Cell;
use super::weights::{ONE, PARALLELOGRAM, Weights};
use crate::codec::Effort;
use crate::codec::entropy::log2;
use crate::codec::traversal::{SITUATIONS, Stencil, Walk};

/// For each lane: the stencil's other four points and the new point, measured from its first.
type Case = [[f32; 5]; 3];

/// For each situation the weights that fit best, if they save more than they cost to store.
pub(super) fn weights(
    cells: &[Cell],
    lanes: usize,
    walk: &Walk,
    stencils: &[Stencil],
    effort: Effort,
) -> [Weights; SITUATIONS] {
    let mut cases: [Vec<Case>; SITUATIONS] = Default::default();
    let step = cells.len().div_ceil(3 * effort.samples()) | 1;
    for (point, stencil) in stencils.iter().enumerate().step_by(step) {
        let (situation, stencil) = (walk.situation(stencil), stencil.points);
        let others: [Cell; 5] = from_fn(|at| cells[stencil.get(at + 1).map_or(point, |&other| other as usize)]);
        let offset = |cell: Cell, lane: usize| cell[lane].wrapping_sub(cells[stencil[0] as usize][lane]) as f32;
        cases[situation].push(from_fn(|lane| others.map(|cell| if lane < lanes { offset(cell, lane) } else { 0.0 })));
    }
    cases.map(|cases| {
        const STORING: f32 = 56.0;
        let start = PARALLELOGRAM.map(|weight| weight as f32 / ONE as f32);
        let fitted = (0..3).fold(start, |weights, _| reweighted(&cases, weights));
        let rounded = fitted.map(|weight| super::round(weight.clamp(-4.0, 4.0) * ONE as f32));
        let size = |weights: Weights| {
            let weights = weights.map(|weight| weight as f32 / ONE as f32);
            cases.as_flattened().iter().map(|lane| log2(0.5 + miss(lane, weights).abs())).sum::<f32>() * step as f32
        };
        if size(rounded) + STORING < size(PARALLELOGRAM) { rounded } else { PARALLELOGRAM }
    })
}

fn miss(lane: &[f32; 5], weights: [f32; 4]) -> f32 {
    weights.iter().zip(lane).fold(lane[4], |miss, (weight, offset)| miss - weight * offset)
}

/// One round of least squares in which a case counts for less the more `weights` miss it, since
/// bits grow only with the logarithm of a miss.
fn reweighted(cases: &[Case], weights: [f32; 4]) -> [f32; 4] {
    // The normal equations, with a slight pull towards `weights` that makes them solvable.
    let mut rows: [[f32; 5]; 4] =
        from_fn(|row| from_fn(|at| if at == 4 { weights[row] } else { f32::from(at == row) }));
    for case in cases {
        let spread = case.iter().map(|lane| (lane[0] - lane[1]) * (lane[0] - lane[1])).sum::<f32>();
        let missed = case.iter().map(|lane| miss(lane, weights)).map(|miss| miss * miss).sum::<f32>();
        let share = 1.0 / (1.0 + missed + spread * 0.02);
        for lane in case {
            for (row, offset) in rows.iter_mut().zip(lane) {
                *row = from_fn(|at| row[at] + share * offset * lane[at]);
            }
        }
    }
    // Gauss-Jordan elimination. The pull makes the matrix positive definite, so no rows need swapping.
    for pivot in 0..4 {
        let unit = rows[pivot].map(|term| term / rows[pivot][pivot]);
        rows =
            from_fn(|row| if row == pivot { unit } else { from_fn(|at| rows[row][at] - rows[row][pivot] * unit[at]) });
    }
    if rows.iter().all(|row| row[4].is_finite()) { rows.map(|row| row[4]) } else { weights }
}
