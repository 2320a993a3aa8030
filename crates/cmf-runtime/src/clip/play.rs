//! A clip that is ready to play.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::exact;
use super::keys::{Keys, TrackRecord};
use super::rows::{Columns, Held};
use super::span::Span;
use crate::base::error::Result;
use crate::base::memory;
use crate::pose::Rest;
use crate::scene::Motion;

/// What a time outside a clip means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Repeat {
    /// The clip's start or its end, whichever is nearer.
    #[default]
    Once,
    /// The clip starts again each time that it ends.
    Loop,
}

/// A clip to sample, from [`Scene::clip`](crate::Scene::clip). It borrows the keys of a stored file and owns
/// those of a packed one. Sampling changes nothing in it, so any number of characters and threads can share it.
#[derive(Debug, Clone)]
pub struct Clip<'a> {
    duration: f32,
    rest: Arc<Rest>,
    held: Held,
    columns: Columns,
    row_times: Cow<'a, [f32]>,
    cells: Cow<'a, [i16]>,
    tracks: Cow<'a, [TrackRecord]>,
    /// Where each track goes in a pose.
    slots: Vec<u32>,
    times: Cow<'a, [f32]>,
    values: Cow<'a, [f32]>,
}

impl<'a> Clip<'a> {
    /// The keys must have been checked.
    pub(crate) fn new(keys: Keys<'a>, rest: Arc<Rest>, duration: f32) -> Result<Self> {
        let Keys { tracks, times, values, held, moving } = keys;
        let held = Held::new(&held, &rest)?;
        let columns = Columns::new(&moving, &rest, &held)?;
        let slot = |track: &TrackRecord| rest.slots(track.node, Motion::ALL[track.motion as usize]).start as u32;
        let (slots, held) = (memory::collect(tracks.iter().map(slot))?, held.without(&moving));
        let (row_times, cells) = (moving.times, moving.cells);
        Ok(Self { duration, rest, held, columns, row_times, cells, tracks, slots, times, values })
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The bytes of memory that it takes, with any that it borrows from the file.
    pub fn bytes(&self) -> usize {
        let words = self.row_times.len() + self.slots.len() + self.times.len() + self.values.len();
        let others = self.held.bytes() + self.columns.bytes() + size_of_val(&*self.tracks) + size_of_val(&*self.cells);
        size_of::<Self>() + 4 * words + others
    }

    /// Writes the whole pose at a `time` in seconds. What the clip does not move is at rest. Any time costs the
    /// same, and gives the same bits on every processor.
    ///
    /// # Panics
    /// If `pose` is shorter than the scene's [`pose_len`](crate::Scene::pose_len).
    pub fn sample(&self, time: f32, repeat: Repeat, pose: &mut [f32]) {
        // Past about 2 kB, glibc's copy takes 25 times as long on Zen 3 for some pairs of addresses.
        const PIECE: usize = 512;
        for (piece, rest) in pose[..self.rest.pose.len()].chunks_mut(PIECE).zip(self.rest.pose.chunks(PIECE)) {
            piece.copy_from_slice(rest);
        }
        self.update(time, repeat, pose);
    }

    /// The same, but it writes only the floats in which the clip can differ from rest. With this one door of a
    /// large level costs little, and clips that move different nodes can share a pose.
    pub fn update(&self, time: f32, repeat: Repeat, pose: &mut [f32]) {
        let time = match repeat {
            Repeat::Loop if !(0.0..self.duration).contains(&time) => {
                // Unlike `rem_euclid`, this takes the same short time for any number of rounds.
                let (time, duration) = (f64::from(time), f64::from(self.duration));
                let left = time - (time / duration) as i64 as f64 * duration;
                (if left < 0.0 { left + duration } else { left }) as f32
            }
            _ => time,
        };
        // What is not a number becomes 0.
        let time = if time > 0.0 { time.min(self.duration) } else { 0.0 };
        dispatch!(Level::new(), simd => {
            self.held.write(pose);
            if !self.row_times.is_empty() {
                self.columns.sample(simd, &self.cells, Span::at(&self.row_times, time), pose);
            }
        });
        if !self.tracks.is_empty() {
            let (tracks, keys) = ((&*self.tracks, &*self.slots), (&*self.times, &*self.values));
            dispatch!(Level::new(), simd => exact::sample(simd, tracks, keys, time, pose));
        }
    }
}
