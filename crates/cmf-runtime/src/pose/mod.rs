//! Poses: the ten floats of each node's transform, and then each morph weight.
//!
//! Nothing here fuses a multiplication with an addition, so every processor gives the same bits.

mod blend;
pub(crate) mod lanes;
mod matrices;
mod rest;

pub(crate) use blend::blend_transforms;
pub(crate) use matrices::{order, skin_matrices, world_matrices};
pub(crate) use rest::{ROTATION, Rest, SCALE, TRANSFORM, motion_of};
