//! What a model has that one mesh cannot hold.

use glam::DAffine3;

use crate::base::error::Result;
use crate::base::memory;
use crate::model::{Model, Node};
use crate::options::Loss;

pub(crate) fn losses(model: &Model) -> Result<impl Iterator<Item = Loss> + use<>> {
    let objects = || model.nodes.iter().flat_map(|node| &node.object);
    let mut is_placed = memory::zeroed::<bool>(model.shapes.len())?;
    let has_instances =
        objects().any(|object| std::mem::replace(&mut is_placed[object.shapes.start], true) || object.copies.len() > 1);
    let has_properties = !(model.properties.is_empty() && model.material_properties.is_empty())
        || model.nodes.iter().any(|node| !node.properties.is_empty())
        || objects().flat_map(|object| &object.about).any(|about| !about.properties.is_empty());
    let all = [
        (model.lods > 0, Loss::LevelsOfDetail),
        (has_a_tree(model)?, Loss::Nodes),
        (has_instances, Loss::Instances),
        (!model.clips.is_empty(), Loss::Animation),
        (objects().any(|object| object.skin.is_some()), Loss::Skinning),
        (model.shapes.iter().any(|shape| !shape.morphs.is_empty()), Loss::MorphTargets),
        (!model.cameras.is_empty(), Loss::Cameras),
        (!model.lights.is_empty(), Loss::Lights),
        (has_properties, Loss::Properties),
    ];
    Ok(all.into_iter().filter_map(|(has, loss)| has.then_some(loss)))
}

/// Whether the nodes say more than the parts' names do: objects have places of their own or hang from one
/// another, or a node that is no joint marks a place and draws nothing.
fn has_a_tree(model: &Model) -> Result<bool> {
    let Model { nodes, skins, .. } = model;
    let mut is_needed = memory::zeroed::<bool>(nodes.len())?;
    let joints = skins.iter().flat_map(|skin| &skin.joints).map(|&(node, _)| node);
    joints.chain(nodes.iter().filter_map(|node| node.parent)).for_each(|node| is_needed[node] = true);
    let is_marker = |(node, is_needed): (&Node, bool)| node.object.is_none() && !is_needed;
    let hangs = |node: &Node| node.parent.is_some_and(|parent| nodes[parent].object.is_some());
    let mut origins = nodes.iter().zip(model.worlds()?).filter(|(node, _)| node.object.is_some());
    let first = origins.next().map_or(DAffine3::IDENTITY, |(_, world)| world);
    Ok(nodes.iter().zip(is_needed).any(is_marker) || origins.any(|(node, world)| hangs(node) || world != first))
}
