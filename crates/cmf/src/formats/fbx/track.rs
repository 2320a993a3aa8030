//! From samples of a motion to a track with the keys that it needs.

use cmf_runtime::scene::{Interpolation, Motion, Track};
use glam::DVec4;

use super::curves::Sample;
use crate::base::error::{Error, Result};
use crate::base::memory;

/// How far a track may stray from its samples, as a share of how far it moves.
const TOLERANCE: f64 = 1e-4;

pub(super) struct Sampled<'a> {
    pub(super) node: usize,
    pub(super) motion: Motion,
    pub(super) rest: &'a [f64],
    pub(super) samples: &'a [Sample],
    /// As many for each sample as `rest` has.
    pub(super) values: Vec<f64>,
}

impl Sampled<'_> {
    /// `None` if it stays at rest. The track's times count from `begin`.
    pub(super) fn track(mut self, begin: f64) -> Result<Option<Track>> {
        if !self.values.iter().all(|&value| (value as f32).is_finite()) {
            return Err(Error::invalid("a key is not a number"));
        }
        if self.motion == Motion::Rotation {
            self.turn_the_short_way();
        }
        let reach = |from: &[f64]| self.values.chunks(from.len()).map(|own| apart(own, from)).fold(0.0, f64::max);
        // Keys have 32 bits, and rest has 64.
        let noise = 3e-7 * self.rest.iter().fold(1e-3, |most: f64, value| most.max(value.abs()));
        if reach(self.rest) <= noise {
            return Ok(None);
        }
        let moves = reach(self.value(0));
        let mut keys = if moves <= noise { vec![0] } else { self.keys(noise.max(TOLERANCE * moves))? };
        let time = |key: usize| if moves <= noise { 0.0 } else { (self.samples[key].time - begin) as f32 };
        let is_step = |pair: &[usize]| time(pair[0]) == time(pair[1]) || self.value(pair[0]) == self.value(pair[1]);
        let interpolation = if keys.windows(2).all(is_step) { Interpolation::Step } else { Interpolation::Linear };
        if interpolation == Interpolation::Step {
            keys.dedup_by(|later, earlier| self.value(*later) == self.value(*earlier));
        }
        let mut values = memory::with_capacity(keys.len() * self.rest.len())?;
        values.extend(keys.iter().flat_map(|&key| self.value(key)).map(|&value| value as f32));
        let times = memory::collect(keys.iter().map(|&key| time(key)))?;
        Ok(Some(Track { node: self.node, motion: self.motion, interpolation, times, values }))
    }

    fn value(&self, sample: usize) -> &[f64] {
        &self.values[sample * self.rest.len()..][..self.rest.len()]
    }

    /// Gives each quaternion the sign that is nearer to the one before.
    fn turn_the_short_way(&mut self) {
        let mut before = DVec4::from_slice(self.rest);
        for value in self.values.chunks_mut(4) {
            let own = DVec4::from_slice(value);
            before = if own.dot(before) < 0.0 { -own } else { own };
            before.write_to_slice(value);
        }
    }

    /// The source's keys, less those within a pause, and the fillers that a straight line between those would miss.
    fn keys(&self, tolerance: f64) -> Result<Vec<usize>> {
        let (mut keys, mut ends) = (vec![0], Vec::new());
        for key in (1..self.samples.len()).filter(|&sample| !self.samples[sample].is_filler) {
            ends.push(key);
            while let Some((&from, &to)) = keys.last().zip(ends.last()) {
                if (from + 1..to).any(|between| self.strays(from, between, to, tolerance)) {
                    ends.push(from.midpoint(to));
                    continue;
                }
                if matches!(keys[..], [.., a, b] if self.value(a) == self.value(b) && self.value(b) == self.value(to)) {
                    keys.pop();
                }
                memory::push(&mut keys, to)?;
                ends.pop();
            }
        }
        Ok(keys)
    }

    /// A straight line between quaternions is shorter than the arc that is played, so this errs towards more keys.
    fn strays(&self, from: usize, between: usize, to: usize, tolerance: f64) -> bool {
        let [start, time, end] = [from, between, to].map(|sample| self.samples[sample].time);
        let share = (time - start) / (end - start);
        let line = self.value(from).iter().zip(self.value(to)).map(|(a, b)| a + share * (b - a));
        line.zip(self.value(between)).any(|(straight, real)| (straight - real).abs() > tolerance)
    }
}

fn apart(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
