//! Keeping a level's UVs and colours where the full model has them.

use glam::{DVec3, Vec4};

use super::detail::Detail;
use super::surface::{self, Search, Spot, Surface};
use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::Mesh;

/// UVs that differ by more are different places in an image.
const NEAR_UV: f32 = 0.05;
/// The same for colours, on a scale that is about even to the eye.
const NEAR_COLOR: f32 = 0.06;
/// The share of its UVs' extent by which an image may slide on a triangle, as tiled ones do.
const SLIDE: f32 = 0.2;

/// A level passes if it is right at all of a few points, or else at nearly all of many. The share is
/// well under 2%, since points only estimate an area.
const FEW_SAMPLES: u32 = 1 << 9;
const MANY_SAMPLES: u32 = 1 << 11;
/// For the first level, the second and the rest. A level inherits faults, so each leaves some room.
const MOST_FAULTS: [usize; 3] = [12, 17, 22];

/// What decides the colour of a point. An attribute that the mesh lacks is zero.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    /// Both sets.
    pub(super) uvs: Vec4,
    pub(super) color: Vec4,
}

impl Paint {
    fn mix(corners: [Self; 3], weights: DVec3) -> Self {
        let weights = weights.as_vec3();
        let mix = |[a, b, c]: [Vec4; 3]| a * weights.x + b * weights.y + c * weights.z;
        Self { uvs: mix(corners.map(|paint| paint.uvs)), color: mix(corners.map(|paint| paint.color)) }
    }

    fn uv_extent(corners: [Self; 3]) -> Vec4 {
        let [a, b, c] = corners.map(|paint| paint.uvs);
        let [u, v, second_u, second_v] = (a.max(b).max(c) - a.min(b).min(c)).to_array();
        let (first, second) = (u.max(v), second_u.max(second_v));
        Vec4::new(first, first, second, second)
    }

    fn differs(self, other: Self, near_uvs: Vec4) -> bool {
        (self.uvs - other.uvs).abs().cmpgt(near_uvs).any() || !self.color.abs_diff_eq(other.color, NEAR_COLOR)
    }
}

/// The attributes of each vertex.
#[derive(Clone, Copy)]
pub(crate) struct Paints<'a> {
    pub(crate) mesh: &'a Mesh,
    /// For each vertex, a corner of the mesh.
    pub(crate) corners: &'a [u32],
    /// For each of its positions, values that are near where positions move alike.
    pub(crate) motions: Option<&'a [[f32; 4]]>,
}

impl Paints<'_> {
    pub(super) fn motion(&self, vertex: u32) -> [f32; 4] {
        self.motions.map_or([0.0; 4], |all| all[self.mesh.positions.index(self.corners[vertex as usize] as usize)])
    }

    pub(super) fn at(&self, vertex: u32) -> Paint {
        let corner = self.corners[vertex as usize] as usize;
        let [[u, v], [second_u, second_v]] =
            [self.mesh.uvs(), self.mesh.second_uvs()].map(|uvs| uvs.map_or([0.0; 2], |uvs| uvs.at(corner)));
        let color = self.mesh.colors().map_or([0.0; 4], |colors| colors.at(corner).map(|linear| linear.abs().sqrt()));
        Paint { uvs: Vec4::new(u, v, second_u, second_v), color: color.into() }
    }

    pub(super) fn normal(&self, vertex: u32) -> [f32; 3] {
        self.mesh.normals().map_or([0.0; 3], |normals| normals.at(self.corners[vertex as usize] as usize))
    }
}

/// Marks a vertex at each place where a seam would show if triangles reached across it.
pub(super) fn hard_seams(triangles: &[[u32; 3]], positions: &[[f32; 3]], paints: &[Paint]) -> Result<Vec<bool>> {
    // A jump that is much wider than the triangles beside it skips over something, however small
    // it is. In a palette, it leads to the next colour.
    let mut extents = memory::filled(Vec4::ZERO, paints.len())?;
    for triangle in triangles {
        let extent = Paint::uv_extent(triangle.map(|vertex| paints[vertex as usize]));
        triangle.iter().for_each(|&vertex| extents[vertex as usize] = extents[vertex as usize].max(extent));
    }
    let firsts = distinct::first_with_key(positions.len(), |vertex| distinct::place(positions[vertex]))?;
    memory::collect(firsts.iter().enumerate().map(|(vertex, &first)| {
        let near_uvs = (4.0 * extents[vertex].min(extents[first as usize])).min(Vec4::splat(NEAR_UV));
        paints[vertex].differs(paints[first as usize], near_uvs)
    }))
}

/// The full model, to compare levels with.
pub(super) struct Reference<'a> {
    surface: Surface<'a>,
    positions: &'a [[f32; 3]],
    paints: Paints<'a>,
    /// For each vertex, a part that uses it.
    parts: Vec<u32>,
}

impl<'a> Reference<'a> {
    /// `None` for a model that has no paint to get wrong.
    pub(super) fn new(full: &Detail, positions: &'a [[f32; 3]], paints: Paints<'a>) -> Result<Option<Self>> {
        let mesh = paints.mesh;
        if mesh.uvs().is_none() && mesh.second_uvs().is_none() && mesh.colors().is_none() {
            return Ok(None);
        }
        let (mut parts, mut vertices) = (memory::zeroed(positions.len())?, full.indices.iter());
        for (part, len) in (0..).zip(&full.part_lens) {
            vertices.by_ref().take(3 * len).for_each(|&vertex| parts[vertex as usize] = part);
        }
        let surface = Surface::new(memory::copied(full.triangles())?, positions)?;
        Ok(Some(Self { surface, positions, paints, parts }))
    }

    /// Points where `level` is not painted as the nearest point of the full model is. None if they
    /// are too few to show in the level of that `number`, from 0.
    pub(super) fn faults(&self, level: &[[u32; 3]], number: usize) -> Result<Vec<DVec3>> {
        let mut areas = parallel::tabulate(level.len(), |triangle| {
            let [a, b, c] = surface::corners(level[triangle], self.positions);
            (b - a).cross(c - a).length()
        })?;
        (1..areas.len()).for_each(|triangle| areas[triangle] += areas[triangle - 1]);
        let mut search = self.surface.search();
        let mut fault = |(triangle, weights): (usize, DVec3)| self.fault(level[triangle], weights, &mut search);
        if scattered(&areas, FEW_SAMPLES).find_map(&mut fault).is_none() {
            return Ok(Vec::new());
        }
        let faults = Vec::from_iter(scattered(&areas, MANY_SAMPLES).filter_map(fault));
        Ok(if faults.len() > MOST_FAULTS[number.min(2)] { faults } else { Vec::new() })
    }

    /// The point of a level's triangle, if its paint is wrong.
    fn fault(&self, triangle: [u32; 3], weights: DVec3, search: &mut Search) -> Option<DVec3> {
        let paints = |triangle: [u32; 3]| triangle.map(|vertex| self.paints.at(vertex));
        let (corners, ours) = (surface::corners(triangle, self.positions), paints(triangle));
        let (point, paint) = (surface::mix(corners, weights), Paint::mix(ours, weights));
        let near_uvs = (SLIDE * Paint::uv_extent(ours)).max(Vec4::splat(NEAR_UV));
        let is_wrong = |spot: &Spot| {
            // Parts cut through one another, and each may have an image of its own.
            self.parts[spot.triangle[0] as usize] == self.parts[triangle[0] as usize]
                && paint.differs(Paint::mix(paints(spot.triangle), spot.weights), near_uvs)
        };
        // Where faces lie on one another, as a leaf's two sides do, any of them will do.
        let tie = 1e-4 * corners[0].distance(corners[1]);
        let nearest = search.nearest(point, tie..=f64::INFINITY, |spot| if is_wrong(spot) { 2.0 * tie } else { 0.0 });
        nearest.is_none_or(|spot| is_wrong(&spot)).then_some(point)
    }
}

/// `count` points spread evenly over triangles with these running `areas`: each a triangle and weights.
fn scattered(areas: &[f64], count: u32) -> impl Iterator<Item = (usize, DVec3)> {
    let step = areas.last().unwrap_or(&0.0) / f64::from(count);
    (0..count).map(f64::from).map(move |number| {
        // Steps of the plastic ratio leave no gaps in a square.
        let [a, b] = [0.754_877_666, 0.569_840_291].map(|step: f64| (0.5 + step * number).fract());
        let triangle = areas.partition_point(|&covered| covered < (number + 0.5) * step);
        (triangle, DVec3::new(a.min(b), (a - b).abs(), 1.0 - a.max(b)))
    })
}
