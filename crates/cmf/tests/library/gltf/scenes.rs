//! Reading glTF as a scene: nodes, properties, cameras and lights.

use cmf::ErrorKind::Invalid;
use cmf::scene::PropertyValue::{self, *};
use cmf::scene::{Camera, Light, LightKind, Owner, Projection, SceneData};
use cmf::{Loss, Source};
use serde_json::json;

use super::builder::File;
use crate::support::assert_fails;

pub fn scene_of(file: &[u8]) -> SceneData {
    cmf::load_scene(Source::Bytes(file), &Default::default()).unwrap().scene
}

fn properties(scene: &SceneData, owner: Owner) -> Vec<(&str, PropertyValue<'static>)> {
    scene.properties.get(&owner).into_iter().flatten().map(|own| (&*own.name, own.value.clone())).collect()
}

/// A node whose extras are spelled as `text`.
pub fn with_extras(text: &str) -> Vec<u8> {
    let mut file = File::triangle();
    file.json["nodes"][0]["extras"] = "~".into();
    file.spelled(text)
}

pub const EXTRAS: &str = r#"{"z": 9007199254740993, "a" : [1.0, {"b\"": null}, []], "é\u00e9": "x\n}", "m": true}"#;

/// A scene with properties on everything that can have them, two cameras and two lights.
pub fn furnished() -> File {
    let mut file = File::triangle();
    let light = |light: usize| json!({"KHR_lights_punctual": {"light": light}});
    file.json["nodes"] = json!([
        {"name": "room", "mesh": 0, "children": [1, 2], "extras": {"floor": 2}, "scale": [1, -2, 3]},
        {"name": "eye", "camera": 1, "extensions": light(1), "translation": [0, 0.1, 0], "rotation": [0, 1, 0, 0]},
        {"name": "map", "camera": 0, "extensions": light(0)},
    ]);
    file.json["scenes"][0]["extras"] = json!({"gravity": -9.5});
    file.json["meshes"][0]["name"] = "tile".into();
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["wide", "tall"], "solid": false});
    file.json["meshes"][0]["weights"] = json!([0, 0.5]);
    file.primitive()["targets"] = json!([{"POSITION": 0}, {}]);
    file.primitive()["material"] = 0.into();
    file.json["materials"] = json!([{"name": "stone", "extras": {"sound": "thud", "normalPath": "gone.png"}}]);
    file.json["cameras"] = json!([
        {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 3, "znear": 0, "zfar": 50}},
        {"name": "lens", "type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}},
    ]);
    let torch = json!({"name": "torch", "type": "spot", "color": [1, 0.5, 0], "intensity": 40, "range": 8, "spot": {"innerConeAngle": 0.25}});
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "directional"}, torch]}});
    file.json["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    file
}

#[test]
fn extras_keep_their_order_their_nesting_and_their_whole_numbers() {
    let read = |text: &str, expected: &[(&str, PropertyValue)]| {
        assert_eq!(properties(&scene_of(&with_extras(text)), Owner::Node(0)), expected, "{text}");
    };
    let nested = [("a", List(4)), ("", Number(1.0)), ("", Group(1)), ("b\"", Null), ("", List(0))];
    let rest = [("éé", Text("x\n}".into())), ("m", Flag(true))];
    read(EXTRAS, &[&[("z", Integer(9007199254740993))][..], &nested, &rest].concat());
    read("[7]", &[("", List(1)), ("", Integer(7))]);
    read(r#""\ud800""#, &[("", Text("\\ud800".into()))]);
    read("1e999", &[("", Text("1e999".into()))]);
    read("{ }", &[]);

    let deep = scene_of(&with_extras(&("[".repeat(100_000) + &"]".repeat(100_000))));
    assert_eq!(deep.properties[&Owner::Node(0)][0].value, List(99_999));
}

#[test]
fn all_that_a_scene_holds_is_read_and_baking_reports_it() {
    let loaded = furnished().load_scene().unwrap();
    let scene = &loaded.scene;
    assert_eq!(loaded.source.losses, []);
    assert_eq!(properties(scene, Owner::Scene), [("gravity", Number(-9.5))]);
    assert_eq!(properties(scene, Owner::Node(0)), [("floor", Integer(2))]);
    assert_eq!(properties(scene, Owner::Mesh(0)), [("solid", Flag(false))]);
    assert_eq!(properties(scene, Owner::Material(0)), [("sound", Text("thud".into()))]);
    let targets = Vec::from_iter(scene.geometries[0].targets.iter().map(|own| (&*own.name, own.deltas.len())));
    assert_eq!((&scene.meshes[0].name[..], targets), ("tile", vec![("wide", 2), ("tall", 0)]));
    assert_eq!((&*scene.nodes[0].weights, scene.nodes[0].transform.scale), (&[0.0, 0.5][..], [1.0, -2.0, 3.0]));

    let projection = Projection::Perspective { vertical_angle: 0.5, aspect: 0.0 };
    let lens = Camera { name: "lens".into(), node: 1, projection, near: 0.25, ..Camera::default() };
    let projection = Projection::Orthographic { half_width: 4.0, half_height: 3.0 };
    assert_eq!(scene.cameras, [lens, Camera { node: 2, projection, near: 0.0, far: 50.0, ..Camera::default() }]);
    let spot = Light { name: "torch".into(), node: 1, kind: LightKind::Spot, inner_angle: 0.25, ..Light::default() };
    let torch = Light { color: [1.0, 0.5, 0.0], intensity: 40.0, range: 8.0, ..spot };
    assert_eq!(scene.lights, [torch, Light { node: 2, kind: LightKind::Sun, ..Light::default() }]);

    let baked = furnished().load().unwrap().source.losses;
    assert!([Loss::MorphTargets, Loss::Cameras, Loss::Lights, Loss::Properties].iter().all(|own| baked.contains(own)));
}

#[test]
fn extras_with_no_place_in_a_scene_are_reported() {
    let owners = [
        ("/asset", "the file"),
        ("/meshes/0/primitives/0", "primitives"),
        ("/accessors/0", "buffers"),
        ("/cameras/1", "cameras"),
        ("/extensions/KHR_lights_punctual/lights/0", "lights"),
    ];
    for (pointer, owner) in owners {
        let mut file = furnished();
        file.json.pointer_mut(pointer).unwrap()["extras"] = json!({"a": 1});
        let source = file.load_scene().unwrap().source;
        assert_eq!(source.left_out, [format!("custom properties of {owner}")]);
        assert!(!source.losses[0].is_kept_by_scenes());
    }
}

#[test]
fn a_scene_has_its_own_nodes_and_those_that_its_skins_need() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([
        {"name": "body", "mesh": 0, "skin": 0},
        {"name": "stray", "mesh": 0},
        {"name": "rig", "mesh": 0, "children": [3, 4]},
        {"name": "bone"},
        {"name": "spare"},
    ]);
    file.json["skins"] = json!([{"name": "skeleton", "joints": [3]}]);
    let cmf::LoadedScene { scene, source, .. } = file.load_scene().unwrap();
    let nodes = Vec::from_iter(scene.nodes.iter().map(|node| (&*node.name, node.parent, node.mesh)));
    assert_eq!(nodes, [("body", None, Some(0)), ("rig", None, None), ("bone", Some(1), None)]);
    assert_eq!((&*scene.skins[0].name, scene.skins[0].joints[0].node), ("skeleton", 2));
    assert_eq!(source.left_out, ["nodes outside the scene"]);
}

#[test]
fn a_faulty_node_is_named() {
    let faults = [
        (r#""children": [1]"#, "has two parents or is in a cycle"),
        (r#""children": [9]"#, "node 9 does not exist"),
        (r#""mesh": 9"#, "mesh 9 does not exist"),
        (r#""mesh": 0, "skin": 9"#, "skin 9 does not exist"),
        (r#""camera": 9"#, "camera 9 does not exist"),
        (r#""scale": [1, 1e300, 1]"#, "past the range of 32-bit floats"),
        (r#""scale": [1, 1e999, 1]"#, "number out of range"),
        (r#""translation": [0, NaN, 0]"#, "not valid glTF"),
        (r#""rotation": [null, 0, 0, 1]"#, "null"),
    ];
    for (fault, phrase) in faults {
        let mut file = File::triangle();
        file.json["nodes"] = json!([{"name": "wall", "mesh": 0, "children": [1]}, "~", {"name": "roof"}]);
        let glb = file.spelled(&format!(r#"{{{fault}, "name": "door"}}"#));
        assert_fails(
            cmf::load_scene(Source::Bytes(&glb), &Default::default()),
            Invalid,
            &["node 1 (\"door\")", phrase],
        );
    }
    let mut file = File::triangle();
    let attributes = json!({"ROTATION": file.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], [f32::NAN; 4]])});
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    assert_fails(file.load_scene(), Invalid, &["node 0: the transform of instance 1 is not finite"]);
}
