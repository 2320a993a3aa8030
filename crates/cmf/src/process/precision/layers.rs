//! Surfaces that lie just off others and face the same way, as posters, decals and rugs do. If
//! rounding closes the gap, the two flicker through each other.

use glam::{DVec3, Vec3};

use super::Triangle;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Bounds, Mesh};

/// The cosine of the widest angle between layers.
const PARALLEL: f64 = 0.995;

/// A gap under this share of a triangle's length was not meant as one.
const NARROWEST: f64 = 5e-4;

/// Triangles that follow one another mostly lie together, so one look rules out this many.
const RUN: usize = 16;

/// The steps that the search may take for each triangle, so that a heap of them takes linear time.
const STEPS: usize = 256;

/// Two triangles with a narrow gap between them.
pub(super) struct Layer {
    /// The smaller, which lies on the other, then that one.
    pub(super) triangles: [u32; 2],
    pub(super) normal: DVec3,
    pub(super) gap: f64,
}

/// Finds the triangles that lie within `reach` of the middle of one of `probes`.
pub(super) fn find(mesh: &Mesh, probes: &[u32], reach: f64) -> Result<Vec<Layer>> {
    let tree = Tree::new(mesh, probes, reach)?;
    let found = parallel::map(parallel::ranges(mesh.triangle_count(), parallel::BLOCK / 2), |block| {
        let (mut layers, mut steps) = (Vec::new(), STEPS * block.len() + 4 * probes.len());
        let mut corners = [[0.0; 3]; 3 * RUN];
        for first in block.clone().step_by(RUN) {
            let corners = &mut corners[..3 * RUN.min(block.end - first)];
            mesh.positions.gather(3 * first..3 * first + corners.len(), &mut *corners, |slot, corner| *slot = corner);
            if tree.near(&around(corners), &mut steps).next().is_none() {
                continue;
            }
            for (corners, number) in corners.chunks(3).zip(first as u32..) {
                for probe in tree.near(&around(corners), &mut steps).filter(|probe| probe.triangle != number) {
                    if let Some(layer) = layer(mesh, probe.triangle, number).filter(|layer| layer.gap < reach) {
                        memory::push(&mut layers, layer)?;
                    }
                }
            }
        }
        Ok(layers)
    })?;
    let mut layers = memory::with_capacity(found.iter().map(Vec::len).sum())?;
    layers.extend(found.into_iter().flatten());
    Ok(layers)
}

#[inline]
fn around(corners: &[[f32; 3]]) -> Bounds {
    Bounds::around(corners.iter().copied())
}

/// The layer that two triangles make, if the middle of `probe` lies over or under `other`.
fn layer(mesh: &Mesh, probe: u32, other: u32) -> Option<Layer> {
    let (own, surface) = (Triangle::of(mesh, probe), Triangle::of(mesh, other));
    let (normal, middle, [a, b, c]) = (surface.front().try_normalize()?, own.middle(), surface.0);
    let is_inside =
        [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(middle - from).dot(normal) >= 0.0);
    if !is_inside || own.front().normalize_or_zero().dot(normal) < PARALLEL {
        return None;
    }
    let height = (middle - a).dot(normal);
    // Surfaces that cut through each other have no gap to keep.
    let keeps_clear = own.0.iter().all(|&corner| (corner - a).dot(normal) / height > 0.25);
    let (own_length, length) = (own.longest_side(), surface.longest_side());
    let is_meant = height.abs() > surface.noise().max(NARROWEST * own_length.min(length));
    let triangles = if own_length <= length { [probe, other] } else { [other, probe] };
    (keeps_clear && is_meant).then_some(Layer { triangles, normal, gap: height.abs() })
}

struct Probe {
    /// The box around its middle in which a layer may lie.
    reach: Bounds,
    triangle: u32,
}

/// A balanced tree of boxes: node `n` has the children `2n` and `2n + 1`, and the leaves are the probes.
struct Tree {
    boxes: Vec<Bounds>,
    probes: Vec<Probe>,
}

impl Tree {
    fn new(mesh: &Mesh, triangles: &[u32], reach: f64) -> Result<Self> {
        let mut probes = memory::collect(triangles.iter().map(|&triangle| {
            let [min, max] =
                [-reach, reach].map(|side| (Triangle::of(mesh, triangle).middle() + side).as_vec3().into());
            Probe { reach: Bounds { min, max }, triangle }
        }))?;
        let leaves = probes.len().next_power_of_two();
        let mut boxes = memory::filled(Bounds::EMPTY, 2 * leaves)?;
        Self::arrange(&mut probes, 1, leaves, &mut boxes);
        Ok(Self { boxes, probes })
    }

    fn arrange(probes: &mut [Probe], node: usize, leaves: usize, boxes: &mut [Bounds]) {
        boxes[node] = probes.iter().fold(Bounds::EMPTY, |all, probe| all.union(probe.reach));
        if leaves == 1 || probes.is_empty() {
            return;
        }
        let (axis, half) = ((Vec3::from(boxes[node].max) - Vec3::from(boxes[node].min)).max_position(), leaves / 2);
        if half < probes.len() {
            probes.select_nth_unstable_by(half, |a, b| {
                a.reach.min[axis].total_cmp(&b.reach.min[axis]).then(a.triangle.cmp(&b.triangle))
            });
        }
        let (low, high) = probes.split_at_mut(half.min(probes.len()));
        Self::arrange(low, 2 * node, half, boxes);
        Self::arrange(high, 2 * node + 1, half, boxes);
    }

    /// The probes that reach into `bounds`, for as long as there are `steps` left.
    #[inline]
    fn near(&self, bounds: &Bounds, steps: &mut usize) -> impl Iterator<Item = &Probe> {
        let (mut node, leaves) = (1, self.boxes.len() / 2);
        std::iter::from_fn(move || {
            while node != 0 && *steps > 0 {
                let (at, Bounds { min, max }) = (node, self.boxes[node]);
                let meets = (0..3)
                    .fold(true, |all, axis| all & (min[axis] <= bounds.max[axis]) & (bounds.min[axis] <= max[axis]));
                *steps -= 1;
                // Down to the first child, or else up to the next sibling, of which the root has none.
                node = if meets && at < leaves {
                    2 * at
                } else {
                    (at >> at.trailing_ones()) + usize::from(!(at + 1).is_power_of_two())
                };
                if meets && at >= leaves {
                    return self.probes.get(at - leaves);
                }
            }
            None
        })
    }
}
