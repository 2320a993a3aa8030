//! From a file to a finished mesh.

use std::path::Path;

use cmf_runtime::message;
use glam::DVec3;

use super::source::{Opened, Source, SourceInfo};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::gpu::Description;
use crate::mesh::{Draft, Mesh, Shading};
use crate::options::setting::{ADD_CLIPS, CLIP, SOURCE_UP};
use crate::options::{Axis, Edits, Layout, LoadOptions, Normals};
use crate::process::select::Selection;
use crate::process::{connect, normals, precision, select, tangents, transform, triangulate, uvs};

/// A mesh, and what was learnt of its file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The model.
    pub mesh: Mesh,
    /// Its file.
    pub source: SourceInfo,
}

/// What [`check`] found in a sound file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The number of triangles. In a version 3 file, each geometry counts once.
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

/// Reads and validates a whole file, and computes nothing else.
pub fn check<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<Checked> {
    source.into().open(options, |opened| {
        if opened.layout == Some(Layout::V3) {
            let (scene, source) = opened.scene_data()?;
            let models = || scene.geometries.iter().map(|geometry| &geometry.buffers.description);
            let vertices = models().map(|model| model.vertex_count as usize).sum();
            return Ok(Checked { triangles: models().map(Description::triangle_count).sum(), vertices, source });
        }
        let (Draft { mesh, .. }, source) = opened.baked(DVec3::ZERO, false)?;
        Ok(Checked { triangles: mesh.triangle_count(), vertices: mesh.positions.values().len(), source })
    })
}

/// Changes a mesh as loading would, with at most `threads` threads, or one a core if that is 0.
pub fn edit(mesh: Mesh, edits: &Edits, threads: usize) -> Result<Mesh> {
    edits.validate()?;
    if edits.clip.is_some() || !edits.add_clips.is_empty() {
        return Err(Error::options(message![CLIP, " and ", ADD_CLIPS, " need a scene, and this is one mesh"]));
    }
    parallel::with_threads(threads, || Ok(edited(mesh, edits)?.0))
}

/// One of a mesh's parts as a modelling program wants it: a mesh of its own, in which triangles that
/// meet share their positions, across seams too.
///
/// No triangle uses a position twice, and no two use the same three: such triangles get copies. An
/// attribute with one value at each position shares the positions' indices.
///
/// # Panics
/// If there is no such part.
pub fn connected(mesh: &Mesh, part: usize, threads: usize) -> Result<Mesh> {
    parallel::with_threads(threads, || connect::connected(mesh, &mesh.parts[part]))
}

/// The edited mesh, and the offset that undoes centring.
pub(super) fn edited(mesh: Mesh, edits: &Edits) -> Result<(Mesh, Option<[f64; 3]>)> {
    let mut mesh = complete(mesh.into(), edits)?;
    finish(&mut mesh, DVec3::ZERO, edits).map(|offset| (mesh, offset))
}

impl Opened<'_> {
    pub(crate) fn load(&self, edits: &Edits) -> Result<Loaded> {
        self.load_for(edits, false)
    }

    pub(super) fn check_axes(&self, edits: &Edits) -> Result<()> {
        if edits.source_up != Axis::Y && self.format.declares_axes() {
            return Err(Error::options(message![
                format!("{} declares its own axes; leave out ", self.format),
                SOURCE_UP
            ]));
        }
        Ok(())
    }

    /// For a result that `skips_images`, none is read or looked for.
    pub(super) fn load_for(&self, edits: &Edits, skips_images: bool) -> Result<Loaded> {
        self.check_axes(edits)?;
        let read = |origin| -> Result<Loaded> {
            let (draft, source) = self.baked(origin, skips_images)?;
            Ok(Loaded { mesh: complete(draft, edits)?, source })
        };
        let mut loaded = read(DVec3::ZERO)?;
        let mut origin = DVec3::ZERO;
        // Few models lie far from the origin. Those are read again about their middle, so that
        // readers never have to hold 64-bit positions.
        if self.format.is_finer_than_f32()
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
}

/// The steps that need what the file said of polygons and shading.
pub(super) fn complete(Draft { mut mesh, polygons, mut shading }: Draft, edits: &Edits) -> Result<Mesh> {
    triangulate::mend_fans(&mut mesh, &polygons)?;
    if !edits.keep_uvs {
        uvs::bake(&mut mesh)?;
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
    select::keep_parts(&mut mesh, &Selection::new(edits))?;
    Ok(mesh)
}

/// The steps on a complete mesh whose positions are relative to `origin`. Returns the offset that
/// undoes centring.
fn finish(mesh: &mut Mesh, origin: DVec3, edits: &Edits) -> Result<Option<[f64; 3]>> {
    let conventions = edits.conventions(mesh.conventions());
    let middle = if edits.center { mesh.bounds().center().into() } else { DVec3::ZERO };
    transform::reorient(mesh, conventions, edits.scale, middle)?;
    [_, mesh.history.asked] = edits.conventions(mesh.history.asked);
    Ok(edits.center.then(|| (transform::matrix(conventions, edits.scale) * (origin + middle) + 0.0).to_array()))
}
