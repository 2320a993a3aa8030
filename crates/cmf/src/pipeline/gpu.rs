//! A model of any format as buffers for a GPU.

use std::borrow::Cow;
use std::path::PathBuf;

use cmf_runtime::View;

use super::source::{Opened, Source};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::gpu::GpuMesh;
use crate::options::{Edits, Format, Layout, LoadOptions};
use crate::process::buffers::{self, Steps};

/// Reads a model of any format into buffers for a GPU. Those of a version 2 file come as they are,
/// quantised or not and with their levels of detail, unless the options edit the model.
pub fn load_gpu<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<GpuMesh> {
    let edits = &options.edits;
    source.into().open(options, |opened| {
        if opened.keeps_buffers(edits) { Ok(opened.buffers()?.0) } else { built(opened, edits) }
    })
}

fn built(opened: &Opened, edits: &Edits) -> Result<GpuMesh> {
    Ok(buffers::build(&opened.load(edits)?.mesh, Steps::default())?.buffers)
}

/// The memory behind a [`View`] of a model of any format.
#[derive(Debug)]
pub struct Viewable<'a> {
    /// The format of its file.
    pub format: Format,
    /// The layout of its file, if that is CMF.
    pub layout: Option<Layout>,
    content: Content<'a>,
    path: Option<PathBuf>,
    limits: Limits,
    threads: usize,
}

#[derive(Debug)]
enum Content<'a> {
    File(Cow<'a, [u8]>),
    /// With the indices in 16 bits, if that is their size.
    Built(Box<GpuMesh>, Option<Vec<u16>>),
}

impl<'a> Viewable<'a> {
    /// As [`load_gpu`], but a version 2 file is not decoded, and one in memory is not copied.
    pub fn load(source: Source<'a>, options: &LoadOptions) -> Result<Self> {
        source.open(options, |opened| {
            let content = if opened.keeps_buffers(&options.edits) {
                Content::File(source.bytes(opened)?)
            } else {
                let mesh = built(opened, &options.edits)?;
                let narrow = mesh.narrow_indices()?;
                Content::Built(Box::new(mesh), narrow)
            };
            let (format, layout, path) = (opened.format, opened.layout, source.path().map(PathBuf::from));
            Ok(Self { format, layout, content, path, limits: options.limits, threads: options.threads })
        })
    }

    /// The view, for which a version 2 file is validated.
    pub fn view(&self) -> Result<View<'_>> {
        let view = match &self.content {
            Content::File(bytes) => View::open_with_threads(bytes, &self.limits, self.threads),
            Content::Built(mesh, narrow) => {
                let indices = narrow.as_deref().map_or(bytemuck::cast_slice(mesh.indices()), bytemuck::cast_slice);
                View::of_mesh(mesh, indices, self.threads)
            }
        };
        view.map_err(|error| self.path.iter().fold(error, Error::in_file))
    }
}
