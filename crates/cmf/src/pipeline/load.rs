//! From a file to a finished mesh.

use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::output::folder_of;
use crate::base::parallel;
use crate::base::side_files::SideFiles;
use crate::formats::{self, Context, v2};
use crate::gpu::GpuMesh;
use crate::mesh::{Draft, Mesh, Shading};
use crate::options::{Axis, Edits, Format, Layout, LoadOptions, Normals};
use crate::process::buffers::{self, Steps};
use crate::process::{normals, precision, select, tangents, transform, triangulate};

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

/// A mesh, and what was learnt of its file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The model.
    pub mesh: Mesh,
    /// Its file.
    pub source: SourceInfo,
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
    /// The side files that were read.
    pub side_files: Vec<PathBuf>,
    /// What it has that a mesh does not hold, such as "animation".
    pub left_out: Vec<&'static str>,
    /// What the user should hear of, such as a missing material library. Safe to print.
    pub notes: Vec<String>,
    /// With [`Edits::center`], what to add to each position to put the model back.
    pub offset: Option<[f64; 3]>,
}

/// What [`check`] found in a sound file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The number of triangles.
    pub triangles: usize,
    /// The number of positions that the file holds.
    pub vertices: usize,
    /// The file.
    pub source: SourceInfo,
}

/// Reads a model from a file.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    Source::from(&path).open(options, |opened| opened.load(&options.edits))
}

/// Reads a model from memory. OBJ, BOB and binary STL have no magic, so they need
/// [`LoadOptions::format`].
pub fn load_bytes(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    Source::Bytes(bytes).open(options, |opened| opened.load(&options.edits))
}

/// Reads a model of any format into buffers for a GPU. Those of a version 2 file come as they are,
/// quantised or not and with their levels of detail, unless the options edit the model.
pub fn load_gpu<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<GpuMesh> {
    source.into().open(options, |opened| {
        if opened.layout == Some(Layout::V2) && options.edits.change_nothing() {
            return Ok(opened.buffers()?.0);
        }
        Ok(buffers::build(&opened.load(&options.edits)?.mesh, Steps::default())?.0)
    })
}

/// Reads and validates a whole file, and computes nothing else.
pub fn check<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<Checked> {
    source.into().open(options, |opened| {
        let (Draft { mesh, .. }, source) = opened.read(DVec3::ZERO)?;
        Ok(Checked { triangles: mesh.triangle_count(), vertices: mesh.positions.values().len(), source })
    })
}

/// Changes a mesh as loading would, with at most `threads` threads, or one a core if that is 0.
pub fn edit(mesh: Mesh, edits: &Edits, threads: usize) -> Result<Mesh> {
    edits.validate()?;
    parallel::with_threads(threads, || Ok(edited(mesh, edits)?.0))
}

/// The edited mesh, and the offset that undoes centring.
pub(super) fn edited(mesh: Mesh, edits: &Edits) -> Result<(Mesh, Option<[f64; 3]>)> {
    let mut mesh = complete(mesh.into(), edits)?;
    finish(&mut mesh, DVec3::ZERO, edits).map(|offset| (mesh, offset))
}

impl<'a> Source<'a> {
    pub(crate) fn path(self) -> Option<&'a Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Bytes(_) => None,
        }
    }

    /// Opens the source for `work`, whose errors then name it.
    pub(crate) fn open<R>(self, options: &LoadOptions, work: impl FnOnce(&Opened) -> Result<R>) -> Result<R> {
        options.edits.validate()?;
        let result = parallel::with_threads(options.threads, || {
            let input = match self {
                Self::Path(path) => Input::open(path)?,
                Self::Bytes(bytes) => Input::Memory(bytes.into()),
            };
            let named = options.format.or_else(|| Format::of_path(self.path()?));
            let (format, layout) = formats::detect(&input, named)?;
            work(&Opened { input, format, layout, folder: self.path().map(folder_of), options })
        });
        result.map_err(|error| self.path().into_iter().fold(error, Error::in_file))
    }
}

/// An input whose format is known.
pub(crate) struct Opened<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) format: Format,
    pub(crate) layout: Option<Layout>,
    folder: Option<&'a Path>,
    options: &'a LoadOptions,
}

impl Opened<'_> {
    pub(crate) fn load(&self, edits: &Edits) -> Result<Loaded> {
        if edits.source_up != Axis::Y && self.format.declares_axes() {
            return Err(Error::options(format!("{} declares its own axes; leave out --source-up", self.format)));
        }
        let read = |origin| -> Result<Loaded> {
            let (draft, source) = self.read(origin)?;
            Ok(Loaded { mesh: complete(draft, edits)?, source })
        };
        let mut loaded = read(DVec3::ZERO)?;
        let mut origin = DVec3::ZERO;
        // Few models lie far from the origin. Those are read again about their middle, so that
        // readers never have to hold 64-bit positions.
        if formats::HAS_IMPORTERS
            && self.format.is_finer_than_f32()
            && let Some(middle) = precision::better_origin(&loaded.mesh, edits.center)
        {
            let precise = read(middle)?;
            if edits.center {
                (loaded, origin) = (precise, middle);
            } else {
                precision::check_rounding(&precise.mesh, middle)?;
            }
        }
        loaded.source.offset = finish(&mut loaded.mesh, origin, edits)?;
        Ok(loaded)
    }

    /// What [`load`](Self::load) gives with the default edits. Without importers, it links none of them.
    pub(crate) fn load_unedited(&self) -> Result<Mesh> {
        if formats::HAS_IMPORTERS {
            return Ok(self.load(&Edits::default())?.mesh);
        }
        let Draft { mut mesh, polygons, .. } = self.read(DVec3::ZERO)?.0;
        normals::complete(&mut mesh, &polygons, &Shading::ByAngle, None).map(|()| mesh)
    }

    fn read(&self, origin: DVec3) -> Result<(Draft, SourceInfo)> {
        let read =
            self.with_context(origin, |context| formats::read(self.format, self.layout, &self.input, context))?;
        self.options.limits.check_triangles(read.0.mesh.triangle_count() as u64)?;
        Ok(read)
    }

    /// The buffers of a version 2 file, just as it has them.
    pub(crate) fn buffers(&self) -> Result<(GpuMesh, SourceInfo)> {
        self.with_context(DVec3::ZERO, |context| v2::read_buffers(&self.input, context))
    }

    fn with_context<R>(&self, origin: DVec3, read: impl FnOnce(&mut Context) -> Result<R>) -> Result<(R, SourceInfo)> {
        let side_files = SideFiles {
            folder: self.folder,
            asset_root: self.options.asset_root.as_deref(),
            resolver: self.options.resolver.as_ref(),
            ..SideFiles::default()
        };
        let only = &self.options.edits.only;
        let mut context = Context { limits: self.options.limits, origin, only, side_files, ..Context::default() };
        let result = read(&mut context)?;
        let Context { side_files: SideFiles { opened: side_files, .. }, left_out, notes, .. } = context;
        let (format, layout, bytes) = (self.format, self.layout, self.input.len());
        Ok((result, SourceInfo { format, layout, bytes, side_files, left_out, notes, offset: None }))
    }
}

/// The steps that need what the file said of polygons and shading.
fn complete(Draft { mut mesh, polygons, mut shading }: Draft, edits: &Edits) -> Result<Mesh> {
    if formats::HAS_IMPORTERS {
        triangulate::mend_fans(&mut mesh, &polygons)?;
    }
    if edits.normals == Normals::Recompute {
        // Tangents belong to the normals that they were made with.
        (mesh.normals, mesh.tangents) = (None, None);
    }
    if edits.crease_angle.is_some() || (edits.normals == Normals::Recompute && shading == Shading::Flat) {
        shading = Shading::ByAngle;
    }
    if edits.normals != Normals::AsStored || edits.tangents || mesh.normals.is_some() {
        normals::complete(&mut mesh, &polygons, &shading, edits.crease_angle)?;
    }
    tangents::complete(&mut mesh, &polygons, edits.tangents)?;
    select::keep_parts(&mut mesh, &edits.only)?;
    Ok(mesh)
}

/// The steps on a complete mesh whose positions are relative to `origin`. Returns the offset that
/// undoes centring.
fn finish(mesh: &mut Mesh, origin: DVec3, edits: &Edits) -> Result<Option<[f64; 3]>> {
    let matrix = transform::matrix(edits);
    let middle = if edits.center { mesh.bounds().center().into() } else { DVec3::ZERO };
    mesh.transform(glam::DAffine3::from_mat3_translation(matrix, -(matrix * middle)))?;
    if edits.flip_v {
        transform::flip_v(mesh)?;
    }
    Ok(edits.center.then(|| (matrix * (origin + middle) + 0.0).to_array()))
}
