//! Which triangles the encoder takes for neighbours. Any choice gives a valid walk.

use std::ops::Range;

use super::front::NONE;

/// Triangle `t` of the input has the corners `3t` to `3t + 2`, which also name the sides that start there.
pub(super) fn next_corner(corner: usize) -> usize {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

pub(super) fn previous_corner(corner: usize) -> usize {
    if corner.is_multiple_of(3) { corner + 2 } else { corner - 1 }
}

/// For each side, the side that runs the other way in a triangle of the same run, or `NONE`. The
/// corners have `points`, of which there are `point_count`, and `vertices`.
pub(super) fn across(points: &[u32], point_count: usize, vertices: &[u32], runs: &[Range<usize>]) -> Vec<u32> {
    // A triangle with a point twice joins nothing.
    let sides = || {
        let triangles = (0u32..).step_by(3).zip(points.as_chunks().0);
        let sound = triangles.filter(|(_, [a, b, c])| a != b && b != c && c != a);
        sound.flat_map(|(first, &[a, b, c])| [(first, a, b), (first + 1, b, c), (first + 2, c, a)])
    };
    // List the sides under their lower point, each as its higher point and its corner.
    let mut ends = vec![0u32; point_count];
    sides().for_each(|(_, from, to)| ends[from.min(to) as usize] += 1);
    // Each count becomes its list's start, and filling the list moves that to its end.
    let total = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
    let mut listed = vec![0u64; total as usize];
    sides().for_each(|(corner, from, to)| {
        let end = &mut ends[from.min(to) as usize];
        listed[*end as usize] = u64::from(from.max(to)) << 32 | u64::from(corner);
        *end += 1;
    });

    let mut run_of = vec![0; points.len() / 3];
    runs.iter().zip(0u32..).for_each(|(run, number)| run_of[run.clone()].fill(number));
    let mut across = vec![NONE; points.len()];
    let mut join = |one: u64, other: u64, seamless: bool| {
        let (one, other) = (one as u32 as usize, other as u32 as usize);
        // Both lie on one edge, so they run opposite ways if they start at different points.
        let fits = points[one] != points[other] && run_of[one / 3] == run_of[other / 3];
        let flows = || vertices[one] == vertices[next_corner(other)] && vertices[other] == vertices[next_corner(one)];
        // A side is joined at most once, so `across` is its own inverse.
        if fits && across[one] == NONE && across[other] == NONE && (!seamless || flows()) {
            (across[one], across[other]) = (other as u32, one as u32);
        }
    };
    let mut start = 0;
    for end in ends {
        let list = &mut listed[start..end as usize];
        // This brings the sides of an edge together. No two entries are equal, so any sort gives one
        // order.
        list.sort_unstable();
        for edge in list.chunk_by(|a, b| a >> 32 == b >> 32) {
            if let &[one, other] = edge {
                join(one, other, false);
                continue;
            }
            // Where many triangles meet, those that share their vertices belong together. Each tries
            // only the next few, which keeps the time linear.
            for seamless in [true, false] {
                for (at, &one) in edge.iter().enumerate() {
                    edge[at + 1..].iter().take(8).for_each(|&other| join(one, other, seamless));
                }
            }
        }
        start = end as usize;
    }
    across
}
