//! Triangles' normals and angles, a batch at a time so that the arithmetic vectorises. It uses only
//! exactly specified operations, so the bits are the same on every processor.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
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
        dispatch!(Level::new(), simd => for first in (0..BATCH).step_by(16) {
            self.compute_lanes::<_, ANGLES>(simd, first..first + 16);
        });
    }

    #[inline(always)]
    fn compute_lanes<S: Simd, const ANGLES: bool>(&mut self, simd: S, lanes: Range<usize>) {
        let zero = f32x16::splat(simd, 0.0);
        let ([mut ab, mut ac, mut bc], mut size) = ([[zero; 3]; 3], zero);
        for axis in 0..3 {
            ab[axis] = f32x16::from_slice(simd, &self.edges[0][axis][lanes.clone()]);
            ac[axis] = f32x16::from_slice(simd, &self.edges[1][axis][lanes.clone()]);
            size = size.max(ab[axis].abs()).max(ac[axis].abs());
        }
        // At unit size, squares neither overflow nor vanish.
        let scale = 1.0 / size;
        for axis in 0..3 {
            (ab[axis], ac[axis]) = (ab[axis] * scale, ac[axis] * scale);
            bc[axis] = ac[axis] - ab[axis];
        }
        let cross = [ab[1] * ac[2] - ab[2] * ac[1], ab[2] * ac[0] - ab[0] * ac[2], ab[0] * ac[1] - ab[1] * ac[0]];
        let area = dot(cross, cross).sqrt();
        let (has_area, to_unit) = (area.simd_gt(1e-15), 1.0 / area);
        for (part, normals) in cross.into_iter().zip(&mut self.normals) {
            has_area.select(part * to_unit, zero).store_slice(&mut normals[lanes.clone()]);
        }
        if ANGLES {
            for (cosine, angles) in [dot(ab, ac), -dot(ab, bc), dot(ac, bc)].into_iter().zip(&mut self.angles) {
                has_area.select(angle(area, cosine), zero).store_slice(&mut angles[lanes.clone()]);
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

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: [f32x16<S>; 3], b: [f32x16<S>; 3]) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `atan2` for a positive sine, by Abramowitz and Stegun's polynomial 4.4.49.
#[inline(always)]
pub(crate) fn angle<S: Simd>(sine: f32x16<S>, cosine: f32x16<S>) -> f32x16<S> {
    const TERMS: [f32; 7] =
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_45];
    let ratio = sine.min(cosine.abs()) / sine.max(cosine.abs());
    let square = ratio * ratio;
    let mut sum = square * 0.002_866_225_7;
    for term in TERMS {
        sum = (sum + term) * square;
    }
    let small = (sum + 1.0) * ratio;
    let acute = sine.simd_gt(cosine.abs()).select(FRAC_PI_2 - small, small);
    cosine.simd_lt(0.0).select(PI - acute, acute)
}
