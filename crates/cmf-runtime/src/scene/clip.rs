//! Clips as their sources have them: tracks of keys at any times.

use std::sync::Arc;

use glam::{DQuat, DVec4};

use super::Quantized;
use crate::base::parallel;

/// The most keys in one track, and the most rows in a quantised clip.
pub const MOST_KEYS: usize = 1 << 24;

/// A named movement. What it has no track for stays at rest. It may gain fields, so end a literal with
/// `..Default::default()`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClipData {
    /// Its name. It may be empty, and need not be unique.
    pub name: String,
    /// In seconds from 0. No key is later.
    pub duration: f32,
    /// At most one for each node and motion.
    pub tracks: Vec<Track>,
    /// The keys that `tracks` were decoded from. A file holds these as long as they still give those tracks, and
    /// after any other edit it holds the tracks as they are.
    pub quantized: Option<Arc<Quantized>>,
}

impl ClipData {
    /// Its size as a job for a thread, which is never so large that it gets all threads.
    pub(crate) fn job_size(&self) -> usize {
        self.tracks.iter().map(|track| track.values.len()).sum::<usize>().min(parallel::BLOCK)
    }
}

/// What a track changes. The numbers are those in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Motion {
    /// Three floats.
    Translation = 0,
    /// A quaternion.
    Rotation = 1,
    /// Three floats.
    Scale = 2,
    /// A float for each of the mesh's morph targets.
    Weights = 3,
}

impl Motion {
    /// Every motion, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Translation, Self::Rotation, Self::Scale, Self::Weights];
}

/// How a track goes from one key to the next, as in glTF. The numbers are those in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds a key's value until the next.
    Step = 0,
    /// Evenly, and for a rotation along the shorter arc.
    Linear = 1,
    /// Along a Hermite spline. A key is three values: the slope into it, its own, and the slope out of it.
    Cubic = 2,
}

impl Interpolation {
    /// Every way, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Step, Self::Linear, Self::Cubic];
}

/// The keys of one motion of one node. Before the first and after the last, their values hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// The node.
    pub node: usize,
    /// What it changes.
    pub motion: Motion,
    /// How it goes from key to key.
    pub interpolation: Interpolation,
    /// In seconds. There is at least one, and they never fall.
    pub times: Vec<f32>,
    /// The floats of each key in turn.
    pub values: Vec<f32>,
}

impl Track {
    /// The values in a key.
    pub fn values_in_key(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    /// The floats in a value.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.values_in_key()).max(1)
    }

    /// Writes its value at `time`, in full precision. `value` has the track's [width](Self::width).
    pub fn sample(&self, time: f64, value: &mut [f64]) {
        let (width, per_key) = (value.len(), self.values_in_key());
        let next = self.times.partition_point(|&key| f64::from(key) <= time);
        let keys = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(self.times[key]));
        let (span, is_held) = (end - start, start == end || self.interpolation == Interpolation::Step);
        let share = if is_held { 0.0 } else { (time - start) / span };
        let at = |key: usize, part: usize, lane| f64::from(self.values[(key * per_key + part) * width + lane]);
        for (lane, slot) in value.iter_mut().enumerate() {
            let [from, to] = keys.map(|key| at(key, per_key / 2, lane));
            *slot = if self.interpolation == Interpolation::Cubic {
                let slopes = (1.0 - share) * at(keys[0], 2, lane) - share * at(keys[1], 0, lane);
                from + share * share * (3.0 - 2.0 * share) * (to - from) + span * share * (1.0 - share) * slopes
            } else {
                from + share * (to - from)
            };
        }
        if self.motion == Motion::Rotation {
            let unit = |raw: DVec4| DQuat::from_vec4(raw.normalize_or(DVec4::W));
            let key = |key| unit(DVec4::from_array([0, 1, 2, 3].map(|lane| at(key, 0, lane))));
            let rotation = match self.interpolation {
                Interpolation::Linear => key(keys[0]).slerp(key(keys[1]), share),
                _ => unit(DVec4::from_slice(value)),
            };
            rotation.write_to_slice(value);
        }
    }
}
