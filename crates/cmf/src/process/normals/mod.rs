//! Making the normals that a mesh lacks.

mod faces;
mod smooth;
mod split;
mod surface;

pub(super) use faces::{angle, dot};
use glam::{DVec3, Vec3};
use split::Rule;
pub(super) use split::{corners_by_vertex, leader};
use surface::{FALLBACK, Surface};

use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::{Attribute, Indices, Mesh, Polygons, Shading, is_finite};

const DEFAULT_CREASE_DEGREES: f32 = 60.0;

/// Gives a normal to each corner that has none, or one that is not a number.
pub(crate) fn complete(
    mesh: &mut Mesh,
    polygons: &Polygons,
    shading: &Shading,
    crease_degrees: Option<f32>,
) -> Result<()> {
    if mesh.normals().is_some_and(|normals| normals.first_not_finite().is_none()) {
        return Ok(());
    }
    let positions = &mesh.positions;
    let made = match shading {
        Shading::ByAngle => by_angle(positions, crease_degrees.unwrap_or(DEFAULT_CREASE_DEGREES))?,
        Shading::Flat => flat(positions, polygons)?,
        Shading::Groups(runs) => by_groups(positions, polygons, runs)?,
    };
    mesh.normals = Some(match mesh.normals.take() {
        Some(given) => patched(&given, &made, |corner| !is_finite(&given.at(corner)))?,
        None => made,
    });
    Ok(())
}

fn by_angle(positions: &Attribute<[f32; 3]>, crease_degrees: f32) -> Result<Attribute<[f32; 3]>> {
    // The surface runs on across seams, where a file repeats its positions.
    let values = positions.values();
    let mut numbers = distinct::first_with_key(values.len(), |index| distinct::place(values[index]))?;
    let firsts = distinct::number(&mut numbers)?;
    let crease = f64::from(crease_degrees).to_radians();
    if let Some(indices) = positions.shared_indices().filter(|_| firsts.len() == values.len()) {
        drop((numbers, firsts));
        return Surface { positions: values, indices }.normals(Rule::Crease(crease));
    }
    let distinct = parallel::tabulate(firsts.len(), |vertex| values[firsts[vertex] as usize])?;
    if let Some(indices) = positions.indices() {
        numbers = parallel::tabulate(indices.len(), |corner| numbers[indices[corner] as usize])?;
    }
    Surface { positions: &distinct, indices: numbers.into() }.normals(Rule::Crease(crease))
}

fn by_groups(positions: &Attribute<[f32; 3]>, polygons: &Polygons, runs: &[(u32, u32)]) -> Result<Attribute<[f32; 3]>> {
    let surface = || Ok::<_, crate::Error>(Surface { positions: positions.values(), indices: indices_of(positions)? });
    match runs {
        [(_, 0)] => return flat(positions, polygons),
        [_] => return surface()?.normals(Rule::Smooth),
        _ => {}
    }
    let mut groups = memory::zeroed::<u32>(positions.corner_count() / 3)?;
    let ends = runs[1..].iter().map(|&(start, _)| start as usize).chain([groups.len()]);
    for (&(start, group), end) in runs.iter().zip(ends) {
        groups[start as usize..end].fill(group);
    }
    let smooth = surface()?.normals(Rule::Groups(&groups))?;
    if !groups.contains(&0) {
        return Ok(smooth);
    }
    let mut normals = patched(&smooth, &flat(positions, polygons)?, |corner| groups[corner / 3] == 0)?;
    normals.compact().map(|()| normals)
}

fn indices_of(positions: &Attribute<[f32; 3]>) -> Result<Indices> {
    positions
        .shared_indices()
        .map_or_else(|| Ok(parallel::tabulate(positions.corner_count(), |c| c as u32)?.into()), Ok)
}

/// One normal for each triangle, or for each polygon that triangles stand for.
fn flat(positions: &Attribute<[f32; 3]>, polygons: &Polygons) -> Result<Attribute<[f32; 3]>> {
    let area = |triangle| {
        let [a, b, c] = positions.triangle(triangle).map(|position| Vec3::from(position).as_dvec3());
        (b - a).cross(c - a)
    };
    // Adding zero turns -0 into 0, so that equal normals weld.
    let unit = |area: DVec3| (area.try_normalize().map_or(FALLBACK, |unit| unit.as_vec3()) + 0.0).to_array();
    let mut normals = parallel::tabulate(positions.corner_count() / 3, |triangle| unit(area(triangle)))?;
    for fan in polygons.starting_in(0..normals.len()) {
        normals[fan.clone()].fill(unit(fan.map(area).sum()));
    }
    let indices = parallel::tabulate(positions.corner_count(), |corner| corner as u32 / 3)?;
    Ok(Attribute::from_valid(normals, Some(indices.into())))
}

/// `given`, with the normals of `made` at the corners that `takes_made`. The given values keep
/// their places, as `.bob` needs.
fn patched(
    given: &Attribute<[f32; 3]>,
    made: &Attribute<[f32; 3]>,
    takes_made: impl Fn(usize) -> bool,
) -> Result<Attribute<[f32; 3]>> {
    let mut values = memory::copied(given.values())?;
    let mut places = memory::filled(u32::MAX, made.values().len())?;
    let mut indices = memory::with_capacity(given.corner_count())?;
    for corner in 0..given.corner_count() {
        if !takes_made(corner) {
            indices.push(given.index(corner) as u32);
            continue;
        }
        let place = &mut places[made.index(corner)];
        if *place == u32::MAX {
            *place = values.len() as u32;
            memory::push(&mut values, made.at(corner))?;
        }
        indices.push(*place);
    }
    let mut patched = Attribute::from_valid(values, Some(indices.into()));
    patched.zero_if_not_finite().map(|()| patched)
}
