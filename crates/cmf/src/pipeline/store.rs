//! The calls that write what a program has in memory.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmf_runtime::scene::{GeometryData, SceneData};

use super::load::edited;
use super::save::{self, Saved};
use super::source::{animate, bake_in};
use super::target::{Plan, Target};
use super::{scene, stage};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::parallel;
use crate::base::side_files::Reach;
use crate::formats::Context;
use crate::mesh::Mesh;
use crate::model::{Model, Tally};
use crate::options::{Layout, LoadOptions, SaveOptions, loss};
use crate::process::buffers::{self, Steps};
use crate::process::scene::given::{self, Deformation};
use crate::process::select::Selection;

/// Writes a mesh to a file. If that fails, a file that was there stays as it was.
pub fn save(mesh: &Mesh, path: impl AsRef<Path>, options: &SaveOptions) -> Result<Saved> {
    write(mesh.try_clone()?, Plan::new(Target::from(&path), None, options)?)
}

/// Writes a mesh to a writer, in large pieces. An OBJ written this way has no material library.
pub fn save_to(mesh: &Mesh, mut writer: impl Write + Send, options: &SaveOptions) -> Result<Saved> {
    write(mesh.try_clone()?, Plan::new(Target::Writer(&mut writer), None, options)?)
}

fn write(mesh: Mesh, plan: Plan) -> Result<Saved> {
    if !plan.keeps_scene() {
        return save::write(mesh, plan);
    }
    let (reach, limits) = (mesh.history.reach.clone(), Limits { triangles: u64::MAX, ..Limits::default() });
    scene::write(
        parallel::with_threads(plan.options.threads, || stage::of_mesh(mesh, &limits))?,
        reach.as_deref(),
        plan,
    )
}

/// A mesh as a geometry for a [`SceneData`], with its parts in their order.
pub fn geometry(mesh: &Mesh, threads: usize) -> Result<GeometryData> {
    parallel::with_threads(threads, || Ok(buffers::build(mesh, Steps::default())?.buffers.into()))
}

/// The same for a mesh that a skin or morph targets bend.
pub fn deformed_geometry(mesh: &Mesh, deformation: &Deformation, threads: usize) -> Result<GeometryData> {
    parallel::with_threads(threads, || given::geometry(mesh.try_clone()?, deformation))
}

/// Writes a program's own scene, with all that [`convert`](crate::convert) does for a version 3 file: it stays a
/// scene in CMF and GLB, and any other format or layout gets it baked. Its images' paths start from
/// [`LoadOptions::asset_root`], or else from the output's folder.
pub fn save_scene<'t>(
    scene: SceneData,
    target: impl Into<Target<'t>>,
    load: &LoadOptions,
    save: &SaveOptions,
) -> Result<Saved> {
    save_scene_with_folders(scene, Vec::from_iter(load.asset_root.clone()), target, load, save)
}

/// The same, with the images' `folders` as for [`Mesh::with_image_folders`].
pub fn save_scene_with_folders<'t>(
    mut scene: SceneData,
    folders: Vec<PathBuf>,
    target: impl Into<Target<'t>>,
    load: &LoadOptions,
    save: &SaveOptions,
) -> Result<Saved> {
    let plan = Plan::new(target.into(), Some(Layout::V3), save)?;
    let (edits, limits) = (&load.edits.for_output(save.attributes), &load.limits);
    edits.validate()?;
    let reach = (!folders.is_empty() || load.resolver.is_some()).then(|| Reach {
        roots: folders,
        resolver: load.resolver.clone(),
        limits: *limits,
        ..Reach::default()
    });
    let mut context = Context { limits: *limits, ..Context::default() };
    let saved = parallel::with_threads(load.threads, || {
        scene.validate()?;
        let images = std::mem::take(&mut scene.images);
        let mut model = Model::of_scene(scene, Tally::new(plan.keeps_scene()), limits)?;
        animate(&mut model, load, &mut context)?;
        if plan.keeps_scene() {
            let (mut stage, _) = stage::staged(model, edits, limits)?;
            stage.data.images = images;
            return scene::write(stage, reach.as_ref(), plan);
        }
        let mut mesh = bake_in(model, &Selection::new(edits), &mut context)?.mesh;
        (mesh.images, mesh.history.reach) = (images, reach.map(Arc::new));
        save::write(edited(mesh, edits)?.0, plan)
    })?;
    saved.losses.iter().for_each(|&loss| context.leave_out(loss));
    let Context { losses, notes, .. } = context;
    Ok(Saved { left_out: loss::words(&losses), losses, notes: [notes, saved.notes].concat(), ..saved })
}
