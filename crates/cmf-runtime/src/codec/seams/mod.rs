//! The second stage: which vertex each corner has. A point on a seam has several vertices, which
//! may still share a UV or a normal. Most corners inherit theirs from the neighbouring triangle.
//!
//! Both sides run [`Seams::make`], and differ only in how they choose a triangle's vertices: the
//! decoder follows the states, and the encoder looks for the states that give the mesh's vertices.

mod links;
mod maker;
#[cfg(test)]
mod tests;

pub(super) use links::{Links, NORMAL, OLDER, POINT, UV};
use maker::{Corner, Maker};

use super::entropy::{Reader, Writer};
use super::traversal::NONE;
use super::{Effort, damaged, ensure};
use crate::base::error::Result;
use crate::base::memory;

/// What a corner does. Below `OTHER`, a state has a bit for each of the UV and the normal that is
/// new, so with 0 the corner inherits its vertex. A triangle's three states make one byte.
mod state {
    /// It has another of its point's vertices.
    pub(super) const OTHER: u8 = 4;
    /// It has a new vertex, and says where the UV and the normal come from: 0 for a new value, 1
    /// for the inherited vertex's, and more for another vertex's.
    pub(super) const SOURCED: u8 = 5;
    pub(super) const COUNT: u8 = 6;
}

/// The vertices of a surface. They, their UVs and their normals are numbered as they come.
pub(super) struct Seams {
    pub(super) vertices: Vec<Links>,
    /// The numbers of UVs and of normals.
    pub(super) value_counts: [usize; 2],
    /// For each vertex, those around its first corner: at the start and the end of the opposite side,
    /// and behind that side. That is the start again unless the side is a gate.
    pub(super) around: Vec<[u32; 3]>,
}

impl Seams {
    /// Replaces the points of `triangles` with at most `most` vertices. `choose` is given each
    /// triangle's number and corners.
    #[inline(always)]
    fn make(
        triangles: &mut [[u32; 3]],
        closed: &[[u32; 3]],
        points: usize,
        most: usize,
        mut choose: impl FnMut(&mut Maker, usize, [Corner; 3]) -> Option<[u32; 3]>,
    ) -> Result<Self> {
        let (mut vertices, mut around) = (memory::zeroed(most)?, memory::zeroed(most)?);
        // No point has a vertex yet. The four spare sides come first, so that looking beyond `NO_SIDE`
        // finds `NONE` with no branch.
        let mut scratch = memory::filled(NONE, points + 4 * triangles.len() + 4)?;
        let (newest, starts) = scratch.split_at_mut(points);
        let mut maker = Maker {
            vertices: &mut vertices[..most],
            around: &mut around[..most],
            starts,
            newest,
            len: 0,
            value_counts: [0; 2],
        };
        for (number, (triangle, &closed)) in triangles.iter_mut().zip(closed).enumerate() {
            // `closed` names only sides of earlier triangles, which have their vertices. All three
            // corners are met before any is settled, so what one inherits never depends on the other
            // two.
            let (corners, first_new) = (maker.meet(*triangle, closed), maker.len);
            let chosen = choose(&mut maker, number, corners).ok_or_else(damaged)?;
            maker.finish(number, chosen, closed[0], first_new);
            // Later triangles look in `starts`, so nothing needs these points again.
            *triangle = chosen;
        }
        let (len, value_counts) =
            (maker.len as usize, [maker.value_counts[UV] as usize, maker.value_counts[NORMAL] as usize]);
        vertices.truncate(len);
        Ok(Self { vertices, value_counts, around })
    }

    /// Replaces the points of `triangles` with vertices, of which there are `count`.
    #[inline(never)]
    pub(super) fn read(
        bits: &mut Reader,
        triangles: &mut [[u32; 3]],
        closed: &[[u32; 3]],
        points: usize,
        count: usize,
    ) -> Result<Self> {
        let all_states = bits.stream::<u8>(triangles.len(), 1)?;
        // A corner takes at most one rank or two sources.
        let (ranks, sources) = (bits.list::<u8>(3 * triangles.len())?, bits.list::<u8>(6 * triangles.len())?);
        let (all_states, mut ranks, mut sources) =
            (&all_states[..triangles.len()], ranks.iter(), sources.as_chunks::<2>().0.iter());
        let seams = Self::make(
            triangles,
            closed,
            points,
            count,
            #[inline(always)]
            |maker, number, [b, a, tip]| {
                let states = all_states[number];
                // Away from seams every corner inherits, or is the first at its point.
                if states == 0 {
                    return Some([maker.follow(b, 0)?, maker.follow(a, 0)?, maker.follow(tip, 0)?]);
                }
                // It gives `None` if a list runs out, or names a vertex that the point lacks.
                // `identity` is only a place for the attribute.
                let mut vertex = std::convert::identity(
                    #[inline(always)]
                    |corner, state| match state {
                        ..state::OTHER => maker.follow(corner, state),
                        state::OTHER => {
                            maker.other(corner, if maker.has_choice(corner) { (*ranks.next()?).into() } else { 0 })
                        }
                        _ => maker.add_sourced(corner, *sources.next()?),
                    },
                );
                // Corners settle in order, as in the encoder, since each may add a vertex. In a damaged
                // byte the last digit may be too high, and counts as `SOURCED`.
                let (first, rest) = (states % state::COUNT, states / state::COUNT);
                Some([vertex(b, first)?, vertex(a, rest % state::COUNT)?, vertex(tip, rest / state::COUNT)?])
            },
        )?;
        // With fewer, some of the caller's vertices would be left unwritten.
        ensure(seams.vertices.len() == count).map(|()| seams)
    }

    /// The same for corners that are to have the mesh's vertices `wanted`. `share` tells whether two
    /// of those have the same `UV` or `NORMAL`. Also returns the mesh's vertex for each of its own.
    pub(super) fn write(
        bits: &mut Writer,
        triangles: &mut [[u32; 3]],
        closed: &[[u32; 3]],
        points: usize,
        wanted: &[u32],
        share: impl Fn(usize, u32, u32) -> bool,
        effort: Effort,
    ) -> Result<(Self, Vec<u32>)> {
        let (mut originals, mut all_states) = (Vec::with_capacity(points), Vec::with_capacity(triangles.len()));
        let (mut ranks, mut all_sources) = (Vec::new(), Vec::new());
        let seams = Self::make(triangles, closed, points, wanted.len(), |maker, number, corners| {
            // `originals` has the mesh's vertex for each vertex made so far. `NONE` lies past its end,
            // so a corner with nothing to inherit never holds.
            let (mut states, mut vertices) = ([0; 3], [0; 3]);
            let [b, a, tip] = corners;
            let holds =
                |corner: Corner, at: usize| originals.get(corner.inherited as usize) == Some(&wanted[3 * number + at]);
            // The common case, with the result that the loop below would have.
            if holds(b, 0) && holds(a, 1) && (tip.inherited == NONE || holds(tip, 2)) {
                all_states.push(0);
                originals.extend((tip.inherited == NONE).then_some(wanted[3 * number + 2]));
                return Some([b.inherited, a.inherited, maker.follow(tip, 0)?]);
            }
            for (at, corner) in corners.into_iter().enumerate() {
                let (wanted, original) = (wanted[3 * number + at], |vertex: u32| originals[vertex as usize]);
                let others = || (0..).map_while(|rank| maker.other(corner, rank));
                let is_wanted = |&(vertex, _): &(u32, u8)| original(vertex) == wanted;
                // The cheapest that is right: inherit, name another, or make a new one. A vertex too
                // old to be named is made again, which costs bits but loses nothing.
                (states[at], vertices[at]) = if corner.inherited == NONE || original(corner.inherited) == wanted {
                    (0, maker.follow(corner, 0)?)
                } else if let Some((vertex, rank)) = { others().zip(0..).find(is_wanted) } {
                    // With no choice the rank is 0, and the decoder reads none.
                    ranks.extend(maker.has_choice(corner).then_some(rank));
                    (state::OTHER, vertex)
                } else {
                    // For each value, the first vertex within reach that already has it.
                    let sources = [UV, NORMAL].map(|kind| {
                        let mut known = [corner.inherited].into_iter().chain(others());
                        known.position(|vertex| share(kind, original(vertex), wanted)).map_or(0, |rank| rank as u8 + 1)
                    });
                    // A state's bit is set where its source is 0. Two inherited values would give state
                    // 0, which makes no vertex, so one that differs only in another attribute is
                    // `SOURCED`.
                    let state = match sources {
                        [0, 0] | [0, 1] | [1, 0] => 3 - sources[UV] - 2 * sources[NORMAL],
                        _ => state::SOURCED,
                    };
                    all_sources.extend(sources.iter().filter(|_| state == state::SOURCED));
                    // For states 1 to 3 this adds the very vertex that the decoder's `follow` does.
                    (state, maker.add_sourced(corner, sources)?)
                };
                originals.resize(maker.len as usize, wanted);
            }
            all_states.push(states[0] + state::COUNT * (states[1] + state::COUNT * states[2]));
            Some(vertices)
        })?;
        bits.stream(&all_states, 1, effort);
        bits.list(&ranks, effort);
        bits.list::<u8>(&all_sources, effort);
        Ok((seams, originals))
    }
}
