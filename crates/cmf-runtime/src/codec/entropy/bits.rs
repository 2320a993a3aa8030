//! Bits, least significant first.

use crate::base::error::Result;
use crate::codec::{damaged, ensure};

/// Small magnitudes become small numbers: 0, -1, 1, -2 give 0, 1, 2, 3.
#[inline(always)]
pub(crate) fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

#[inline(always)]
pub(crate) fn unzigzag(number: u32) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}

/// Class `c` holds the `2^c` numbers from `2^c - 1` on.
#[inline(always)]
pub(crate) fn class(number: u32) -> u32 {
    (u64::from(number) + 1).ilog2()
}

#[inline(always)]
pub(super) fn mask(width: u32) -> u64 {
    (1 << width) - 1
}

#[derive(Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    pending_len: u32,
}

impl Writer {
    /// Writes `value`, which fits `width` bits, at most 32.
    #[inline]
    pub(crate) fn bits(&mut self, value: u32, width: u32) {
        let (pending, len) = (self.pending | u64::from(value) << self.pending_len, self.pending_len + width);
        // As in `all`, a whole word is stored and only the full bytes are kept.
        let end = self.bytes.len() + len as usize / 8;
        self.bytes.extend_from_slice(&pending.to_le_bytes());
        self.bytes.truncate(end);
        (self.pending, self.pending_len) = (pending >> (len & 56), len % 8);
    }

    /// Writes values with their widths, of at most 56 bits.
    #[inline]
    pub(super) fn all(&mut self, pieces: impl ExactSizeIterator<Item = (u64, u32)>) {
        let (mut at, mut pending, mut len) = (self.bytes.len(), self.pending, self.pending_len);
        // Fewer than 8 bits are pending, so a piece fits the word and moves `at` by at most 7.
        self.bytes.resize(at + 7 * pieces.len() + 1, 0);
        for (value, width) in pieces {
            // Storing a whole word each time costs less than asking whether one is full.
            (pending, len) = (pending | value << len, len + width);
            self.bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
            // Whole bytes are done. The next store writes the partial one again, with more in it.
            (at, pending, len) = (at + len as usize / 8, pending >> (len & 56), len % 8);
        }
        self.bytes.truncate(at);
        (self.pending, self.pending_len) = (pending, len);
    }

    pub(crate) fn flag(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code, which suits numbers of about `order` bits.
    pub(crate) fn golomb(&mut self, number: u32, order: u32) {
        let class = class(number >> order);
        self.bits(0, class);
        self.bits(1, 1);
        self.bits(number - (mask(class) << order) as u32, class + order);
    }

    pub(crate) fn number(&mut self, number: usize) {
        self.golomb(number as u32, 0);
    }

    /// A number that is mostly either zero or large.
    pub(crate) fn count(&mut self, count: usize) {
        if self.flag(count > 0) {
            self.golomb(count as u32 - 1, 6);
        }
    }

    pub(crate) fn len(&self) -> usize {
        8 * self.bytes.len() + self.pending_len as usize
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let (words, rest) = other.bytes.as_chunks();
        self.all(words.iter().map(|&word| (u32::from_le_bytes(word).into(), 32)));
        self.all(rest.iter().map(|&byte| (byte.into(), 8)));
        self.bits(other.pending as u32, other.pending_len);
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.pending_len.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Past the end it reads zeros, so that loops need no check. [`rest`](Self::rest) then fails.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    pub(super) fn peek(&self) -> u64 {
        #[cold]
        fn near_end(bytes: &[u8], at: usize) -> u64 {
            bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
        }
        let at = self.position / 8;
        let word = match self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => near_end(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, width: u32) {
        self.position += width as usize;
    }

    #[inline(always)]
    pub(crate) fn bits(&mut self, width: u32) -> u32 {
        let value = self.peek() & mask(width);
        self.skip(width);
        value as u32
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self) -> bool {
        self.bits(1) == 1
    }

    #[inline(always)]
    pub(crate) fn golomb(&mut self, order: u32) -> Result<u32> {
        let window = self.peek();
        let class = window.trailing_zeros();
        if class > 16 {
            return self.long_golomb(class, order);
        }
        // The zeros, the one and the rest all lie in the window, for any order up to 24.
        self.skip(2 * class + 1 + order);
        Ok(((window >> (class + 1) & mask(class + order)) + (mask(class) << order)) as u32)
    }

    #[cold]
    fn long_golomb(&mut self, class: u32, order: u32) -> Result<u32> {
        // This also refuses the endless zeros past the end.
        ensure(class + order <= 32)?;
        self.skip(class + 1);
        u32::try_from(u64::from(self.bits(class + order)) + (mask(class) << order)).map_err(|_| damaged())
    }

    #[inline(always)]
    pub(crate) fn number(&mut self, most: usize) -> Result<usize> {
        let number = self.golomb(0)? as usize;
        ensure(number <= most).map(|()| number)
    }

    pub(crate) fn count(&mut self, most: usize) -> Result<usize> {
        let count = if self.flag() { (self.golomb(6)? as usize).saturating_add(1) } else { 0 };
        ensure(count <= most).map(|()| count)
    }

    /// The whole bytes that are left.
    pub(crate) fn rest(self) -> Result<&'a [u8]> {
        self.bytes.get(self.position.div_ceil(8)..).ok_or_else(damaged)
    }
}
