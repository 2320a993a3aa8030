//! What a rounding of the positions would harm.

use bytemuck::Zeroable;
use glam::DVec3;

use super::Triangle;
use super::layers::{self, Layer};
use super::pieces::{self, Sample};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Mesh;

/// The share of a piece's area that may be spoilt.
const SPOILT_AREA: f64 = 0.02;

/// A triangle is spoilt if its normal times its area changes by this share. That is a turn of 20
/// degrees, and well short of collapsing.
const BEND: f64 = 0.35;

/// It is also spoilt if a corner moves by this share of its piece's size, the root of its area.
const SHIFT: f64 = 0.02;

/// Strays are a scan's noise while they are at most this share of the triangles, and beyond that
/// they are leaves or sparks.
const STRAYS: f64 = 0.01;

/// A way to round positions.
pub(crate) struct Rounding<F> {
    /// The distance between neighbouring results, along each axis.
    pub(crate) step: DVec3,
    pub(crate) round: F,
}

/// The places of a mesh at which rounding may show.
pub(crate) struct Survey<'a> {
    mesh: &'a Mesh,
    pieces: Vec<Piece>,
    /// The samples that are small enough to be spoilt, with their areas.
    delicate: Vec<(Sample, f64)>,
    layers: Vec<Layer>,
}

struct Piece {
    triangles: u32,
    samples: u32,
    /// Of its samples.
    area: f64,
    longest_side: f64,
    /// Its largest sample that faces each of six ways, after that sample's area.
    largest: [(f32, u32); 6],
}

impl Piece {
    fn size(&self) -> f64 {
        (self.area * f64::from(self.triangles) / f64::from(self.samples)).sqrt()
    }

    /// A lone triangle, a few that make a sliver, or a speck that the finest grid has no cell for.
    fn is_stray(&self, finest: f64) -> bool {
        let largest = self.largest.iter().fold(0.0, |most, &(area, _)| area.max(most));
        // Two like halves are a quad that someone made, such as a painted line.
        let is_quad = self.triangles == 2 && f64::from(largest) < 0.55 * self.area;
        let is_sliver = self.triangles <= 8 && 20.0 * self.area < self.longest_side * self.longest_side;
        self.triangles == 1 || (is_sliver && !is_quad) || self.longest_side < 4.0 * finest
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Extent {
    area: f64,
    longest_side: f64,
    facing: usize,
}

impl Extent {
    #[inline]
    fn of(triangle: Triangle) -> Self {
        let front = triangle.front();
        let axis = front.abs().max_position();
        let facing = 2 * axis + usize::from(front[axis] < 0.0);
        Self { area: front.length() / 2.0, longest_side: triangle.longest_side(), facing }
    }
}

/// Whether a triangle is so narrow that rounding in steps of `step` could bend it too far: each
/// corner moves by under a step, and so changes the area by under half a step times a side.
#[inline]
pub(super) fn may_bend(area: f64, longest_side: f64, step: f64) -> bool {
    1.5 * step * longest_side > BEND * area
}

impl<'a> Survey<'a> {
    /// Prepares to judge roundings whose steps are at most `step`, of a mesh that is `size` across.
    pub(crate) fn new(mesh: &'a Mesh, step: f64, size: f64) -> Result<Self> {
        let (pieces, samples) = pieces::find(&mesh.positions)?;
        let extents = parallel::tabulate(samples.len(), |at| Extent::of(Triangle::of(mesh, samples[at].triangle)))?;
        let unmeasured =
            |triangles| Piece { triangles, samples: 0, area: 0.0, longest_side: 0.0, largest: [(0.0, 0); 6] };
        let mut pieces = memory::collect(pieces.into_iter().map(unmeasured))?;
        for (sample, extent) in samples.iter().zip(&extents) {
            let piece = &mut pieces[sample.piece as usize];
            piece.samples += 1;
            piece.area += extent.area;
            piece.longest_side = piece.longest_side.max(extent.longest_side);
            if extent.area as f32 > piece.largest[extent.facing].0 {
                piece.largest[extent.facing] = (extent.area as f32, sample.triangle);
            }
        }

        let is_stray = |piece: &Piece| piece.is_stray(size / f64::from(1 << 24));
        let sizes = memory::collect(pieces.iter().map(Piece::size))?;
        let (mut delicate, mut strays) = (Vec::new(), Vec::new());
        for (&sample, &Extent { area, longest_side, .. }) in samples.iter().zip(&extents) {
            let is_delicate = may_bend(area, longest_side, step) || step / 2.0 > SHIFT * sizes[sample.piece as usize];
            if is_delicate && 2.0 * area > longest_side * Triangle::of(mesh, sample.triangle).noise() {
                let list = if is_stray(&pieces[sample.piece as usize]) { &mut strays } else { &mut delicate };
                memory::push(list, (sample, area))?;
            }
        }
        if strays.len() as f64 > STRAYS * mesh.triangle_count() as f64 {
            memory::extend(&mut delicate, &strays)?;
        }

        let mut probes = Vec::new();
        for piece in pieces.iter().filter(|piece| pieces.len() > 1 && !is_stray(piece)) {
            let mut largest = piece.largest.iter().filter(|(area, _)| *area > 0.0);
            largest.try_for_each(|&(_, triangle)| memory::push(&mut probes, triangle))?;
        }
        let layers = if probes.is_empty() { Vec::new() } else { layers::find(mesh, &probes, 2.0 * step)? };
        Ok(Self { mesh, pieces, delicate, layers })
    }

    /// The names of the parts that `rounding` would harm, each once and in their order.
    pub(crate) fn harmed_parts(&self, rounding: &Rounding<impl Fn(DVec3) -> DVec3 + Sync>) -> Result<Vec<String>> {
        let mut harmed = self.bent_triangles(rounding)?;
        self.sunk_layers(rounding).try_for_each(|layer| memory::push(&mut harmed, layer.triangles[0]))?;
        harmed.sort_unstable();
        let is_harmed = |range: &std::ops::Range<usize>| {
            let next = harmed.get(harmed.partition_point(|&triangle| (triangle as usize) < range.start));
            next.is_some_and(|&triangle| (triangle as usize) < range.end)
        };
        let (mut names, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for part in self.mesh.parts.iter().filter(|part| part.ranges.iter().any(is_harmed)) {
            seen.try_reserve(1)?;
            if seen.insert(&part.name) {
                memory::push(&mut names, memory::string(&part.name)?)?;
            }
        }
        Ok(names)
    }

    /// Each two triangles with a narrow gap between them, and the step from which rounding could close it.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = ([u32; 2], f64)> {
        self.layers.iter().map(|layer| (layer.triangles, layer.gap / layer.normal.abs().element_sum()))
    }

    pub(crate) fn is_harmless(&self, rounding: &Rounding<impl Fn(DVec3) -> DVec3 + Sync>) -> Result<bool> {
        Ok(self.sunk_layers(rounding).next().is_none() && self.bent_triangles(rounding)?.is_empty())
    }

    /// The spoilt triangles of the pieces that have too many.
    fn bent_triangles(&self, Rounding { round, .. }: &Rounding<impl Fn(DVec3) -> DVec3 + Sync>) -> Result<Vec<u32>> {
        let is_spoilt = parallel::tabulate(self.delicate.len(), |at| {
            let (Sample { triangle, piece }, area) = self.delicate[at];
            let before = Triangle::of(self.mesh, triangle);
            let after = Triangle(before.0.map(round));
            let shift = (0..3).map(|at| (after.0[at] - before.0[at]).abs().max_element()).fold(0.0, f64::max);
            after.front().distance(before.front()) > BEND * 2.0 * area
                || shift > SHIFT * self.pieces[piece as usize].size()
        })?;
        let spoilt =
            || self.delicate.iter().zip(&is_spoilt).filter_map(|(sample, &is_spoilt)| is_spoilt.then_some(sample));
        let mut areas = memory::zeroed::<f64>(self.pieces.len())?;
        spoilt().for_each(|(sample, area)| areas[sample.piece as usize] += area);
        let is_bent = |piece: usize| areas[piece] > SPOILT_AREA * self.pieces[piece].area;
        let mut bent = Vec::new();
        for (sample, _) in spoilt().filter(|(sample, _)| is_bent(sample.piece as usize)) {
            memory::push(&mut bent, sample.triangle)?;
        }
        Ok(bent)
    }

    /// The layers whose gap the rounding could close. Luck at the few triangles that were found would
    /// say nothing of those beside them.
    fn sunk_layers(&self, rounding: &Rounding<impl Fn(DVec3) -> DVec3>) -> impl Iterator<Item = &Layer> {
        let moves = |&triangle: &u32| Triangle::of(self.mesh, triangle).0.iter().any(|&at| (rounding.round)(at) != at);
        let may_close = |layer: &Layer| rounding.step.dot(layer.normal.abs()) >= layer.gap;
        self.layers.iter().filter(move |layer| may_close(layer) && layer.triangles.iter().any(moves))
    }
}
