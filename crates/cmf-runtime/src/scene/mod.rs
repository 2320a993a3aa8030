//! What a scene is made of. A [`Scene`](crate::Scene) lends these from a file, and a [`SceneData`] owns them.

mod clip;
mod data;
mod deform;
mod node;
mod optics;
mod property;
pub(crate) mod rows;

pub use clip::{ClipData, Interpolation, MOST_KEYS, Motion, Track};
pub use data::{GeometryData, SceneData};
pub use deform::{Delta, Joint, MOST_JOINTS, MOST_TARGETS, Skin, Target};
pub use node::{LodLevel, Matrix, Node, SceneMesh, Transform};
pub use optics::{Camera, Light, LightKind, Projection};
pub use property::{Owner, Property, PropertyValue};
pub use rows::Quantized;
