//! ufbx's numbers as ours.

use glam::{DAffine3, DQuat, DVec3};

use crate::model::Trs;

pub(super) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

#[inline]
pub(super) fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn trs(transform: &ufbx::Transform) -> Trs {
    let ufbx::Transform { translation, rotation: ufbx::Quat { x, y, z, w }, scale } = transform;
    Trs { translation: vector(translation), rotation: DQuat::from_xyzw(*x, *y, *z, *w), scale: vector(scale) }
}

/// The first three numbers of a property.
pub(super) fn value(props: &ufbx::Props, name: &str, default: f64) -> DVec3 {
    props.find_prop(name).map_or(DVec3::splat(default), |prop| {
        let ufbx::Vec4 { x, y, z, .. } = prop.value_vec4;
        DVec3::new(x, y, z)
    })
}

/// A node's number in its file.
pub(super) fn id(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}
