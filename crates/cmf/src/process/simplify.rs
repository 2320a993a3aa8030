//! Levels of detail that use the full model's vertices.

use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::blocks::{self, LocalVertices};
use super::distinct;
use crate::base::error::Result;
use crate::base::{memory, parallel};

const BLOCK_TRIANGLES: usize = 1 << 17;

/// meshoptimizer's time grows with the square of the triangles at one place. If more than this many
/// meet anywhere, blocks of this size keep them apart.
const CROWD: usize = 1 << 11;

/// How much a change of normal and of UV counts, beside a move by the size of a block.
const WEIGHTS: [f32; 5] = [0.02, 0.02, 0.02, 0.2, 0.2];

/// Triangles, part by part.
pub(crate) struct Detail {
    pub(crate) indices: Vec<u32>,
    /// The number of triangles in each part.
    pub(crate) part_lens: Vec<usize>,
    /// How far they may stray from the full model.
    pub(crate) error: f32,
}

pub(crate) struct Simplifier<'a, F> {
    positions: &'a [[f32; 3]],
    /// For each vertex, the first at the same place.
    places: Vec<u32>,
    /// A vertex's normal and UV.
    shading: F,
}

impl<'a, F: Fn(u32) -> [f32; 5] + Sync> Simplifier<'a, F> {
    pub(crate) fn new(positions: &'a [[f32; 3]], shading: F) -> Result<Self> {
        let places = distinct::first_with_key(positions.len(), |vertex| distinct::place(positions[vertex]))?;
        Ok(Self { positions, places, shading })
    }

    /// About half the triangles of `finer`, or as few more as its borders allow.
    pub(crate) fn halve(&self, finer: &Detail) -> Result<Detail> {
        let mut indices = memory::copied(&finer.indices)?;
        let position = |vertex: u32| self.positions[vertex as usize];
        let blocks = blocks::arrange_each(
            indices.as_chunks_mut().0,
            finer.part_lens.iter().copied(),
            self.block_size(&finer.indices)?,
            position,
        )?;
        let locked = self.shared_places(&blocks)?;
        let mut coarser =
            Detail { indices: Vec::new(), part_lens: memory::zeroed(finer.part_lens.len())?, error: finer.error };
        let mut results = memory::filled((0, Vec::new(), 0.0), blocks.len())?;
        parallel::for_each_with(blocks.into_iter().zip(&mut results), |local, ((part, block), result)| {
            let (indices, error) = self.halve_block(block.as_flattened_mut(), &locked, local)?;
            *result = (part, indices, error);
            Ok(())
        })?;
        for (part, indices, error) in results {
            memory::extend(&mut coarser.indices, &indices)?;
            coarser.part_lens[part] += indices.len() / 3;
            coarser.error = coarser.error.max(finer.error + error);
        }
        Ok(coarser)
    }

    fn block_size(&self, indices: &[u32]) -> Result<usize> {
        let mut corners = memory::zeroed::<u32>(self.places.len())?;
        indices.iter().for_each(|&vertex| corners[self.places[vertex as usize] as usize] += 1);
        Ok(if corners.iter().any(|&count| count as usize > CROWD) { CROWD } else { BLOCK_TRIANGLES })
    }

    /// Marks the places that several blocks use. Those stay, so that no crack opens there.
    fn shared_places(&self, blocks: &[(usize, &mut [[u32; 3]])]) -> Result<Vec<bool>> {
        let mut owners = memory::zeroed::<u32>(self.places.len())?;
        let mut shared = memory::zeroed::<bool>(self.places.len())?;
        for (owner, (_, block)) in (1..).zip(blocks) {
            for place in block.as_flattened().iter().map(|&vertex| self.places[vertex as usize] as usize) {
                shared[place] |= owners[place] != 0 && owners[place] != owner;
                owners[place] = owner;
            }
        }
        Ok(shared)
    }

    fn halve_block(&self, indices: &mut [u32], locked: &[bool], local: &mut LocalVertices) -> Result<(Vec<u32>, f32)> {
        local.localize(indices, self.positions.len())?;
        let vertices = || local.vertices.iter().map(|&vertex| vertex as usize);
        let positions = memory::collect(vertices().map(|vertex| self.positions[vertex]))?;
        let locks = memory::collect(vertices().map(|vertex| locked[self.places[vertex] as usize]))?;
        let positions = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).expect("whole vertices");
        memory::ensure_room(64 * indices.len() + 400 * locks.len())?;

        let (target, options) = (indices.len() / 6 * 3, SimplifyOptions::ErrorAbsolute);
        let mut error = 0.0;
        let mut result =
            meshopt::simplify_with_locks(indices, &positions, &locks, target, f32::MAX, options, Some(&mut error));
        if result.len() > target + target / 2 {
            // Hard edges and seams are in the way, so let them go where that shows least.
            let shading = memory::collect(local.vertices.iter().map(|&vertex| (self.shading)(vertex)))?;
            result = meshopt::simplify_with_attributes_and_locks(
                indices,
                &positions,
                shading.as_flattened(),
                &WEIGHTS,
                size_of_val(&WEIGHTS),
                &locks,
                target,
                f32::MAX,
                options | SimplifyOptions::Permissive,
                Some(&mut error),
            );
        }
        if result.is_empty() || !error.is_finite() {
            (result, error) = (memory::copied(indices)?, 0.0);
        }
        local.restore(&mut result);
        Ok((result, error))
    }
}
