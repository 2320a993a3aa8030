//! Quantised rows: what their columns change, their times and steps, and then their `cells`.

use super::{cells, times};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::{Effort, ensure};
use crate::scene::rows::{Rows, Slide};

/// What the first slide's exponent and the first column's coarseness are coded against.
const EXPONENT: u32 = 113;
const COARSENESS: u8 = 10;

/// The earlier column whose coarseness is most like a column's: a turn's X for its Y and Z, or else the one before.
fn likest(coarseness: &[u8], column: usize, turns: usize) -> u8 {
    let earlier = if (turns..3 * turns).contains(&column) { Some(column % turns) } else { column.checked_sub(1) };
    earlier.map_or(COARSENESS, |earlier| coarseness[earlier])
}

pub(super) fn write(bits: &mut Writer, rows: &Rows, effort: Effort) -> Result<()> {
    bits.golomb(rows.times.len() as u32, 1);
    if rows.times.is_empty() {
        return Ok(());
    }
    let (mut rows, mut steps) = (rows.borrowed(), cells::steps_of(rows)?);
    if steps.is_none() {
        // Another writer chose these cells, and any are a whole number of the finest steps.
        rows.coarseness = memory::zeroed(rows.width())?.into();
        steps = cells::steps_of(&rows)?;
    }
    [rows.turns.len(), rows.slides.len()].into_iter().for_each(|count| bits.golomb(count as u32, 2));
    let mut next = 0;
    rows.turns.iter().for_each(|&node| bits.golomb(node - std::mem::replace(&mut next, node + 1), 0));
    let are_powers = bits.flag(rows.slides.iter().all(|slide| slide.unit.to_bits() << 9 == 0));
    let (mut last_node, mut next_part, mut last_exponent) = (0, 0, EXPONENT);
    for &Slide { node, part, unit } in &*rows.slides {
        bits.golomb(node - last_node, 0);
        bits.golomb(part - if node == last_node { next_part } else { 0 }, 0);
        let exponent = unit.to_bits() >> 23;
        bits.golomb(zigzag(exponent as i32 - last_exponent as i32), 0);
        if !are_powers {
            bits.bits(unit.to_bits() & 0x7F_FFFF, 23);
        }
        (last_node, next_part, last_exponent) = (node, part + 1, exponent);
    }
    for (column, &coarseness) in rows.coarseness.iter().enumerate() {
        bits.golomb(zigzag(i32::from(coarseness) - i32::from(likest(&rows.coarseness, column, rows.turns.len()))), 0);
    }
    times::write(bits, &rows.times, effort);
    rows.fineness.iter().for_each(|&fineness| bits.golomb(fineness.into(), 0));
    cells::write(bits, &rows, &steps.expect("the steps are whole"), effort)
}

/// They may take at most `most` words when they are stored.
pub(super) fn read(bits: &mut Reader, most: usize) -> Result<Rows<'static>> {
    let count = bits.golomb(1)? as usize;
    if count == 0 {
        return Ok(Rows::default());
    }
    let (turn_count, slide_count) = (bits.golomb(2)? as usize, bits.golomb(2)? as usize);
    let width = turn_count.saturating_mul(3).saturating_add(slide_count);
    ensure(count.max(turn_count).max(slide_count) <= most && width > 0 && count.saturating_mul(width) / 2 <= most)?;
    let (mut turns, mut slides) = (memory::with_capacity::<u32>(turn_count)?, memory::with_capacity(slide_count)?);
    for _ in 0..turn_count {
        turns.push(bits.golomb(0)?.wrapping_add(turns.last().map_or(0, |last| last.wrapping_add(1))));
    }
    let (are_powers, mut node, mut next_part, mut exponent) = (bits.flag(), 0u32, 0u32, EXPONENT);
    for _ in 0..slide_count {
        let step = bits.golomb(0)?;
        let part = bits.golomb(0)?.wrapping_add(if step == 0 { next_part } else { 0 });
        exponent = exponent.wrapping_add_signed(unzigzag(bits.golomb(0)?));
        (node, next_part) = (node.wrapping_add(step), part.wrapping_add(1));
        slides.push(Slide {
            node,
            part,
            unit: f32::from_bits(exponent << 23 | bits.bits(if are_powers { 0 } else { 23 })),
        });
    }
    let (mut coarseness, mut fineness) = (memory::with_capacity(width)?, memory::with_capacity(count)?);
    for column in 0..width {
        coarseness.push(likest(&coarseness, column, turn_count).wrapping_add(unzigzag(bits.golomb(0)?) as u8));
    }
    let times = times::read(bits, count)?;
    (0..count).try_for_each(|_| bits.golomb(0).map(|own| fineness.push(own as u8)))?;
    let rows = Rows {
        turns: turns.into(),
        slides: slides.into(),
        times: times.into(),
        coarseness: coarseness.into(),
        fineness: fineness.into(),
        ..Rows::default()
    };
    Ok(Rows { cells: cells::read(bits, &rows)?.into(), ..rows })
}
