//! From a mesh to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmf_runtime::{Image, Material};
use glam::DVec3;

use super::protect::ensure_nothing_lost;
use super::target::Plan;
use crate::base::error::{Error, Result};
use crate::base::output::{Sink, folder_of};
use crate::base::parallel;
use crate::base::side_files::Reach;
use crate::formats::{self, Holds, MOST_NOTES, Orientation, bob, classic, header, ibo, v1, v2};
use crate::gpu::{GpuMesh, Kind};
use crate::images::{self, Copies, Destination, Shipment};
use crate::mesh::{Mesh, Polygons, Shading};
use crate::options::{Format, Images, Layout, Loss, SaveOptions, loss};
use crate::process::buffers::{self, Built, Steps};
use crate::process::quantize::Report;
use crate::process::quantize::grids::Grids;
use crate::process::{collapsed, normals, transform, weld};

/// What was written.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The triangles in the file, levels of detail aside. In a scene, each geometry counts once.
    pub triangles: usize,
    /// The vertices in the file.
    pub vertices: usize,
    /// The file's size.
    pub bytes: u64,
    /// What the mesh has and the format cannot hold.
    pub losses: Vec<Loss>,
    /// The same in plain words, such as "materials".
    pub left_out: Vec<&'static str>,
    /// When quantising, the farthest that a position moved along an axis, in model units.
    pub position_error: Option<f64>,
    /// When quantising, the bits that the library chose for positions, if the choice was left to it.
    /// 32 means that they stay floats.
    pub position_bits: Option<u8>,
    /// The names of the parts that the bits or the grid that were asked for visibly damage.
    pub damaged_parts: Vec<String>,
    /// When packing, the triangles that the grid collapsed and that were dropped.
    pub collapsed: usize,
    /// The image files that the output holds, has copies of or links to.
    pub image_files: Vec<PathBuf>,
    /// What the user should hear of, such as a missing image. Safe to print.
    pub notes: Vec<String>,
    /// More of a scene, if it was kept.
    pub scene: Option<SavedScene>,
}

/// What a scene was written with.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SavedScene {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of meshes.
    pub meshes: usize,
    /// The number of nodes that have one.
    pub instances: usize,
    /// How many of the source's meshes were copies of others, and are stored once.
    pub merged_meshes: usize,
    /// The number of clips.
    pub clips: usize,
    /// If a vertex lost joints, the farthest that this moves one, in a sample of the clips' poses.
    pub influence_error: Option<f64>,
    /// When clips were quantised, the farthest that a vertex strays from the source's pose.
    pub clip_error: Option<f64>,
}

impl Saved {
    pub(super) fn with_positions(self, report: Option<Report>) -> Self {
        let Some(Report { error, chosen_bits: position_bits, damaged_parts }) = report else { return self };
        Self { position_error: Some(error), position_bits, damaged_parts, ..self }
    }
}

pub(super) fn write(mut mesh: Mesh, plan: Plan) -> Result<Saved> {
    let Plan { format, layout, must_keep_all, .. } = plan;
    let (options, grids) = (&SaveOptions { lods: plan.lods, ..plan.options.clone() }, plan.grids.clone());
    let (library, holds) = (plan.library().filter(|_| !mesh.materials.is_empty()), plan.holds());
    let has_uvs =
        mesh.semantics().any(|(semantic, _)| semantic.kind() == Kind::Uv && options.attributes.include(semantic));
    let shipment = match holds.materials {
        true => ship(&mut mesh.materials, &mut mesh.images, mesh.history.reach.as_deref(), &plan, has_uvs)?,
        false => Shipment::default(),
    };
    let (saved, bytes) = plan.run(library, |sink, library| {
        parallel::with_threads(options.threads, || {
            let losses = fit(&mut mesh, holds, options)?;
            let saved = encode(mesh, (format, layout), options, grids.as_ref(), sink, library, &shipment)?;
            finish(Saved { losses: [losses, saved.losses].concat(), ..saved }, shipment, must_keep_all)
        })
    })?;
    Ok(Saved { bytes, ..saved })
}

/// Makes the materials and images those of the output. The paths of a mesh that was not loaded start
/// from the output's folder.
pub(super) fn ship(
    materials: &mut [Material],
    embedded: &mut Vec<Arc<Image<'static>>>,
    reach: Option<&Reach>,
    plan: &Plan,
    has_uvs: bool,
) -> Result<Shipment> {
    if embedded.is_empty() && materials.iter().all(|material| material.slots().next().is_none()) {
        return Ok(Shipment::default());
    }
    ensure_nothing_lost(
        (plan.must_keep_all && plan.options.images == Some(Images::None)).then_some(Loss::Images).into_iter(),
    )?;
    let (file, alone) = (plan.file(), Copies::default());
    let beside = Reach { roots: Vec::from_iter(file.map(|file| folder_of(file).to_owned())), ..Reach::default() };
    let (root, copies) = (plan.job.map(|job| &*job.to), plan.job.map_or(&alone, |job| &job.copies));
    let to = Destination { format: plan.format, has_uvs, options: plan.options, file, root, copies };
    let shipment = images::carry(materials, embedded, reach.unwrap_or(&beside), to);
    let whole = |shipment: Shipment| {
        let loses_originals = plan.must_keep_all && shipment.has_remade;
        ensure_nothing_lost(loses_originals.then_some(Loss::OriginalImages).into_iter()).map(|()| shipment)
    };
    shipment.and_then(whole).map_err(|error| file.into_iter().fold(error, Error::in_file))
}

/// The last steps before the output takes its place.
pub(super) fn finish(mut saved: Saved, shipment: Shipment, must_keep_all: bool) -> Result<Saved> {
    for &loss in &shipment.losses {
        saved.losses.extend((!saved.losses.contains(&loss)).then_some(loss));
    }
    let losses = saved.losses.iter().copied().chain((saved.collapsed > 0).then_some(Loss::CollapsedTriangles));
    ensure_nothing_lost(losses.filter(|_| must_keep_all))?;
    shipment.deliver()?;
    let Shipment { files: mut image_files, mut notes, .. } = shipment;
    image_files.sort_unstable();
    image_files.dedup();
    notes.truncate(MOST_NOTES);
    Ok(Saved { left_out: loss::words(&saved.losses), image_files, notes, ..saved })
}

/// Leaves the mesh with the attributes that are wanted and that the format holds. Returns what is
/// wanted and cannot be held.
fn fit(mesh: &mut Mesh, holds: Holds, options: &SaveOptions) -> Result<Vec<Loss>> {
    let wanted = options.attributes;
    mesh.retain(|semantic| wanted.include(semantic));
    if wanted.normals {
        normals::complete(mesh, &Polygons::default(), &Shading::ByAngle, None)?;
    }
    let (mut losses, recorded) = (Vec::new(), [mesh.history.conventions, mesh.history.asked]);
    match holds.conventions {
        Orientation::Fixed => transform::reorient(mesh, recorded, 1.0, DVec3::ZERO)?,
        Orientation::Unsaid => losses.extend((recorded[0] != recorded[1]).then_some(Loss::Conventions)),
        Orientation::Recorded => {}
    }
    losses.extend((!holds.parts && mesh.parts.len() > 1).then_some(Loss::Parts));
    losses.extend((!holds.materials && !mesh.materials.is_empty()).then_some(Loss::Materials));
    let unheld = mesh.semantics().filter(|(semantic, _)| !holds.attributes.contains(semantic));
    losses.extend(unheld.map(|(semantic, _)| Loss::Attribute(semantic)));
    mesh.retain(|semantic| holds.attributes.contains(&semantic));
    Ok(losses)
}

fn encode(
    mesh: Mesh,
    (format, layout): (Format, Layout),
    options: &SaveOptions,
    grids: Option<&Grids>,
    sink: &mut Sink,
    library: Option<(&Path, &mut Sink)>,
    shipment: &Shipment,
) -> Result<Saved> {
    let mut saved = Saved { triangles: mesh.triangle_count(), vertices: mesh.corner_count(), ..Saved::default() };
    match (format, layout) {
        (Format::Cmf, Layout::Classic) => classic::write(&mesh, options.compression(), sink)?,
        (Format::Cmf, Layout::V1) => {
            let welded = weld::mesh(&mesh)?;
            saved.vertices = welded.corners.len();
            v1::write(&mesh, &welded, options.compression(), sink)?;
        }
        (Format::Cmf, Layout::V2) => {
            // The codec finds an order of its own.
            let steps = Steps { quantize: grids, lods: options.lods, order: !options.compress, ..Steps::default() };
            let Built { buffers, corners, report } = buffers::build(&mesh, steps)?;
            drop((mesh, corners));
            saved = encode_v2(buffers, options, sink)?.with_positions(report);
        }
        (Format::Ibo, _) => ibo::write(&mesh, sink)?,
        (Format::Header, _) => header::write(&mesh, options.array_name(), sink)?,
        (Format::Bob, _) => {
            saved.vertices = mesh.positions.values().len();
            bob::write(&mesh, sink)?;
        }
        #[cfg(feature = "obj")]
        (Format::Obj, _) => {
            let mut mesh = mesh;
            weld::colors_to_positions(&mut mesh)?;
            saved.vertices = mesh.positions.values().len();
            saved.losses = formats::obj::write(&mesh, sink, library)?;
        }
        #[cfg(feature = "gltf")]
        (Format::Glb, _) => {
            (saved.vertices, saved.losses) = formats::gltf::write(&mesh, weld::mesh(&mesh)?, &shipment.broken, sink)?
        }
        _ => return Err(formats::not_built(format)),
    }
    Ok(saved)
}

/// Writes the buffers of a version 2 file again, stored or compressed.
pub(super) fn write_buffers(mut buffers: GpuMesh, reach: &Reach, plan: Plan) -> Result<Saved> {
    let has_uvs = buffers.description.layout.attributes.iter().any(|attribute| attribute.semantic.kind() == Kind::Uv);
    let shipment = ship(&mut buffers.description.materials, &mut buffers.images, Some(reach), &plan, has_uvs)?;
    let Plan { options, must_keep_all, .. } = plan;
    let encode = |sink: &mut Sink| parallel::with_threads(options.threads, || encode_v2(buffers, options, sink));
    plan.run(None, |sink, _| finish(encode(sink)?, shipment, must_keep_all))
        .map(|(saved, bytes)| Saved { bytes, ..saved })
}

fn encode_v2(mut buffers: GpuMesh, options: &SaveOptions, sink: &mut Sink) -> Result<Saved> {
    let is_packing = options.compress && options.quantize.is_some();
    let collapsed = if is_packing { collapsed::drop_collapsed(&mut buffers)? } else { 0 };
    let triangles = buffers.description.triangle_count();
    let welded = buffers.description.vertex_count as usize;
    let vertices = match options.compression() {
        Some(level) => v2::write_packed(buffers, level, sink)?.map_or(welded, |originals| originals.len()),
        None => v2::write_stored(&buffers, sink).map(|()| welded)?,
    };
    Ok(Saved { triangles, vertices, collapsed, ..Saved::default() })
}
