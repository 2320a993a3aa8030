//! Faces of very many corners, and corners of very many faces.

use cmf::{ErrorKind, Format, Layout, Limits, SaveOptions, View};
use glam::DVec3;

use crate::samples::{layout, obj, saved};
use crate::support::{area, assert_fails, read, vector_area};

fn face(corners: impl Iterator<Item = [usize; 3]>) -> String {
    let lines = Vec::from_iter(corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")));
    lines.concat() + "f" + &String::from_iter((1..=lines.len()).map(|index| format!(" {index}")))
}

#[test]
fn a_long_comb_is_filled_whichever_way_it_faces() {
    const TEETH: usize = 5000;
    let teeth =
        (0..TEETH).rev().flat_map(|tooth| [(2, 1), (1, 1), (1, 9), (0, 9), (0, 1)].map(|(x, y)| [2 * tooth + x, y, 0]));
    let comb = Vec::from_iter([[0, 0, 0], [2 * TEETH, 0, 0]].into_iter().chain(teeth));
    for (axes, normal) in [([0, 1, 2], DVec3::Z), ([1, 0, 2], -DVec3::Z), ([2, 0, 1], DVec3::X), ([0, 2, 1], -DVec3::Y)]
    {
        let mesh = obj(face(comb.iter().map(|corner| axes.map(|axis| corner[axis]))));
        assert_eq!(mesh.triangle_count(), comb.len() - 2);
        assert_eq!((area(&mesh), vector_area(&mesh)), (10.0 * TEETH as f64, 10.0 * TEETH as f64 * normal));
    }
}

#[test]
fn a_face_that_crosses_itself_is_cut_if_it_is_small_enough() {
    // Waves with a small loop in the first.
    let looped = |corners: usize| {
        let waves = (1..corners - 6).rev().map(|x| [10 * x, 20 + 5 * (x % 2), 0]);
        face(
            [[0, 0, 0], [10 * corners, 0, 0]]
                .into_iter()
                .chain(waves)
                .chain([[4, 20], [6, 22], [6, 18], [2, 21], [0, 20]].map(|[x, y]| [x, y, 0])),
        )
    };
    let mesh = obj(looped(3000));
    assert!(mesh.triangle_count() == 2998 && area(&mesh) < 1.001 * vector_area(&mesh).z);

    let zigzag = face((0..20_000).map(|corner| [corner % 2 * (100 + corner % 7), corner * corner % 10_007, 0]));
    assert_fails(read(Format::Obj, zigzag), ErrorKind::Limit, &["starts at [0, 0, 0] crosses itself", "20000 corners"]);
}

#[test]
fn a_fan_of_many_triangles_still_gets_levels_of_detail() {
    let rim = String::from_iter((0..=20_000).map(|x| format!("v {x} 20000 0\n")));
    let faces = String::from_iter((2..20_002).map(|corner| format!("f 1 {} {corner}\n", corner + 1)));
    let file = saved(&obj(format!("v 0 0 0\n{rim}{faces}")), &SaveOptions { lods: 1, ..layout(Layout::V2) });
    let view = View::open(&file, &Limits::default()).unwrap();
    let triangles = view.description().levels[1].ranges[0].len() / 3;
    assert!((9_900..=10_100).contains(&triangles), "{triangles}");
}
