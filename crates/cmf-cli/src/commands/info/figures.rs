//! The figures that both reports give.

use cmf::{Inspected, Share};

/// The least and greatest corner, where the file has them.
pub(super) fn bounds(Inspected { mesh, source, .. }: &Inspected) -> [[f64; 3]; 2] {
    let (bounds, offset) = (mesh.bounds(), source.offset.unwrap_or_default());
    [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|axis| decimal(corner[axis]) + offset[axis]))
}

/// The double that prints as the float does: 0.1, not 0.10000000149011612.
pub(super) fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

pub(super) fn total(shares: &[Share]) -> u64 {
    shares.iter().map(|share| share.bytes).sum()
}

pub(super) fn bytes_per_triangle(Inspected { mesh, file_bytes, .. }: &Inspected) -> f64 {
    total(file_bytes) as f64 / mesh.triangle_count() as f64
}
