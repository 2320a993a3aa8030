//! A file for each thing that the commands do.

pub mod bob;
pub mod check;
pub mod convert;
mod folder;
pub mod generate;
pub mod info;
pub mod preview;

use std::path::Path;

use cmf::{Axis, Format, LoadOptions};

/// The options for one file of many. `--source-up` is meant for those that declare no axes.
fn for_one_of_many(options: &LoadOptions, input: &Path, threads: usize) -> LoadOptions {
    let mut options = LoadOptions { threads, ..options.clone() };
    if options.format.or(Format::of_path(input)).is_some_and(Format::declares_axes) {
        options.edits.source_up = Axis::default();
    }
    options
}
