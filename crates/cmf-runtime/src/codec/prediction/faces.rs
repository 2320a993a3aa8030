//! The directions that triangles give to the normals and tangents of their corners.

use std::array::from_fn;
use std::f32::consts::{FRAC_PI_4, PI};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x16};
use glam::Vec3;

use super::lanes::{self, BATCH, Vectors, cross, dot, length};
use super::{Cell, Geometry, Numbering};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::seams::POINT;

/// A direction of any length, and for a tangent a number with its sign.
pub(super) type Sum = [f32; 4];

/// A triangle counts for its area, for one, for its angle at the corner, or for area times angle.
pub(super) const WEIGHTINGS: u32 = 4;

/// `count` empty sums, and more to the end of a batch.
pub(super) fn no_sums(count: usize) -> Result<Vec<Sum>> {
    memory::zeroed(count.next_multiple_of(BATCH))
}

/// For each normal, the weighted sum of the normals of its triangles among the first `count`.
pub(super) fn normal_sums(geometry: &Geometry, normals: Numbering, weighting: u32, count: usize) -> Result<Vec<Sum>> {
    let (mut all, points, positions) = (no_sums(normals.count)?, geometry.numbering(Some(POINT)), geometry.positions);
    dispatch!(Level::new(), simd => {
        let (sums, [mut firsts, mut seconds, mut crosses]) = (&mut all[..], [[[0; 4]; BATCH]; 3]);
        let mut weights = [[1.0; BATCH]; 3];
        for batch in geometry.triangles[..count].chunks(BATCH) {
            for (at, &[a, b, c]) in (0..BATCH).zip(batch) {
                firsts[at] = lanes::difference(simd, &positions[points.of(b)], &positions[points.of(a)]);
                seconds[at] = lanes::difference(simd, &positions[points.of(c)], &positions[points.of(a)]);
            }
            let (ab, ac) = (lanes::vectors(simd, &firsts), lanes::vectors(simd, &seconds));
            let [x, y, z] = cross(ab, ac);
            lanes::store([x.bitcast(), y.bitcast(), z.bitcast(), 0.simd_into(simd)], &mut crosses);
            if weighting > 0 {
                weigh(simd, ab, ac, length([x, y, z]), weighting, &mut weights);
            }
            // One triangle at a time and in order: floats round at each addition, so the order is part
            // of the format. What a short batch computed past its end is not used.
            for (at, triangle) in (0..BATCH).zip(batch) {
                let normal = f32x4::load_array_ref(simd, bytemuck::cast_ref(&crosses[at]));
                for corner in 0..3 {
                    let sum = &mut sums[normals.of(triangle[corner])];
                    (f32x4::load_array_ref(simd, sum) + normal * weights[corner][at]).store_array(sum);
                }
            }
        }
    });
    Ok(all)
}

/// What each corner multiplies its triangle's cross product by, which is `area` long.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    ab: Vectors<S>,
    ac: Vectors<S>,
    area: f32x16<S>,
    weighting: u32,
    weights: &mut [[f32; BATCH]; 3],
) {
    let bc = [ac[0] - ab[0], ac[1] - ab[1], ac[2] - ab[2]];
    let scale = if weighting == 3 { f32x16::splat(simd, 1.0) } else { 1.0 / area };
    for (weights, cosine) in weights.iter_mut().zip([dot(ab, ac), -dot(ab, bc), dot(ac, bc)]) {
        let weight = if weighting == 1 { scale } else { angle(area, cosine) * scale };
        // With no area the weight may be infinite or not a number, which would spoil the whole sum.
        area.simd_gt(0.0).select(weight, f32x16::splat(simd, 0.0)).store_array(weights);
    }
}

/// The angle with a sine and a cosine in this proportion, by Abramowitz and Stegun's polynomial
/// 4.4.49. It is part of the format, so the codec has its own.
#[inline(always)]
fn angle<S: Simd>(sine: f32x16<S>, cosine: f32x16<S>) -> f32x16<S> {
    // The tangent of the acute angle less an eighth of a turn. It lies from -1 to 1, where the
    // polynomial holds.
    let tangent = (sine - cosine.abs()) / (sine + cosine.abs());
    let mut sum = f32x16::splat(sine.simd, 0.002_866_225_7);
    for term in
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_45, 1.0f32]
    {
        sum = sum * (tangent * tangent) + term;
    }
    let acute = tangent * sum + FRAC_PI_4;
    cosine.simd_lt(0.0).select(PI - acute, acute)
}

/// For each of `count` vertices, the sum of the directions in which U grows in its triangles.
pub(super) fn tangent_sums(geometry: &Geometry, count: usize, uvs: Numbering, cells: &[Cell]) -> Result<Vec<Sum>> {
    let (mut sums, points) = (no_sums(count)?, geometry.numbering(Some(POINT)));
    let difference =
        |to: &Cell, from: &Cell| Vec3::from([0, 1, 2].map(|lane| to[lane].wrapping_sub(from[lane]) as f32));
    for &[a, b, c] in geometry.triangles {
        let side = |to| difference(&geometry.positions[points.of(to)], &geometry.positions[points.of(a)]);
        let [to_b, to_c] = [b, c].map(|to| difference(&cells[uvs.of(to)], &cells[uvs.of(a)]).truncate());
        // Only the sign of the UVs' area matters, since the direction is then made a unit long.
        let sign = if to_b.perp_dot(to_c) < 0.0 { -1.0 } else { 1.0 };
        let along = side(b) * to_c.y - side(c) * to_b.y;
        let scale = if along.length() > 0.0 { sign / along.length() } else { 0.0 };
        let tangent = (along * scale).extend(sign).to_array();
        for vertex in [a, b, c] {
            let sum = &mut sums[vertex as usize];
            *sum = from_fn(|lane| sum[lane] + tangent[lane]);
        }
    }
    Ok(sums)
}
