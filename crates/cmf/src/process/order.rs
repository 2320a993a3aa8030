//! Ordering triangles for the GPU's cache of shaded vertices.

use super::blocks::{self, LocalVertices};
use crate::base::error::Result;
use crate::base::{memory, parallel};

/// Large enough that the blocks' borders cost under 1% more vertex shader runs.
const BLOCK_TRIANGLES: usize = 1 << 17;

/// meshoptimizer's time grows with the square of the triangles at a vertex.
const MOST_USES: u8 = 64;

/// Orders each run of triangles on its own. `lens` gives the runs' lengths.
pub(crate) fn for_cache(
    triangles: &mut [[u32; 3]],
    lens: impl ExactSizeIterator<Item = usize>,
    positions: &[[f32; 3]],
) -> Result<()> {
    let threads = if triangles.len() < 4096 { 1 } else { parallel::threads() };
    let blocks = blocks::arrange_each(triangles, lens, BLOCK_TRIANGLES, |vertex| positions[vertex as usize])?;
    parallel::with_threads(threads, || {
        parallel::for_each_with(blocks.into_iter(), |local: &mut LocalVertices, (_, block)| {
            let indices = block.as_flattened_mut();
            local.localize(indices, positions.len())?;
            split_hubs(indices, &mut local.vertices)?;
            memory::ensure_room(40 * indices.len())?;
            meshopt::optimize_vertex_cache_in_place(indices, local.vertices.len());
            local.restore(indices);
            Ok(())
        })
    })
}

/// Gives a much-used vertex a new number after each `MOST_USES` uses.
fn split_hubs(indices: &mut [u32], vertices: &mut Vec<u32>) -> Result<()> {
    let mut current = memory::collect((0..vertices.len() as u32).map(|number| (number, 0)))?;
    for index in indices {
        let (number, uses) = &mut current[*index as usize];
        if *uses == MOST_USES {
            (*number, *uses) = (vertices.len() as u32, 0);
            let vertex = vertices[*index as usize];
            memory::push(vertices, vertex)?;
        }
        *uses += 1;
        *index = *number;
    }
    Ok(())
}

/// Numbers the vertices in the order of their first use, and returns each one's old number.
pub(crate) fn for_fetch(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    let mut local = LocalVertices::default();
    local.localize(indices, vertex_count)?;
    Ok(local.vertices)
}
