//! Version 3, and what keeps a scene on its way there.

mod clips;
mod deformers;
mod edits;
mod fbx;
mod format;
mod meshes;
mod precision;
pub mod support;
