//! Halving triangles with meshoptimizer, block by block.

use glam::DVec3;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::detail::Detail;
use super::paint::{self, Paints};
use super::surface::Surface;
use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::gpu::blocks::{self, LocalVertices};

/// Few enough that meshoptimizer's tables fit a core's cache.
const BLOCK_TRIANGLES: usize = 1 << 15;

/// meshoptimizer's time grows with the square of the triangles at one place. If more than this many
/// meet anywhere, blocks of this size keep them apart.
const CROWD: usize = 1 << 11;

/// How much a change of normal, and of UV, colour or motion, counts beside a move by the size of a block.
const NORMAL_WEIGHT: f32 = 0.02;
const PAINT_WEIGHT: f32 = 0.2;

/// A vertex's normal, UVs, colour and motion, four floats each.
type Attributes = [f32; 16];

/// What a level may give up to be small.
#[derive(Clone, Copy)]
pub(super) struct Care {
    /// The most that meshoptimizer's error may be, as a share of a block's size.
    limit: f32,
    /// UVs and colours count even where shape alone would do, which is slower.
    weighs_paint: bool,
}

impl Care {
    pub(super) const LEAST: Self = Self { limit: 0.05, weighs_paint: false };
}

pub(super) struct Simplifier<'a> {
    positions: &'a [[f32; 3]],
    /// For each vertex, the first at the same place.
    pub(super) places: Vec<u32>,
    paints: Paints<'a>,
    /// The places that must stay.
    pinned: Vec<bool>,
}

impl<'a> Simplifier<'a> {
    pub(super) fn new(positions: &'a [[f32; 3]], paints: Paints<'a>) -> Result<Self> {
        let places = distinct::first_with_key(positions.len(), |vertex| distinct::place(positions[vertex]))?;
        Ok(Self { positions, pinned: memory::zeroed(places.len())?, places, paints })
    }

    /// Keeps from now on what `level` took from `finer` nearest to each of `points`.
    pub(super) fn pin(&mut self, points: &[DVec3], finer: &Detail, level: &Detail) -> Result<()> {
        let mut is_kept = memory::zeroed::<bool>(self.places.len())?;
        level.indices.iter().for_each(|&vertex| is_kept[self.places[vertex as usize] as usize] = true);
        let is_gone = |vertex: &u32| !is_kept[self.places[*vertex as usize] as usize];
        let mut gone = memory::copied(finer.triangles())?;
        gone.retain(|triangle| triangle.iter().any(is_gone));
        let gone = Surface::new(gone, self.positions)?;
        let mut search = gone.search();
        for spot in points.iter().filter_map(|&point| search.nearest(point, 0.0..=f64::INFINITY, |_| 0.0)) {
            for vertex in spot.triangle.into_iter().filter(is_gone) {
                self.pinned[self.places[vertex as usize] as usize] = true;
            }
        }
        Ok(())
    }

    /// About half the triangles of `finer`, or as few more as its borders and `care` allow, with the
    /// error not yet measured. Also the care to take next if these will not do.
    pub(super) fn halve(&self, finer: &Detail, care: Care) -> Result<(Detail, Care)> {
        let mut indices = memory::copied(&finer.indices)?;
        let position = |vertex: u32| self.positions[vertex as usize];
        let blocks = blocks::arrange_each(
            indices.as_chunks_mut().0,
            finer.part_lens.iter().copied(),
            self.block_size(&finer.indices)?,
            position,
        )?;
        let locked = self.locked_places(&blocks)?;
        let mut coarser =
            Detail { indices: Vec::new(), part_lens: memory::zeroed(finer.part_lens.len())?, error: finer.error };
        let mut results = memory::filled((0, Vec::new(), 0.0), blocks.len())?;
        parallel::for_each_with(blocks.into_iter().zip(&mut results), |local, ((part, block), result)| {
            let (indices, error) = self.halve_block(block.as_flattened_mut(), &locked, care, local)?;
            *result = (part, indices, error);
            Ok(())
        })?;
        let mut reached = 0.0f32;
        for (part, indices, error) in results {
            memory::extend(&mut coarser.indices, &indices)?;
            coarser.part_lens[part] += indices.len() / 3;
            reached = reached.max(error);
        }
        // An error of shape alone says nothing of the limit that paint needs.
        let limit = if care.weighs_paint { reached } else { care.limit };
        Ok((coarser, Care { limit: limit * 2.0 / 3.0, weighs_paint: true }))
    }

    fn block_size(&self, indices: &[u32]) -> Result<usize> {
        let mut corners = memory::zeroed::<u32>(self.places.len())?;
        indices.iter().for_each(|&vertex| corners[self.places[vertex as usize] as usize] += 1);
        Ok(if corners.iter().any(|&count| count as usize > CROWD) { CROWD } else { BLOCK_TRIANGLES })
    }

    /// The pinned places, and those that several blocks use, so that no crack opens there.
    fn locked_places(&self, blocks: &[(usize, &mut [[u32; 3]])]) -> Result<Vec<bool>> {
        let mut owners = memory::zeroed::<u32>(self.places.len())?;
        let mut locked = memory::copied(&self.pinned)?;
        for (owner, (_, block)) in (1..).zip(blocks) {
            for place in block.as_flattened().iter().map(|&vertex| self.places[vertex as usize] as usize) {
                locked[place] |= owners[place] != 0 && owners[place] != owner;
                owners[place] = owner;
            }
        }
        Ok(locked)
    }

    fn halve_block(
        &self,
        indices: &mut [u32],
        locked: &[bool],
        care: Care,
        local: &mut LocalVertices,
    ) -> Result<(Vec<u32>, f32)> {
        local.localize(indices, self.positions.len())?;
        let vertices = || local.vertices.iter().copied();
        let positions = memory::collect(vertices().map(|vertex| self.positions[vertex as usize]))?;
        let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).expect("whole vertices");
        let mut flags = memory::filled(SimplifyVertex::None, positions.len())?;
        for (flags, vertex) in flags.iter_mut().zip(vertices()) {
            flags.set(SimplifyVertex::Lock, locked[self.places[vertex as usize] as usize]);
        }
        let ensure_room = || memory::ensure_room(64 * indices.len() + 500 * positions.len());

        let (target, mut error, mut result) = (indices.len() / 6 * 3, 0.0, Vec::new());
        let weighs_all = care.weighs_paint || self.paints.motions.is_some();
        if !weighs_all {
            ensure_room()?;
            let options = SimplifyOptions::None;
            result =
                meshopt::simplify_with_locks(indices, &adapter, &flags, target, care.limit, options, Some(&mut error));
        }
        if weighs_all || result.len() > target + target / 2 {
            // Hard edges and seams may be in the way, so let go of those that do not show.
            let paints = memory::collect(vertices().map(|vertex| self.paints.at(vertex)))?;
            for (flags, is_hard) in flags.iter_mut().zip(paint::hard_seams(indices.as_chunks().0, &positions, &paints)?)
            {
                flags.set(SimplifyVertex::Protect, is_hard);
            }
            let attributes = memory::collect(vertices().zip(&paints).map(|(vertex, paint)| {
                let [x, y, z] = self.paints.normal(vertex);
                [[x, y, z, 0.0], paint.uvs.into(), paint.color.into(), self.paints.motion(vertex)]
            }))?;
            ensure_room()?;
            result = meshopt::simplify_with_attributes_and_locks(
                indices,
                &adapter,
                attributes.as_flattened().as_flattened(),
                &weights(bytemuck::cast_slice(&attributes)),
                size_of::<Attributes>(),
                &flags,
                target,
                care.limit,
                SimplifyOptions::Permissive,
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

/// Zero for what is the same at all vertices, so that meshoptimizer spends no time on it.
fn weights(vertices: &[Attributes]) -> Attributes {
    std::array::from_fn(|lane| match vertices.iter().all(|vertex| vertex[lane] == vertices[0][lane]) {
        true => 0.0,
        false if lane < 4 => NORMAL_WEIGHT,
        false => PAINT_WEIGHT,
    })
}
