//! A model's nodes as plain ones, each with one transform and at most one mesh.

use cmf_runtime::scene::{self, Joint, Motion, Owner, SceneData, Track};
use foldhash::HashMap;
use glam::{DAffine3, DMat4};

use crate::base::error::Result;
use crate::base::memory;
use crate::model::{Local, Model, Node, Trs};

/// What a node's object has become.
#[derive(Clone, Copy)]
pub(super) struct Drawing {
    pub(super) mesh: usize,
    pub(super) targets: usize,
    /// Some vertices have no joint, and count on one more that is the node itself.
    pub(super) needs_own_joint: bool,
}

/// Moves the nodes of `model`, and all that names them, into `data`.
pub(super) fn transfer(model: Model, drawings: &[Option<Drawing>], data: &mut SceneData) -> Result<()> {
    // A node that shears comes after one more, and one with copies before those.
    let mut end = 0;
    let numbers = memory::collect(model.nodes.iter().map(|node| {
        let number = end + usize::from(node.transform.split().1.is_some());
        end = number + 1 + node.object.as_ref().map_or(0, |object| object.copies.len());
        number
    }))?;
    data.nodes = memory::with_capacity(end)?;
    let mut skins = HashMap::default();
    for (Node { name, parent, transform, presence, object, is_copy, properties, .. }, drawing) in
        model.nodes.into_iter().zip(drawings)
    {
        let (mut parent, (mut trs, first)) = (parent.map(|parent| numbers[parent]), transform.split());
        if let Some(rotation) = first {
            data.nodes.push(scene::Node { parent, transform: trs.rounded(), ..Default::default() });
            (parent, trs) = (Some(data.nodes.len() - 1), Trs { rotation, ..Trs::IDENTITY });
        }
        let (number, is_hidden) = (data.nodes.len(), presence.is_hidden);
        let level = presence.level.map(|level| scene::LodLevel { group: numbers[level.group], ..level });
        let mut node = scene::Node {
            name: name.into(),
            parent,
            transform: trs.rounded(),
            is_hidden,
            is_copy,
            level,
            ..Default::default()
        };
        if !properties.is_empty() {
            data.properties.insert(Owner::Node(number), properties);
        }
        let Some((object, drawing)) = object.zip(*drawing) else {
            data.nodes.push(node);
            continue;
        };
        if let Some(skin) = object.skin {
            let own = drawing.needs_own_joint.then_some(number);
            skins.try_reserve(1)?;
            node.skin = Some(*skins.entry((skin, own)).or_insert(data.skins.len()));
            if node.skin == Some(data.skins.len()) {
                let joints = model.skins[skin].joints.iter().map(|&(node, bind)| joint(numbers[node], bind));
                let mut joints = memory::collect(joints)?;
                own.into_iter().try_for_each(|node| memory::push(&mut joints, joint(node, DAffine3::IDENTITY)))?;
                memory::push(
                    &mut data.skins,
                    scene::Skin { name: model.skins[skin].name.clone().into(), joints: joints.into() },
                )?;
            }
        }
        let weight = |target: usize| object.weights.get(target).map_or(0.0, |&weight| weight as f32);
        (node.mesh, node.weights) = (Some(drawing.mesh), memory::collect((0..drawing.targets).map(weight))?.into());
        if object.copies.is_empty() {
            data.nodes.push(node);
            continue;
        }
        let name = std::mem::take(&mut node.name);
        data.nodes.push(scene::Node { name, mesh: None, skin: None, weights: Default::default(), ..node.clone() });
        for copy in object.copies {
            let transform = Local::Matrix(copy).split().0.rounded();
            memory::push(
                &mut data.nodes,
                scene::Node { parent: Some(number), transform, is_copy: true, ..node.clone() },
            )?;
        }
    }

    (data.cameras, data.lights, data.clips) = (model.cameras, model.lights, model.clips);
    data.cameras.iter_mut().for_each(|camera| camera.node = numbers[camera.node]);
    data.lights.iter_mut().for_each(|light| light.node = numbers[light.node]);
    for clip in &mut data.clips {
        for track in &mut clip.tracks {
            track.node = numbers[track.node];
            if track.motion == Motion::Weights {
                fit_weights(track, data.nodes[track.node].weights.len())?;
            }
        }
        clip.tracks.retain(|track| !track.values.is_empty());
    }
    Ok(())
}

fn joint(node: usize, inverse_bind: DAffine3) -> Joint {
    Joint { node: node as u32, inverse_bind: DMat4::from(inverse_bind).as_mat4().to_cols_array() }
}

/// Gives each value of a track one weight for each target.
fn fit_weights(track: &mut Track, targets: usize) -> Result<()> {
    let width = track.width();
    if width != targets {
        let mut values = memory::zeroed(track.times.len() * track.values_in_key() * targets)?;
        for (new, old) in values.chunks_mut(targets.max(1)).zip(track.values.chunks(width.max(1))) {
            new.iter_mut().zip(old).for_each(|(new, old)| *new = *old);
        }
        track.values = values;
    }
    Ok(())
}
