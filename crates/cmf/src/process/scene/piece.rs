//! A geometry that is finished, and not yet in buffers.

use std::hash::{BuildHasher, Hasher};

use cmf_runtime::scene::Target;

use super::morphs;
use crate::base::error::Result;
use crate::base::memory;
use crate::gpu::{Grid, Semantic};
use crate::mesh::{Mesh, each_attribute};
use crate::model::{Binding, Influence, Influences, Shape};
use crate::process::quantize::grids;

/// What deforms it counts into the values of its positions, which then have indices.
#[derive(PartialEq)]
pub(crate) struct Piece {
    /// Its parts have no names and no materials.
    pub(crate) mesh: Mesh,
    /// Each position has at least one, the heaviest first, and they sum to one.
    pub(super) influences: Option<Influences>,
    pub(super) targets: Vec<Target<'static>>,
    /// Those of a source that was quantised already.
    pub(super) grids: Vec<(Semantic, Grid)>,
}

impl Piece {
    /// `mesh` is the `shapes` joined and completed. With a skin of so many `joints`, a position that has
    /// none of them gets the one after the last.
    pub(super) fn new(
        mut mesh: Mesh,
        shapes: &[Shape],
        joints: Option<usize>,
        names: &[String],
        renews_normals: bool,
    ) -> Result<Self> {
        let (targets, origins) = morphs::targets(&mut mesh, shapes, names, renews_normals)?;
        let mut influences = joints.map(|joints| settled(shapes, joints as u32)).transpose()?;
        if let Some((all, origins)) = influences.as_mut().zip(origins) {
            let mut split = Influences::default();
            origins.iter().try_for_each(|&origin| split.push(all.of(origin as usize).iter().copied()))?;
            *all = split;
        }
        let grids = shapes[0].layout.as_ref().map(grids::of).unwrap_or_default();
        Ok(Self { mesh, influences, targets, grids })
    }

    pub(super) fn hash(&self, seed: &impl BuildHasher) -> u64 {
        let mut hasher = seed.build_hasher();
        each_attribute!(&self.mesh, |_, attribute| hasher.write(bytemuck::cast_slice(attribute.values())));
        hasher.write(bytemuck::cast_slice(self.mesh.positions.indices().unwrap_or_default()));
        self.targets.iter().for_each(|target| hasher.write(bytemuck::cast_slice(&target.deltas)));
        for influence in self.influences.iter().flat_map(|all| (0..all.len()).flat_map(|position| all.of(position))) {
            hasher.write_u64(influence.weight.to_bits() ^ u64::from(influence.joint));
        }
        hasher.finish()
    }
}

fn settled(shapes: &[Shape], joints: u32) -> Result<Influences> {
    let (mut all, mut own) = (Influences::default(), Vec::<Influence>::new());
    for shape in shapes {
        for position in 0..shape.mesh.positions.values().len() {
            let given = if let Some(Binding::Weighted(given)) = &shape.binding { given.of(position) } else { &[] };
            own.clear();
            memory::extend(&mut own, given)?;
            own.retain(|influence| influence.weight > 0.0 && influence.weight.is_finite());
            own.sort_by_key(|influence| influence.joint);
            own.dedup_by(|later, first| {
                first.weight += if later.joint == first.joint { later.weight } else { 0.0 };
                later.joint == first.joint
            });
            own.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            if own.is_empty() {
                own.push(Influence {
                    joint: given.first().map_or(joints, |first| first.joint.min(joints)),
                    weight: 1.0,
                });
            }
            let total = own.iter().map(|influence| influence.weight).sum::<f64>();
            all.push(own.iter().map(|&Influence { joint, weight }| Influence { joint, weight: weight / total }))?;
        }
    }
    Ok(all)
}
