//! The separate things in a mesh. A level is often one object, so its parts do not tell them.

use crate::base::error::Result;
use crate::base::{distinct, memory};
use crate::mesh::Attribute;

/// A larger piece is judged by about this many of its triangles.
const SAMPLE: u32 = 2048;

/// A triangle that stands for others of its piece.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) triangle: u32,
    pub(super) piece: u32,
}

/// The number of triangles in each connected piece, and samples of each.
pub(super) fn find(positions: &Attribute<[f32; 3]>) -> Result<(Vec<u32>, Vec<Sample>)> {
    let count = positions.corner_count() as u32 / 3;
    let Some(components) = components(positions)? else {
        let step = count.div_ceil(SAMPLE);
        // One from each run, at a place that follows no pattern that the file may have.
        let pick = |run: u32| Sample { triangle: run * step + lot(run, step.min(count - run * step)), piece: 0 };
        return Ok((vec![count], memory::collect((0..count.div_ceil(step)).map(pick))?));
    };
    let (mut sizes, mut samples) = (Vec::new(), Vec::new());
    // For each component, one more than its piece.
    let mut pieces = memory::zeroed::<u32>(components.len())?;
    let component = |triangle: u32| components[positions.index(3 * triangle as usize)] as usize;
    for triangle in 0..count {
        let piece = &mut pieces[component(triangle)];
        if *piece == 0 {
            memory::push(&mut sizes, 0)?;
            *piece = sizes.len() as u32;
        }
        sizes[*piece as usize - 1] += 1;
    }
    for triangle in 0..count {
        let piece = pieces[component(triangle)] - 1;
        if lot(triangle, sizes[piece as usize]) < SAMPLE {
            memory::push(&mut samples, Sample { triangle, piece })?;
        }
    }
    Ok((sizes, samples))
}

/// One of `0..ways`. Steps of the golden ratio spread the lots evenly.
#[inline]
fn lot(number: u32, ways: u32) -> u32 {
    ((u64::from(number.wrapping_mul(0x9E37_79B9)) * u64::from(ways)) >> 32) as u32
}

/// For each position, the first that triangles connect it to; or `None` if they connect all.
fn components(positions: &Attribute<[f32; 3]>) -> Result<Option<Vec<u32>>> {
    let values = positions.values();
    let mut sets = Sets(memory::collect(0..values.len() as u32)?);
    match positions.indices() {
        Some(indices) => sets.join_all(indices.as_chunks().0.iter().copied()),
        None => sets.join_all((0..values.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2])),
    }
    if sets.flatten() {
        return Ok(None);
    }
    // Seams give one place several positions.
    let places = distinct::first_with_key(values.len(), |position| distinct::place(values[position]))?;
    let twins = places.into_iter().zip(0..).filter(|(place, position)| place != position);
    sets.join_all(twins.map(|(place, position)| [place, position, position]));
    Ok((!sets.flatten()).then_some(sets.0))
}

/// Disjoint sets: for each item, itself or an earlier item of its set.
struct Sets(Vec<u32>);

impl Sets {
    fn join_all(&mut self, triangles: impl Iterator<Item = [u32; 3]>) {
        // Nearly every triangle only adds to the set of the one before, whose first item this is.
        let mut last = 0;
        for corners in triangles {
            let links = corners.map(|corner| self.0[corner as usize]);
            let fits = |at: usize| (links[at] == last) | ((links[at] == corners[at]) & (corners[at] > last));
            if fits(0) & fits(1) & fits(2) & ((links[0] == last) | (links[1] == last) | (links[2] == last)) {
                corners.into_iter().for_each(|corner| self.0[corner as usize] = last);
            } else {
                last = self.join(corners);
            }
        }
    }

    /// Returns the first item of the joined set.
    #[inline]
    fn join(&mut self, corners: [u32; 3]) -> u32 {
        let [a, b, c] = corners.map(|corner| self.first(corner));
        let first = a.min(b).min(c);
        // Writing to all six needs no branch, and keeps the next search short.
        for item in [a, b, c].into_iter().chain(corners) {
            self.0[item as usize] = first;
        }
        first
    }

    #[inline]
    fn first(&mut self, item: u32) -> u32 {
        let mut item = self.0[item as usize];
        while self.0[item as usize] != item {
            let further = self.0[self.0[item as usize] as usize];
            (self.0[item as usize], item) = (further, further);
        }
        item
    }

    /// Points each item at the first of its set. Returns whether at most one set has several items.
    fn flatten(&mut self) -> bool {
        let (mut least, mut most) = (u32::MAX, 0);
        for item in 0..self.0.len() {
            let first = self.0[self.0[item] as usize];
            self.0[item] = first;
            if first as usize != item {
                (least, most) = (least.min(first), most.max(first));
            }
        }
        least >= most
    }
}
