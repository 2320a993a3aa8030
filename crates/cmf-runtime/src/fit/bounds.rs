//! A box that holds a scene through a whole clip.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3;

use super::rig::{Rig, between, corners};
use super::stage::Stage;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::clip::Repeat;
use crate::gpu::Bounds;
use crate::pose::Rest;
use crate::pose::lanes::{LANES, Points, load, moved};
use crate::scene::{ClipData, Matrix, SceneData};

/// The poses that are looked at in each span of a cubic track.
const CUBIC_CUTS: usize = 16;
/// The most that a node turns from one pose that is looked at to the next, in radians.
const MOST_TURN: f32 = 0.4;
/// On so short an arc, a point stays nearer to the chord than this share of its move along an axis.
const BULGE: f32 = 0.1;

/// One for each clip. The scene and its clips must have been checked.
pub(crate) fn bounds(data: &SceneData, rest: Rest) -> Result<Vec<Bounds>> {
    let stage = Stage::new(data, rest)?;
    let mut drawn = Vec::new();
    for node in (0..data.nodes.len() as u32).filter(|&node| data.nodes[node as usize].is_drawn()) {
        memory::push(&mut drawn, (node, stage.bounds_at_rest(node)))?;
    }
    // For each side of a box, the meshes from the outermost inwards. A clip then looks only at those that it moves.
    let mut sides = Vec::new();
    for side in 0..6 {
        let depth = |own: &Bounds| if side < 3 { own.min[side] } else { -own.max[side - 3] };
        sides.push(memory::copied(&drawn)?);
        sides[side].sort_unstable_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(a.0.cmp(&b.0)));
    }
    let of_clip = |clip: &ClipData| {
        let rig = Rig::new(&stage, clip)?;
        let is_still =
            |own: &&(u32, _)| rig.bodies.binary_search_by_key(&own.0, |&body| rig.nodes[body as usize]).is_err();
        let still = sides.iter().filter_map(|side| side.iter().find(is_still));
        let Bounds { min, max } = still.fold(of_moving(&stage, &rig)?, |all, &(_, own)| all.union(own));
        Ok(match drawn.is_empty() {
            true => Bounds { min: [0.0; 3], max: [0.0; 3] },
            false => Bounds { min: outwards(min, max, -1.0), max: outwards(max, min, 1.0) },
        })
    };
    parallel::map_uneven(data.clips.iter(), |clip| clip.job_size(), of_clip)
}

/// Moves one corner away from the other, onto a grid that is coarse enough to pack well and to cover rounding.
fn outwards(corner: [f32; 3], other: [f32; 3], sign: f32) -> [f32; 3] {
    let size = (Vec3::from(corner) - Vec3::from(other)).abs().max_element();
    let step = f32::from_bits(size.to_bits() & 0x7F80_0000).max(1e-30) / 128.0;
    corner.map(|x| {
        let x = ((x * sign + x.abs() * 1e-6) / step).ceil() * step;
        sign * if x.is_finite() { x } else { f32::MAX } + 0.0
    })
}

/// Around the meshes that move. A skinned vertex is a mean of points in its bones' boxes, so it is among those.
fn of_moving(stage: &Stage, rig: &Rig) -> Result<Bounds> {
    let mut sweep = Sweep::default();
    for &body in rig.bodies.iter().filter(|&&body| stage.data.nodes[rig.nodes[body as usize] as usize].is_drawn()) {
        for bone in rig.bones(stage, body) {
            memory::push(&mut sweep.boxes, (bone.joint.node as usize, corners(&bone), Points::default()))?;
        }
    }
    if sweep.boxes.is_empty() {
        return Ok(Bounds::EMPTY);
    }
    let moments =
        rig.moments(rig.changing_tracks(), |_, track, _| if track.values_in_key() > 1 { CUBIC_CUTS } else { 1 })?;
    if !rig.can_afford(moments.len()) {
        return within_reach(rig, &sweep);
    }
    let [from, to, cut] = &mut [(); 3].map(|()| Vec::new());
    [&mut *from, to, cut].into_iter().try_for_each(|pose| memory::extend(pose, &rig.rest.pose))?;
    let (mut worlds, mut sums) = (memory::zeroed(rig.nodes.len())?, memory::zeroed(rig.nodes.len())?);
    let mut visit = |pose: &[f32]| {
        rig.tree.place(pose, &mut worlds);
        sweep.add(&worlds);
    };
    rig.source.sample(0.0, Repeat::Once, from);
    visit(from);
    for &span in moments.array_windows() {
        rig.source.sample(span[1], Repeat::Once, to);
        let cuts = ((rig.turn_between(from, to, &mut sums) / MOST_TURN) as usize).min(255) + 1;
        for number in 1..cuts {
            rig.source.sample(between(span, number, cuts), Repeat::Once, cut);
            visit(cut);
        }
        visit(to);
        std::mem::swap(from, to);
    }
    let (Bounds { min, max }, margin) = (sweep.bounds.unwrap_or(Bounds::EMPTY), BULGE * sweep.longest_move);
    Ok(Bounds { min: min.map(|x| x - margin), max: max.map(|x| x + margin) })
}

/// Boxes on their way through a clip.
#[derive(Default)]
struct Sweep {
    /// Each with its node, its corners in that node's space, and where those last were.
    boxes: Vec<(usize, Points, Points)>,
    bounds: Option<Bounds>,
    longest_move: f32,
}

impl Sweep {
    fn add(&mut self, worlds: &[Matrix]) {
        let (mut own, mut longest) = (Bounds::EMPTY, [0.0; LANES]);
        dispatch!(Level::new(), simd => {
            let [mut min, mut max] = [[f32x8::splat(simd, f32::INFINITY); 3], [f32x8::splat(simd, f32::NEG_INFINITY); 3]];
            let mut moves = f32x8::splat(simd, 0.0);
            for (node, corners, last) in &mut self.boxes {
                for (axis, now) in moved(&worlds[*node], load(simd, corners)).into_iter().enumerate() {
                    (min[axis], max[axis]) = (min[axis].min_precise(now), max[axis].max_precise(now));
                    moves = moves.max_precise((now - f32x8::load_array(simd, last[axis])).abs());
                    last[axis] = now.to_array();
                }
            }
            for axis in 0..3 {
                (own.min[axis], own.max[axis]) = (min[axis].reduce_min(), max[axis].reduce_max());
            }
            longest = moves.to_array();
        });
        if self.bounds.is_some() {
            self.longest_move = longest.into_iter().fold(self.longest_move, f32::max);
        }
        self.bounds = Some(self.bounds.map_or(own, |all| all.union(own)));
    }
}

/// A loose box that needs no poses: as far from the origin as anything could get, however its nodes turn.
fn within_reach(rig: &Rig, sweep: &Sweep) -> Result<Bounds> {
    let (stretches, mut distances) = (rig.stretches()?, memory::with_capacity::<f32>(rig.nodes.len())?);
    for (node, &parent) in rig.tree.parents.iter().enumerate() {
        let own = stretches.get(parent as usize).unwrap_or(&1.0) * rig.farthest(node, 0).length();
        distances.push(distances.get(parent as usize).unwrap_or(&0.0) + own);
    }
    let reaches = sweep.boxes.iter().flat_map(|&(node, [x, y, z], _)| {
        let (distance, stretch) = (distances[node], stretches[node]);
        (0..LANES).map(move |lane| distance + stretch * Vec3::new(x[lane], y[lane], z[lane]).length())
    });
    let reach = 1.001 * reaches.fold(0.0, f32::max);
    Ok(Bounds { min: [-reach; 3], max: [reach; 3] })
}
