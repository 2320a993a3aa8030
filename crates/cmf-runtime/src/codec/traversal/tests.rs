use std::collections::BTreeSet;

use super::walk::step::*;
use super::{NO_SIDE, Walk, explore};
use crate::codec::testing::{EFFORT, Random, assert_refused, quads, read_whole, torus, walked, written};

/// Checks that a stored walk gives the triangles back, and returns it.
#[track_caller]
fn round_trip(triangles: &[[u32; 3]]) -> Walk {
    let (walk, _, order) = walked(triangles);
    let bytes = written(|bits| walk.write(bits, EFFORT));
    let surface = read_whole(&bytes, |bits| Walk::read(bits, triangles.len())?.replay::<true>(triangles.len()));

    // Each triangle comes once, and may only be turned.
    let mut firsts = Vec::from_iter(order.as_chunks().0.iter().map(|&[a, b, c]| {
        assert_eq!([b, c], [1, 2].map(|turn| a / 3 * 3 + (a + turn) % 3));
        a as usize / 3
    }));
    firsts.sort_unstable();
    assert_eq!(firsts, Vec::from_iter(0..triangles.len()));
    // The points are the given ones under new numbers.
    let given = order.iter().map(|&corner| triangles.as_flattened()[corner as usize]);
    let pairs = BTreeSet::from_iter(surface.triangles.as_flattened().iter().copied().zip(given));
    assert!(pairs.iter().map(|pair| pair.0).eq(0..walk.points as u32));
    assert_eq!(BTreeSet::from_iter(triangles.as_flattened()).len(), walk.points);
    // A side closes only one that runs the other way in an earlier triangle.
    for (number, (triangle, closed)) in surface.triangles.iter().zip(&surface.closed).enumerate() {
        for (at, side) in (0..3).filter(|&at| closed[at] != NO_SIDE).map(|at| (at, closed[at] as usize)) {
            let earlier = surface.triangles[..number][side / 4 - 1];
            assert_eq!([triangle[at], triangle[(at + 1) % 3]], [earlier[(side % 4 + 1) % 3], earlier[side % 4]]);
        }
    }
    walk
}

#[test]
fn small_surfaces_take_the_specified_steps() {
    assert_eq!(round_trip(&[[0, 1, 2], [3, 4, 4]]).steps, [NEW, NEW, NEW, BORDER, BORDER, BORDER, NEW, NEW, KNOWN]);
    let tetrahedron = round_trip(&[[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]);
    assert_eq!(tetrahedron.steps, [NEW, NEW, NEW, NEW, RIGHT, END]);
    let surface = tetrahedron.replay::<true>(4).unwrap();
    assert_eq!(surface.triangles, [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]);
    assert_eq!(surface.stencils[3].points, [1, 2, 0, 1, 1]);
}

#[test]
fn a_closed_surface_needs_no_border_and_no_known_point() {
    let walk = round_trip(&torus(12));
    assert_eq!(walk.steps.len(), 2 * 12 * 12 + 2);
    assert!(walk.known.is_empty() && !walk.steps.contains(&BORDER) && !walk.splits.is_empty());
}

#[test]
fn any_triangles_come_back() {
    let (mut random, mut used) = (Random(1), BTreeSet::new());
    for faults in 0..40 {
        let mut triangles = torus(7);
        for _ in 0..faults {
            let at = random.below(triangles.len() as u32) as usize;
            match random.below(4) {
                0 => _ = triangles.swap_remove(at),
                1 => triangles[at].swap(0, 1),
                2 => triangles.push(triangles[at]),
                _ => triangles[at][0] = random.below(49),
            }
        }
        used.extend(round_trip(&triangles).steps);
    }
    assert_eq!(Vec::from_iter(used), [NEW, RIGHT, LEFT, END, BORDER, SPLIT, KNOWN]);
}

#[test]
fn runs_stay_apart_and_in_order() {
    let (triangles, runs) = (quads(5, |x, y| 6 * x + y), [0..7, 7..31, 31..50]);
    let (_, order) = explore(triangles.as_flattened(), 36, triangles.as_flattened(), &runs).unwrap();
    for run in runs {
        assert!(order[3 * run.start..3 * run.end].iter().all(|&corner| run.contains(&(corner as usize / 3))));
    }
}

#[test]
fn a_walk_that_breaks_the_rules_is_refused() {
    let replay = |last: u8, number: u32, count: usize| {
        let numbers = |step| Vec::from_iter((last == step).then_some(number));
        let (steps, points) = (vec![NEW, NEW, NEW, last], 3 + usize::from(last == NEW));
        let walk = Walk { row_len: 6, steps, splits: numbers(SPLIT), known: numbers(KNOWN), points };
        walk.replay::<false>(count).map(|surface| surface.triangles[1])
    };
    assert_eq!(replay(NEW, 0, 2).unwrap(), [0, 2, 3]);
    assert_refused(replay(NEW, 0, 1));
    assert_refused(replay(NEW, 0, 3));
    assert_refused(replay(KNOWN + 1, 0, 2));
    assert_eq!(replay(KNOWN, 4, 2).unwrap(), [0, 2, 2]);
    assert_refused(replay(KNOWN, 6, 2));
    assert_eq!(replay(SPLIT, 66, 2).unwrap(), [0, 2, 0]);
    assert_refused(replay(SPLIT, 67, 2));
    assert_refused(Walk { steps: vec![NEW, NEW, RIGHT], points: 2, ..Walk::default() }.replay::<false>(1));
}
