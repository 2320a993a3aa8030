//! A pose at rest, and where each thing is in any pose.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::limits::check_fixed;
use crate::base::memory;
use crate::scene::{Motion, Transform};

/// Where a transform's rotation begins, where its scale does, and its length.
pub(crate) const ROTATION: usize = 3;
pub(crate) const SCALE: usize = 7;
pub(crate) const TRANSFORM: usize = 10;

/// The motion that one of a node's floats is part of, and its place in that. Weights follow the transform.
pub(crate) fn motion_of(part: usize) -> (Motion, usize) {
    match part {
        ..ROTATION => (Motion::Translation, part),
        ROTATION..SCALE => (Motion::Rotation, part - ROTATION),
        SCALE..TRANSFORM => (Motion::Scale, part - SCALE),
        _ => (Motion::Weights, part - TRANSFORM),
    }
}

#[derive(Debug, Default)]
pub(crate) struct Rest {
    pub(crate) pose: Vec<f32>,
    /// The node of each weight, in rising order.
    owners: Vec<u32>,
}

impl Rest {
    pub(crate) fn new(
        transforms: impl ExactSizeIterator<Item = Transform>,
        weights: impl ExactSizeIterator<Item = (u32, f32)> + Clone,
    ) -> Result<Self> {
        let len = TRANSFORM * transforms.len() + weights.len();
        check_fixed(len, u32::MAX as usize, "floats in a pose")?;
        let mut pose = memory::with_capacity(len)?;
        for transform in transforms {
            // Exporters leave parts such as 1e-22, whose squares are subnormal. Those slow a processor in every frame.
            let rotation = transform.rotation.map(|part| if part.abs() < 1e-12 { 0.0 } else { part });
            pose.extend(bytemuck::cast::<_, [f32; TRANSFORM]>(Transform { rotation, ..transform }));
        }
        pose.extend(weights.clone().map(|(_, weight)| weight));
        Ok(Self { pose, owners: memory::collect(weights.map(|(node, _)| node))? })
    }

    pub(crate) fn node_count(&self) -> usize {
        (self.pose.len() - self.owners.len()) / TRANSFORM
    }

    /// The floats of a pose that a motion of a node changes.
    pub(crate) fn slots(&self, node: u32, motion: Motion) -> Range<usize> {
        let start = TRANSFORM * node as usize;
        match motion {
            Motion::Translation => start..start + ROTATION,
            Motion::Rotation => start + ROTATION..start + SCALE,
            Motion::Scale => start + SCALE..start + TRANSFORM,
            Motion::Weights => {
                let before = |end| self.pose.len() - self.owners.len() + self.owners.partition_point(|&own| own < end);
                before(node)..before(node + 1)
            }
        }
    }

    /// Where one of a node's floats is in a pose, if it has that one.
    pub(crate) fn slot(&self, node: u32, part: u32) -> Option<usize> {
        let (motion, lane) = motion_of(part as usize);
        ((node as usize) < self.node_count()).then(|| self.slots(node, motion).nth(lane))?
    }
}
