//! Changing a scene.

use cmf::scene::*;
use cmf::{Axis, Edits, ErrorKind, Format, LoadOptions, Normals};
use glam::{Quat, Vec3, Vec4};
use proptest::prelude::*;
use serde_json::json;

use super::support::*;
use crate::gltf::builder::File;
use crate::support::{assert_fails, assert_near, part_names};

fn with(edits: Edits) -> LoadOptions {
    LoadOptions { edits, ..LoadOptions::default() }
}

fn any_transform() -> impl Strategy<Value = Transform> {
    let scale = prop_oneof![Just(1.0f32), 0.5..2.0f32, -2.0..-0.5f32];
    (prop::array::uniform3(-3.0..3.0f32), prop::array::uniform4(-1.0..1.0f32), prop::array::uniform3(scale)).prop_map(
        |(translation, rotation, scale)| Transform {
            translation,
            rotation: Vec4::from(rotation).normalize_or(Vec4::W).into(),
            scale,
        },
    )
}

/// The ornate scene, with its rigid nodes anywhere and a clip that moves one of its roots.
fn any_scene() -> impl Strategy<Value = SceneData> {
    (prop::collection::vec(any_transform(), 8), any_transform()).prop_map(|(transforms, to)| {
        let mut scene = ornate();
        scene.nodes[3..].iter_mut().zip(transforms).for_each(|(node, transform)| node.transform = transform);
        let from = scene.nodes[3].transform;
        scene.clips[0].tracks.extend([
            track(3, Motion::Translation, &from.translation, &to.translation),
            track(3, Motion::Rotation, &from.rotation, &to.rotation),
            track(4, Motion::Scale, &[1.0, 2.0, 3.0], &[2.0, 1.0, 0.5]),
        ]);
        scene
    })
}

fn any_edits() -> impl Strategy<Value = Edits> {
    let only = prop::sample::subsequence(vec!["crate*", "UCX_*", "body", "far", "near"], 0..3);
    let exclude = prop::sample::subsequence(vec!["*.002", "room", "joint1"], 0..3);
    let scale = prop_oneof![Just(1.0), Just(100.0), Just(-0.3)];
    (only, exclude, scale, any::<[bool; 5]>()).prop_map(
        |(only, exclude, scale, [z, left_handed, flip_v, center, hide])| Edits {
            exclude: exclude.into_iter().chain((hide && only.is_empty()).then_some("near")).map(String::from).collect(),
            only: only.into_iter().map(String::from).collect(),
            scale,
            up: if z { Axis::Z } else { Axis::Y },
            left_handed,
            flip_v,
            center,
            ..Edits::default()
        },
    )
}

proptest! {
    #![proptest_config(crate::samples::seeded(60))]

    #[test]
    fn editing_and_baking_commute(scene in any_scene(), edits in any_edits(), time in 0.0..1.0) {
        let (source, tolerance) = (scene.to_bytes(None).unwrap(), 3e-4 * edits.scale.abs() as f32);
        let (edited, report) = converted(&source, &with(edits.clone()), &stored()).unwrap();
        let direct = cmf::load_bytes(&source, &with(edits.clone())).unwrap();
        assert_alike(&baked(&edited), &direct.mesh, tolerance);
        assert_eq!(baked(&edited).conventions(), direct.mesh.conventions());
        let offset = |source: &cmf::SourceInfo| source.offset.unwrap_or_default().map(|x| x as f32);
        assert_near(offset(&report.source), offset(&direct.source), tolerance);

        // The middle of a pose is another, so the scene's own offset stands in for centring.
        let pose = |edits| with(Edits { clip: Some("fold".into()), time, center: false, ..edits });
        let mut found = cmf::load_bytes(&edited, &pose(Edits::default())).unwrap().mesh;
        let moved = found.positions().corners().map(|corner| (Vec3::from(corner) + Vec3::from(offset(&report.source))).into());
        let (normals, parts, materials) = (found.normals().unwrap().clone(), found.parts().to_vec(), found.materials().to_vec());
        found = cmf::Mesh::new(cmf::Attribute::per_corner(Vec::from_iter(moved))).unwrap();
        let found = found.with_normals(normals).unwrap().with_parts(parts, materials).unwrap();
        assert_alike(&found, &cmf::load_bytes(&source, &pose(edits)).unwrap().mesh, tolerance);
    }
}

#[test]
fn other_axes_and_units_leave_no_stray_transform_and_turn_cameras_and_lights() {
    let edits = Edits { up: Axis::Z, left_handed: true, scale: 100.0, ..Edits::default() };
    let scene = data(&saved(&ornate(), &with(edits), &stored()));
    assert_eq!(scene.nodes[7].transform, Transform { translation: [100.0, 300.0, 200.0], ..Default::default() });
    assert_eq!(
        Vec::from_iter(scene.nodes.iter().filter(|node| node.is_mirrored).map(|node| &node.name)),
        ["crate.002"]
    );
    let (camera, light) = (&scene.cameras[0], &scene.lights[0]);
    assert_eq!((camera.forward, camera.up, camera.far), ([0.0, -1.0, 0.0], [0.0, 0.0, 1.0], 10_000.0));
    assert_eq!((light.forward, light.range, scene.nodes[10].level.unwrap().distance), (camera.forward, 800.0, 1000.0));
}

#[test]
fn collision_meshes_go_to_a_file_of_their_own() {
    let names = |edits| {
        Vec::from_iter(data(&saved(&ornate(), &with(edits), &stored())).nodes.into_iter().map(|node| node.name))
    };
    let pattern = |pattern: &str| vec![pattern.to_owned()];
    assert_eq!(names(Edits { only: pattern("UCX_*"), ..Edits::default() }), ["room", "UCX_crate"]);
    assert_eq!(names(Edits { only: pattern("body"), ..Edits::default() }), ["joint0", "joint1", "body"]);
    assert_eq!(names(Edits { only: pattern("room"), ..Edits::default() }), ["room", "Spawn"]);
    let rest = data(&saved(&ornate(), &with(Edits { exclude: pattern("UCX_*"), ..Edits::default() }), &stored()));
    assert_eq!((rest.nodes.len(), rest.cameras[0].node, rest.nodes[9].level.unwrap().group), (10, 6, 7));
    assert!(rest.properties.contains_key(&Owner::Node(6)));

    let source = ornate().to_bytes(None).unwrap();
    for (edits, phrase) in [
        (Edits { only: pattern("nothing"), ..Edits::default() }, "matches --only"),
        (Edits { exclude: pattern("*"), ..Edits::default() }, "--exclude leaves no"),
    ] {
        assert_fails(converted(&source, &with(edits.clone()), &stored()), ErrorKind::Options, &[phrase, "crate.001"]);
        assert_fails(cmf::load_bytes(&source, &with(edits)), ErrorKind::Options, &[phrase, "crate.001"]);
    }
}

#[test]
fn a_flat_format_can_exclude_parts() {
    let obj = b"v 0 0 0\nv 1 0 0\nv 0 1 0\no wall\nf 1 2 3\no UCX_wall\nf 1 2 3\n";
    let edits = Edits { exclude: vec!["UCX_*".into()], normals: Normals::AsStored, ..Edits::default() };
    assert_eq!(
        part_names(&cmf::load_bytes(obj, &LoadOptions { format: Some(Format::Obj), ..with(edits) }).unwrap().mesh),
        ["wall"]
    );
}

#[test]
fn a_sheared_matrix_becomes_two_plain_nodes() {
    let mut file = File::triangle();
    file.json["nodes"] =
        json!([{"name": "lean", "mesh": 0, "matrix": [1, 0, 0, 0, 0.7, 1, 0, 0, 0, 0.2, -2, 0, 5, 6, 7, 1]}]);
    let (scene, _) = converted(&file.glb(), &LoadOptions::default(), &stored()).unwrap();
    assert_alike(&baked(&scene), &file.mesh(), 1e-5);
    assert_eq!(
        Vec::from_iter(data(&scene).nodes.iter().map(|node| (&node.name[..], node.is_mirrored))),
        [("", true), ("lean", true)]
    );
}

#[test]
fn a_scene_at_survey_coordinates_needs_centring_and_then_keeps_its_places() {
    let mut file = File::triangle();
    let at = |name: &str, x: f64| json!({"name": name, "mesh": 0, "translation": [500_000.01 + x, 0, 4_000_000.1]});
    file.json["nodes"] = json!([{"name": "site", "children": [1, 2], "rotation": Quat::IDENTITY.to_array()}, at("a", 0.0), at("b", 10.003)]);
    assert_fails(
        converted(&file.glb(), &LoadOptions::default(), &stored()),
        ErrorKind::Options,
        &["\"a\"", "--center"],
    );

    let (scene, report) = converted(&file.glb(), &with(Edits { center: true, ..Edits::default() }), &stored()).unwrap();
    let places = Vec::from_iter(data(&scene).nodes.iter().map(|node| node.transform.translation));
    assert_near::<9>(places.concat().try_into().unwrap(), [0.0, 0.0, 0.0, -5.5015, -0.5, 0.0, 4.5015, -0.5, 0.0], 1e-5);
    assert!((report.source.offset.unwrap()[2] - 4_000_000.1).abs() < 1e-6);
}
