//! Which nodes are hidden, and which are levels of an LOD group.

use ufbx::{LodGroup, Node};

use super::convert::id;
use crate::base::error::Result;
use crate::base::memory;
use crate::model::{LodLevel, Presence};

/// The presence of what is attached to each node, by the node's number in the file. Groups have those numbers too.
pub(super) fn presences(file: &ufbx::Scene) -> Result<Vec<Presence>> {
    let mut all = memory::filled(Presence::default(), file.nodes.len())?;
    for layer in file.display_layers.iter().filter(|layer| !layer.visible) {
        layer.nodes.iter().for_each(|node| all[id(node)].is_hidden = true);
    }
    for parent in &file.nodes {
        let (above, group) = (all[id(parent)], lod_group(parent));
        for (number, node) in parent.children.iter().enumerate() {
            let own = &mut all[id(node)];
            // A group switches its levels' visibility, so that only tells where the camera was.
            own.is_hidden |= group.is_none() && is_off(node, "Visibility");
            own.is_hidden |= above.is_hidden && !is_off(node, "Visibility Inheritance");
            own.level = match (above.level, group.map(|group| distance(file, group, number))) {
                (None, Some(distance)) => Some(LodLevel { group: id(parent), number, distance }),
                // A group within a group adds to the outer one's levels.
                (Some(outer), Some(distance)) => {
                    Some(LodLevel { number: outer.number + number, distance: distance.max(outer.distance), ..outer })
                }
                (level, None) => level,
            };
        }
    }
    // This switch does not reach a node's children.
    file.nodes.iter().for_each(|node| all[id(node)].is_hidden |= is_off(node, "Show"));
    Ok(all)
}

/// Visibility has degrees, and only 0 hides. ufbx's `visible` rounds the others down.
fn is_off(node: &Node, switch: &str) -> bool {
    node.element.props.find_prop(switch).is_some_and(|prop| prop.value_vec4.x == 0.0)
}

pub(super) fn lod_group(node: &Node) -> Option<&LodGroup> {
    ufbx::as_lod_group(node.attrib.as_ref()?)
}

/// The metres from which a level is drawn, or 0. A threshold names its own unit.
fn distance(file: &ufbx::Scene, group: &LodGroup, number: usize) -> f32 {
    const UNITS: [(&str, f64); 7] =
        [("mm", 0.001), ("cm", 0.01), ("dm", 0.1), ("m", 1.0), ("km", 1000.0), ("in", 0.0254), ("ft", 0.3048)];
    let named = group.element.props.find_prop("Thresholds|Level0").map_or("", |threshold| &threshold.value_str);
    let unit = UNITS.iter().find(|(name, _)| *name == named).map_or(file.settings.unit_meters, |&(_, metres)| metres);
    let level = group.lod_levels.get(number).filter(|_| !group.relative_distances);
    level.map(|level| (level.distance * unit) as f32).filter(|metres| (0.0..f32::MAX).contains(metres)).unwrap_or(0.0)
}
