//! The rules of the traversal, which encoder and decoder both follow.
//!
//! The triangles made so far are bounded by loops of edges: the front. Each step lays a triangle on
//! one open edge, the gate. If the gate runs from `a` to `b`, the triangle is `b`, `a`, tip.

use bytemuck::Zeroable;

use crate::base::error::Result;
use crate::base::memory;

/// No point, edge or vertex.
pub(crate) const NONE: u32 = u32::MAX;
/// No triangle has a side below 4.
pub(crate) const NO_SIDE: u32 = 0;

/// What a new point is predicted from.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Stencil {
    /// The point behind the gate, the gate's two ends, and the far ends of the previous and the next edge.
    pub(crate) points: [u32; 5],
    /// The place of its step in the walk, or 0 in a seed.
    pub(crate) step: u32,
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Edge {
    pub(super) from: u32,
    to: u32,
    /// The third point of the triangle behind it.
    behind: u32,
    /// Which side of that triangle it is, or `NO_SIDE` once it is closed.
    pub(super) side: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
}

/// A new triangle.
pub(super) struct Triangle {
    pub(super) points: [u32; 3],
    /// For each of its sides, the side that it closed, or `NO_SIDE`.
    pub(super) closed: [u32; 3],
}

/// The memory of a [`Front`].
pub(super) struct FrontMemory(Vec<Edge>, Vec<u32>);

impl FrontMemory {
    pub(super) fn new(edges: usize) -> Result<Self> {
        Ok(Self(memory::zeroed(edges)?, memory::zeroed(edges)?))
    }
}

/// Each edge links to its neighbours in its loop. A step reuses the number of an edge that it closes
/// where it can, so that one neighbour's link stays right untouched.
pub(super) struct Front<'a> {
    edges: &'a mut [Edge],
    pub(super) len: u32,
    /// Every open edge below `listed`, oldest first, among some that have since been closed.
    waiting: &'a mut [u32],
    waiting_len: usize,
    listed: u32,
    /// The gate's number, or `NONE` if no edge is open.
    pub(super) at: u32,
    /// The gate changes at every step, so it is kept here. Its place in `edges`, and the next
    /// edge's link to it, are out of date until [`settle`](Self::settle).
    pub(super) gate: Edge,
    /// The first side of the next triangle.
    side: u32,
    /// Triangles come in short rows, each laid on the one before, which suits the vertex cache.
    row_start: u32,
    row_end: u32,
    row_sides: u32,
}

impl<'a> Front<'a> {
    pub(super) fn new(FrontMemory(edges, waiting): &'a mut FrontMemory, row_len: u32) -> Self {
        let (gate, row_sides) = (Edge::zeroed(), 4 * row_len);
        Self {
            edges,
            len: 0,
            waiting,
            waiting_len: 0,
            listed: 0,
            at: NONE,
            gate,
            side: 4,
            row_start: 0,
            row_end: 0,
            row_sides,
        }
    }

    #[inline(always)]
    pub(super) fn edge(&self, edge: u32) -> &Edge {
        &self.edges[edge as usize]
    }

    #[inline(always)]
    fn edge_mut(&mut self, edge: u32) -> &mut Edge {
        &mut self.edges[edge as usize]
    }

    /// Brings `edges` up to date. It must come before any walk along a loop, or a move to another gate.
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        *self.edge_mut(self.at) = self.gate;
        self.edge_mut(self.gate.next).previous = self.at;
    }

    #[inline(always)]
    fn new_edge(&mut self) -> u32 {
        self.len += 1;
        self.len - 1
    }

    /// Moves the gate. The old one must be settled or closed.
    #[inline(always)]
    fn start_row(&mut self, at: u32) {
        (self.at, self.gate, self.row_start, self.row_end) = (at, *self.edge(at), at, self.side + self.row_sides);
    }

    /// Each edge is listed once and dropped once, so all calls together take linear time.
    #[inline(always)]
    fn go_to_newest(&mut self) {
        for (number, edge) in (self.listed..).zip(&self.edges[self.listed as usize..self.len as usize]) {
            // Every edge is written, and only an open one is kept. There is room, since no more are
            // waiting than have come before it.
            self.waiting[self.waiting_len] = number;
            self.waiting_len += usize::from(edge.side != NO_SIDE);
        }
        self.listed = self.len;
        while let Some(&newest) = self.waiting[..self.waiting_len].last() {
            // It stays listed, since its number may live on in a new side.
            if self.edge(newest).side != NO_SIDE {
                return self.start_row(newest);
            }
            self.waiting_len -= 1;
        }
        self.at = NONE;
    }

    /// Take it before the step, while the gate is still the one that the new point lies beyond.
    #[inline(always)]
    pub(super) fn stencil(&self, step: u32) -> Stencil {
        let Edge { from, to, behind, previous, next, .. } = self.gate;
        Stencil { points: [behind, from, to, self.edge(previous).from, self.edge(next).to], step }
    }

    /// Starts a new loop.
    #[inline(always)]
    pub(super) fn seed(&mut self, points: [u32; 3]) -> Triangle {
        let ([a, b, c], side, edges) = (points, self.side, [self.new_edge(), self.new_edge(), self.new_edge()]);
        *self.edge_mut(edges[0]) = Edge { from: a, to: b, behind: c, side, previous: edges[2], next: edges[1] };
        *self.edge_mut(edges[1]) =
            Edge { from: b, to: c, behind: a, side: side + 1, previous: edges[0], next: edges[2] };
        *self.edge_mut(edges[2]) =
            Edge { from: c, to: a, behind: b, side: side + 2, previous: edges[1], next: edges[0] };
        self.side += 4;
        self.start_row(edges[2]);
        Triangle { points, closed: [NO_SIDE; 3] }
    }

    /// Lays a triangle whose other two sides join the front. The left one keeps the gate's number.
    #[inline(always)]
    pub(super) fn grow(&mut self, tip: u32) -> Triangle {
        let (left, right, Edge { from: a, to: b, side, previous, next, .. }) = (self.at, self.new_edge(), self.gate);
        // The previous edge already leads to `left`. The next one's link back waits for `settle`.
        *self.edge_mut(left) = Edge { from: a, to: tip, behind: b, side: self.side + 1, previous, next: right };
        self.gate = Edge { from: tip, to: b, behind: a, side: self.side + 2, previous: left, next };
        (self.at, self.side) = (right, self.side + 4);
        Triangle { points: [b, a, tip], closed: [side, NO_SIDE, NO_SIDE] }
    }

    /// Lays a triangle whose tip is the start of `edge`, which splits a loop or joins two.
    #[inline(always)]
    pub(super) fn split(&mut self, edge: u32) -> Triangle {
        let left = self.at;
        let triangle = self.grow(self.edge(edge).from);
        self.settle();
        // The loops now pass the tip twice. Crossing the links there makes the left side lead to
        // `edge`, and what led to `edge` lead to the right side.
        let before = std::mem::replace(&mut self.edge_mut(edge).previous, left);
        self.edge_mut(left).next = edge;
        (self.edge_mut(before).next, self.gate.previous) = (self.at, before);
        triangle
    }

    /// Lays a triangle on the gate and the edge after it. Its third side keeps the gate's number.
    #[inline(always)]
    pub(super) fn right(&mut self) -> Triangle {
        let Edge { from: a, to: b, side, previous, next, .. } = self.gate;
        let Edge { to: tip, side: closed, next: after, .. } = *self.edge(next);
        // No link needs mending: the previous edge leads to the gate's number, and `after` waits for
        // `settle`.
        self.edge_mut(next).side = NO_SIDE;
        self.gate = Edge { from: a, to: tip, behind: b, side: self.side + 1, previous, next: after };
        self.side += 4;
        if self.side >= self.row_end {
            // Starting one edge back keeps the rows from narrowing.
            self.settle();
            let start = if self.edge(self.row_start).side == NO_SIDE { self.at } else { self.row_start };
            let before = self.edge(start).previous;
            self.start_row(if self.edge(before).side == NO_SIDE { start } else { before });
        }
        Triangle { points: [b, a, tip], closed: [side, NO_SIDE, closed] }
    }

    /// Lays a triangle on the gate and the edge before it, whose number its third side keeps.
    #[inline(always)]
    pub(super) fn left(&mut self) -> Triangle {
        let Edge { from: a, to: b, side, previous, next, .. } = self.gate;
        let Edge { from: tip, side: closed, previous: before, .. } = *self.edge(previous);
        // The old gate may never have been stored, but all that matters of it now is that it is closed.
        // `before` already leads to the new gate's number.
        self.edge_mut(self.at).side = NO_SIDE;
        self.gate = Edge { from: tip, to: b, behind: a, side: self.side + 2, previous: before, next };
        // The row's first edge must stay on the front, so the role passes to the new gate.
        self.row_start = if self.row_start == self.at { previous } else { self.row_start };
        (self.at, self.side) = (previous, self.side + 4);
        Triangle { points: [b, a, tip], closed: [side, closed, NO_SIDE] }
    }

    /// Lays a triangle on the gate and both its neighbours.
    #[inline(always)]
    pub(super) fn end(&mut self) -> Triangle {
        let gate = self.gate;
        let (left, right) = (*self.edge(gate.previous), *self.edge(gate.next));
        for edge in [gate.previous, self.at, gate.next] {
            self.edge_mut(edge).side = NO_SIDE;
        }
        // Where the surface is pinched, the loop is longer than these three, and this closes the gap.
        // Otherwise it only touches the edges that have just left.
        (self.edge_mut(left.previous).next, self.edge_mut(right.next).previous) = (right.next, left.previous);
        self.side += 4;
        self.go_to_newest();
        Triangle { points: [gate.to, gate.from, left.from], closed: [gate.side, left.side, right.side] }
    }

    /// Closes the gate with no triangle. It stays in its loop.
    #[inline(always)]
    pub(super) fn border(&mut self) {
        self.gate.side = NO_SIDE;
        self.settle();
        self.go_to_newest();
    }
}
