//! What more than one format needs.

pub(super) mod blocks;
pub(super) mod context;
pub(super) mod corners;
#[cfg(any(feature = "obj", feature = "fbx"))]
pub(super) mod looks;
pub(super) mod payload;
pub(super) mod signature;
