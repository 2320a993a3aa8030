//! MikkTSpace tangents (Mikkelsen, 2008), as Blender makes them.
//!
//! Corners with the same position, normal and UV are one vertex. Its triangles fall into fans that
//! share edges and map the image the same way round (`fans`). A fan's tangent is the sum of its
//! triangles' tangents, each weighted by its angle (`sum`).

mod fans;
mod quads;
mod sample;
mod shares;
mod sum;

use cmf_runtime::{ImageSlot, message};
use glam::Vec3;
use quads::Recut;
use sample::{Sample, corners_of, side};

use super::weld::{self, Column};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh, Polygons, Welded, is_finite};
use crate::options::setting::TANGENTS;

/// Gives a tangent to each corner that has none, if they are `wanted` or other corners have them.
/// A missing tangent is NaN. The mesh's normals must be complete.
pub(crate) fn complete(mesh: &mut Mesh, polygons: &Polygons, wanted: bool) -> Result<()> {
    if !mesh.tangents().map_or(wanted, |given| given.first_not_finite().is_some()) {
        return Ok(());
    }
    // Tangents serve the normal maps, so they follow the UV set that all of those use.
    let mut sets = mesh
        .materials
        .iter()
        .filter(|material| material.has_image(ImageSlot::Normal))
        .map(|material| material.images[ImageSlot::Normal].uv_set);
    let uses_second = sets.next() == Some(1) && sets.all(|set| set == 1);
    let made = match mesh.normals().zip(mesh.second_uvs().filter(|_| uses_second).or(mesh.uvs())) {
        Some((normals, uvs)) => make(&mesh.positions, normals, uvs, polygons)?,
        None if mesh.tangents.is_some() => {
            Attribute::per_corner(memory::filled([1.0, 0.0, 0.0, 1.0], mesh.corner_count())?)
        }
        None => return Err(Error::options(message![TANGENTS, " needs UVs, and the model has none; unwrap it first"])),
    };
    mesh.tangents = Some(match &mesh.tangents {
        Some(given) => Attribute::per_corner(parallel::tabulate(made.corner_count(), |corner| {
            if is_finite(&given.at(corner)) { given.at(corner) } else { made.at(corner) }
        })?),
        None => made,
    });
    Ok(())
}

fn make(
    positions: &Attribute<[f32; 3]>,
    normals: &Attribute<[f32; 3]>,
    uvs: &Attribute<[f32; 2]>,
    polygons: &Polygons,
) -> Result<Attribute<[f32; 4]>> {
    let (mut vertices, mut indices) = vertices(positions, normals, uvs)?;
    let triangles = indices.as_chunks_mut().0;
    let recut = Recut::new(triangles, polygons, &vertices)?;
    let mut sides = parallel::tabulate(triangles.len(), |triangle| side(corners_of(triangles[triangle], &vertices)))?;
    quads::agree(&mut sides, triangles, polygons, &vertices);
    fans::split(&mut indices, &sides, &mut vertices)?;
    let tangents = sum::tangents(indices.as_chunks().0, &sides, &vertices)?;
    recut.undo(indices.as_chunks_mut().0);
    Ok(Attribute::from_valid(tangents, Some(indices.into())))
}

/// The vertices, and each corner's. Some may be equal, which `fans` sees to where it matters.
fn vertices(
    positions: &Attribute<[f32; 3]>,
    normals: &Attribute<[f32; 3]>,
    uvs: &Attribute<[f32; 2]>,
) -> Result<(Vec<Sample>, Vec<u32>)> {
    let vertex = |position: [f32; 3], normal: [f32; 3], uv: [f32; 2]| Sample {
        position: position.into(),
        normal: Vec3::from(normal).normalize_or_zero(),
        uv: uv.into(),
    };
    if let Some(indices) =
        positions.indices().filter(|_| normals.is_indexed_like(positions) && uvs.is_indexed_like(positions))
    {
        let (positions, normals, uvs) = (positions.values(), normals.values(), uvs.values());
        let vertices = parallel::tabulate(positions.len(), |at| vertex(positions[at], normals[at], uvs[at]))?;
        return Ok((vertices, parallel::tabulate(indices.len(), |corner| indices[corner])?));
    }
    let columns = [Column::of(positions), Column::of(normals), Column::of(uvs)];
    let Welded { corners, indices } = weld::columns(&columns, positions.corner_count())?;
    let at = |corner: usize| vertex(positions.at(corner), normals.at(corner), uvs.at(corner));
    Ok((parallel::tabulate(corners.len(), |vertex| at(corners[vertex] as usize))?, indices))
}
