//! How finely positions must be kept. One rule judges both a grid and the rounding to 32-bit floats:
//! no piece may be bent or collapse, and no layer may sink into the surface behind it.

mod layers;
mod origin;
mod pieces;
mod survey;

use glam::{DVec3, Vec3};
pub(crate) use origin::{better_origin, check_rounding};
pub(crate) use survey::{Rounding, Survey};

use crate::mesh::Mesh;

/// A triangle, in numbers wide enough that no product of its sides overflows.
#[derive(Clone, Copy)]
struct Triangle([DVec3; 3]);

impl Triangle {
    #[inline]
    fn of(mesh: &Mesh, number: u32) -> Self {
        Self(mesh.positions.triangle(number as usize).map(|corner| Vec3::from(corner).as_dvec3()))
    }

    /// Its normal times twice its area.
    #[inline]
    fn front(&self) -> DVec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    #[inline]
    fn longest_side(&self) -> f64 {
        let [a, b, c] = self.0;
        a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
    }

    #[inline]
    fn middle(&self) -> DVec3 {
        (self.0[0] + self.0[1] + self.0[2]) / 3.0
    }

    /// Distances up to this may be no more than the rounding of its own corners.
    fn noise(&self) -> f64 {
        let [a, b, c] = self.0.map(DVec3::abs);
        4.0 * f64::from(f32::EPSILON) * a.max(b).max(c).max_element()
    }
}
