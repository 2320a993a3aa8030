//! How far a level strays from the full model. meshoptimizer's own figure is a mean over planes,
//! which can be many times too small.

use glam::Vec3;

use super::surface::Surface;
use crate::base::error::Result;
use crate::base::{memory, parallel};

/// The vertices that one search takes.
const PIECE: usize = 1 << 14;

/// The distance from `triangles` to the farthest of `positions`, and no less than `least`. Where a
/// search gives up, it is too large rather than too small.
pub(super) fn bound(triangles: &[[u32; 3]], positions: &[[f32; 3]], places: &[u32], least: f32) -> Result<f32> {
    let mut is_kept = memory::zeroed::<bool>(places.len())?;
    let mut drawn = memory::with_capacity(triangles.len())?;
    for &triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| places[vertex as usize] as usize);
        // Packing drops the others.
        if a != b && b != c && c != a {
            (is_kept[a], is_kept[b], is_kept[c]) = (true, true, true);
            drawn.push(triangle);
        }
    }
    let surface = Surface::new(drawn, positions)?;
    let of_piece = |vertices: std::ops::Range<usize>| {
        let mut search = surface.search();
        let removed = vertices.filter(|&vertex| places[vertex] as usize == vertex && !is_kept[vertex]);
        removed.fold(f64::from(least), |farthest, vertex| {
            let mut within = |reach| search.nearest(Vec3::from(positions[vertex]).into(), farthest..=reach, |_| 0.0);
            // Few vertices are the farthest so far, and a short reach tells that fastest.
            let spot = within(farthest).or_else(|| within(f64::INFINITY));
            farthest.max(spot.map_or(f64::INFINITY, |spot| spot.distance))
        })
    };
    let farthest = parallel::reduce(parallel::ranges(positions.len(), PIECE), 0.0, of_piece, f64::max);
    let rounded = farthest as f32;
    Ok(if f64::from(rounded) < farthest { rounded.next_up() } else { rounded }.min(f32::MAX))
}
