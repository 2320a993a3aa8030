//! The rules by which corners get their vertices, which encoder and decoder both follow.

use std::hint::select_unpredictable as select;

use super::links::{Links, NORMAL, OLDER, UV};
use crate::codec::traversal::{NO_SIDE, NONE};

/// A corner can name only this many of its point's other vertices.
const MOST_OTHERS: usize = 32;

/// A corner, with the vertices that the triangles before it have there.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) point: u32,
    /// `NONE` only at a new point.
    pub(super) inherited: u32,
    /// Where `starts` has the vertex beyond its other side.
    beside: u32,
}

/// The seams while they are made.
pub(super) struct Maker<'a> {
    pub(super) vertices: &'a mut [Links],
    pub(super) around: &'a mut [[u32; 3]],
    /// For each side, the vertex at its start. A triangle's fourth is its first again, so that a
    /// side's end follows its start. The sides below 4 have `NONE`.
    pub(super) starts: &'a mut [u32],
    /// Each point's newest vertex, or `NONE`.
    pub(super) newest: &'a mut [u32],
    pub(super) len: u32,
    pub(super) value_counts: [u32; 2],
}

impl Maker<'_> {
    /// The corners of a triangle, from its points and the sides that it closed.
    #[inline(always)]
    pub(super) fn meet(&self, [b, a, tip]: [u32; 3], [gate, left, right]: [u32; 3]) -> [Corner; 3] {
        let corner = |point: u32, is_joined: bool, side: u32, beside: u32| {
            let inherited = if is_joined { self.starts[side as usize] } else { self.newest[point as usize] };
            Corner { point, inherited, beside }
        };
        // A closed side runs against ours: the gate from `a` to `b`, the left from the tip to `a`, and
        // the right from `b` to the tip. One past a side is its end. `NO_SIDE` is 0, so the two sides
        // together are that only if each is.
        [
            corner(b, gate != NO_SIDE, gate + 1, right),
            corner(a, gate != NO_SIDE, gate, left + 1),
            corner(tip, left | right != NO_SIDE, select(right != NO_SIDE, right + 1, left), left),
        ]
    }

    /// Notes the vertices of triangle `number`, of which those from `first_new` on are new.
    #[inline(always)]
    pub(super) fn finish(&mut self, number: usize, [b, a, tip]: [u32; 3], gate: u32, first_new: u32) {
        self.starts.as_chunks_mut().0[number + 1] = [b, a, tip, b];
        // Only the triangle that makes a vertex sets what is around it, so each vertex gets that once.
        if b >= first_new {
            self.around[b as usize] = [a, tip, a];
        }
        if a >= first_new {
            self.around[a as usize] = [tip, b, tip];
        }
        if tip >= first_new {
            // For each corner of a triangle, two bits name the one before it. With no gate this
            // reads a spare side, and the result is not used.
            let behind = self.starts[(gate & !3 | 0b01_00_10 >> (2 * (gate % 4)) & 3) as usize];
            self.around[tip as usize] = [b, a, select(gate == NO_SIDE, b, behind)];
        }
    }

    /// `NONE` lies past the end, so it gives `NONE` again.
    #[inline(always)]
    fn older(&self, vertex: u32) -> u32 {
        self.vertices.get(vertex as usize).map_or(NONE, |vertex| vertex[OLDER])
    }

    /// One of the corner's vertices other than the inherited: the one beside it, then the newest.
    #[inline(always)]
    pub(super) fn other(&self, Corner { point, inherited, beside }: Corner, mut rank: usize) -> Option<u32> {
        // Where a seam runs through a point, the vertex across the other side is the likeliest.
        let beside = self.starts[beside as usize];
        if beside != NONE && beside != inherited {
            let Some(rest) = rank.checked_sub(1) else { return Some(beside) };
            rank = rest;
        }
        let mut vertex = self.newest[point as usize];
        // Each link leads to an earlier vertex, so the chain ends. At most two are passed over without
        // counting, so the bound on the rank also bounds the time at a point of very many vertices.
        while vertex != NONE && rank < MOST_OTHERS {
            if vertex != inherited && vertex != beside {
                let Some(rest) = rank.checked_sub(1) else { return Some(vertex) };
                rank = rest;
            }
            vertex = self.older(vertex);
        }
        None
    }

    /// Whether a corner must say which other vertex it has. Of two vertices, it can only mean the one
    /// that it does not inherit.
    #[inline(always)]
    pub(super) fn has_choice(&self, corner: Corner) -> bool {
        self.older(self.older(self.newest[corner.point as usize])) != NONE
    }

    /// Adds a vertex with the UV and the normal of the vertices `like`, or new ones for `NONE`.
    #[inline(always)]
    fn add(&mut self, point: u32, like: [u32; 2]) -> Option<u32> {
        // It becomes its point's newest, and links to the one that was.
        let mut vertex = [0, 0, point, std::mem::replace(&mut self.newest[point as usize], self.len)];
        for kind in [UV, NORMAL] {
            // `NONE` lies past the end, and so takes the next number. Values are thus numbered in the
            // order of their first vertices, which the predictors rely on.
            vertex[kind] = self.vertices.get(like[kind] as usize).map_or(self.value_counts[kind], |like| like[kind]);
            self.value_counts[kind] += u32::from(like[kind] == NONE);
        }
        // A stream that makes more vertices than its block claims fails here.
        *self.vertices.get_mut(self.len as usize)? = vertex;
        self.len += 1;
        Some(self.len - 1)
    }

    /// The corner's vertex, for a state below that of another vertex.
    #[inline(always)]
    pub(super) fn follow(&mut self, corner: Corner, state: u8) -> Option<u32> {
        // `UV` and `NORMAL` are also the places of their bits. With nothing to inherit, both are new.
        let like = |kind: usize| if state >> kind & 1 == 1 { NONE } else { corner.inherited };
        if state == 0 && corner.inherited != NONE {
            Some(corner.inherited)
        } else {
            self.add(corner.point, [like(UV), like(NORMAL)])
        }
    }

    /// A new vertex whose UV and normal come from `sources`.
    #[inline(always)]
    pub(super) fn add_sourced(&mut self, corner: Corner, sources: [u8; 2]) -> Option<u32> {
        let like = |source: u8| match source {
            0 => Some(NONE),
            1 => Some(corner.inherited),
            _ => self.other(corner, usize::from(source) - 2),
        };
        self.add(corner.point, [like(sources[UV])?, like(sources[NORMAL])?])
    }
}
