//! MikkTSpace tangents (Mikkelsen, 2008), as Blender makes them.
//!
//! Corners with the same position, normal and UV are one vertex. Its triangles fall into fans that
//! share edges and map the image the same way round (`fans`). A fan's tangent is the sum of its
//! triangles' tangents, each weighted by its angle (`sum`).

mod fans;
mod quads;
mod sum;

use std::iter::Zip;
use std::slice::Iter;

use bytemuck::{Pod, Zeroable};
use cmf_runtime::message;
use glam::{Vec2, Vec3};
use quads::Recut;

use super::weld::{self, Column};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh, Polygons, Welded, is_finite};
use crate::options::setting::TANGENTS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    position: Vec3,
    /// Of unit length, or zero.
    normal: Vec3,
    uv: Vec2,
}

/// Gives a tangent to each corner that has none, if they are `wanted` or other corners have them.
/// A missing tangent is NaN. The mesh's normals must be complete.
pub(crate) fn complete(mesh: &mut Mesh, polygons: &Polygons, wanted: bool) -> Result<()> {
    if !mesh.tangents().map_or(wanted, |given| given.first_not_finite().is_some()) {
        return Ok(());
    }
    let made = match mesh.normals().zip(mesh.uvs()) {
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

/// Gives each thread a share of `values`, which has one for each vertex, and the triangles that
/// touch it. Those come in their order, so sums do not depend on the number of threads.
fn by_shares<T: Send>(
    values: &mut [T],
    triangles: &[[u32; 3]],
    sides: &[i8],
    work: impl Fn(Share<T>, Touching) + Sync,
) {
    let len = values.len().div_ceil(parallel::threads()).max(parallel::BLOCK / 4);
    parallel::visit(values.chunks_mut(len).enumerate(), |(number, values)| {
        let first = (number * len) as u32;
        let touching = Touching { rest: triangles.iter().zip(sides), first, len: values.len() as u32 };
        work(Share { first, values }, touching);
    });
}

struct Share<'a, T> {
    first: u32,
    values: &'a mut [T],
}

impl<T> Share<'_, T> {
    #[inline(always)]
    fn get_mut(&mut self, vertex: u32) -> Option<&mut T> {
        self.values.get_mut(vertex.wrapping_sub(self.first) as usize)
    }
}

/// The triangles that touch a share, with their sides.
struct Touching<'a> {
    rest: Zip<Iter<'a, [u32; 3]>, Iter<'a, i8>>,
    first: u32,
    len: u32,
}

impl Iterator for Touching<'_> {
    type Item = ([u32; 3], i8);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let is_ours = |vertex: u32| vertex.wrapping_sub(self.first) < self.len;
        let (&triangle, &side) = self.rest.find(|&(&[a, b, c], _)| is_ours(a) | is_ours(b) | is_ours(c))?;
        Some((triangle, side))
    }
}

#[inline(always)]
fn corners_of([a, b, c]: [u32; 3], vertices: &[Sample]) -> [&Sample; 3] {
    [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]]
}

#[inline(always)]
fn uv_area([a, b, c]: [&Sample; 3]) -> f32 {
    (b.uv - a.uv).perp_dot(c.uv - a.uv)
}

/// 1 if a triangle shows the image as it is, -1 if it mirrors it, and 0 if it has no tangent.
#[inline]
fn side(corners @ [a, b, c]: [&Sample; 3]) -> i8 {
    let area = uv_area(corners);
    let is_collapsed = a.position == b.position || b.position == c.position || c.position == a.position;
    if is_collapsed || !area.is_normal() { 0 } else { area.signum() as i8 }
}
