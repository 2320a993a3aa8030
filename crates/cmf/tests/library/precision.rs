//! The precision that quantising chooses, keeps or is given.

use std::collections::BTreeSet;
use std::fmt::Write;

use cmf::{
    Attribute, Axis, Edits, ErrorKind, Format, LoadOptions, Mesh, Part, Quantization, SaveOptions, Saved, Semantic,
    Source, Target, VertexFormat, VertexLayout,
};
use glam::{DAffine3, DQuat, DVec3, dvec3};

use crate::samples::*;
use crate::support::{self, assert_fails, triangles};
use crate::v2::{open, quantized};

/// A name and triangles.
type Thing = (&'static str, Vec<[DVec3; 3]>);

fn sheet(columns: usize, rows: usize, point: impl Fn(f64, f64) -> DVec3) -> Vec<[DVec3; 3]> {
    let at = |column: usize, row: usize| point(column as f64 / columns as f64, row as f64 / rows as f64);
    let quad = |(x, y)| [[at(x, y), at(x + 1, y), at(x + 1, y + 1)], [at(x, y), at(x + 1, y + 1), at(x, y + 1)]];
    (0..columns * rows).map(|cell| (cell % columns, cell / columns)).flat_map(quad).collect()
}

fn terrain() -> Thing {
    ("terrain", sheet(30, 30, |u, v| dvec3(500.0 * u - 250.0, 3.0 * libm::sin(9.0 * u * v), 250.0 - 500.0 * v)))
}

fn tube(name: &'static str, foot: DVec3, radius: f64, height: f64) -> Thing {
    let turn = |u: f64| libm::sincos(u.fract() * std::f64::consts::TAU);
    (name, sheet(16, 8, |u, v| foot + dvec3(radius * turn(u).0, height * v, radius * turn(u).1)))
}

fn panel(name: &'static str, corner: DVec3, width: f64, height: f64) -> Thing {
    (name, sheet(1, 1, |u, v| corner + dvec3(width * u, height * v, 0.0)))
}

fn screw() -> Thing {
    tube("screw", dvec3(1.0, 4.0, 1.0), 0.003, 0.02)
}

fn wall_and_poster() -> [Thing; 2] {
    [panel("wall", dvec3(0.0, 4.0, 5.0), 4.0, 3.0), panel("poster", dvec3(1.0, 5.0, 5.005), 1.0, 1.0)]
}

fn level() -> Vec<Thing> {
    [&[terrain(), screw(), tube("mug", dvec3(2.0, 4.0, 1.0), 0.04, 0.1)][..], &wall_and_poster()].concat()
}

/// As OBJ, in which no two triangles share a position.
fn text(things: &[Thing], place: DAffine3) -> String {
    let mut text = String::new();
    for (name, triangles) in things {
        writeln!(text, "o {name}").unwrap();
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| place.transform_point3(corner))) {
            [a, b, c].iter().for_each(|at| writeln!(text, "v {:.7} {:.7} {:.7}", at.x, at.y, at.z).unwrap());
            text += "f -3 -2 -1\n";
        }
    }
    text
}

fn model(things: &[Thing]) -> Mesh {
    obj(text(things, DAffine3::IDENTITY))
}

fn written(mesh: &Mesh, options: &SaveOptions) -> (Saved, Mesh) {
    let mut file = Vec::new();
    let saved = cmf::save_to(mesh, &mut file, options).unwrap();
    (saved, support::read(Format::Cmf, file).unwrap().mesh)
}

fn chosen_bits(mesh: &Mesh) -> u8 {
    written(mesh, &SaveOptions::packed()).0.position_bits.unwrap()
}

fn part(mesh: &Mesh, name: &str) -> Vec<[DVec3; 3]> {
    let all = Vec::from_iter(triangles(mesh));
    mesh.parts().iter().find(|part| part.name == name).unwrap().triangles().map(|triangle| all[triangle]).collect()
}

fn area(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn small_things_in_a_level_keep_their_shape() {
    let level = model(&level());
    for options in [SaveOptions::packed(), quantized(Quantization::default())] {
        let (saved, after) = written(&level, &options);
        assert_eq!((saved.triangles, saved.position_bits), (level.triangle_count(), Some(21)));
        for name in ["screw", "mug", "poster"] {
            assert!((area(&part(&after, name)) / area(&part(&level, name)) - 1.0).abs() < 0.02, "{name}");
        }
    }
    assert_eq!(chosen_bits(&Mesh::new(level.positions().clone()).unwrap()), 21, "as one object");
    assert_eq!(chosen_bits(&model(&[terrain()])), 14);
}

#[test]
fn a_poster_stays_off_its_wall_at_any_angle() {
    for degrees in (0..90).step_by(7) {
        let turn = DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), f64::from(degrees).to_radians());
        let level = obj(text(&[&[terrain()][..], &wall_and_poster()].concat(), DAffine3::from_quat(turn)));
        let (saved, after) = written(&level, &SaveOptions::packed());
        let [a, b, c] = part(&after, "wall")[0];
        let normal = (b - a).cross(c - a).normalize();
        assert!(part(&after, "poster").as_flattened().iter().all(|&at| (at - a).dot(normal) > 0.0), "{degrees}");
        assert!(saved.position_bits.unwrap() <= 18);
    }
}

#[test]
fn surfaces_that_touch_or_stand_well_apart_need_no_more_bits() {
    for gap in [0.0, 0.2] {
        let poster = panel("poster", dvec3(1.0, 5.0, 5.0 + gap), 1.0, 1.0);
        assert_eq!(chosen_bits(&model(&[terrain(), wall_and_poster()[0].clone(), poster])), 14);
    }
}

#[test]
fn stray_slivers_need_no_more_bits_but_leaves_and_painted_lines_do() {
    let scatter = |count: usize, length: f64| {
        let triangle = |at: DVec3| [at, at + DVec3::X * length, at + DVec3::Y * 0.002];
        ("bits", Vec::from_iter((0..count).map(|number| triangle(dvec3(number as f64, 9.0, 0.0)))))
    };
    assert_eq!(chosen_bits(&model(&[terrain(), scatter(10, 0.9)])), 14);
    assert_eq!(chosen_bits(&model(&[terrain(), scatter(10, 0.002)])), 14);
    assert!(chosen_bits(&model(&[terrain(), scatter(200, 0.002)])) > 18);
    assert!(chosen_bits(&model(&[terrain(), panel("line", dvec3(0.0, 9.0, 0.0), 20.0, 0.005)])) > 16);
}

#[test]
fn positions_stay_floats_if_no_grid_is_fine_enough() {
    let level = model(&[panel("sky", dvec3(-2e4, 0.0, -9.0), 4e4, 4e4), screw()]);
    let (saved, after) = written(&level, &SaveOptions::packed());
    assert_eq!((saved.position_bits, saved.position_error), (Some(32), Some(0.0)));
    assert!((area(&part(&after, "screw")) / area(&part(&level, "screw")) - 1.0).abs() < 1e-9);
}

#[test]
fn a_setting_is_obeyed_and_its_damage_is_named() {
    let level = model(&level());
    let with = |quantization| written(&level, &quantized(quantization)).0;
    let coarse = with(Quantization { position_bits: 14, ..Default::default() });
    assert!(coarse.position_error.unwrap() > 0.01 && coarse.position_bits.is_none());
    assert_eq!(coarse.damaged_parts, ["screw", "mug", "poster"]);
    assert_eq!(with(Quantization { grid: Some(0.002), ..Default::default() }).damaged_parts, ["screw"]);
    assert!(with(Quantization { position_bits: 22, ..Default::default() }).damaged_parts.is_empty());
}

#[test]
fn floats_far_from_the_origin_are_judged_by_the_same_rule() {
    let load = |things: &[Thing], offset: DVec3, center| {
        let options = LoadOptions { edits: Edits { center, ..Default::default() }, ..as_format(Format::Obj) };
        cmf::load_bytes(text(things, DAffine3::from_translation(offset)).as_bytes(), &options)
    };
    let survey = dvec3(500_000.0, 0.0, 4_000_000.0);
    assert_fails(load(&level(), survey, false), ErrorKind::Options, &["\"screw\"", "--center"]);
    assert_fails(load(&level(), dvec3(20_000.0, 0.0, 0.0), false), ErrorKind::Options, &["\"screw\""]);
    let posted = [&[terrain()][..], &wall_and_poster()].concat();
    assert_fails(load(&posted, survey / 20.0, false), ErrorKind::Options, &["\"poster\""]);
    assert!(load(&[terrain()], survey, false).is_ok() && load(&level(), dvec3(1200.0, 0.0, 0.0), false).is_ok());
    assert!((area(&part(&load(&level(), survey, true).unwrap().mesh, "screw")) / area(&screw().1) - 1.0).abs() < 1e-3);
}

fn layout_of(file: &[u8]) -> VertexLayout {
    open(file).unwrap().description().layout.clone()
}

/// A strip with a triangle of each colour.
fn colored(colors: impl Iterator<Item = f32>) -> Mesh {
    let colors = Vec::from_iter(colors.flat_map(|grey| [[grey, grey, grey, 1.0]; 3]));
    let corners = (0..colors.len()).map(|corner| [corner.div_ceil(3) as f32, (corner % 3 / 2) as f32, 0.0]);
    let mesh = Mesh::new(Attribute::per_corner(Vec::from_iter(corners))).unwrap();
    mesh.with_colors(Attribute::per_corner(colors)).unwrap()
}

fn greys(mesh: &Mesh) -> Vec<f32> {
    let mut greys = Vec::from_iter(mesh.colors().unwrap().corners().map(|color| color[0]));
    greys.sort_by(f32::total_cmp);
    greys
}

#[test]
fn srgb_bytes_come_back_exactly() {
    let ply = cmf::load(support::cases().join("detail/grey.ply"), &Default::default()).unwrap().mesh;
    let line = |byte| {
        format!(
            "v {byte} 0 0 {0:.4} {0:.4} {0:.4}\nv 0 1 0 0 0 0\nv 0 0 1 0 0 0\nf -3 -2 -1\n",
            f64::from(byte) / 255.0
        )
    };
    let parts = vec![Part::new("painted", None, 0..256), Part::new("baked", None, 256..258)];
    let mixed = colored(greys(&ply).into_iter().step_by(3).chain([0.3333, 0.7177])).with_parts(parts, Vec::new());
    for mesh in [ply, obj(String::from_iter((0..=255).map(line))), mixed.unwrap()] {
        for options in [SaveOptions::packed(), quantized(Quantization::default())] {
            assert!(greys(&saved_and_loaded(&mesh, &options)) == greys(&mesh));
        }
    }
}

#[test]
fn other_colours_take_bytes_unless_dark_shades_would_band() {
    let format =
        |mesh: &Mesh| layout_of(&saved(mesh, &SaveOptions::packed())).attribute(Semantic::Color).unwrap().format;
    assert_eq!(format(&colored((0..=255).map(|byte| byte as f32 / 255.0))), VertexFormat::Unorm8x4);
    assert_eq!(format(&colored((10..99).map(|step| step as f32 / 99.0))), VertexFormat::Unorm8x4);
    let dusk = colored((0..99).map(|step| step as f32 / 9999.0));
    let after = greys(&saved_and_loaded(&dusk, &SaveOptions::packed()));
    // Half an sRGB byte, where those lie closest.
    assert!(after.iter().zip(greys(&dusk)).all(|(after, before)| (after - before).abs() < 0.5 / 255.0 / 12.92));
}

fn converted(file: &[u8], edits: Edits, options: &SaveOptions) -> Vec<u8> {
    let (mut output, load) = (Vec::new(), LoadOptions { edits, ..Default::default() });
    cmf::convert(Source::Bytes(file), Target::Writer(&mut output), &load, options).unwrap();
    output
}

#[test]
fn a_quantised_input_keeps_its_grids_unless_others_are_asked_for() {
    // A normal on the octahedron's fold may trade 0 for -0.
    let contents = |file: &[u8]| {
        let corners = corner_bits(&support::read(Format::Cmf, file).unwrap().mesh).into_iter();
        BTreeSet::from_iter(
            corners.map(|bits| Vec::from_iter(bits.iter().map(|&bits| (f32::from_bits(bits) + 0.0).to_bits()))),
        )
    };
    for asked in [
        Quantization { position_bits: 20, uv_bits: 15, normal_bits: 12, grid: None },
        Quantization { grid: Some(0.001), ..Default::default() },
        Quantization::default(),
    ] {
        let file = saved(&obj(sheet_obj(8)), &SaveOptions { compress: true, ..quantized(asked) });
        for options in [SaveOptions::packed(), SaveOptions::default()] {
            let again = converted(&file, Edits::default(), &SaveOptions { lods: 1, ..options });
            assert_eq!(layout_of(&again), layout_of(&file));
            assert!(contents(&again) == contents(&file));
        }
        let coarse_uvs = quantized(Quantization { uv_bits: 6, ..Default::default() });
        let [old, new] =
            [&file, &converted(&file, Edits::default(), &coarse_uvs)].map(|file| layout_of(file).attributes);
        assert_eq!((&old[..2], new[2].grid.unwrap().step), (&new[..2], 1.0 / 64.0));
    }
}

#[test]
fn a_kept_grid_follows_the_edits() {
    let file = saved(&obj(sheet_obj(8)), &quantized(Quantization { position_bits: 6, ..Default::default() }));
    let edits = Edits { scale: 100.0, up: Axis::Z, left_handed: true, center: true, ..Default::default() };
    let edited = converted(&file, edits.clone(), &SaveOptions::default());
    let step = |file: &[u8]| layout_of(file).attributes[0].grid.unwrap().step;
    assert_eq!(step(&edited), 100.0 * step(&file));
    let exact = cmf::load_bytes(&file, &LoadOptions { edits, ..Default::default() }).unwrap().mesh;
    for position in support::read(Format::Cmf, edited).unwrap().mesh.positions().values() {
        assert!(
            exact.positions().values().iter().any(|other| (0..3).all(|at| (other[at] - position[at]).abs() < 1e-4))
        );
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_needs_only_14_bits() {
    support::corpus_models().for_each(|mesh| assert_eq!(chosen_bits(&mesh), 14, "{:?}", mesh.parts()[0].name));
}
