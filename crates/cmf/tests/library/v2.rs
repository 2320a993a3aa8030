//! Stored CMF version 2.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cmf::{
    Attribute, Edits, ErrorKind, Layout, Limits, LoadOptions, Mesh, Quantization, SaveOptions, Semantic, Source,
    Target, VertexFormat, View,
};
use glam::Vec3;
use proptest::prelude::*;

use crate::samples::*;
use crate::support::corpus_models;

pub fn quantized(quantization: Quantization) -> SaveOptions {
    SaveOptions { quantize: Some(quantization), ..layout(Layout::V2) }
}

pub fn open(file: &[u8]) -> cmf::Result<View<'_>> {
    View::open(file, &Limits::default())
}

pub fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)
}

fn indices(view: &View) -> Vec<u32> {
    let model = view.description();
    let bytes = &view.indices().unwrap()[..model.index_count() * model.index_size()];
    match model.index_size() {
        2 => bytemuck::pod_collect_to_vec::<u8, u16>(bytes).into_iter().map(u32::from).collect(),
        _ => bytemuck::pod_collect_to_vec(bytes),
    }
}

pub fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&file[8..]);
    file[4..8].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// Checks that each position and UV of `after` is within half a step of one in `before`.
fn assert_within_half_a_step(before: &Mesh, file: &[u8]) {
    fn check<const N: usize>(before: &Attribute<[f32; N]>, after: &Attribute<[f32; N]>, step: f64) {
        for axis in 0..N {
            let mut stored = Vec::from_iter(after.values().iter().map(|value| f64::from(value[axis])));
            stored.sort_by(f64::total_cmp);
            for value in before.corners().map(|value| f64::from(value[axis])) {
                // Beyond half a step, there is only the rounding of the result to a float.
                let reach = step / 2.0 + (value.abs() + step) * f64::from(f32::EPSILON) / 2.0;
                let nearest = stored.get(stored.partition_point(|&other| other < value - reach));
                assert!(nearest.is_some_and(|&nearest| nearest <= value + reach), "{value} became {nearest:?}");
            }
        }
    }
    let after = cmf::load_bytes(file, &LoadOptions::default()).unwrap().mesh;
    check(before.positions(), after.positions(), before.bounds().size() / 16_383.0);
    before.uvs().inspect(|uvs| check(uvs, after.uvs().unwrap(), 1.0 / 4096.0));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_mesh_comes_back_with_the_same_bits(mesh in any_full_mesh(), lods in 0..3u8) {
        let loaded = saved_and_loaded(&mesh, &SaveOptions { lods, ..layout(Layout::V2) });
        prop_assert_eq!(part_contents(&loaded), part_contents(&mesh));
    }

    #[test]
    fn any_mesh_quantises_within_half_a_step(mesh in any_full_mesh()) {
        assert_within_half_a_step(&mesh, &saved(&mesh, &quantized(Quantization::default())));
    }

    #[test]
    fn directions_keep_their_precision_and_sign(direction in prop::array::uniform3(-1.0..1.0f32), normal_bits in 4..=16u8, mirrored: bool) {
        let direction = Vec3::from(direction).normalize();
        let tangent = direction.extend(if mirrored { -1.0 } else { 1.0 });
        let mesh = obj(sheet_obj(1)).with_normals(Attribute::per_corner(vec![direction.into(); 6])).unwrap();
        let mesh = mesh.with_tangents(Attribute::per_corner(vec![tangent.into(); 6])).unwrap();
        let loaded = saved_and_loaded(&mesh, &quantized(Quantization { normal_bits, ..Default::default() }));
        let tolerance = 2.2 / ((1 << (normal_bits - 1)) - 1) as f32;
        prop_assert!(direction.distance(loaded.normals().unwrap().at(0).into()) < tolerance);
        prop_assert!(tangent.distance(loaded.tangents().unwrap().at(0).into()) < tolerance);
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_survives() {
    for mesh in corpus_models() {
        assert!(part_contents(&saved_and_loaded(&mesh, &layout(Layout::V2))) == part_contents(&mesh));
        assert_within_half_a_step(&mesh, &saved(&mesh, &quantized(Quantization::default())));
    }
}

#[test]
fn a_view_borrows_aligned_buffers_with_bounds_and_no_invented_uvs() {
    let file =
        saved(&obj("v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nv 0 0 0\no a\nf 1 2 3\no b\nf 5 3 4"), &layout(Layout::V2));
    let view = open(&file).unwrap();
    let model = view.description();
    assert_eq!((model.vertex_count, model.layout.stride, model.bounds.max), (4, 24, [2.0, 3.0, 0.0]));
    assert_eq!((&model.parts[1].name[..], model.levels[0].ranges[1].clone()), ("b", 3..6));
    for buffer in [view.vertices().unwrap(), view.indices().unwrap()] {
        assert!(file.as_ptr_range().contains(&buffer.as_ptr()));
        assert_eq!((buffer.as_ptr().addr() - file.as_ptr().addr()) % 16, 0);
    }
    assert_eq!(view.decode(&mut [0; 95], &mut [0; 12]).unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn any_cut_or_changed_byte_is_an_error() {
    let file = saved(&obj(sheet_obj(2)), &SaveOptions { lods: 1, ..quantized(Quantization::default()) });
    assert!(open(&[&file[..], &[0]].concat()).is_err());
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(open(&file[..at]).is_err() && open(&changed).is_err(), "{at}");
    }
}

#[test]
fn an_index_out_of_range_is_refused_whatever_the_checksum() {
    let mut file = saved(&obj(sheet_obj(1)), &layout(Layout::V2));
    let last = file.len() - 2;
    file[last] = 4;
    assert!(open(&with_checksum(file)).unwrap_err().to_string().contains("index 4"));
}

#[test]
fn a_quantised_vertex_takes_16_bytes_until_uvs_tile_too_far() {
    for (far, format, stride) in [(15.0, VertexFormat::Unorm16x2, 16), (17.0, VertexFormat::Float32x2, 20)] {
        let mesh = obj(format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt -0.5 0.3\nvt {far} 0\nf 1/1 2/2 3/2"));
        let file = saved(&mesh, &quantized(Quantization::default()));
        let layout = open(&file).unwrap().description().layout.clone();
        assert_eq!((layout.attribute(Semantic::Uv).unwrap().format, layout.stride), (format, stride));
        let loaded = cmf::load_bytes(&file, &LoadOptions::default()).unwrap().mesh;
        assert!(loaded.uvs().unwrap().values().contains(&[-0.5, 1229.0 / 4096.0]));
    }
}

#[test]
fn separate_files_meet_on_a_world_grid() {
    let options = quantized(Quantization { grid: Some(0.01), ..Default::default() });
    let shared_edges = ["-7.777 -3 -1", "900 4 2", "0.2 0.1 0"].map(|third| {
        let mesh =
            saved_and_loaded(&obj(format!("v 0.005 1.2345 -0.125\nv -0.3333 0 0.015\nv {third}\nf 1 2 3")), &options);
        let mut edge =
            Vec::from_iter(mesh.positions().corners().filter(|position| position[0].abs() < 0.1 || position[1] == 0.0));
        edge.sort_by(|a, b| a[0].total_cmp(&b[0]));
        edge
    });
    assert!(shared_edges[0].len() == 2 && shared_edges.iter().all(|edge| *edge == shared_edges[0]), "{shared_edges:?}");
}

#[test]
fn ordering_is_as_good_as_meshoptimizer_s_and_fetches_in_order() {
    let sheet = obj(sheet_obj(300));
    let count = sheet.triangle_count();
    let scrambled = Vec::from_iter(
        (0..count).flat_map(|t| sheet.positions().indices().unwrap()[t * 7919 % count * 3..][..3].to_vec()),
    );
    let vertices = sheet.positions().values().len();
    let acmr = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, vertices, 16, 0, 0).acmr;
    let reference = acmr(&meshopt::optimize_vertex_cache(&scrambled, vertices));

    let mesh = Mesh::new(Attribute::indexed(sheet.positions().values().to_vec(), scrambled).unwrap()).unwrap();
    let ours = indices(&open(&saved(&mesh, &layout(Layout::V2))).unwrap());
    assert!(acmr(&ours) <= 1.03 * reference, "{} beside {reference}", acmr(&ours));
    assert_eq!(
        ours.iter().try_fold(0, |next, &index| (index <= next).then_some(next.max(index + 1))),
        Some(vertices as u32)
    );
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_is_ordered_as_well_as_meshoptimizer_does() {
    for mesh in corpus_models() {
        let file = saved(&mesh, &layout(Layout::V2));
        let view = open(&file).unwrap();
        let vertices = view.description().vertex_count as usize;
        let acmr = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, vertices, 16, 0, 0).acmr;
        let (indices, ranges) = (indices(&view), &view.description().levels[0].ranges);
        let parts = ranges.iter().map(|range| &indices[range.start as usize..range.end as usize]);
        let reference = acmr(&Vec::from_iter(parts.flat_map(|part| meshopt::optimize_vertex_cache(part, vertices))));
        let ours = acmr(&indices);
        assert!(ours <= 1.03 * reference, "{} triangles: {ours} beside {reference}", mesh.triangle_count());
    }
}

#[test]
fn levels_halve_and_keep_the_border_between_parts_closed() {
    let flat = Edits { crease_angle: Some(0.0), ..Default::default() };
    for mesh in [
        obj(sheet_obj(40)),
        cmf::edit(obj(sheet_obj(40)), &Edits { normals: cmf::Normals::Recompute, ..flat }, 0).unwrap(),
    ] {
        let file = saved(&mesh, &SaveOptions { lods: 3, ..layout(Layout::V2) });
        let view = open(&file).unwrap();
        let (model, indices) = (view.description(), indices(&view));
        let place = |vertex: u32| -> [u32; 3] {
            bytemuck::pod_read_unaligned(&view.vertices().unwrap()[32 * vertex as usize..][..12])
        };
        assert_eq!(model.levels.len(), 4);
        for [finer, level] in model.levels.array_windows() {
            assert!(
                level.indices().len() * 10 <= finer.indices().len() * 6
                    && level.error > finer.error
                    && level.error < 0.05
            );
            let mut middle_edges = HashMap::<_, HashSet<usize>>::new();
            for (part, range) in level.ranges.iter().enumerate() {
                for &[a, b, c] in indices[range.start as usize..range.end as usize].as_chunks().0 {
                    let edges = [[a, b], [b, c], [c, a]].map(|edge| edge.map(place));
                    for [a, b] in edges.into_iter().filter(|edge| edge.iter().all(|end| end[0] == 0.5f32.to_bits())) {
                        middle_edges.entry((a.min(b), a.max(b))).or_default().insert(part);
                    }
                }
            }
            assert_eq!(middle_edges.values().filter(|parts| parts.len() == 2).count(), 40);
        }
    }
}

#[test]
fn converting_keeps_the_layout_formats_and_levels() {
    let file = saved(&obj(sheet_obj(8)), &SaveOptions { lods: 2, ..quantized(Quantization::default()) });
    let convert = |edits, options: &SaveOptions| {
        let mut output = Vec::new();
        let load = LoadOptions { edits, ..Default::default() };
        let converted = cmf::convert(Source::Bytes(&file), Target::Writer(&mut output), &load, options).unwrap();
        (output, converted.left_out())
    };
    assert_eq!(convert(Edits::default(), &SaveOptions::default()), (file.clone(), vec![]));
    let (scaled, _) = convert(Edits { scale: 2.0, ..Default::default() }, &SaveOptions::default());
    assert_eq!(open(&scaled).unwrap().description().levels.len(), 3);
    assert_eq!(convert(Edits::default(), &layout(Layout::V1)).1, ["parts", "materials", "levels of detail"]);
}

/// These files were written once and must open for ever.
#[test]
fn golden_files_hold_the_model_they_were_made_from() {
    let load = |name| cmf::load(golden(name), &LoadOptions::default()).unwrap().mesh;
    let source = load("tent.obj");
    assert_eq!(part_contents(&load("tent-v2.cmf")), part_contents(&source));
    let file = std::fs::read(golden("tent-v2-quantized.cmf")).unwrap();
    assert_within_half_a_step(&source, &file);
    assert_eq!(open(&file).unwrap().description().levels.len(), 2);
    assert_eq!(load("tent-v2-quantized.cmf").materials(), source.materials());
    for name in ["tent-v1.cmf", "tent-v1-zstd.cmf"] {
        assert_eq!(corner_bits(&load(name)), corner_bits(&source), "{name}");
    }
    for name in ["tent-classic.cmf", "tent-classic-zstd.cmf", "tent.bob", "tent.ibo"] {
        assert!(
            corner_bits(&load(name)).iter().zip(corner_bits(&source)).all(|(held, all)| *held == all[..8]),
            "{name}"
        );
        assert_eq!(load(name).triangle_count(), source.triangle_count());
    }
}

/// The C program in a page of the manual, built in `folder`.
#[cfg(all(unix, target_arch = "x86_64"))]
pub fn compiled_loader(page: &str, folder: &Path) -> PathBuf {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page)).unwrap();
    let [source, program] = ["loader.c", "loader"].map(|name| folder.join(name));
    std::fs::write(&source, page.split("```c\n").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    let flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-o"];
    assert!(std::process::Command::new("cc").args(flags).arg(&program).arg(source).status().unwrap().success());
    program
}

#[test]
#[cfg(all(unix, target_arch = "x86_64"))]
fn the_specification_s_loader_compiles_and_reads_the_golden_files() {
    use std::process::Command;

    let folder = tempfile::tempdir().unwrap();
    let (program, damaged) = (compiled_loader("cmf-v2.md", folder.path()), folder.path().join("damaged.cmf"));
    let output = Command::new(&program).arg(golden("tent-v2-quantized.cmf")).output().unwrap();
    let expected = [
        "12 vertices of 20 bytes, 30 indices of 2",
        "meaning 0: format 4 at 0, scale 12.0005, bias -1",
        "meaning 1: format 5 at 8, scale 1, bias 0",
        "meaning 3: format 3 at 12, scale 15.9998, bias 0",
        "meaning 5: format 9 at 16, scale 1, bias 0",
        "part roof: 12 indices from 0",
        "part floor: 6 indices from 12",
    ];
    assert_eq!(Vec::from_iter(str::from_utf8(&output.stdout).unwrap().lines()), expected);
    let mut file = std::fs::read(golden("tent-v2.cmf")).unwrap();
    assert!(Command::new(&program).arg(golden("tent-v2.cmf")).output().unwrap().status.success());
    file[400] ^= 1;
    std::fs::write(&damaged, file).unwrap();
    assert_eq!(Command::new(&program).arg(damaged).status().unwrap().code(), Some(1));
}
