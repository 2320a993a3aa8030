//! Clips, as `docs/clips.md` specifies them.
//!
//! A clip's `keys` are `exact` tracks and quantised `rows`. Those are checked once, and then a [`Clip`] plays them.

mod check;
mod exact;
mod keys;
mod play;
mod rows;
mod span;
mod tracks;

pub(crate) use keys::{Keys, TrackRecord};
pub use play::{Clip, Repeat};
pub(crate) use rows::{Columns, Held, turn};
pub(crate) use span::Span;
