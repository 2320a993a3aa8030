//! The figures that both reports give.

use cmf::Share;

/// The double that prints as the float does: 0.1, not 0.10000000149011612.
pub(super) fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

pub(super) fn total(shares: &[Share]) -> u64 {
    shares.iter().map(|share| share.bytes).sum()
}
