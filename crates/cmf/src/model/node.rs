//! The tree of a scene.

use std::ops::Range;
use std::sync::Arc;

pub(crate) use cmf_runtime::scene::LodLevel;
use cmf_runtime::scene::Property;
use glam::DAffine3;

use super::local::Local;

#[derive(Default)]
pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    pub(crate) transform: Local,
    pub(crate) presence: Presence,
    pub(crate) object: Option<Object>,
    /// It bakes into the same parts as the copy before it, if they have one parent.
    pub(crate) is_copy: bool,
    pub(crate) properties: Vec<Property<'static>>,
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
    /// Objects that have the same mesh in their file share this.
    pub(crate) about: Option<Arc<About>>,
}

/// What a file says of a mesh, and only a scene keeps.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct About {
    pub(crate) name: String,
    pub(crate) properties: Vec<Property<'static>>,
    pub(crate) target_names: Vec<String>,
}

/// What a file says of when a node is drawn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presence {
    /// By its own switch or by one that it inherits.
    pub(crate) is_hidden: bool,
    /// Each node under a level has it too.
    pub(crate) level: Option<LodLevel>,
}
