//! What every other module stands on. Nothing here knows about meshes.

pub(crate) mod error;
pub(crate) mod input;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod output;
pub(crate) mod parallel;
#[cfg(feature = "reserve")]
pub(crate) mod reserve;
pub(crate) mod side_files;
pub(crate) mod text;
mod threads;
