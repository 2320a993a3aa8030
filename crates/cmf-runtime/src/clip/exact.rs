//! Sampling tracks of exact keys.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::keys::TrackRecord;
use super::span::Span;
use crate::pose::lanes::{LANES, apart, gather, normalized, slerp};
use crate::scene::{Interpolation, Motion};

/// Rotations that wait until there are enough of them to fill the lanes.
#[derive(Default)]
struct Arcs {
    ends: [[[f32; 4]; LANES]; 2],
    shares: [f32; LANES],
    slots: [usize; LANES],
    len: usize,
}

impl Arcs {
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, pose: &mut [f32]) {
        let from = normalized(gather(simd, |lane| &self.ends[0][lane]));
        let to = normalized(gather(simd, |lane| &self.ends[1][lane]));
        let rotations = apart(slerp(from, to, f32x8::load_array(simd, self.shares)));
        for (rotation, &slot) in rotations.iter().zip(&self.slots).take(std::mem::take(&mut self.len)) {
            rotation.store_slice(&mut pose[slot..][..4]);
        }
    }
}

/// Writes each track's value at its slot of the pose.
#[inline(always)]
pub(super) fn sample<S: Simd>(
    simd: S,
    (tracks, slots): (&[TrackRecord], &[u32]),
    (times, values): (&[f32], &[f32]),
    time: f32,
    pose: &mut [f32],
) {
    let (mut arcs, mut searched) = (Arcs::default(), (0..0, Span::default()));
    for (number, (track, &slot)) in (1..).zip(tracks.iter().zip(slots)) {
        if searched.0 != track.times() {
            searched = (track.times(), Span::at(&times[track.times()], time));
        }
        let (Span { keys, share, length }, width) = (searched.1, track.width as usize);
        let [from, to] = keys.map(|key| &values[track.first_value as usize + key * track.floats_in_key()..]);
        let mut share = if track.interpolation == Interpolation::Step as u32 { 0.0 } else { share };
        let (value, mut ends) = (&mut pose[slot as usize..][..width], [from, to]);
        let is_rotation = track.motion == Motion::Rotation as u32;
        if track.interpolation == Interpolation::Cubic as u32 {
            let (eased, bulge) = (share * share * (3.0 - 2.0 * share), length * share * (1.0 - share));
            for (lane, value) in value.iter_mut().enumerate() {
                let slopes = (1.0 - share) * from[2 * width + lane] - share * to[lane];
                *value = from[width + lane] + eased * (to[width + lane] - from[width + lane]) + bulge * slopes;
            }
            // A rotation still needs making unit length, which an arc from itself to itself does.
            (ends, share) = ([&*value; 2], 0.0);
        } else if !is_rotation {
            value.iter_mut().zip(from).zip(to).for_each(|((value, from), to)| *value = from + share * (to - from));
        }
        if is_rotation {
            let lane = arcs.len % LANES;
            arcs.ends.iter_mut().zip(ends).for_each(|(all, end)| all[lane].copy_from_slice(&end[..4]));
            (arcs.shares[lane], arcs.slots[lane], arcs.len) = (share, slot as usize, lane + 1);
        }
        if arcs.len == LANES || (arcs.len > 0 && number == tracks.len()) {
            arcs.flush(simd, pose);
        }
    }
}
