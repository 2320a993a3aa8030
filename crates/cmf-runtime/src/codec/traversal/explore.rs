//! The encoder's side of the walk: finding the step for what lies beyond each gate.

use std::ops::Range;

use super::adjacency::{self, next_corner, previous_corner};
use super::front::{Edge, Front, FrontMemory, NONE};
use super::walk::{NEAR, Walk, step};
use crate::base::error::Result;
use crate::codec::entropy::zigzag;

/// Longer rows cost fewer bits, until they outgrow a vertex cache of 16.
const ROW_LEN: u32 = 6;

/// Walks over triangles whose corners have `points`, of which there are `point_count`, and
/// `vertices`. It finishes each of `runs` before it starts the next. Also returns, for each corner
/// of the walk, which of the given corners it is.
pub(crate) fn explore(
    points: &[u32],
    point_count: usize,
    vertices: &[u32],
    runs: &[Range<usize>],
) -> Result<(Walk, Vec<u32>)> {
    let mut front_memory = FrontMemory::new(points.len())?;
    let mut explorer = Explorer {
        points,
        across: adjacency::across(points, point_count, vertices, runs),
        front: Front::new(&mut front_memory, ROW_LEN),
        walk: Walk { row_len: ROW_LEN, ..Walk::default() },
        order: Vec::with_capacity(points.len()),
        visited: vec![false; points.len() / 3],
        edges: vec![NONE; points.len()],
        numbers: vec![NONE; point_count],
        last_known: 0,
    };
    let mut seed = 0;
    while explorer.order.len() < points.len() {
        if explorer.front.at == NONE {
            // The first triangle not yet visited. No side joins two runs, so this keeps them in order.
            // The search never goes back, so it is linear in all.
            seed += explorer.visited[seed..].iter().take_while(|&&visited| visited).count();
            explorer.seed(3 * seed);
        } else {
            explorer.cross();
        }
    }
    Ok((explorer.walk, explorer.order))
}

/// Corners and points are the input's, except in `front` and `walk`.
struct Explorer<'a> {
    points: &'a [u32],
    across: Vec<u32>,
    front: Front<'a>,
    walk: Walk,
    order: Vec<u32>,
    visited: Vec<bool>,
    /// For each side that has been on the front, its edge.
    edges: Vec<u32>,
    /// Each point's number in the walk, or `NONE`.
    numbers: Vec<u32>,
    last_known: u32,
}

impl Explorer<'_> {
    fn visit(&mut self, corners: [usize; 3]) {
        self.visited[corners[0] / 3] = true;
        self.order.extend(corners.map(|corner| corner as u32));
    }

    /// Takes the step that names a corner's point, and returns its number.
    fn name(&mut self, corner: usize) -> u32 {
        let number = &mut self.numbers[self.points[corner] as usize];
        if *number == NONE {
            *number = self.walk.points as u32;
            self.walk.points += 1;
            self.walk.steps.push(step::NEW);
        } else {
            self.walk.known.push(zigzag(number.wrapping_sub(self.last_known) as i32));
            self.last_known = *number;
            self.walk.steps.push(step::KNOWN);
        }
        *number
    }

    fn seed(&mut self, first: usize) {
        let corners = [first, first + 1, first + 2];
        self.visit(corners);
        // The numbers that the front is about to give to the three sides.
        self.edges[first..first + 3].copy_from_slice(&[0, 1, 2].map(|side| self.front.len + side));
        let points = corners.map(|corner| self.name(corner));
        self.front.seed(points);
    }

    /// The edge of the front that lies against `side`, if it is open.
    fn edge_against(&self, side: usize) -> Option<u32> {
        let other = self.across[side];
        let edge = *self.edges.get(other as usize).filter(|&&edge| edge != NONE)?;
        // Edges pass their numbers on, so this one may since have become another side.
        (self.side_of(self.front.edge(edge)) == Some(other)).then_some(edge)
    }

    /// The input's side that an open edge is. The walk has four numbers a triangle from 4 on, and
    /// `order` three from 0. `NO_SIDE` wraps to past its end.
    fn side_of(&self, edge: &Edge) -> Option<u32> {
        self.order.get((edge.side - edge.side / 4).wrapping_sub(3) as usize).copied()
    }

    /// Takes one step, and moves the front just as the decoder will.
    fn cross(&mut self) {
        self.front.settle();
        let (gate, edge) = (self.front.at, self.front.gate);
        let base = self.side_of(&edge).map_or(NONE, |side| self.across[side as usize]) as usize;
        // `NONE` lies past the end. A neighbour that was reached another way is a border too, since a
        // triangle is laid only once.
        if self.visited.get(base / 3).is_none_or(|&visited| visited) {
            self.walk.steps.push(step::BORDER);
            return self.front.border();
        }
        let (left, tip) = (next_corner(base), previous_corner(base));
        self.visit([base, left, tip]);
        let number = self.numbers[self.points[tip] as usize];
        // Equal points are not enough where several triangles share an edge: the very sides must be
        // joined. A new tip closes nothing.
        let closes = |side, edge| number != NONE && self.edge_against(side) == Some(edge);
        match (closes(left, edge.previous), closes(tip, edge.next)) {
            (true, true) => {
                self.walk.steps.push(step::END);
                self.front.end();
            }
            (false, true) => {
                self.walk.steps.push(step::RIGHT);
                self.edges[left] = gate;
                self.front.right();
            }
            (true, false) => {
                self.walk.steps.push(step::LEFT);
                self.edges[tip] = edge.previous;
                self.front.left();
            }
            (false, false) => {
                // A split keeps the loops true to the surface, so that later steps can close them.
                // Where none is found, KNOWN is always right, and only costs more.
                let split = if number == NONE { None } else { self.edge_leaving(tip) };
                (self.edges[left], self.edges[tip]) = (gate, self.front.len);
                if let Some(split) = split.filter(|&split| self.front.edge(split).from == number) {
                    self.walk.steps.push(step::SPLIT);
                    self.walk.splits.push(self.split_number(split));
                    self.front.split(split);
                } else {
                    let tip = self.name(tip);
                    self.front.grow(tip);
                }
            }
        }
    }

    /// The front may pass a point many times. Turning about it through triangles yet to come finds
    /// the pass that faces `corner`.
    fn edge_leaving(&self, corner: usize) -> Option<u32> {
        const MOST_TURNS: usize = 64;
        let turn = |side: usize, onwards: fn(usize) -> usize| {
            let beyond = |&side: &usize| {
                let other = self.across[side] as usize;
                self.visited.get(other / 3).is_some_and(|&visited| !visited).then(|| onwards(other))
            };
            self.edge_against(std::iter::successors(Some(side), beyond).take(MOST_TURNS).last()?)
        };
        // If a border is in the way, turn the other way to the edge that arrives, and take the next.
        let arriving = || turn(corner, next_corner).map(|edge| self.front.edge(edge).next);
        turn(previous_corner(corner), previous_corner).or_else(arriving)
    }

    /// The inverse of the decoder's `split_edge`.
    fn split_number(&self, edge: u32) -> u32 {
        let (mut ahead, mut behind) = (self.front.at, self.front.at);
        for steps in 0..NEAR {
            (ahead, behind) = (self.front.edge(ahead).next, self.front.edge(behind).previous);
            if edge == ahead || edge == behind {
                return 2 * steps + u32::from(edge != ahead);
            }
        }
        2 * NEAR + self.front.len - 1 - edge
    }
}
