//! Adding morph targets to a mesh.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::{Kind, Semantic};
use crate::mesh::{Attribute, Mesh, Value, each_attribute};
use crate::model::Morph;
use crate::process::turns::Turns;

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
        match morph {
            Morph::Attributes(all) => {
                let Some((_, offsets)) = all.iter().find(|(own, _)| *own == semantic) else { continue };
                let floats = T::floats_mut(attribute.values_mut()?);
                parallel::update(floats, |at, value| *value += weight as f32 * offsets[at]);
            }
            Morph::Vertices(deltas) if semantic <= Semantic::Tangent => {
                let values = attribute.values_mut()?;
                for delta in deltas {
                    let floats = T::floats_mut(std::slice::from_mut(&mut values[delta.vertex as usize]));
                    let offset = [delta.position, delta.normal, delta.tangent][semantic as usize];
                    floats.iter_mut().zip(offset).for_each(|(value, offset)| *value += weight as f32 * offset);
                }
            }
            _ => continue,
        }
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
    let surface = Turns::new(&mesh.positions, normals, before)?;
    let (turns, groups) = (surface.to(after)?, surface.groups);
    let turned = |corner: usize, direction: &[f32]| {
        (turns[groups[corner] as usize] * Vec3::from_slice(direction).as_dvec3()).as_vec3()
    };
    let normals = parallel::tabulate(groups.len(), |corner| turned(corner, &normals.at(corner)).to_array())?;
    mesh.normals = Some(Attribute::per_corner(normals));
    if let Some(tangents) = mesh.tangents() {
        let tangent = |corner| turned(corner, &tangents.at(corner)).extend(tangents.at(corner)[3]).to_array();
        mesh.tangents = Some(Attribute::per_corner(parallel::tabulate(groups.len(), tangent)?));
    }
    Ok(())
}
