//! What a writer works out by playing a clip: its bounds, and quantised keys that keep every vertex near its place.
//!
//! A `stage` is what all of a scene's clips share, and a `rig` is the part of it that one clip moves. To quantise,
//! `plan` says what becomes of each track, `round` chooses the cells of each row, in which `aim` makes each joint
//! make up for those above it, and `gauge` measures the result on a `cloud` of the real vertices.

mod aim;
mod bounds;
mod cloud;
mod gauge;
mod plan;
mod quantize;
mod rig;
mod round;
mod stage;

pub(crate) use bounds::bounds;
pub(crate) use quantize::quantize;
