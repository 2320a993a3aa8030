//! Sampling quantised rows, eight columns at a time.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::span::Span;
use crate::base::error::Result;
use crate::base::memory;
use crate::pose::lanes::{ArcWeight, LANES, Quaternions, apart, dot, load, mix, product};
use crate::pose::{ROTATION, Rest, TRANSFORM};
use crate::scene::rows::{CELLS_IN_ONE, Rows};

/// Eight turns or slides: where they go in a pose, and the numbers that their cells are combined with.
/// Lanes past the last have the first lane's slot, and are written before it.
#[derive(Debug, Clone)]
struct Group<const N: usize> {
    slots: [u32; LANES],
    numbers: [[f32; LANES]; N],
}

fn groups<T, const N: usize>(items: &[T], lane: impl Fn(&T) -> (usize, [f32; N])) -> Result<Vec<Group<N>>> {
    memory::collect(items.chunks(LANES).map(|items| {
        let mut group = Group { slots: [0; LANES], numbers: [[0.0; LANES]; N] };
        for (at, (slot, numbers)) in items.iter().map(&lane).enumerate() {
            group.slots[at] = slot as u32;
            group.numbers.iter_mut().zip(numbers).for_each(|(lanes, number)| lanes[at] = number);
        }
        let first = group.slots[0];
        group.slots[items.len()..].fill(first);
        group
    }))
}

/// What the columns of some rows change, laid out for the lanes.
#[derive(Debug, Clone)]
pub(crate) struct Columns {
    /// With the rotations that they turn on from.
    turns: Vec<Group<4>>,
    /// With the values that they add to, and their units.
    slides: Vec<Group<2>>,
    turn_count: usize,
    width: usize,
}

impl Columns {
    /// The rows must have been checked.
    pub(crate) fn new(rows: &Rows, rest: &Rest, held: &Held) -> Result<Self> {
        let turns = groups(&rows.turns, |&node| {
            let slot = TRANSFORM * node as usize + ROTATION;
            (slot, held.rotation(rest, slot))
        })?;
        let slides = groups(&rows.slides, |slide| {
            let slot = rest.slot(slide.node, slide.part).expect("the rows were checked");
            (slot, [held.float(rest, slot), slide.unit])
        })?;
        Ok(Self { turns, slides, turn_count: rows.turns.len(), width: rows.width() })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.turns[..]) + size_of_val(&self.slides[..])
    }

    #[inline(always)]
    pub(crate) fn sample<S: Simd>(&self, simd: S, cells: &[i16], span: Span, pose: &mut [f32]) {
        let (from, to) = (&cells[span.keys[0] * self.width..], &cells[span.keys[1] * self.width..]);
        let (one, share) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, span.share));
        let (of_from, of_to) = (ArcWeight::new(one - share), ArcWeight::new(share));
        let (count, len) = (self.turn_count, self.turns.len());
        let starts = [part(from, 0, len), part(from, count, len), part(from, 2 * count, len)];
        let ends = [part(to, 0, len), part(to, count, len), part(to, 2 * count, len)];
        // A group is one long chain of operations. Beginning the next before finishing it keeps the processor busy.
        let mut next = if len > 0 {
            Arcs::new(simd, starts, ends, 0)
        } else {
            Arcs { ends: [[one; 4]; 2], scales: [one; 2], versine: one }
        };
        for at in 0..len {
            let (group, Arcs { ends: [from, to], scales, versine }) = (&self.turns[at], next);
            let turn = mix(from, of_from.at(versine) * scales[0], to, of_to.at(versine) * scales[1]);
            if at + 1 < len {
                next = Arcs::new(simd, starts, ends, at + 1);
            }
            let rotations = apart(product(load(simd, &group.numbers), turn));
            for lane in (0..LANES).rev() {
                let slot = group.slots[lane] as usize;
                rotations[lane].store_slice(&mut pose[slot..slot + 4]);
            }
        }
        let (starts, ends) = (part(from, 3 * count, self.slides.len()), part(to, 3 * count, self.slides.len()));
        for ((group, from), to) in self.slides.iter().zip(starts).zip(ends) {
            let (from, to, [base, unit]) = (floats(simd, from), floats(simd, to), load(simd, &group.numbers));
            let values = (base + unit * (from + share * (to - from))).to_array();
            for lane in (0..LANES).rev() {
                pose[group.slots[lane] as usize] = values[lane];
            }
        }
    }
}

/// One group of turns in two rows.
#[derive(Clone, Copy)]
struct Arcs<S: Simd> {
    ends: [Quaternions<S>; 2],
    /// What makes those unit length, and puts them on the same side.
    scales: [f32x8<S>; 2],
    versine: f32x8<S>,
}

impl<S: Simd> Arcs<S> {
    #[inline(always)]
    fn new(simd: S, starts: [&[[i16; LANES]]; 3], ends: [&[[i16; LANES]]; 3], group: usize) -> Self {
        let ((from, from_scale), (to, to_scale)) = (turns(simd, starts, group), turns(simd, ends, group));
        let cosine = dot(from, to) * (from_scale * to_scale);
        Self {
            ends: [from, to],
            scales: [from_scale, to_scale.copysign(cosine)],
            versine: f32x8::splat(simd, 1.0) - cosine.abs(),
        }
    }
}

/// So many groups of a row's cells, from a column on.
#[inline(always)]
fn part(row: &[i16], column: usize, len: usize) -> &[[i16; LANES]] {
    &row[column..].as_chunks().0[..len]
}

#[inline(always)]
fn floats<S: Simd>(simd: S, cells: &[i16; LANES]) -> f32x8<S> {
    f32x8::from_fn(simd, |lane| cells[lane].into())
}

/// The quaternions of one group of turns, and what makes them unit length.
#[inline(always)]
fn turns<S: Simd>(simd: S, [x, y, z]: [&[[i16; LANES]]; 3], group: usize) -> (Quaternions<S>, f32x8<S>) {
    let [x, y, z] = [floats(simd, &x[group]), floats(simd, &y[group]), floats(simd, &z[group])];
    let (square, half) = ((x * x + y * y + z * z) * (0.5 / CELLS_IN_ONE), f32x8::splat(simd, 0.5 * CELLS_IN_ONE));
    ([x, y, z, half - square], (half + square).recip())
}

/// The same for one turn.
#[inline]
pub(crate) fn turn([x, y, z]: [f32; 3]) -> glam::Quat {
    let (square, half) = ((x * x + y * y + z * z) * (0.5 / CELLS_IN_ONE), 0.5 * CELLS_IN_ONE);
    glam::Quat::from_xyzw(x, y, z, half - square) * (half + square).recip()
}

/// The floats that the held row gives a pose.
#[derive(Debug, Clone)]
pub(crate) struct Held {
    /// Both are in the order of their slots.
    rotations: Vec<(u32, [f32; 4])>,
    floats: Vec<(u32, f32)>,
}

impl Held {
    /// The rows must have been checked.
    pub(crate) fn new(rows: &Rows, rest: &Rest) -> Result<Self> {
        let count = rows.turns.len();
        let rotations = memory::collect(rows.turns.iter().enumerate().map(|(column, &node)| {
            let slot = TRANSFORM * node as usize + ROTATION;
            let turn = turn([0, 1, 2].map(|axis| rows.cells[column + axis * count].into()));
            (slot as u32, (glam::Quat::from_slice(&rest.pose[slot..]) * turn).to_array())
        }))?;
        let mut floats = memory::with_capacity(rows.slides.len())?;
        for is_weight in [false, true] {
            let slides = rows.slides.iter().zip(&rows.cells[3 * count..]);
            for (slide, &cell) in slides.filter(|(slide, _)| (slide.part as usize >= TRANSFORM) == is_weight) {
                let slot = rest.slot(slide.node, slide.part).expect("the rows were checked");
                floats.push((slot as u32, rest.pose[slot] + slide.unit * f32::from(cell)));
            }
        }
        Ok(Self { rotations, floats })
    }

    /// The rotation at a slot of the pose at rest, once this is written over it.
    pub(crate) fn rotation(&self, rest: &Rest, slot: usize) -> [f32; 4] {
        find(&self.rotations, slot).unwrap_or_else(|| glam::Quat::from_slice(&rest.pose[slot..]).to_array())
    }

    /// The same for any other float.
    pub(crate) fn float(&self, rest: &Rest, slot: usize) -> f32 {
        find(&self.floats, slot).unwrap_or(rest.pose[slot])
    }

    /// Leaves out what the `moving` rows write again.
    pub(crate) fn without(mut self, moving: &Rows) -> Self {
        self.rotations.retain(|&(slot, _)| moving.turns.binary_search(&(slot / TRANSFORM as u32)).is_err());
        self.rotations.shrink_to_fit();
        self
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.rotations[..]) + size_of_val(&self.floats[..])
    }

    #[inline(always)]
    pub(crate) fn write(&self, pose: &mut [f32]) {
        for (slot, rotation) in &self.rotations {
            pose[*slot as usize..*slot as usize + 4].copy_from_slice(rotation);
        }
        self.floats.iter().for_each(|&(slot, value)| pose[slot as usize] = value);
    }
}

fn find<T: Copy>(values: &[(u32, T)], slot: usize) -> Option<T> {
    values.binary_search_by_key(&slot, |&(own, _)| own as usize).ok().map(|at| values[at].1)
}
