//! The first stage: how triangles join their points, as a walk over the surface that grows a region
//! one triangle at a time (after Rossignac's Edgebreaker, 1999, and Gumhold and Straßer, 1998).
//!
//! The side of triangle `t` that starts at its corner `k` has the number `4 * (t + 1) + k`.

mod adjacency;
mod explore;
mod front;
#[cfg(test)]
mod tests;
mod walk;

pub(super) use explore::explore;
pub(super) use front::{NO_SIDE, NONE, Stencil};
pub(super) use walk::{SITUATIONS, Surface, Walk};
