//! Triangles' normals and angles, a batch at a time so that the arithmetic vectorises. It uses only
//! exactly specified operations, so the bits are the same on every processor.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

pub(super) const BATCH: usize = 64;

type Lanes = [f32; BATCH];

/// Some triangles, with each quantity in an array of its own.
pub(super) struct Faces {
    /// For each of the edges `b - a` and `c - a`, each coordinate.
    edges: [[Lanes; 3]; 2],
    normals: [Lanes; 3],
    angles: [Lanes; 3],
}

impl Faces {
    pub(super) fn new() -> Self {
        Self { edges: [[[0.0; BATCH]; 3]; 2], normals: [[0.0; BATCH]; 3], angles: [[0.0; BATCH]; 3] }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, [a, b, c]: [[f32; 3]; 3]) {
        for axis in 0..3 {
            self.edges[0][axis][lane] = b[axis] - a[axis];
            self.edges[1][axis][lane] = c[axis] - a[axis];
        }
    }

    /// Computes each normal and, with `ANGLES`, the angle at each corner.
    pub(super) fn compute<const ANGLES: bool>(&mut self) {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => self.compute_lanes::<ANGLES>());
    }

    #[inline(always)]
    fn compute_lanes<const ANGLES: bool>(&mut self) {
        for lane in 0..BATCH {
            let [ab, ac] = [0, 1]
                .map(|edge| Vec3::new(self.edges[edge][0][lane], self.edges[edge][1][lane], self.edges[edge][2][lane]));
            // At unit size, squares neither overflow nor vanish.
            let scale = 1.0 / ab.abs().max(ac.abs()).max_element();
            let (ab, ac) = (ab * scale, ac * scale);
            let cross = ab.cross(ac);
            let area = cross.length();
            let has_area = area > 1e-15;
            let normal = cross * (1.0 / area);
            for axis in 0..3 {
                self.normals[axis][lane] = if has_area { normal[axis] } else { 0.0 };
            }
            if ANGLES {
                let bc = ac - ab;
                for (corner, cosine) in [ab.dot(ac), -ab.dot(bc), ac.dot(bc)].into_iter().enumerate() {
                    self.angles[corner][lane] = if has_area { angle(area, cosine) } else { 0.0 };
                }
            }
        }
    }

    /// The unit normal, or zero if the triangle has no area.
    #[inline(always)]
    pub(super) fn normal(&self, lane: usize) -> Vec3 {
        Vec3::new(self.normals[0][lane], self.normals[1][lane], self.normals[2][lane])
    }

    #[inline(always)]
    pub(super) fn angle(&self, lane: usize, corner: usize) -> f32 {
        self.angles[corner][lane]
    }
}

/// `atan2` for a positive sine, by Abramowitz and Stegun's polynomial 4.4.49.
#[inline(always)]
fn angle(sine: f32, cosine: f32) -> f32 {
    const TERMS: [f32; 8] =
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_45, 1.0];
    let steep = sine > cosine.abs();
    let (low, high) = if steep { (cosine.abs(), sine) } else { (sine, cosine.abs()) };
    let ratio = low / high;
    let small = ratio * TERMS.iter().fold(0.002_866_225_7, |sum, term| sum * (ratio * ratio) + term);
    let acute = if steep { FRAC_PI_2 - small } else { small };
    if cosine < 0.0 { PI - acute } else { acute }
}
