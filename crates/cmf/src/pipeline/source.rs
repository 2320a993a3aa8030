//! An input, from its opening to the mesh that it bakes to.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmf_runtime::scene::SceneData;
use glam::DVec3;

use super::job::Job;
use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::output::folder_of;
use crate::base::side_files::{Reach, SideFiles};
use crate::base::{memory, parallel};
use crate::formats::{self, Context, Purpose, v2, v3};
use crate::gpu::GpuMesh;
use crate::images::{self, Store};
use crate::mesh::{Draft, Mesh};
use crate::model::Model;
use crate::options::{Edits, Format, Layout, LoadOptions, Loss, loss};
use crate::process::bake::{self, bake};
use crate::process::scene::clips;
use crate::process::select::Selection;
use crate::process::{normals, uvs};

/// Where a model comes from.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// A file.
    Path(&'a Path),
    /// A file's bytes.
    Bytes(&'a [u8]),
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Source<'a> {
    fn from(path: &'a P) -> Self {
        Self::Path(path.as_ref())
    }
}

/// What reading a file found out, besides the mesh.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SourceInfo {
    /// The file's format.
    pub format: Format,
    /// Its layout, if it is CMF.
    pub layout: Option<Layout>,
    /// Its size.
    pub bytes: u64,
    /// The side files that were read. After converting, also the image files that the output depends on.
    pub side_files: Vec<PathBuf>,
    /// What it has that a mesh does not hold.
    pub losses: Vec<Loss>,
    /// The same in plain words, such as "animation".
    pub left_out: Vec<&'static str>,
    /// What the user should hear of, such as a missing material library. Safe to print.
    pub notes: Vec<String>,
    /// With [`Edits::center`], what to add to each position to put the model back.
    pub offset: Option<[f64; 3]>,
}

impl<'a> Source<'a> {
    pub(crate) fn path(self) -> Option<&'a Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Bytes(_) => None,
        }
    }

    /// All of it, once it is `opened`. What is in memory is not copied.
    pub(super) fn bytes(self, opened: &Opened) -> Result<Cow<'a, [u8]>> {
        Ok(match (self, opened.input.whole()?) {
            (Self::Bytes(bytes), _) => bytes.into(),
            (_, Cow::Borrowed(small)) => memory::copied(small)?.into(),
            (_, Cow::Owned(bytes)) => bytes.into(),
        })
    }

    /// Opens the source for `work`, whose errors then name it.
    pub(crate) fn open<R>(self, options: &LoadOptions, work: impl FnOnce(&Opened) -> Result<R>) -> Result<R> {
        self.open_in(None, options, work)
    }

    /// The same in a job, whose input folder is one more asset root.
    pub(super) fn open_in<R>(
        self,
        job: Option<&Job>,
        options: &LoadOptions,
        work: impl FnOnce(&Opened) -> Result<R>,
    ) -> Result<R> {
        options.edits.validate()?;
        let result = parallel::with_threads(options.threads, || {
            let input = match self {
                Self::Path(path) => Input::open(path)?,
                Self::Bytes(bytes) => Input::Memory(bytes.into()),
            };
            let named = options.format.or_else(|| Format::of_path(self.path()?));
            let (format, layout) = formats::detect(&input, named)?;
            let roots = [self.path().map(folder_of), options.asset_root.as_deref(), job.map(|job| &*job.from)]
                .into_iter()
                .flatten()
                .map(PathBuf::from)
                .collect();
            let listings = job.map(|job| job.listings.clone()).unwrap_or_default();
            let (model, resolver) = (self.path().map(PathBuf::from), options.resolver.clone());
            let reach = Arc::new(Reach { roots, model, resolver, limits: options.limits, listings });
            work(&Opened { input, format, layout, reach, options })
        });
        result.map_err(|error| self.path().into_iter().fold(error, Error::in_file))
    }
}

/// An input whose format is known.
pub(crate) struct Opened<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) format: Format,
    pub(crate) layout: Option<Layout>,
    pub(crate) reach: Arc<Reach>,
    pub(super) options: &'a LoadOptions,
}

impl Opened<'_> {
    /// Whether the file's own buffers are the result, with their formats and levels of detail.
    pub(super) fn keeps_buffers(&self, edits: &Edits) -> bool {
        self.layout == Some(Layout::V2) && edits.change_nothing()
    }

    /// The buffers of a version 2 file, just as it has them.
    pub(super) fn buffers(&self) -> Result<(GpuMesh, SourceInfo)> {
        self.with_context(DVec3::ZERO, |context| v2::read_buffers(&self.input, context))
    }

    /// The scene of a version 3 file, just as it has it.
    pub(crate) fn scene_data(&self) -> Result<(SceneData, SourceInfo)> {
        self.with_context(DVec3::ZERO, |context| v3::read_data(&self.input, context))
    }

    /// The model with its images settled, and with the clips and the pose that the options ask for.
    pub(super) fn model(&self, context: &mut Context) -> Result<Model> {
        let mut model = formats::read(self.format, self.layout, &self.input, context)?;
        let (mut notes, reach) = (Vec::new(), Some(&*self.reach).filter(|_| !context.skips_images));
        if self.format != Format::Cmf {
            notes = images::settle_paths(&mut model.materials, reach)?;
        }
        if let Some(reach) = reach {
            let store = Store { embedded: &context.images, reach };
            notes.extend(images::settle_doubts(&mut model.materials, &context.doubts, store)?);
        }
        notes.iter().for_each(|note| context.note(note));
        animate(&mut model, self.options, context).map(|()| model)
    }

    /// The model as one mesh, whose positions are relative to `origin`. For a result that `skips_images`,
    /// none is read or looked for.
    pub(super) fn baked(&self, origin: DVec3, skips_images: bool) -> Result<(Draft, SourceInfo)> {
        let LoadOptions { edits, limits, .. } = self.options;
        self.with_context(origin, |context| {
            context.skips_images = skips_images;
            context.purpose = if edits.clip.is_some() { Purpose::Pose } else { Purpose::Mesh };
            let mut draft = bake_in(self.model(context)?, &Selection::new(edits), context)?;
            draft.mesh.images.append(&mut context.images);
            draft.mesh.history.reach = Some(self.reach.clone());
            limits.check_triangles(draft.mesh.triangle_count() as u64).map(|()| draft)
        })
    }

    /// The mesh of a file in one of our own formats, which can lack only normals.
    pub(super) fn own_mesh(&self) -> Result<Mesh> {
        let (model, _) = self.with_context(DVec3::ZERO, |context| {
            context.skips_images = true;
            formats::read_at_rest(self.format, self.layout, &self.input, context)
        })?;
        let (Draft { mut mesh, polygons, shading }, _) =
            bake(model, DVec3::ZERO, &Selection::default(), &self.options.limits)?;
        self.options.limits.check_triangles(mesh.triangle_count() as u64)?;
        uvs::bake(&mut mesh)?;
        normals::complete(&mut mesh, &polygons, &shading, None).map(|()| mesh)
    }

    pub(super) fn with_context<R>(
        &self,
        origin: DVec3,
        read: impl FnOnce(&mut Context) -> Result<R>,
    ) -> Result<(R, SourceInfo)> {
        let side_files = SideFiles::new(self.reach.clone());
        let mut context = Context { limits: self.options.limits, origin, side_files, ..Context::default() };
        let result = read(&mut context)?;
        let Context { side_files: SideFiles { opened: side_files, .. }, losses, notes, .. } = context;
        let (format, layout, bytes, left_out) = (self.format, self.layout, self.input.len(), loss::words(&losses));
        Ok((result, SourceInfo { format, layout, bytes, side_files, losses, left_out, notes, offset: None }))
    }
}

/// Bakes a model, and tells the context what that loses.
pub(super) fn bake_in(model: Model, selection: &Selection, context: &mut Context) -> Result<Draft> {
    bake::losses(&model)?.for_each(|loss| context.leave_out(loss));
    let (draft, notes) = bake(model, context.origin, selection, &context.limits)?;
    notes.iter().for_each(|note| context.note(note));
    Ok(draft)
}

/// Adds the clips of other files, and then takes the pose that the options ask for.
pub(super) fn animate(model: &mut Model, options: &LoadOptions, context: &mut Context) -> Result<()> {
    let plain = LoadOptions { format: None, edits: Edits::default(), ..options.clone() };
    for path in &options.edits.add_clips {
        let (note, source) = Source::Path(path).open(&plain, |opened| {
            opened.with_context(DVec3::ZERO, |own| {
                (own.purpose, own.skips_images) = (Purpose::Scene, true);
                let other = formats::read(opened.format, opened.layout, &opened.input, own)?;
                clips::add(model, other, &path.file_stem().unwrap_or_default().to_string_lossy())
            })
        })?;
        note.iter().for_each(|note| context.note(note));
        source
            .losses
            .into_iter()
            .filter(|loss| matches!(loss, Loss::OfScene(_)))
            .for_each(|loss| context.leave_out(loss));
        context.side_files.opened.extend([path.clone()].into_iter().chain(source.side_files));
    }
    if let Some(clip) = &options.edits.clip {
        clips::pose(model, clip, options.edits.time)?;
        context.leave_out(Loss::Animation);
    }
    Ok(())
}
