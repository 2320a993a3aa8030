//! Geometry on many values at once, with each component in a vector of its own.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x4, i32x16};

use super::Cell;

/// The values in a batch.
pub(super) const BATCH: usize = 16;

pub(super) type Batch = [Cell; BATCH];

/// X, Y and Z.
pub(super) type Vectors<S> = [f32x16<S>; 3];

/// Each lane of the cells.
#[inline(always)]
pub(super) fn columns<S: Simd>(simd: S, cells: &Batch) -> [i32x16<S>; 4] {
    let flat = cells.as_flattened();
    let (even_low, odd_low) =
        i32x16::from_slice(simd, &flat[..16]).deinterleave(i32x16::from_slice(simd, &flat[16..32]));
    let (even_high, odd_high) =
        i32x16::from_slice(simd, &flat[32..48]).deinterleave(i32x16::from_slice(simd, &flat[48..]));
    let ((x, z), (y, w)) = (even_low.deinterleave(even_high), odd_low.deinterleave(odd_high));
    [x, y, z, w]
}

/// The inverse of [`columns`].
#[inline(always)]
pub(super) fn store<S: Simd>([x, y, z, w]: [i32x16<S>; 4], cells: &mut Batch) {
    let ((even_low, even_high), (odd_low, odd_high)) = (x.interleave(z), y.interleave(w));
    let ((first, second), (third, fourth)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    let flat = cells.as_flattened_mut();
    first.store_slice(&mut flat[..16]);
    second.store_slice(&mut flat[16..32]);
    third.store_slice(&mut flat[32..48]);
    fourth.store_slice(&mut flat[48..]);
}

#[inline(always)]
pub(super) fn vectors<S: Simd>(simd: S, cells: &Batch) -> Vectors<S> {
    let [x, y, z, _] = columns(simd, cells);
    [x.to_float(), y.to_float(), z.to_float()]
}

#[inline(always)]
pub(super) fn difference<S: Simd>(simd: S, to: &Cell, from: &Cell) -> Cell {
    (i32x4::load_array_ref(simd, to) - i32x4::load_array_ref(simd, from)).to_array()
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn cross<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub(super) fn length<S: Simd>(a: Vectors<S>) -> f32x16<S> {
    dot(a, a).sqrt()
}

/// As [`round`](super::round).
#[inline(always)]
pub(super) fn round<S: Simd>(value: f32x16<S>) -> i32x16<S> {
    (value + f32x16::splat(value.simd, 0.5).copysign(value)).to_int_precise()
}
