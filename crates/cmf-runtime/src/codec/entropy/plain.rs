//! Bytes and numbers with no repeats.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};

use super::ans;
use super::bits::{Reader, Writer, class, mask};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::{Effort, ensure};

/// What a stream can hold: bytes with no order of size, or numbers that are mostly small.
pub(crate) trait Item: Copy + PartialEq + Zeroable + Into<u32> {
    /// The bits that a repeat must save, since it also robs the items around it of their context.
    const REPEAT_MARGIN: u32;
    /// The part of it that is entropy coded.
    fn symbol(self) -> u8;
    fn extra_bits(self) -> u32;
    fn read_plain(bits: &mut Reader, items: &mut [Self], lanes: usize) -> Result<()>;
    fn write_plain(bits: &mut Writer, items: &[Self], lanes: usize, effort: Effort);
}

impl Item for u8 {
    const REPEAT_MARGIN: u32 = 24;

    fn symbol(self) -> u8 {
        self
    }

    fn extra_bits(self) -> u32 {
        0
    }

    fn read_plain(bits: &mut Reader, items: &mut [u8], lanes: usize) -> Result<()> {
        ans::read(bits, items, lanes)
    }

    fn write_plain(bits: &mut Writer, items: &[u8], lanes: usize, effort: Effort) {
        ans::write(bits, items, lanes, effort);
    }
}

/// All the numbers' classes, then each one's place in its class as it is.
impl Item for u32 {
    const REPEAT_MARGIN: u32 = 4;

    fn symbol(self) -> u8 {
        class(self) as u8
    }

    fn extra_bits(self) -> u32 {
        class(self)
    }

    fn read_plain(bits: &mut Reader, items: &mut [u32], lanes: usize) -> Result<()> {
        let mut classes = memory::zeroed::<u8>(items.len())?;
        ans::read(bits, &mut classes, lanes)?;
        let widest = classes.iter().fold(0, |widest, &class| class.max(widest));
        ensure(widest <= 32)?;
        dispatch!(Level::new(), simd => {
            // Four numbers of 14 bits fit one peek, and two fit a 32-bit lane.
            let done = if widest <= 14 { expand_fours(simd, bits, &classes, items) } else { 0 };
            let mut local = *bits;
            for (&class, number) in classes[done..].iter().zip(&mut items[done..]) {
                // Only in class 32 can a damaged stream make the sum wrap.
                *number = local.bits(class.into()).wrapping_add(mask(class.into()) as u32);
            }
            *bits = local;
        });
        Ok(())
    }

    fn write_plain(bits: &mut Writer, items: &[u32], lanes: usize, effort: Effort) {
        let classes = Vec::from_iter(items.iter().map(|number| number.symbol()));
        ans::write(bits, &classes, lanes, effort);
        if classes.iter().any(|&class| class > 0) {
            // The writer makes room as if every piece were the widest, so it gets few at a time.
            let place = |(&number, &class): (&u32, &u8)| (u64::from(number) - mask(class.into()), class.into());
            items
                .chunks(1024)
                .zip(classes.chunks(1024))
                .for_each(|(items, classes)| bits.all(items.iter().zip(classes).map(place)));
        }
    }
}

/// Reads numbers four at a time, which one look at the bits must cover. Returns how many.
#[inline(always)]
fn expand_fours<S: Simd>(simd: S, reader: &mut Reader, classes: &[u8], numbers: &mut [u32]) -> usize {
    let mut bits = *reader;
    for (&classes, numbers) in classes.as_chunks::<4>().0.iter().zip(numbers.as_chunks_mut::<4>().0) {
        // Multiplying adds up the widths, so that each byte says where its number ends. No sum is
        // above 56, so none carries into the next.
        let (widths, window) = (u32::from_le_bytes(classes), bits.peek());
        let ends = widths.wrapping_mul(0x0101_0101);
        // Each pair of numbers gets a word that starts with its first. The second is then shifted down
        // by the first's width.
        let halves = [window as u32, (window >> (ends >> 8 & 63)) as u32];
        let spread = |bytes: u32| (u32x4::splat(simd, bytes) >> u32x4::load_array(simd, [0, 8, 16, 24])) & 255;
        let shifted =
            u32x4::load_array(simd, [halves[0], halves[0], halves[1], halves[1]]) >> spread(widths << 8 & 0xFF00_FF00);
        // A class's least number is also the mask for its bits.
        let least = (u32x4::splat(simd, 1) << spread(widths)) - 1;
        ((shifted & least) + least).store_array(numbers);
        bits.skip(ends >> 24);
    }
    *reader = bits;
    classes.len() / 4 * 4
}
