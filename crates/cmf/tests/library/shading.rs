//! The triangles and normals that are made for a file's polygons.

use std::f64::consts::TAU;

use cmf::{Edits, Format, LoadOptions, Mesh, Normals};
use glam::{DQuat, DVec3, Vec3};
use proptest::prelude::*;

use crate::samples::{as_format, obj, seeded};
use crate::support::{area, triangles, vector_area};

const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n";
const ENDS: &str = "f 4 3 2 1\nf 5 6 7 8\n";
const SIDES: &str = "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn polygon(points: &[DVec3]) -> Mesh {
    let vertices = String::from_iter(points.iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)));
    obj(format!("{vertices}f{}", String::from_iter((1..=points.len()).map(|index| format!(" {index}")))))
}

/// Checks each corner's normal against what `expected` makes of its position and its triangle's normal.
#[track_caller]
fn assert_normals(mesh: &Mesh, expected: impl Fn(DVec3, DVec3) -> DVec3) {
    for (corner, normal) in mesh.normals().unwrap().corners().enumerate() {
        let points @ [a, b, c] = triangles(mesh).nth(corner / 3).unwrap();
        let expected = expected(points[corner % 3], (b - a).cross(c - a).normalize_or_zero()).normalize();
        assert!(
            Vec3::from(normal).as_dvec3().distance(expected) < 1e-5,
            "corner {corner}: {normal:?} is not {expected}"
        );
    }
}

fn edited(text: &str, edits: Edits) -> Mesh {
    cmf::load_bytes(text.as_bytes(), &LoadOptions { edits, ..as_format(Format::Obj) }).unwrap().mesh
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_star_in_any_plane_is_covered_exactly(radii in prop::collection::vec(0.1..1.0f64, 4..40), turn in prop::array::uniform3(-3.0..3.0f64)) {
        let (turn, step) = (DQuat::from_scaled_axis(turn.into()), TAU / radii.len() as f64);
        let point = |(index, radius): (usize, &f64)| turn * DQuat::from_rotation_z(index as f64 * step) * DVec3::X * radius;
        let mesh = polygon(&Vec::from_iter(radii.iter().enumerate().map(point)));
        let expected: f64 = radii.iter().zip(radii.iter().cycle().skip(1)).map(|(a, b)| a * b * step.sin() / 2.0).sum();
        prop_assert_eq!(mesh.triangle_count(), radii.len() - 2);
        prop_assert!((area(&mesh) - expected).abs() < 1e-5 && vector_area(&mesh).distance(turn * DVec3::Z * expected) < 1e-5);
    }

    #[test]
    fn any_polygon_gives_two_triangles_fewer_than_its_corners(points in prop::collection::vec(prop::array::uniform3(0..3), 3..12)) {
        let mesh = polygon(&Vec::from_iter(points.iter().map(|point| DVec3::from(point.map(f64::from)))));
        prop_assert_eq!(mesh.triangle_count(), points.len() - 2);
        prop_assert!(mesh.normals().unwrap().corners().all(|normal| Vec3::from(normal).is_normalized()));
    }
}

#[test]
fn corners_in_line_keep_their_place_in_the_outline() {
    let outline = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [1, 1], [1, 2], [1, 3], [0, 3], [0, 2], [0, 1]];
    let mesh = polygon(&outline.map(|[x, y]| DVec3::new(x.into(), y.into(), 0.0)));
    assert_eq!((area(&mesh), vector_area(&mesh)), (5.0, 5.0 * DVec3::Z));
    assert!((0..11).all(|corner| mesh.positions().indices().unwrap().contains(&corner)));
}

#[test]
fn a_recut_polygon_keeps_each_corner_s_uv() {
    let mesh = obj("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nvt 2 4\nvt 4 0\nvt 2 1\nvt 0 0\nf 1/4 2/3 3/2 4/1");
    assert_eq!(area(&mesh), 6.0);
    assert!(mesh.positions().corners().zip(mesh.uvs().unwrap().corners()).all(|(position, uv)| position[..2] == uv));
}

#[test]
fn creases_stay_hard_and_smooth_normals_are_weighted_by_angle() {
    let cube = format!("{CUBE}{ENDS}{SIDES}");
    assert_normals(&obj(&cube), |_, face| face);
    assert_normals(&edited(&cube, Edits { crease_angle: Some(90.0), ..Default::default() }), |point, _| point);
    assert_normals(&edited(&cube, Edits { crease_angle: Some(89.0), ..Default::default() }), |_, face| face);
    for scale in ["e-18", "e18"] {
        assert_normals(&obj(format!("{}{ENDS}{SIDES}", CUBE.replace('1', &format!("1{scale}")))), |_, face| face);
    }
}

#[test]
fn an_edge_of_just_sixty_degrees_is_smooth_even_across_repeated_positions() {
    for (sides, is_smooth) in [(6, true), (5, false)] {
        let vertex = |side: usize, z: f64| {
            let (y, x) = (TAU * (side % sides) as f64 / sides as f64).sin_cos();
            format!("v {x} {y} {z}\n")
        };
        let wall = |side| {
            [vertex(side, 0.0), vertex(side + 1, 0.0), vertex(side + 1, 1.0), vertex(side, 1.0)].concat()
                + "f -4 -3 -2 -1\n"
        };
        assert_normals(
            &obj(String::from_iter((0..sides).map(wall))),
            |point, face| if is_smooth { point.with_z(0.0) } else { face },
        );
    }
}

#[test]
fn smoothing_groups_decide_if_there_are_any() {
    assert_normals(&obj(format!("{CUBE}s 1\n{ENDS}{SIDES}")), |point, _| point);
    let tube = |point: DVec3, face: DVec3| if face.z == 0.0 { point.with_z(0.0) } else { face };
    for ends in ["", "s off\n", "s 2\n"] {
        assert_normals(&obj(format!("{CUBE}{ends}{ENDS}s 1\n{SIDES}")), tube);
    }
    // A bent polygon is flat as a whole.
    assert_normals(&obj("v 0 0 1\nv 1 0 0\nv 1 1 1\nv 0 1 0\ns 0\nf 1 2 3 4"), |_, _| DVec3::Z);
}

#[test]
fn stored_normals_stay_unless_new_ones_are_asked_for() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nf 1//1 2//1 3//1";
    assert_normals(&obj(text), |_, _| DVec3::X);
    assert_normals(&edited(text, Edits { normals: Normals::Recompute, ..Default::default() }), |_, _| DVec3::Z);
}
