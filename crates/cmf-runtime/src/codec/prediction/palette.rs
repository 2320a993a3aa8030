//! The few values that one component takes, as in models that were drawn rather than scanned. A
//! residual then counts places in the palette, and skips the cells that nothing uses.

use fearless_simd::{Level, dispatch};

use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::{Effort, ensure};

#[derive(Default)]
pub(super) struct Palette {
    /// In rising order. With none, residuals count cells.
    cells: Vec<i32>,
    /// Unless their range is too wide: for each 32 cells of it, a bit for each that is in the
    /// palette, and the number that come before them.
    index: Vec<[u32; 2]>,
}

/// A palette, ready for a loop.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    cells: &'a [i32],
    index: &'a [[u32; 2]],
    least: i32,
}

impl Lookup<'_> {
    /// The place of the first cell that is not below `cell`.
    #[inline(always)]
    pub(super) fn place(&self, cell: i32) -> i32 {
        #[cold]
        #[inline(never)]
        fn search(cells: &[i32], cell: i32) -> i32 {
            cells.partition_point(|&other| other < cell) as i32
        }
        // Within the index, the place is the count before the word plus the bits below the cell's. Past
        // it, there is no palette, or the cell is below all, or there is no index, or it is above all.
        let offset = cell.wrapping_sub(self.least).cast_unsigned();
        match self.index.get(offset as usize / 32) {
            Some([bits, before]) => (before + (bits & ((1 << (offset % 32)) - 1)).count_ones()) as i32,
            None if self.cells.is_empty() => cell,
            None if cell <= self.least => 0,
            None if self.index.is_empty() => search(self.cells, cell),
            None => self.cells.len() as i32,
        }
    }

    /// The cell that lies the residual `number` from `predicted`.
    #[inline(always)]
    pub(super) fn correct(&self, predicted: i32, number: u32) -> i32 {
        if self.cells.is_empty() {
            return predicted.wrapping_add(unzigzag(number));
        }
        let place = self.place(predicted).wrapping_add(unzigzag(number));
        // Only a damaged stream leaves the palette, and any cell will do for that.
        self.cells.get(place.cast_unsigned() as usize).copied().unwrap_or(0)
    }
}

/// A mirrored palette lists its upper half, and says of each cell whether it stands for itself, its
/// image, or both.
const ITSELF: u8 = 1;
const IMAGE: u8 = 2;

impl Palette {
    fn new(cells: Vec<i32>) -> Result<Self> {
        let (least, range) =
            cells.first().zip(cells.last()).map_or((0, u32::MAX), |(&least, &most)| (least, most.abs_diff(least)));
        let words = range as usize / 32 + 1;
        // The index stays in proportion to the cells, so a few that lie far apart cannot ask for much.
        let mut index = memory::zeroed::<[u32; 2]>(if words <= 512 + 4 * cells.len() { words } else { 0 })?;
        if !index.is_empty() {
            for offset in cells.iter().map(|cell| cell.abs_diff(least)) {
                index[offset as usize / 32][0] |= 1 << (offset % 32);
            }
            dispatch!(Level::new(), _simd => index.iter_mut().fold(0, |before, [bits, slot]| {
                *slot = before;
                before + bits.count_ones()
            }));
        }
        Ok(Self { cells, index })
    }

    /// The palette of `cells`, or none if they seldom repeat or use most of their range.
    pub(super) fn of(cells: impl Iterator<Item = i32> + Clone) -> Result<Self> {
        let (least, most, len) = cells
            .clone()
            .fold((i32::MAX, i32::MIN, 0), |(least, most, len), cell| (cell.min(least), cell.max(most), len + 1));
        let range = most.abs_diff(least) as usize;
        let distinct = if len > 0 && range < 16 * len {
            let mut used = vec![false; range + 1];
            cells.for_each(|cell| used[cell.abs_diff(least) as usize] = true);
            Vec::from_iter((least..=most).zip(used).filter_map(|(cell, used)| used.then_some(cell)))
        } else {
            let mut sorted = Vec::from_iter(cells);
            sorted.sort_unstable();
            sorted.dedup();
            sorted
        };
        let is_sparse = len >= 8 && distinct.len() < range - range / 4 && distinct.len() < len - len / 8;
        Self::new(if is_sparse { distinct } else { Vec::new() })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    #[inline(always)]
    pub(super) fn lookup(&self) -> Lookup<'_> {
        Lookup { cells: &self.cells, index: &self.index, least: self.cells.first().copied().unwrap_or(0) }
    }

    /// Reads a palette for `count` values.
    pub(super) fn read(bits: &mut Reader, count: usize) -> Result<Self> {
        let len = bits.count(count)?;
        if len == 0 {
            return Ok(Self::default());
        }
        let (mut cells, mut last) = (memory::zeroed::<i32>(len)?, unzigzag(bits.golomb(0)?));
        bits.fill::<u32>(bytemuck::cast_slice_mut(&mut cells[1..]), 1)?;
        cells[0] = last;
        for cell in &mut cells[1..] {
            last = last.wrapping_add(*cell).wrapping_add(1);
            *cell = last;
        }
        if bits.flag() {
            let (sum, sides) = (unzigzag(bits.golomb(0)?), bits.stream::<u8>(len, 1)?);
            // Every cell is written, and only those that belong are kept. Images grow down from the middle
            // and cells up, each by at most one a turn, so both stay within `all`.
            let (mut all, mut start, mut end) = (memory::zeroed(2 * len)?, len, len);
            for (&cell, side) in cells.iter().zip(sides) {
                (all[start - 1], all[end]) = (sum.wrapping_sub(cell), cell);
                (start, end) = (start - usize::from(side & IMAGE != 0), end + usize::from(side & ITSELF != 0));
            }
            all.truncate(end);
            all.drain(..start);
            cells = all;
        }
        // Sums may have wrapped, or images crossed the cells. The index and the search both need the
        // order.
        ensure(cells.is_sorted_by(|a, b| a < b))?;
        Self::new(cells)
    }

    /// The shortest of its codes.
    pub(super) fn code(&self, effort: Effort) -> Writer {
        let list = |cells: &[i32]| {
            let mut bits = Writer::default();
            bits.count(cells.len());
            if let Some(&first) = cells.first() {
                bits.golomb(zigzag(first), 0);
                bits.stream(&Vec::from_iter(cells.windows(2).map(|pair| pair[1].abs_diff(pair[0]) - 1)), 1, effort);
            }
            bits
        };
        let mut plain = list(&self.cells);
        let Some((&least, &most)) = self.cells.first().zip(self.cells.last()) else { return plain };
        plain.flag(false);
        let mirrored = |sum: i32| {
            let upper = |&cell: &i32| {
                sum.checked_sub(cell).map(|image| if image > cell { (image, IMAGE) } else { (cell, ITSELF) })
            };
            let mut folded = self.cells.iter().map(upper).collect::<Option<Vec<_>>>()?;
            folded.sort_unstable();
            let merged =
                folded.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|one| one.1).sum::<u8>()));
            let (cells, sides): (Vec<i32>, Vec<u8>) = merged.unzip();
            let mut bits = list(&cells);
            bits.flag(true);
            bits.golomb(zigzag(sum), 0);
            bits.stream(&sides, 1, effort);
            Some(bits)
        };
        let sums = [least.checked_add(most), (least < 0 && most > 0).then_some(0)];
        sums.into_iter().flatten().filter_map(mirrored).fold(plain, |a, b| if b.len() < a.len() { b } else { a })
    }
}
