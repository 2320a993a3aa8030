//! Clips as animations, with keys that glTF allows.

use std::borrow::Cow;

use cmf_runtime::scene::{ClipData, Interpolation, Motion, SceneData, Track};
use foldhash::HashMap;
use glam::Vec4;
use serde::Serialize;

use super::document::{Document, Usage};
use super::items::Accessor;
use super::nodes::Tree;
use crate::base::error::Result;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::formats::gltf::accessor::FLOAT;
use crate::formats::gltf::clips::{INTERPOLATIONS, MOTIONS};
use crate::options::Loss;

#[derive(Serialize)]
struct Animation<'a> {
    name: &'a str,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Serialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Serialize)]
struct Target {
    node: usize,
    path: &'static str,
}

#[derive(Serialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: &'static str,
}

pub(super) fn add(scene: &SceneData, tree: &Tree, document: &mut Document) -> Result<()> {
    // The accessor of each list of times. Most tracks of a clip have the same.
    let mut inputs = HashMap::<Vec<u32>, usize>::default();
    for clip in &scene.clips {
        check_name(&clip.name)?;
        let Some(tracks) = tracks(clip, scene) else {
            document.losses.insert(Loss::OfScene("clips that have no nodes"));
            continue;
        };
        let mut animation = Animation { name: &clip.name, channels: Vec::new(), samplers: Vec::new() };
        let is_short = tracks.iter().all(|track| track.times.last() < Some(&clip.duration));
        for (sampler, track) in tracks.iter().enumerate() {
            document.losses.extend((track.times[0] < 0.0).then_some(Loss::OfScene("keys before time 0")));
            // In glTF a clip ends with its last key.
            let track = conformed(track, (is_short && sampler == 0).then_some(clip.duration))?;
            let (times, bits): (_, &[u32]) = (&track.times, bytemuck::cast_slice(&track.times));
            if !inputs.contains_key(bits) {
                let accessor = Accessor::new(FLOAT, 1, times.len()).at(document.append(Usage::Keys, times)?);
                let input = document.accessors.add(accessor.between(&times[..1], &times[times.len() - 1..]))?;
                inputs.try_reserve(1)?;
                inputs.insert(memory::copied(bits)?, input);
            }
            let (node, width) = if track.motion == Motion::Weights {
                (tree.holder(track.node), 1)
            } else {
                (track.node, track.width())
            };
            let values = document.append(Usage::Keys, &track.values)?;
            let output = document.accessors.add(Accessor::new(FLOAT, width, track.values.len() / width).at(values))?;
            let interpolation = INTERPOLATIONS[track.interpolation as usize];
            memory::push(&mut animation.samplers, Sampler { input: inputs[bits], output, interpolation })?;
            let target = Target { node, path: MOTIONS[track.motion as usize] };
            memory::push(&mut animation.channels, Channel { sampler, target })?;
        }
        document.animations.add(animation)?;
    }
    Ok(())
}

/// An animation needs a channel, so a clip with no track holds the first node where it is.
fn tracks<'a>(clip: &'a ClipData, scene: &SceneData) -> Option<Cow<'a, [Track]>> {
    if !clip.tracks.is_empty() {
        return Some(Cow::from(&clip.tracks));
    }
    let (motion, interpolation) = (Motion::Translation, Interpolation::Step);
    let values = scene.nodes.first()?.transform.translation.into();
    Some(vec![Track { node: 0, motion, interpolation, times: vec![0.0], values }].into())
}

/// The same movement from time 0 on, and held until `end`, with times that rise and rotations of unit length.
fn conformed(source: &Track, end: Option<f32>) -> Result<Track> {
    let (width, per_key) = (source.width(), source.values_in_key());
    let (key, own) = (per_key * width, per_key / 2 * width);
    let first = source.times.partition_point(|&time| time <= 0.0).saturating_sub(1);
    let (times, values) = (memory::copied(&source.times[first..])?, memory::copied(&source.values[first * key..])?);
    let mut track = Track { times, values, ..*source };
    if track.times[0] < 0.0 {
        // The key before 0 gives way to one at 0.
        const INSTANT: f64 = 1e-7;
        let [mut now, mut next] = [vec![0.0; width], vec![0.0; width]];
        source.sample(0.0, &mut now);
        source.sample(INSTANT, &mut next);
        for (lane, (now, next)) in now.into_iter().zip(next).enumerate() {
            track.values[key - width + lane] = ((next - now) / INSTANT) as f32;
            track.values[own + lane] = now as f32;
        }
        track.times[0] = 0.0;
    }
    if let Some(end) = end.filter(|&end| track.times.last() < Some(&end)) {
        let last = track.values.len() - key;
        memory::push(&mut track.times, end)?;
        memory::pad(&mut track.values, last + 2 * key, 0.0)?;
        track.values[last + own + width..last + key].fill(0.0);
        track.values.copy_within(last + own..last + own + width, last + key + own);
    }

    // Two keys at one time are a jump, and at that time the later one holds.
    let times = &mut track.times;
    (1..times.len()).rev().for_each(|at| times[at - 1] = times[at - 1].min(times[at].next_down()).max(0.0));
    (1..times.len()).for_each(|at| times[at] = times[at].max(times[at - 1].next_up()));

    if track.motion == Motion::Rotation {
        track.values.chunks_mut(key).for_each(|key| make_unit(key, own));
    }
    if track.interpolation == Interpolation::Cubic && track.times.len() == 1 {
        (track.interpolation, track.values) = (Interpolation::Linear, memory::copied(&track.values[own..][..width])?);
    }
    Ok(track)
}

/// Scales a key whose rotation begins at `own`. One that is near enough keeps its bits.
fn make_unit(key: &mut [f32], own: usize) {
    let length = Vec4::from_slice(&key[own..]).as_dvec4().length();
    if length == 0.0 {
        Vec4::W.write_to_slice(&mut key[own..]);
    } else if (length - 1.0).abs() > 5e-3 {
        key.iter_mut().for_each(|x| *x = ((f64::from(*x) / length) as f32).clamp(f32::MIN, f32::MAX));
    }
}
