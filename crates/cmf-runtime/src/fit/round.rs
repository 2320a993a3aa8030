//! Choosing the cells of each row, until the real vertices are near enough at its time and on the way to it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};

use super::aim::Drift;
use super::gauge::Gauge;
use super::plan::Plan;
use super::rig::{Rig, between};
use crate::base::error::Result;
use crate::base::memory;
use crate::clip::{Columns, Held, Repeat, Span, turn};
use crate::codec::clips::ladder::{self, Rung, rungs, step};
use crate::pose::lanes::LANES;
use crate::pose::{ROTATION, SCALE, TRANSFORM};
use crate::scene::Matrix;
use crate::scene::rows::Slide;

/// The share of the error that a row aims for, and its fineness, in each try.
const TRIES: [(f32, u8); 9] =
    [(1.0, 0), (1.0, 1), (1.0, 2), (0.95, 3), (0.9, 4), (0.8, 5), (0.6, 7), (0.4, 9), (0.1, 14)];
/// The most that a node turns from one pose that is measured to the next, in radians.
const MOST_TURN: f32 = 0.5;
/// What is added to a number of steps before it is cut off. It is below a half, since small numbers are cheap.
const ROUNDING: f32 = 0.4;

pub(super) struct Rounder<'a, 'b> {
    rig: &'b Rig<'a>,
    gauge: &'b mut Gauge<'a>,
    plan: &'b mut Plan<'a>,
    columns: Columns,
    /// At the cells of the row in hand.
    guesses: Vec<[i32; LANES]>,
    /// The pose that the held row gives.
    base: Vec<f32>,
    time: f32,
    /// The source's pose and ours, at that time.
    wanted: Vec<f32>,
    pose: Vec<f32>,
    /// Their matrices at the row in hand.
    wanted_worlds: Vec<Matrix>,
    worlds: Vec<Affine3A>,
}

fn affine(matrix: &Matrix) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(matrix))
}

/// Fills the plan's rows. Returns the farthest that a vertex strays, unless no cells keep that within `error`.
/// The rows `aim` for a share of it.
pub(super) fn round<'a>(
    rig: &Rig<'a>,
    gauge: &mut Gauge<'a>,
    plan: &mut Plan<'a>,
    error: f32,
    aim: f32,
) -> Result<Option<f32>> {
    let mut base = memory::copied(&rig.rest.pose)?;
    let held = Held::new(&plan.held, &rig.rest)?;
    held.write(&mut base);
    let (moments, count) = (memory::copied(&plan.moments)?, rig.nodes.len());
    let mut rounder = Rounder {
        columns: Columns::new(&plan.moving, &rig.rest, &held)?,
        guesses: memory::zeroed(plan.moving.width().div_ceil(LANES))?,
        wanted: memory::copied(&base)?,
        pose: memory::copied(&base)?,
        wanted_worlds: memory::zeroed(count)?,
        worlds: memory::filled(Affine3A::IDENTITY, count)?,
        time: f32::NAN,
        rig,
        gauge,
        plan,
        base,
    };
    if moments.is_empty() {
        return Ok(Some(rounder.measure(0.0, Span::default(), 0.0)).filter(|&worst| worst <= error));
    }
    let (cuts, mut is_done, mut worst) = (rounder.cuts()?, memory::zeroed::<bool>(moments.len())?, 0.0);
    for rung in rungs(&moments) {
        let row = rung.row;
        let spans = [row.wrapping_sub(1), row + 1].into_iter().filter(|&other| is_done.get(other) == Some(&true));
        let on_the_way = spans.map(|other| row.min(other)).flat_map(|first| {
            let (times, cuts) = ([moments[first], moments[first + 1]], usize::from(cuts[first]));
            (1..cuts).map(move |cut| (between(times, cut, cuts), [first, first + 1], times))
        });
        let checks = [(moments[row], [row; 2], [moments[row], f32::INFINITY])].into_iter().chain(on_the_way);
        rounder.begin(&rung);
        let tried = TRIES.iter().find_map(|&(share, fineness)| {
            // Where the estimate is hopeless, measuring is a waste. In the end only the measure counts.
            let hopeless = if share > 0.5 { 1.1 * error } else { f32::INFINITY };
            rounder.round(&rung, [share * aim * error, hopeless], fineness)?;
            checks.clone().try_fold(worst, |worst, (time, keys, [start, end])| {
                let span = Span { keys, share: (time - start) / (end - start), length: end - start };
                Some(rounder.measure(time, span, worst)).filter(|&worst| worst <= error)
            })
        });
        let Some(tried) = tried else { return Ok(None) };
        (worst, is_done[row]) = (tried, true);
    }
    Ok(Some(worst))
}

impl Rounder<'_, '_> {
    /// Into how many pieces each span between rows is cut to be measured.
    fn cuts(&mut self) -> Result<Vec<u8>> {
        let least = if self.rig.changing_tracks().any(|(_, track)| track.values_in_key() > 1) { 4.0 } else { 2.0 };
        let (mut from, mut sums) = (memory::copied(&self.base)?, memory::zeroed(self.rig.nodes.len())?);
        self.rig.source.sample(self.plan.moments[0], Repeat::Once, &mut from);
        memory::collect(self.plan.moments[1..].iter().map(|&time| {
            self.rig.source.sample(time, Repeat::Once, &mut self.wanted);
            std::mem::swap(&mut from, &mut self.wanted);
            (self.rig.turn_between(&from, &self.wanted, &mut sums) / MOST_TURN + 1.0).max(least) as u8
        }))
    }

    /// Takes the source's pose at a time, and its exact tracks into ours.
    fn seek(&mut self, time: f32) {
        if std::mem::replace(&mut self.time, time) == time {
            return;
        }
        self.rig.source.sample(time, Repeat::Once, &mut self.wanted);
        for &(node, track) in &self.plan.exact {
            let slots = self.rig.rest.slots(node, track.motion);
            self.pose[slots.clone()].copy_from_slice(&self.wanted[slots]);
        }
    }

    /// How far a vertex strays as a game would play it, or `floor` if that is more.
    fn measure(&mut self, time: f32, span: Span, floor: f32) -> f32 {
        self.seek(time);
        dispatch!(Level::new(), simd => self.columns.sample(simd, &self.plan.moving.cells, span, &mut self.pose));
        self.gauge.distance([&self.pose, &self.wanted], floor)
    }

    /// Finds what all tries at a row share.
    fn begin(&mut self, rung: &Rung) {
        self.seek(self.plan.moments[rung.row]);
        self.rig.tree.place(&self.wanted, &mut self.wanted_worlds);
        let around = rung.around(&self.plan.moving.cells, self.plan.moving.width());
        dispatch!(Level::new(), simd => for (group, guesses) in self.guesses.iter_mut().enumerate() {
            rung.guess(ladder::load(simd, around, group)).store_array(guesses);
        });
    }

    /// Chooses a row's cells, parents first, for points to stray no farther than `limit`. It gives up if one seems to
    /// stray past `most`.
    fn round(&mut self, rung: &Rung, [limit, most]: [f32; 2], fineness: u8) -> Option<()> {
        if self.plan.moving.times.is_empty() {
            return Some(());
        }
        self.seek(self.plan.moments[rung.row]);
        let (rows, rest) = (&mut self.plan.moving, &self.rig.rest);
        let (width, count) = (rows.width(), rows.turns.len());
        rows.fineness.to_mut()[rung.row] = fineness;
        let cells = &mut rows.cells.to_mut()[rung.row * width..];
        let mut row = Row { cells, guesses: self.guesses.as_flattened(), coarseness: &rows.coarseness, fineness };
        // The guesses at many rows depend on a coarse one.
        let care = 6.0 + 2.0 * rung.level.min(3) as f32;
        let mut turns = rows.turns.iter().zip(&self.plan.aims).enumerate().peekable();
        let mut slides = rows.slides.iter().zip(3 * count..).peekable();

        for (node, &parent) in self.rig.tree.parents.iter().enumerate() {
            let above = self.worlds.get(parent as usize).copied().unwrap_or(Affine3A::IDENTITY);
            let (at, origin) = (TRANSFORM * node, Vec3::from_slice(&self.wanted_worlds[node][12..]));
            let square = || (0..3).map(|axis| above.matrix3.col(axis).length_squared()).fold(1e-30, f32::max);
            // The inverse, if the scale is even. Otherwise it makes up for less than all, and never for more.
            let back = || Mat3::from(above.matrix3).transpose() * square().recip();
            let mut cure = None;
            while let Some((&Slide { node, part, unit }, column)) = slides.next_if(|own| own.0.node as usize == node) {
                let slot = rest.slot(node, part).expect("the plan is sound");
                let cure = cure.get_or_insert_with(|| {
                    back() * (origin - above.transform_point3(Vec3::from_slice(&self.wanted[at..])))
                });
                let wanted = self.wanted[slot] + cure.to_array().get(part as usize).unwrap_or(&0.0);
                let (guess, step) = row.guess(column);
                let steps = ((wanted - self.base[slot]) / unit - guess as f32) / step as f32;
                self.pose[slot] =
                    self.base[slot] + unit * row.set(column, (guess, step), (steps + ROUNDING.copysign(steps)) as i32);
            }
            let translation = Vec3::from_slice(&self.pose[at..]);
            if let Some((column, (_, aim))) = turns.next_if(|own| *own.1.0 as usize == node) {
                let [wanted, base] = [&self.wanted, &self.base].map(|pose| Quat::from_slice(&pose[at + ROTATION..]));
                let wanted_above = self.wanted_worlds.get(parent as usize).map_or(Affine3A::IDENTITY, affine);
                let rotation = Mat3::from_quat(wanted);
                let back = rotation.transpose() * back();
                let turned = back * Mat3::from(above.matrix3 - wanted_above.matrix3) * rotation;
                let drift = Drift { turned, moved: back * (above.transform_point3(translation) - origin) };
                let guesses = [0, 1, 2].map(|axis| row.guess(column + axis * count));
                let floats = [guesses.map(|own| own.0 as f32).into(), guesses.map(|own| own.1 as f32).into()];
                let (steps, error) =
                    aim.steps(base.conjugate() * wanted, &drift, floats, limit / square().sqrt(), care);
                if error * limit > most {
                    return None;
                }
                let cells = [0, 1, 2].map(|axis| row.set(column + axis * count, guesses[axis], steps[axis]));
                (base * turn(cells)).write_to_slice(&mut self.pose[at + ROTATION..]);
            }
            let (rotation, scale) =
                (Quat::from_slice(&self.pose[at + ROTATION..]), Vec3::from_slice(&self.pose[at + SCALE..]));
            self.worlds[node] = above * Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        }
        Some(())
    }
}

/// The row in hand.
struct Row<'a> {
    cells: &'a mut [i16],
    guesses: &'a [i32],
    coarseness: &'a [u8],
    fineness: u8,
}

impl Row<'_> {
    /// The guess at a cell, and its step.
    #[inline]
    fn guess(&self, column: usize) -> (i32, i32) {
        (self.guesses[column], step(self.coarseness[column], self.fineness))
    }

    /// Goes so many steps from the guess, or as many as a cell can hold. Returns the cell.
    #[inline]
    fn set(&mut self, column: usize, (guess, step): (i32, i32), steps: i32) -> f32 {
        let cell = i16::try_from(i64::from(guess) + i64::from(steps) * i64::from(step));
        let end = i32::from(if steps < 0 { i16::MIN } else { i16::MAX });
        let cell = cell.unwrap_or_else(|_| (guess + (end - guess) / step * step) as i16);
        self.cells[column] = cell;
        cell.into()
    }
}
