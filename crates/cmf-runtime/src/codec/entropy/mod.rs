//! The last stage: streams of bytes or numbers become bits.
//!
//! A stream's length is known to its reader, and it consists of tuples of `lanes` items.

mod ans;
mod bits;
mod context;
mod repeats;

pub(super) use bits::{Reader, Writer, class, unzigzag, zigzag};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};

use super::{Effort, ensure};
use crate::base::error::Result;
use crate::base::memory;

/// Streams of fewer tuples have no repeats.
const REPEATS_FROM: usize = 8;

/// What a stream can hold: bytes with no order of size, or numbers that are mostly small.
pub(super) trait Item: Copy + PartialEq + Zeroable + Into<u32> {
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
            let done = if widest <= 14 { expand_fours(simd, bits, &classes, items) } else { 0 };
            let mut local = *bits;
            for (&class, number) in classes[done..].iter().zip(&mut items[done..]) {
                *number = local.bits(class.into()).wrapping_add(bits::mask(class.into()) as u32);
            }
            *bits = local;
        });
        Ok(())
    }

    fn write_plain(bits: &mut Writer, items: &[u32], lanes: usize, effort: Effort) {
        let classes = Vec::from_iter(items.iter().map(|number| number.symbol()));
        ans::write(bits, &classes, lanes, effort);
        if classes.iter().any(|&class| class > 0) {
            let place = |(&number, &class): (&u32, &u8)| (u64::from(number) - bits::mask(class.into()), class.into());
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
        // Multiplying adds up the widths, so that each byte says where its number ends.
        let (widths, window) = (u32::from_le_bytes(classes), bits.peek());
        let ends = widths.wrapping_mul(0x0101_0101);
        let halves = [window as u32, (window >> (ends >> 8 & 63)) as u32];
        let spread = |bytes: u32| (u32x4::splat(simd, bytes) >> u32x4::load_array(simd, [0, 8, 16, 24])) & 255;
        let shifted =
            u32x4::load_array(simd, [halves[0], halves[0], halves[1], halves[1]]) >> spread(widths << 8 & 0xFF00_FF00);
        let least = (u32x4::splat(simd, 1) << spread(widths)) - 1;
        ((shifted & least) + least).store_array(numbers);
        bits.skip(ends >> 24);
    }
    *reader = bits;
    classes.len() / 4 * 4
}

impl Reader<'_> {
    pub(super) fn fill<T: Item>(&mut self, items: &mut [T], lanes: usize) -> Result<()> {
        if items.len() >= REPEATS_FROM * lanes && self.flag() {
            return repeats::read(self, items, lanes);
        }
        T::read_plain(self, items, lanes)
    }

    pub(super) fn stream<T: Item>(&mut self, tuples: usize, lanes: usize) -> Result<Vec<T>> {
        let mut items = memory::zeroed(tuples * lanes)?;
        self.fill(&mut items, lanes).map(|()| items)
    }

    /// A stream of one lane that follows its length.
    pub(super) fn list<T: Item>(&mut self, most: usize) -> Result<Vec<T>> {
        let len = self.count(most)?;
        self.stream(len, 1)
    }
}

impl Writer {
    pub(super) fn stream<T: Item>(&mut self, items: &[T], lanes: usize, effort: Effort) {
        if items.len() < REPEATS_FROM * lanes {
            return T::write_plain(self, items, lanes, effort);
        }
        let is_constant = items.iter().all(|&item| item == items[0] && item.extra_bits() == 0);
        let found = if is_constant { Vec::new() } else { repeats::find(items, lanes, effort) };
        let (mut plain, mut copying) = (Self::default(), Self::default());
        if !found.is_empty() {
            repeats::write(&mut copying, items, lanes, &found, effort);
        }
        // Contexts can beat repeats, but not where those leave next to nothing.
        let is_clear = !found.is_empty() && copying.len() < items.len() / 32;
        if !is_clear {
            T::write_plain(&mut plain, items, lanes, effort);
        }
        let copies = self.flag(is_clear || (!found.is_empty() && copying.len() < plain.len()));
        self.append(if copies { &copying } else { &plain });
    }

    pub(super) fn list<T: Item>(&mut self, items: &[T], effort: Effort) {
        self.count(items.len());
        self.stream(items, 1, effort);
    }
}

fn histogram(symbols: impl Iterator<Item = u8>) -> [u32; 256] {
    // Taking turns among arrays keeps a run of one symbol from waiting on one counter.
    let mut counts = [[0; 256]; 4];
    symbols.enumerate().for_each(|(at, symbol)| counts[at % 4][usize::from(symbol)] += 1);
    std::array::from_fn(|symbol| counts.iter().map(|counts| counts[symbol]).sum())
}

/// Good to 0.001, and the same on every processor.
#[inline]
pub(super) fn log2(value: f32) -> f32 {
    let (exponent, fraction) =
        ((value.to_bits() >> 23) as f32 - 127.0, (value.to_bits() & 0x7F_FFFF) as f32 / 8_388_608.0);
    exponent + fraction + fraction * (1.0 - fraction) * (0.422_86 - 0.159_22 * fraction)
}

/// The bits that an ideal coder takes for symbols that occur `counts` times.
pub(super) fn bits_for(counts: &[u32]) -> f32 {
    let total = counts.iter().sum::<u32>() as f32;
    counts.iter().filter(|&&count| count > 0).map(|&count| count as f32 * log2(total / count as f32)).sum()
}
