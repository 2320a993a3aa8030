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
        let mut group = Group { slots: [lane(&items[0]).0 as u32; LANES], numbers: [[0.0; LANES]; N] };
        for (at, (slot, numbers)) in items.iter().map(&lane).enumerate() {
            group.slots[at] = slot as u32;
            group.numbers.iter_mut().zip(numbers).for_each(|(lanes, number)| lanes[at] = number);
        }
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
    /// The rows must have been checked. `base` gives the value that they change at each slot.
    pub(crate) fn new(rows: &Rows, rest: &Rest, base: impl Fn(usize) -> f32) -> Result<Self> {
        let turns = groups(&rows.turns, |&node| {
            let slot = TRANSFORM * node as usize + ROTATION;
            (slot, [0, 1, 2, 3].map(|lane| base(slot + lane)))
        })?;
        let slides = groups(&rows.slides, |slide| {
            let slot = rest.slot(slide.node, slide.part).expect("the rows were checked");
            (slot, [base(slot), slide.unit])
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
        for (group, column) in self.turns.iter().zip((0..).step_by(LANES)) {
            let (from, from_scale) = turns(simd, from, column, self.turn_count);
            let (to, to_scale) = turns(simd, to, column, self.turn_count);
            let cosine = dot(from, to) * (from_scale * to_scale);
            let versine = one - cosine.abs();
            let turn = mix(from, of_from.at(versine) * from_scale, to, of_to.at(versine) * to_scale.copysign(cosine));
            let rotations = apart(product(load(simd, &group.numbers), turn));
            for lane in (0..LANES).rev() {
                let slot = group.slots[lane] as usize;
                rotations[lane].store_slice(&mut pose[slot..slot + 4]);
            }
        }
        for (group, column) in self.slides.iter().zip((3 * self.turn_count..).step_by(LANES)) {
            let (from, to, [base, unit]) =
                (floats(simd, from, column), floats(simd, to, column), load(simd, &group.numbers));
            let values = (base + unit * (from + share * (to - from))).to_array();
            for lane in (0..LANES).rev() {
                pose[group.slots[lane] as usize] = values[lane];
            }
        }
    }
}

#[inline(always)]
fn floats<S: Simd>(simd: S, row: &[i16], column: usize) -> f32x8<S> {
    let cells = &row[column..column + LANES];
    f32x8::from_fn(simd, |lane| cells[lane].into())
}

/// The quaternions of eight of a row's `count` turns, and what makes them unit length.
#[inline(always)]
fn turns<S: Simd>(simd: S, row: &[i16], column: usize, count: usize) -> (Quaternions<S>, f32x8<S>) {
    let [x, y, z] =
        [floats(simd, row, column), floats(simd, row, column + count), floats(simd, row, column + 2 * count)];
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
        let mut floats = memory::collect(rows.slides.iter().zip(&rows.cells[3 * count..]).map(|(slide, &cell)| {
            let slot = rest.slot(slide.node, slide.part).expect("the rows were checked");
            (slot as u32, rest.pose[slot] + slide.unit * f32::from(cell))
        }))?;
        // Weights come after all transforms.
        floats.sort_unstable_by_key(|&(slot, _)| slot);
        Ok(Self { rotations, floats })
    }

    /// The float at a slot of the pose at rest, once this is written over it.
    pub(crate) fn over(&self, rest: &Rest, slot: usize) -> f32 {
        let rotation = self.rotations.get(self.rotations.partition_point(|&(own, _)| own as usize + 4 <= slot));
        let float = self.floats.binary_search_by_key(&slot, |&(own, _)| own as usize).map(|at| self.floats[at].1);
        let turned = rotation.and_then(|(own, rotation)| Some(rotation[slot.checked_sub(*own as usize)?]));
        turned.or(float.ok()).unwrap_or(rest.pose[slot])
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
