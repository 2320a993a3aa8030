//! The cells of rows. Each is a number of steps from the `ladder`'s guess, and the table that codes that number
//! follows from the column's recent numbers and from how unevenly it moves there.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::ladder::{self, Rung, rungs, step};
use super::links::{self, Link};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::Effort;
use crate::codec::entropy::{Reader, Writer, fixed};
use crate::pose::lanes::LANES;
use crate::scene::rows::Rows;

/// The tables of the first row and of the last, which follow those of all other rows.
const FIRST: i32 = fixed::TABLES as i32 - 2;
const LAST: i32 = FIRST + 1;
/// Fewer rows have no links.
const LINKS_FROM: usize = 8;

/// What is known of eight columns.
#[derive(Clone, Copy, Zeroable)]
struct Group {
    coarseness: [i32; LANES],
    /// What a third difference of one cell adds to the size that is expected.
    unevenness: [f32; LANES],
    /// The size of recent numbers, in sixteenths.
    recent: [i32; LANES],
    guesses: [i32; LANES],
}

/// What the writer and the reader both work out for each row.
struct Guide {
    groups: Vec<Group>,
    tables: Vec<[i32; LANES]>,
    width: usize,
}

impl Guide {
    fn new(coarseness: &[u8], links: &[Link]) -> Result<Self> {
        let (width, count) = (coarseness.len(), coarseness.len().div_ceil(LANES));
        let mut groups = memory::zeroed::<Group>(count)?;
        for (column, &coarseness) in coarseness.iter().enumerate() {
            let (group, lane) = (&mut groups[column / LANES], column % LANES);
            (group.coarseness[lane], group.unevenness[lane]) = (coarseness.into(), 1.5 / step(coarseness, 0) as f32);
        }
        links.iter().for_each(|link| groups[link.column / LANES].unevenness[link.column % LANES] *= 0.25);
        Ok(Self { groups, tables: memory::zeroed(count)?, width })
    }

    /// Finds a row's guesses and tables.
    #[inline(always)]
    fn look<S: Simd>(&mut self, simd: S, rung: &Rung, cells: &[i16]) {
        let count = self.groups.len();
        let (around, tables) = (rung.around(cells, self.width), &mut self.tables[..count]);
        for (at, (group, tables)) in self.groups.iter_mut().zip(tables).enumerate() {
            let cells @ [before, start, end, after] = ladder::load(simd, around, at);
            rung.guess(cells).store_array(&mut group.guesses);
            let uneven: f32x8<S> = (after - before - (end - start) * 3).abs().to_float();
            let recent: f32x8<S> = (i32x8::load_array(simd, group.recent) + 1).to_float();
            let expected = uneven * f32x8::load_array(simd, group.unevenness) + recent;
            // Two tables for each doubling.
            ((expected.bitcast::<i32x8<S>>() >> 22) - 254).min(FIRST - 1).store_array(tables);
        }
        if rung.is_end() {
            self.tables.fill([if rung.row == 0 { FIRST } else { LAST }; LANES]);
        }
    }
}

impl Group {
    /// Takes note of the numbers that a row was coded with.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, coded: i32x8<S>) {
        ((i32x8::load_array(coded.simd, self.recent) >> 1) + (coded.abs() << 3)).store_array(&mut self.recent);
    }

    #[inline(always)]
    fn steps<S: Simd>(&self, simd: S, fineness: u8) -> i32x8<S> {
        ladder::steps(i32x8::load_array(simd, self.coarseness), fineness)
    }
}

/// Each row's numbers of steps from its guesses, in the order of coding. There are none if one is not whole.
pub(super) fn steps_of(rows: &Rows) -> Result<Option<Vec<i16>>> {
    let (width, mut guide) = (rows.width(), Guide::new(&rows.coarseness, &[])?);
    let (mut all, mut is_whole) = (memory::zeroed::<i16>(rows.times.len() * width)?, true);
    let first = memory::zeroed(rows.cell_count(1))?;
    dispatch!(Level::new(), simd => {
        for (rung, all) in rungs(&rows.times).zip(all.chunks_exact_mut(width)) {
            guide.look(simd, &rung, if rung.row == 0 { &first } else { &rows.cells });
            let cells = rows.cells[rung.row * width..].as_chunks::<LANES>().0;
            for ((group, cells), all) in guide.groups.iter().zip(cells).zip(all.chunks_mut(LANES)) {
                let misses = ladder::widened(simd, cells) - i32x8::load_array(simd, group.guesses);
                let steps = group.steps(simd, rows.fineness[rung.row]);
                let numbers: i32x8<_> = (misses.to_float::<f32x8<_>>() / steps.to_float::<f32x8<_>>()).to_int();
                is_whole &= (numbers * steps).simd_ne(misses).to_bitmask() & ((1 << all.len()) - 1) == 0;
                all.iter_mut().zip(numbers.to_array()).for_each(|(own, number)| *own = number as i16);
            }
        }
    });
    Ok(is_whole.then_some(all))
}

pub(super) fn write(bits: &mut Writer, rows: &Rows, steps: &[i16], effort: Effort) -> Result<()> {
    let (width, mut links) = (rows.width(), Vec::new());
    if rows.times.len() >= LINKS_FROM {
        links = links::choose(steps, width, effort);
        links::write(bits, &links, width);
    }
    let (mut guide, mut all) = (Guide::new(&rows.coarseness, &links)?, memory::with_capacity(steps.len())?);
    let mut coded = memory::zeroed::<[i16; LANES]>(guide.groups.len())?;
    dispatch!(Level::new(), simd => {
        for (rung, steps) in rungs(&rows.times).zip(steps.chunks_exact(width)) {
            guide.look(simd, &rung, &rows.cells);
            let own = &mut coded.as_flattened_mut()[..width];
            own.copy_from_slice(steps);
            links.iter().for_each(|link| own[link.column] = own[link.column].wrapping_sub(link.share(steps[link.leader])));
            all.extend(guide.tables.as_flattened().iter().zip(own).map(|(&table, coded)| (table as u8, *coded)));
            for (group, coded) in guide.groups.iter_mut().zip(&coded) {
                group.learn(ladder::widened(simd, coded));
            }
        }
    });
    fixed::write(bits, &all);
    Ok(())
}

/// The cells of rows that have all else.
pub(super) fn read(bits: &mut Reader, rows: &Rows) -> Result<Vec<i16>> {
    let (width, mut cells) = (rows.width(), memory::zeroed::<i16>(rows.cell_count(rows.times.len()))?);
    let links = if rows.times.len() >= LINKS_FROM { links::read(bits, width)? } else { Vec::new() };
    let (mut guide, mut decoder) = (Guide::new(&rows.coarseness, &links)?, fixed::Decoder::new(bits));
    let mut numbers = memory::zeroed::<[i32; LANES]>(guide.groups.len())?;
    let mut row = memory::zeroed::<[i16; LANES]>(guide.groups.len())?;
    dispatch!(Level::new(), simd => {
        for rung in rungs(&rows.times) {
            guide.look(simd, &rung, &cells);
            decoder.read(bits, &mut guide.tables.as_flattened_mut()[..width], &mut numbers.as_flattened_mut()[..width]);
            for ((group, entries), numbers) in guide.groups.iter_mut().zip(&guide.tables).zip(&mut numbers) {
                let coded = fixed::values(i32x8::load_array_ref(simd, entries), i32x8::load_array_ref(simd, numbers));
                group.learn(coded);
                coded.store_array(numbers);
            }
            let steps = numbers.as_flattened_mut();
            links.iter().for_each(|link| steps[link.column] += i32::from(link.share(steps[link.leader] as i16)));
            for ((group, numbers), row) in guide.groups.iter().zip(&numbers).zip(&mut row) {
                let moves = i32x8::load_array_ref(simd, numbers) * group.steps(simd, rows.fineness[rung.row]);
                let (low, high) = (i32x8::load_array(simd, group.guesses) + moves).split();
                low.narrow(high).store_array(row);
            }
            cells[rung.row * width..][..width].copy_from_slice(&row.as_flattened()[..width]);
        }
    });
    Ok(cells)
}
