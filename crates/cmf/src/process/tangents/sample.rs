//! A vertex, with all that its tangent depends on.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    pub(super) position: Vec3,
    /// Of unit length, or zero.
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
}

#[inline(always)]
pub(super) fn corners_of([a, b, c]: [u32; 3], vertices: &[Sample]) -> [&Sample; 3] {
    [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]]
}

#[inline(always)]
pub(super) fn uv_area([a, b, c]: [&Sample; 3]) -> f32 {
    (b.uv - a.uv).perp_dot(c.uv - a.uv)
}

/// 1 if a triangle shows the image as it is, -1 if it mirrors it, and 0 if it has no tangent.
#[inline]
pub(super) fn side(corners @ [a, b, c]: [&Sample; 3]) -> i8 {
    let area = uv_area(corners);
    let is_collapsed = a.position == b.position || b.position == c.position || c.position == a.position;
    if is_collapsed || !area.is_normal() { 0 } else { area.signum() as i8 }
}
