//! The nearest triangle at each sample.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Attribute;

/// A mesh's positions on the canvas. Samples lie at whole coordinates.
pub(super) type Points = Attribute<[f32; 3]>;

/// Added to a nearness, it gives a positive float, whose bits then sort as it does.
const LIFT: f32 = 2.0;

pub(super) struct Canvas {
    pub(super) size: [usize; 2],
    points: Points,
    /// Nearness above the triangle's number, or 0. Keeping the greatest makes the order of drawing
    /// irrelevant.
    samples: Vec<AtomicU64>,
}

impl Canvas {
    pub(super) fn draw(points: Points, size: [usize; 2]) -> Result<Self> {
        let canvas = Self { size, points, samples: memory::zeroed(size[0] * size[1])? };
        // Small blocks, because a few triangles may cover the whole canvas.
        parallel::visit(parallel::ranges(canvas.points.corner_count() / 3, 1 << 10), |triangles| {
            triangles.for_each(|triangle| canvas.fill(triangle as u32, canvas.corners(triangle)));
        });
        Ok(canvas)
    }

    #[inline]
    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        bytemuck::cast(self.points.triangle(triangle))
    }

    /// The triangle at a sample and its nearness there.
    #[inline]
    pub(super) fn at(&self, x: usize, y: usize) -> Option<(usize, f32)> {
        let sample = self.samples[y * self.size[0] + x].load(Relaxed);
        (sample != 0).then(|| (sample as u32 as usize, f32::from_bits((sample >> 32) as u32) - LIFT))
    }

    /// Row by row, so that a sliver costs its length and not its box. Two triangles work out the
    /// edge that they share alike, so no sample falls between them.
    #[inline]
    fn fill(&self, triangle: u32, [a, b, c]: [Vec3; 3]) {
        let [width, height] = self.size;
        // The samples after `from`, up to and including `to`.
        let between = |from: f32, to: f32, len: usize| from as u32 as usize + 1..len.min(to as u32 as usize + 1);
        let rows = between(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), height);
        if rows.is_empty() {
            return;
        }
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
                let (sample, ours) =
                    (&self.samples[row * width + x], u64::from(nearness.to_bits()) << 32 | u64::from(triangle));
                if sample.load(Relaxed) < ours {
                    sample.fetch_max(ours, Relaxed);
                }
            }
        }
    }
}
