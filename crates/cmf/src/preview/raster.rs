//! The nearest triangle at each sample.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Attribute;

/// A mesh's positions on the canvas. Samples lie at whole coordinates.
pub(super) type Points = Attribute<[f32; 3]>;

/// Added to a nearness, it gives a positive float, whose bits then sort as it does.
const LIFT: f32 = 2.0;

/// A triangle at a sample: its nearness above its number, so that the nearer is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit(u64);

impl Hit {
    pub(super) fn triangle(self) -> usize {
        self.0 as u32 as usize
    }

    pub(super) fn nearness(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32) - LIFT
    }
}

pub(super) struct Canvas {
    pub(super) size: [usize; 2],
    points: Points,
    /// A [`Hit`], or 0. Keeping the greatest makes the order of drawing irrelevant.
    samples: Vec<AtomicU64>,
}

impl Canvas {
    /// For a triangle with holes, `stencil` gives a test of whether it covers a sample.
    pub(super) fn draw<Test: Fn(Vec2) -> bool>(
        points: Points,
        size: [usize; 2],
        stencil: impl Fn(usize, [Vec3; 3]) -> Option<Test> + Sync,
    ) -> Result<Self> {
        let canvas = Self { size, points, samples: memory::zeroed(size[0] * size[1])? };
        // Small blocks, because a few triangles may cover the whole canvas.
        parallel::visit(parallel::ranges(canvas.points.corner_count() / 3, 1 << 10), |triangles| {
            for triangle in triangles {
                let corners = canvas.corners(triangle);
                let rows = rows(corners, size[1]);
                if rows.is_empty() {
                    continue;
                }
                match stencil(triangle, corners) {
                    None => canvas.fill(triangle as u32, corners, rows, |_| true),
                    Some(covers) => canvas.fill(triangle as u32, corners, rows, covers),
                }
            }
        });
        Ok(canvas)
    }

    #[inline]
    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        bytemuck::cast(self.points.triangle(triangle))
    }

    #[inline]
    pub(super) fn at(&self, x: usize, y: usize) -> Option<Hit> {
        let sample = self.samples[y * self.size[0] + x].load(Relaxed);
        (sample != 0).then_some(Hit(sample))
    }

    #[inline]
    fn fill(&self, triangle: u32, corners: [Vec3; 3], rows: Range<usize>, covers: impl Fn(Vec2) -> bool) {
        let (width, samples) = (self.size[0], &self.samples[..]);
        scan(triangle, corners, rows, width, |[x, y], Hit(ours)| {
            let sample = &samples[y * width + x];
            if sample.load(Relaxed) < ours && covers(Vec2::new(x as f32, y as f32)) {
                sample.fetch_max(ours, Relaxed);
            }
        });
    }
}

/// The samples after `from`, up to and including `to`.
#[inline]
fn between(from: f32, to: f32, len: usize) -> Range<usize> {
    from as u32 as usize + 1..len.min(to as u32 as usize + 1)
}

/// The rows of samples that a triangle crosses.
#[inline]
pub(super) fn rows([a, b, c]: [Vec3; 3], height: usize) -> Range<usize> {
    between(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), height)
}

/// Visits a triangle's samples in some of its [`rows`], so that a sliver costs its length and not its
/// box. Two triangles work out the edge that they share alike, so no sample falls between them.
#[inline]
pub(super) fn scan(
    triangle: u32,
    [a, b, c]: [Vec3; 3],
    rows: Range<usize>,
    width: usize,
    mut visit: impl FnMut([usize; 2], Hit),
) {
    let sorted = |a: Vec3, b: Vec3| if a.y <= b.y { (a, b) } else { (b, a) };
    let (a, b) = sorted(a, b);
    let (b, bottom) = sorted(b, c);
    let (top, middle) = sorted(a, b);
    for row in rows {
        let y = row as f32;
        let crossing = |from: Vec3, to: Vec3| from + (to - from) * ((y - from.y) / (to.y - from.y));
        let (from, to) = if y <= middle.y { (top, middle) } else { (middle, bottom) };
        let (long, short) = (crossing(top, bottom), crossing(from, to));
        let (left, right) = if long.x <= short.x { (long, short) } else { (short, long) };
        let slope = (right.z - left.z) / (right.x - left.x);
        for x in between(left.x, right.x, width) {
            let nearness = left.z + slope * (x as f32 - left.x) + LIFT;
            visit([x, row], Hit(u64::from(nearness.to_bits()) << 32 | u64::from(triangle)));
        }
    }
}

/// For each corner, twice the area between a sample and the opposite edge, and its weight there.
#[inline]
pub(super) fn weights(corners: [Vec3; 3], enlargements: Vec3, sample: Vec2) -> (Vec3, Vec3) {
    let [a, b, c] = corners.map(|corner| corner.xy() - sample);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)).abs() + 1e-12;
    let weights = areas * enlargements;
    (areas, weights * weights.element_sum().recip())
}
