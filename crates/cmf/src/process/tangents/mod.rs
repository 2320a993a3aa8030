//! MikkTSpace tangents (Mikkelsen, 2008), as Blender makes them.
//!
//! Corners with the same position, normal and UV are one vertex. Its triangles fall into fans that
//! share edges and map the image the same way round (`fans`). A fan's tangent is the sum of its
//! triangles' tangents, each weighted by its angle (`sum`).

mod fans;
mod sum;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::weld::{self, Column};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh, Polygons, Welded, is_finite};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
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
        None => return Err(Error::options("--tangents needs UVs, and the model has none; unwrap it first")),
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
    let columns = [Column::of(positions), Column::of(normals), Column::of(uvs)];
    let Welded { corners, mut indices } = weld::columns(&columns, positions.corner_count())?;
    let mut vertices = parallel::tabulate(corners.len(), |vertex| {
        let corner = corners[vertex] as usize;
        let normal = Vec3::from(normals.at(corner)).normalize_or_zero();
        Vertex { position: positions.at(corner).into(), normal, uv: uvs.at(corner).into() }
    })?;
    drop(corners);

    let triangles = indices.as_chunks_mut().0;
    let quads =
        || polygons.starting_in(0..positions.corner_count() / 3).filter(|fan| fan.len() == 2).map(|fan| fan.start);
    let mut recut = Vec::new();
    for first in quads() {
        let ours = [triangles[first], triangles[first + 1]];
        if let Some(theirs) = other_cut(ours, &vertices) {
            triangles[first..first + 2].copy_from_slice(&theirs);
            memory::push(&mut recut, (first, ours, theirs))?;
        }
    }
    let mut sides = parallel::tabulate(triangles.len(), |triangle| side(corners_of(triangles[triangle], &vertices)))?;
    for first in quads() {
        // Both halves of a quad take the side of the one that covers more of the image.
        if sides[first] * sides[first + 1] < 0 {
            let [a, b] = [first, first + 1].map(|half| uv_area(corners_of(triangles[half], &vertices)).abs());
            let side = sides[first + usize::from(a < b)];
            sides[first..first + 2].fill(side);
        }
    }

    fans::split(&mut indices, &sides, &mut vertices)?;
    let tangents = sum::tangents(indices.as_chunks().0, &sides, &vertices)?;
    for (first, ours, theirs) in recut {
        let fans: [u32; 6] = std::array::from_fn(|corner| indices[3 * first + corner]);
        for (index, vertex) in indices[3 * first..].iter_mut().zip(ours.as_flattened()) {
            *index = fans[theirs.as_flattened().iter().position(|other| other == vertex).unwrap_or(0)];
        }
    }
    Ok(Attribute::from_valid(tangents, Some(indices.into())))
}

#[inline(always)]
fn corners_of([a, b, c]: [u32; 3], vertices: &[Vertex]) -> [&Vertex; 3] {
    [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]]
}

#[inline(always)]
fn uv_area([a, b, c]: [&Vertex; 3]) -> f32 {
    (b.uv - a.uv).perp_dot(c.uv - a.uv)
}

/// 1 if a triangle shows the image as it is, -1 if it mirrors it, and 0 if it has no tangent.
#[inline]
fn side(corners @ [a, b, c]: [&Vertex; 3]) -> i8 {
    let area = uv_area(corners);
    let is_collapsed = a.position == b.position || b.position == c.position || c.position == a.position;
    if is_collapsed || !area.is_normal() { 0 } else { area.signum() as i8 }
}

/// MikkTSpace cuts a quad along the diagonal that is shorter in the image, or else in space.
/// Returns those two triangles, unless they are these.
fn other_cut([[a, b, c], [d, e, f]]: [[u32; 3]; 2], vertices: &[Vertex]) -> Option<[[u32; 3]; 2]> {
    let is_fan = (a, c) == (d, e);
    let quad @ [a, b, c, d] = if is_fan { [a, b, c, f] } else { [a, b, e, f] };
    let lengths = |from: usize| {
        let [from, to] = [from, from + 2].map(|corner| &vertices[quad[corner] as usize]);
        (from.uv.distance_squared(to.uv), from.position.distance_squared(to.position))
    };
    let wants_fan = lengths(0) <= lengths(1);
    (wants_fan != is_fan).then_some(if wants_fan { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] })
}
