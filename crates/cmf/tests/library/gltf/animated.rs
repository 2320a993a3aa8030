//! Skins, morph targets and clips. The table of poses is from a separate evaluator of the specification.

use cmf::ErrorKind::{Invalid, Limit};
use cmf::scene::{Interpolation, Motion, Track};
use cmf::{Edits, Limits, LoadOptions, Loss, Source};
use glam::DVec3;
use serde_json::{Value, json};

use super::builder::{BYTE, FLOAT, File, UNSIGNED_BYTE};
use crate::glb_scenes::as_glb_scene;
use crate::support::{assert_fails, cases, expected_rows, triangles, vector_area};

fn assert_poses(read: impl Fn(Vec<u8>) -> Vec<u8>) {
    let folder = cases().join("animated");
    for row in expected_rows(&folder) {
        let clip = Some(row["clip"].clone()).filter(|clip| !clip.is_empty());
        let edits = Edits { clip, time: row["seconds"].parse().unwrap(), ..Edits::default() };
        let file = read(std::fs::read(folder.join(&row["file"])).unwrap());
        let mesh = cmf::load_bytes(&file, &LoadOptions { edits, ..Default::default() }).unwrap().mesh;
        assert_eq!(mesh.triangle_count().to_string(), row["triangles"]);

        let average = |of: &dyn Fn(DVec3) -> DVec3| {
            triangles(&mesh).flatten().map(of).sum::<DVec3>() / mesh.corner_count() as f64
        };
        let mean = average(&|corner| corner);
        let spread = average(&|corner| (corner - mean) * (corner - mean)).map(f64::sqrt);
        for (column, found) in [("mean", mean), ("spread", spread), ("vector_area", vector_area(&mesh))] {
            let expected = DVec3::from_slice(&Vec::from_iter(row[column].split(' ').map(|x| x.parse().unwrap())));
            assert!(found.abs_diff_eq(expected, 3e-5), "{column} is {found} for {row:?}");
        }
    }
}

#[test]
fn each_case_poses_as_the_specification_says() {
    assert_poses(|file| file);
}

#[test]
fn each_case_poses_the_same_after_becoming_a_glb_scene() {
    assert_poses(|file| as_glb_scene(Source::Bytes(&file)));
}

/// A triangle named "door" with two morph targets, and a clip that slides it.
fn sliding() -> File {
    let mut file = File::triangle();
    file.json["nodes"][0]["name"] = "door".into();
    file.primitive()["targets"] = json!([{"POSITION": 0}, {}]);
    let output = file.floats("VEC3", &[[0.0; 3], [0.1, 0.2, 0.3]]);
    file.clip("slide", "translation", &[0.25, 1.5], output);
    file
}

#[test]
fn keys_keep_their_values_and_clips_their_order() {
    let mut file = sliding();
    let (turns, weights) =
        (file.accessor("VEC4", BYTE, &[[0i8, -128, 0, 127]]), file.accessor("SCALAR", UNSIGNED_BYTE, &[51u8, 255]));
    for accessor in [&turns, &weights] {
        file.json["accessors"][accessor.as_u64().unwrap() as usize]["normalized"] = true.into();
    }
    file.add("animations", json!({"name": "nothing"}));
    file.clip("", "rotation", &[2.0], turns);
    file.clip("smile", "weights", &[0.0], weights);
    file.json["animations"][3]["samplers"][0]["interpolation"] = "STEP".into();

    let loaded = file.load_scene().unwrap();
    let clips =
        Vec::from_iter(loaded.scene.clips.iter().map(|clip| (&clip.name[..], clip.duration, clip.tracks.clone())));
    let track = |motion, interpolation, times: &[f32], values: &[f32]| {
        vec![Track { node: 0, motion, interpolation, times: times.into(), values: values.into() }]
    };
    let expected = [
        ("slide", 1.5, track(Motion::Translation, Interpolation::Linear, &[0.25, 1.5], &[0., 0., 0., 0.1, 0.2, 0.3])),
        ("nothing", 0.0, vec![]),
        ("", 2.0, track(Motion::Rotation, Interpolation::Linear, &[2.0], &[0.0, -1.0, 0.0, 1.0])),
        ("smile", 0.0, track(Motion::Weights, Interpolation::Step, &[0.0], &[0.2, 1.0])),
    ];
    assert_eq!((clips, loaded.source.losses), (expected.into(), vec![]));
}

#[test]
fn a_matrix_that_a_clip_moves_keeps_its_other_parts() {
    let mut file = sliding();
    file.json["nodes"][0]["matrix"] = json!([2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 9, 9, 9, 1]);
    let edits = Edits { clip: Some("slide".into()), ..Edits::default() };
    let mesh = cmf::load_bytes(&file.glb(), &LoadOptions { edits, ..Default::default() }).unwrap().mesh;
    assert_eq!(mesh.bounds().max, [2.0, 2.0, 0.0]);
}

#[test]
fn a_file_may_have_a_skeleton_and_clips_and_no_mesh() {
    let mut file = sliding();
    (file.json["nodes"][0], file.json["meshes"]) = (json!({"name": "hips"}), json!([]));
    file.json["skins"] = json!([{"name": "rig", "joints": [0]}]);
    let scene = file.load_scene().unwrap().scene;
    assert_eq!((scene.nodes.len(), scene.meshes.len(), scene.clips[0].tracks.len()), (1, 0, 1));
}

#[test]
fn what_no_scene_holds_is_reported_as_that() {
    let mut file = sliding();
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}});
    file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer", "extensions": pointer});
    file.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    let uvs = file.floats("VEC2", &[[0.5; 2]; 3]);
    file.primitive()["attributes"]["TEXCOORD_0"] = uvs.clone();
    file.primitive()["targets"][1]["TEXCOORD_0"] = uvs;
    let [paint, values] =
        ["morphing of UVs and colours", "animated materials and other animated values"].map(Loss::OfScene);
    assert_eq!(file.load_scene().unwrap().source.losses, [paint, values]);
    assert_eq!(file.load().unwrap().source.losses, [Loss::MorphTargets, values]);
}

#[test]
fn a_damaged_clip_is_named_and_does_not_stop_baking() {
    let assert_refused = |file: File, phrases: &[&str]| {
        assert_fails(file.load_scene(), Invalid, phrases);
        assert_eq!(file.mesh().triangle_count(), 1);
    };
    let changes = [
        ("/channels/0/target/node", json!(7), "node 7 does not exist"),
        ("/channels/0/sampler", json!(1), "sampler 1 does not exist"),
        ("/channels/0/target/path", json!("rotation"), "it has 6 numbers, where 2 keys need 8"),
        ("/channels/0/target/path", json!("weights"), "where 2 keys of 2 morph targets need 4"),
        ("/samplers/0/input", json!(99), "accessor 99 does not exist"),
        ("/samplers/0", json!({"interpolation": "BOUNCY"}), "\"BOUNCY\" is not an interpolation"),
    ];
    for (pointer, value, phrase) in changes {
        let mut file = sliding();
        *file.json["animations"][0].pointer_mut(pointer).unwrap() = value;
        assert_refused(file, &["clip 0 (\"slide\")", phrase]);
    }
    let keys = [
        ([2.0, 1.0], 0.0, "fall, from 2 to 1"),
        ([0.0, f32::NAN], 0.0, "time is not"),
        ([0.0, 1.0], f32::INFINITY, "value is not"),
    ];
    for (times, value, phrase) in keys {
        let mut file = sliding();
        let output = file.floats("VEC3", &[[value; 3]; 2]);
        file.clip("jump", "scale", &times, output);
        assert_refused(file, &["clip 1 (\"jump\"), the scale of node 0 (\"door\")", phrase]);
    }
    let mut file = sliding();
    file.primitive()["targets"][1]["POSITION"] = file.floats("VEC3", &[[f32::NAN; 3]; 3]);
    assert_refused(file, &["mesh 0, primitive 0: morph target 1 has a value that is not"]);
    let mut file = sliding();
    file.json["nodes"][0]["weights"] = json!([0, 0, 1]);
    assert_refused(file, &["node 0 (\"door\"): it has 3 weights, and its mesh has 2 morph targets"]);
}

#[test]
fn a_joint_out_of_range_is_named() {
    let mut file = sliding();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", UNSIGNED_BYTE, &[[1u8, 0, 0, 0]; 3]);
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats("VEC4", &[[1., 0., 0., 0.]; 3]);
    (file.json["nodes"][0]["skin"], file.json["meshes"][0]["name"]) = (0.into(), "leaf".into());
    file.json["skins"] = json!([{"name": "rig", "joints": [0]}]);
    assert_fails(file.load_scene(), Invalid, &["node 0 (\"door\"): mesh 0 (\"leaf\")", "joint 1 does not exist"]);
    file.json["skins"][0]["joints"] = json!([0, 5]);
    assert_fails(file.load_scene(), Invalid, &["skin 0 (\"rig\"): node 5 does not exist"]);
}

#[test]
fn keys_that_many_clips_share_count_each_time() {
    let mut file = File::triangle();
    let output = file.accessor("VEC3", FLOAT, &vec![[0f32; 3]; 1000]);
    file.clip("long", "translation", &Vec::from_iter((0..1000).map(|key| key as f32)), output);
    let limits = Limits { decompressed_bytes: 1 << 20, ..Limits::default() };
    let mut load = |clips| {
        file.json["animations"] = Value::from(vec![file.json["animations"][0].clone(); clips]);
        cmf::load_scene(Source::Bytes(&file.glb()), &LoadOptions { limits, ..Default::default() })
    };
    assert_eq!(load(60).unwrap().scene.clips.len(), 60);
    assert_fails(load(70), Limit, &["shared data expands"]);
}
