//! What normals are made for.

use glam::Vec3;

use crate::mesh::Indices;

/// The normal where there is no area to take one from.
pub(super) const FALLBACK: Vec3 = Vec3::Y;

/// Triangles that are joined where their indices agree.
pub(super) struct Surface<'a> {
    pub(super) positions: &'a [[f32; 3]],
    pub(super) indices: Indices,
}

#[inline]
pub(super) fn unit(sum: Vec3) -> [f32; 3] {
    let length = sum.length();
    (if length > 1e-15 { sum / length } else { FALLBACK }).to_array()
}
