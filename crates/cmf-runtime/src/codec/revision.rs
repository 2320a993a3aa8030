//! What revision 0 of the bitstream can hold. Stored files depend on all of it, so a later attribute
//! or format takes a later revision, and never a place here.

use crate::gpu::Semantic::{self, *};
use crate::gpu::VertexFormat::{self, *};

/// The first number of the bitstream.
pub(super) const REVISION: usize = 0;

/// The description has a flag for each, in this order.
pub(super) const ATTRIBUTES: [Semantic; 6] = [Position, Normal, Tangent, Uv, SecondUv, Color];

/// A block has the attributes in this order, so that tangents follow the UVs and normals that predict them.
pub(super) const AFTER_POSITION: [Semantic; 5] = [Normal, Uv, Tangent, SecondUv, Color];

/// A format is written as its place here, in four bits.
pub(super) const FORMATS: [VertexFormat; 10] =
    [Float32x2, Float32x3, Float32x4, Unorm16x2, Unorm16x4, Snorm8x2, Snorm8x4, Snorm16x2, Snorm16x4, Unorm8x4];

pub(super) const MOST_BLOCK_TRIANGLES: usize = 1 << 18;
