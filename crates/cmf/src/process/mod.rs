//! A file for each step between reading and writing. None knows a file format.

pub(crate) mod distinct;
pub(crate) mod normals;
pub(crate) mod precision;
pub(crate) mod select;
pub(crate) mod transform;
pub(crate) mod triangulate;
pub(crate) mod weld;
