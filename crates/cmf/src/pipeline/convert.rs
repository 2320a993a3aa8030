//! From one file to another.

use std::path::Path;

use super::load::{self, Loaded, Source, SourceInfo};
use super::save::{self, Saved};
use super::target::{Plan, Target};
use crate::base::error::Result;
use crate::gpu::{GpuMesh, VertexAttribute};
use crate::mesh::Mesh;
use crate::options::{Edits, Format, Layout, LoadOptions, Normals, SaveOptions};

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
pub fn convert<'s, 't>(
    source: impl Into<Source<'s>>,
    target: impl Into<Target<'t>>,
    load: &LoadOptions,
    save: &SaveOptions,
) -> Result<Converted> {
    convert_any(source.into(), target.into(), load, save)
}

fn convert_any(source: Source, target: Target, load: &LoadOptions, options: &SaveOptions) -> Result<Converted> {
    target.format(options)?;
    let in_place = source.path().zip(target.path()).is_some_and(|(input, output)| is_same_file(input, output));
    let (plan, model, source) = source.open(load, |opened| {
        let mut plan = Plan::new(target, opened.layout, options)?;
        plan.sync = in_place;
        let normals = if options.attributes.normals { load.edits.normals } else { Normals::AsStored };
        let edits = Edits { normals, ..load.edits.clone() };
        if opened.layout != Some(Layout::V2) || (plan.format, plan.layout) != (Format::Cmf, Layout::V2) {
            let Loaded { mesh, source } = opened.load(&edits)?;
            return Ok((plan, Model::Mesh(mesh), source));
        }
        // From version 2 to version 2, the buffers keep their formats and levels if they can.
        let (buffers, mut source) = opened.buffers()?;
        let kept = |attribute: &VertexAttribute| options.attributes.include(attribute.semantic);
        let is_whole = buffers.description.layout.attributes.iter().all(kept);
        if is_whole && edits.change_nothing() && options.quantize.is_none() && options.lods == 0 {
            return Ok((plan, Model::Buffers(buffers), source));
        }
        // Otherwise as many levels are made again.
        if plan.lods == 0 {
            plan.lods = (buffers.description.levels.len() - 1).min(16) as u8;
        }
        let mesh;
        (mesh, source.offset) = load::edited(buffers.into_mesh()?, &edits)?;
        Ok((plan, Model::Mesh(mesh), source))
    })?;
    let saved = match model {
        Model::Mesh(mesh) => save::write(mesh, plan)?,
        Model::Buffers(buffers) => save::write_buffers(buffers, plan)?,
    };
    Ok(Converted { source, saved })
}

enum Model {
    Mesh(Mesh),
    Buffers(GpuMesh),
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    b.canonicalize().is_ok_and(|b| a.canonicalize().is_ok_and(|a| a == b))
}
