//! The weights by which a new point is predicted, as fixed-point numbers.

/// The weights of a stencil's points after the first, which gets what is left of [`ONE`].
pub(super) type Weights = [i32; 4];

pub(super) const SHIFT: u32 = 6;
pub(super) const ONE: i32 = 1 << SHIFT;

/// The triangle behind the gate, turned about the gate's middle.
pub(super) const PARALLELOGRAM: Weights = [ONE, ONE, 0, 0];
