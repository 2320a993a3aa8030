//! The clip codec, as `docs/clips.md` specifies it. Each clip decodes on its own.

mod exact;
mod times;

use super::entropy::{Reader, Writer};
use super::{Budget, Effort, damaged, ensure};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::clip::Keys;

/// The size of each clip in bytes, and then each clip.
pub(crate) fn encode<'a>(clips: impl ExactSizeIterator<Item = &'a Keys<'a>>, level: u8) -> Result<Vec<u8>> {
    let size = |keys: &&Keys| keys.size().min(parallel::BLOCK);
    let coded = parallel::map_uneven(clips, size, |keys| encode_one(keys, Effort(level)))?;
    let mut bits = Writer::default();
    for bytes in &coded {
        bits.golomb(u32::try_from(bytes.len()).map_err(|_| Error::limit("a packed clip takes more than 4 GiB"))?, 8);
    }
    let mut all = bits.finish();
    coded.iter().try_for_each(|bytes| memory::extend(&mut all, bytes)).map(|()| all)
}

/// The bytes of each of so many clips.
pub(crate) fn split(bytes: &[u8], count: usize) -> Result<Vec<&[u8]>> {
    let (mut bits, mut sizes) = (Reader::new(bytes), Vec::new());
    (0..count).try_for_each(|_| memory::push(&mut sizes, bits.golomb(8)? as usize))?;
    let (mut rest, mut clips) = (bits.rest()?, memory::with_capacity(count)?);
    for size in sizes {
        clips.push(rest.split_off(..size).ok_or_else(damaged)?);
    }
    ensure(rest.is_empty()).map(|()| clips)
}

fn encode_one(keys: &Keys, effort: Effort) -> Result<Vec<u8>> {
    memory::ensure_room(64 * keys.size())?;
    let mut bits = Writer::default();
    exact::write(&mut bits, keys, effort);
    let mut bytes = bits.finish();
    memory::pad(&mut bytes, Budget::bytes_for(keys.size() as u64), 0).map(|()| bytes)
}

/// Keys that take `size` words when they are stored. They are not checked yet.
pub(crate) fn decode(bytes: &[u8], size: usize) -> Result<Keys<'static>> {
    Budget::new(bytes.len(), &Limits::default()).spend(size as u64)?;
    let mut bits = Reader::new(bytes);
    let keys = exact::read(&mut bits, size)?;
    ensure(keys.size() == size && bits.rest()?.iter().all(|&padding| padding == 0)).map(|()| keys)
}
