//! What a writer works out by playing a clip: its bounds, and quantised keys that keep every vertex near its place.
//!
//! A `stage` is what all of a scene's clips share, and a `rig` is the part of it that one clip moves.

mod bounds;
mod rig;
mod stage;

pub(crate) use bounds::bounds;
