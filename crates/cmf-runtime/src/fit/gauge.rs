//! How far the real vertices of one pose are from those of another.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3;

use super::cloud::{Cloud, Clouds, bit};
use super::rig::{Rig, corners};
use super::stage::Stage;
use crate::base::error::Result;
use crate::base::memory;
use crate::pose::lanes::{Points, Vectors, load, moved};
use crate::pose::skin_matrices;
use crate::scene::{Joint, Matrix, Motion, Target};

/// A mesh that moves.
struct Body<'a> {
    cloud: &'a Cloud,
    node: u32,
    /// Among the gauge's skins.
    skin: Option<usize>,
    /// The bit of each bone, its node, and the corners of its box there.
    bones: Vec<(u64, usize, Points)>,
    targets: &'a [Target<'a>],
}

struct Skin {
    joints: Vec<Joint>,
    /// What the differences between the nodes' matrices do to the joints'.
    differences: Vec<Matrix>,
}

pub(super) struct Gauge<'a> {
    rig: &'a Rig<'a>,
    bodies: Vec<Body<'a>>,
    skins: Vec<Skin>,
    /// For each node, points a small way from it, which count as if they were vertices.
    sockets: Vec<Points>,
    /// The nodes' matrices in the two poses, and their differences.
    worlds: [Vec<Matrix>; 3],
    /// Room for a morphed body in the two poses, with its matrices.
    morphed: [(Vec<Points>, Vec<Matrix>); 2],
}

/// The corners of a cube about each node, which are `reach` from it where the node is at its largest.
pub(super) fn sockets(rig: &Rig, reach: f32) -> Result<Vec<Points>> {
    memory::collect(rig.stretches()?.into_iter().map(|stretch| {
        let half = (reach / 3f32.sqrt() / stretch).min(1e18);
        [0, 1, 2].map(|axis| std::array::from_fn(|corner| if corner >> axis & 1 == 0 { -half } else { half }))
    }))
}

impl<'a> Gauge<'a> {
    pub(super) fn new(stage: &'a Stage, clouds: &'a Clouds, rig: &'a Rig, reach: f32) -> Result<Self> {
        let skin_of = |body: u32| stage.data.nodes[rig.nodes[body as usize] as usize].skin;
        let mut numbers = memory::collect(rig.bodies.iter().map(|&body| skin_of(body)))?;
        numbers.sort_unstable();
        numbers.dedup();
        numbers.retain(Option::is_some);
        let (mut skins, mut bodies) = (Vec::new(), Vec::new());
        for skin in numbers.iter().flatten().map(|&skin| &stage.data.skins[skin].joints) {
            let joints = memory::collect(skin.iter().map(|&joint| Joint { node: rig.number_of(joint.node), ..joint }))?;
            memory::push(&mut skins, Skin { joints, differences: memory::zeroed(skin.len())? })?;
        }
        for &node in &rig.bodies {
            let (geometry, mut bones) =
                (stage.geometry_of(rig.nodes[node as usize]).expect("a body has a mesh"), Vec::new());
            let skin = numbers.binary_search(&skin_of(node)).ok();
            for bone in rig.bones(stage, node) {
                let joints = if skin.is_some() { bit(bone.number) } else { u64::MAX };
                memory::push(&mut bones, (joints, bone.joint.node as usize, corners(&bone)))?;
            }
            let (cloud, targets) = (clouds.of(geometry)?, &stage.data.geometries[geometry].targets[..]);
            memory::push(&mut bodies, Body { cloud, node, skin, bones, targets })?;
        }
        let most_points =
            bodies.iter().filter(|body| !body.targets.is_empty()).map(|body| body.cloud.points.len()).max();
        let most_joints = skins.iter().map(|skin| skin.joints.len()).max().unwrap_or(1);
        let room = || Ok::<_, crate::Error>((memory::zeroed(most_points.unwrap_or(0))?, memory::zeroed(most_joints)?));
        let worlds = || memory::zeroed(rig.nodes.len());
        let (worlds, morphed) = ([worlds()?, worlds()?, worlds()?], [room()?, room()?]);
        Ok(Self { rig, bodies, skins, sockets: sockets(rig, reach)?, worlds, morphed })
    }

    /// The greatest distance between a vertex in one pose and in the other, or `floor` if that is greater.
    pub(super) fn distance(&mut self, poses: [&[f32]; 2], floor: f32) -> f32 {
        let [first, second, differences] = &mut self.worlds;
        self.rig.tree.place(poses[0], first);
        self.rig.tree.place(poses[1], second);
        dispatch!(Level::new(), simd => {
            let pairs = first.as_flattened().iter().zip(second.as_flattened());
            differences.as_flattened_mut().iter_mut().zip(pairs).for_each(|(difference, (a, b))| *difference = a - b);
            let mut farthest = Farthest::new(simd, floor);
            for (socket, difference) in self.sockets.iter().zip(&*differences) {
                farthest.add(moved(difference, load(simd, socket)));
            }
            self.skins.iter_mut().for_each(|skin| skin_matrices(&skin.joints, differences, &mut skin.differences));

            for body @ Body { cloud, targets, .. } in &self.bodies {
                let (skin, node) = (body.skin.map(|skin| &self.skins[skin]), body.node as usize);
                let weights = poses.map(|pose| &pose[self.rig.rest.slots(body.node, Motion::Weights)]);
                if weights.iter().all(|weights| weights.iter().all(|&weight| weight == 0.0)) {
                    // Skinning is linear, so a vertex strays no farther than the corners of its bones' boxes do.
                    let mut suspects = 0;
                    for (joints, node, corners) in &body.bones {
                        let is_near = squares(moved(&differences[*node], load(simd, corners))).simd_le(floor * floor);
                        suspects |= if is_near.all_true() { 0 } else { *joints };
                    }
                    let matrices = skin.map_or(&differences[node..=node], |skin| &skin.differences);
                    for (packet, points) in cloud.packets.iter().zip(&cloud.points).take_while(|_| suspects != 0) {
                        if packet.joints & suspects != 0 {
                            farthest.add(cloud.skinned(packet, load(simd, points), matrices));
                        }
                    }
                    continue;
                }
                for (((points, matrices), weights), worlds) in self.morphed.iter_mut().zip(weights).zip([&*first, &*second]) {
                    points[..cloud.points.len()].copy_from_slice(&cloud.points);
                    cloud.morph(points, targets, weights);
                    match skin {
                        Some(skin) => skin_matrices(&skin.joints, worlds, matrices),
                        None => matrices[0] = worlds[node],
                    }
                }
                let ([first, second], count) = (&self.morphed, skin.map_or(1, |skin| skin.joints.len()));
                for ((packet, a), b) in cloud.packets.iter().zip(&first.0).zip(&second.0) {
                    let a = cloud.skinned(packet, load(simd, a), &first.1[..count]);
                    let b = cloud.skinned(packet, load(simd, b), &second.1[..count]);
                    farthest.add([a[0] - b[0], a[1] - b[1], a[2] - b[2]]);
                }
            }
            farthest.distance()
        })
    }
}

#[inline(always)]
pub(super) fn squares<S: Simd>([x, y, z]: Vectors<S>) -> f32x8<S> {
    x * x + y * y + z * z
}

/// The longest of many vectors. It is infinite if one is not finite.
struct Farthest<S: Simd> {
    most: f32x8<S>,
    /// Processors differ in the greater of a number and what is none. A sum keeps the latter.
    sum: f32x8<S>,
}

impl<S: Simd> Farthest<S> {
    #[inline(always)]
    fn new(simd: S, floor: f32) -> Self {
        Self { most: f32x8::splat(simd, floor * floor), sum: f32x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add(&mut self, vectors: Vectors<S>) {
        let squares = squares(vectors);
        (self.most, self.sum) = (self.most.max(squares), self.sum + squares);
    }

    #[inline(always)]
    fn distance(&self) -> f32 {
        if self.sum.is_finite().all_true() { self.most.reduce_max().sqrt() } else { f32::INFINITY }
    }
}

/// The eight points one by one.
pub(super) fn each(points: &Points) -> impl Iterator<Item = Vec3> {
    (0..points[0].len()).map(|lane| Vec3::from(points.map(|axis| axis[lane])))
}
