//! The clip codec, as `docs/clips.md` specifies it. Each clip decodes on its own.

mod cells;
mod exact;
pub(crate) mod ladder;
mod links;
mod rows;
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
    [&keys.held, &keys.moving].into_iter().try_for_each(|rows| rows::write(&mut bits, rows, effort))?;
    let mut bytes = bits.finish();
    memory::pad(&mut bytes, Budget::bytes_for(keys.size() as u64), 0).map(|()| bytes)
}

/// Keys that take `size` words when they are stored. They are not checked yet.
pub(crate) fn decode(bytes: &[u8], size: usize) -> Result<Keys<'static>> {
    Budget::new(bytes.len(), &Limits::default()).spend(size as u64)?;
    let mut bits = Reader::new(bytes);
    let exact = exact::read(&mut bits, size)?;
    let keys = Keys { held: rows::read(&mut bits, size)?, moving: rows::read(&mut bits, size)?, ..exact };
    ensure(keys.size() == size && bits.rest()?.iter().all(|&padding| padding == 0)).map(|()| keys)
}

#[cfg(all(test, feature = "encode"))]
mod tests {
    use super::*;
    use crate::codec::testing::{EFFORT, Random, assert_refused};
    use crate::scene::rows::{Rows, Slide};
    use crate::scene::{Interpolation, Motion, Track};

    /// Rows that no fit would make: uneven times, odd units, columns that copy one another, and any cells.
    fn rows(random: &mut Random, count: usize, spread: u32) -> Rows<'static> {
        let mut time = -1.0;
        let mut rows = Rows {
            turns: vec![0, 3, 900].into(),
            slides: vec![Slide { node: 2, part: 1, unit: 0.3 }, Slide { node: 2, part: 12, unit: -4.0 }].into(),
            times: Vec::from_iter((0..count).map(|_| (time += random.below(3) as f32 / 7.0, time).1)).into(),
            coarseness: vec![0; 11].into(),
            fineness: Vec::from_iter((0..count).map(|_| random.below(4) as u8)).into(),
            ..Rows::default()
        };
        let mut cells = vec![0; rows.cell_count(count)];
        for at in 0..11 * count {
            cells[at] = if at % 11 > 7 { cells[at - 5] } else { (random.below(spread) as i16).wrapping_sub(2) };
        }
        rows.cells = cells.into();
        rows
    }

    fn keys(count: usize, spread: u32) -> Keys<'static> {
        let random = &mut Random(count as u64);
        let values = Vec::from_iter((0..18).map(|_| f32::from_bits(random.word() & 0xBFFF_FFFF)));
        let (motion, interpolation) = (Motion::Scale, Interpolation::Cubic);
        let track = Track { node: 4, motion, interpolation, times: vec![0.1, 1e9], values };
        let exact = Keys::exact([(4, &track), (7, &track)].into_iter()).unwrap();
        Keys { held: rows(random, 1, spread), moving: rows(random, count, spread), ..exact }
    }

    #[test]
    fn any_rows_come_back() {
        for (count, spread) in (1..40).chain([1000]).zip([5, 300, 1 << 16].into_iter().cycle()) {
            let keys = keys(count, spread);
            assert_eq!(decode(&encode_one(&keys, EFFORT).unwrap(), keys.size()).unwrap(), keys);
        }
    }

    #[test]
    fn cells_that_are_off_their_steps_come_back_too() {
        let (mut keys, cells) = (keys(20, 300), keys(20, 300).moving.cells);
        keys.moving.coarseness.to_mut().fill(9);
        assert_eq!(decode(&encode_one(&keys, EFFORT).unwrap(), keys.size()).unwrap().moving.cells, cells);
    }

    #[test]
    fn keys_that_are_cut_short_are_refused() {
        let (keys, mut stored) = (keys(20, 300), Vec::new());
        let (packed, all) = (encode_one(&keys, EFFORT).unwrap(), encode([&keys, &keys].into_iter(), 3).unwrap());
        keys.write(&mut stored).unwrap();
        assert_eq!((Keys::read(&stored).unwrap(), split(&all, 2).unwrap()), (keys.clone(), vec![&packed[..]; 2]));
        (0..packed.len()).for_each(|len| assert_refused(decode(&packed[..len], keys.size())));
        (0..stored.len()).for_each(|len| assert_refused(Keys::read(&stored[..len])));
        (0..all.len()).for_each(|len| assert_refused(split(&all[..len], 2)));
    }

    #[test]
    fn a_few_bytes_cannot_claim_hours() {
        let mut still = keys(100_000, 1);
        still.moving.times = Vec::from_iter((0..100_000).map(|frame| (f64::from(frame) / 30.0) as f32)).into();
        let bytes = encode_one(&still, EFFORT).unwrap();
        assert_eq!(decode(&bytes, still.size()).unwrap(), still);
        let message = decode(&bytes[..500], still.size()).unwrap_err().to_string();
        assert!(message.contains("claims more than so few bytes can hold"), "{message}");
        assert_refused(decode(&bytes[..500], 500));
    }
}
