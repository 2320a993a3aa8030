//! Finding the nearest point of many triangles.

use std::ops::RangeInclusive;

use bytemuck::Zeroable;
use glam::{DVec3, Vec3, Vec4};

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::blocks;
use crate::mesh::Bounds;

/// The children of a node, and the triangles of a leaf.
const WAYS: usize = 4;

/// The triangles that one thread sorts.
const BLOCK_TRIANGLES: usize = 1 << 15;

/// The nodes that a search may visit: so many at first, and so many more for each point. Where all
/// boxes overlap, finding the very nearest would take the square of the time.
const FIRST_VISITS: usize = 1 << 18;
const VISITS_A_POINT: usize = 128;

/// Triangles in a tree of boxes.
pub(super) struct Surface<'a> {
    positions: &'a [[f32; 3]],
    triangles: Vec<[u32; 3]>,
    /// From the leaves up. Node `n` holds the boxes of the nodes from `WAYS * n` on in the layer below.
    layers: Vec<Vec<Node>>,
}

/// Boxes side by side, axis by axis, for vector instructions.
#[derive(Clone, Copy, Zeroable)]
struct Node {
    min: [Vec4; 3],
    max: [Vec4; 3],
}

impl Node {
    /// Boxes that are missing are infinitely far from any point.
    #[inline]
    fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut node = Self { min: [Vec4::INFINITY; 3], max: [Vec4::NEG_INFINITY; 3] };
        for (lane, Bounds { min, max }) in boxes.enumerate() {
            (0..3).for_each(|axis| (node.min[axis][lane], node.max[axis][lane]) = (min[axis], max[axis]));
        }
        node
    }

    fn bounds(&self) -> Bounds {
        Bounds { min: self.min.map(Vec4::min_element), max: self.max.map(Vec4::max_element) }
    }

    #[inline(always)]
    fn squared_distances(&self, point: Vec3) -> Vec4 {
        let gap = |axis: usize| (self.min[axis] - point[axis]).max(point[axis] - self.max[axis]).max(Vec4::ZERO);
        gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)
    }
}

/// A point of a surface.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) triangle: [u32; 3],
    /// The share of each corner.
    pub(super) weights: DVec3,
    /// From the point that was asked about.
    pub(super) distance: f64,
}

impl<'a> Surface<'a> {
    pub(super) fn new(mut triangles: Vec<[u32; 3]>, positions: &'a [[f32; 3]]) -> Result<Self> {
        let all = [triangles.len()].into_iter();
        let blocks = blocks::arrange_each(&mut triangles, all, BLOCK_TRIANGLES, |vertex| positions[vertex as usize])?;
        parallel::for_each(blocks.into_iter(), |(_, block)| sort_along_curve(block, positions))?;

        let mut lowest = memory::zeroed(triangles.len().div_ceil(WAYS * WAYS))?;
        let pieces = lowest.chunks_mut(BLOCK_TRIANGLES / (WAYS * WAYS)).zip(triangles.chunks(BLOCK_TRIANGLES));
        parallel::visit(pieces, |(nodes, triangles)| {
            for (node, triangles) in nodes.iter_mut().zip(triangles.chunks(WAYS * WAYS)) {
                *node = Node::new(triangles.chunks(WAYS).map(|leaf| around(leaf.as_flattened(), positions)));
            }
        });
        let mut layers = vec![lowest];
        while let Some(layer) = layers.last().filter(|layer| layer.len() > 1) {
            layers.push(memory::collect(layer.chunks(WAYS).map(|nodes| Node::new(nodes.iter().map(Node::bounds))))?);
        }
        Ok(Self { positions, triangles, layers })
    }

    pub(super) fn search(&self) -> Search<'_> {
        Search { surface: self, last_leaf: 0, visits_left: FIRST_VISITS, waiting: Vec::new() }
    }
}

#[inline]
fn around(vertices: &[u32], positions: &[[f32; 3]]) -> Bounds {
    Bounds::around(vertices.iter().map(|&vertex| positions[vertex as usize]))
}

/// Morton's order, in which neighbours in the list are mostly neighbours in space.
fn sort_along_curve(triangles: &mut [[u32; 3]], positions: &[[f32; 3]]) -> Result<()> {
    let middles = memory::collect(triangles.iter().map(|&triangle| {
        triangle.into_iter().map(|vertex| Vec3::from(positions[vertex as usize]) / 4.0).sum::<Vec3>().to_array()
    }))?;
    memory::ensure_room(32 * middles.len())?;
    let middles = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&middles), 12, 0).expect("whole points");
    for (triangle, rank) in memory::copied(triangles)?.into_iter().zip(meshopt::spatial_sort_remap(&middles)) {
        triangles[rank as usize] = triangle;
    }
    Ok(())
}

/// Finds spots one after another, with visits in proportion to their number.
pub(super) struct Search<'a> {
    surface: &'a Surface<'a>,
    last_leaf: usize,
    visits_left: usize,
    /// The nodes to visit, the next one last: each after its squared distance and its height.
    waiting: Vec<(f32, u32, usize)>,
}

impl Search<'_> {
    /// The nearest spot, or the best so far when the visits run out. Any will do that is no farther
    /// than the start of `range`, and none that is beyond its end. A spot counts as farther by its
    /// `handicap`.
    pub(super) fn nearest(
        &mut self,
        point: DVec3,
        range: RangeInclusive<f64>,
        handicap: impl Fn(&Spot) -> f64,
    ) -> Option<Spot> {
        let Surface { positions, triangles, layers } = self.surface;
        let (enough, mut reach) = range.into_inner();
        let (rounded, mut best) = (point.as_vec3(), None);
        self.visits_left += VISITS_A_POINT;
        self.waiting.clear();
        self.waiting.push((0.0, layers.len() as u32, 0));
        if layers.len() > 2 {
            // Most points lie near the last.
            self.waiting.push((0.0, 2, self.last_leaf / (WAYS * WAYS)));
        }
        while self.visits_left > 0
            && let Some((squared_distance, height, node)) = self.waiting.pop()
        {
            let squared_reach = (reach * reach) as f32;
            if squared_distance > squared_reach {
                continue;
            }
            self.visits_left -= 1;
            if height > 0 {
                let Some(boxes) = layers[height as usize - 1].get(node) else { continue };
                let (start, distances) = (self.waiting.len(), boxes.squared_distances(rounded));
                for lane in (0..WAYS).filter(|&lane| distances[lane] <= squared_reach) {
                    self.waiting.push((distances[lane], height - 1, WAYS * node + lane));
                }
                self.waiting[start..].sort_by(|a, b| b.0.total_cmp(&a.0));
                continue;
            }
            for &triangle in triangles.iter().skip(WAYS * node).take(WAYS) {
                let Bounds { min, max } = around(&triangle, positions);
                if rounded.distance_squared(rounded.max(min.into()).min(max.into())) > squared_reach {
                    continue;
                }
                let offsets = corners(triangle, positions).map(|corner| corner - point);
                let weights = nearest_weights(offsets);
                let mut spot = Spot { triangle, weights, distance: mix(offsets, weights).length() };
                if spot.distance <= reach {
                    spot.distance += handicap(&spot);
                }
                if spot.distance <= reach {
                    (best, reach, self.last_leaf) = (Some(spot), spot.distance, node);
                    if reach <= enough {
                        return best;
                    }
                }
            }
        }
        best
    }
}

/// In doubles, so that no product overflows.
pub(super) fn corners(triangle: [u32; 3], positions: &[[f32; 3]]) -> [DVec3; 3] {
    triangle.map(|vertex| Vec3::from(positions[vertex as usize]).into())
}

pub(super) fn mix([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// The weights of the triangle's point that is nearest to the origin. However they are rounded,
/// they name a point of the triangle.
fn nearest_weights([a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)), normal.dot(a.cross(b - a)));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_edge = |from: DVec3, to: DVec3| {
        let along = (from.dot(from - to) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (along, from.lerp(to, along).length_squared())
    };
    match [on_edge(a, b), on_edge(b, c), on_edge(c, a)] {
        [(along, ab), (_, bc), (_, ca)] if ab <= bc.min(ca) => DVec3::new(1.0 - along, along, 0.0),
        [_, (along, bc), (_, ca)] if bc <= ca => DVec3::new(0.0, 1.0 - along, along),
        [.., (along, _)] => DVec3::new(along, 0.0, 1.0 - along),
    }
}
