//! All that a reader finds in a file, before anything is posed, placed or joined.

mod data;
mod deform;
mod local;
mod node;
mod shape;
mod tally;

use cmf_runtime::Conventions;
use cmf_runtime::scene::{Camera, ClipData, Light, Property};
pub(crate) use deform::{Binding, Influence, Influences, Morph, Skin};
use glam::DAffine3;
pub(crate) use local::{Local, Trs};
pub(crate) use node::{About, LodLevel, Node, Object, Presence};
pub(crate) use shape::Shape;
pub(crate) use tally::Tally;

use crate::base::error::Result;
use crate::base::memory;
use crate::mesh::{Draft, Material, Shading};

/// A model with no nodes is its one shape as that stands, with the shape's own parts.
/// That is all that a format without scenes gives, and baking it costs nothing.
#[derive(Default)]
pub(crate) struct Model {
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) skins: Vec<Skin>,
    pub(crate) materials: Vec<Material>,
    pub(crate) shading: Shading,
    pub(crate) cameras: Vec<Camera>,
    pub(crate) lights: Vec<Light>,
    pub(crate) clips: Vec<ClipData>,
    /// Those of the whole scene.
    pub(crate) properties: Vec<Property<'static>>,
    /// Those of each material that has any, after its number.
    pub(crate) material_properties: Vec<(usize, Vec<Property<'static>>)>,
    /// What a file of version 2 or 3 records.
    pub(crate) conventions: Conventions,
    /// How many simplified levels such a file has.
    pub(crate) lods: u8,
}

impl Model {
    /// A node's name, or for a copy that has none, its owner's.
    pub(crate) fn name<'a>(&'a self, node: &'a Node) -> &'a str {
        node.parent.filter(|_| node.is_copy && node.name.is_empty()).map_or(&node.name, |owner| &self.nodes[owner].name)
    }

    /// Each node's transform into the scene's space.
    pub(crate) fn worlds(&self) -> Result<Vec<DAffine3>> {
        let mut worlds = memory::with_capacity::<DAffine3>(self.nodes.len())?;
        for node in &self.nodes {
            let local = node.transform.affine();
            worlds.push(node.parent.map_or(local, |parent| worlds[parent] * local));
        }
        Ok(worlds)
    }
}

impl From<Draft> for Model {
    fn from(Draft { mut mesh, polygons, shading }: Draft) -> Self {
        let materials = std::mem::take(&mut mesh.materials);
        Self { shapes: vec![Shape { polygons, ..Shape::new(mesh, 0) }], materials, shading, ..Self::default() }
    }
}
