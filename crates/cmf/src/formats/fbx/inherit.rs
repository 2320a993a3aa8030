//! Inherit modes as plain transforms.
//!
//! A node may pass over its parent's scale, or apply it along its own axes. If that scale is even, the node's own
//! scale can say so. If not, the node hangs from one more, which undoes it.

use glam::DVec3;
use ufbx::{InheritMode, Node};

use super::convert::{id, trs, vector};
use crate::base::error::Result;
use crate::base::memory;
use crate::model::Trs;

/// The rest pose, or a time in a take.
#[derive(Clone, Copy)]
pub(super) enum Moment<'a> {
    Rest,
    In(&'a ufbx::Anim, f64),
}

impl Moment<'_> {
    /// The node's own scale, kept from zero so that others can divide by it.
    fn scale(self, node: &Node) -> DVec3 {
        let at_least = |scale: DVec3, least: f64| scale.abs().max(DVec3::splat(least)).copysign(scale);
        let Self::In(take, time) = self else { return at_least(vector(&node.local_transform.scale), 1e-12) };
        let scale = vector(&ufbx::evaluate_transform(take, node, time).scale);
        // Between two keys, a scale that nears zero and its inverse would multiply to something huge.
        at_least(scale, 1e-3)
    }

    /// The product of the scales of `node` and of those that it takes its own from.
    fn whole_scale(self, node: Option<&Node>) -> DVec3 {
        scaled_by(node).map(|node| self.scale(node)).product()
    }
}

/// `node`, and those whose scale it applies along its own axes.
pub(super) fn scaled_by(node: Option<&Node>) -> impl Iterator<Item = &Node> {
    std::iter::successors(node, |node| node.inherit_scale_node.as_deref())
}

/// The parent of a node that does not simply inherit its scale.
pub(super) fn passed_over(node: &Node) -> Option<&Node> {
    node.parent.as_deref().filter(|_| node.inherit_mode != InheritMode::Normal)
}

/// How the children of each node treat its scale.
pub(super) struct Inheritance(Vec<Scale>);

#[derive(Clone, Copy, Default)]
struct Scale {
    is_passed_over: bool,
    is_uneven: bool,
}

impl Inheritance {
    pub(super) fn of(file: &ufbx::Scene) -> Result<Self> {
        let mut all = memory::filled(Scale::default(), file.nodes.len())?;
        file.nodes.iter().filter_map(|node| passed_over(node)).for_each(|node| all[id(node)].is_passed_over = true);
        let is_uneven = |scale: DVec3| scale.max_element() - scale.min_element() > 2e-6 * scale.abs().max_element();
        for take in &file.anim_stacks {
            let scalings = take.layers.iter().flat_map(|layer| &layer.anim_props);
            for scaling in scalings.filter(|own| &*own.prop_name == "Lcl Scaling") {
                let Some(node) = ufbx::as_node(&scaling.element).filter(|node| all[id(node)].is_passed_over) else {
                    continue;
                };
                let keys = scaling.anim_value.curves.iter().flatten().flat_map(|curve| &curve.keyframes);
                let mut times = keys.map(|key| key.time).chain([take.time_begin]);
                all[id(node)].is_uneven |= times.any(|time| is_uneven(Moment::In(&take.anim, time).scale(node)));
            }
        }
        // ufbx lists parents before their children.
        for node in &file.nodes {
            let takes_uneven = node.inherit_scale_node.as_ref().is_some_and(|above| all[id(above)].is_uneven);
            all[id(node)].is_uneven |= takes_uneven || is_uneven(vector(&node.local_transform.scale));
        }
        Ok(Self(all))
    }

    /// Whether the children that pass over the scale of `node` need a node that undoes it.
    pub(super) fn needs_undoing(&self, node: &Node) -> bool {
        self.0[id(node)].is_passed_over && self.0[id(node)].is_uneven
    }

    /// The transform of that node.
    pub(super) fn undoing(node: &Node, moment: Moment) -> Trs {
        Trs { scale: moment.whole_scale(Some(node)).recip(), ..Trs::IDENTITY }
    }

    /// A node's transform into its parent's space, or into that of the node which undoes the parent's scale.
    pub(super) fn local(&self, node: &Node, moment: Moment) -> Trs {
        let mut local = match moment {
            Moment::Rest => trs(&node.local_transform),
            Moment::In(take, time) => trs(&ufbx::evaluate_transform(take, node, time)),
        };
        if self.0[id(node)].is_passed_over {
            local.scale = moment.scale(node);
        }
        let Some(parent) = passed_over(node) else { return local };
        let above = moment.whole_scale(Some(parent));
        local.scale *= moment.whole_scale(node.inherit_scale_node.as_deref());
        if self.needs_undoing(parent) {
            local.translation *= above;
        } else {
            local.scale /= above;
        }
        local
    }
}
