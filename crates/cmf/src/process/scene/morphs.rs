//! Morph targets of any source as sparse changes to positions, normals and tangents.

use std::hash::{BuildHasher, Hasher};

use cmf_runtime::scene::{Delta, MOST_TARGETS, Target};
use glam::{DVec3, Vec3};

use crate::base::error::Result;
use crate::base::limits::check_fixed;
use crate::base::{distinct, memory, parallel};
use crate::gpu::Semantic;
use crate::mesh::{Attribute, Mesh};
use crate::model::{Morph, Shape};
use crate::process::turns::Turns;

/// The targets of `shapes`, which `mesh` joins. Where a file does not say what becomes of the normals they
/// turn with the surface, and the mesh then gets a position for each normal. The old number of each is returned too.
pub(super) fn targets(
    mesh: &mut Mesh,
    shapes: &[Shape],
    names: &[String],
    renews_normals: bool,
) -> Result<(Vec<Target<'static>>, Option<Vec<u32>>)> {
    let count = shapes.iter().map(|shape| shape.morphs.len()).max().unwrap_or(0);
    check_fixed(count, MOST_TARGETS, "morph targets of a mesh")?;
    let mut all = parallel::map_uneven(0..count, |_| mesh.positions.values().len(), |target| given(shapes, target))?;
    let turns = |shape: &Shape| {
        renews_normals
            || shape.mesh.normals.is_none()
            || shape.morphs.iter().any(|morph| matches!(morph, Morph::Positions(_)))
    };
    let mut origins = None;
    if count > 0 && mesh.normals.is_some() && shapes.iter().any(turns) {
        origins = Some(turn_directions(mesh, &mut all)?);
    }
    let name = |target: usize| names.get(target).cloned().unwrap_or_default().into();
    let targets =
        all.into_iter().enumerate().map(|(target, deltas)| Target { name: name(target), deltas: deltas.into() });
    Ok((memory::collect(targets)?, origins))
}

pub(super) fn moves(delta: &Delta) -> bool {
    *delta != Delta { vertex: delta.vertex, ..Delta::default() }
}

/// One target as the shapes have it.
fn given(shapes: &[Shape], target: usize) -> Result<Vec<Delta>> {
    let (mut deltas, mut first) = (Vec::<Delta>::new(), 0);
    for shape in shapes {
        let count = shape.mesh.positions.values().len();
        let mut add = |own: Delta| match moves(&own) {
            true => memory::push(&mut deltas, Delta { vertex: first + own.vertex, ..own }),
            false => Ok(()),
        };
        match shape.morphs.get(target) {
            None => {}
            Some(Morph::Vertices(own)) => own.iter().copied().try_for_each(add)?,
            Some(Morph::Positions(own)) => own.iter().try_for_each(|&(vertex, offset)| {
                add(Delta { vertex, position: offset.as_vec3().into(), ..Delta::default() })
            })?,
            Some(Morph::Attributes(own)) => {
                let offsets = [Semantic::Position, Semantic::Normal, Semantic::Tangent]
                    .map(|wanted| own.iter().find(|(semantic, _)| *semantic == wanted).map(|(_, offsets)| offsets));
                for vertex in 0..count {
                    let at = |offsets: &Vec<f32>| {
                        (Vec3::from_slice(&offsets[vertex * (offsets.len() / count)..]) + 0.0).into()
                    };
                    let [position, normal, tangent] = offsets.map(|offsets| offsets.map_or([0.0; 3], at));
                    add(Delta { vertex: vertex as u32, position, normal, tangent })?;
                }
            }
        }
        first += count as u32;
    }
    // FBX lists positions in any order, and may list one twice.
    deltas.sort_by_key(|delta| delta.vertex);
    deltas.dedup_by(|later, first| {
        if later.vertex == first.vertex {
            first.position = (Vec3::from(first.position) + Vec3::from(later.position)).into();
        }
        later.vertex == first.vertex
    });
    Ok(deltas)
}

/// Splits the positions by their normals and tangents, and gives the targets the turns of those.
fn turn_directions(mesh: &mut Mesh, targets: &mut [Vec<Delta>]) -> Result<Vec<u32>> {
    let (positions, normals) = (&mesh.positions, mesh.normals().expect("checked by the caller"));
    let before = memory::collect(positions.values().iter().map(|&position| Vec3::from(position).as_dvec3()))?;
    let surface = Turns::new(positions, normals, &before)?;
    let tangent = |corner| mesh.tangents().map_or([0.0; 4], |tangents| tangents.at(corner));
    let mut indices =
        distinct::first_with_key(mesh.corner_count(), |at| (surface.groups[at], tangent(at).map(f32::to_bits)))?;
    let corners = distinct::number(&mut indices)?;
    let origins = memory::collect(corners.iter().map(|&corner| positions.index(corner as usize) as u32))?;
    parallel::for_each(targets.iter_mut(), |deltas| {
        let (mut offsets, mut after) = (memory::zeroed::<[f32; 3]>(before.len())?, memory::copied::<DVec3>(&before)?);
        for &Delta { vertex, position, .. } in &*deltas {
            offsets[vertex as usize] = position;
            after[vertex as usize] += Vec3::from(position).as_dvec3();
        }
        let turns = surface.to(&after)?;
        deltas.clear();
        for ((&corner, &origin), vertex) in corners.iter().zip(&origins).zip(0..) {
            let (corner, turn) = (corner as usize, turns[surface.groups[corner as usize] as usize]);
            let change = |own: Vec3| ((turn * own.as_dvec3() - own.as_dvec3()).as_vec3() + 0.0).into();
            let [normal, tangent] = [normals.at(corner).into(), Vec3::from_slice(&tangent(corner))].map(change);
            let delta = Delta { vertex, position: offsets[origin as usize], normal, tangent };
            if moves(&delta) {
                memory::push(deltas, delta)?;
            }
        }
        Ok(())
    })?;
    let values = memory::collect(origins.iter().map(|&origin| positions.values()[origin as usize]))?;
    mesh.positions = Attribute::from_valid(values, Some(indices.into()));
    Ok(origins)
}

/// Drops the changes to what `mesh` does not have.
pub(super) fn keep_for(targets: &mut [Target], mesh: &Mesh) {
    for deltas in targets.iter_mut().map(|target| target.deltas.to_mut()) {
        for Delta { normal, tangent, .. } in &mut *deltas {
            *normal = mesh.normals().map_or([0.0; 3], |_| *normal);
            *tangent = mesh.tangents().map_or([0.0; 3], |_| *tangent);
        }
        deltas.retain(moves);
    }
}

/// For each of `count` positions, the first that all targets change in the same way.
pub(super) fn kinds(targets: &[Target], count: usize) -> Result<Vec<u32>> {
    let (seed, mut hashes) = (foldhash::fast::RandomState::default(), memory::zeroed::<u64>(count)?);
    for (number, target) in targets.iter().enumerate() {
        for delta in &*target.deltas {
            let (hash, mut hasher) = (&mut hashes[delta.vertex as usize], seed.build_hasher());
            hasher.write_u64(hash.wrapping_add(number as u64));
            hasher.write(&bytemuck::bytes_of(delta)[4..]);
            *hash = hasher.finish();
        }
    }
    let of = |target: &Target, position: usize| {
        let at = target.deltas.binary_search_by_key(&position, |delta| delta.vertex as usize).ok()?;
        Some(Delta { vertex: 0, ..target.deltas[at] })
    };
    let is_same =
        |a, b| hashes[a] == hashes[b] && (hashes[a] == 0 || targets.iter().all(|own| of(own, a) == of(own, b)));
    distinct::first_equal(count, |position| seed.hash_one(hashes[position]), is_same)
}

/// Rounds each change as finely as what it is added to, and drops those that come to nothing.
pub(super) fn round(targets: &mut [Target], position_step: f64, direction_step: f64) {
    let round = |values: &mut [f32; 3], step: f64| {
        *values = values.map(|x| ((f64::from(x) / step).round() * step) as f32 + 0.0)
    };
    for deltas in targets.iter_mut().map(|target| target.deltas.to_mut()) {
        for delta in &mut *deltas {
            round(&mut delta.position, position_step);
            [&mut delta.normal, &mut delta.tangent].into_iter().for_each(|own| round(own, direction_step));
        }
        deltas.retain(moves);
    }
}
