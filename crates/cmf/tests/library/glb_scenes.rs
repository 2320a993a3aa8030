//! Writing scenes as GLB.

use std::path::{Path, PathBuf};

use cmf::scene::{
    Camera, ClipData, Interpolation, Joint, Light, LightKind, LodLevel, Motion, Node, Owner, Projection, SceneData,
    Track,
};
use cmf::{Edits, Format, Layout, LoadOptions, Mesh, SaveOptions, Saved, Source, Target};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::glb::validate;
use crate::gltf::builder::{File, UNSIGNED_BYTE};
use crate::gltf::scenes::{EXTRAS, furnished, scene_of, with_extras};
use crate::support::{assert_near, cases, exported, files_below, required_corpus, triangles};

fn options() -> SaveOptions {
    SaveOptions { format: Some(Format::Glb), layout: Some(Layout::V3), ..Default::default() }
}

pub fn as_glb_scene(source: Source) -> Vec<u8> {
    let mut file = Vec::new();
    cmf::convert(source, Target::Writer(&mut file), &Default::default(), &options()).unwrap();
    file
}

fn saved(scene: SceneData) -> (Vec<u8>, Saved) {
    let mut file = Vec::new();
    let saved = cmf::save_scene(scene, Target::Writer(&mut file), &Default::default(), &options()).unwrap();
    (file, saved)
}

fn json_of(glb: &[u8]) -> Value {
    serde_json::from_slice(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap()
}

fn posed(file: &[u8], clip: usize, time: f64) -> Mesh {
    let edits = Edits { clip: Some(clip.to_string()), time, ..Edits::default() };
    cmf::load_bytes(file, &LoadOptions { edits, ..Default::default() }).unwrap().mesh
}

#[test]
fn a_scene_comes_back_as_it_was() {
    let extras = [EXTRAS, "[1, [2]]", "\"text\"", r#"{"": {"a": 1}}"#].map(with_extras);
    for source in extras.into_iter().chain([furnished().glb()]) {
        assert_eq!(scene_of(&as_glb_scene(Source::Bytes(&source))), scene_of(&source));
    }
    let deep = with_extras(&("[".repeat(100_000) + &"]".repeat(100_000)));
    assert_eq!(scene_of(&as_glb_scene(Source::Bytes(&deep))).properties[&Owner::Node(0)].len(), 100_000);
}

/// Three nodes with one geometry, and a fourth with no UVs, in two materials of which one has an image.
fn repainted() -> Vec<u8> {
    let mut file = File::triangle();
    let (bare, uvs) = (file.primitive().clone(), file.floats("VEC2", &[[0.25, 0.5]; 3]));
    file.primitive()["attributes"]["TEXCOORD_0"] = uvs;
    let meshes =
        [(file.primitive().clone(), 0), (file.primitive().clone(), 1), (bare, 1)].map(|(mut primitive, material)| {
            primitive["material"] = material.into();
            json!({"primitives": [primitive]})
        });
    file.json["meshes"] = json!(meshes);
    file.json["materials"] = json!([{}, {"emissiveTexture": {"index": 0}}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["images"] = json!([{"bufferView": file.view(&std::fs::read(cases().join("grain.png")).unwrap())}]);
    (file.json["nodes"], file.json["scenes"]) =
        (json!([{"mesh": 0}, {"mesh": 0}, {"mesh": 1}, {"mesh": 2}]), json!([]));
    file.glb()
}

#[test]
fn meshes_with_one_geometry_share_its_accessors() {
    let json = json_of(&as_glb_scene(Source::Bytes(&repainted())));
    let [a, b, c] = [0, 1, 2].map(|mesh| &json["meshes"][mesh]["primitives"][0]);
    assert_eq!(Vec::from_iter((0..4).map(|node| &json["nodes"][node]["mesh"])), [0, 0, 1, 2]);
    assert_eq!((&a["attributes"], &a["indices"]), (&b["attributes"], &b["indices"]));
    assert_eq!([&a["material"], &b["material"], &c["material"]], [0, 1, 1]);
    assert!(c["indices"] != a["indices"] && c["attributes"]["TEXCOORD_0"].is_number());
}

/// A hidden hull above a shown mast, and an LOD group.
fn half_hidden() -> SceneData {
    let mut scene = scene_of(&furnished().glb());
    let node = |name: &'static str, parent, is_hidden, level: Option<usize>| {
        let level = level.map(|number| LodLevel { group: 2, number, distance: 0.0 });
        Node { name: name.into(), parent, mesh: Some(0), is_hidden, level, ..Default::default() }
    };
    scene.nodes = vec![
        node("hull", None, true, None),
        node("mast", Some(0), false, None),
        Node { mesh: None, ..node("group", None, false, None) },
        node("fine", Some(2), false, Some(0)),
        node("coarse", Some(2), false, Some(1)),
    ];
    let (motion, interpolation) = (Motion::Weights, Interpolation::Step);
    let tracks = vec![Track { node: 0, motion, interpolation, times: vec![0.0], values: vec![1.0, 0.0] }];
    scene.clips.push(ClipData { tracks, ..Default::default() });
    scene
}

#[test]
fn a_hidden_node_hides_no_other_and_coarse_levels_are_hidden() {
    let (file, saved) = saved(half_hidden());
    let scene = scene_of(&file);
    let meshes = scene.nodes.iter().filter(|node| node.mesh.is_some()).map(|node| (&*node.name, node.is_hidden));
    assert_eq!(Vec::from_iter(meshes), [("mast", false), ("hull", true), ("fine", false), ("coarse", true)]);
    assert!(scene.nodes[scene.clips[0].tracks[0].node].is_hidden);
    assert!(saved.left_out.contains(&"LOD groups"));
}

/// Cameras and lights that share a node, look along other axes, and have values that glTF forbids.
fn odd_optics() -> SceneData {
    let flat = Projection::Orthographic { half_width: 0.0, half_height: 1.0 };
    let spot = Light { kind: LightKind::Spot, inner_angle: 3.0, outer_angle: 2.0, ..Light::default() };
    SceneData {
        nodes: vec![Node::default()],
        cameras: vec![
            Camera { near: 0.0, ..Camera::default() },
            Camera { projection: flat, forward: [1.0, 0.0, 0.0], up: [0.0, 0.0, 1.0], ..Camera::default() },
            Camera { near: 2.0, far: 1.0, ..Camera::default() },
        ],
        lights: vec![Light { color: [4.0, 2.0, -1.0], ..Light::default() }, Light { forward: [0.0, 0.0, 1.0], ..spot }],
        ..Default::default()
    }
}

#[test]
fn cameras_and_lights_point_where_they_did() {
    let scene = scene_of(&saved(odd_optics()).0);
    let turned = |node: usize, axis: Vec3| (Quat::from_array(scene.nodes[node].transform.rotation) * axis).to_array();
    assert_eq!((scene.cameras.len(), scene.lights[0].color, scene.lights[0].intensity), (3, [1.0, 0.5, 0.0], 4.0));
    assert_near(turned(scene.cameras[1].node, Vec3::NEG_Z), [1.0, 0.0, 0.0], 1e-6);
    assert_near(turned(scene.cameras[1].node, Vec3::Y), [0.0, 0.0, 1.0], 1e-6);
    assert_near(turned(scene.lights[1].node, Vec3::NEG_Z), [0.0, 0.0, 1.0], 1e-6);
}

/// A clip for each thing that glTF forbids of keys.
fn odd_clips() -> SceneData {
    use Interpolation::*;
    let clip = |duration, motion, interpolation, times: &[f32], values: &[f32]| {
        let tracks = vec![Track { node: 0, motion, interpolation, times: times.into(), values: values.into() }];
        ClipData { duration, tracks, ..Default::default() }
    };
    let along_x = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|&x| [x, 0.0, 0.0]));
    let slide = |duration, how, times, values| clip(duration, Motion::Translation, how, times, &along_x(values));
    let clips = vec![
        slide(2.0, Linear, &[0.0, 0.0, 1.0, 1.0, 2.0], &[9.0, 0.0, 1.0, 5.0, 6.0]),
        slide(2.0, Cubic, &[0.5, 1.0], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        slide(1.0, Cubic, &[-2.0, -1.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        slide(0.0, Cubic, &[0.0], &[1.0, 2.0, 3.0]),
        clip(1.0, Motion::Rotation, Linear, &[0.0, 1.0], &[0.0, 0.0, 0.0, 3.0, 0.0, 0.5, 0.0, 0.5]),
        ClipData { duration: 3.0, ..Default::default() },
    ];
    SceneData { clips, ..scene_of(&File::triangle().glb()) }
}

#[test]
fn clips_keep_their_movement_and_their_length() {
    let (file, saved) = saved(odd_clips());
    assert_eq!(saved.left_out, ["keys before time 0"]);
    let (before, after) = (odd_clips().clips, scene_of(&file).clips);
    assert!(after.iter().map(|clip| clip.duration).eq(before.iter().map(|clip| clip.duration)));
    for (old, new) in before.iter().zip(&after).flat_map(|(old, new)| old.tracks.iter().zip(&new.tracks)) {
        for time in (0..20).map(|step| f64::from(step) / 8.0) {
            let [old, new] = [old, new].map(|track| {
                let mut value = [0.0; 4];
                track.sample(time, &mut value[..track.width()]);
                value.map(|x| x as f32)
            });
            assert_near(new, old, 1e-5);
        }
    }
}

/// A skin whose joints have two roots, and one of which comes twice.
fn odd_skin() -> SceneData {
    let mut file = File::triangle();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", UNSIGNED_BYTE, &[[0u8, 1, 2, 1]; 3]);
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats("VEC4", &[[0.25; 4]; 3]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"translation": [4, 0, 0]}, {"translation": [0, 4, 0]}]);
    (file.json["skins"], file.json["scenes"]) = (json!([{"joints": [1, 2, 1]}]), json!([]));
    let mut scene = scene_of(&file.glb());
    scene.skins[0].joints.to_mut()[2] =
        Joint { node: 1, inverse_bind: Mat4::from_translation(Vec3::Z).to_cols_array() };
    scene
}

#[test]
fn a_joint_may_come_twice() {
    assert_eq!(cmf::load_bytes(&saved(odd_skin()).0, &Default::default()).unwrap().mesh.bounds().min, [2.0, 2.0, 0.25]);
}

/// 300 vertices, with a target that moves one and a target that moves all.
fn morphing() -> Vec<u8> {
    let mut file = File::triangle();
    let all = |value: fn(usize) -> [f32; 3]| Vec::from_iter((0..300).map(value));
    let positions = file.floats("VEC3", &all(|n| [n as f32, (n % 2) as f32, 0.0]));
    let one = file.floats("VEC3", &all(|n| [0.0, 0.0, if n == 77 { 2.0 } else { 0.0 }]));
    let normals = file.floats("VEC3", &all(|_| [0.0, 0.0, 1.0]));
    *file.primitive() = json!({
        "attributes": {"POSITION": positions, "NORMAL": normals},
        "targets": [{"POSITION": one}, {"POSITION": normals, "NORMAL": one}],
    });
    file.glb()
}

#[test]
fn a_target_is_sparse_where_that_is_smaller() {
    let file = as_glb_scene(Source::Bytes(&morphing()));
    let json = json_of(&file);
    let targets = &json["meshes"][0]["primitives"][0]["targets"];
    let accessor = |target: usize| &json["accessors"][targets[target]["POSITION"].as_u64().unwrap() as usize];
    assert_eq!((&accessor(0)["sparse"]["count"], &accessor(1)["sparse"]), (&json!(1), &Value::Null));
    assert_eq!(scene_of(&file).geometries, scene_of(&morphing()).geometries);
}

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| Format::of_path(path).is_some()).collect()
}

fn assert_valid(files: impl Iterator<Item = Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    validate(files.enumerate().map(|(number, file)| {
        let path = folder.path().join(format!("{number}.glb"));
        std::fs::write(&path, file).unwrap();
        path
    }));
}

#[test]
#[ignore = "needs Node.js, with gltf-validator in NODE_PATH"]
fn the_khronos_validator_finds_no_error() {
    let made = [half_hidden(), odd_optics(), odd_clips(), odd_skin()].map(|scene| saved(scene).0);
    let built = [furnished().glb(), with_extras(EXTRAS), repainted(), morphing()];
    let built = built.map(|file| as_glb_scene(Source::Bytes(&file)));
    let paths = [models_in(&cases().join("animated")), models_in(&exported(""))].concat();
    assert_valid(made.into_iter().chain(built).chain(paths.iter().map(|path| as_glb_scene(path.into()))));
}

fn characters() -> Vec<PathBuf> {
    models_in(&required_corpus().with_file_name("models").join("characters"))
}

#[test]
#[ignore = "needs CMF_CORPUS, and Node.js with gltf-validator in NODE_PATH"]
fn the_khronos_validator_finds_no_error_in_the_corpus() {
    let paths = [files_below(&required_corpus()), files_below(&required_corpus().with_file_name("models"))].concat();
    let is_scene = |path: &&PathBuf| {
        matches!(Format::of_path(path), Some(Format::Fbx | Format::Gltf | Format::Glb))
            && cmf::load_scene(path, &Default::default()).is_ok()
    };
    assert_valid(paths.iter().filter(is_scene).map(|path| as_glb_scene(path.into())));
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn real_characters_pose_as_their_sources_do() {
    let sum = |mesh: &Mesh| triangles(mesh).flatten().map(|corner| corner * corner).sum::<glam::DVec3>();
    for path in characters() {
        let (source, file) = (std::fs::read(&path).unwrap(), as_glb_scene((&path).into()));
        for clip in (0..scene_of(&file).clips.len()).step_by(5) {
            let [before, after] = [&source, &file].map(|own| sum(&posed(own, clip, 0.37)));
            assert!(after.abs_diff_eq(before, 1e-5 * before.length()), "clip {clip} of {path:?}");
        }
    }
}
