//! From a file, a mesh or a program's own scene to a stage.

use std::sync::Arc;

use cmf_runtime::Image;
use cmf_runtime::scene::SceneData;
use glam::DVec3;

use super::load::{Loaded, complete};
use super::source::{Opened, Source, SourceInfo};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::formats::Purpose;
use crate::mesh::{Draft, Mesh};
use crate::model::Model;
use crate::options::{Edits, Layout, LoadOptions, Normals};
use crate::process::scene::build::{self, SceneSteps};
use crate::process::scene::gather::{self, Completion};
use crate::process::scene::{Stage, center, prune, reorient, split};
use crate::process::select::Selection;
use crate::process::transform;

/// A scene, and what was learnt of its file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoadedScene {
    /// The scene.
    pub scene: SceneData,
    /// Its file.
    pub source: SourceInfo,
}

/// Reads a model of any format as a scene. That of a version 3 file comes as it is, quantised or not and
/// with its levels of detail, unless the options edit it. Otherwise its vertices are floats.
pub fn load_scene<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<LoadedScene> {
    source.into().open(options, |opened| opened.load_scene(&options.edits))
}

impl Opened<'_> {
    /// Whether the file's own scene is the result.
    pub(super) fn keeps_scene(&self, edits: &Edits) -> bool {
        self.layout == Some(Layout::V3) && edits.change_nothing()
    }

    pub(crate) fn load_scene(&self, edits: &Edits) -> Result<LoadedScene> {
        if self.keeps_scene(edits) {
            return self.scene_data().map(|(scene, source)| LoadedScene { scene, source });
        }
        let (stage, source) = self.staged(edits)?;
        Ok(LoadedScene { scene: build::build(stage, SceneSteps::default())?.0, source })
    }

    pub(super) fn staged(&self, edits: &Edits) -> Result<(Stage, SourceInfo)> {
        if !self.format.declares_axes() && !matches!(self.layout, Some(Layout::V2 | Layout::V3)) {
            let Loaded { mesh, source } = self.load(edits)?;
            return Ok((of_mesh(mesh, &self.options.limits)?, source));
        }
        self.check_axes(edits)?;
        let ((stage, offset), source) = self.with_context(DVec3::ZERO, |context| {
            context.purpose = Purpose::Scene;
            let (mut stage, offset) = staged(self.model(context)?, edits, &context.limits)?;
            stage.data.images = std::mem::take(&mut context.images);
            Ok((stage, offset))
        })?;
        Ok((stage, SourceInfo { offset, ..source }))
    }
}

/// A node for each name among the parts of a mesh that has had its edits.
pub(super) fn of_mesh(mut mesh: Mesh, limits: &Limits) -> Result<Stage> {
    let (images, history) = (std::mem::take(&mut mesh.images), mesh.history.clone());
    let model = Model { conventions: history.conventions, ..Draft::from(mesh).into() };
    unedited(model, images, limits).map(|stage| Stage { asked: history.asked, ..stage })
}

pub(super) fn unedited(model: Model, images: Vec<Arc<Image<'static>>>, limits: &Limits) -> Result<Stage> {
    let (mut stage, _) =
        staged(model, &Edits { normals: Normals::AsStored, keep_uvs: true, ..Edits::default() }, limits)?;
    stage.data.images = images;
    Ok(stage)
}

/// Also returns the offset that undoes centring. The stage has no images yet.
pub(super) fn staged(mut model: Model, edits: &Edits, limits: &Limits) -> Result<(Stage, Option<[f64; 3]>)> {
    split::into_objects(&mut model)?;
    prune::keep(&mut model, &Selection::new(edits))?;
    let middle =
        if edits.center { Some(center::center(&mut model)?) } else { center::check_rounding(&model).map(|()| None)? };

    let with_uvs = Edits { only: Vec::new(), exclude: Vec::new(), ..edits.clone() };
    // A collision box has no use for the tangents that are asked of the meshes beside it.
    let has_uvs = model.shapes.iter().any(|shape| shape.mesh.uvs().is_some());
    let without = Edits { tangents: edits.tangents && !has_uvs, ..with_uvs.clone() };
    let complete = &|draft: Draft| {
        let edits = if draft.mesh.uvs().is_some() { &with_uvs } else { &without };
        complete(draft, edits)
    };
    let conventions = edits.conventions(model.conventions);
    let completion = Completion { complete, renews_normals: edits.normals == Normals::Recompute };
    let mut stage = gather::gather(model, completion, limits)?;
    reorient::stage(&mut stage, conventions, edits.scale)?;
    [_, stage.asked] = edits.conventions(stage.asked);
    Ok((stage, middle.map(|middle| (transform::matrix(conventions, edits.scale) * middle + 0.0).to_array())))
}
