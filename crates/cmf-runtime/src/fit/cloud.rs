//! A geometry's vertices, laid out to be skinned eight at a time.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::stage::position;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::pose::lanes::{LANES, Points, Vectors, moved};
use crate::scene::{GeometryData, Matrix, Target};

/// So many of a joint's vertices stand for all of them, where an estimate will do.
const OUTLINE: usize = 32;
/// A vertex belongs to the outline of a joint that has this much of its weight.
const HEAVY: f32 = 0.25;

/// Eight vertices that have much the same joints.
pub(super) struct Packet {
    /// Among the cloud's pulls.
    pulls: Range<usize>,
    /// The [`bit`] of each of its joints.
    pub(super) joints: u64,
}

#[inline]
pub(super) fn bit(joint: usize) -> u64 {
    1 << (joint % 64)
}

/// A geometry that has no joints has joint 0 for all its vertices.
#[derive(Default)]
pub(super) struct Cloud {
    pub(super) packets: Vec<Packet>,
    /// Those of each packet.
    pub(super) points: Vec<Points>,
    /// A joint, and its weight in each vertex of a packet.
    pulls: Vec<(usize, [f32; LANES])>,
    /// Where each of the geometry's vertices is among the points, if it has morph targets.
    places: Vec<u32>,
    /// Vertices that are spread over each joint's share of the surface, in the order of their joints.
    outlines: Vec<(usize, Vec3)>,
}

/// Up to eight joints in rising order, each counted from 1, with the bits of their weights and of a position.
type Vertex = ([u32; 8], [u32; 8], [u32; 3]);

impl Cloud {
    fn new(GeometryData { buffers, targets }: &GeometryData) -> Result<Self> {
        let layout = &buffers.description.layout;
        let numbered = |(number, vertex)| {
            let mut pulls = [(0, 0); 8];
            pulls[0] = (1, 1f32.to_bits());
            let influences =
                layout.influences(vertex).map(|(joint, weight)| ((joint as u32).saturating_add(1), weight.to_bits()));
            let count = pulls.iter_mut().zip(influences).map(|(pull, influence)| *pull = influence).count();
            pulls[..count].sort_unstable();
            let point = position(layout, vertex).to_array().map(f32::to_bits);
            ((pulls.map(|pull| pull.0), pulls.map(|pull| pull.1), point), number as u32)
        };
        let mut all: Vec<(Vertex, u32)> =
            memory::collect(buffers.vertices().chunks_exact(layout.stride).enumerate().map(numbered))?;
        all.sort_unstable();
        let mut cloud = Self::default();
        if targets.is_empty() {
            all.dedup_by_key(|(vertex, _)| *vertex);
        } else {
            cloud.places = memory::zeroed(all.len())?;
            all.iter().zip(0..).for_each(|(&(_, number), place)| cloud.places[number as usize] = place);
        }
        let mut heavy = Vec::new();
        for vertices in all.chunks(LANES) {
            let (first, mut points) = (cloud.pulls.len(), Points::default());
            for lane in 0..LANES {
                let (joints, weights, point) = vertices[lane.min(vertices.len() - 1)].0;
                let (point, weights) = (Vec3::from(point.map(f32::from_bits)), weights.map(f32::from_bits));
                (0..3).for_each(|axis| points[axis][lane] = point[axis]);
                let least = weights.into_iter().fold(0.0, f32::max).min(HEAVY);
                for (joint, weight) in
                    joints.into_iter().map_while(|joint| (joint as usize).checked_sub(1)).zip(weights)
                {
                    let at = cloud.pulls[first..].iter().position(|pull| pull.0 == joint).map(|at| first + at);
                    let at = at.unwrap_or(cloud.pulls.len());
                    memory::pad(&mut cloud.pulls, at + 1, (joint, [0.0; LANES]))?;
                    // Lanes past the last vertex weigh nothing, since no morph target moves them.
                    cloud.pulls[at].1[lane] += if lane < vertices.len() { weight } else { 0.0 };
                    if weight >= least {
                        memory::push(&mut heavy, (joint, point))?;
                    }
                }
            }
            let joints = cloud.pulls[first..].iter().fold(0, |joints, pull| joints | bit(pull.0));
            memory::push(&mut cloud.packets, Packet { pulls: first..cloud.pulls.len(), joints })?;
            memory::push(&mut cloud.points, points)?;
        }
        heavy.sort_by_key(|&(joint, _)| joint);
        for own in heavy.chunk_by(|a, b| a.0 == b.0) {
            let outline = spread(&memory::collect(own.iter().map(|&(_, point)| point))?, OUTLINE)?;
            outline.into_iter().try_for_each(|point| memory::push(&mut cloud.outlines, (own[0].0, point)))?;
        }
        Ok(cloud)
    }

    /// That of one joint, or of all.
    pub(super) fn outline(&self, joint: Option<usize>) -> impl Iterator<Item = Vec3> {
        let start = self.outlines.partition_point(|own| Some(own.0) < joint);
        self.outlines[start..].iter().take_while(move |own| joint.is_none_or(|joint| own.0 == joint)).map(|own| own.1)
    }

    /// Adds its geometry's morph targets to `points`, which are laid out as its own are.
    pub(super) fn morph(&self, points: &mut [Points], targets: &[Target], weights: &[f32]) {
        for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for delta in &*target.deltas {
                let place = self.places[delta.vertex as usize] as usize;
                (0..3).for_each(|axis| points[place / LANES][axis][place % LANES] += weight * delta.position[axis]);
            }
        }
    }

    /// The weighted sum of where each of a packet's joints takes its points. One matrix stands for all joints.
    #[inline(always)]
    pub(super) fn skinned<S: Simd>(&self, packet: &Packet, points: Vectors<S>, matrices: &[Matrix]) -> Vectors<S> {
        let simd = points[0].simd;
        let mut sum = [f32x8::splat(simd, 0.0); 3];
        for (joint, weights) in &self.pulls[packet.pulls.clone()] {
            let ([x, y, z], weights) =
                (moved(&matrices[*joint.min(&(matrices.len() - 1))], points), f32x8::load_array_ref(simd, weights));
            sum = [sum[0] + x * weights, sum[1] + y * weights, sum[2] + z * weights];
        }
        sum
    }
}

/// The cloud of each geometry, which is made when a clip first needs it.
pub(super) struct Clouds<'a>(Vec<(&'a GeometryData, OnceLock<Option<Cloud>>)>);

impl<'a> Clouds<'a> {
    pub(super) fn new(geometries: &'a [GeometryData]) -> Result<Self> {
        memory::collect(geometries.iter().map(|geometry| (geometry, OnceLock::new()))).map(Self)
    }

    pub(super) fn of(&self, geometry: usize) -> Result<&Cloud> {
        let (geometry, cloud) = &self.0[geometry];
        cloud.get_or_init(|| Cloud::new(geometry).ok()).as_ref().ok_or_else(Error::out_of_memory)
    }
}

/// At most so many of the points. Each is the farthest from those before it, and the first from their middle.
pub(super) fn spread(points: &[Vec3], most: usize) -> Result<Vec<Vec3>> {
    let (mut chosen, mut nearest) = (Vec::with_capacity(most), memory::filled(f32::INFINITY, points.len())?);
    let mut last = points.iter().sum::<Vec3>() / points.len() as f32;
    while chosen.len() < most.min(points.len()) {
        let mut farthest = (0.0, points[0]);
        for (&point, nearest) in points.iter().zip(&mut nearest) {
            let distance = point.distance_squared(last).min(*nearest);
            *nearest = if chosen.is_empty() { f32::INFINITY } else { distance };
            farthest = if distance > farthest.0 { (distance, point) } else { farthest };
        }
        if farthest.0 == 0.0 && !chosen.is_empty() {
            break;
        }
        last = farthest.1;
        chosen.push(last);
    }
    Ok(chosen)
}
