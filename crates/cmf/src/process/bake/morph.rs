//! Adding morph targets to a mesh.

use std::borrow::Cow;

use foldhash::HashMap;
use glam::{DQuat, DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::{Kind, Semantic};
use crate::mesh::{Attribute, Mesh, Value, each_attribute};
use crate::model::Morph;

/// `exact` stands for the values of the positions, if it is there.
pub(super) fn apply(
    mesh: &mut Mesh,
    exact: &mut Option<Cow<[DVec3]>>,
    morphs: &[Morph],
    weights: &[f64],
) -> Result<()> {
    let active = || morphs.iter().zip(weights.iter().copied()).filter(|&(_, weight)| weight != 0.0);
    if active().next().is_none() {
        return Ok(());
    }
    each_attribute!(&mut *mesh, |semantic, attribute| add_offsets(attribute, semantic, active())?);
    if mesh.positions.first_not_finite().is_some() {
        return Err(Error::invalid("a morph target takes a position past the range of 32-bit floats"));
    }
    if !active().any(|(morph, _)| matches!(morph, Morph::Positions(_))) {
        return Ok(());
    }
    let widened = || memory::collect(mesh.positions.values().iter().map(|&position| Vec3::from(position).into()));
    let before = exact.take().map_or_else(|| widened().map(Cow::from), Ok)?;
    let mut after = memory::copied(&before)?;
    for (morph, weight) in active() {
        let Morph::Positions(offsets) = morph else { continue };
        offsets.iter().for_each(|&(position, offset)| after[position as usize] += offset * weight);
    }
    turn_directions(mesh, &before, &after)?;
    *exact = Some(after.into());
    Ok(())
}

fn add_offsets<'a, T: Value>(
    attribute: &mut Attribute<T>,
    semantic: Semantic,
    morphs: impl Iterator<Item = (&'a Morph, f64)>,
) -> Result<()> {
    let mut has_moved = false;
    for (morph, weight) in morphs {
        let Morph::Attributes(all) = morph else { continue };
        let Some((_, offsets)) = all.iter().find(|(own, _)| *own == semantic) else { continue };
        parallel::update(T::floats_mut(attribute.values_mut()?), |at, value| *value += weight as f32 * offsets[at]);
        has_moved = true;
    }
    if !has_moved || semantic.kind() == Kind::Point {
        return Ok(());
    }
    // As glTF specifies.
    parallel::update(attribute.values_mut()?, |_, value| {
        let floats = T::floats_mut(std::slice::from_mut(value));
        match semantic.kind() {
            Kind::Direction => Vec3::from_slice(floats).normalize_or_zero().write_to_slice(floats),
            Kind::Color => floats.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0)),
            _ => {}
        }
    });
    attribute.zero_if_not_finite()
}

/// Turns the artist's normals and tangents as the surface turns when its positions move.
fn turn_directions(mesh: &mut Mesh, before: &[DVec3], after: &[DVec3]) -> Result<()> {
    let Some(normals) = mesh.normals() else { return Ok(()) };
    let turns = turns(&mesh.positions, normals, [before, after])?;
    let turned = |corner: usize, direction: &[f32]| (turns[corner] * Vec3::from_slice(direction).as_dvec3()).as_vec3();
    let normals = parallel::tabulate(turns.len(), |corner| turned(corner, &normals.at(corner)).to_array())?;
    mesh.normals = Some(Attribute::per_corner(normals));
    if let Some(tangents) = mesh.tangents() {
        let tangent = |corner| turned(corner, &tangents.at(corner)).extend(tangents.at(corner)[3]).to_array();
        mesh.tangents = Some(Attribute::per_corner(parallel::tabulate(turns.len(), tangent)?));
    }
    Ok(())
}

/// The turn at each corner. Corners that share a normal turn together, so smooth shading stays smooth.
fn turns(positions: &Attribute<[f32; 3]>, normals: &Attribute<[f32; 3]>, poses: [&[DVec3]; 2]) -> Result<Vec<DQuat>> {
    let key = |corner| (positions.index(corner), normals.at(corner).map(f32::to_bits));
    let mut areas = HashMap::<_, [DVec3; 2]>::default();
    for triangle in 0..positions.corner_count() / 3 {
        let corners = [0, 1, 2].map(|corner| 3 * triangle + corner);
        let [before, after] =
            poses.map(|pose| corners.map(|corner| pose[positions.index(corner)])).map(|[a, b, c]| (b - a).cross(c - a));
        areas.try_reserve(3)?;
        for corner in corners {
            let sums = areas.entry(key(corner)).or_default();
            *sums = [sums[0] + before, sums[1] + after];
        }
    }
    parallel::tabulate(positions.corner_count(), |corner| match areas[&key(corner)].map(DVec3::try_normalize) {
        [Some(before), Some(after)] => DQuat::from_rotation_arc(before, after),
        _ => DQuat::IDENTITY,
    })
}
