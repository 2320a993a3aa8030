//! Between keys and tracks.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Quat;

use super::keys::{Keys, TrackRecord};
use super::rows::{Held, turn};
use crate::base::error::{Error, Result};
use crate::base::limits::check_fixed;
use crate::base::memory;
use crate::pose::{Rest, motion_of};
use crate::scene::rows::{Rows, Slide};
use crate::scene::{ClipData, Interpolation, MOST_KEYS, Motion, Quantized, Track};

#[cfg(feature = "encode")]
impl<'a> Keys<'a> {
    /// Exact keys, which are not checked yet. Each track comes with the number that its node is to have.
    pub(crate) fn exact<'t>(tracks: impl ExactSizeIterator<Item = (usize, &'t Track)>) -> Result<Self> {
        let mut tracks = memory::collect(tracks)?;
        tracks.sort_unstable_by_key(|(node, track)| (*node, track.motion));
        let (mut records, mut times, mut values) = (memory::with_capacity(tracks.len())?, Vec::new(), Vec::new());
        let mut known = foldhash::HashMap::<&[u8], _>::default();
        known.try_reserve(tracks.len())?;
        memory::reserve(&mut values, tracks.iter().map(|(_, track)| track.values.len()).sum())?;
        for (node, track) in tracks {
            check_fixed(track.times.len(), MOST_KEYS, "keys in a track")?;
            check_fixed(values.len() + track.values.len(), u32::MAX as usize, "floats in a clip")?;
            if track.values.len() != track.width() * track.values_in_key() * track.times.len() {
                return Err(Error::invalid(format!("a track of node {node}: it does not have a value for each key")));
            }
            let first_time = *known.entry(bytemuck::cast_slice(&track.times)).or_insert(times.len());
            if first_time == times.len() {
                memory::extend(&mut times, &track.times)?;
            }
            records.push(TrackRecord {
                node: u32::try_from(node).unwrap_or(u32::MAX),
                motion: track.motion as u32,
                interpolation: track.interpolation as u32,
                width: track.width() as u32,
                key_count: track.times.len() as u32,
                first_time: first_time as u32,
                first_value: values.len() as u32,
            });
            values.extend_from_slice(&track.values);
        }
        Ok(Self { tracks: records.into(), times: times.into(), values: values.into(), ..Self::default() })
    }

    /// A clip's keys, checked, and their error. They are its quantised ones if those still give its tracks.
    pub(crate) fn of(clip: &'a ClipData, rest: &Rest) -> Result<(Self, f32)> {
        if let Some(Quantized { held, moving, exact, error }) = clip.quantized.as_deref()
            && exact.iter().all(|&track| track < clip.tracks.len())
        {
            let exact = exact.iter().map(|&track| (clip.tracks[track].node, &clip.tracks[track]));
            let keys = Self { held: held.borrowed(), moving: moving.borrowed(), ..Self::exact(exact)? };
            if keys.check(rest, clip.duration).is_ok() && keys.decoded(rest)? == clip.tracks {
                return Ok((keys, *error));
            }
        }
        let keys = Self::exact(clip.tracks.iter().map(|track| (track.node, track)))?;
        keys.check(rest, clip.duration).map(|()| (keys, 0.0))
    }
}

/// These need keys that have been checked.
impl Keys<'_> {
    pub(crate) fn is_quantized(&self, error: f32) -> bool {
        self.held.width() + self.moving.width() > 0 || error > 0.0
    }

    /// A clip with no name or duration, whose `error` is known.
    pub(crate) fn into_data(self, rest: &Rest, error: f32) -> Result<ClipData> {
        let tracks = self.decoded(rest)?;
        if !self.is_quantized(error) {
            return Ok(ClipData { tracks, ..ClipData::default() });
        }
        let place = |own: &TrackRecord| {
            tracks.partition_point(|track| (track.node as u32, track.motion as u32) < (own.node, own.motion))
        };
        let exact = memory::collect(self.tracks.iter().map(place))?;
        let quantized = Quantized { held: owned(self.held)?, moving: owned(self.moving)?, exact, error };
        Ok(ClipData { tracks, quantized: Some(Arc::new(quantized)), ..ClipData::default() })
    }

    /// In the order of their nodes and motions.
    fn decoded(&self, rest: &Rest) -> Result<Vec<Track>> {
        let mut changed = memory::collect(self.tracks.iter().map(|own| (own.node, Motion::ALL[own.motion as usize])))?;
        for rows in [&self.held, &self.moving] {
            memory::reserve(&mut changed, rows.width())?;
            changed.extend(rows.turns.iter().map(|&node| (node, Motion::Rotation)));
            changed.extend(rows.slides.iter().map(|slide| (slide.node, motion_of(slide.part as usize).0)));
        }
        changed.sort_unstable();
        changed.dedup();
        let (held, mut tracks) = (Held::new(&self.held, rest)?, memory::with_capacity(changed.len())?);
        for (node, motion) in changed {
            let exact = self.tracks.binary_search_by_key(&(node, motion as u32), |own| (own.node, own.motion));
            let (interpolation, (times, values)) = match exact.map(|at| &self.tracks[at]) {
                Ok(own) => {
                    let keys = (memory::copied(&self.times[own.times()])?, memory::copied(&self.values[own.values()])?);
                    (Interpolation::ALL[own.interpolation as usize], keys)
                }
                Err(_) => {
                    let base = match rest.slots(node, motion) {
                        slots if motion == Motion::Rotation => held.rotation(rest, slots.start).into(),
                        slots => memory::collect(slots.map(|slot| held.float(rest, slot)))?,
                    };
                    (Interpolation::Linear, changed_by(&self.moving, node, motion, base)?)
                }
            };
            memory::push(&mut tracks, Track { node: node as usize, motion, interpolation, times, values })?;
        }
        Ok(tracks)
    }
}

/// The times and values that rows make of one motion's `base` value.
fn changed_by(rows: &Rows, node: u32, motion: Motion, base: Vec<f32>) -> Result<(Vec<f32>, Vec<f32>)> {
    let (key, count) = (|slide: &Slide| (slide.node, motion_of(slide.part as usize).0), rows.turns.len());
    let first = rows.slides.partition_point(|slide| key(slide) < (node, motion));
    let slides = &rows.slides[first..rows.slides.partition_point(|slide| key(slide) <= (node, motion))];
    let column = rows.turns.binary_search(&node).ok().filter(|_| motion == Motion::Rotation);
    if column.is_none() && slides.is_empty() {
        return Ok((vec![0.0], base));
    }
    let mut values = memory::zeroed(base.len().saturating_mul(rows.times.len()))?;
    for (value, row) in values.chunks_exact_mut(base.len()).zip(rows.cells.chunks_exact(rows.width())) {
        value.copy_from_slice(&base);
        if let Some(column) = column {
            (Quat::from_slice(&base) * turn([0, 1, 2].map(|axis| row[column + axis * count].into())))
                .write_to_slice(value);
        }
        for (slide, &cell) in slides.iter().zip(&row[3 * count + first..]) {
            value[motion_of(slide.part as usize).1] += slide.unit * f32::from(cell);
        }
    }
    Ok((memory::copied(&rows.times)?, values))
}

fn owned(Rows { turns, slides, times, cells, coarseness, fineness }: Rows) -> Result<Rows<'static>> {
    fn own<T: Copy>(items: Cow<[T]>) -> Result<Cow<'static, [T]>> {
        Ok(Cow::Owned(if let Cow::Owned(items) = items { items } else { memory::copied(&items)? }))
    }
    let (turns, slides, times, cells) = (own(turns)?, own(slides)?, own(times)?, own(cells)?);
    Ok(Rows { turns, slides, times, cells, coarseness: own(coarseness)?, fineness: own(fineness)? })
}
