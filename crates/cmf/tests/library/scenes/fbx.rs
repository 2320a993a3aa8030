//! Whole FBX scenes, from small text files.

use cmf::ErrorKind::Invalid;
use cmf::scene::{Interpolation, LightKind, Motion, Owner, Projection, PropertyValue::*, SceneData, Transform};
use cmf::{Edits, LoadOptions, LoadedScene, Mesh, Source};
use glam::{Mat4, Vec3};

use super::support::{assert_alike, baked, converted, property, stored};
use crate::fbx::{TRIANGLE, array, extended, file};
use crate::support::{assert_fails, assert_near, exported, required_corpus};

const TICKS: f64 = 46_186_158_000.0;
const STEP: u32 = 2;
const LINEAR: u32 = 4;

/// A file whose node 2, "Thing", draws geometry 1.
struct Fbx(String);

fn vector(name: &str, numbers: &str) -> String {
    format!("P: \"{name}\", \"Vector3D\", \"Vector\", \"\",{numbers}\n")
}

fn number(name: &str, number: f64) -> String {
    format!("P: \"{name}\", \"double\", \"Number\", \"\",{number}\n")
}

impl Fbx {
    fn new(properties: &str) -> Self {
        Self(file(TRIANGLE, "0,1,-3", "", properties))
    }

    fn in_centimetres(self) -> Self {
        Self(self.0.replace("\"Number\", \"\",100\n    }\n}\nObjects", "\"Number\", \"\",1\n    }\n}\nObjects"))
    }

    fn with(self, objects: &str, links: &[String]) -> Self {
        Self(extended(self.0, objects, &Vec::from_iter(links.iter().map(String::as_str))))
    }

    fn object(self, class: &str, id: u32, name: &str, kind: &str, properties: &str, owner: u32) -> Self {
        let object =
            format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\nProperties70: {{\n{properties}}}\n}}\n");
        self.with(&object, &[format!("\"OO\",{id},{owner}")])
    }

    /// One more node that draws the triangle.
    fn instance(self, id: u32, name: &str, properties: &str, parent: u32) -> Self {
        self.object("Model", id, name, "Mesh", properties, parent).with("", &[format!("\"OO\",1,{id}")])
    }

    fn attached(self, id: u32, kind: &str, properties: &str) -> Self {
        self.object("Model", id, kind, kind, "", 0).object("NodeAttribute", id + 100, "", kind, properties, id)
    }

    fn take(self, [start, stop]: [f64; 2]) -> Self {
        let time =
            |name, seconds: f64| format!("P: \"{name}\", \"KTime\", \"Time\", \"\",{}\n", (seconds * TICKS) as i64);
        let times = time("LocalStart", start) + &time("LocalStop", stop);
        let stack = format!("AnimationStack: 900, \"AnimStack::Go\", \"\" {{\nProperties70: {{\n{times}}}\n}}\n");
        self.with(&stack, &[]).object("AnimationLayer", 901, "", "", "", 900)
    }

    /// Keys for one number of a property, whose others are `others`.
    fn keyed(self, owner: u32, (name, lane, others): (&str, &str, f64), how: u32, keys: &[(f64, f64)]) -> Self {
        let id = 1000 + self.0.len() as u32;
        let defaults = ["d|X", "d|Y", "d|Z"].map(|lane| number(lane, others)).concat();
        let list = |of: fn(&(f64, f64)) -> String| array(&Vec::from_iter(keys.iter().map(of)).join(","));
        let curve = format!(
            "AnimationCurve: {}, \"AnimCurve::\", \"\" {{\nKeyTime: {}\nKeyValueFloat: {}\nKeyAttrFlags: {}\n\
             KeyAttrDataFloat: {}\nKeyAttrRefCount: {}\n}}\n",
            id + 1,
            list(|key| ((key.0 * TICKS) as i64).to_string()),
            list(|key| key.1.to_string()),
            array(&how.to_string()),
            array("0,0,0,0"),
            array(&keys.len().to_string()),
        );
        let links = [format!("\"OP\",{id},{owner},\"{name}\""), format!("\"OP\",{},{id},\"d|{lane}\"", id + 1)];
        self.object("AnimationCurveNode", id, "", "", &defaults, 901).with(&curve, &links)
    }

    fn load(&self) -> cmf::Result<LoadedScene> {
        cmf::load_scene(Source::Bytes(self.0.as_bytes()), &LoadOptions::default())
    }

    fn scene(&self) -> SceneData {
        self.load().unwrap().scene
    }

    fn posed(&self, time: f64) -> Mesh {
        cmf::load_bytes(self.0.as_bytes(), &at("0", time)).unwrap().mesh
    }
}

fn at(clip: &str, time: f64) -> LoadOptions {
    LoadOptions { edits: Edits { clip: Some(clip.into()), time, ..Edits::default() }, ..LoadOptions::default() }
}

fn names(scene: &SceneData) -> Vec<&str> {
    scene.nodes.iter().map(|node| &*node.name).collect()
}

#[test]
fn a_door_in_centimetres_is_one_node_at_its_hinge() {
    let hinge = vector("RotationPivot", "2,0,0") + &vector("ScalingPivot", "2,0,0");
    let door = Fbx::new(&(hinge + &vector("Lcl Translation", "0,100,0"))).in_centimetres();
    let scene = door.scene();
    assert_eq!(names(&scene), ["Thing"]);
    assert_eq!(scene.nodes[0].transform, Transform { translation: [0.02, 1.0, 0.0], ..Transform::default() });

    let swung = door.take([0.0, 1.0]).keyed(2, ("Lcl Rotation", "Y", 0.0), LINEAR, &[(0.0, 0.0), (1.0, 90.0)]);
    assert!(swung.scene().clips[0].tracks.iter().map(|track| track.motion).eq([Motion::Rotation]));
    assert_near(swung.posed(1.0).positions().at(0), [0.02, 1.0, 0.02], 1e-7);
}

#[test]
fn instances_with_different_pivots_and_a_mirror_share_their_mesh() {
    let fbx = Fbx::new(&vector("RotationPivot", "1,1,0")).instance(3, "Twin", &vector("GeometricScaling", "-1,1,1"), 2);
    let scene = fbx.scene();
    assert_eq!((names(&scene), scene.geometries.len()), (vec!["Thing", "Thing", "Twin", "Twin"], 1));
    assert_eq!(scene.nodes[0].transform.translation, [1.0, 1.0, 0.0]);
    let mesh = baked(&converted(fbx.0.as_bytes(), &LoadOptions::default(), &stored()).unwrap().0);
    assert_eq!((mesh.bounds().min, mesh.bounds().max), ([-2.0, 0.0, 0.0], [2.0, 3.0, 0.0]));
    assert_alike(&mesh, &baked(fbx.0.as_bytes()), 1e-6);
}

#[test]
fn blenders_hundredfold_scale_and_quarter_turn_are_undone() {
    let scene = cmf::load_scene(&exported("posed.fbx"), &LoadOptions::default()).unwrap().scene;
    let arm = scene.nodes.iter().find(|node| node.name == "Arm").unwrap();
    assert_near(arm.transform.matrix(), Mat4::from_translation(Vec3::new(1.0, 2.0, 0.0)).to_cols_array(), 1e-6);
    assert_eq!(scene.geometries[0].targets[0].name, "Grown");
}

/// "Hand" is turned, and passes over the scale of "Thing".
fn arm(scale: &str) -> Fbx {
    let hand = number("InheritType", 2.0) + &vector("Lcl Translation", "1,0,0") + &vector("Lcl Rotation", "0,0,90");
    Fbx::new(&vector("Lcl Scaling", scale)).instance(3, "Hand", &hand, 2)
}

fn stretching() -> Fbx {
    arm("1,1,1").take([0.0, 1.0]).keyed(2, ("Lcl Scaling", "X", 1.0), LINEAR, &[(0.0, 1.0), (1.0, 5.0)])
}

#[test]
fn a_scale_that_is_not_inherited_needs_a_node_only_if_it_is_uneven() {
    for (scale, nodes) in [("4,4,4", 2), ("4,1,1", 3), ("4,0,1", 3)] {
        assert_eq!(arm(scale).scene().nodes.len(), nodes);
        assert_near(baked(arm(scale).0.as_bytes()).positions().at(5), [1.0, 0.0, 0.0], 1e-6);
    }
    assert_near(stretching().posed(0.51).positions().at(5), [0.04, 0.0, 0.0], 2e-3);
}

#[test]
fn clips_from_another_file_bring_their_pose_and_the_nodes_that_they_need() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("stretching.fbx");
    let waving = arm("1,1,1").take([0.0, 1.0]).keyed(2, ("Lcl Rotation", "Z", 0.0), LINEAR, &[(0.0, 0.0), (1.0, 9.0)]);
    let straight = Fbx::new("").instance(3, "Hand", "", 2);
    for (model, clip) in [(straight, stretching()), (arm("4,1,1"), waving)] {
        std::fs::write(&path, &clip.0).unwrap();
        let mut options = at("Go", 0.5);
        options.edits.add_clips.push(path.clone());
        assert_alike(&cmf::load_bytes(model.0.as_bytes(), &options).unwrap().mesh, &clip.posed(0.5), 1e-5);
    }
}

#[test]
fn a_take_starts_at_zero_keeps_its_steps_and_follows_whole_turns() {
    let fbx = Fbx::new("")
        .take([10.0, 14.0])
        .keyed(2, ("Lcl Translation", "Z", 0.0), STEP, &[(10.0, 0.0), (11.0, 7.0)])
        .keyed(2, ("Lcl Rotation", "Z", 0.0), LINEAR, &[(10.0, 0.0), (12.0, 720.0)])
        .keyed(2, ("Lcl Scaling", "X", 1.0), LINEAR, &[(10.0, 1.0), (12.0, 1.0)])
        .keyed(2, ("Visibility", "X", 1.0), STEP, &[(10.0, 1.0), (12.0, 0.0)]);
    let LoadedScene { scene, source, .. } = fbx.load().unwrap();
    let (clip, steps) = (&scene.clips[0], &scene.clips[0].tracks[0]);
    assert_eq!((&clip.name[..], clip.duration, clip.tracks.len()), ("Go", 4.0, 2));
    assert_eq!((steps.interpolation, &steps.times[..]), (Interpolation::Step, &[0.0, 1.0][..]));
    assert_near(fbx.posed(0.25).positions().at(1), [0.0, 2.0, 0.0], 1e-3);
    assert_near(fbx.posed(1.5).positions().at(1), [-2.0, 0.0, 7.0], 1e-3);
    assert_eq!(source.left_out, ["animated visibility"]);
}

#[test]
fn takes_that_claim_too_much_or_hold_no_numbers_are_errors() {
    let spin = |stop, to| {
        Fbx::new("").take([0.0, stop]).keyed(2, ("Lcl Rotation", "Z", 0.0), LINEAR, &[(0.0, 0.0), (stop, to)])
    };
    assert_fails(spin(36_000.0, 9.0).load(), Invalid, &["take \"Go\"", "10.0 hours from 2 keys"]);
    assert_fails(spin(1.0, f64::INFINITY).load(), Invalid, &["take \"Go\"", "node \"Thing\"", "not a number"]);
    assert_eq!(spin(600.0, 9.0).scene().clips[0].duration, 600.0);
}

#[test]
fn a_file_with_no_mesh_keeps_its_takes_but_not_an_empty_one() {
    let bare = || Fbx(Fbx::new("").0.replace("C: \"OO\",1,2", "")).take([0.0, 1.0]);
    assert_eq!(bare().scene().clips.len(), 0);
    let scene = bare().keyed(2, ("Lcl Translation", "X", 0.0), LINEAR, &[(0.0, 0.0), (1.0, 2.0)]).scene();
    assert_eq!((scene.meshes.len(), &scene.clips[0].tracks[0].times[..]), (0, &[0.0, 1.0][..]));
}

#[test]
fn in_between_shapes_are_targets_that_share_their_slider() {
    let shape = |id, offset| {
        format!(
            "Geometry: {id}, \"Geometry::Lift\", \"Shape\" {{\nIndexes: {}\nVertices: {}\n}}\n",
            array("0"),
            array(offset)
        )
    };
    let channel = format!(
        "Deformer: 5, \"SubDeformer::face.Lift\", \"BlendShapeChannel\" {{\nFullWeights: {}\n}}\n",
        array("50,100")
    );
    let fbx = Fbx::new("")
        .object("Deformer", 6, "", "BlendShape", "", 1)
        .with(
            &(shape(3, "0,0,8") + &shape(4, "-4,0,0") + &channel),
            &["3,5", "4,5", "5,6"].map(|ends| format!("\"OO\",{ends}")),
        )
        .take([0.0, 1.0])
        .keyed(5, ("DeformPercent", "X", 0.0), LINEAR, &[(0.0, 0.0), (1.0, 100.0)]);
    assert!(fbx.scene().geometries[0].targets.iter().map(|target| &target.name).eq(["Lift@50", "Lift"]));
    for (time, expected) in [(0.25, [0.0, 0.0, 4.0]), (0.5, [0.0, 0.0, 8.0]), (0.75, [-2.0, 0.0, 4.0])] {
        assert_near(fbx.posed(time).positions().at(0), expected, 1e-5);
    }
}

#[test]
fn several_skins_become_one_and_dual_quaternions_are_reported() {
    let skinned = |fbx: Fbx, id: u32, vertices, lift| {
        let identity = array("1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1");
        let objects = format!(
            "Deformer: 1{id}, \"Deformer::Skin{id}\", \"Skin\" {{\nSkinningType: \"DualQuaternion\"\n}}\n\
             Deformer: 2{id}, \"SubDeformer::\", \"Cluster\" {{\nIndexes: {}\nWeights: {}\n\
             Transform: {identity}\nTransformLink: {identity}\n}}\n",
            array(vertices),
            array("1,1"),
        );
        let links = [format!("\"OO\",1{id},1"), format!("\"OO\",2{id},1{id}"), format!("\"OO\",{id},2{id}")];
        let bone = vector("Lcl Translation", lift) + &vector("RotationPivot", "5,5,5");
        fbx.object("Model", id, "", "LimbNode", &bone, 0).with(&objects, &links)
    };
    // Later connections come first in the file.
    let fbx = skinned(skinned(Fbx::new("").in_centimetres(), 4, "1,2", "0,0,200"), 3, "0,1", "0,0,100");
    let LoadedScene { scene, mut source, .. } = fbx.load().unwrap();
    source.left_out.sort_unstable();
    assert_eq!((&*scene.skins[0].name, scene.skins[0].joints.len()), ("Skin3", 2));
    assert_eq!(source.left_out, ["dual-quaternion skinning", "further skins on the same vertices"]);
    let mesh = baked(fbx.0.as_bytes());
    assert_near([0, 1, 2].map(|corner| mesh.positions().at(corner)[2]), [1.0, 1.0, 2.0], 1e-6);
    let linear = baked(&converted(fbx.0.as_bytes(), &LoadOptions::default(), &stored()).unwrap().0);
    assert_near(linear.bounds().min, [0.0, 0.0, 1.0], 1e-6);
    assert_near(linear.bounds().max, [0.02, 0.03, 2.0], 1e-6);
}

#[test]
fn user_properties_keep_their_kinds() {
    let users = r#"P: "a", "Bool", "", "A+U",1
        P: "b", "Enum", "", "A+U",1, "wood~iron"
        P: "c", "Vector", "", "A+U",1,2,3
        P: "currentUVSet", "KString", "", "U", "map1"
        P: "UDP3DSMAX", "KString", "", "U", "hp = 30&cr;&lf;solid&cr;&lf;team = red"
        "#;
    let scene =
        Fbx::new(users).object("Material", 3, "Oak", "", "P: \"grip\", \"double\", \"Number\", \"U\",0.5\n", 2).scene();
    let expected = [
        ("hp", Integer(30)),
        ("solid", Flag(true)),
        ("team", Text("red".into())),
        ("a", Flag(true)),
        ("b", Text("iron".into())),
        ("c", List(3)),
        ("", Number(1.0)),
        ("", Number(2.0)),
        ("", Number(3.0)),
    ];
    assert_eq!(scene.properties[&Owner::Node(0)], expected.map(|(name, value)| property(name, value)));
    assert_eq!(scene.properties[&Owner::Material(0)], [property("grip", Number(0.5))]);
}

#[test]
fn cameras_and_lights_have_gltfs_units_and_axes() {
    let lens =
        [("NearPlane", 10.0), ("FarPlane", 5000.0), ("FieldOfView", 90.0), ("AspectWidth", 2.0), ("AspectHeight", 1.0)];
    let spot = [("LightType", 2.0), ("Intensity", 1000.0), ("InnerAngle", 30.0), ("OuterAngle", 90.0)];
    let [lens, spot] =
        [&lens[..], &spot].map(|all| String::from_iter(all.iter().map(|&(name, own)| number(name, own))));
    let fbx = Fbx::new("").in_centimetres().attached(3, "Camera", &lens).attached(4, "Light", &spot);
    let LoadedScene { scene, source, .. } = fbx.attached(5, "Light", &number("LightType", 3.0)).load().unwrap();
    let ([camera], [light]) = (&scene.cameras[..], &scene.lights[..]) else { panic!("{scene:?}") };
    let looks =
        |node: usize| Mat4::from_cols_array(&scene.nodes[node].transform.matrix()).transform_vector3(Vec3::NEG_Z);
    assert_near(looks(camera.node).into(), [1.0, 0.0, 0.0], 1e-6);
    assert_near(looks(light.node).into(), [0.0, -1.0, 0.0], 1e-6);
    assert_eq!(camera.projection, Projection::Perspective { vertical_angle: 90f32.to_radians(), aspect: 2.0 });
    assert_eq!((camera.near, camera.far, light.kind), (0.1, 50.0, LightKind::Spot));
    assert_near(
        [light.intensity, light.inner_angle.to_degrees(), light.outer_angle.to_degrees()],
        [543.514, 15.0, 45.0],
        1e-3,
    );
    assert_eq!(source.left_out, ["area and volume lights"]);
}

#[test]
fn lod_groups_keep_their_thresholds() {
    let group = |relative| {
        let threshold = "P: \"Thresholds|Level0\", \"Distance\", \"\", \"\",50, \"cm\"\n";
        let fbx = Fbx::new("").attached(3, "LodGroup", &(number("ThresholdsUsedAsPercentage", relative) + threshold));
        let scene = fbx.instance(4, "Far", "", 3).instance(5, "Near", "", 3).scene();
        let level = scene.nodes.iter().filter_map(|node| node.level).find(|level| level.number == 1).unwrap();
        assert_eq!(scene.nodes[level.group].name, "LodGroup");
        (level.distance, scene.properties.get(&Owner::Node(level.group)).map(|all| all[2].value.clone()))
    };
    assert_eq!([group(0.0), group(1.0)], [(0.5, None), (0.0, Some(Number(50.0)))]);
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn a_character_takes_the_joints_of_clips_in_other_files() {
    let folder = required_corpus().with_file_name("models/characters/pab");
    let joints = |file: &str, options: &LoadOptions| {
        let (scene, mut worlds) = (cmf::load_scene(&folder.join(file), options).unwrap().scene, Vec::<Mat4>::new());
        for node in &scene.nodes {
            let above = node.parent.map_or(Mat4::IDENTITY, |parent| worlds[parent]);
            worlds.push(above * Mat4::from_cols_array(&node.transform.matrix()));
        }
        let world = |name: &str| worlds[names(&scene).iter().position(|&own| own == name).unwrap()].to_cols_array();
        ["Head", "RightHand", "RightFoot"].map(world)
    };
    for (file, clip) in [("pab_walk.fbx", "walk"), ("pab_run.fbx", "run")] {
        let mut added = at(clip, 0.3);
        added.edits.add_clips.push(folder.join(file));
        for (found, expected) in joints("pab_arnaud.fbx", &added).into_iter().zip(joints(file, &at(clip, 0.3))) {
            assert_near(found, expected, 1e-4);
        }
    }
}
