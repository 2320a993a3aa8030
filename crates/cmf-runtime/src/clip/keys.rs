//! The keys of one clip, and how they are stored: arrays, each after a `u32` of its length and padded to 4 bytes.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::scene::Interpolation;
use crate::scene::rows::Rows;

/// A track of exact keys. Tracks may share their times.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TrackRecord {
    pub(crate) node: u32,
    pub(crate) motion: u32,
    pub(crate) interpolation: u32,
    /// The floats in a value.
    pub(crate) width: u32,
    pub(crate) key_count: u32,
    pub(crate) first_time: u32,
    /// Its values follow those of the track before.
    pub(crate) first_value: u32,
}

impl TrackRecord {
    pub(crate) fn floats_in_key(&self) -> usize {
        (self.width as usize).saturating_mul(if self.interpolation == Interpolation::Cubic as u32 { 3 } else { 1 })
    }

    pub(crate) fn times(&self) -> Range<usize> {
        self.first_time as usize..(self.first_time as usize).saturating_add(self.key_count as usize)
    }

    pub(crate) fn values(&self) -> Range<usize> {
        let len = self.floats_in_key().saturating_mul(self.key_count as usize);
        self.first_value as usize..(self.first_value as usize).saturating_add(len)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Keys<'a> {
    /// In the order of their nodes and motions. What they write replaces what the rows do.
    pub(crate) tracks: Cow<'a, [TrackRecord]>,
    pub(crate) times: Cow<'a, [f32]>,
    pub(crate) values: Cow<'a, [f32]>,
    /// At most one row, which changes the pose at rest.
    pub(crate) held: Rows<'a>,
    /// Changes to the result of that.
    pub(crate) moving: Rows<'a>,
}

impl<'a> Keys<'a> {
    /// They are not checked yet. Nothing is copied if the bytes lie at a multiple of 4.
    pub(crate) fn read(mut bytes: &'a [u8]) -> Result<Self> {
        let rest = &mut bytes;
        let (tracks, times, values) = (take(rest)?, take(rest)?, take(rest)?);
        let mut rows = || {
            let (turns, slides, times, cells) = (take(rest)?, take(rest)?, take(rest)?, take(rest)?);
            Ok::<_, Error>(Rows { turns, slides, times, cells, coarseness: take(rest)?, fineness: take(rest)? })
        };
        let keys = Self { tracks, times, values, held: rows()?, moving: rows()? };
        if bytes.is_empty() { Ok(keys) } else { Err(misfit()) }
    }

    pub(crate) fn write(&self, bytes: &mut Vec<u8>) -> Result<()> {
        self.arrays().try_for_each(|(len, items)| {
            let pieces = [&(len as u32).to_le_bytes(), items, &[0; 3][..items.len().wrapping_neg() % 4]];
            pieces.into_iter().try_for_each(|piece| memory::extend(bytes, piece))
        })
    }

    /// The words that they take when they are stored.
    pub(crate) fn size(&self) -> usize {
        self.arrays().map(|(_, items)| 1 + items.len().div_ceil(4)).sum()
    }

    fn arrays(&self) -> impl Iterator<Item = (usize, &[u8])> {
        fn array<T: Pod>(items: &[T]) -> (usize, &[u8]) {
            (items.len(), cast_slice(items))
        }
        let rows = [&self.held, &self.moving].map(|Rows { turns, slides, times, cells, coarseness, fineness }| {
            [array(turns), array(slides), array(times), array(cells), array(coarseness), array(fineness)]
        });
        [array(&self.tracks), array(&self.times), array(&self.values)].into_iter().chain(rows.into_iter().flatten())
    }
}

fn misfit() -> Error {
    Error::invalid("its keys do not fit its size")
}

fn take<'a, T: Pod>(rest: &mut &'a [u8]) -> Result<Cow<'a, [T]>> {
    let len = bytemuck::pod_read_unaligned::<u32>(rest.split_off(..4).ok_or_else(misfit)?);
    let bytes = rest.split_off(..size_of::<T>().saturating_mul(len as usize)).ok_or_else(misfit)?;
    rest.split_off(..bytes.len().wrapping_neg() % 4).ok_or_else(misfit)?;
    let copy =
        |_| memory::collect(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)).map(Cow::Owned);
    bytemuck::try_cast_slice(bytes).map(Cow::Borrowed).or_else(copy)
}
