//! What the seams know of a vertex.

/// The numbers of a vertex's UV, its normal and its point, then the last vertex before it at that
/// point, or `NONE`.
pub(crate) type Links = [u32; 4];

pub(crate) const UV: usize = 0;
pub(crate) const NORMAL: usize = 1;
pub(crate) const POINT: usize = 2;
pub(crate) const OLDER: usize = 3;
