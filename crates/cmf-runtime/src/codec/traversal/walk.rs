//! A walk as it is stored, and the triangles that its steps make.

use super::front::{Front, FrontMemory, NONE, Stencil, Triangle};
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, unzigzag};
use crate::codec::{Effort, damaged, ensure};

/// What lies beyond the gate.
pub(super) mod step {
    /// A triangle whose tip is a new point.
    pub(crate) const NEW: u8 = 0;
    /// A triangle that also closes the next edge.
    pub(crate) const RIGHT: u8 = 1;
    /// A triangle that also closes the previous edge.
    pub(crate) const LEFT: u8 = 2;
    /// A triangle that closes both.
    pub(crate) const END: u8 = 3;
    /// Nothing.
    pub(crate) const BORDER: u8 = 4;
    /// A triangle whose tip is elsewhere on the front.
    pub(crate) const SPLIT: u8 = 5;
    /// A triangle whose tip is any known point. It makes every mesh codable.
    pub(crate) const KNOWN: u8 = 6;
}

/// A split names its edge by the way there if it is within this many edges of the gate.
pub(super) const NEAR: u32 = 32;

/// The number of a new point's situations, which the steps around it tell apart.
pub(crate) const SITUATIONS: usize = 8;

/// Triangles, in the order of the walk.
pub(crate) struct Surface {
    /// The corners' points, which are numbered as they come.
    pub(crate) triangles: Vec<[u32; 3]>,
    /// For each side, the side of an earlier triangle that it closed, or `NO_SIDE`.
    pub(crate) closed: Vec<[u32; 3]>,
    /// For each point.
    pub(crate) stencils: Vec<Stencil>,
}

/// A walk, as it is stored.
#[derive(Default)]
pub(crate) struct Walk {
    pub(super) row_len: u32,
    pub(super) steps: Vec<u8>,
    /// For each split, its edge.
    pub(super) splits: Vec<u32>,
    /// For each known tip, how far its number is from the last one's.
    pub(super) known: Vec<u32>,
    /// The number of new points.
    pub(crate) points: usize,
}

impl Walk {
    pub(crate) fn write(&self, bits: &mut Writer, effort: Effort) {
        bits.bits(self.row_len, 5);
        bits.list(&self.steps, effort);
        bits.stream(&self.splits, 1, effort);
        bits.stream(&self.known, 1, effort);
    }

    pub(crate) fn read(bits: &mut Reader, triangles: usize) -> Result<Self> {
        // A lone triangle takes three steps for its points and three for its borders.
        let (row_len, steps) = (bits.bits(5), bits.list::<u8>(6 * triangles)?);
        // Counting in bytes lets the compiler take many steps at once. A piece is too short to
        // overflow one.
        let in_piece = |piece: &[u8], kind| piece.iter().fold(0u8, |sum, &step| sum + u8::from(step == kind));
        let count = |kind| steps.chunks(192).map(|piece| usize::from(in_piece(piece, kind))).sum();
        let (splits, known) = (bits.stream(count(step::SPLIT), 1)?, bits.stream(count(step::KNOWN), 1)?);
        Ok(Self { row_len, points: count(step::NEW), steps, splits, known })
    }

    /// Whether the step before and the two after close the next edge says much about the valences
    /// around a new point, and so about where it lies. Those steps are the odd ones.
    #[inline(always)]
    pub(crate) fn situation(&self, stencil: &Stencil) -> usize {
        // A seed's 0 wraps to past the end, and gives situation 0.
        let around = self.steps.get((stencil.step as usize).wrapping_sub(1)..).and_then(<[u8]>::first_chunk);
        let around = around.map_or(0, |&four| u32::from_le_bytes(four));
        // The multiplication gathers the low bits of bytes 0, 2 and 3 into the top three bits.
        ((around & 0x0101_0001).wrapping_mul(0x2000_4080) >> 29) as usize
    }

    /// Makes `count` triangles. The surface has `closed` only if it is to be `LINKED`.
    #[inline(never)]
    pub(crate) fn replay<const LINKED: bool>(&self, count: usize) -> Result<Surface> {
        let (triangles, closed) = (memory::zeroed(count)?, memory::zeroed(if LINKED { count } else { 0 })?);
        let mut surface = Surface { triangles, closed, stencils: memory::zeroed(self.points)? };
        // NEW, SPLIT and KNOWN make one edge each, in a seed too, and no other step makes any. The
        // counts come from the steps themselves, so neither edges nor stencils can run out.
        let mut front_memory = FrontMemory::new(self.points + self.splits.len() + self.known.len())?;
        let mut front = Front::new(&mut front_memory, self.row_len);
        let (steps, mut splits, mut known) = (&self.steps[..], self.splits.iter(), self.known.iter());
        let (mut at, mut points, mut last_known) = (0, 0u32, 0u32);
        let mut known_point = |points: u32| {
            last_known = last_known.wrapping_add_signed(unzigzag(*known.next().ok_or_else(damaged)?));
            // The only point that a stream names outright. All others are new or come from the front,
            // so every corner is a point that exists.
            ensure(last_known < points).map(|()| last_known)
        };
        let (mut triangles, mut links) = (surface.triangles.iter_mut(), surface.closed.iter_mut());
        let stencils = &mut surface.stencils[..];
        let mut keep = std::convert::identity(
            #[inline(always)]
            |Triangle { points, closed }| {
                // Too many triangles fail here, and too few at the end.
                *triangles.next().ok_or_else(damaged)? = points;
                if LINKED {
                    *links.next().ok_or_else(damaged)? = closed;
                }
                Ok::<_, crate::Error>(())
            },
        );

        while at < steps.len() {
            if front.at == NONE {
                // Corners not yet known stand at the newest point, so a stencil names only earlier
                // points. The block's first has none, and names itself.
                let mut seed = [points.saturating_sub(1); 3];
                for corner in 0..3 {
                    let (a, b) = (seed[0], seed[corner.max(1) - 1]);
                    seed[corner] = match steps.get(at + corner) {
                        Some(&step::KNOWN) => known_point(points)?,
                        Some(&step::NEW) => {
                            stencils[points as usize].points = [a, a, b, a, b];
                            points += 1;
                            points - 1
                        }
                        _ => return Err(damaged()),
                    };
                }
                keep(front.seed(seed))?;
                at += 3;
            }
            // Nine steps in ten are of two kinds, which get a loop of their own. Both leave a gate, so
            // it need not look for a seed.
            while let Some(&step @ (step::NEW | step::RIGHT)) = steps.get(at) {
                if step == step::NEW {
                    stencils[points as usize] = front.stencil(at as u32);
                    keep(front.grow(points))?;
                    points += 1;
                } else {
                    keep(front.right())?;
                }
                at += 1;
            }
            match steps.get(at) {
                None => break,
                // Of the rest, only END and BORDER can leave no gate.
                Some(&step::LEFT) => keep(front.left())?,
                Some(&step::END) => keep(front.end())?,
                Some(&step::BORDER) => front.border(),
                Some(&step::SPLIT) => {
                    let edge = split_edge(&mut front, *splits.next().ok_or_else(damaged)?)?;
                    keep(front.split(edge))?;
                }
                Some(&step::KNOWN) => keep(front.grow(known_point(points)?))?,
                Some(_) => return Err(damaged()),
            }
            at += 1;
        }
        ensure(triangles.next().is_none()).map(|()| surface)
    }
}

/// The edge that a split's number stands for: even and odd numbers count forwards and backwards
/// from the gate, and large ones count back from the newest edge.
#[inline(always)]
fn split_edge(front: &mut Front, number: u32) -> Result<u32> {
    front.settle();
    if number >= 2 * NEAR {
        // There is a gate, so there is an edge. A damaged stream may name a closed one: that tangles
        // the loops, but every link is still an edge, and no step follows links without a bound.
        return (front.len - 1).checked_sub(number - 2 * NEAR).ok_or_else(damaged);
    }
    let mut edge = front.at;
    for _ in 0..=number / 2 {
        edge = if number.is_multiple_of(2) { front.edge(edge).next } else { front.edge(edge).previous };
    }
    Ok(edge)
}
