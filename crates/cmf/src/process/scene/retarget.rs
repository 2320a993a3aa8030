//! Fitting the nodes of a file of clips to those of a model.

use cmf_runtime::scene::{Interpolation, Motion, Track};
use foldhash::HashMap;

use super::poses;
use crate::base::error::Result;
use crate::base::memory;
use crate::model::{Model, Node, Trs};

/// The model's node for each of `other`'s. The model gains those that it needs for the clips to play.
pub(super) fn matches(model: &mut Model, other: &Model) -> Result<Vec<Option<usize>>> {
    let matches = by_name(model, other)?;
    // One file may have a node between two joints that the other lacks, as FBX does for a scale that is not inherited.
    let mut gained = memory::filled(None, model.nodes.len())?;
    for (node, own) in other.nodes.iter().zip(&matches) {
        let Some((between, own)) = node.parent.filter(|&parent| matches[parent].is_none()).zip(*own) else { continue };
        let above = other.nodes[between].parent.and_then(|above| matches[above]);
        if above.is_some() && above == model.nodes[own].parent && !other.nodes[between].name.is_empty() {
            gained[own] = Some(between);
        }
    }
    if gained.iter().all(Option::is_none) {
        return Ok(matches);
    }
    insert_parents(model, other, &gained)?;
    by_name(model, other)
}

/// Nodes that share a name match in their order.
fn by_name(model: &Model, other: &Model) -> Result<Vec<Option<usize>>> {
    let mut numbers = HashMap::<&str, Vec<usize>>::default();
    for (number, node) in model.nodes.iter().enumerate().rev().filter(|(_, node)| !node.name.is_empty()) {
        numbers.try_reserve(1)?;
        memory::push(numbers.entry(&node.name).or_default(), number)?;
    }
    memory::collect(other.nodes.iter().map(|node| numbers.get_mut(&node.name[..])?.pop()))
}

/// Hangs each node that has `gained` one of `other`'s from a new node of that name, which does nothing at rest.
fn insert_parents(model: &mut Model, other: &Model, gained: &[Option<usize>]) -> Result<()> {
    let (mut numbers, mut inserted) = (memory::with_capacity(gained.len())?, memory::filled(None, other.nodes.len())?);
    let old = std::mem::replace(&mut model.nodes, memory::with_capacity(2 * gained.len())?);
    for (mut node, gained) in old.into_iter().zip(gained) {
        node.parent = node.parent.map(|parent| numbers[parent]);
        node.presence.level.iter_mut().for_each(|level| level.group = numbers[level.group]);
        if let &Some(between) = gained {
            node.parent = Some(*inserted[between].get_or_insert_with(|| {
                let name = other.nodes[between].name.clone();
                model.nodes.push(Node { name, parent: node.parent, presence: node.presence, ..Node::default() });
                model.nodes.len() - 1
            }));
        }
        numbers.push(model.nodes.len());
        model.nodes.push(node);
    }
    let joints = model.skins.iter_mut().flat_map(|skin| &mut skin.joints).map(|(node, _)| node);
    let tracks = model.clips.iter_mut().flat_map(|clip| &mut clip.tracks).map(|track| &mut track.node);
    let cameras = model.cameras.iter_mut().map(|camera| &mut camera.node);
    let lights = model.lights.iter_mut().map(|light| &mut light.node);
    joints.chain(tracks).chain(cameras).chain(lights).for_each(|node| *node = numbers[*node]);
    Ok(())
}

/// Tracks of one key for the model's nodes, which hold the rest pose of each tree of `other` that its clips move.
pub(super) fn rest_pose(model: &Model, other: &Model, matches: &[Option<usize>]) -> Result<Vec<Track>> {
    let mut roots = memory::with_capacity::<usize>(other.nodes.len())?;
    for (number, node) in other.nodes.iter().enumerate() {
        roots.push(node.parent.map_or(number, |parent| roots[parent]));
    }
    let mut is_moved = memory::filled(false, roots.len())?;
    other.clips.iter().flat_map(|clip| &clip.tracks).for_each(|track| is_moved[roots[track.node]] = true);
    let mut poses = memory::filled(None, model.nodes.len())?;
    for ((node, own), root) in other.nodes.iter().zip(matches).zip(roots) {
        let Some(own) = own.filter(|_| is_moved[root]) else { continue };
        poses[own] = Some(node.transform.split().0);
        // A node between two joints that only the model has must do nothing.
        let above = node.parent.and_then(|parent| matches[parent]);
        if let Some(between) = model.nodes[own].parent.filter(|&at| above.is_some() && model.nodes[at].parent == above)
        {
            poses[between].get_or_insert(Trs::IDENTITY);
        }
    }
    let mut tracks = Vec::new();
    for (node, pose) in poses.into_iter().enumerate().filter_map(|(node, pose)| Some((node, pose?.rounded()))) {
        let motions = [Motion::Translation, Motion::Rotation, Motion::Scale];
        for (motion, values) in
            motions.into_iter().zip([pose.translation.into(), pose.rotation.into(), pose.scale.into()])
        {
            let track = Track { node, motion, interpolation: Interpolation::Step, times: vec![0.0], values };
            memory::push(&mut tracks, track)?;
        }
    }
    Ok(tracks)
}

/// Whether a track of one key leaves its node as it is, but for rounding.
pub(super) fn is_at_rest(track: &Track, model: &Model) -> bool {
    let rest = model.nodes[track.node].transform.split().0;
    let [rest, moved] = [rest, poses::moved(rest, track, 0.0)].map(|trs| trs.affine());
    let length = rest.matrix3.to_cols_array().into_iter().fold(0.0, |most: f64, own| most.max(own.abs()));
    rest.matrix3.abs_diff_eq(moved.matrix3, 1e-6 * length)
        && rest.translation.abs_diff_eq(moved.translation, 1e-6 * rest.translation.length())
}
