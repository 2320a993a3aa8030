//! From the model's space to the picture's.

use glam::{DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::raster::Points;
use crate::base::error::Result;
use crate::base::parallel;
use crate::mesh::{Attribute, Bounds, Mesh};
use crate::options::Axis;

/// Puts the model on the stage: about the origin, within a sphere of radius 1, with Y up.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    middle: DVec3,
    scale: f64,
    upright: Mat3,
    /// Half of each side of the model's box, on the stage.
    pub(super) reach: Vec3,
}

impl Fit {
    pub(super) fn new(mesh: &Mesh, up: Axis) -> Self {
        let bounds = mesh.bounds();
        let middle = DVec3::from(bounds.center());
        let reach = Vec3::from(bounds.max).as_dvec3() - middle;
        let scale = reach.length_recip().min(f64::MAX);
        let upright = if up == Axis::Z { Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y) } else { Mat3::IDENTITY };
        Self { middle, scale, upright, reach: (upright * (reach * scale).as_vec3()).abs() }
    }

    #[inline]
    pub(super) fn place(&self, position: [f32; 3]) -> Vec3 {
        self.upright * ((Vec3::from(position).as_dvec3() - self.middle) * self.scale).as_vec3()
    }
}

/// In its view X is right, Y up and Z towards the eye. On the canvas X is right and Y down, in
/// samples, and Z is a nearness that is linear across each triangle.
pub(super) struct Camera {
    pub(super) fit: Fit,
    /// From the stage to the view.
    pub(super) turn: Mat3,
    /// One over the eye's distance, so 0 means no perspective.
    pub(super) perspective: f32,
    /// Samples to a unit of the stage.
    pub(super) zoom: f32,
    shift: Vec2,
}

impl Camera {
    pub(super) fn new(fit: Fit, [around, above]: [f32; 2]) -> Self {
        let turn = Mat3::from_rotation_x(above.to_radians()) * Mat3::from_rotation_y(-around.to_radians());
        let is_along_axis = [around, above].iter().all(|degrees| (degrees / 90.0).fract() == 0.0);
        Self { fit, turn, perspective: if is_along_axis { 0.0 } else { 0.22 }, zoom: 1.0, shift: Vec2::ZERO }
    }

    /// Zooms so that the mesh fills a canvas of `size`, and returns its positions there.
    pub(super) fn frame(&mut self, mesh: &Mesh, size: [usize; 2]) -> Result<Points> {
        const FILL: f32 = 0.82;
        let points = self.viewed(mesh)?;
        let Bounds { min, max } = points.bounds();
        let (min, max) = (Vec3::from(min).xy(), Vec3::from(max).xy());
        let size = Vec2::from(size.map(|side| side as f32));
        self.zoom = FILL * (size / (max - min).max(Vec2::splat(1e-3))).min_element();
        // A little above the middle, to leave room for the shadow.
        self.shift = size * Vec2::new(0.5, 0.48) - min.midpoint(max) * self.zoom;
        self.zoomed(points)
    }

    /// The positions of a mesh on the canvas, with the camera as it is.
    pub(super) fn project(&self, mesh: &Mesh) -> Result<Points> {
        self.zoomed(self.viewed(mesh)?)
    }

    fn viewed(&self, Mesh { positions, .. }: &Mesh) -> Result<Points> {
        let points = parallel::tabulate(positions.values().len(), |index| {
            let view = self.turn * self.fit.place(positions.values()[index]);
            (view / (1.0 - self.perspective * view.z) * Vec3::new(1.0, -1.0, 1.0)).to_array()
        })?;
        Ok(Attribute::from_valid(points, positions.shared_indices()))
    }

    fn zoomed(&self, mut points: Points) -> Result<Points> {
        points.change(|[x, y, z]| (Vec2::new(x, y) * self.zoom + self.shift).extend(z).into()).map(|()| points)
    }

    /// Where a point of the canvas lies in the view.
    #[inline]
    pub(super) fn unproject(&self, point: Vec3) -> Vec3 {
        let flat = (point.xy() - self.shift) * Vec2::new(1.0, -1.0);
        flat.extend(point.z * self.zoom) * (self.zoom * self.enlargement(point)).recip()
    }

    /// How much perspective enlarges things at a point of the canvas.
    #[inline]
    pub(super) fn enlargement(&self, point: Vec3) -> f32 {
        1.0 + self.perspective * point.z
    }

    /// Turns a direction in the model into the view.
    pub(super) fn rotation(&self) -> Mat3 {
        self.turn * self.fit.upright
    }
}
