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
pub(super) fn ordered(bits: u32) -> u32 {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::testing::{EFFORT, Random, assert_refused, read_whole, written};

    /// The grid's step, the cells and the bytes of the head, once the very bits have come back.
    #[track_caller]
    fn round_trip(values: &[f32], own: Option<Grid>) -> (f64, Vec<i32>, usize) {
        let words: &[Cell] = bytemuck::cast_slice(values);
        let mut cells = words.to_vec();
        let bytes = written(|bits| _ = write(bits, &mut cells, 4, own, EFFORT).unwrap());
        let floats = read_whole(&bytes, |bits| Floats::read(bits, words.len(), 4, own));
        let mut restored = cells.clone();
        floats.restore(&mut restored).unwrap();
        assert_eq!(restored, words);
        (floats.grid.step, cells.into_flattened(), bytes.len())
    }

    #[test]
    fn decimals_and_quantised_values_need_no_corrections() {
        assert_eq!(round_trip(&[0.001, -1.234, 56.789, 0.0], None), (0.001, vec![1, -1234, 56_789, 0], 2));
        let grid = Grid { step: 1.0 / 3.0, origin: [0.1, 0.2, 0.3] };
        let cells = [5, -7, 1000, 2];
        let values: [f32; 4] = std::array::from_fn(|lane| grid.value(lane, cells[lane].into()));
        assert_eq!(round_trip(&values, Some(grid)), (grid.step, cells.to_vec(), 1));
    }

    #[test]
    fn any_bits_come_back() {
        let mut random = Random(1);
        let odd = [-0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-45];
        let values = Vec::from_iter((0..200).map(|_| f32::from_bits(random.word())).chain(odd));
        for own in [None, Some(Grid { step: 0.25, origin: [1.0; 3] })] {
            round_trip(&values, own);
            round_trip(&odd, own);
        }
    }

    #[test]
    fn a_value_and_its_negative_share_one_correction() {
        let mut recent = Recent::new(8).unwrap();
        *recent.of(1234).1 = 7;
        assert_eq!((recent.of(-1234), outwards(7, -1234)), ((true, &mut 7), -7));
        assert_eq!(recent.of(1235), (false, &mut 0));
    }

    #[test]
    fn a_missing_grid_or_correction_is_refused() {
        assert_refused(Floats::read(&mut Reader::new(&[0; 2]), 1, 1, None));
        let grid = Grid { step: 1.0, origin: [0.0; 3] };
        let floats = Floats { grid, lanes: 1, corrections: Some([vec![2], vec![0]]) };
        let mut cells = [[1, 0, 0, 0], [-1, 0, 0, 0]];
        floats.restore(&mut cells).unwrap();
        assert_eq!(cells.map(|cell| f32::from_bits(cell[0] as u32)), [1.0f32.next_up(), -1.0f32.next_up()]);
        assert_refused(floats.restore(&mut [[1, 0, 0, 0], [2, 0, 0, 0]]));
    }
}
