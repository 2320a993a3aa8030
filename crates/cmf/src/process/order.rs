//! Ordering triangles for the GPU's cache of shaded vertices, and vertices for fetch.

use std::hint::select_unpredictable;

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::blocks::{self, LocalVertices};

/// Large enough that the blocks' borders cost under 1% more vertex shader runs.
const BLOCK_TRIANGLES: usize = 1 << 17;

/// Up to this size a mesh gets meshoptimizer's search, which is a few percent better on low-poly
/// models. It takes three times as long as fans do, and the square of a vertex's triangles.
const SMALL_TRIANGLES: usize = 1 << 14;

/// The vertices in the first-in, first-out cache that stands for a GPU's.
const CACHE: u32 = 16;

/// Orders each run of triangles on its own. `lens` gives the runs' lengths.
pub(crate) fn for_cache(
    triangles: &mut [[u32; 3]],
    lens: impl ExactSizeIterator<Item = usize>,
    positions: &[[f32; 3]],
) -> Result<()> {
    let is_small = triangles.len() <= SMALL_TRIANGLES;
    let blocks = blocks::arrange_each(triangles, lens, BLOCK_TRIANGLES, |vertex| positions[vertex as usize])?;
    parallel::with_threads(if is_small { 1 } else { parallel::limit() }, || {
        parallel::for_each_with(blocks.into_iter(), |(local, fans): &mut (LocalVertices, Fans), (_, block)| {
            local.localize(block.as_flattened_mut(), positions.len())?;
            if is_small {
                memory::ensure_room(128 * block.len())?;
                meshopt::optimize_vertex_cache_in_place(block.as_flattened_mut(), local.vertices.len());
            } else {
                fans.order(block, local.vertices.len())?;
            }
            local.restore(block.as_flattened_mut());
            Ok(())
        })
    })
}

/// Tipsify (Sander, Nehab and Barczak, 2007): draw all triangles around a vertex, then move to one
/// of theirs. It takes linear time whatever the valence.
#[derive(Default)]
struct Fans {
    vertices: Vec<Cached>,
    /// Each vertex's triangles, one vertex after another.
    around: Vec<u32>,
    /// The triangles in their old order. One that is drawn starts with `DRAWN`.
    waiting: Vec<[u32; 3]>,
    /// The drawn triangles that may still have a corner to go on from.
    trail: Vec<u32>,
}

const DRAWN: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Cached {
    /// Where its triangles start in `around`. They end where the next vertex's start.
    first: u32,
    /// Its corners that are still to be drawn.
    left: u32,
    /// The count of cache misses when it last entered the cache.
    entered: u32,
}

impl Fans {
    fn order(&mut self, triangles: &mut [[u32; 3]], vertex_count: usize) -> Result<()> {
        self.prepare(triangles, vertex_count)?;
        let (mut hub, mut drawn, mut misses, mut unvisited) = (0, 0, CACHE + 1, 0);
        while drawn < triangles.len() {
            let start = drawn;
            for &number in &self.around[self.vertices[hub].first as usize..self.vertices[hub + 1].first as usize] {
                let triangle = self.waiting[number as usize];
                if triangle[0] == DRAWN {
                    continue;
                }
                (self.waiting[number as usize][0], triangles[drawn]) = (DRAWN, triangle);
                self.trail.push(drawn as u32);
                drawn += 1;
                for corner in triangle {
                    let vertex = &mut self.vertices[corner as usize];
                    let is_miss = misses - vertex.entered > CACHE;
                    vertex.entered = select_unpredictable(is_miss, misses, vertex.entered);
                    vertex.left -= 1;
                    misses += u32::from(is_miss);
                }
            }
            hub = self
                .best(triangles[start..drawn].as_flattened(), misses)
                .or_else(|| self.back_track(triangles))
                .unwrap_or_else(|| {
                    unvisited += self.vertices[unvisited..].iter().take_while(|vertex| vertex.left == 0).count();
                    unvisited
                });
        }
        Ok(())
    }

    fn prepare(&mut self, triangles: &[[u32; 3]], vertex_count: usize) -> Result<()> {
        self.vertices.clear();
        self.waiting.clear();
        self.trail.clear();
        memory::pad(&mut self.vertices, vertex_count + 1, Cached::default())?;
        memory::pad(&mut self.around, 3 * triangles.len(), 0)?;
        memory::extend(&mut self.waiting, triangles)?;
        memory::reserve(&mut self.trail, triangles.len())?;
        triangles.as_flattened().iter().for_each(|&corner| self.vertices[corner as usize].left += 1);
        let mut end = 0;
        for vertex in &mut self.vertices {
            end += vertex.left;
            vertex.first = end;
        }
        for (number, triangle) in triangles.iter().enumerate().rev() {
            for &corner in triangle {
                let first = &mut self.vertices[corner as usize].first;
                *first -= 1;
                self.around[*first as usize] = number as u32;
            }
        }
        Ok(())
    }

    /// The vertex to go on from: one whose fan fits before it leaves the cache, the older and the
    /// nearer to done the better. With these weights the result is as good as meshoptimizer's.
    #[inline]
    fn best(&self, candidates: &[u32], misses: u32) -> Option<usize> {
        let (mut best, mut best_score) = (0, 0);
        for &candidate in candidates {
            let Cached { left, entered, .. } = self.vertices[candidate as usize];
            let age = misses - entered;
            let score = select_unpredictable(
                age + left <= CACHE,
                (4 * CACHE + 2 * age).wrapping_sub(3 * left),
                u32::from(left > 0),
            );
            let is_better = (score > best_score) & (left > 0);
            (best, best_score) = select_unpredictable(is_better, (candidate, score), (best, best_score));
        }
        (best_score > 0).then_some(best as usize)
    }

    /// The latest drawn vertex that has triangles left.
    fn back_track(&mut self, triangles: &[[u32; 3]]) -> Option<usize> {
        loop {
            let corners = triangles[*self.trail.last()? as usize].map(|corner| corner as usize);
            if let Some(corner) = corners.into_iter().rfind(|&corner| self.vertices[corner].left > 0) {
                return Some(corner);
            }
            self.trail.pop();
        }
    }
}

/// Numbers the vertices in the order of their first use, and returns each one's old number.
pub(crate) fn for_fetch(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    let mut local = LocalVertices::default();
    local.localize(indices, vertex_count)?;
    Ok(local.vertices)
}
