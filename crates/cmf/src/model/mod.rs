//! All that a reader finds in a file, before anything is posed, placed or joined.

mod deform;
mod node;
mod shape;
mod tally;

pub(crate) use deform::{Binding, Influence, Influences, Morph, Skin};
pub(crate) use node::{LodLevel, Node, Object, Presence};
pub(crate) use shape::Shape;
pub(crate) use tally::Tally;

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
}

impl From<Draft> for Model {
    fn from(Draft { mut mesh, polygons, shading }: Draft) -> Self {
        let materials = std::mem::take(&mut mesh.materials);
        Self { shapes: vec![Shape { polygons, ..Shape::new(mesh, 0) }], materials, shading, ..Self::default() }
    }
}
