//! The mesh codec, as `docs/codec.md` specifies it.
//!
//! A model is a `description` and independent blocks. A `block` goes through four stages:
//! `traversal` joins points into triangles, `seams` gives corners their vertices, `prediction`
//! guesses the values, and `entropy` codes the streams that those three make. Each stage keeps its
//! reading beside its writing, and the two share its rules.

mod attributes;
pub(crate) mod batch;
mod block;
mod budget;
pub(crate) mod clips;
mod damage;
mod decode;
mod description;
mod effort;
#[cfg(feature = "encode")]
mod encode;
mod entropy;
mod floats;
mod prediction;
mod revision;
mod seams;
pub(crate) mod tables;
#[cfg(test)]
mod testing;
mod traversal;

use budget::Budget;
use damage::{damaged, ensure};
pub(crate) use decode::{Block, decode, open};
use effort::Effort;
#[cfg(feature = "encode")]
pub(crate) use encode::{Encoded, encode};
