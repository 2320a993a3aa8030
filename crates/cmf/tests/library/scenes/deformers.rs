//! Skins and morph targets in buffers.

use cmf::scene::*;
use cmf::{Edits, ErrorKind, LoadOptions, Mesh, Normals, SaveOptions, Semantic, VertexFormat};
use glam::Vec3;
use serde_json::json;

use super::support::*;
use crate::gltf::builder::{File, UNSIGNED_BYTE};
use crate::support::{assert_fails, assert_near};

fn posed(file: &[u8], time: f64) -> Mesh {
    let edits = Edits { clip: Some("0".into()), time, ..Edits::default() };
    cmf::load_bytes(file, &LoadOptions { edits, ..Default::default() }).unwrap().mesh
}

/// Eight of so many joints, whose weights are in no order and do not sum to one.
fn crowded(joints: u16) -> impl Fn([f32; 2]) -> [(u16, f32); 8] {
    move |[x, y]| {
        let first = (x * f32::from(joints - 8)) as u16;
        std::array::from_fn(|slot| (first + slot as u16, 1.1 + libm::sinf(3.0 * x + 2.0 * y + slot as f32)))
    }
}

/// Each vertex's joints and weights, in a format's own integers.
fn influences(file: &[u8]) -> Vec<Vec<(f32, f32)>> {
    let buffers = data(file).geometries.remove(0).buffers;
    let layout = &buffers.description().layout;
    let sets = [(Semantic::Joints, Semantic::Weights), (Semantic::MoreJoints, Semantic::MoreWeights)];
    let sets = Vec::from_iter(
        sets.iter().filter_map(|&(joints, weights)| layout.attribute(joints).zip(layout.attribute(weights))),
    );
    let of_vertex = |vertex: &[u8]| {
        let whole = |weights: &cmf::VertexAttribute| {
            weights.read(vertex).map(|own| (own * f32::from(weights.format.one().unwrap())).round())
        };
        sets.iter().flat_map(|(joints, weights)| joints.read(vertex).into_iter().zip(whole(weights))).collect()
    };
    buffers.vertices().chunks(layout.stride).map(of_vertex).collect()
}

fn format(file: &[u8], semantic: Semantic) -> Option<VertexFormat> {
    open(file).unwrap().geometries()[0].description.layout.attribute(semantic).map(|own| own.format)
}

#[test]
fn weights_are_heaviest_first_and_sum_to_exactly_one_stored_and_packed() {
    for (joints, expected) in [(20, VertexFormat::Uint8x4), (300, VertexFormat::Uint16x4)] {
        let scene = rigged(sheet(10, crowded(joints)), joints.into());
        let [stored, packed] =
            [false, true].map(|compress| saved(&scene, &Default::default(), &SaveOptions { compress, ..packed() }));
        let one = f32::from(format(&packed, Semantic::Weights).unwrap().one().unwrap());
        let [mut before, mut after] = [&stored, &packed].map(|file| influences(file));
        for all in [&mut before, &mut after] {
            all.sort_by(|a, b| a.partial_cmp(b).unwrap());
        }
        assert_eq!((&after, format(&packed, Semantic::MoreJoints)), (&before, Some(expected)));
        assert!(
            after
                .iter()
                .all(|own| own.is_sorted_by(|a, b| a.1 >= b.1) && own.iter().map(|slot| slot.1).sum::<f32>() == one)
        );
    }
}

#[test]
fn four_influences_take_one_set_and_little_of_a_packed_file() {
    let scene = SceneData { clips: Vec::new(), ..rigged(sheet(60, hinged), 2) };
    let file = saved(&scene, &Default::default(), &packed());
    assert_eq!(
        (format(&file, Semantic::Weights), format(&file, Semantic::MoreWeights)),
        (Some(VertexFormat::Unorm8x4), None)
    );
    let mut rigid = scene.clone();
    rigid.nodes[2].skin = None;
    let bits = 8.0 * (file.len() - saved(&rigid, &Default::default(), &packed()).len()) as f64 / (61.0 * 61.0);
    assert!(bits < 1.0, "{bits} bits a vertex");
}

#[test]
fn weights_get_two_bytes_where_one_would_show() {
    let mut scene = rigged(sheet(9, hinged), 2);
    scene.clips[0].tracks = vec![track(1, Motion::Translation, &[0.5, 0.0, 0.0], &[0.5, 0.0, 30.0])];
    let file = saved(&scene, &Default::default(), &packed());
    assert_eq!(format(&file, Semantic::Weights), Some(VertexFormat::Unorm16x4));
    let heights = |mesh: Mesh| {
        let mut all = Vec::from_iter(mesh.positions().corners().map(|[.., z]| z));
        all.sort_by(f32::total_cmp);
        all
    };
    let [found, expected] = [file, scene.to_bytes(None).unwrap()].map(|file| heights(posed(&file, 1.0)));
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1.0 / 500.0));
}

#[test]
fn cutting_influences_says_how_far_that_moves_a_vertex() {
    let source = rigged(sheet(6, crowded(12)), 12).to_bytes(None).unwrap();
    let cut = |influences| converted(&source, &Default::default(), &SaveOptions { influences, ..stored() }).unwrap();
    let ((whole, kept), (file, report)) = (cut(Some(8)), cut(Some(3)));
    assert_eq!((kept.saved.scene.unwrap().influence_error, format(&file, Semantic::MoreJoints)), (None, None));
    let (before, after) = (posed(&whole, 1.0), posed(&file, 1.0));
    let moved =
        before.positions().corners().zip(after.positions().corners()).map(|(a, b)| Vec3::from(a).distance(b.into()));
    let (moved, said) = (f64::from(moved.fold(0.0, f32::max)), report.saved.scene.unwrap().influence_error.unwrap());
    assert!(moved > 0.05 && (said / moved - 1.0).abs() < 0.02, "{said} for {moved}");
}

#[test]
fn a_primitive_with_no_joints_follows_its_node() {
    let mut file = File::triangle();
    let (joints, weights) =
        (file.accessor("VEC4", UNSIGNED_BYTE, &[[0u8; 4]; 3]), file.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3]));
    file.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}}, {"attributes": {"POSITION": 0}}]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [0, 0, 5]}, {"translation": [0, 0, -3]}]);
    (file.json["skins"], file.json["scenes"]) = (json!([{"joints": [1]}]), json!([{"nodes": [0, 1]}]));
    for save in [stored(), packed()] {
        assert_alike(&baked(&converted(&file.glb(), &Default::default(), &save).unwrap().0), &file.mesh(), 1e-4);
    }
}

/// Two triangles at the same place, one of which a target takes away.
fn lips() -> File {
    let mut file = File::triangle();
    let positions = file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].repeat(2));
    let normals = file.floats("VEC3", &[[0.0, 0.0, 1.0]; 6]);
    let offsets = file.floats("VEC3", &[[0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], [0.0, 0.0, 1.0]]);
    *file.primitive() =
        json!({"attributes": {"POSITION": positions, "NORMAL": normals}, "targets": [{"POSITION": offsets}]});
    (file.json["meshes"][0]["weights"], file.json["meshes"][0]["extras"]) =
        (json!([1.0]), json!({"targetNames": ["open"]}));
    file
}

#[test]
fn targets_are_sparse_and_keep_apart_the_vertices_that_they_part() {
    for save in [stored(), packed()] {
        let (file, report) = converted(&lips().glb(), &Default::default(), &save).unwrap();
        assert_alike(&baked(&file), &lips().mesh(), 1e-4);
        let target = &data(&file).geometries[0].targets[0];
        assert_eq!((report.saved.vertices, &target.name[..], target.deltas.len()), (4, "open", 1));
    }
}

#[test]
fn normals_that_are_made_turn_with_a_target() {
    let mut file = lips();
    file.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    for (source, normals) in [(file, Normals::Complete), (lips(), Normals::Recompute)] {
        let load = LoadOptions { edits: Edits { normals, ..Edits::default() }, ..Default::default() };
        let mesh = baked(&converted(&source.glb(), &load, &packed()).unwrap().0);
        let tip = mesh.positions().corners().position(|[.., z]| z > 0.5).unwrap();
        assert_near(mesh.normals().unwrap().at(tip), [0.0, -0.707, 0.707], 0.02);

        let whole = converted(&source.glb(), &load, &stored()).unwrap().0;
        let bare = SaveOptions { attributes: cmf::Attributes::POSITIONS, ..stored() };
        let moved = |file: &[u8]| data(file).geometries[0].targets[0].deltas.len();
        assert_eq!((moved(&whole) > 1, moved(&converted(&whole, &Default::default(), &bare).unwrap().0)), (true, 1));
    }
}

#[test]
fn levels_of_detail_keep_the_vertices_where_a_flat_sheet_bends() {
    let file = saved(&rigged(sheet(32, hinged), 2), &Default::default(), &SaveOptions { lods: 4, ..stored() });
    let buffers = data(&file).geometries.remove(0).buffers;
    let (model, level) = (buffers.description(), buffers.description().levels[4].indices());
    assert!(level.len() / 3 < model.triangle_count() / 8);
    let x =
        |&index: &u32| model.layout.attributes[0].read(&buffers.vertices()[index as usize * model.layout.stride..])[0];
    // The weights change only between these two lines, so no triangle may reach across either.
    for corners in buffers.indices()[level.start as usize..level.end as usize].as_chunks::<3>().0 {
        let (least, most) = (corners.iter().map(x).fold(1.0, f32::min), corners.iter().map(x).fold(0.0, f32::max));
        assert!([7.0 / 16.0, 9.0 / 16.0].iter().all(|&line| least >= line || most <= line), "{least} to {most}");
    }
}

#[test]
fn a_clip_is_found_by_name_or_number() {
    let file = ornate().to_bytes(None).unwrap();
    let load = |clip: &str| {
        cmf::load_bytes(
            &file,
            &LoadOptions {
                edits: Edits { clip: Some(clip.into()), time: 9.0, ..Edits::default() },
                ..Default::default()
            },
        )
    };
    assert_eq!(load("fold").unwrap().mesh, posed(&file, 1.0));
    assert_ne!(posed(&file, 0.0), posed(&file, 1.0));
    assert_fails(load("1"), ErrorKind::Options, &["--clip \"1\"", "0 to 0", "\"fold\""]);
}
