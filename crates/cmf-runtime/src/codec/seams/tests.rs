use std::collections::BTreeSet;

use super::{NORMAL, POINT, Seams, UV, state};
use crate::codec::entropy::Reader;
use crate::codec::testing::{EFFORT, Random, assert_refused, read_whole, torus, walked, written};

/// Checks that each corner gets its vertex back. `look` gives a corner's UV, its normal and its other
/// attributes, each below 256. Returns the seams and the states that they use.
#[track_caller]
fn round_trip(triangles: &[[u32; 3]], look: impl FnMut(u32) -> [u8; 3]) -> (Seams, BTreeSet<u8>) {
    let (walk, surface, order) = walked(triangles);
    let looks = Vec::from_iter((0..order.len() as u32).map(look));
    // The mesh's vertex is a byte each for its UV, its normal, its point and the rest.
    let wanted = Vec::from_iter(order.iter().zip(surface.triangles.as_flattened()).map(|(&corner, &point)| {
        let [uv, normal, rest] = looks[corner as usize];
        u32::from_le_bytes([uv, normal, point as u8, rest])
    }));
    let value = |kind: usize, vertex: u32| vertex.to_le_bytes()[kind];
    let (mut encoded, mut originals) = (surface.triangles.clone(), Vec::new());
    let bytes = written(|bits| {
        let share = |kind, a, b| value(kind, a) == value(kind, b);
        originals = Seams::write(bits, &mut encoded, &surface.closed, walk.points, &wanted, share, EFFORT).unwrap().1;
    });
    let read = |bits: &mut Reader, count| {
        let mut triangles = surface.triangles.clone();
        Seams::read(bits, &mut triangles, &surface.closed, walk.points, count).map(|seams| (seams, triangles))
    };
    let (seams, decoded) = read_whole(&bytes, |bits| read(bits, originals.len()));
    assert_refused(read(&mut Reader::new(&bytes), originals.len() - 1));
    assert_refused(read(&mut Reader::new(&bytes), originals.len() + 1));

    assert_eq!(decoded, encoded);
    assert_eq!(Vec::from_iter(decoded.as_flattened().iter().map(|&vertex| originals[vertex as usize])), wanted);
    // Each number stands for one value, and none is skipped.
    for (kind, count) in [(UV, seams.value_counts[UV]), (NORMAL, seams.value_counts[NORMAL]), (POINT, walk.points)] {
        let pairs = seams.vertices.iter().zip(&originals).map(|(links, &vertex)| (links[kind], value(kind, vertex)));
        assert!(BTreeSet::from_iter(pairs).iter().map(|pair| pair.0).eq(0..count as u32));
    }
    let states = Reader::new(&bytes).stream::<u8>(triangles.len(), 1).unwrap();
    (seams, states.iter().flat_map(|byte| [1, 6, 36].map(|digit| byte / digit % state::COUNT)).collect())
}

#[test]
fn a_smooth_surface_has_a_vertex_for_each_point() {
    let (seams, states) = round_trip(&torus(6), |_| [0; 3]);
    assert_eq!((seams.vertices.len(), seams.value_counts, states), (36, [36, 36], BTreeSet::from([0])));
}

#[test]
fn hard_edges_add_normals_but_no_uvs() {
    // Each point has four quads around it.
    let (seams, _) = round_trip(&torus(6), |corner| [0, (corner / 6) as u8, 0]);
    assert_eq!((seams.vertices.len(), seams.value_counts), (4 * 36, [36, 4 * 36]));
}

#[test]
fn vertices_know_what_is_around_them() {
    let (seams, _) = round_trip(&[[0, 1, 2], [0, 2, 3]], |_| [0; 3]);
    assert_eq!(seams.around[..4], [[1, 2, 1], [2, 0, 2], [0, 1, 0], [0, 2, 1]]);
}

#[test]
fn any_vertices_come_back() {
    let mut random = Random(1);
    let (_, states) = round_trip(&torus(8), |_| [3, 2, 2].map(|end| random.below(end) as u8));
    assert_eq!(states, BTreeSet::from_iter(0..state::COUNT));
}

#[test]
fn a_vertex_too_old_to_name_is_made_again() {
    let fan = Vec::from_iter((1..=100).map(|rim| [0, rim, rim + 1]));
    let at_the_hub = |period: u32| {
        let (seams, _) = round_trip(&fan, |corner| [if corner % 3 == 0 { (corner / 3 % period) as u8 } else { 0 }; 3]);
        seams.vertices.iter().filter(|links| links[POINT] == 0).count()
    };
    assert_eq!(at_the_hub(20), 20);
    assert!(at_the_hub(50) > 50);
}

#[test]
fn a_state_that_names_what_is_not_there_is_refused() {
    let read = |states: u8, sources: &[u8]| {
        let bytes = written(|bits| {
            bits.stream(&[states], 1, EFFORT);
            bits.list::<u8>(&[], EFFORT);
            bits.list(sources, EFFORT);
        });
        Seams::read(&mut Reader::new(&bytes), &mut [[0, 1, 2]], &[[0; 3]], 3, 3).map(|seams| seams.value_counts)
    };
    assert_eq!(read(state::SOURCED, &[0, 0]).unwrap(), [3, 3]);
    assert_refused(read(state::SOURCED, &[0]));
    assert_refused(read(state::SOURCED, &[0, 2]));
    assert_refused(read(state::OTHER, &[]));
}
