//! Surfaces that lie just off others and face the same way, as posters, decals and rugs do. If
//! rounding closes the gap, the two flicker through each other.

use glam::DVec3;

use super::Triangle;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Bounds, Mesh};
use crate::process::boxes::{Probe, Tree};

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
    let tree = Tree::new(memory::collect(probes.iter().map(|&number| {
        let [min, max] = [-reach, reach].map(|side| (Triangle::of(mesh, number).middle() + side).as_vec3().into());
        Probe { reach: Bounds { min, max }, number }
    }))?)?;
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
                for probe in tree.near(&around(corners), &mut steps).filter(|probe| probe.number != number) {
                    if let Some(layer) = layer(mesh, probe.number, number).filter(|layer| layer.gap < reach) {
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
