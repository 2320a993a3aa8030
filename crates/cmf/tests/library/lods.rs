//! Levels of detail, measured by brute force against the full model.

use std::f32::consts::{PI, TAU};

use cmf::{Attribute, Layout, LoadOptions, Mesh, SaveOptions, Semantic, Source, VertexFormat};
use glam::{DVec3, Vec3, Vec4};
use proptest::prelude::*;

use crate::samples::*;
use crate::support::{cases, corpus_models, required_corpus};

/// The positions of a triangle, and at each corner the attribute that a test is about.
#[derive(Clone, Copy)]
struct Triangle {
    points: [DVec3; 3],
    values: [Vec4; 3],
}

impl Triangle {
    fn area(&self) -> f64 {
        let [a, b, c] = self.points;
        (b - a).cross(c - a).length() / 2.0
    }

    /// The point and the value so far towards the second corner and the third.
    fn at(&self, [s, t]: [f64; 2]) -> (DVec3, Vec4) {
        let ([a, b, c], [p, q, r]) = (self.points, self.values);
        (a + s * (b - a) + t * (c - a), p + s as f32 * (q - p) + t as f32 * (r - p))
    }

    /// The distance to its nearest point, and the value there.
    fn nearest(&self, point: DVec3) -> (f64, Vec4) {
        let [a, b, c] = self.points;
        let along = |from: DVec3, to: DVec3| {
            Some((point - from).dot(to - from) / from.distance_squared(to)).filter(|t| *t > 0.0).unwrap_or(0.0).min(1.0)
        };
        let normal = (b - a).cross(c - a);
        let [s, t] = [(point - a).cross(c - a), (b - a).cross(point - a)].map(|n| n.dot(normal) / normal.dot(normal));
        let inside = if s >= 0.0 && t >= 0.0 && s + t <= 1.0 { [s, t] } else { [0.0; 2] };
        let candidates = [inside, [along(a, b), 0.0], [0.0, along(a, c)], [1.0 - along(b, c), along(b, c)]];
        let found = candidates.map(|at| self.at(at)).map(|(there, value)| (there.distance(point), value));
        found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }
}

struct Level {
    triangles: Vec<Triangle>,
    error: f64,
}

impl Level {
    /// The distance to the surface, and the values of all faces that lie there.
    fn nearest(&self, point: DVec3) -> (f64, Vec<Vec4>) {
        let (mut least, mut found) = (f64::MAX, Vec::new());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.points;
            if point.distance(point.clamp(a.min(b).min(c), a.max(b).max(c))) <= least + 1e-6 {
                found.push(triangle.nearest(point));
                least = least.min(found[found.len() - 1].0);
            }
        }
        (least, found.into_iter().filter(|(distance, _)| *distance <= least + 1e-6).map(|(_, value)| value).collect())
    }

    /// The share of the area whose value is over `near` from that of the nearest point of `full`.
    fn wrong_share(&self, full: &Level, near: f32) -> f64 {
        let (total, mut wrong) = (self.triangles.iter().map(Triangle::area).sum::<f64>(), 0.0);
        for triangle in &self.triangles {
            let side = (2000.0 * triangle.area() / total).sqrt().ceil() as usize;
            for cell in 0..side * side {
                let [s, t] = [cell / side, cell % side].map(|step| (step as f64 + 1.0 / 3.0) / side as f64);
                let (point, value) = triangle.at(if s + t > 1.0 { [1.0 - s, 1.0 - t] } else { [s, t] });
                if full.nearest(point).1.iter().all(|right| right.distance(value) > near) {
                    wrong += triangle.area() / (side * side) as f64;
                }
            }
        }
        wrong / total
    }
}

/// Stored, quantised and packed.
fn encodings(lods: u8) -> [SaveOptions; 3] {
    let stored = SaveOptions { lods, ..layout(Layout::V2) };
    let quantized = SaveOptions { quantize: Some(Default::default()), ..stored.clone() };
    [stored, quantized, SaveOptions { lods, ..SaveOptions::packed() }]
}

/// The levels that a reader finds, from the full model on, with the values of `semantic`.
fn levels(mesh: &Mesh, options: &SaveOptions, semantic: Semantic) -> Vec<Level> {
    let model = cmf::load_gpu(Source::Bytes(&saved(mesh, options)), &LoadOptions::default()).unwrap();
    let layout = &model.description().layout;
    let read = |vertex: u32, semantic| {
        let attribute = layout.attribute(semantic).unwrap();
        let bytes = &model.vertices()[vertex as usize * layout.stride + attribute.offset..][..attribute.format.size()];
        let mut values: Vec<f32> = match (attribute.grid, attribute.format.one()) {
            (Some(grid), Some(_)) => {
                let cells = bytemuck::pod_collect_to_vec::<u8, u16>(bytes).into_iter().take(3);
                cells.enumerate().map(|(axis, cell)| grid.value(axis, cell.into())).collect()
            }
            _ if attribute.format == VertexFormat::Unorm8x4 => bytes.iter().map(|&x| f32::from(x) / 255.0).collect(),
            _ => bytemuck::pod_collect_to_vec(bytes),
        };
        values.resize(4, 0.0);
        Vec4::from_slice(&values)
    };
    let triangle = |corners: &[u32; 3]| Triangle {
        points: corners.map(|vertex| read(vertex, Semantic::Position).truncate().into()),
        values: corners.map(|vertex| read(vertex, semantic)),
    };
    let level = |level: &cmf::Level| {
        let indices = &model.indices()[level.indices().start as usize..level.indices().end as usize];
        Level { triangles: indices.as_chunks().0.iter().map(triangle).collect(), error: level.error.into() }
    };
    model.description().levels.iter().map(level).collect()
}

/// Each level's recorded error, and the farthest that a vertex has been from it or a finer one.
fn errors_and_distances(mesh: &Mesh, options: &SaveOptions) -> Vec<(f64, f64)> {
    let levels = levels(mesh, options, Semantic::Position);
    let mut points = Vec::from_iter(levels[0].triangles.iter().flat_map(|triangle| triangle.points));
    points.sort_by_key(|point| point.to_array().map(f64::to_bits));
    points.dedup();
    assert!(levels.is_sorted_by_key(|level| level.error));
    let mut farthest = 0.0;
    let measure = |level: &Level| {
        farthest = points.iter().map(|&point| level.nearest(point).0).fold(farthest, f64::max);
        (level.error, farthest)
    };
    levels[1..].iter().map(measure).collect()
}

#[track_caller]
fn assert_errors_are_the_distances(mesh: &Mesh, options: &SaveOptions) {
    let rounding = 1e-12 * mesh.bounds().size();
    for (error, distance) in errors_and_distances(mesh, options) {
        assert!(distance <= error + rounding && error <= 1.001 * distance + rounding, "{error} for {distance}");
    }
}

/// `side` by `side` quads. `corner` is given the cell and the point, as shares of a side.
fn grid<const N: usize>(side: usize, corner: impl Fn([usize; 2], [f32; 2]) -> [f32; N]) -> Attribute<[f32; N]> {
    let corners = (0..side * side).flat_map(|cell| {
        let (x, y) = (cell / side, cell % side);
        let steps = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];
        steps.map(|[dx, dy]| corner([x, y], [x + dx, y + dy].map(|step| step as f32 / side as f32)))
    });
    Attribute::per_corner(Vec::from_iter(corners))
}

/// A ball with flat faces, so that every edge is a seam.
fn ball(side: usize) -> Mesh {
    let mesh = Mesh::new(grid(side, |_, [u, v]| {
        let (around, reach) = (TAU * u.fract(), (PI * v).sin().max(0.0));
        [2.0 + reach * around.cos(), (PI * v).cos(), 2.0 + reach * around.sin()]
    }));
    let normals = grid(side, |[x, y], _| Vec3::new(x as f32, y as f32, 99.0).normalize().to_array());
    mesh.unwrap().with_normals(normals).unwrap()
}

fn hills(side: usize) -> Mesh {
    Mesh::new(grid(side, |_, [x, z]| [x, 0.05 * (9.0 * x).sin() * (14.0 * z * z).cos(), z])).unwrap()
}

#[test]
fn no_triangle_spans_two_swatches() {
    // The halves of an atlas, and neighbours in a palette of 256.
    for gap in [0.8, 1.0 / 256.0] {
        let swatch = |[x, y]: [usize; 2]| 0.1 + gap * ((x / 8 + y / 8) % 2) as f32;
        let uvs = || grid(16, |cell, _| [swatch(cell), 0.5]);
        let colors = grid(16, |cell, _| [f32::from(swatch(cell) > 0.1), 0.5, 0.5, 1.0]);
        let plain = || ball(16).with_uvs(grid(16, |_, _| [0.5; 2])).unwrap();
        for (semantic, mesh) in [
            (Semantic::Uv, ball(16).with_uvs(uvs())),
            (Semantic::SecondUv, plain().with_second_uvs(uvs())),
            (Semantic::Color, plain().with_colors(colors)),
        ] {
            for options in encodings(3) {
                let levels = levels(mesh.as_ref().unwrap(), &options, semantic);
                for Triangle { values: [a, b, c], .. } in levels.iter().flat_map(|level| &level.triangles) {
                    assert!(a == b && b == c, "{semantic:?} runs from {a} over {b} to {c}");
                }
                assert!(3 * levels[2].triangles.len() < levels[0].triangles.len());
            }
        }
    }
}

#[test]
fn a_ball_on_two_swatches_gets_no_stripes() {
    let mesh = cmf::load(cases().join("obj-two-swatches-of-an-atlas.obj"), &LoadOptions::default()).unwrap().mesh;
    for options in encodings(3) {
        let levels = levels(&mesh, &options, Semantic::Uv);
        let is_one_swatch = |Triangle { values: [a, b, c], .. }: &Triangle| a == b && b == c;
        assert!(levels.iter().flat_map(|level| &level.triangles).all(is_one_swatch));
        assert!(levels[1].triangles.len() < levels[0].triangles.len());
    }
}

#[test]
fn borders_stay_in_place_where_the_shape_does_not_hold_them() {
    let flat = || Mesh::new(grid(32, |_, [x, z]| [x, 0.0, z])).unwrap();
    let disc = |[x, z]: [f32; 2]| f32::from((x - 0.5).hypot(z - 0.5) < 0.3);
    for (semantic, mesh) in [
        (Semantic::Color, flat().with_colors(grid(32, |_, point| [disc(point), 0.0, 0.0, 1.0]))),
        (Semantic::Uv, flat().with_uvs(grid(32, |_, [x, z]| [0.3 * x + 0.5 * disc([x, z]), 0.3 * z]))),
    ] {
        for options in encodings(5) {
            let levels = levels(mesh.as_ref().unwrap(), &options, semantic);
            for level in &levels[1..] {
                let wrong = level.wrong_share(&levels[0], 0.15);
                assert!(wrong <= 0.02, "{wrong} of {semantic:?}");
            }
            assert!(3 * levels[2].triangles.len() < levels[0].triangles.len());
        }
    }
}

#[test]
fn a_level_that_would_show_stays_large() {
    let patchwork = ball(12).with_uvs(grid(12, |cell, _| cell.map(|step| step as f32 / 12.0))).unwrap();
    let levels = levels(&patchwork, &encodings(16)[0], Semantic::Uv);
    let area = |level: &Level| level.triangles.iter().map(Triangle::area).sum::<f64>();
    assert!(levels.len() == 17 && area(&levels[16]) > 0.999 * area(&levels[0]));
}

#[test]
fn a_tiled_image_and_two_sides_do_not_keep_a_level_large() {
    let tiled = hills(64).with_uvs(grid(64, |_, point| point.map(|share| 100.0 * share))).unwrap();
    let front = Vec::from_iter(hills(32).positions().corners());
    let sides = Vec::from_iter(front.iter().chain(front.iter().rev()).copied());
    let uvs = (0..).zip(&sides).map(|(corner, [x, _, z])| [0.4 * x + 0.5 * f32::from(corner < front.len()), *z]);
    let uvs = Attribute::per_corner(Vec::from_iter(uvs));
    // The sides share no vertex, but are nearer to each other than a level is to either.
    let lifted = (0..).zip(&sides).map(|(corner, &[x, y, z])| [x + 1e-6 * f32::from(corner < front.len()), y, z]);
    let leaf = Mesh::new(Attribute::per_corner(Vec::from_iter(lifted))).unwrap().with_uvs(uvs).unwrap();
    for mesh in [tiled, leaf] {
        let levels = levels(&mesh, &encodings(3)[0], Semantic::Uv);
        assert!(7 * levels[3].triangles.len() < levels[0].triangles.len(), "{}", levels[3].triangles.len());
    }
}

#[test]
fn the_error_is_the_distance_of_the_farthest_vertex() {
    // A speck that vanishes leaves its vertices far from what remains.
    let speck = sheet_obj(12) + "v 0 1 0\nv 1e-3 1 0\nv 0 1 1e-3\nf -1/1 -2/1 -3/1\n";
    for mesh in [hills(30), ball(20), obj(sheet_obj(20)), obj(speck)] {
        encodings(6).iter().for_each(|options| assert_errors_are_the_distances(&mesh, options));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_error_bounds_any_mesh(mesh in any_full_mesh()) {
        for (error, distance) in errors_and_distances(&mesh, &encodings(2)[0]) {
            prop_assert!(distance.min(f32::MAX.into()) <= error + 1e-9 * mesh.bounds().size());
        }
    }
}

/// Long, thin sheets that cross one another in all directions, so that no box tells them apart.
fn haystack(straws: usize) -> Mesh {
    let noise = |seed: usize| (0..3).fold(seed as u32, |x, _| (x ^ x >> 15).wrapping_mul(0x9E37_79B9)) as f32 / 4e9;
    let straw = |number: usize| {
        let [from, to, across] = [0, 3, 6].map(|at| Vec3::from([0, 1, 2].map(|axis| noise(9 * number + at + axis))));
        let corners = [from, to, to + 0.01 * across, from + 0.01 * across];
        let middle = from.midpoint(corners[2]);
        (0..4).flat_map(move |side| [middle, corners[side], corners[(side + 1) % 4]].map(<[f32; 3]>::from))
    };
    Mesh::new(Attribute::per_corner(Vec::from_iter((0..straws).flat_map(straw)))).unwrap()
}

#[test]
fn the_error_is_a_bound_where_the_search_gives_up() {
    let [(error, distance)] = errors_and_distances(&haystack(5000), &encodings(1)[0])[..] else { panic!() };
    // That it is not the distance itself shows that the search did give up.
    assert!(distance < 0.5 * error, "{error} for {distance}");
}

#[test]
fn levels_are_the_same_on_any_number_of_threads() {
    for mesh in [hills(270).with_uvs(grid(270, |_, point| point)).unwrap(), haystack(10_000)] {
        let file = |threads| saved(&mesh, &SaveOptions { threads, lods: 2, ..layout(Layout::V2) });
        assert!(file(1) == file(3));
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn real_props_keep_their_colours_and_still_shrink() {
    let paths = std::fs::read_dir(required_corpus().join("props")).unwrap().map(|entry| entry.unwrap().path());
    let paths = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|extension| extension == "gltf")));
    for options in encodings(5) {
        let mut kept = 0.0;
        for path in &paths {
            let levels = levels(&cmf::load(path, &LoadOptions::default()).unwrap().mesh, &options, Semantic::Uv);
            for level in &levels[1..] {
                let wrong = level.wrong_share(&levels[0], 0.06);
                assert!(wrong <= 0.02, "{wrong} of {path:?}");
            }
            kept += levels[2].triangles.len() as f64 / levels[0].triangles.len() as f64;
        }
        assert!(kept / paths.len() as f64 <= 0.6, "{kept} in {}", paths.len());
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_error_is_the_distance_in_real_models() {
    let meshes = Vec::from_iter(corpus_models().filter(|mesh| mesh.triangle_count() < 6000));
    assert!(meshes.len() > 27);
    meshes.iter().for_each(|mesh| assert_errors_are_the_distances(mesh, &encodings(3)[0]));
}
