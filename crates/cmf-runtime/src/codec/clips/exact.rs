//! Exact tracks, without loss. A float is coded as the number of floats between it and a guess from the keys before.

use super::times;
use crate::base::error::Result;
use crate::base::memory;
use crate::clip::{Keys, TrackRecord};
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::floats::ordered;
use crate::codec::{Effort, ensure};

/// The fields of a track but the last, which follows from the rest.
const FIELDS: usize = 6;

/// Calls `visit` with the place of each value and the guess at it, one float of a track's keys after another.
/// It returns the value, as `ordered` bits.
fn walk(tracks: &[TrackRecord], mut visit: impl FnMut(usize, u32) -> u32) {
    for track in tracks {
        for lane in 0..track.floats_in_key().min(track.values().len()) {
            let (mut last, mut slope) = (0u32, 0);
            for (key, at) in track.values().skip(lane).step_by(track.floats_in_key()).enumerate() {
                let value = visit(at, last.wrapping_add(slope));
                (last, slope) = (value, if key == 0 { 0 } else { value.wrapping_sub(last) });
            }
        }
    }
}

pub(super) fn write(bits: &mut Writer, keys: &Keys, effort: Effort) {
    bits.count(keys.tracks.len());
    bits.count(keys.times.len());
    if keys.tracks.len() + keys.times.len() == 0 {
        return;
    }
    let (mut fields, mut last) = (Vec::new(), 0);
    for &TrackRecord { node, motion, interpolation, width, key_count, first_time, .. } in &*keys.tracks {
        fields.extend([node - std::mem::replace(&mut last, node), motion, interpolation, width, key_count, first_time]);
    }
    bits.stream(&fields, FIELDS, effort);
    times::write(bits, &keys.times, effort);
    let mut misses = Vec::with_capacity(keys.values.len());
    walk(&keys.tracks, |at, guess| {
        let value = ordered(keys.values[at].to_bits());
        misses.push(zigzag(value.wrapping_sub(guess) as i32));
        value
    });
    bits.stream(&misses, 1, effort);
}

/// No array may have `most` words or more.
pub(super) fn read(bits: &mut Reader, most: usize) -> Result<Keys<'static>> {
    let (track_count, time_count) = (bits.count(most / FIELDS)?, bits.count(most)?);
    if track_count + time_count == 0 {
        return Ok(Keys::default());
    }
    let (mut tracks, mut node, mut end) = (memory::with_capacity(track_count)?, 0u32, 0);
    let fields = bits.stream::<u32>(track_count, FIELDS)?;
    for &[step, motion, interpolation, width, key_count, first_time] in fields.as_chunks().0 {
        node = node.wrapping_add(step);
        let track = TrackRecord { node, motion, interpolation, width, key_count, first_time, first_value: end as u32 };
        end = track.values().end;
        ensure(end <= most)?;
        tracks.push(track);
    }
    let times = times::read(bits, time_count)?;
    let (mut misses, mut values) = (bits.stream::<u32>(end, 1)?.into_iter(), memory::zeroed(end)?);
    walk(&tracks, |at, guess| {
        let value = guess.wrapping_add_signed(unzigzag(misses.next().unwrap_or(0)));
        values[at] = f32::from_bits(ordered(value));
        value
    });
    Ok(Keys { tracks: tracks.into(), times: times.into(), values: values.into(), ..Keys::default() })
}
