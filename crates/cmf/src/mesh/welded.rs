//! A mesh's corners merged into vertices.

/// One index for all attributes, as GPUs want it.
pub(crate) struct Welded {
    /// For each vertex, a corner that has its values.
    pub(crate) corners: Vec<u32>,
    /// For each corner, its vertex.
    pub(crate) indices: Vec<u32>,
}
