//! Clips from other files, and the pose of a clip.

use cmf_runtime::message;
use cmf_runtime::scene::{ClipData, Motion};

use super::{poses, reorient, retarget};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::listed;
use crate::model::{Local, Model};
use crate::options::setting::{ADD_CLIPS, CLIP};
use crate::process::{transform, triangulate};

/// Gives `model` the clips of `other`, which comes from a file named `stem`. Returns a note on what did not match.
pub(crate) fn add(model: &mut Model, mut other: Model, stem: &str) -> Result<Option<String>> {
    other.clips.retain(|clip| !clip.tracks.is_empty());
    if other.clips.is_empty() {
        return Err(Error::options(message!["it has no clips for ", ADD_CLIPS]));
    }
    let matches = retarget::matches(model, &other)?;
    let moved = other.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
    let strangers =
        listed(moved.clone().filter(|&node| matches[node].is_none()).map(|node| &other.nodes[node].name[..]));
    if moved.into_iter().all(|node| matches[node].is_none()) {
        return Err(Error::invalid(format!("its clips move no node that the model has; they move {strangers}")));
    }
    let (count, matrix) = (other.clips.len(), transform::matrix([other.conventions, model.conventions], 1.0));
    let mut held = ClipData { tracks: retarget::rest_pose(model, &other, &matches)?, ..ClipData::default() };
    reorient::clip(&mut held, matrix);
    held.tracks.retain(|track| !retarget::is_at_rest(track, model));
    for (number, mut clip) in other.clips.into_iter().enumerate() {
        clip.tracks.retain_mut(|track| matches[track.node].map(|node| track.node = node).is_some());
        reorient::clip(&mut clip, matrix);
        // What the clip leaves at rest has the pose of its own file, which need not be the model's.
        memory::reserve(&mut clip.tracks, held.tracks.len())?;
        clip.tracks.extend(held.tracks.iter().cloned());
        clip.tracks.sort_by_key(|track| (track.node, track.motion));
        clip.tracks.dedup_by_key(|track| (track.node, track.motion));
        if says_nothing(&clip.name) {
            clip.name = if count == 1 { stem.to_owned() } else { format!("{stem}.{number}") };
        }
        memory::push(&mut model.clips, clip)?;
    }
    Ok((!strangers.is_empty())
        .then(|| format!("the clips of \"{stem}\" also move nodes that the model lacks: {strangers}")))
}

/// Whether a clip has only a name that its exporter gave it.
fn says_nothing(name: &str) -> bool {
    const STOCK: [&str; 14] = [
        "",
        "action",
        "anim",
        "animation",
        "armature",
        "armatureaction",
        "base layer",
        "default take",
        "layer",
        "mixamo.com",
        "motion",
        "scene",
        "take",
        "unreal take",
    ];
    let bare =
        |piece: &str| piece.trim_end_matches(|c: char| c.is_ascii_digit() || " ._".contains(c)).to_ascii_lowercase();
    name.split('|').all(|piece| STOCK.contains(&&bare(piece)[..]))
}

/// Makes a clip's pose at `time` the model's rest. Its clips counted on the old rest, so they go.
pub(crate) fn pose(model: &mut Model, clip: &str, time: f64) -> Result<()> {
    // Polygons that bend are cut at rest, as in a scene, so that every pose has the same triangles.
    for shape in model.shapes.iter_mut().filter(|shape| shape.binding.is_some() || !shape.morphs.is_empty()) {
        triangulate::mend_fans(&mut shape.mesh, &std::mem::take(&mut shape.polygons))?;
    }
    let clips = std::mem::take(&mut model.clips);
    for track in &find(&clips, clip)?.tracks {
        let node = &mut model.nodes[track.node];
        if track.motion != Motion::Weights {
            node.transform = Local::Trs(poses::moved(node.transform.split().0, track, time));
        } else if let Some(object) = &mut node.object {
            object.weights = memory::zeroed(track.width())?;
            track.sample(time, &mut object.weights);
        }
    }
    Ok(())
}

/// The clip that has this name, or else this number.
pub(crate) fn find<'a>(clips: &'a [ClipData], wanted: &str) -> Result<&'a ClipData> {
    let found = clips.iter().find(|clip| clip.name == wanted).or_else(|| clips.get(wanted.parse::<usize>().ok()?));
    found.ok_or_else(|| {
        let known = match clips.len() {
            0 => "the model has none".to_owned(),
            count => format!(
                "give a number from 0 to {}, or one of {}",
                count - 1,
                listed(clips.iter().map(|clip| &clip.name[..]))
            ),
        };
        Error::options(message![CLIP, format!(" \"{wanted}\" names no clip; {known}")])
    })
}
