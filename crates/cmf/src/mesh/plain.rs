//! The corner of a plain triangle.

use bytemuck::{Pod, Zeroable};

/// A corner as the classic layout describes it. Three in a row make a triangle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PlainVertex {
    /// X, Y and Z.
    pub position: [f32; 3],
    /// U and V.
    pub uv: [f32; 2],
    /// X, Y and Z.
    pub normal: [f32; 3],
}
