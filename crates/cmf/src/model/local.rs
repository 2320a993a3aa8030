//! A node's transform into its parent's space.

use cmf_runtime::scene::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Vec3, Vec4};

/// In the form that its file has.
#[derive(Clone, Copy)]
pub(crate) enum Local {
    /// The only form that a clip can move.
    Trs(Trs),
    Matrix(DAffine3),
}

/// Scale, then turn, then move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Trs {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
}

impl Default for Local {
    fn default() -> Self {
        Self::Trs(Trs::IDENTITY)
    }
}

impl Trs {
    pub(crate) const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(crate) fn rounded(&self) -> Transform {
        let (translation, scale) = (self.translation.as_vec3().into(), self.scale.as_vec3().into());
        Transform { translation, rotation: self.rotation.as_quat().to_array(), scale }
    }
}

impl From<Transform> for Trs {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let rotation = DQuat::from_vec4(Vec4::from(rotation).as_dvec4().normalize_or(DVec4::W));
        Self { translation: Vec3::from(translation).into(), rotation, scale: Vec3::from(scale).into() }
    }
}

impl Local {
    pub(crate) fn affine(&self) -> DAffine3 {
        match self {
            Self::Trs(trs) => trs.affine(),
            Self::Matrix(matrix) => *matrix,
        }
    }

    pub(crate) fn translation_mut(&mut self) -> &mut DVec3 {
        match self {
            Self::Trs(Trs { translation, .. }) | Self::Matrix(DAffine3 { translation, .. }) => translation,
        }
    }

    /// The same as a [`Trs`], and for a matrix that shears, the turn that must come before it.
    pub(crate) fn split(&self) -> (Trs, Option<DQuat>) {
        let matrix = match *self {
            Self::Trs(trs) => return (trs, None),
            Self::Matrix(matrix) => matrix,
        };
        let (axes, turn) = squared(matrix.matrix3);
        let (rotation, scale) = rotation_and_scale(axes);
        let first = (turn != DMat3::IDENTITY).then(|| DQuat::from_mat3(&turn.transpose()).normalize());
        (Trs { translation: matrix.translation, rotation, scale }, first)
    }
}

/// `matrix * turn`, whose columns are at right angles, and that turn (Hestenes, 1958).
fn squared(mut matrix: DMat3) -> (DMat3, DMat3) {
    const PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];
    let leans = |matrix: &DMat3, (a, b), most: f64| {
        matrix.col(a).dot(matrix.col(b)).abs() > most * matrix.col(a).length() * matrix.col(b).length()
    };
    let mut turn = DMat3::IDENTITY;
    // A rotation that was written with six decimals is no shear.
    let sweeps = if PAIRS.iter().any(|&pair| leans(&matrix, pair, 5e-6)) { 8 } else { 0 };
    for (a, b) in PAIRS.into_iter().cycle().take(3 * sweeps) {
        if leans(&matrix, (a, b), 1e-15) {
            let [x, y] = [matrix.col(a), matrix.col(b)];
            let ratio = (y.length_squared() - x.length_squared()) / (2.0 * x.dot(y));
            let tangent = 1f64.copysign(ratio) / (ratio.abs() + (1.0 + ratio * ratio).sqrt());
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            for own in [&mut matrix, &mut turn] {
                let [x, y] = [own.col(a), own.col(b)];
                (*own.col_mut(a), *own.col_mut(b)) = (cosine * (x - tangent * y), cosine * (tangent * x + y));
            }
        }
    }
    (matrix, turn)
}

/// Of a matrix whose columns are at right angles, and may be zero.
fn rotation_and_scale(matrix: DMat3) -> (DQuat, DVec3) {
    let mut scale = DVec3::from([0, 1, 2].map(|axis| matrix.col(axis).length()));
    if matrix.determinant() < 0.0 {
        // Mirroring the axis that points back the most leaves the least to turn.
        let axis = (matrix.diagonal() / scale).min_position();
        scale[axis] = -scale[axis];
    }
    // The longest column is the surest.
    let first = scale.abs().max_position();
    let [next, last] = [(first + 1) % 3, (first + 2) % 3];
    let unit = |axis: usize| (matrix.col(axis) / scale[axis]).try_normalize();
    let mut axes = [unit(first).unwrap_or(DVec3::AXES[first]); 3];
    let given =
        if scale[next].abs() >= scale[last].abs() { unit(next) } else { unit(last).map(|own| own.cross(axes[first])) };
    let across = |own: DVec3| own.reject_from_normalized(axes[first]).try_normalize();
    axes[next] = given.and_then(across).or(across(DVec3::AXES[next])).unwrap_or(axes[first].any_orthonormal_vector());
    axes[last] = axes[first].cross(axes[next]);
    (DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])).normalize(), scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_matrix_splits_into_plain_transforms(numbers in prop::array::uniform12(prop_oneof![Just(0.0), Just(1.0), -3.0..3.0])) {
            let matrix = DAffine3::from_cols_array(&numbers);
            let (trs, first) = Local::Matrix(matrix).split();
            let product = trs.affine() * DAffine3::from_quat(first.unwrap_or_default());
            prop_assert!(product.abs_diff_eq(matrix, 1e-9), "{product} for {matrix}");
        }
    }

    #[test]
    fn a_mirror_needs_no_turn() {
        let scale = DVec3::new(2.0, 1.0, -3.0);
        assert_eq!(Local::Matrix(DAffine3::from_scale(scale)).split(), (Trs { scale, ..Trs::IDENTITY }, None));
    }
}
