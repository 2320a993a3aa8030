//! Triangles for an outline of many corners in `n log n` time, where clipping ears takes `n²`.
//!
//! A line sweeps upwards (Hertel and Mehlhorn, 1983). Each stretch of it that is inside the outline
//! keeps the chain of corners below that are not yet cut off.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::DVec2;

use crate::base::error::Result;
use crate::base::memory;

/// Triangles that fill a counter-clockwise outline, or `None` if it crosses itself. It may touch
/// itself. Corners that add nothing to it are left out.
pub(super) fn triangulate(outline: &[DVec2]) -> Result<Option<Vec<[u32; 3]>>> {
    let kept = without_spikes(outline)?;
    let count = kept.len();
    if count < 3 {
        return Ok(None);
    }
    let corners = memory::collect(kept.iter().map(|&corner| outline[corner as usize]))?;
    let points = shrunk(&corners)?;
    let mut order = memory::collect(0..count as u32)?;
    order.sort_unstable_by(|&a, &b| by_height(points[a as usize], points[b as usize]).then(a.cmp(&b)));

    let (links, triangles) = (memory::with_capacity(3 * count)?, memory::with_capacity(count)?);
    let mut sweep = Sweep { points: &points, stretches: BTreeMap::new(), links, triangles };
    // For the map, which cannot report a lack of memory.
    memory::ensure_room(64 * count)?;
    if !order.into_iter().all(|corner| sweep.pass(corner).is_some()) || sweep.triangles.len() != count - 2 {
        return Ok(None);
    }
    // Only triangles that overlap or are flipped can have more area than the outline.
    let area = |[a, b, c]: [u32; 3]| turn(corners[a as usize], corners[b as usize], corners[c as usize]);
    let whole: f64 = (2..count as u32).map(|last| area([0, last - 1, last])).sum();
    let is_sound = sweep.triangles.iter().map(|&triangle| area(triangle).abs()).sum::<f64>() <= whole * (1.0 + 1e-6);
    sweep.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = kept[*corner as usize]);
    Ok(is_sound.then_some(sweep.triangles))
}

/// Twice a triangle's area, which is positive if the path turns left at `b`.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

fn by_height(a: DVec2, b: DVec2) -> Ordering {
    a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x))
}

/// The corners at which the outline neither stands still nor doubles back.
fn without_spikes(outline: &[DVec2]) -> Result<Vec<u32>> {
    let is_spike = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|corner| outline[corner as usize]);
        turn(a, b, c) == 0.0 && (b - a).dot(c - b) <= 0.0
    };
    let mut kept = memory::with_capacity(outline.len())?;
    for corner in 0..outline.len() as u32 {
        while matches!(kept[..], [.., a, b] if is_spike([a, b, corner])) {
            kept.pop();
        }
        kept.push(corner);
    }
    // The same where the end meets the start.
    let mut ring = &kept[..];
    loop {
        ring = match *ring {
            [a, _, .., y, z] if is_spike([y, z, a]) => &ring[..ring.len() - 1],
            [a, b, .., _, z] if is_spike([z, a, b]) => &ring[1..],
            _ => return memory::copied(ring),
        };
    }
}

/// Moves each corner inwards by much less than a 32-bit float can, which parts an outline where it
/// touches itself, as it does on its way to a hole.
fn shrunk(corners: &[DVec2]) -> Result<Vec<DVec2>> {
    let count = corners.len();
    let step = 1e-11 * corners.iter().map(|corner| corner.abs().max_element()).fold(0.0, f64::max);
    let inwards = |edge: usize| (corners[(edge + 1) % count] - corners[edge % count]).normalize_or_zero().perp();
    memory::collect(
        (0..count).map(|at| corners[at] + step * (inwards(at + count - 1) + inwards(at)).normalize_or_zero()),
    )
}

/// An edge that the line crosses. Those order from left to right.
#[derive(Clone, Copy, PartialEq)]
struct Edge {
    low: DVec2,
    high: DVec2,
}

impl Eq for Edge {}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        let side = |edge: &Self, point| 0f64.total_cmp(&turn(edge.low, edge.high, point));
        match by_height(self.low, other.low) {
            Ordering::Equal => Ordering::Equal,
            Ordering::Greater => side(other, self.low).then(Ordering::Greater),
            Ordering::Less => side(self, other.low).then(Ordering::Greater).reverse(),
        }
    }
}

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// A corner in a chain, with its neighbours to the left and right.
#[derive(Clone, Copy)]
struct Link {
    corner: u32,
    next: [Option<u32>; 2],
}

/// The links at a chain's two ends, and the one that the line passed last.
#[derive(Clone, Copy)]
struct Chain {
    ends: [u32; 2],
    latest: u32,
}

struct Sweep<'a> {
    points: &'a [DVec2],
    /// Each by the edge on its left.
    stretches: BTreeMap<Edge, Chain>,
    links: Vec<Link>,
    triangles: Vec<[u32; 3]>,
}

impl Sweep<'_> {
    /// Takes the line past a corner. Fails if a stretch that should be there is not.
    fn pass(&mut self, corner: u32) -> Option<()> {
        let count = self.points.len();
        let [before, here, after] = [count - 1, 0, 1].map(|offset| self.points[(corner as usize + offset) % count]);
        let [from_below, to_below] = [before, after].map(|point| by_height(point, here).is_lt());
        let is_convex = turn(before, here, after) > 0.0;
        // Edges on the left run downwards.
        let (ending, starting) = (Edge { low: after, high: here }, Edge { low: here, high: before });
        let (edge, chain) = match (from_below, to_below, is_convex) {
            (false, false, true) => (starting, self.chain(corner)),
            (false, true, _) | (true, true, true) => {
                let chain = self.stretches.remove(&ending)?;
                (starting, self.extend(chain, LEFT, corner, from_below))
            }
            (true, false, _) => {
                let (edge, chain) = self.around(here)?;
                (edge, self.extend(chain, RIGHT, corner, false))
            }
            // Two stretches merge.
            (true, true, false) => {
                let right = self.stretches.remove(&ending)?;
                let (edge, left) = self.around(here)?;
                let [left, right] = [self.extend(left, RIGHT, corner, false), self.extend(right, LEFT, corner, false)];
                self.join(left.latest, RIGHT, self.links[right.latest as usize].next[RIGHT]?);
                (edge, Chain { ends: [left.ends[LEFT], right.ends[RIGHT]], latest: left.latest })
            }
            // One splits, at its latest corner.
            (false, false, false) => {
                let (edge, whole) = self.around(here)?;
                let cut = self.links[whole.latest as usize];
                let mut right = self.chain(cut.corner);
                if let Some(next) = cut.next[RIGHT] {
                    self.join(right.latest, RIGHT, next);
                    right.ends[RIGHT] = whole.ends[RIGHT];
                }
                let right = self.extend(right, LEFT, corner, false);
                self.stretches.insert(starting, right);
                (edge, self.extend(Chain { ends: [whole.ends[LEFT], whole.latest], ..whole }, RIGHT, corner, false))
            }
        };
        if !(from_below && to_below && is_convex) {
            self.stretches.insert(edge, chain);
        }
        Some(())
    }

    /// The stretch that a point is in, or on the right edge of.
    fn around(&self, point: DVec2) -> Option<(Edge, Chain)> {
        self.stretches.range(..Edge { low: point, high: point }).next_back().map(|(&edge, &chain)| (edge, chain))
    }

    /// A new chain of one corner.
    fn chain(&mut self, corner: u32) -> Chain {
        let link = self.links.len() as u32;
        self.links.push(Link { corner, next: [None; 2] });
        Chain { ends: [link; 2], latest: link }
    }

    fn join(&mut self, link: u32, side: usize, neighbor: u32) {
        self.links[link as usize].next[side] = Some(neighbor);
        self.links[neighbor as usize].next[1 - side] = Some(link);
    }

    /// Adds a corner at one end of a chain, and cuts off those that it sees: all, if it `closes` it.
    fn extend(&mut self, mut chain: Chain, side: usize, corner: u32, closes: bool) -> Chain {
        let mut end = chain.ends[side];
        while let Link { corner: middle, next } = self.links[end as usize]
            && let Some(inner) = next[1 - side]
        {
            let far = self.links[inner as usize].corner;
            let triangle = if side == LEFT { [corner, middle, far] } else { [far, middle, corner] };
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize]);
            if !closes && turn(a, b, c) <= 0.0 {
                break;
            }
            self.triangles.push(triangle);
            end = inner;
        }
        chain.latest = self.chain(corner).latest;
        chain.ends[side] = chain.latest;
        self.join(end, side, chain.latest);
        chain
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The outline of bars that stand and hang side by side, turned by some quarter turns. Whole
    /// numbers put many corners in line, level, or at one place.
    fn bars(heights: &[(u8, u8)], quarters: u8) -> Vec<DVec2> {
        let across = |(x, y): (usize, f64)| [DVec2::new(x as f64, y), DVec2::new(x as f64 + 1.0, y)];
        let bottom = heights.iter().map(|&(down, _)| -f64::from(down)).enumerate().flat_map(across);
        let top = heights.iter().map(|&(_, up)| f64::from(up) + 1.0).enumerate().flat_map(across);
        bottom.chain(top.rev()).map(|point| (0..quarters).fold(point, |point, _| point.perp())).collect()
    }

    /// The triangles' total area, where none may be flipped.
    fn filled(outline: &[DVec2]) -> f64 {
        let area = |[a, b, c]: [u32; 3]| turn(outline[a as usize], outline[b as usize], outline[c as usize]) / 2.0;
        triangulate(outline).unwrap().unwrap().into_iter().map(area).inspect(|&area| assert!(area >= 0.0)).sum()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn bars_are_filled(heights in prop::collection::vec((0..4u8, 0..4u8), 1..20), quarters in 0..4u8, start in 0..4usize) {
            let mut outline = bars(&heights, quarters);
            outline.rotate_left(start);
            prop_assert_eq!(filled(&outline), heights.iter().map(|&(down, up)| f64::from(down + up + 1)).sum::<f64>());
        }

        #[test]
        fn a_star_with_a_hole_is_filled(radii in prop::collection::vec(3.0..50.0f64, 8..60), start in 0.0..7.0f64) {
            let step = std::f64::consts::TAU / radii.len() as f64;
            let ray = |number: usize| DVec2::from_angle(start + step * (number % radii.len()) as f64);
            let outside = (0..=radii.len()).map(|number| radii[number % radii.len()] * ray(number));
            let outline = Vec::from_iter(outside.chain((0..=radii.len()).rev().map(ray)));
            let slice = |number: usize| (radii[number] * radii[(number + 1) % radii.len()] - 1.0) * step.sin() / 2.0;
            prop_assert!((filled(&outline) - (0..radii.len()).map(slice).sum::<f64>()).abs() < 1e-6);
        }

        #[test]
        fn any_outline_is_filled_exactly_or_not_at_all(points in prop::collection::vec((0..6u8, 0..6u8), 3..12)) {
            let outline = Vec::from_iter(points.iter().map(|&(x, y)| DVec2::new(x.into(), y.into())));
            if triangulate(&outline).unwrap().is_some() {
                let whole: f64 = outline.windows(2).map(|edge| turn(outline[0], edge[0], edge[1]) / 2.0).sum();
                prop_assert_eq!(filled(&outline), whole);
            }
        }
    }
}
