//! Poses in full precision, for steps that judge a result by them.

use cmf_runtime::scene::{ClipData, Motion, Node, Track};
use glam::{DAffine3, DQuat, DVec3};

use crate::base::error::Result;
use crate::base::{memory, parallel};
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
    let mut posed = Vec::new();
    if let Some((clip, time)) = moment {
        posed = memory::collect(nodes.iter().map(|node| Trs::from(node.transform)))?;
        for track in clip.tracks.iter().filter(|track| track.motion != Motion::Weights) {
            posed[track.node] = moved(posed[track.node], track, time);
        }
    }
    let local = |node: usize| posed.get(node).map_or_else(|| Trs::from(nodes[node].transform), |own| *own).affine();
    let mut worlds = parallel::tabulate(nodes.len(), local)?;
    for (number, parent) in nodes.iter().enumerate().filter_map(|(number, node)| Some((number, node.parent?))) {
        worlds[number] = worlds[parent] * worlds[number];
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
