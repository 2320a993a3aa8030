//! Arithmetic on eight vectors or quaternions at once, one in each lane.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u8x32};

use crate::scene::Matrix;

pub(crate) const LANES: usize = 8;

/// Each X, each Y and each Z.
pub(crate) type Points = [[f32; LANES]; 3];
/// The same in registers.
pub(crate) type Vectors<S> = [f32x8<S>; 3];
/// The same, and then each W.
pub(crate) type Quaternions<S> = [f32x8<S>; 4];

#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, floats: &[[f32; LANES]; N]) -> [f32x8<S>; N] {
    let mut all = [f32x8::splat(simd, 0.0); N];
    for (lanes, floats) in all.iter_mut().zip(floats) {
        *lanes = f32x8::load_array_ref(simd, floats);
    }
    all
}

/// The float at one place of each half of the lanes, all across that half.
#[inline(always)]
pub(crate) fn across<S: Simd>(halves: f32x8<S>, place: u8) -> f32x8<S> {
    halves.swizzle_dyn_within_blocks(u8x32::from_fn(halves.simd, |byte| 4 * place + byte as u8 % 4))
}

// The portable operations do this in twice the instructions.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn zipped_avx2(avx2: Avx2, a: [f32; LANES], b: [f32; LANES]) -> [[f32; LANES]; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let [a, b] = [bytemuck::cast(a), bytemuck::cast(b)];
        bytemuck::cast([_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)])
    }
);

/// Interleaves the floats within each half of the lanes.
#[inline(always)]
fn zipped<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return load(a.simd, &zipped_avx2(avx2, a.to_array(), b.to_array()));
    }
    let ((a, far_a), (b, far_b)) = (a.split(), b.split());
    [a.zip_low(b).combine(far_a.zip_low(far_b)), a.zip_high(b).combine(far_a.zip_high(far_b))]
}

/// Swaps rows and columns within each half of the lanes.
#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([a, c], [b, d]) = (zipped(a, c), zipped(b, d));
    let ([a, b], [c, d]) = (zipped(a, b), zipped(c, d));
    [a, b, c, d]
}

/// From four floats for each lane to a vector for each of the four.
#[inline(always)]
pub(crate) fn gather<'a, S: Simd>(simd: S, four: impl Fn(usize) -> &'a [f32; 4]) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (lane, pair) in pairs.iter_mut().enumerate() {
        *pair = f32x4::load_array_ref(simd, four(lane)).combine(f32x4::load_array_ref(simd, four(lane + 4)));
    }
    transposed(pairs)
}

/// The opposite of [`gather`].
#[inline(always)]
pub(crate) fn apart<S: Simd>(vectors: [f32x8<S>; 4]) -> [f32x4<S>; LANES] {
    let [a, b, c, d] = transposed(vectors);
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    [a.0, b.0, c.0, d.0, a.1, b.1, c.1, d.1]
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: Quaternions<S>, b: Quaternions<S>) -> f32x8<S> {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
pub(crate) fn mix<S: Simd>(a: Quaternions<S>, of_a: f32x8<S>, b: Quaternions<S>, of_b: f32x8<S>) -> Quaternions<S> {
    [a[0] * of_a + b[0] * of_b, a[1] * of_a + b[1] * of_b, a[2] * of_a + b[2] * of_b, a[3] * of_a + b[3] * of_b]
}

/// A quaternion of no length gives no turn.
#[inline(always)]
pub(crate) fn normalized<S: Simd>(raw: Quaternions<S>) -> Quaternions<S> {
    let length = dot(raw, raw).sqrt();
    let (is_sound, one) = (length.simd_gt(1e-18), f32x8::splat(length.simd, 1.0));
    let scale = is_sound.select(one / length, f32x8::splat(length.simd, 0.0));
    [raw[0] * scale, raw[1] * scale, raw[2] * scale, is_sound.select(raw[3] * scale, one)]
}

/// The turn `b`, and then `a`.
#[inline(always)]
pub(crate) fn product<S: Simd>([x, y, z, w]: Quaternions<S>, b: Quaternions<S>) -> Quaternions<S> {
    [
        (w * b[0] + x * b[3]) + (y * b[2] - z * b[1]),
        (w * b[1] + y * b[3]) + (z * b[0] - x * b[2]),
        (w * b[2] + z * b[3]) + (x * b[1] - y * b[0]),
        (w * b[3] - x * b[0]) - (y * b[1] + z * b[2]),
    ]
}

/// Points that an affine matrix has moved.
#[inline(always)]
pub(crate) fn moved<S: Simd>(matrix: &Matrix, [x, y, z]: Vectors<S>) -> Vectors<S> {
    let m = matrix;
    [
        (x * m[0] + y * m[4]) + (z * m[8] + m[12]),
        (x * m[1] + y * m[5]) + (z * m[9] + m[13]),
        (x * m[2] + y * m[6]) + (z * m[10] + m[14]),
    ]
}

/// The weight that one end of an arc has in a point along it, which is `sin(share * angle) / sin(angle)`, as a
/// series in one less the angle's cosine (Eberly, "A Fast and Accurate Algorithm for Computing SLERP"). It is
/// good to 1e-6 between rotations up to a right angle apart.
#[derive(Clone, Copy)]
pub(crate) struct ArcWeight<S: Simd>([f32x8<S>; 5]);

impl<S: Simd> ArcWeight<S> {
    #[inline(always)]
    pub(crate) fn new(share: f32x8<S>) -> Self {
        // The last term is raised to stand for those that are left out.
        const FACTORS: [[f32; 2]; 4] = [[1.0, -1.0 / 3.0], [4.0, -0.1], [9.0, -1.0 / 21.0], [16.0, -1.145 / 36.0]];
        let mut terms = [share; 5];
        for (term, [square, factor]) in FACTORS.into_iter().enumerate() {
            terms[term + 1] = terms[term] * ((share * share - square) * factor);
        }
        Self(terms)
    }

    #[inline(always)]
    pub(crate) fn at(&self, versine: f32x8<S>) -> f32x8<S> {
        let ([a, b, c, d, e], square) = (self.0, versine * versine);
        (a + b * versine) + square * ((c + d * versine) + e * square)
    }
}

/// The rotations that are `share` of the way along the shorter arcs between any unit quaternions.
#[inline(always)]
pub(crate) fn slerp<S: Simd>(from: Quaternions<S>, to: Quaternions<S>, share: f32x8<S>) -> Quaternions<S> {
    // Half of an arc is short enough for the series. It runs from the nearer end to the middle.
    let one = f32x8::splat(share.simd, 1.0);
    let (sign, is_early, zero) = (one.copysign(dot(from, to)), share.simd_lt(0.5), f32x8::splat(share.simd, 0.0));
    let middle = normalized(mix(from, one, to, sign));
    let end = mix(from, is_early.select(one, zero), to, is_early.select(zero, sign));
    let (share, versine) = (share.min(one - share) * 2.0, one - dot(end, middle));
    mix(end, ArcWeight::new(one - share).at(versine), middle, ArcWeight::new(share).at(versine))
}
