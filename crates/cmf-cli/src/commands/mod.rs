//! A file for each thing that the commands do.

pub mod bob;
pub mod check;
pub mod convert;
mod folder;
pub mod generate;
pub mod info;
mod options;
pub mod preview;
