//! The mesh codec.

use cmf::{Attribute, Attributes, ErrorKind, Layout, Limits, Mesh, Part, Quantization, SaveOptions, View};
use glam::Vec3;
use proptest::prelude::*;

use crate::samples::*;
use crate::support::{assert_fails, corpus_models};
use crate::v2::{golden, open, quantized, with_checksum};

fn lossless() -> SaveOptions {
    SaveOptions { compress: true, ..layout(Layout::V2) }
}

/// Every format that the defaults do not use: floats on a grid, and 16-bit directions.
fn fine() -> SaveOptions {
    SaveOptions {
        compress: true,
        ..quantized(Quantization { position_bits: 20, uv_bits: 18, normal_bits: 12, grid: None })
    }
}

pub fn decoded(view: &View) -> cmf::Result<(Vec<u8>, Vec<usize>)> {
    let model = view.description();
    // An odd address, and bytes that must all be overwritten.
    let (mut vertices, mut indices) =
        (vec![7; model.vertex_bytes() as usize + 1], vec![7; model.index_bytes() as usize + 1]);
    view.decode(&mut vertices[1..], &mut indices[1..])?;
    let widened = |index: &[u8]| index.iter().rev().fold(0, |wide, &byte| wide << 8 | usize::from(byte));
    Ok((vertices[1..].to_vec(), indices[1..].chunks(model.index_size()).map(widened).collect()))
}

/// The bytes of each triangle of each part of each level, whatever their order and first corners.
/// Those with two corners at one position are left out if `is_packing`.
fn contents(view: &View, is_packing: bool) -> Vec<Vec<Vec<u8>>> {
    let (model, (vertices, indices)) = (view.description(), decoded(view).unwrap());
    let (stride, position) = (model.layout.stride, model.layout.attributes[0].format.size());
    let triangle = |corners: &[usize]| {
        let corner = |at: usize| &vertices[corners[at % 3] * stride..][..stride];
        let is_collapsed = (0..3).any(|at| corner(at)[..position] == corner(at + 1)[..position]);
        let turns = (0..3).map(|first| [corner(first), corner(first + 1), corner(first + 2)].concat());
        turns.min().filter(|_| !(is_packing && is_collapsed))
    };
    let part = |range: &std::ops::Range<u32>| {
        let mut triangles =
            Vec::from_iter(indices[range.start as usize..range.end as usize].chunks(3).filter_map(triangle));
        triangles.sort();
        triangles
    };
    model.levels.iter().flat_map(|level| &level.ranges).map(part).collect()
}

/// Checks that a compressed file holds what a stored one does, in no more bytes, and returns it.
#[track_caller]
fn round_trip(mesh: &Mesh, options: &SaveOptions) -> Vec<u8> {
    let (file, stored) =
        (saved(mesh, options), saved(mesh, &SaveOptions { compress: false, level: None, ..options.clone() }));
    let (ours, theirs, is_packing) = (open(&file).unwrap(), open(&stored).unwrap(), options.quantize.is_some());
    assert!(contents(&ours, is_packing) == contents(&theirs, is_packing), "the triangles differ");
    let [ours, theirs] = [&ours, &theirs].map(View::description).map(|model| {
        let errors = Vec::from_iter(model.levels.iter().map(|level| level.error));
        (&model.layout, &model.parts, &model.materials, model.bounds, errors)
    });
    assert_eq!(ours, theirs);
    assert!(file.len() <= stored.len());
    file
}

/// A number from 0 to 1 that is the same everywhere.
fn noise(seed: usize) -> f32 {
    (crc32fast::hash(&(seed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_le_bytes()) >> 8) as f32 / (1 << 24) as f32
}

/// The triangles of a torus of `side` by `side` quads, as points with their UVs.
fn torus_corners(side: usize) -> Vec<(u32, [f32; 2])> {
    let corner = |x: usize, y: usize| ((x % side * side + y % side) as u32, [x, y].map(|at| at as f32 / side as f32));
    let quad = |(x, y)| [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(right, up)| corner(x + right, y + up));
    (0..side * side).map(|at| (at / side, at % side)).flat_map(quad).collect()
}

fn torus(side: usize, roughness: f32, corners: &[(u32, [f32; 2])]) -> Mesh {
    let point = |at: usize| {
        let [around, through] = [at / side, at % side].map(|step| step as f32 / side as f32 * std::f32::consts::TAU);
        let thickness = 1.0 + roughness * noise(at);
        let radius = 3.0 + thickness * libm::cosf(through);
        [radius * libm::cosf(around), radius * libm::sinf(around), thickness * libm::sinf(through)]
    };
    let (points, uvs): (Vec<_>, Vec<_>) = corners.iter().copied().unzip();
    let positions = Attribute::indexed(Vec::from_iter((0..side * side).map(point)), points).unwrap();
    Mesh::new(positions).unwrap().with_uvs(Attribute::per_corner(uvs)).unwrap()
}

/// A torus with holes, flipped, repeated and collapsed triangles, fins, pinches and stray seams.
fn any_damaged_torus() -> impl Strategy<Value = Mesh> {
    (2..9usize, prop::collection::vec((0..7, 0..1000usize, 0..1000usize), 0..40)).prop_map(|(side, faults)| {
        let mut corners = torus_corners(side);
        for (fault, one, other) in faults {
            let (first, other) = (one % (corners.len() / 3) * 3, corners[other % corners.len()]);
            match fault {
                0 if corners.len() > 3 => drop(corners.drain(first..first + 3)),
                1 => corners.swap(first, first + 1),
                2 => corners.extend_from_within(first..first + 3),
                3 => corners.extend([corners[first + 1], corners[first], other]),
                4 => corners[first] = corners[first + 1],
                5 => corners
                    .iter_mut()
                    .filter(|corner| corner.0 as usize == one % 64)
                    .for_each(|corner| corner.0 = other.0),
                _ => corners[first].1 = other.1,
            }
        }
        torus(side, 0.2, &corners)
    })
}

/// A model with every attribute, two parts and a material.
fn furnished(side: usize, roughness: f32) -> Mesh {
    let mesh = torus(side, roughness, &torus_corners(side));
    let uvs = || mesh.uvs().unwrap().corners();
    let tangent = |[x, y, _]: [f32; 3]| Vec3::new(-y, x, 0.0).normalize().extend(1.0f32.copysign(x)).to_array();
    let tangents = Attribute::per_corner(Vec::from_iter(mesh.positions().corners().map(tangent)));
    let second_uvs =
        Attribute::per_corner(Vec::from_iter(mesh.positions().corners().map(|[x, y, _]| [x / 8.0, y / 8.0])));
    let colors = Attribute::per_corner(Vec::from_iter(uvs().map(|[u, v]| [u, v * v, u * v, 1.0])));
    let half = mesh.triangle_count() / 2;
    let parts = vec![Part::new("top", Some(0), 0..half), Part::new("bottom", None, half..2 * half)];
    let mesh = mesh.clone().with_tangents(tangents).unwrap().with_second_uvs(second_uvs).unwrap();
    mesh.with_colors(colors).unwrap().with_parts(parts, vec![painted()]).unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_values_come_back(mesh in any_full_mesh(), lods in 0..3u8, level in 1..=22u8) {
        for options in [lossless(), SaveOptions::packed(), fine()] {
            round_trip(&mesh, &SaveOptions { lods, level: Some(level), ..options });
        }
    }

    #[test]
    fn any_topology_comes_back(mesh in any_damaged_torus(), lods in 0..2u8) {
        for options in [lossless(), SaveOptions::packed(), SaveOptions { attributes: Attributes::POSITIONS, ..lossless() }] {
            let file = round_trip(&mesh, &SaveOptions { lods, ..options });
            prop_assert!(open(&file).unwrap().is_packed());
        }
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_comes_back() {
    for mesh in corpus_models() {
        round_trip(&mesh, &lossless());
        round_trip(&mesh, &SaveOptions::packed());
    }
}

#[test]
fn a_model_of_many_blocks_is_the_same_on_any_threads() {
    let (mesh, options) = (torus(260, 0.01, &torus_corners(260)), SaveOptions { threads: 3, ..SaveOptions::packed() });
    let file = round_trip(&mesh, &options);
    assert_eq!(open(&file).unwrap().description().index_size(), 4);
    assert!(file == saved(&mesh, &SaveOptions { threads: 1, ..options }));
}

#[test]
fn levels_of_detail_share_the_vertices() {
    let count = |lods| {
        let file = round_trip(&furnished(20, 0.1), &SaveOptions { lods, ..SaveOptions::packed() });
        open(&file).unwrap().description().vertex_count
    };
    assert_eq!(count(3), count(0));
}

#[test]
fn packing_counts_what_it_drops_and_leaves_every_part() {
    let mesh =
        obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1e-7 0 0\nv 0 1e-7 0\no big\nf 1 2 3\nf 1 4 3\no speck\nf 1 4 5\nf 1 5 4");
    let mut file = Vec::new();
    let packed = cmf::save_to(&mesh, &mut file, &SaveOptions::packed()).unwrap();
    assert_eq!((packed.triangles, packed.collapsed), (2, 2));
    assert_eq!(open(&file).unwrap().description().levels[0].ranges, [0..3, 3..6]);
    let whole = cmf::save_to(&mesh, Vec::new(), &lossless()).unwrap();
    assert_eq!((whole.triangles, whole.collapsed), (4, 0));
}

#[test]
fn noise_is_stored() {
    let value = |at: usize| f32::from_bits((noise(at) * 65536.0) as u32 | ((noise(!at) * 65536.0) as u32) << 16);
    let finite = Vec::from_iter((0..40_000).map(value).filter(|value| value.is_finite()));
    let (threes, fours) = (finite.as_chunks::<3>().0, finite.as_chunks::<4>().0);
    let [positions, normals] = [0, 3000].map(|start| Attribute::per_corner(threes[start..][..3000].to_vec()));
    let mesh = Mesh::new(positions).unwrap().with_normals(normals).unwrap();
    let file = round_trip(&mesh.with_colors(Attribute::per_corner(fours[6000..9000].to_vec())).unwrap(), &lossless());
    assert!(!open(&file).unwrap().is_packed());
}

#[test]
fn thousands_of_parts_cost_a_few_bytes_each() {
    let part = |at| format!("o plank.{at}\nv {at} 0 0\nv {at} 1 0\nv {at} 1 1\nv {at} 0 1\nf -4 -3 -2 -1\n");
    let file = round_trip(&obj(String::from_iter((0..5000).map(part))), &SaveOptions::packed());
    assert!(file.len() < 5000 * 5, "{} bytes", file.len());
}

#[test]
fn a_point_of_many_vertices_and_a_triangle_many_times_come_back() {
    let rim = |at: usize| [noise(at), noise(!at), 1.0];
    let fan = Vec::from_iter((0..3000).flat_map(|at| [[0.0; 3], rim(at), rim(at + 1)]));
    let uvs = Attribute::per_corner(Vec::from_iter((0..9000).map(|at| [noise(at % 300), 0.0])));
    round_trip(&Mesh::new(Attribute::per_corner(fan)).unwrap().with_uvs(uvs).unwrap(), &lossless());
    round_trip(&obj("v 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned() + &"f 1 2 3\n".repeat(50_000)), &lossless());
}

/// Files that between them use the codec's steps, modes and formats, each with the CRC-32 of its
/// vertices and its indices as 32 bits.
const GOLDEN: [(&str, u32); 11] = [
    ("packed-crags.cmf", 0x1D23_B73E),
    ("packed-dune-lossless.cmf", 0xFC44_8DAD),
    ("packed-hills.cmf", 0x657A_D79F),
    ("packed-mote-lossless.cmf", 0x435D_1710),
    ("packed-plates-lossless.cmf", 0x2CF3_7A44),
    ("packed-scene.cmf", 0x7026_DAFE),
    ("packed-sheet-lossless.cmf", 0x04C1_4829),
    ("packed-steps.cmf", 0xB637_7145),
    ("packed-torus.cmf", 0x42E4_028B),
    ("packed-torus-fine.cmf", 0x39AA_D4FF),
    ("packed-torus-lossless.cmf", 0x2350_0F18),
];

/// The encoder may improve, but these files must decode to the same bytes for ever.
#[test]
fn golden_files_decode_as_they_always_have() {
    for (name, checksum) in GOLDEN {
        let (mut bytes, indices) = decoded(&open(&std::fs::read(golden(name)).unwrap()).unwrap()).unwrap();
        bytes.extend(indices.iter().flat_map(|&index| (index as u32).to_le_bytes()));
        assert_eq!(crc32fast::hash(&bytes), checksum, "{name}");
    }
    let (old, new) = (std::fs::read(golden("packed-torus-fine.cmf")).unwrap(), saved(&furnished(8, 0.5), &fine()));
    assert_eq!(open(&old).unwrap().description(), open(&new).unwrap().description());
}

/// The header and the one entry of the table.
const CONTAINER: usize = 40;

/// Decodes a file whose container has been made to agree with its section.
fn decode_mended(mut file: Vec<u8>) -> cmf::Result<()> {
    let size = (file.len() - CONTAINER) as u64;
    file[CONTAINER - 8..CONTAINER].copy_from_slice(&size.to_le_bytes());
    let file = with_checksum(file);
    let view = open(&file)?;
    let (_, indices) = decoded(&view)?;
    assert!(indices.iter().all(|&index| index < view.description().vertex_count as usize));
    Ok(())
}

#[test]
fn every_cut_is_an_error_even_with_the_container_mended() {
    for (name, _) in GOLDEN {
        let file = std::fs::read(golden(name)).unwrap();
        for len in 0..file.len() {
            assert!(open(&file[..len]).is_err(), "{name} cut to {len}");
            assert!(len < CONTAINER || decode_mended(file[..len].to_vec()).is_err(), "{name} cut to {len} and mended");
        }
    }
}

#[test]
fn changed_bytes_give_an_error_or_sound_indices() {
    for (name, _) in GOLDEN {
        let (file, mut refused) = (std::fs::read(golden(name)).unwrap(), 0);
        for at in CONTAINER..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 1 + (noise(at) * 255.0) as u8;
            refused += usize::from(decode_mended(changed).is_err());
        }
        assert!(refused > 0);
    }
}

#[test]
fn claims_are_held_against_the_limits_and_the_bytes() {
    let file = saved(&obj("v 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned() + &"f 1 2 3\n".repeat(50_000)), &lossless());
    assert_fails(
        View::open(&file, &Limits { triangles: 49_999, ..Limits::default() }),
        ErrorKind::Limit,
        &["triangles"],
    );
    let few_bytes = Limits { decompressed_bytes: 100_000, ..Limits::default() };
    assert_fails(View::open(&file, &few_bytes), ErrorKind::Limit, &["bytes"]);
    assert_fails(decode_mended(file[..CONTAINER + 150].to_vec()), ErrorKind::Invalid, &["claims more"]);
}
