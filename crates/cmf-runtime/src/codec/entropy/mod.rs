//! The last stage: streams of bytes or numbers become bits.
//!
//! A stream's length is known to its reader, and it consists of tuples of `lanes` items.

mod ans;
mod bits;
mod context;
mod cost;
pub(super) mod fixed;
mod plain;
mod repeats;
mod streams;
#[cfg(test)]
mod tests;

pub(super) use bits::{Reader, Writer, class, unzigzag, zigzag};
pub(super) use cost::{bits_for, log2};
