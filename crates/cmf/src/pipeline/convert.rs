//! From one file to another.

use std::sync::Arc;

use cmf_runtime::scene::SceneData;
use glam::{DAffine3, DVec3};

use super::job::Job;
use super::load::{self, Loaded};
use super::protect::ensure_nothing_lost;
use super::save::{self, Saved};
use super::scene;
use super::source::{Opened, Source, SourceInfo};
use super::target::{Plan, Target};
use crate::base::error::Result;
use crate::base::output::is_same_file;
use crate::base::side_files::Reach;
use crate::formats::Orientation;
use crate::gpu::{Description, GpuMesh, Semantic};
use crate::mesh::Mesh;
use crate::options::{Attributes, Edits, Format, Layout, LoadOptions, Loss, Quantization, SaveOptions, loss};
use crate::process::quantize::grids;
use crate::process::scene::Stage;
use crate::process::transform;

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
    pub fn losses(&self) -> Vec<Loss> {
        [&self.saved.losses[..], &self.source.losses].concat()
    }

    /// The same in plain words.
    pub fn left_out(&self) -> Vec<&'static str> {
        loss::words(&self.losses())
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
    convert_in(None, source.into(), target.into(), load, save)
}

pub(super) fn convert_in(
    job: Option<&Job>,
    source: Source,
    target: Target,
    load: &LoadOptions,
    options: &SaveOptions,
) -> Result<Converted> {
    target.format(options)?;
    let in_place = source.path().zip(target.path()).is_some_and(|(input, output)| is_same_file(input, output));
    let (plan, content, mut source) = source.open_in(job, load, |opened| {
        // A pose is for baking, unless a scene is asked for.
        let is_posed = load.edits.clip.is_some() && target.format(options)? == Format::Glb;
        let mut plan = Plan::new(target, opened.layout.filter(|_| !is_posed), options)?;
        (plan.sync, plan.must_keep_all) = (in_place, in_place && job.is_some() && !options.force);
        plan.job = job;
        let edits = load.edits.for_output(options.attributes);
        if plan.keeps_scene() {
            let (content, source) = scene_of(opened, &edits, &plan)?;
            return Ok((plan, content, source));
        }
        let is_animated = edits.clip.is_some() || !edits.add_clips.is_empty();
        if is_animated || opened.layout != Some(Layout::V2) || (plan.format, plan.layout) != (Format::Cmf, Layout::V2) {
            let Loaded { mesh, mut source } = opened.load_for(&edits, !plan.holds().materials)?;
            if let (Some(offset), Orientation::Fixed) = (&mut source.offset, plan.holds().conventions) {
                let undo = transform::matrix([mesh.history.conventions, mesh.history.asked], 1.0);
                *offset = (undo * DVec3::from(*offset) + 0.0).into();
            }
            let has = Vec::from_iter(mesh.semantics().map(|(semantic, _)| semantic));
            let has_buffers = matches!(opened.layout, Some(Layout::V2 | Layout::V3));
            let more = [(options.quantize.is_some(), Loss::Precision), (has_buffers, Loss::Layout)];
            check_losses(&plan, &edits, &source, &has, more)?;
            return Ok((plan, Content::Mesh(mesh), source));
        }
        // From version 2 to version 2, the buffers keep their formats and levels if they can.
        let (buffers, mut source) = opened.buffers()?;
        let Description { layout, levels, conventions, .. } = &buffers.description;
        let edits = edits.beyond(*conventions);
        let (layout, lods) = (layout.clone(), (levels.len() - 1).min(16) as u8);
        let has = Vec::from_iter(layout.attributes.iter().map(|attribute| attribute.semantic));
        let is_quantized = layout.attributes.iter().any(|attribute| attribute.grid.is_some());
        let rounds = options.quantize.is_some_and(|asked| !is_quantized || asked != Quantization::default());
        let more = [(rounds, Loss::Precision), ((1..lods).contains(&options.lods), Loss::LevelsOfDetail)];
        check_losses(&plan, &edits, &source, &has, more)?;
        let is_whole = has.iter().all(|&semantic| options.attributes.include(semantic));
        if is_whole && opened.keeps_buffers(&edits) && !rounds && options.lods == 0 {
            return Ok((plan, Content::Buffers(buffers, opened.reach.clone()), source));
        }
        // Otherwise as many levels are made again, and the grids follow the edits.
        let mut mesh = Mesh::from_buffers(buffers)?;
        let matrix = transform::matrix(edits.conventions(mesh.conventions()), edits.scale);
        mesh.history.reach = Some(opened.reach.clone());
        (mesh, source.offset) = load::edited(mesh, &edits)?;
        if plan.lods == 0 {
            plan.lods = lods;
        }
        if is_quantized {
            let edit = DAffine3::from_mat3_translation(matrix, -DVec3::from(source.offset.unwrap_or_default()));
            let kept = &mut plan.grids.get_or_insert_default().kept;
            *kept = grids::of(&layout);
            grids::follow(kept, edit);
        }
        Ok((plan, Content::Mesh(mesh), source))
    })?;
    let saved = match content {
        Content::Mesh(mesh) => save::write(mesh, plan)?,
        Content::Buffers(buffers, reach) => save::write_buffers(buffers, &reach, plan)?,
        Content::Stage(stage, reach) => scene::write(stage, Some(&reach), plan)?,
        Content::Scene(data, reach) => scene::write_data(data, Saved::default(), Some(&reach), plan)?,
    };
    source.side_files.extend_from_slice(&saved.image_files);
    Ok(Converted { source, saved })
}

/// The source for an output that keeps its scene. From version 3 to version 3, the buffers keep their
/// formats and levels if they can.
fn scene_of(opened: &Opened, edits: &Edits, plan: &Plan) -> Result<(Content, SourceInfo)> {
    let (options, reach) = (plan.options, opened.reach.clone());
    let asks_nothing = options.lods == 0 && options.influences.is_none() && options.clip_error.is_none();
    if opened.layout == Some(Layout::V3)
        && plan.format == Format::Cmf
        && asks_nothing
        && options.attributes == Attributes::ALL
    {
        let (data, source) = opened.scene_data()?;
        let is_quantized = data.geometries.iter().any(|own| !grids::of(&own.buffers.description.layout).is_empty());
        let rounds = options.quantize.is_some_and(|asked| !is_quantized || asked != Quantization::default());
        if !rounds && edits.clone().beyond(data.conventions).change_nothing() {
            ensure_nothing_lost(source.losses.iter().copied().filter(|_| plan.must_keep_all))?;
            return Ok((Content::Scene(data, reach), source));
        }
    }
    let (stage, mut source) = opened.staged(edits)?;
    if let (Some(offset), Orientation::Fixed) = (&mut source.offset, plan.holds().conventions) {
        *offset = (transform::matrix([stage.data.conventions, stage.asked], 1.0) * DVec3::from(*offset) + 0.0).into();
    }
    if stage.lods > 0 && plan.format != Format::Cmf {
        source.losses.push(Loss::LevelsOfDetail);
        source.left_out = loss::words(&source.losses);
    }
    let mut has =
        Vec::from_iter(stage.pieces.iter().flat_map(|piece| piece.mesh.semantics()).map(|(semantic, _)| semantic));
    has.sort_unstable();
    has.dedup();
    let rounds = options.influences.is_some()
        || options.clip_error.is_some()
        || options.quantize.is_some_and(|asked| !stage.has_grids() || asked != Quantization::default());
    let more = [(rounds, Loss::Precision), ((1..stage.lods).contains(&options.lods), Loss::LevelsOfDetail)];
    check_losses(plan, edits, &source, &has, more).map(|()| (Content::Stage(stage, reach), source))
}

/// Fails if the output must keep all that the source `has`, and is known by now not to.
fn check_losses(
    plan: &Plan,
    edits: &Edits,
    source: &SourceInfo,
    has: &[Semantic],
    more: [(bool, Loss); 2],
) -> Result<()> {
    let omitted = has
        .iter()
        .filter(|&&semantic| !plan.options.attributes.include(semantic))
        .map(|&semantic| Loss::Attribute(semantic));
    let is_edited = !Edits { tangents: false, ..edits.clone() }.change_nothing();
    let others =
        more.into_iter().chain([(is_edited, Loss::OriginalGeometry)]).filter_map(|(lost, what)| lost.then_some(what));
    ensure_nothing_lost(others.chain(omitted).chain(source.losses.iter().copied()).filter(|_| plan.must_keep_all))
}

enum Content {
    Mesh(Mesh),
    Buffers(GpuMesh, Arc<Reach>),
    Stage(Stage, Arc<Reach>),
    Scene(SceneData, Arc<Reach>),
}
