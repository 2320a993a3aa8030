//! Poses in full precision, for steps that judge a result by them.

use cmf_runtime::scene::{ClipData, Motion, Node, Track};
use glam::{DAffine3, DQuat, DVec3};

use crate::base::error::Result;
use crate::base::memory;
use crate::model::Trs;

/// A transform as a track that is not of weights has it at `time`.
pub(super) fn moved(rest: Trs, track: &Track, time: f64) -> Trs {
    let mut value = [0.0; 4];
    track.sample(time, &mut value[..track.width().min(4)]);
    match track.motion {
        Motion::Translation => Trs { translation: DVec3::from_slice(&value), ..rest },
        Motion::Rotation => Trs { rotation: DQuat::from_array(value), ..rest },
        Motion::Scale => Trs { scale: DVec3::from_slice(&value), ..rest },
        Motion::Weights => rest,
    }
}

/// Each node's transform into the scene's space, at rest or at a time of a clip.
pub(super) fn worlds(nodes: &[Node], moment: Option<(&ClipData, f64)>) -> Result<Vec<DAffine3>> {
    let mut locals = memory::collect(nodes.iter().map(|node| Trs::from(node.transform)))?;
    if let Some((clip, time)) = moment {
        for track in clip.tracks.iter().filter(|track| track.motion != Motion::Weights) {
            locals[track.node] = moved(locals[track.node], track, time);
        }
    }
    let mut worlds = memory::with_capacity::<DAffine3>(nodes.len())?;
    for (node, local) in nodes.iter().zip(locals) {
        worlds.push(node.parent.map_or(local.affine(), |parent| worlds[parent] * local.affine()));
    }
    Ok(worlds)
}

/// Rest, and about `count` moments spread over all clips, with at least one from each.
pub(super) fn moments(clips: &[ClipData], count: usize) -> impl Iterator<Item = Option<(&ClipData, f64)>> {
    let each = count.div_ceil(clips.len().max(1));
    let of_clip = move |clip| (1..=each).map(move |step| (clip, step as f64 / (each as f64 + 0.25)));
    let moments =
        clips.iter().flat_map(of_clip).map(|(clip, share): (&ClipData, f64)| (clip, share * f64::from(clip.duration)));
    [None].into_iter().chain(moments.map(Some))
}
