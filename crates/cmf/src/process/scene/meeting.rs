//! Grids for geometries that are rounded apart and drawn together.
//!
//! Each gets a step that is a power of two and passes through its origin, so a kit piece with round sizes
//! keeps them exactly. Then some neighbours are put side by side. Where one lies just off another both get
//! finer, and where rounding would part two vertices, such vertices are not rounded.

use cmf_runtime::scene::SceneData;
use glam::{DAffine3, DVec3, Mat4, Vec3};

use super::piece::Piece;
use super::poses;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::{distinct, memory, parallel};
use crate::gpu::{Grid, Semantic};
use crate::mesh::{Bounds, Mesh};
use crate::process::bake::{self, Instance};
use crate::process::boxes::{Probe, Tree};
use crate::process::precision::Survey;
use crate::process::quantize::grids::{PositionGrid, snap};

/// A level repeats a few ways of joining its pieces. They are looked for around so many of each piece's
/// instances, among as many others as have about so many triangles together.
const ANCHORS: usize = 3;
const TRIANGLES: usize = 1 << 13;

/// Places that differ by this share of their distance from the origin are one, as far as floats can say.
const NOISE: f64 = 1e-6;

/// A piece somewhere in the scene.
struct Placed {
    piece: usize,
    world: DAffine3,
    reach: Bounds,
}

pub(super) fn grids(data: &SceneData, pieces: &[Piece]) -> Result<Vec<PositionGrid>> {
    let chosen = parallel::map_uneven(
        pieces.iter(),
        |piece| piece.mesh.corner_count(),
        |piece| {
            let bounds = piece.mesh.bounds();
            let grid = match piece.grids.iter().find(|(semantic, _)| *semantic == Semantic::Position) {
                Some(&(_, grid)) => PositionGrid { grid: Some(grid), ..PositionGrid::default() },
                None => PositionGrid::harmless(&piece.mesh, bounds, |bits, size| Grid {
                    step: libm::exp2(libm::round(libm::log2(size)) - f64::from(bits)),
                    origin: [0.0; 3],
                })?,
            };
            Ok((grid, bounds))
        },
    )?;
    let (mut grids, bounds): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
    let near = neighbours(data, pieces, &grids, &bounds)?;
    if near.len() > 1 {
        keep_gaps_open(&near, pieces, &mut grids)?;
        pin_meetings(&near, pieces, &bounds, &mut grids)?;
    }
    Ok(grids)
}

fn scale(world: &DAffine3) -> f64 {
    [0, 1, 2].map(|axis| world.matrix3.col(axis).length()).into_iter().fold(0.0, f64::max)
}

fn step(grid: &PositionGrid) -> f64 {
    grid.grid.map_or(0.0, |grid| grid.step)
}

/// A few instances of each piece that touch one another.
fn neighbours(data: &SceneData, pieces: &[Piece], grids: &[PositionGrid], bounds: &[Bounds]) -> Result<Vec<Placed>> {
    let worlds = poses::worlds(&data.nodes, None)?;
    let drawn = || data.nodes.iter().enumerate().filter(|(_, node)| node.is_drawn());
    let piece_of = |node: usize| data.nodes[node].mesh.map_or(0, |mesh| data.meshes[mesh].geometry);
    let placed = |node: usize| {
        // Skinned meshes meet in the pose that they were bound in.
        let world =
            data.nodes[node].skin.and_then(|skin| data.skins[skin].joints.first()).map_or(worlds[node], |joint| {
                worlds[joint.node as usize] * DAffine3::from_mat4(Mat4::from_cols_array(&joint.inverse_bind).as_dmat4())
            });
        let piece = piece_of(node);
        let half = (Vec3::from(bounds[piece].max) - Vec3::from(bounds[piece].min)).as_dvec3() / 2.0
            + 2.0 * step(&grids[piece]);
        let middle = world.transform_point3(bounds[piece].center().into());
        let half = world.matrix3.abs() * half + NOISE * middle.abs();
        Placed {
            piece,
            world,
            reach: Bounds { min: (middle - half).as_vec3().into(), max: (middle + half).as_vec3().into() },
        }
    };
    let (mut counts, mut anchors) = (memory::zeroed::<usize>(pieces.len())?, Vec::new());
    let most = |piece: usize| (TRIANGLES / pieces[piece].mesh.triangle_count()).clamp(2, 24);
    for (node, _) in drawn() {
        let piece = piece_of(node);
        if counts[piece] < ANCHORS.min(most(piece) / 2) {
            counts[piece] += 1;
            memory::push(&mut anchors, Probe { reach: placed(node).reach, number: node as u32 })?;
        }
    }
    let mut is_near = memory::zeroed::<bool>(data.nodes.len())?;
    let mut is_anchor = memory::copied(&is_near)?;
    anchors.iter().for_each(|anchor| is_anchor[anchor.number as usize] = true);
    let tree = Tree::new(anchors)?;
    for (node, _) in drawn() {
        let piece = piece_of(node);
        if is_anchor[node] || counts[piece] < most(piece) {
            for anchor in tree.near(&placed(node).reach, &mut 512).filter(|anchor| anchor.number as usize != node) {
                (is_near[node], is_near[anchor.number as usize]) = (true, true);
            }
            counts[piece] += usize::from(is_near[node] && !is_anchor[node]);
        }
    }
    let is_in_range = |own: &Placed| Vec3::from(own.reach.min).is_finite() && Vec3::from(own.reach.max).is_finite();
    Ok(drawn().filter(|&(node, _)| is_near[node]).map(|(node, _)| placed(node)).filter(is_in_range).collect())
}

fn keep_gaps_open(near: &[Placed], pieces: &[Piece], grids: &mut [PositionGrid]) -> Result<()> {
    let bare =
        memory::collect(pieces.iter().map(|piece| Mesh::bare(piece.mesh.positions.clone(), Vec::new(), Vec::new())))?;
    let instances = memory::collect(near.iter().map(|own| Instance {
        mesh: &bare[own.piece],
        exact: None,
        transform: &own.world,
    }))?;
    let all = bake::join(&instances, &Limits { triangles: u64::MAX, ..Limits::default() })?;
    let mut end = 0;
    let ends = memory::collect(instances.iter().map(|instance| {
        end += instance.mesh.triangle_count() as u32;
        end
    }))?;
    let coarsest = near.iter().map(|own| step(&grids[own.piece]) * scale(&own.world)).fold(0.0, f64::max);
    let size = near.iter().fold(Bounds::EMPTY, |all, own| all.union(own.reach)).size();
    for (triangles, closing) in Survey::new(&all, coarsest, size)?.gaps() {
        let [a, b] = triangles.map(|triangle| ends.partition_point(|&end| end <= triangle));
        for own in [a, b].into_iter().filter(|_| a != b).map(|instance| &near[instance]) {
            grids[own.piece].refine(closing / scale(&own.world));
        }
    }
    Ok(())
}

fn pin_meetings(near: &[Placed], pieces: &[Piece], bounds: &[Bounds], grids: &mut [PositionGrid]) -> Result<()> {
    let mut points =
        memory::with_capacity(near.iter().map(|own| pieces[own.piece].mesh.positions.values().len()).sum())?;
    for (own, instance) in near.iter().zip(0u32..) {
        points.extend((0..pieces[own.piece].mesh.positions.values().len() as u32).map(|position| (instance, position)));
    }
    let source = |point: usize| {
        let own = &near[points[point].0 as usize];
        (own, pieces[own.piece].mesh.positions.values()[points[point].1 as usize])
    };
    let noise = |place: DVec3| NOISE * place.abs().max_element().max(1e-3);
    let place = |point| {
        let (own, position) = source(point);
        own.world.transform_point3(Vec3::from(position).into())
    };
    // Cells are far wider than the noise, so few pairs are missed at their borders.
    let farthest =
        near.iter().flat_map(|own| [own.reach.min, own.reach.max]).map(|corner| Vec3::from(corner).abs().max_element());
    let cell = 8.0 * NOISE * f64::from(farthest.fold(f32::MIN_POSITIVE, f32::max));
    let cells =
        parallel::tabulate(points.len(), |point| (place(point) / cell + 0.37).floor().to_array().map(|x| x as i32))?;
    let firsts = distinct::first_with_key(points.len(), |point| cells[point])?;

    // Pinning one piece moves it from others that were rounded as it was, so those are pinned with it.
    let (mut pairs, mut is_pinned, mut waiting) = (Vec::new(), memory::zeroed::<bool>(pieces.len())?, Vec::new());
    for (point, first) in firsts.into_iter().map(|first| first as usize).enumerate() {
        let noise = || noise(place(point)).max(NOISE * source(point).0.reach.size());
        if points[point].0 == points[first].0 || place(point).distance(place(first)) > noise() {
            continue;
        }
        let [a, b] = [point, first].map(source);
        let [move_a, move_b] = [a, b].map(|(own, position)| {
            let rounded =
                grids[own.piece].grid.map_or(position, |grid| [0, 1, 2].map(|axis| snap(grid, axis, position[axis])));
            own.world.matrix3 * (Vec3::from(rounded) - Vec3::from(position)).as_dvec3()
        });
        if move_a.length().max(move_b.length()) > noise() {
            memory::extend(&mut pairs, &[(a.0.piece, b.0.piece, a.1), (b.0.piece, a.0.piece, b.1)])?;
            waiting.extend((move_a.distance(move_b) > noise()).then_some(a.0.piece));
        }
    }
    pairs.sort_by_key(|&(piece, ..)| piece);
    while let Some(piece) = waiting.pop() {
        if std::mem::replace(&mut is_pinned[piece], true) {
            continue;
        }
        let own = pairs[pairs.partition_point(|pair| pair.0 < piece)..].iter().take_while(|pair| pair.0 == piece);
        own.clone().try_for_each(|&(_, other, _)| memory::push(&mut waiting, other))?;
        // Instances that were not looked at most likely meet others on the sides of their box.
        let Bounds { min, max } = bounds[piece];
        let is_outer = |position: &[f32; 3]| {
            (0..3).any(|axis| min[axis] < max[axis] && [min[axis], max[axis]].contains(&position[axis]))
        };
        let outer = pieces[piece].mesh.positions.values().iter().copied().filter(is_outer);
        grids[piece].pinned = own.map(|pair| pair.2).chain(outer).map(distinct::place).collect();
    }
    Ok(())
}
