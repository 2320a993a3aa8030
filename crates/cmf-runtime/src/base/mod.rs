//! What every other module stands on. Nothing here knows about meshes.

#[cfg(feature = "encode")]
pub mod distinct;
pub mod error;
pub mod limits;
pub mod memory;
pub mod message;
pub mod parallel;
pub(crate) mod rules;
pub mod text;
mod threads;
