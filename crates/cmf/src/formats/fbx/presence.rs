//! Which nodes are hidden, and which are levels of an LOD group.

use ufbx::{ElementType, Node};

use crate::base::error::Result;
use crate::base::memory;
use crate::mesh::scene::{Level, Presence};

/// The presence of what is attached to each node, by the node's `typed_id`.
pub(super) fn of_nodes(file: &ufbx::Scene) -> Result<Vec<Presence>> {
    let mut all = memory::filled(Presence::default(), file.nodes.len())?;
    for layer in file.display_layers.iter().filter(|layer| !layer.visible) {
        layer.nodes.iter().for_each(|node| all[id(node)].is_hidden = true);
    }
    // ufbx lists parents before their children.
    for parent in &file.nodes {
        let (above, is_group) = (all[id(parent)], parent.attrib_type == ElementType::LodGroup);
        for (number, node) in parent.children.iter().enumerate() {
            let own = &mut all[id(node)];
            // A group switches its levels' visibility, so that only tells where the camera was.
            own.is_hidden |= !is_group && is_off(node, "Visibility");
            own.is_hidden |= above.is_hidden && !is_off(node, "Visibility Inheritance");
            own.level = match above.level {
                None if is_group => Some(Level { group: id(parent), number }),
                // A group within a group adds to the outer one's levels.
                Some(outer) if is_group => Some(Level { number: outer.number + number, ..outer }),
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
