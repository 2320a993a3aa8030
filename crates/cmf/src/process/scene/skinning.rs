//! Influences as vertex attributes: how many a vertex keeps, and how finely.

use cmf_runtime::scene::{SceneData, Target};
use foldhash::HashMap;
use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};

use super::piece::Piece;
use super::poses;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{Grid, Semantic, VertexFormat};
use crate::mesh::Bounds;
use crate::model::{Influence, Influences};
use crate::process::quantize::Encoded;

pub(super) const MOST_INFLUENCES: usize = 8;

/// The heaviest joints of a position. An unused place has joint 0 and no weight.
type Slots = [(u32, f64); MOST_INFLUENCES];

/// How influences are stored.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub(super) count: usize,
    /// A format of [`Semantic::Weights`].
    pub(super) format: VertexFormat,
}

impl Storage {
    /// The weights count in the format's integers, which then sum to its 1.
    fn slots(self, influences: &[Influence]) -> Slots {
        let (kept, mut slots) = (&influences[..influences.len().min(self.count)], Slots::default());
        let (total, one) = (kept.iter().map(|own| own.weight).sum::<f64>(), self.one());
        slots.iter_mut().zip(kept).for_each(|(slot, own)| *slot = (own.joint, own.weight / total * one));
        if self.format.one().is_some() {
            // Those that lose most by rounding down are rounded up.
            let mut order: [usize; MOST_INFLUENCES] = std::array::from_fn(|slot| slot);
            order[..kept.len()].sort_by(|&a, &b| slots[b].1.fract().total_cmp(&slots[a].1.fract()));
            let short = one - slots.iter().map(|slot| slot.1.floor()).sum::<f64>();
            for (rank, slot) in order.into_iter().enumerate() {
                let weight = slots[slot].1.floor() + f64::from((rank as f64) < short);
                slots[slot] = if weight > 0.0 { (slots[slot].0, weight) } else { (0, 0.0) };
            }
            // The mesh codec predicts those whose equal weights are in the order of their joints.
            slots[..kept.len()].sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        }
        slots
    }

    fn one(self) -> f64 {
        self.format.one().map_or(1.0, f64::from)
    }

    /// One or two sets of joints and weights, with the `indices` of the positions.
    pub(super) fn attributes<'a>(self, all: &Influences, indices: Option<&'a [u32]>) -> Result<Vec<Encoded<'a>>> {
        let slots = memory::collect((0..all.len()).map(|position| self.slots(all.of(position))))?;
        let is_wide = all.last_joint().is_some_and(|last| last > u8::MAX.into());
        let joints = if is_wide { VertexFormat::Uint16x4 } else { VertexFormat::Uint8x4 };
        let mut attributes = Vec::new();
        let sets = [(0, Semantic::Joints, Semantic::Weights), (4, Semantic::MoreJoints, Semantic::MoreWeights)];
        for (first, of_joints, of_weights) in
            sets.into_iter().filter(|&(first, ..)| slots.iter().any(|own| own[first].1 > 0.0))
        {
            for (semantic, format) in [(of_joints, joints), (of_weights, self.format)] {
                let mut words = memory::with_capacity(slots.len() * format.size() / 4)?;
                for own in &slots {
                    let value = |slot: usize| {
                        if semantic == of_joints { own[first + slot].0.into() } else { own[first + slot].1 }
                    };
                    let values: [f64; 4] = std::array::from_fn(value);
                    match format.size() {
                        4 => words.push(u32::from_le_bytes(values.map(|value| value as u8))),
                        8 => words.extend(bytemuck::cast::<_, [u32; 2]>(values.map(|value| value as u16))),
                        _ => words.extend(values.map(|value| (value as f32).to_bits())),
                    }
                }
                let grid = format.one().map(|one| Grid { step: 1.0 / f64::from(one), origin: [0.0; 3] });
                attributes.push(Encoded { semantic, format, grid, words: words.into(), indices });
            }
        }
        Ok(attributes)
    }

    /// For each piece, the farthest that storing moves a vertex. It is found at about so many `moments` of the
    /// clips, on at most so many `samples` of each piece.
    pub(super) fn errors(
        self,
        data: &SceneData,
        pieces: &[Piece],
        moments: usize,
        samples: usize,
    ) -> Result<Vec<Moved>> {
        let changed = parallel::map_uneven(
            pieces.iter(),
            |piece| piece.influences.as_ref().map_or(0, Influences::len),
            |piece| {
                let Some(all) = &piece.influences else { return Ok(Vec::new()) };
                let least = if self.format.one().is_some() { 1 } else { self.count };
                let positions = || (0..all.len()).filter(|&position| all.of(position).len() > least);
                let step = positions().count().div_ceil(samples).max(1);
                Ok(Vec::from_iter(positions().step_by(step).map(|position| (position, self.slots(all.of(position))))))
            },
        )?;
        let mut errors = memory::zeroed::<Moved>(pieces.len())?;
        let mut uses =
            Vec::from_iter(data.nodes.iter().filter_map(|node| Some((node.skin?, data.meshes[node.mesh?].geometry))));
        uses.sort_unstable();
        uses.dedup();
        let whole = |uses: &[(usize, usize)]| {
            uses.iter().map(|&(_, piece)| pieces[piece].mesh.bounds()).fold(Bounds::EMPTY, Bounds::union)
        };
        let sizes = HashMap::from_iter(uses.chunk_by(|a, b| a.0 == b.0).map(|uses| (uses[0].0, whole(uses).size())));
        uses.retain(|&(_, piece)| !changed[piece].is_empty());
        for moment in poses::moments(&data.clips, moments).take_while(|_| !uses.is_empty()) {
            let worlds = poses::worlds(&data.nodes, moment)?;
            for &(skin, number) in &uses {
                let joints = memory::collect(data.skins[skin].joints.iter().map(|joint| {
                    worlds[joint.node as usize]
                        * DAffine3::from_mat4(Mat4::from_cols_array(&joint.inverse_bind).as_dmat4())
                }))?;
                let (piece, error) = (&pieces[number], &mut errors[number]);
                for (position, slots) in &changed[number] {
                    let at = Vec3::from(piece.mesh.positions.values()[*position]).as_dvec3();
                    let share = |(joint, weight): (u32, f64)| joints[joint as usize].transform_point3(at) * weight;
                    let given = piece.influences.iter().flat_map(|all| all.of(*position));
                    let before = given.map(|own| share((own.joint, own.weight))).sum::<DVec3>();
                    let after =
                        slots.iter().copied().take_while(|slot| slot.1 > 0.0).map(share).sum::<DVec3>() / self.one();
                    error.distance = error.distance.max(before.distance(after));
                }
                if moment.is_none() {
                    let scale = joints.iter().map(|joint| joint.matrix3.x_axis.length()).fold(0.0, f64::max);
                    error.size = error.size.max(scale * sizes[&skin]);
                }
            }
        }
        Ok(errors)
    }
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Moved {
    /// In the scene's units.
    pub(super) distance: f64,
    /// That of all which its skin moves.
    pub(super) size: f64,
}

/// For each position of a piece that is `size` across, four values that are near where positions move alike.
pub(super) fn motions(piece: &Piece, size: f64) -> Result<Vec<[f32; 4]>> {
    // Each joint and each target pulls in a direction of its own.
    let direction = |number: u32| {
        let bytes = (u64::from(number) + 1)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9);
        Vec4::from_array(((bytes >> 32) as u32).to_le_bytes().map(|byte| f32::from(byte) - 127.5)).normalize()
    };
    let mut motions = memory::zeroed::<Vec4>(piece.mesh.positions.values().len())?;
    if let Some(all) = &piece.influences {
        let motion = |position| all.of(position).iter().map(|own| direction(own.joint) * own.weight as f32).sum();
        motions.iter_mut().enumerate().for_each(|(position, slot)| *slot = motion(position));
    }
    for (Target { deltas, .. }, number) in piece.targets.iter().zip(0..) {
        // With the weight that these values get, a move by a target counts about as one at rest does.
        let axes = [0, 1, 2].map(|axis| direction(!(3 * number + axis)) * (5.0 / size) as f32);
        for delta in &**deltas {
            motions[delta.vertex as usize] += axes.iter().zip(delta.position).map(|(axis, x)| axis * x).sum::<Vec4>();
        }
    }
    memory::collect(motions.into_iter().map(|motion| if motion.is_finite() { motion.to_array() } else { [0.0; 4] }))
}
