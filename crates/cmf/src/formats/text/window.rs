//! Short numbers with one byte between them, read without waiting for one another.
//!
//! A `Cursor` cannot start on a number until it has found the end of the last. Here one vector
//! comparison finds every end in the next 64 bytes. The digits are only picked up; a later loop
//! over many of them, which vectorises, works out their values.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::number::eight_digits;
use crate::base::error::Result;
use crate::base::memory;

/// Lists the offset after each line feed, but for those in the last 63 bytes.
pub(crate) fn find_line_starts(text: &[u8], starts: &mut Vec<usize>) -> Result<()> {
    starts.clear();
    dispatch!(Level::new(), simd => {
        for (block, bytes) in text.as_chunks::<64>().0.iter().enumerate() {
            let mut feeds = u8x64::from_slice(simd, bytes).simd_eq(b'\n').to_bitmask();
            let len = starts.len() + feeds.count_ones() as usize;
            // Always taking four, and then dropping the spare ones, needs no branch that is hard to predict.
            loop {
                let mut four = [0; 4];
                for start in &mut four {
                    *start = 64 * block + feeds.trailing_zeros() as usize + 1;
                    feeds &= feeds.wrapping_sub(1);
                }
                memory::extend(starts, &four)?;
                if feeds == 0 { break; }
            }
            starts.truncate(len);
        }
        Ok(())
    })
}

/// Eight digits as text, padded with zero bytes.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Digits(u64);

impl Digits {
    #[inline(always)]
    pub(crate) fn value(self) -> u32 {
        eight_digits(self.0 & 0x0F0F_0F0F_0F0F_0F0F) as u32
    }
}

/// A number with seven digits before its point and eight after.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FixedPoint {
    /// The top bit of the spare first byte is the sign.
    whole: Digits,
    fraction: Digits,
}

impl FixedPoint {
    /// The nearest double: the sum is exact, so the division is the only rounding.
    #[inline(always)]
    pub(crate) fn to_f64(self) -> f64 {
        let [whole, fraction] = [f64::from(self.whole.value() as i32), f64::from(self.fraction.value() as i32)];
        f64::from_bits(((whole * 1e8 + fraction) / 1e8).to_bits() | (self.whole.0 & 0x80) << 56)
    }

    /// The nearest float. With so few digits the double is either just half-way between two floats
    /// or far from it, so rounding twice does no harm.
    #[inline(always)]
    pub(crate) fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }
}

/// The bytes compared, and room to load eight from just past them.
const REACH: usize = 64 + 16;

#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    text: &'a [u8],
    bytes: &'a [u8; REACH],
    /// A bit for each byte from `at` on that is not a digit.
    ends: u64,
    at: usize,
}

impl<'a> Window<'a> {
    /// `None` near the end of the text.
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, text: &'a [u8]) -> Option<Self> {
        let bytes = text.first_chunk::<REACH>()?;
        let ends = (u8x64::from_slice(simd, &bytes[..64]) - b'0').simd_gt(9).to_bitmask();
        Some(Self { text, bytes, ends, at: 0 })
    }

    /// The byte after the last number, which has been stepped over.
    #[inline(always)]
    pub(crate) fn separator(&self) -> u8 {
        self.bytes[self.at - 1]
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    #[inline(always)]
    pub(crate) fn rest_from_separator(&self) -> &'a [u8] {
        &self.text[self.at - 1..]
    }

    /// One to eight digits.
    #[inline(always)]
    pub(crate) fn integer(&mut self) -> Option<Digits> {
        self.digits::<8>().map(|(bytes, spare_bits)| Digits(bytes << spare_bits))
    }

    /// Digits on both sides of a point, perhaps after a minus.
    #[inline(always)]
    pub(crate) fn fixed_point(&mut self) -> Option<FixedPoint> {
        let sign = u64::from(self.minus()) << 7;
        let whole = self.digits::<7>().map(|(bytes, spare_bits)| Digits(bytes << spare_bits | sign))?;
        (self.separator() == b'.').then_some(())?;
        let fraction = self.digits::<8>().map(|(bytes, spare_bits)| Digits(bytes & u64::MAX >> spare_bits))?;
        Some(FixedPoint { whole, fraction })
    }

    /// A field with no digits.
    #[inline(always)]
    pub(crate) fn nothing(&mut self) -> Option<()> {
        (self.ends.trailing_zeros() as usize == self.at).then(|| self.step(true))
    }

    /// Steps over a minus if there is one. It has no branch, since signs cannot be predicted.
    #[inline(always)]
    pub(crate) fn minus(&mut self) -> bool {
        let found = self.bytes[self.at] == b'-';
        self.step(found);
        found
    }

    #[inline(always)]
    fn step(&mut self, over_end: bool) {
        self.at += usize::from(over_end);
        self.ends &= self.ends.wrapping_sub(over_end.into());
    }

    /// The eight bytes that start with one to `MOST` digits, and the bits in them that follow those.
    /// With no end in sight, the byte after the window passes for one: if that is a digit, it is no
    /// separator that a caller accepts.
    #[inline(always)]
    fn digits<const MOST: usize>(&mut self) -> Option<(u64, usize)> {
        let end = self.ends.trailing_zeros() as usize;
        let spare = (self.at + 8).wrapping_sub(end);
        if !(8 - MOST..8).contains(&spare) {
            return None;
        }
        let bytes = bytemuck::pod_read_unaligned(&self.bytes[self.at..self.at + 8]);
        self.ends &= self.ends.wrapping_sub(1);
        self.at = end + 1;
        Some((bytes, 8 * spare))
    }
}
