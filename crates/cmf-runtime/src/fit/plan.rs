//! What becomes of each track: it is dropped, held at one value, given a column of the rows, or left exact.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::aim::{Aim, Load, cells_of};
use super::cloud::{Clouds, spread};
use super::gauge::{each, sockets};
use super::rig::{Rig, angle_between};
use super::stage::Stage;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::clips::ladder::step;
use crate::pose::{ROTATION, SCALE, TRANSFORM};
use crate::scene::rows::{CELLS_IN_ONE, Rows, Slide};
use crate::scene::{Interpolation, Motion, Track};

/// The cells in a radian, at least.
const CELLS_IN_RADIAN: f32 = CELLS_IN_ONE / 4.0;
/// The most cells that a slide's values may need. The rest are room to make up for errors.
const MOST_CELLS: f32 = 30000.0;
/// A value is held, or left at rest, if that is wrong by no more than this share of a step.
const SLACK: f32 = 0.25;
/// An error at a joint counts more than one at a vertex, since all that the joint carries shares it.
const JOINT_WEIGHT: f32 = 1.3;
/// A joint's steps are kept near those of the joints below it, which pay for making up for them.
const FROM_BELOW: f32 = 0.25;
/// The cells in a step of the rotation that a track far from rest counts from.
const MIDDLE_STEP: f32 = 4096.0;

/// The columns of rows in the making. Each has its coarseness, and if it is held, its cell.
#[derive(Default)]
struct Draft {
    turns: Vec<(u32, [(u8, i16); 3])>,
    slides: Vec<(Slide, (u8, i16))>,
}

impl Draft {
    /// Each row has the cells that are held.
    fn rows(mut self, times: &[f32]) -> Result<Rows<'static>> {
        self.turns.sort_unstable_by_key(|turn| turn.0);
        self.slides.sort_unstable_by_key(|(slide, _)| (slide.node, slide.part));
        let mut columns = memory::with_capacity(3 * self.turns.len() + self.slides.len())?;
        (0..3).for_each(|axis| columns.extend(self.turns.iter().map(|turn| turn.1[axis])));
        columns.extend(self.slides.iter().map(|slide| slide.1));
        let times = if columns.is_empty() { &[] } else { times };
        let mut rows = Rows {
            turns: memory::collect(self.turns.iter().map(|turn| turn.0))?.into(),
            slides: memory::collect(self.slides.iter().map(|slide| slide.0))?.into(),
            times: memory::copied(times)?.into(),
            cells: Vec::new().into(),
            coarseness: memory::collect(columns.iter().map(|column| column.0))?.into(),
            fineness: memory::zeroed(times.len())?.into(),
        };
        rows.cells = memory::zeroed(rows.cell_count(times.len()))?.into();
        rows.cells.to_mut().iter_mut().zip(columns).for_each(|(cell, column)| *cell = column.1);
        Ok(rows)
    }
}

/// What a node carries, in its own space.
#[derive(Default, Clone)]
struct Burden {
    /// Vertices that only turning this node can bring back to their places.
    skin: Vec<Vec3>,
    /// The nodes below that turn, and so can mend all but their own positions.
    joints: Vec<Vec3>,
    /// The most that those need of their own rotations, as a distance in the scene.
    lever: f32,
    /// How far from it anything below can be.
    radius: f32,
}

pub(super) struct Plan<'a> {
    pub(super) held: Rows<'static>,
    /// Its cells are still zero.
    pub(super) moving: Rows<'static>,
    /// One for each of the turns that move.
    pub(super) aims: Vec<Aim>,
    pub(super) exact: Vec<(u32, &'a Track)>,
    /// The times of the rows, even if nothing moves.
    pub(super) moments: Vec<f32>,
}

/// What a plan is made for.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// How far a vertex may stray.
    pub(super) error: f32,
    /// How far from a node the points are that stand for what a game may attach to it.
    pub(super) reach: f32,
}

struct Planner<'a, 'b> {
    rig: &'b Rig<'a>,
    error: f32,
    held: Draft,
    moving: Draft,
    aims: Vec<Aim>,
    exact: Vec<(u32, &'a Track)>,
}

impl<'a> Plan<'a> {
    /// There is none if rows would be out of all proportion to the tracks.
    pub(super) fn new(
        stage: &Stage,
        clouds: &Clouds,
        rig: &Rig<'a>,
        Goal { error, reach }: Goal,
    ) -> Result<Option<Self>> {
        let (stretches, mut burdens) = (rig.stretches()?, burdens(stage, clouds, rig, reach)?);
        let (held, moving) = Default::default();
        let mut planner = Planner { rig, error, held, moving, aims: Vec::new(), exact: Vec::new() };
        // For each node and motion, how far a change of 1 can move a vertex.
        let mut levers = memory::zeroed::<[f32; 4]>(rig.nodes.len())?;
        let mut tracks = &rig.tracks[..];
        for (node, &parent) in rig.tree.parents.iter().enumerate().rev() {
            let own = tracks.split_off(tracks.partition_point(|track| (track.0 as usize) < node)..).unwrap_or_default();
            let above = stretches.get(parent as usize).copied().unwrap_or(1.0);
            let Burden { skin, joints, mut lever, radius } = std::mem::take(&mut burdens[node]);
            let radius = skin.iter().map(|point| point.length()).fold(radius, f32::max);
            let [scale, translation] = [SCALE, 0].map(|part| rig.farthest(node, part));
            let [mut skin, mut joints] = [spread(&skin, 14)?, spread(&joints, 6)?];
            skin.iter_mut().chain(&mut joints).for_each(|point| *point *= scale);
            let mut turns = false;
            for &(number, track) in own {
                match track.motion {
                    Motion::Translation => planner.slide(number, track, |_| above, 0.7)?,
                    Motion::Scale => planner.slide(number, track, |_| above * radius, 0.4)?,
                    Motion::Weights => {
                        let moves = rig.morph_moves(stage, number, &stretches)?;
                        levers[node][3] = moves.iter().sum();
                        let [low, high] = rig.range(number, Motion::Weights);
                        let count = low.iter().zip(high).filter(|(low, high)| low != high).count().max(1);
                        // A target that moves no vertex may still turn normals.
                        planner.slide(
                            number,
                            track,
                            |target| (moves[target] * (count as f32).sqrt()).max(64.0 * error),
                            0.7,
                        )?;
                    }
                    Motion::Rotation => {
                        let of_skin = skin.iter().map(|&point| Load { point, weight: 1.0 });
                        let of_joints = joints.iter().map(|&point| Load { point, weight: JOINT_WEIGHT });
                        let loads = Vec::from_iter(of_skin.chain(of_joints));
                        let about = |axis: Vec3| {
                            loads.iter().map(|own| own.weight * axis.cross(own.point).length()).fold(0.0, f32::max)
                        };
                        let arms = Vec3::from(Vec3::AXES.map(about)) * above;
                        let own = arms.max(Vec3::splat(lever * FROM_BELOW));
                        turns = planner.turn(number, track, own, loads)?;
                        lever = if turns { own.max_element() } else { lever };
                    }
                }
            }
            levers[node][..3].copy_from_slice(&[above, 2.0 * stretches[node] * radius, above * radius]);
            let Some(burden) = burdens.get_mut(parent as usize) else { continue };
            let rotation = rig.first_rotation(node);
            if turns {
                memory::push(&mut burden.joints, translation)?;
            } else {
                for (all, own) in [(&mut burden.skin, skin), (&mut burden.joints, joints)] {
                    own.into_iter().try_for_each(|point| memory::push(all, translation + rotation * point))?;
                }
            }
            burden.lever = burden.lever.max(lever);
            burden.radius = burden.radius.max(translation.length() + scale.abs().max_element() * radius);
        }

        let Planner { held, moving, mut aims, exact, .. } = planner;
        let cuts = |node: u32, track: &Track, key| {
            cuts(track, key, 0.2 * error / levers[node as usize][track.motion as usize])
        };
        let moments = rig.moments(rig.changing_tracks(), cuts)?;
        let (floats, width) = (
            rig.tracks.iter().map(|own| own.1.values.len()).sum::<usize>(),
            3 * moving.turns.len() + moving.slides.len(),
        );
        let is_small =
            moments.len() <= crate::scene::MOST_KEYS && moments.len().saturating_mul(width) <= 16 * floats + (1 << 15);
        if !is_small || !rig.can_afford(moments.len()) {
            return Ok(None);
        }
        aims.reverse();
        Ok(Some(Self { held: held.rows(&[0.0])?, moving: moving.rows(&moments)?, aims, exact, moments }))
    }
}

/// What each node carries itself.
fn burdens(stage: &Stage, clouds: &Clouds, rig: &Rig, reach: f32) -> Result<Vec<Burden>> {
    let own = |socket| Burden { skin: each(&socket).collect(), ..Burden::default() };
    let mut all = memory::collect(sockets(rig, reach)?.into_iter().map(own))?;
    for &body in &rig.bodies {
        let node = rig.nodes[body as usize];
        let cloud = clouds.of(stage.geometry_of(node).expect("a body has a mesh"))?;
        for bone in rig.bones(stage, body) {
            let matrix = Affine3A::from_mat4(Mat4::from_cols_array(&bone.joint.inverse_bind));
            let mut outline = cloud.outline(stage.data.nodes[node as usize].skin.map(|_| bone.number));
            outline.try_for_each(|point| {
                memory::push(&mut all[bone.joint.node as usize].skin, matrix.transform_point3(point))
            })?;
        }
    }
    Ok(all)
}

/// The coarseness whose step is about so many cells.
fn coarseness_for(cells: f32) -> u8 {
    (0..24).take_while(|&coarseness| step(coarseness, 0) as f32 <= 1.19 * cells).last().unwrap_or(0)
}

/// The greatest power of two that is no more than `size`.
fn power_below(size: f32) -> f32 {
    f32::from_bits(size.clamp(1e-30, 1e30).to_bits() & 0x7F80_0000)
}

impl<'a> Planner<'a, '_> {
    /// `arms` is how far a radian about each axis moves a vertex. Returns whether the node gets a column.
    fn turn(&mut self, node: u32, track: &'a Track, arms: Vec3, loads: Vec<Load>) -> Result<bool> {
        let ([low, high], slots) =
            (self.rig.range(node, Motion::Rotation), self.rig.rest.slots(node, Motion::Rotation));
        let (slack, rest) = (SLACK * self.error / arms.max_element(), Quat::from_slice(&self.rig.rest.pose[slots]));
        let moves = Vec4::from_slice(low).distance(Vec4::from_slice(high)) > slack;
        let steps = arms.recip() * (self.error * CELLS_IN_RADIAN);
        if steps.min_element() < 4.0 {
            return memory::push(&mut self.exact, (node, track)).map(|()| false);
        }

        // Far from rest, cells count from the middle of the track, so that they do not wrap round.
        let keys =
            track.values.as_chunks::<4>().0.iter().skip(track.values_in_key() / 2).step_by(track.values_in_key());
        let middle = keys.fold(Vec4::ZERO, |sum, &key| sum + Vec4::from(key) * 1f32.copysign(sum.dot(key.into())));
        let middle = Quat::from_vec4(middle.normalize_or(Vec4::W));
        let coarseness = coarseness_for(if moves { MIDDLE_STEP } else { 1.5 * slack * CELLS_IN_RADIAN });
        let size = step(coarseness, 0) as f32;
        let most = (f32::from(i16::MAX) / size).floor();
        let cells =
            (cells_of(rest.conjugate() * middle) / size).round().clamp(Vec3::splat(-most), Vec3::splat(most)) * size;
        if cells != Vec3::ZERO && angle_between(rest, middle) > if moves { 1.0 } else { slack } {
            memory::push(&mut self.held.turns, (node, cells.to_array().map(|cell| (coarseness, cell as i16))))?;
        }
        if moves {
            memory::push(&mut self.moving.turns, (node, steps.to_array().map(|step| (coarseness_for(step), 0))))?;
            memory::push(&mut self.aims, Aim::new(loads))?;
        }
        Ok(moves)
    }

    /// `lever` is how far a change of 1 in each float moves a vertex, and a step is that `share` of the error.
    fn slide(&mut self, node: u32, track: &'a Track, lever: impl Fn(usize) -> f32, share: f32) -> Result<()> {
        let ([low, high], rest) =
            (self.rig.range(node, track.motion), &self.rig.rest.pose[self.rig.rest.slots(node, track.motion)]);
        let (first, lens) = (
            [0, ROTATION, SCALE, TRANSFORM][track.motion as usize],
            [self.held.slides.len(), self.moving.slides.len()],
        );
        for (lane, &rest) in rest.iter().enumerate() {
            let (low, high, step) = (low[lane] - rest, high[lane] - rest, (share * self.error / lever(lane)).min(1e30));
            let (slide, size) = (|unit| Slide { node, part: (first + lane) as u32, unit }, low.abs().max(high.abs()));
            let slack = SLACK * step;
            let fits = if size <= slack {
                true
            } else if high - low <= slack {
                let unit = power_below(2.0 * slack);
                memory::push(&mut self.held.slides, (slide(unit), (0, (low.midpoint(high) / unit).round() as i16)))?;
                size / unit < MOST_CELLS
            } else {
                let unit = power_below(step / 16.0).max(2.0 * power_below(size / MOST_CELLS));
                memory::push(&mut self.moving.slides, (slide(unit), (coarseness_for(step / unit), 0)))?;
                step >= unit
            };
            if !fits {
                self.held.slides.truncate(lens[0]);
                self.moving.slides.truncate(lens[1]);
                return memory::push(&mut self.exact, (node, track));
            }
        }
        Ok(())
    }
}

/// Into how many straight pieces a span of a track is cut, so that its floats stay within `slack` of them and no
/// rotation turns by a right angle in one. It is a power of two, so that tracks share their cuts.
fn cuts(track: &Track, key: usize, slack: f32) -> usize {
    let (width, parts) = (track.width(), track.values_in_key());
    let value = |key: usize, part: usize| &track.values[(key * parts + part) * width..][..width];
    let (from, to, mut cuts) = (value(key, parts / 2), value(key + 1, parts / 2), 1f32);
    if track.motion == Motion::Rotation {
        cuts = angle_between(Quat::from_slice(from), Quat::from_slice(to)) / 1.4;
    }
    if track.interpolation == Interpolation::Cubic {
        let span = track.times[key + 1] - track.times[key];
        let bend = |lane: usize| {
            let (rise, out, into) = (to[lane] - from[lane], span * value(key, 2)[lane], span * value(key + 1, 0)[lane]);
            // The second derivative is greatest at an end.
            (6.0 * rise - 4.0 * out - 2.0 * into).abs().max((6.0 * rise - 2.0 * out - 4.0 * into).abs())
        };
        cuts = cuts.max(((0..width).map(bend).fold(0.0, f32::max) / (8.0 * slack)).sqrt());
    }
    (cuts.min(1024.0).ceil() as usize).next_power_of_two()
}
