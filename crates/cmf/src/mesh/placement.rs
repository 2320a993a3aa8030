//! What a transform does to each attribute.

use glam::{DAffine3, DMat3, DVec3, Vec3};

/// A transform, ready to apply to positions, normals and tangents.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    affine: DAffine3,
    /// The inverse transpose up to its scale, which exists even if the transform flattens.
    for_normals: DMat3,
    /// Moving and scaling evenly leave directions as they are, to the bit.
    pub(crate) turns: bool,
    /// Whether triangles must be wound the other way to keep facing out.
    pub(crate) mirrors: bool,
}

impl Placement {
    pub(crate) fn new(affine: DAffine3) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = affine.matrix3;
        let mirrors = affine.matrix3.determinant() < 0.0;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let turns = x.x <= 0.0 || affine.matrix3 != DMat3::IDENTITY * x.x;
        Self { affine, for_normals: if mirrors { -cofactors } else { cofactors }, turns, mirrors }
    }

    #[inline]
    pub(crate) fn position(&self, position: DVec3) -> [f32; 3] {
        self.affine.transform_point3(position).as_vec3().to_array()
    }

    /// The normal keeps its length, and one that is missing stays so.
    #[inline]
    pub(crate) fn normal(&self, normal: [f32; 3]) -> [f32; 3] {
        if self.turns { turned(&self.for_normals, normal) } else { normal }
    }

    #[inline]
    pub(crate) fn tangent(&self, [direction @ .., sign]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = if self.turns { turned(&self.affine.matrix3, direction) } else { direction };
        [x, y, z, if self.mirrors { -sign } else { sign }]
    }
}

#[inline]
fn turned(matrix: &DMat3, direction: [f32; 3]) -> [f32; 3] {
    let before = Vec3::from(direction).as_dvec3();
    let after = *matrix * before;
    let scale = (before.length_squared() / after.length_squared()).sqrt();
    if scale.is_finite() { (after * scale).as_vec3().to_array() } else { direction }
}
