//! Geometry says nothing about colours, so each is predicted from those of its first triangle.

use super::Cell;
use super::choices::{Time, Values, each};
use super::residuals::Residuals;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::Effort;
use crate::codec::entropy::{Reader, Writer};
use crate::codec::seams::Seams;

/// The start of the opposite side, its end, their mean, and the vertex just before.
const MODES: usize = 4;

#[inline(always)]
fn predict(cells: &[Cell], seams: &Seams, vertex: usize, mode: usize) -> Cell {
    let Some(before) = vertex.checked_sub(1) else { return [0; 4] };
    let [start, end, _] = seams.around[vertex];
    // A corner of the same triangle may come later. The vertex just before stands in for it, so the
    // encoder sees only what the decoder has.
    let (start, end) = (cells[before.min(start as usize)], cells[before.min(end as usize)]);
    [start, end, std::array::from_fn(|lane| start[lane].wrapping_add(end[lane]) >> 1), cells[before]][mode]
}

pub(crate) fn read(bits: &mut Reader, seams: &Seams) -> Result<Vec<Cell>> {
    let residuals = Residuals::read(bits, seams.vertices.len(), 4, MODES)?;
    let (mut cells, palettes) = (memory::zeroed::<Cell>(seams.vertices.len())?, residuals.palettes());
    for (vertex, (&mode, numbers)) in residuals.modes.iter().zip(residuals.numbers.as_chunks::<4>().0).enumerate() {
        let predicted = predict(&cells, seams, vertex, mode.into());
        cells[vertex] = std::array::from_fn(|lane| palettes[lane].correct(predicted[lane], numbers[lane]));
    }
    Ok(cells)
}

pub(crate) fn write(bits: &mut Writer, seams: &Seams, cells: &[Cell], effort: Effort) -> Result<()> {
    let predict = each(|vertex, mode| predict(cells, seams, vertex, mode));
    Values {
        cells,
        lanes: 4,
        mode_count: MODES,
        predict: &predict,
        is_far: &|_| false,
        time: Time { palettes: 2.0, other_modes: 0.0 },
    }
    .write(bits, effort)
}
