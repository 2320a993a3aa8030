//! The tree of a scene.

use std::ops::Range;

use glam::DAffine3;

#[derive(Default)]
pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// Into its parent's space, unless it `is_in_world`.
    pub(crate) transform: DAffine3,
    /// FBX lets a node pass over its parent's scale, which no product of two transforms can say.
    pub(crate) is_in_world: bool,
    pub(crate) presence: Presence,
    pub(crate) object: Option<Object>,
}

/// What a node draws. It bakes to a part for each of its materials.
#[derive(Default)]
pub(crate) struct Object {
    pub(crate) shapes: Range<usize>,
    /// The material in each of the shapes' slots.
    pub(crate) materials: Vec<Option<usize>>,
    /// Where each copy goes in the node's space. With none, there is one at the node.
    pub(crate) copies: Vec<DAffine3>,
    /// Its joints place the shapes, and the node only those vertices that have none.
    pub(crate) skin: Option<usize>,
    /// Of each of the shapes' morph targets.
    pub(crate) weights: Vec<f64>,
}

/// What a file says of when a node is drawn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presence {
    /// By its own switch or by one that it inherits.
    pub(crate) is_hidden: bool,
    pub(crate) level: Option<LodLevel>,
}

/// A place in an LOD group, whose levels stand in for one another.
#[derive(Clone, Copy)]
pub(crate) struct LodLevel {
    pub(crate) group: usize,
    /// 0 is the finest.
    pub(crate) number: usize,
}
