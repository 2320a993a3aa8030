//! What every other module stands on: the runtime's errors, memory and threads, and files. Nothing
//! here knows about meshes.

pub(crate) mod input;
pub(crate) mod listings;
pub(crate) mod output;
#[cfg(feature = "reserve")]
pub(crate) mod reserve;
pub(crate) mod side_files;

pub(crate) use cmf_runtime::base::{distinct, error, limits, memory, parallel, text};
