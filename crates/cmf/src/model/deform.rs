//! What bends a shape: skins and morph targets.

use cmf_runtime::scene::Delta;
use glam::{DAffine3, DVec3};

use crate::base::error::Result;
use crate::base::memory;
use crate::gpu::Semantic;

pub(crate) struct Skin {
    pub(crate) name: String,
    /// Each joint's node, and the transform from the shape's space into that node's.
    pub(crate) joints: Vec<(usize, DAffine3)>,
}

/// How a shape's positions follow a skin.
pub(crate) enum Binding {
    Weighted(Influences),
    /// Each position's transform in the file's own pose, for blending that is not linear.
    Posed(Vec<DAffine3>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Influence {
    pub(crate) joint: u32,
    pub(crate) weight: f64,
}

/// Any number of influences on each position. One whose weights are all zero follows its first joint.
#[derive(Default, PartialEq)]
pub(crate) struct Influences {
    /// Where each position's influences end in `all`.
    ends: Vec<usize>,
    all: Vec<Influence>,
}

impl Influences {
    /// Adds those of the next position.
    pub(crate) fn push(&mut self, mut influences: impl Iterator<Item = Influence>) -> Result<()> {
        influences.try_for_each(|influence| memory::push(&mut self.all, influence))?;
        memory::push(&mut self.ends, self.all.len())
    }

    /// The number of positions.
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn of(&self, position: usize) -> &[Influence] {
        &self.all[position.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[position]]
    }

    /// The highest joint that has any weight.
    pub(crate) fn last_joint(&self) -> Option<usize> {
        self.all.iter().filter(|influence| influence.weight > 0.0).map(|influence| influence.joint as usize).max()
    }
}

/// What a morph target adds at a weight of 1.
pub(crate) enum Morph {
    /// To each float of each value of some attributes, which are indexed as the positions are.
    Attributes(Vec<(Semantic, Vec<f32>)>),
    /// To some positions. Normals and tangents turn as the surface does.
    Positions(Vec<(u32, DVec3)>),
    /// To some vertices of a mesh whose attributes are all indexed alike.
    Vertices(Vec<Delta>),
}
