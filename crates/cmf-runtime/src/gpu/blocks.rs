//! Cutting many triangles into compact blocks that threads can work on alone.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::Vec3;

use crate::base::error::Result;
use crate::base::{memory, parallel};

/// Sorts `triangles` into blocks of about half `size` to `size`, each a box in space, and returns
/// their ranges. Within a block they keep their order.
pub fn arrange(
    triangles: &mut [[u32; 3]],
    size: usize,
    position: impl Fn(u32) -> [f32; 3] + Sync,
) -> Result<Vec<Range<usize>>> {
    if triangles.len() <= size {
        return Ok(parallel::ranges(triangles.len(), size).collect());
    }
    let middle = |[a, b, c]: [u32; 3]| Vec3::from(position(a)) + Vec3::from(position(b)) + Vec3::from(position(c));
    // A tree of cuts at the medians of a sample: node `n` has the children `2n` and `2n + 1`.
    let leaves = triangles.len().div_ceil(size).next_power_of_two();
    let samples = (256 * leaves).min(triangles.len());
    // Steps of the golden ratio fall in with no pattern that the file may have.
    let pick = |number: usize| (u64::from((number as u32).wrapping_mul(0x9E37_79B9)) * triangles.len() as u64) >> 32;
    let mut sample = memory::collect((0..samples).map(|number| middle(triangles[pick(number) as usize])))?;
    let mut cuts = memory::filled((0, 0.0), leaves)?;
    choose_cuts(&mut sample, 1, &mut cuts);

    // Each thread sorts a piece by block, and then each gathers a block from all pieces.
    let pieces = parallel::map(triangles.chunks(parallel::BLOCK.max(leaves)), |piece| {
        let mut nodes = memory::filled(1, piece.len())?;
        for (triangles, nodes) in piece.chunks(64).zip(nodes.chunks_mut(64)) {
            let mut points = [[0.0; 3]; 64];
            points.iter_mut().zip(triangles).for_each(|(point, &triangle)| *point = middle(triangle).to_array());
            // Level by level, the steps down the tree do not wait for one another.
            for _ in 0..leaves.ilog2() {
                for (node, point) in nodes.iter_mut().zip(&points) {
                    let (axis, at) = cuts[*node as usize];
                    *node = 2 * *node + u32::from(point[axis] >= at);
                }
            }
        }
        let mut starts = memory::zeroed::<usize>(leaves + 1)?;
        nodes.iter().for_each(|&node| starts[node as usize - leaves] += 1);
        (1..=leaves).for_each(|block| starts[block] += starts[block - 1]);
        let mut sorted = memory::zeroed(piece.len())?;
        for (&triangle, &node) in piece.iter().zip(&nodes).rev() {
            starts[node as usize - leaves] -= 1;
            sorted[starts[node as usize - leaves]] = triangle;
        }
        Ok((sorted, starts))
    })?;
    let runs = |block: usize| pieces.iter().map(move |(sorted, starts)| &sorted[starts[block]..starts[block + 1]]);
    let blocks = parallel::shares(triangles, (0..leaves).map(|block| runs(block).map(<[_]>::len).sum()))?;
    // Triangles that lie at one place cannot be cut apart, so they are counted off.
    let bounded = |(start, block): &(usize, &mut [[u32; 3]])| {
        let start = *start;
        parallel::ranges(block.len(), 2 * size).map(move |range| start + range.start..start + range.end)
    };
    let ranges = blocks.iter().flat_map(bounded).collect();
    parallel::visit(blocks.into_iter().enumerate(), |(number, (_, block))| {
        runs(number).fold(0, |at, run| {
            block[at..at + run.len()].copy_from_slice(run);
            at + run.len()
        });
    });
    Ok(ranges)
}

fn choose_cuts(points: &mut [Vec3], node: usize, cuts: &mut [(usize, f32)]) {
    if node >= cuts.len() || points.is_empty() {
        return;
    }
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    let axis = (max - min).max_position();
    // A stable sort, since an unstable one may order ties differently in another release of Rust.
    points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let (low, high) = points.split_at_mut(points.len() / 2);
    cuts[node] = (axis, high[0][axis]);
    choose_cuts(low, 2 * node, cuts);
    choose_cuts(high, 2 * node + 1, cuts);
}

/// Some triangles, after the number of the run that they are from.
type Block<'a> = (usize, &'a mut [[u32; 3]]);

/// Cuts each run of `lens` triangles into blocks, as `arrange` does.
pub fn arrange_each(
    triangles: &mut [[u32; 3]],
    lens: impl ExactSizeIterator<Item = usize>,
    size: usize,
    position: impl Fn(u32) -> [f32; 3] + Sync,
) -> Result<Vec<Block<'_>>> {
    let mut blocks = Vec::new();
    for (number, (_, run)) in parallel::shares(triangles, lens)?.into_iter().enumerate() {
        let ranges = arrange(run, size, &position)?;
        for (_, block) in parallel::shares(run, ranges.iter().map(Range::len))? {
            memory::push(&mut blocks, (number, block))?;
        }
    }
    Ok(blocks)
}

/// Numbers a block's vertices from 0, so that work on it costs nothing for the rest of the mesh.
#[derive(Default)]
pub struct LocalVertices {
    /// For each vertex of the mesh: 0, or one more than its number in the block.
    numbers: Vec<u32>,
    /// For each number in the block, the mesh's vertex.
    pub vertices: Vec<u32>,
}

impl LocalVertices {
    /// Replaces `indices`, which count into `vertex_count` vertices, with the block's own numbers.
    pub fn localize(&mut self, indices: &mut [u32], vertex_count: usize) -> Result<()> {
        if self.numbers.len() < vertex_count {
            self.numbers = memory::zeroed(vertex_count)?;
        }
        self.vertices.drain(..).for_each(|vertex| self.numbers[vertex as usize] = 0);
        memory::pad(&mut self.vertices, indices.len().min(vertex_count) + 1, 0)?;
        let mut count = 0;
        for index in indices {
            let number = &mut self.numbers[*index as usize];
            // Without a branch, since new vertices come in no pattern.
            let is_new = *number == 0;
            self.vertices[count] = *index;
            count += usize::from(is_new);
            *number = select_unpredictable(is_new, count as u32, *number);
            *index = *number - 1;
        }
        self.vertices.truncate(count);
        Ok(())
    }

    pub fn restore(&self, indices: &mut [u32]) {
        indices.iter_mut().for_each(|index| *index = self.vertices[*index as usize]);
    }
}
