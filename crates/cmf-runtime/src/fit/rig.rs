//! The part of a scene that one clip moves, as a small scene of its own. A door costs the same in any level.

use std::sync::Arc;

use foldhash::HashSet;
use glam::{Quat, Vec3};

use super::stage::{Bone, Stage, Tree};
use crate::base::error::Result;
use crate::base::memory;
use crate::clip::{Clip, Keys};
use crate::gpu::Bounds;
use crate::pose::lanes::{LANES, Points};
use crate::pose::{ROTATION, Rest, SCALE, TRANSFORM};
use crate::scene::{ClipData, Interpolation, Motion, Track};

/// Nodes are numbered within the rig, unless a comment says otherwise.
pub(super) struct Rig<'a> {
    /// The scene's number for each node, in rising order.
    pub(super) nodes: Vec<u32>,
    pub(super) tree: Tree,
    /// The nodes whose meshes move, in rising order.
    pub(super) bodies: Vec<u32>,
    pub(super) rest: Arc<Rest>,
    /// The clip's tracks with their nodes, in the order of those and of their motions.
    pub(super) tracks: Vec<(u32, &'a Track)>,
    pub(super) source: Clip<'static>,
    /// The least and the greatest that each float of a pose can be.
    pub(super) ranges: [Vec<f32>; 2],
}

/// A set of numbers that also lists them.
#[derive(Default)]
struct Found {
    known: HashSet<u32>,
    list: Vec<u32>,
}

impl Found {
    fn add(&mut self, numbers: impl IntoIterator<Item = u32>) -> Result<()> {
        numbers.into_iter().try_for_each(|number| {
            self.known.try_reserve(1)?;
            if self.known.insert(number) { memory::push(&mut self.list, number) } else { Ok(()) }
        })
    }

    /// Adds all that `linked` leads to, at any depth.
    fn close<I: IntoIterator<Item = u32>>(&mut self, linked: impl Fn(u32) -> I) -> Result<()> {
        let mut done = 0;
        while let Some(&number) = self.list.get(done) {
            self.add(linked(number))?;
            done += 1;
        }
        Ok(())
    }
}

impl<'a> Rig<'a> {
    /// The clip must have been checked.
    pub(super) fn new(stage: &Stage, clip: &'a ClipData) -> Result<Self> {
        let (data, mut found, mut skins) = (stage.data, Found::default(), Found::default());
        found.add(clip.tracks.iter().map(|track| track.node as u32))?;
        found.close(|node| stage.children.of(node))?;
        skins.add(found.list.iter().flat_map(|&node| stage.skins.of(node)))?;
        found.add(skins.list.iter().flat_map(|&skin| stage.wearers.of(skin)))?;
        let mut bodies = memory::copied(&found.list)?;
        bodies.retain(|&node| stage.geometry_of(node).is_some());
        skins.add(bodies.iter().filter_map(|&node| Some(data.nodes[node as usize].skin? as u32)))?;
        found.add(skins.list.iter().flat_map(|&skin| data.skins[skin as usize].joints.iter().map(|own| own.node)))?;
        found.close(|node| data.nodes[node as usize].parent.map(|parent| parent as u32))?;

        let mut nodes = found.list;
        nodes.sort_unstable();
        let own = |node: usize| nodes.partition_point(|&own| (own as usize) < node) as u32;
        bodies.iter_mut().for_each(|node| *node = own(*node as usize));
        bodies.sort_unstable();
        let tree = Tree::new(nodes.iter().map(|&node| Some(own(data.nodes[node as usize].parent?) as usize)))?;
        let mut weights = Vec::new();
        for &body in &bodies {
            let mut slots = stage.rest.slots(nodes[body as usize], Motion::Weights);
            slots.try_for_each(|slot| memory::push(&mut weights, (body, stage.rest.pose[slot])))?;
        }
        let transforms = || nodes.iter().map(|&node| data.nodes[node as usize].transform);
        let rest = Rest::new(transforms(), weights.iter().copied())?;
        let mut tracks = memory::collect(clip.tracks.iter().map(|track| (own(track.node), track)))?;
        tracks.sort_unstable_by_key(|&(node, track)| (node, track.motion));

        // Exporters write many tracks that never change. Those become part of the pose that the source starts from.
        let mut start = Rest::new(transforms(), weights.iter().copied())?;
        let (mut ranges, mut changing) = ([memory::copied(&rest.pose)?, memory::copied(&rest.pose)?], Vec::new());
        for &(node, track) in &tracks {
            let slots = rest.slots(node, track.motion);
            let [low, high] = ranges.each_mut().map(|ends| &mut ends[slots.clone()]);
            range_of(track, low, high);
            if low != high {
                memory::push(&mut changing, (node as usize, track))?;
            } else if track.motion == Motion::Rotation {
                glam::Vec4::from_slice(low).normalize_or(glam::Vec4::W).write_to_slice(&mut start.pose[slots]);
            } else {
                start.pose[slots].copy_from_slice(low);
            }
        }
        let source = Clip::new(Keys::exact(changing.into_iter())?, Arc::new(start), clip.duration)?;
        Ok(Self { nodes, tree, bodies, rest: Arc::new(rest), tracks, source, ranges })
    }

    /// Both ends of the ranges of one motion's floats.
    pub(super) fn range(&self, node: u32, motion: Motion) -> [&[f32]; 2] {
        self.ranges.each_ref().map(|ends| &ends[self.rest.slots(node, motion)])
    }

    pub(super) fn changing_tracks(&self) -> impl Iterator<Item = (u32, &'a Track)> {
        self.tracks.iter().copied().filter(|&(node, track)| matches!(self.range(node, track.motion), [a, b] if a != b))
    }

    /// The bones of one of its bodies.
    pub(super) fn bones(&self, stage: &Stage, body: u32) -> impl Iterator<Item = Bone> {
        stage.bones(self.nodes[body as usize], self.range(body, Motion::Weights)).map(|mut bone| {
            bone.joint.node = self.number_of(bone.joint.node);
            bone
        })
    }

    /// From the scene's number for one of its nodes.
    pub(super) fn number_of(&self, node: u32) -> u32 {
        self.nodes.partition_point(|&own| own < node) as u32
    }

    /// The farthest from zero that each of a node's three floats from `part` on can be.
    pub(super) fn farthest(&self, node: usize, part: usize) -> Vec3 {
        let [low, high] = self.ranges.each_ref().map(|ends| Vec3::from_slice(&ends[TRANSFORM * node + part..]));
        Vec3::select(low.abs().cmpgt(high.abs()), low, high)
    }

    /// The rotation of a node that hardly turns.
    pub(super) fn first_rotation(&self, node: usize) -> Quat {
        Quat::from_vec4(
            glam::Vec4::from_slice(self.range(node as u32, Motion::Rotation)[0]).normalize_or(glam::Vec4::W),
        )
    }

    /// How far a weight of 1 for each of a body's morph targets can move a vertex.
    pub(super) fn morph_moves(&self, stage: &Stage, body: u32, stretches: &[f32]) -> Result<Vec<f32>> {
        let stretch = |Bone { joint, .. }| {
            let columns =
                joint.inverse_bind.as_chunks::<4>().0[..3].iter().map(|column| Vec3::from_slice(column).length());
            stretches[joint.node as usize] * columns.fold(0.0, f32::max)
        };
        let stretch = self.bones(stage, body).map(stretch).fold(0.0, f32::max);
        let longest = |own: &Bounds| stretch * Vec3::from(own.min).abs().max(own.max.into()).length();
        memory::collect(stage.morphs(self.nodes[body as usize]).iter().map(longest))
    }

    /// For each node, the most that it and those above it can scale by.
    pub(super) fn stretches(&self) -> Result<Vec<f32>> {
        let mut all = memory::with_capacity::<f32>(self.nodes.len())?;
        for (node, &parent) in self.tree.parents.iter().enumerate() {
            all.push(all.get(parent as usize).unwrap_or(&1.0) * self.farthest(node, SCALE).abs().max_element());
        }
        Ok(all)
    }

    /// Whether posing the rig so many times is in proportion to the size of the clip. It is not when very many
    /// nodes each have keys at times of their own.
    pub(super) fn can_afford(&self, poses: usize) -> bool {
        let keys = self.tracks.iter().map(|(_, track)| track.times.len() as u64).sum::<u64>();
        poses as u64 * self.nodes.len() as u64 <= 256 * (keys + self.nodes.len() as u64) + (1 << 20)
    }

    /// Rising times that take in each key of `tracks`, the last moment before each jump, and in each span that is
    /// no step as many `cuts` as that asks for. Between two of them, every track is smooth.
    pub(super) fn moments(
        &self,
        tracks: impl Iterator<Item = (u32, &'a Track)>,
        cuts: impl Fn(u32, &Track, usize) -> usize,
    ) -> Result<Vec<f32>> {
        let (mut all, mut last) = (vec![], &[][..]);
        for (node, track) in tracks {
            if track.times != std::mem::replace(&mut last, &track.times) {
                memory::extend(&mut all, &track.times)?;
            }
            let width = track.values.len() / track.times.len();
            for (key, &[start, end]) in track.times.array_windows().enumerate() {
                let differs = || track.values[key * width..][..width] != track.values[(key + 1) * width..][..width];
                if (start == end || track.interpolation == Interpolation::Step) && differs() {
                    memory::push(&mut all, end.next_down())?;
                } else if track.interpolation != Interpolation::Step {
                    let cuts = cuts(node, track, key);
                    (1..cuts).try_for_each(|cut| memory::push(&mut all, between([start, end], cut, cuts)))?;
                }
            }
        }
        all.iter_mut().for_each(|time| *time = if *time > 0.0 { *time } else { 0.0 });
        all.sort_unstable_by_key(|time| time.to_bits());
        all.dedup();
        Ok(all)
    }

    /// The most that any node turns from one pose to another, with those above it, in about radians.
    /// `sums` is room for a float for each node.
    pub(super) fn turn_between(&self, from: &[f32], to: &[f32], sums: &mut [f32]) -> f32 {
        let mut most = 0.0f32;
        for (node, &parent) in self.tree.parents.iter().enumerate() {
            let [from, to] = [from, to].map(|pose| Quat::from_slice(&pose[TRANSFORM * node + ROTATION..]));
            sums[node] = sums.get(parent as usize).unwrap_or(&0.0) + angle_between(from, to);
            most = most.max(sums[node]);
        }
        most
    }
}

/// Twice the chord between two rotations, which is within a tenth of their angle.
#[inline]
pub(super) fn angle_between(a: Quat, b: Quat) -> f32 {
    2.0 * (a - b * 1f32.copysign(a.dot(b))).length_squared().sqrt()
}

/// The time that is `cut` of `cuts` of the way through a span.
pub(super) fn between([start, end]: [f32; 2], cut: usize, cuts: usize) -> f32 {
    (f64::from(start) + (f64::from(end) - f64::from(start)) * cut as f64 / cuts as f64) as f32
}

/// The corners of a bone's box, in its node's space.
pub(super) fn corners(Bone { joint, bounds, .. }: &Bone) -> Points {
    let corner = |corner: usize| {
        let point = [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { bounds.min[axis] } else { bounds.max[axis] });
        glam::Affine3A::from_mat4(glam::Mat4::from_cols_array(&joint.inverse_bind)).transform_point3(point.into())
    };
    let all: [Vec3; LANES] = std::array::from_fn(corner);
    [0, 1, 2].map(|axis| all.map(|point| point[axis]))
}

/// Writes the least and the greatest that each float of a track can be.
fn range_of(track: &Track, low: &mut [f32], high: &mut [f32]) {
    let (width, parts) = (low.len(), track.values_in_key());
    low.fill(f32::INFINITY);
    high.fill(f32::NEG_INFINITY);
    for (key, floats) in track.values.chunks_exact(parts * width).enumerate() {
        for lane in 0..width {
            let mut points = [floats[parts / 2 * width + lane]; 3];
            if parts > 1 {
                // A spline stays among the control points of its Bézier form.
                let span = |other: usize| (track.times[other.min(track.times.len() - 1)] - track.times[key]) / 3.0;
                points[1] += span(key.saturating_sub(1)) * floats[lane];
                points[2] += span(key + 1) * floats[2 * width + lane];
            }
            low[lane] = points.into_iter().fold(low[lane], f32::min);
            high[lane] = points.into_iter().fold(high[lane], f32::max);
        }
    }
}
