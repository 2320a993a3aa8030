//! Materials' images: finding them, and getting them to where an output needs them.
//!
//! An image is only decoded if an output cannot hold it as it is, the options ask for another, or a file
//! leaves its meaning open.

#[cfg(feature = "images")]
mod blocks;
mod carry;
mod conform;
mod copies;
mod doubts;
mod kind;
mod levels;
mod merge;
mod paths;
mod pixels;
mod remake;
mod resample;
mod shelf;
mod store;

pub(crate) use carry::{Destination, Shipment, carry};
pub(crate) use conform::is_usable;
pub(crate) use copies::Copies;
pub(crate) use doubts::{Doubt, settle_doubts};
pub use kind::media_type;
pub use levels::level_bytes;
pub(crate) use paths::{missing, settle_paths};
#[cfg(feature = "preview")]
pub(crate) use pixels::Pixels;
#[cfg(feature = "preview")]
pub(crate) use resample::Meaning;
pub(crate) use store::Store;
