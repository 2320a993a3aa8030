//! A model as a GPU takes it: one interleaved vertex buffer, one index buffer, and what describes
//! them. This is what CMF version 2 holds.

#[cfg(feature = "encode")]
pub mod blocks;
mod bounds;
mod conventions;
mod description;
mod floats;
mod format;
mod layout;
mod mesh;
pub mod octahedral;
mod semantic;
mod validate;

pub use bounds::Bounds;
pub use conventions::{Axis, Conventions};
pub use description::{Description, GpuPart, Level, index_size};
pub use format::VertexFormat;
pub use layout::{Grid, VertexAttribute, VertexLayout};
pub use mesh::GpuMesh;
pub use semantic::{Kind, Semantic};
