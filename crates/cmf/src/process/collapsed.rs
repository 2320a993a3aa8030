//! Dropping the triangles that a grid has collapsed.

use crate::base::error::Result;
use crate::base::parallel;
use crate::gpu::GpuMesh;

/// Drops each triangle with two corners at one position, but leaves a part at least one, so that
/// none vanishes. Returns how many the full model lost.
pub(crate) fn drop_collapsed(GpuMesh { description: model, vertices, indices, .. }: &mut GpuMesh) -> Result<usize> {
    let (stride, is_wide) = (model.layout.stride / 4, model.layout.attributes[0].format.one().is_none());
    let position = |vertex: u32| {
        let words = &vertices[vertex as usize * stride..];
        (words[0], words[1], if is_wide { words[2] } else { 0 })
    };
    let (triangles, before) = (indices.as_chunks_mut::<3>().0, model.triangle_count());
    let collapsed = parallel::tabulate(triangles.len(), |triangle| {
        let [a, b, c] = triangles[triangle].map(position);
        a == b || b == c || c == a
    })?;
    if !collapsed.contains(&true) {
        return Ok(0);
    }
    let mut kept = 0;
    for range in model.levels.iter_mut().flat_map(|level| &mut level.ranges) {
        let (start, end) = (kept, range.end as usize / 3);
        for triangle in range.start as usize / 3..end {
            if !collapsed[triangle] || (kept == start && triangle + 1 == end) {
                triangles[kept] = triangles[triangle];
                kept += 1;
            }
        }
        *range = 3 * start as u32..3 * kept as u32;
    }
    indices.truncate(3 * kept);
    Ok(before - model.triangle_count())
}
