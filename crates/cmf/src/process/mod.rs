//! A file for each step between reading and writing. None knows a file format.

pub(crate) mod buffers;
pub(crate) mod collapsed;
pub(crate) mod connect;
pub(crate) mod normals;
mod order;
pub(crate) mod precision;
pub(crate) mod quantize;
pub(crate) mod select;
mod simplify;
mod sweep;
pub(crate) mod tangents;
pub(crate) mod transform;
pub(crate) mod triangulate;
pub(crate) mod weld;
