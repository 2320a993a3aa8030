//! A model of any format as a scene for a game.

use std::borrow::Cow;
use std::path::PathBuf;

use cmf_runtime::Scene;

use super::source::Source;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::options::{Format, Layout, LoadOptions};

/// The memory behind a [`Scene`] of a model of any format.
#[derive(Debug)]
pub struct SceneFile<'a> {
    /// The format of its source.
    pub format: Format,
    /// The layout of its source, if that is CMF.
    pub layout: Option<Layout>,
    bytes: Cow<'a, [u8]>,
    path: Option<PathBuf>,
    limits: Limits,
    threads: usize,
}

impl<'a> SceneFile<'a> {
    /// As [`load_scene`](crate::load_scene), but a version 3 file is not decoded, and one in memory is not copied.
    pub fn load(source: Source<'a>, options: &LoadOptions) -> Result<Self> {
        source.open(options, |opened| {
            let bytes = match opened.keeps_scene(&options.edits) {
                true => source.bytes(opened)?,
                false => opened.load_scene(&options.edits)?.scene.to_bytes(None)?.into(),
            };
            let (format, layout, path) = (opened.format, opened.layout, source.path().map(PathBuf::from));
            Ok(Self { format, layout, bytes, path, limits: options.limits, threads: options.threads })
        })
    }

    /// The scene, for which the bytes are validated.
    pub fn scene(&self) -> Result<Scene<'_>> {
        let scene = Scene::open_with_threads(&self.bytes, &self.limits, self.threads);
        scene.map_err(|error| self.path.iter().fold(error, Error::in_file))
    }
}
