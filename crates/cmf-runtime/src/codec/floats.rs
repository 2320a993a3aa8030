//! Floats as cells of a grid, each with a correction that gives back its very bits. Floats that were
//! quantised, or were once short decimals, need next to none.

use super::entropy::{Reader, Writer, class, unzigzag, zigzag};
use super::prediction::Cell;
use super::{Effort, damaged, ensure};
use crate::base::error::Result;
use crate::base::memory;
use crate::gpu::Grid;

/// Grids are numbered: the attribute's own, then steps of 1 to a billionth, then powers of two.
const OWN: u32 = 0;
const DECIMAL: u32 = 1;
const BINARY: u32 = 11;
/// The power of two that the first binary grid has for its step.
const LEAST_POWER: i32 = -150;

fn numbered_grid(number: u32, own: Option<Grid>) -> Option<Grid> {
    let step = match number {
        OWN => return own,
        DECIMAL..BINARY => 1.0 / f64::from(10u32.pow(number - DECIMAL)),
        _ => f64::from_bits(((1023 + LEAST_POWER) as u64 + u64::from(number - BINARY)) << 52),
    };
    Some(Grid { step, origin: [0.0; 3] })
}

/// Bit patterns in the order of their floats, and back.
#[inline(always)]
fn ordered(bits: u32) -> u32 {
    bits ^ ((bits as i32 >> 31) as u32 >> 1)
}

/// Corrections count floats away from zero, so that a value and its negative have the same.
#[inline(always)]
fn outwards(floats: i32, cell: i32) -> i32 {
    if cell < 0 { floats.wrapping_neg() } else { floats }
}

#[inline(always)]
fn split(grid: Grid, lane: usize, word: u32) -> (i32, i32) {
    // The cell may be far off, as for what is not finite. The correction wraps, and reaches any bits.
    let cell = grid.cell(lane, f32::from_bits(word)).clamp(-(1 << 30), 1 << 30) as i32;
    (cell, outwards(ordered(word).wrapping_sub(ordered(grid.value(lane, cell.into()).to_bits())) as i32, cell))
}

/// The last correction of each magnitude of cell, as far as a small table remembers.
struct Recent(Vec<[u32; 2]>);

impl Recent {
    fn new(floats: usize) -> Result<Self> {
        memory::zeroed(floats.next_power_of_two().clamp(2, 1 << 15) * 2).map(Self)
    }

    /// Whether the cell is remembered, and its correction, which is otherwise 0.
    #[inline(always)]
    fn of(&mut self, cell: i32) -> (bool, &mut u32) {
        let (magnitude, shift) = (cell.unsigned_abs(), 32 - self.0.len().trailing_zeros());
        let [key, correction] = &mut self.0[(magnitude.wrapping_mul(0x9E37_79B1) >> shift) as usize];
        let is_known = std::mem::replace(key, magnitude) == magnitude;
        *correction = if is_known { *correction } else { 0 };
        (is_known, correction)
    }
}

/// The decoder's side.
pub(super) struct Floats {
    pub(super) grid: Grid,
    lanes: usize,
    /// The corrections of new cells and of remembered ones, unless all are 0.
    corrections: Option<[Vec<u32>; 2]>,
}

impl Floats {
    pub(super) fn read(bits: &mut Reader, count: usize, lanes: usize, own: Option<Grid>) -> Result<Self> {
        let number = if own.is_some() && bits.flag() { OWN } else { bits.bits(9) };
        let mut floats = Self { grid: numbered_grid(number, own).ok_or_else(damaged)?, lanes, corrections: None };
        if bits.flag() {
            let new = bits.list(count * lanes)?;
            let known = bits.stream(count * lanes - new.len(), 1)?;
            floats.corrections = Some([new, known]);
        }
        Ok(floats)
    }

    /// Replaces each cell with the bits of its float.
    pub(super) fn restore(&self, cells: &mut [Cell]) -> Result<()> {
        let on_grid = |lane: usize, cell: i32| self.grid.value(lane, cell.into()).to_bits();
        let Some(corrections) = &self.corrections else {
            cells.iter_mut().for_each(|cell| *cell = std::array::from_fn(|lane| on_grid(lane, cell[lane]) as i32));
            return Ok(());
        };
        let (mut recent, mut used) = (Recent::new(cells.len() * self.lanes)?, [0; 2]);
        for value in cells {
            for (lane, cell) in value.iter_mut().enumerate().take(self.lanes) {
                // The encoder met the same cells in the same order, so its table was this one,
                // collisions and all.
                let (is_known, correction) = recent.of(*cell);
                let stream = usize::from(is_known);
                ensure(used[stream] < corrections[stream].len())?;
                *correction = correction.wrapping_add_signed(unzigzag(corrections[stream][used[stream]]));
                used[stream] += 1;
                *cell = ordered(ordered(on_grid(lane, *cell)).wrapping_add_signed(outwards(*correction as i32, *cell)))
                    as i32;
            }
        }
        Ok(())
    }
}

/// Replaces the bits of floats with cells, and writes what [`Floats::read`] reads. Returns the grid.
pub(super) fn write(
    bits: &mut Writer,
    cells: &mut [Cell],
    lanes: usize,
    own: Option<Grid>,
    effort: Effort,
) -> Result<Grid> {
    let (number, grid) = choose_grid(cells, lanes, own, effort);
    if !(own.is_some() && bits.flag(number == OWN)) {
        bits.bits(number, 9);
    }
    let (mut recent, mut corrections) = (Recent::new(cells.len() * lanes)?, [Vec::new(), Vec::new()]);
    for value in cells {
        for (lane, slot) in value.iter_mut().enumerate().take(lanes) {
            let (cell, correction) = split(grid, lane, *slot as u32);
            let (is_known, last) = recent.of(cell);
            corrections[usize::from(is_known)].push(zigzag(correction.wrapping_sub(*last as i32)));
            (*slot, *last) = (cell, correction as u32);
        }
    }
    if bits.flag(corrections.iter().flatten().any(|&number| number != 0)) {
        bits.list(&corrections[0], effort);
        bits.stream(&corrections[1], 1, effort);
    }
    Ok(grid)
}

/// The grid on which cells and corrections together should take the fewest bits.
fn choose_grid(words: &[Cell], lanes: usize, own: Option<Grid>, effort: Effort) -> (u32, Grid) {
    // Cells of 24 bits leave the predictors room to multiply.
    let exponents = words.iter().flat_map(|value| &value[..lanes]).map(|word| (word >> 23 & 255) as u32);
    let binary = BINARY + exponents.filter(|&exponent| exponent < 255).max().unwrap_or(0);
    let finest = numbered_grid(binary, None).map_or(0.0, |grid| grid.step);
    let sample =
        Vec::from_iter(effort.sample(words.len()).step_by(words.len().clamp(256, 1024) / 256).map(|at| words[at]));
    let size = |&(number, grid): &(u32, Grid)| {
        let corrections =
            sample.iter().flat_map(|value| (0..lanes).map(|lane| split(grid, lane, value[lane] as u32).1));
        // A correction's class costs bits too, and unlike a cell it cannot be predicted.
        let sizes = corrections.map(|correction| class(zigzag(correction)) + 2 * u32::from(correction != 0));
        let cells = -super::entropy::log2(grid.step as f32) * (sample.len() * lanes) as f32;
        (sizes.sum::<u32>() as f32 * 1.125 + cells) as i64 + i64::from(number == binary)
    };
    let grids = (OWN..BINARY).chain([binary]).filter_map(|number| Some((number, numbered_grid(number, own)?)));
    grids
        .filter(|&(number, grid)| number == OWN || grid.step >= finest / 8.0)
        .min_by_key(size)
        .expect("the binary grid")
}
