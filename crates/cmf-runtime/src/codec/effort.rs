//! What the level of compression means to the encoder.

/// How hard the encoder searches, from 1 to 22. The decoder never knows it.
#[derive(Clone, Copy)]
pub(super) struct Effort(pub(super) u8);

impl Effort {
    /// About how many values a choice is tried on.
    pub(super) fn samples(self) -> usize {
        128 * usize::from(self.0) * usize::from(self.0)
    }

    /// So many of `0..len`. An odd step falls in with few patterns.
    pub(super) fn sample(self, len: usize) -> impl Iterator<Item = usize> {
        (0..len).step_by(len.div_ceil(self.samples()) | 1)
    }

    /// The bits that a choice must save if it slows the decoder. That is `bits` up to the default
    /// level, and less above it, since the highest levels care for little but size.
    pub(super) fn time_price(self, bits: f32) -> f32 {
        bits * (3.0 / f32::from(self.0)).min(1.0)
    }

    /// How many earlier places are tried for a repeat.
    pub(super) fn tries(self) -> usize {
        usize::from(self.0) * usize::from(self.0)
    }
}
