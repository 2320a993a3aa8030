//! Writing GLB.
//!
//! A `mesh` or a `scene` adds its `items` to a `document`, and both cut their triangles into `primitives`.

mod clips;
mod document;
mod extras;
mod geometry;
mod items;
mod mesh;
mod nodes;
mod optics;
mod primitives;
mod scene;
mod targets;

pub(crate) use mesh::write;
pub(crate) use scene::write_scene;
