//! CMF version 3, as `docs/cmf-v3.md` specifies it.
//!
//! All but geometry and images is `records` in `tables`, which together are a `graph`. Packing compresses
//! those tables, so that once they are open, a packed file is read and checked as a stored one is.

mod buffers;
mod check;
mod clips;
mod deform;
#[cfg(feature = "encode")]
mod flatten;
mod geometry;
mod graph;
mod instances;
mod keys;
mod owned;
mod pose;
mod properties;
mod records;
mod scene;
mod space;
mod streams;
mod tables;
mod text;
#[cfg(feature = "encode")]
mod write;

pub use clips::ClipInfo;
pub use deform::PosedVertex;
pub use geometry::Geometry;
pub use instances::Instances;
pub use properties::{Properties, PropertyEntry};
pub use scene::Scene;
