//! Summing triangles' tangents at their vertices, a batch at a time so that the arithmetic
//! vectorises. It uses only exactly specified operations, so the bits are the same everywhere.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::Vec3;

use super::sample::{Sample, corners_of};
use super::shares::by_shares;
use crate::base::error::Result;
use crate::base::memory;
use crate::process::normals::{angle, dot};

const BATCH: usize = 64;

/// Vectors with each coordinate in an array of its own.
#[derive(Clone, Copy)]
struct Lanes([[f32; BATCH]; 3]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> Vectors<S> {
        let [x, y, z] = &self.0;
        [
            f32x16::from_slice(simd, &x[first..first + 16]),
            f32x16::from_slice(simd, &y[first..first + 16]),
            f32x16::from_slice(simd, &z[first..first + 16]),
        ]
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, vector: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = vector.into();
    }
}

struct Batch {
    /// The edges from the first corner to the other two.
    edges: [Lanes; 2],
    /// The direction in which U grows.
    along_u: Lanes,
    /// At each corner: the normal, and then the corner's share of its vertex's tangent.
    corners: [Lanes; 3],
}

impl Batch {
    #[inline(always)]
    fn set(&mut self, lane: usize, [a, b, c]: [&Sample; 3]) {
        let (ab, ac) = (b.position - a.position, c.position - a.position);
        let (uv_ab, uv_ac) = (b.uv - a.uv, c.uv - a.uv);
        self.edges[0].set(lane, ab);
        self.edges[1].set(lane, ac);
        self.along_u.set(lane, (ab * uv_ac.y - ac * uv_ab.y) * 1f32.copysign(uv_ab.perp_dot(uv_ac)));
        self.corners.iter_mut().zip([a, b, c]).for_each(|(normals, vertex)| normals.set(lane, vertex.normal));
    }

    fn compute(&mut self) {
        dispatch!(Level::new(), simd => for first in (0..BATCH).step_by(16) {
            self.compute_lanes(simd, first);
        });
    }

    #[inline(always)]
    fn compute_lanes<S: Simd>(&mut self, simd: S, first: usize) {
        let (ab, ac) = (self.edges[0].load(simd, first), self.edges[1].load(simd, first));
        let along_u = self.along_u.load(simd, first);
        // At unit size, squares neither overflow nor vanish.
        let scale = 1.0 / size(ab).max(size(ac));
        let (ab, ac, along_u) = (times(ab, scale), times(ac, scale), times(along_u, 1.0 / size(along_u)));
        let (bc, ba) = (minus(ac, ab), [-ab[0], -ab[1], -ab[2]]);
        let area = minus([ab[1] * ac[2], ab[2] * ac[0], ab[0] * ac[1]], [ab[2] * ac[1], ab[0] * ac[2], ab[1] * ac[0]]);
        for (corner, (from, to)) in self.corners.iter_mut().zip([(ab, ac), (ba, bc), (ac, bc)]) {
            // The tangent and the angle are both taken in the plane of the vertex's normal.
            let normal = corner.load(simd, first);
            let tangent = minus(along_u, times(normal, dot(normal, along_u)));
            let (sine, cosine) = (dot(normal, area).abs(), dot(from, to) - dot(normal, from) * dot(normal, to));
            let weight = angle(sine, cosine) / dot(tangent, tangent).sqrt();
            let is_sound = weight.simd_lt(f32::INFINITY);
            for (share, lanes) in times(tangent, weight).into_iter().zip(&mut corner.0) {
                is_sound.select(share, f32x16::splat(simd, 0.0)).store_slice(&mut lanes[first..first + 16]);
            }
        }
    }
}

type Vectors<S> = [f32x16<S>; 3];

#[inline(always)]
fn size<S: Simd>([x, y, z]: Vectors<S>) -> f32x16<S> {
    x.abs().max(y.abs()).max(z.abs())
}

#[inline(always)]
fn times<S: Simd>([x, y, z]: Vectors<S>, factor: f32x16<S>) -> Vectors<S> {
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
fn minus<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// Each vertex's tangent and sign. All triangles at a vertex that have a side have the same.
pub(super) fn tangents(triangles: &[[u32; 3]], sides: &[i8], vertices: &[Sample]) -> Result<Vec<[f32; 4]>> {
    let mut tangents = memory::zeroed::<[f32; 4]>(vertices.len())?;
    by_shares(&mut tangents, triangles, sides, |mut sums, touching| {
        let mut ours = touching.filter(|&(_, side)| side != 0);
        let zeros = Lanes([[0.0; BATCH]; 3]);
        let (mut batch, mut members) =
            (Batch { edges: [zeros; 2], along_u: zeros, corners: [zeros; 3] }, [([0; 3], 0); BATCH]);
        loop {
            let mut filled = 0;
            for (lane, (triangle, side)) in (0..BATCH).zip(&mut ours) {
                batch.set(lane, corners_of(triangle, vertices));
                (members[lane], filled) = ((triangle, side), lane + 1);
            }
            if filled == 0 {
                break;
            }
            batch.compute();
            for (lane, &(triangle, side)) in members.iter().enumerate().take(filled) {
                for (vertex, shares) in triangle.into_iter().zip(&batch.corners) {
                    if let Some(sum) = sums.get_mut(vertex) {
                        *sum = (Vec3::from_slice(sum) + shares.get(lane)).extend(side.into()).to_array();
                    }
                }
            }
        }
        for (sum, vertex) in sums.values.iter_mut().zip(&vertices[sums.first as usize..]) {
            // Where the UVs give no direction, any that lies in the surface will do.
            let any = || vertex.normal.try_normalize().map_or(Vec3::X, |normal| normal.any_orthonormal_vector());
            let tangent = Vec3::from_slice(sum).try_normalize().unwrap_or_else(any);
            *sum = (tangent + 0.0).extend(if sum[3] < 0.0 { -1.0 } else { 1.0 }).to_array();
        }
    });
    Ok(tangents)
}
