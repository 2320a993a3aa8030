//! A clip as a row of baked meshes.

use std::sync::Arc;

use cmf_runtime::scene::SceneData;
use glam::DVec3;

use super::source::{Source, SourceInfo};
use super::stage::LoadedScene;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::parallel;
use crate::base::side_files::Reach;
use crate::mesh::Mesh;
use crate::model::{Model, Tally};
use crate::options::{Edits, LoadOptions};
use crate::process::bake::bake;
use crate::process::scene::clips;

/// A model with one of its clips, which bakes at any time without being read again.
#[derive(Debug)]
pub struct Frames {
    /// Its file.
    pub source: SourceInfo,
    /// It has only that clip.
    scene: SceneData,
    reach: Arc<Reach>,
    limits: Limits,
    threads: usize,
}

impl Frames {
    /// Reads a model for the clip that has this name, or else this number.
    pub fn load<'a>(source: impl Into<Source<'a>>, clip: &str, options: &LoadOptions) -> Result<Self> {
        let options =
            &LoadOptions { edits: Edits { clip: None, time: 0.0, ..options.edits.clone() }, ..options.clone() };
        source.into().open(options, |opened| {
            let LoadedScene { mut scene, source } = opened.load_scene(&options.edits)?;
            scene.clips = vec![clips::find(&scene.clips, clip)?.clone()];
            if scene.geometries.is_empty() {
                return Err(Error::invalid("no triangles: the scene has no mesh with faces"));
            }
            Ok(Self { source, scene, reach: opened.reach.clone(), limits: options.limits, threads: options.threads })
        })
    }

    /// The clip's length in seconds.
    pub fn duration(&self) -> f64 {
        self.scene.clips[0].duration.into()
    }

    /// The model so many seconds into the clip.
    pub fn at(&self, time: f64) -> Result<Mesh> {
        parallel::with_threads(self.threads, || {
            let mut model = Model::of_scene(self.scene.clone(), Tally::new(false), &self.limits)?;
            clips::pose(&mut model, &self.scene.clips[0].name, time)?;
            let mut mesh = bake(model, DVec3::ZERO, &Default::default(), &self.limits)?.0.mesh;
            (mesh.images, mesh.history.reach) = (self.scene.images.clone(), Some(self.reach.clone()));
            let edits = Edits { keep_uvs: true, ..Edits::default() };
            super::load::complete(mesh.into(), &edits)
        })
    }
}
