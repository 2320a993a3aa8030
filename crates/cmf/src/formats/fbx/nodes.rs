//! The tree of nodes: where each is, which are hidden, and which are levels of an LOD group.

use ufbx::{ElementType, InheritMode, Node};

use super::convert::affine;
use crate::base::error::Result;
use crate::base::memory;
use crate::model::{self, Local, LodLevel, Presence};

/// The model's nodes, and the number there of each of the file's. A geometric transform moves a
/// node's mesh and not its children, so it gets a node of its own.
pub(super) fn tree(file: &ufbx::Scene) -> Result<(Vec<model::Node>, Vec<usize>)> {
    let (mut nodes, mut numbers) = (Vec::new(), memory::zeroed(file.nodes.len())?);
    let presences = presences(file)?;
    // ufbx lists parents before their children.
    for node in &file.nodes {
        let (presence, is_in_world) = (presences[id(node)], node.inherit_mode != InheritMode::Normal);
        let transform = Local::Matrix(affine(if is_in_world { &node.node_to_world } else { &node.node_to_parent }));
        let (name, parent) = (node.element.name.to_string(), node.parent.as_ref().map(|parent| numbers[id(parent)]));
        numbers[id(node)] = nodes.len();
        memory::push(&mut nodes, model::Node { name, parent, transform, is_in_world, presence, ..Default::default() })?;
        if node.has_geometry_transform {
            let (parent, transform) = (Some(numbers[id(node)]), Local::Matrix(affine(&node.geometry_to_node)));
            memory::push(&mut nodes, model::Node { parent, transform, presence, ..Default::default() })?;
        }
    }
    Ok((nodes, numbers))
}

/// The model's node that draws the mesh of `node`.
pub(super) fn holder(node: &Node, numbers: &[usize]) -> usize {
    numbers[id(node)] + usize::from(node.has_geometry_transform)
}

/// The presence of what is attached to each node, by the node's `typed_id`.
fn presences(file: &ufbx::Scene) -> Result<Vec<Presence>> {
    let mut all = memory::filled(Presence::default(), file.nodes.len())?;
    for layer in file.display_layers.iter().filter(|layer| !layer.visible) {
        layer.nodes.iter().for_each(|node| all[id(node)].is_hidden = true);
    }
    for parent in &file.nodes {
        let (above, is_group) = (all[id(parent)], parent.attrib_type == ElementType::LodGroup);
        for (number, node) in parent.children.iter().enumerate() {
            let own = &mut all[id(node)];
            // A group switches its levels' visibility, so that only tells where the camera was.
            own.is_hidden |= !is_group && is_off(node, "Visibility");
            own.is_hidden |= above.is_hidden && !is_off(node, "Visibility Inheritance");
            own.level = match above.level {
                None if is_group => Some(LodLevel { group: id(parent), number, distance: 0.0 }),
                // A group within a group adds to the outer one's levels.
                Some(outer) if is_group => Some(LodLevel { number: outer.number + number, ..outer }),
                level => level,
            };
        }
    }
    // This switch does not reach a node's children.
    file.nodes.iter().for_each(|node| all[id(node)].is_hidden |= is_off(node, "Show"));
    Ok(all)
}

fn id(node: &Node) -> usize {
    node.element.typed_id as usize
}

/// Visibility has degrees, and only 0 hides. ufbx's `visible` rounds the others down.
fn is_off(node: &Node, switch: &str) -> bool {
    node.element.props.find_prop(switch).is_some_and(|prop| prop.value_vec4.x == 0.0)
}
