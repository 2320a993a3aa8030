//! The calls that write what a program has in memory.

use std::io::Write;
use std::path::Path;

use cmf_runtime::message;
use cmf_runtime::scene::{GeometryData, SceneData};

use super::save::{self, Saved};
use super::source::animate;
use super::target::{Plan, Target};
use super::{scene, stage};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::parallel;
use crate::base::side_files::Reach;
use crate::formats::Context;
use crate::mesh::Mesh;
use crate::model::{Model, Tally};
use crate::options::setting::SCENE;
use crate::options::{Layout, LoadOptions, SaveOptions};
use crate::process::buffers::{self, Steps};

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

/// Writes a program's own scene as version 3 or GLB, with all that [`convert`](crate::convert) does for a
/// file's. Its images' paths start from [`LoadOptions::asset_root`], or else from the output's folder.
pub fn save_scene<'t>(
    mut scene: SceneData,
    target: impl Into<Target<'t>>,
    load: &LoadOptions,
    save: &SaveOptions,
) -> Result<Saved> {
    let plan = Plan::new(target.into(), Some(Layout::V3), save)?;
    if !plan.keeps_scene() {
        return Err(Error::options(message!["a scene needs a .glb output, or a .cmf with ", SCENE]));
    }
    load.edits.validate()?;
    let mut context = Context::default();
    let stage = parallel::with_threads(load.threads, || {
        scene.validate()?;
        let images = std::mem::take(&mut scene.images);
        let mut model = Model::of_scene(scene, Tally::new(true), &load.limits)?;
        animate(&mut model, load, &mut context)?;
        let (mut stage, _) = stage::staged(model, &load.edits.for_output(save.attributes), &load.limits)?;
        stage.data.images = images;
        Ok::<_, Error>(stage)
    })?;
    let reach = (load.asset_root.is_some() || load.resolver.is_some()).then(|| Reach {
        roots: Vec::from_iter(load.asset_root.clone()),
        resolver: load.resolver.clone(),
        limits: load.limits,
        ..Reach::default()
    });
    let saved = scene::write(stage, reach.as_ref(), plan)?;
    Ok(Saved { notes: [context.notes, saved.notes].concat(), ..saved })
}
