//! MikkTSpace's own rules for quads.

use super::sample::{Sample, corners_of, uv_area};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Polygons;

type Quad = [[u32; 3]; 2];

/// The first triangle of each quad that was cut along its other diagonal, and whether it was a fan.
pub(super) struct Recut(Vec<Vec<(u32, bool)>>);

impl Recut {
    /// Cuts each quad along the diagonal that is shorter in the image, or else in space.
    pub(super) fn new(triangles: &mut [[u32; 3]], polygons: &Polygons, vertices: &[Sample]) -> Result<Self> {
        let count = if polygons.is_empty() { 0 } else { triangles.len() };
        let recut = parallel::map(parallel::ranges(count, parallel::BLOCK), |block| {
            let mut recut = Vec::new();
            for first in firsts(polygons, block) {
                let halves @ [[a, _, c], [d, e, _]] = [triangles[first], triangles[first + 1]];
                let is_fan = (a, c) == (d, e);
                let outline = outline(halves, is_fan);
                let diagonal = |from: usize| {
                    let (from, to) = (&vertices[outline[from] as usize], &vertices[outline[from + 2] as usize]);
                    (from.uv.distance_squared(to.uv), from.position.distance_squared(to.position))
                };
                if is_fan != (diagonal(0) <= diagonal(1)) {
                    memory::push(&mut recut, (first as u32, is_fan))?;
                }
            }
            Ok(recut)
        })?;
        recut.iter().flatten().for_each(|&(first, is_fan)| turn(&mut triangles[first as usize..], is_fan));
        Ok(Self(recut))
    }

    /// Cuts them as they were.
    pub(super) fn undo(self, triangles: &mut [[u32; 3]]) {
        self.0.into_iter().flatten().for_each(|(first, was_fan)| turn(&mut triangles[first as usize..], !was_fan));
    }
}

/// Gives both halves of each quad the side of the one that covers more of the image.
pub(super) fn agree(sides: &mut [i8], triangles: &[[u32; 3]], polygons: &Polygons, vertices: &[Sample]) {
    for first in firsts(polygons, 0..triangles.len()) {
        if sides[first] * sides[first + 1] < 0 {
            let [a, b] = [first, first + 1].map(|half| uv_area(corners_of(triangles[half], vertices)).abs());
            let side = sides[first + usize::from(a < b)];
            sides[first..first + 2].fill(side);
        }
    }
}

fn firsts(polygons: &Polygons, triangles: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    polygons.starting_in(triangles).filter(|fan| fan.len() == 2).map(|fan| fan.start)
}

#[inline]
fn outline([[a, b, c], [_, e, f]]: Quad, is_fan: bool) -> [u32; 4] {
    if is_fan { [a, b, c, f] } else { [a, b, e, f] }
}

/// Cuts the quad that the first two triangles make along its other diagonal.
#[inline]
fn turn(triangles: &mut [[u32; 3]], is_fan: bool) {
    let [a, b, c, d] = outline([triangles[0], triangles[1]], is_fan);
    triangles[..2].copy_from_slice(&if is_fan { [[a, b, d], [b, c, d]] } else { [[a, b, c], [a, c, d]] });
}
