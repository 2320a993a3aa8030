//! The see-through surfaces in front of the canvas, in order at each sample.
//!
//! Sorting samples and not triangles is right for surfaces that cross. They are found for one row of
//! pixels at a time, so they take little memory.

use std::ops::Range;

use glam::Vec2;

use super::camera::Camera;
use super::raster::{self, Canvas, Hit};
use super::surfaces::Surfaces;
use crate::base::error::Result;
use crate::base::memory;

/// From this alpha on, a surface is on the canvas, where it hides and shades others.
pub(super) const SOLID: f32 = 0.998;
const CLEAR: f32 = 0.002;
/// A sample keeps so many of its nearest layers.
pub(super) const DEPTH: usize = 16;

pub(super) struct Layers<'a> {
    surfaces: &'a Surfaces<'a>,
    canvas: &'a Canvas,
    camera: &'a Camera,
    /// Each blended triangle, with the rows of samples that it crosses.
    triangles: Vec<(u32, Range<u32>)>,
    /// The first row that is drawn.
    top: usize,
    counts: Vec<u8>,
    /// For each sample, its layers from the nearest on, each with its alpha.
    stacks: Vec<[(Hit, f32); DEPTH]>,
}

impl<'a> Layers<'a> {
    pub(super) fn new(surfaces: &'a Surfaces, canvas: &'a Canvas, camera: &'a Camera) -> Result<Self> {
        let mut triangles = Vec::new();
        for triangle in surfaces.blended() {
            let rows = raster::rows(canvas.corners(triangle), canvas.size[1]);
            if !rows.is_empty() {
                memory::push(&mut triangles, (triangle as u32, rows.start as u32..rows.end as u32))?;
            }
        }
        Ok(Self { surfaces, canvas, camera, triangles, top: 0, counts: Vec::new(), stacks: Vec::new() })
    }

    /// Those that cross `rows`, for one thread to draw `height` of them at a time.
    pub(super) fn band(&self, rows: Range<usize>, height: usize) -> Result<Self> {
        let mut triangles = Vec::new();
        self.crossing(&rows).try_for_each(|triangle| memory::push(&mut triangles, triangle.clone()))?;
        let len = if triangles.is_empty() { 0 } else { height * self.canvas.size[0] };
        Ok(Self { triangles, counts: memory::zeroed(len)?, stacks: memory::filled(Default::default(), len)?, ..*self })
    }

    fn crossing(&self, rows: &Range<usize>) -> impl Iterator<Item = &(u32, Range<u32>)> {
        self.triangles.iter().filter(|(_, own)| (own.start as usize) < rows.end && rows.start < own.end as usize)
    }

    pub(super) fn draw(&mut self, rows: Range<usize>) {
        let (mut counts, mut stacks) = (std::mem::take(&mut self.counts), std::mem::take(&mut self.stacks));
        counts.fill(0);
        for (triangle, own) in self.crossing(&rows) {
            let (corners, width) = (self.canvas.corners(*triangle as usize), self.canvas.size[0]);
            let Some(alpha) = self.surfaces.alpha(*triangle as usize, corners, Some(self.camera)) else { continue };
            let shared = rows.start.max(own.start as usize)..rows.end.min(own.end as usize);
            raster::scan(*triangle, corners, shared, width, |[x, y], hit| {
                let at = (y - rows.start) * width + x;
                let (stack, count) = (&mut stacks[at], usize::from(counts[at]));
                let place = stack[..count].partition_point(|&(other, _)| other > hit);
                if place == DEPTH || self.canvas.at(x, y) >= Some(hit) {
                    return;
                }
                let alpha = alpha.at(Vec2::new(x as f32, y as f32));
                if (CLEAR..SOLID).contains(&alpha) {
                    let kept = count.min(DEPTH - 1);
                    stack.copy_within(place..kept, place + 1);
                    (stack[place], counts[at]) = ((hit, alpha), kept as u8 + 1);
                }
            });
        }
        (self.top, self.counts, self.stacks) = (rows.start, counts, stacks);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// Only for a band that is not empty.
    #[inline]
    pub(super) fn at(&self, x: usize, y: usize) -> &[(Hit, f32)] {
        let at = (y - self.top) * self.canvas.size[0] + x;
        &self.stacks[at][..self.counts[at].into()]
    }
}
