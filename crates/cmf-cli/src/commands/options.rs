//! From flags to the library's options.

use std::path::Path;

use cmf::{Axis, Edits, Format, Layout, LoadOptions, Normals, SaveOptions};

use crate::failure::{Result, forbid};
use crate::flags::Convert;

/// The library's options, or what is wrong with the flags. `layout` is the one that CMF gets unless
/// a flag chooses, if that is known yet.
pub(super) fn for_output(
    flags: &Convert,
    format: Format,
    layout: Option<Layout>,
) -> Result<(LoadOptions, SaveOptions)> {
    let edits = flags.clips.added_to(Edits { tangents: flags.writing.tangents, ..flags.geometry.edits()? })?;
    let save = flags.writing.options(format, layout)?;
    let makes_normals = edits.normals == Normals::Recompute || edits.crease_angle.is_some();
    forbid([
        (makes_normals && !save.attributes.normals, "--recompute-normals and --crease-angle need normals; add -n"),
        (edits.flip_v && !save.attributes.uvs, "--flip-v needs UVs; add -t"),
    ])?;
    let load = flags.reading.options(edits, &flags.running);
    let save = SaveOptions { threads: load.threads, ..save };
    Ok((load, save))
}

/// The options for one file of many. `--source-up` is meant for those that declare no axes.
pub(super) fn for_one_of_many(options: &LoadOptions, input: &Path, threads: usize) -> LoadOptions {
    let mut options = LoadOptions { threads, ..options.clone() };
    if options.format.or(Format::of_path(input)).is_some_and(Format::declares_axes) {
        options.edits.source_up = Axis::default();
    }
    options
}
