//! From one file to another.

use std::path::Path;

use super::load::{Loaded, Source, SourceInfo};
use super::save::{self, Saved};
use super::target::{Plan, Target};
use crate::base::error::Result;
use crate::options::{Edits, LoadOptions, Normals, SaveOptions};

/// What a conversion read and wrote.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Converted {
    /// The input.
    pub source: SourceInfo,
    /// The output.
    pub saved: Saved,
}

impl Converted {
    /// Everything that the input has and the output lacks, unless the options left it out.
    pub fn left_out(&self) -> Vec<&'static str> {
        [&self.saved.left_out[..], &self.source.left_out].concat()
    }
}

/// Reads a model and writes it, skipping the work that the output does not need.
///
/// ```no_run
/// cmf::convert("ship.fbx", "ship.cmf", &Default::default(), &cmf::SaveOptions::packed())?;
/// # Ok::<(), cmf::Error>(())
/// ```
pub fn convert<'a>(
    source: impl Into<Source<'a>>,
    target: impl Into<Target<'a>>,
    load: &LoadOptions,
    save: &SaveOptions,
) -> Result<Converted> {
    convert_any(source.into(), target.into(), load, save)
}

fn convert_any(source: Source, target: Target, load: &LoadOptions, options: &SaveOptions) -> Result<Converted> {
    target.format(options)?;
    let in_place = source.path().zip(target.path()).is_some_and(|(input, output)| is_same_file(input, output));
    let (plan, Loaded { mesh, source }) = source.open(load, |opened| {
        let mut plan = Plan::new(target, opened.layout, options)?;
        plan.sync = in_place;
        let normals = if options.attributes.normals { load.edits.normals } else { Normals::AsStored };
        Ok((plan, opened.load(&Edits { normals, ..load.edits.clone() })?))
    })?;
    Ok(Converted { source, saved: save::write(mesh, plan)? })
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    b.canonicalize().is_ok_and(|b| a.canonicalize().is_ok_and(|a| a == b))
}
