//! A vertex of its own for each fan of triangles that needs a tangent of its own.

use super::sample::{Sample, corners_of};
use super::shares::by_shares;
use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::process::normals::{corners_by_vertex, leader};

/// A vertex's first fan keeps it, and the others get copies at the end of `vertices`.
pub(super) fn split(indices: &mut [u32], sides: &[i8], vertices: &mut Vec<Sample>) -> Result<()> {
    let suspects = suspects(indices.as_chunks().0, sides, vertices)?;
    merge_equal(indices, &suspects, vertices)?;
    let corners = corners_by_vertex(indices, &suspects)?;
    let mut blocks = Vec::new();
    let mut rest = &corners[..];
    while let Some(&last) = rest.get(rest.len().min(parallel::BLOCK / 4).wrapping_sub(1)) {
        // Blocks end where a vertex does.
        let block;
        (block, rest) =
            rest.split_at(rest.partition_point(|&corner| indices[corner as usize] <= indices[last as usize]));
        memory::push(&mut blocks, block)?;
    }
    let moves = parallel::map(blocks.into_iter(), |block| {
        let mut fans = Fans::default();
        for around in
            block.chunk_by(|&a, &b| indices[a as usize] == indices[b as usize]).filter(|around| around.len() > 1)
        {
            fans.find(around, indices, sides)?;
        }
        Ok(fans.moves)
    })?;
    for (corner, first) in moves.into_iter().flatten() {
        if corner == first {
            let copy = vertices[indices[corner as usize] as usize];
            memory::push(vertices, copy)?;
            indices[corner as usize] = vertices.len() as u32 - 1;
        } else {
            indices[corner as usize] = indices[first as usize];
        }
    }
    Ok(())
}

/// Marks the vertices that are not plainly inside one fan, as most are. Around such a vertex each
/// edge is left as often as it is entered, on one side, and the ring crosses the vertex's V twice.
fn suspects(triangles: &[[u32; 3]], sides: &[i8], vertices: &[Sample]) -> Result<Vec<bool>> {
    let mut sums = memory::zeroed::<u64>(vertices.len())?;
    by_shares(&mut sums, triangles, sides, |mut sums, touching| {
        for (triangle @ [a, b, c], side) in touching {
            let [v_a, v_b, v_c] = corners_of(triangle, vertices);
            let edge = |end: u32| scrambled(u64::from(end) << 8 | u64::from(side as u8));
            let (a, b, c) = ((a, v_a.uv.y, edge(a)), (b, v_b.uv.y, edge(b)), (c, v_c.uv.y, edge(c)));
            for ((vertex, v, _), (_, v_next, leaving), (_, v_last, entering)) in [(a, b, c), (b, c, a), (c, a, b)] {
                let crossings = if side == 0 { 3 } else { u64::from((v_next > v) != (v_last > v)) };
                if let Some(sum) = sums.get_mut(vertex) {
                    *sum = sum.wrapping_add(leaving).wrapping_sub(entering).wrapping_add(crossings);
                }
            }
        }
    });
    memory::collect(sums.into_iter().map(|sum| sum != 2))
}

/// Joins suspects that are equal. Any other vertex has its whole fan already.
fn merge_equal(indices: &mut [u32], suspects: &[bool], vertices: &[Sample]) -> Result<()> {
    let mut list = memory::with_capacity(suspects.iter().filter(|&&suspect| suspect).count())?;
    list.extend((0..).zip(suspects).filter(|(_, suspect)| **suspect).map(|(vertex, _): (u32, _)| vertex));
    // Adding zero turns -0 into 0.
    let key = |item: usize| bytemuck::cast::<_, [f32; 8]>(vertices[list[item] as usize]).map(|x| (x + 0.0).to_bits());
    let firsts = distinct::first_with_key(list.len(), key)?;
    if !firsts.iter().copied().eq(0..list.len() as u32) {
        let mut merged = memory::collect(0..vertices.len() as u32)?;
        list.iter().zip(firsts).for_each(|(&vertex, first)| merged[vertex as usize] = list[first as usize]);
        parallel::update(indices, |_, index| *index = merged[*index as usize]);
    }
    Ok(())
}

#[inline]
fn scrambled(number: u64) -> u64 {
    let spread = number.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (spread ^ spread >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

#[derive(Default)]
struct Fans {
    /// Each corner that leaves its vertex, with the first corner of its fan.
    moves: Vec<(u32, u32)>,
    /// For each corner of one vertex: itself or an earlier corner of its fan, and that fan's side.
    leaders: Vec<u32>,
    sides: Vec<i8>,
    /// The far end of each edge, whether the triangle comes in by it, and the corner's number.
    edges: Vec<(u32, bool, u32)>,
}

impl Fans {
    fn find(&mut self, around: &[u32], indices: &[u32], sides: &[i8]) -> Result<()> {
        if around.len() > parallel::BLOCK {
            memory::ensure_room(64 * around.len())?;
        }
        self.leaders.clear();
        self.leaders.extend(0..around.len() as u32);
        self.sides.clear();
        self.sides.extend(around.iter().map(|&corner| sides[corner as usize / 3]));
        self.edges.clear();
        for (number, corner) in (0..).zip(around.iter().map(|&corner| corner as usize)) {
            let [own, next, last] = [0, 1, 2].map(|turn| indices[corner - corner % 3 + (corner + turn) % 3]);
            if own != next && next != last && last != own {
                self.edges.extend([(next, false, number), (last, true, number)]);
            }
        }
        self.edges.sort_unstable();
        for edge in self.edges.chunk_by(|a, b| a.0 == b.0) {
            // If more than two triangles meet in an edge, they pair off in their order.
            let (leaving, entering) = edge.split_at(edge.partition_point(|half| !half.1));
            for (a, b) in leaving.iter().zip(entering) {
                let (a, b) = (leader(&mut self.leaders, a.2) as usize, leader(&mut self.leaders, b.2) as usize);
                if self.sides[a] * self.sides[b] >= 0 {
                    self.leaders[a.max(b)] = a.min(b) as u32;
                    self.sides[a.min(b)] = self.sides[a] | self.sides[b];
                }
            }
        }
        // Triangles with no tangent that joined no fan stay with the first.
        let mut keeper = None;
        for (number, &corner) in (0..).zip(around) {
            let fan = leader(&mut self.leaders, number) as usize;
            if self.sides[fan] != 0 && *keeper.get_or_insert(fan) != fan {
                memory::push(&mut self.moves, (corner, around[fan]))?;
            }
        }
        Ok(())
    }
}
