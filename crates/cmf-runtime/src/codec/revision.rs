//! What each revision of the bitstream can hold. Stored files depend on all of it, so a later attribute
//! or format takes a later revision, and never a place in one of these.

use crate::gpu::Semantic::{self, *};
use crate::gpu::VertexFormat::{self, *};

/// The description has a flag for each of its revision's, in this order.
pub(super) const ATTRIBUTES: [Semantic; 10] =
    [Position, Normal, Tangent, Uv, SecondUv, Color, Joints, Weights, MoreJoints, MoreWeights];

/// A block has the attributes in this order, so that tangents follow the UVs and normals that predict them.
pub(super) const AFTER_POSITION: [Semantic; 9] =
    [Normal, Uv, Tangent, SecondUv, Color, Joints, Weights, MoreJoints, MoreWeights];

/// A format is written as its place here, in four bits.
const FORMATS: [VertexFormat; 12] = [
    Float32x2, Float32x3, Float32x4, Unorm16x2, Unorm16x4, Snorm8x2, Snorm8x4, Snorm16x2, Snorm16x4, Unorm8x4, Uint8x4,
    Uint16x4,
];

pub(super) struct Revision {
    pub(super) attributes: &'static [Semantic],
    pub(super) formats: &'static [VertexFormat],
}

/// By the first number of the bitstream. A model is written in the earliest that holds it.
pub(super) const REVISIONS: [Revision; 2] = [
    Revision { attributes: ATTRIBUTES.split_at(6).0, formats: FORMATS.split_at(10).0 },
    Revision { attributes: &ATTRIBUTES, formats: &FORMATS },
];

pub(super) const MOST_BLOCK_TRIANGLES: usize = 1 << 18;
