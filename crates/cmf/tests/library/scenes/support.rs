//! Scenes made to order.

use std::sync::Arc;

use cmf::scene::*;
use cmf::{
    Attribute, GpuMesh, Grid, Image, Layout, LoadOptions, Material, Mesh, Quantization, SaveOptions, Scene, Semantic,
    Source, Target as Output, VertexFormat, VertexLayout,
};
use glam::{Mat4, Quat, Vec3};

pub fn stored() -> SaveOptions {
    SaveOptions { layout: Some(Layout::V3), ..SaveOptions::default() }
}

pub fn packed() -> SaveOptions {
    SaveOptions { quantize: Some(Quantization::default()), compress: true, ..stored() }
}

pub fn open(file: &[u8]) -> cmf::Result<Scene<'_>> {
    Scene::open(file, &Default::default())
}

pub fn data(file: &[u8]) -> SceneData {
    open(file).unwrap().to_data().unwrap()
}

pub fn saved(scene: &SceneData, load: &LoadOptions, save: &SaveOptions) -> Vec<u8> {
    let mut file = Vec::new();
    cmf::save_scene(scene.clone(), Output::Writer(&mut file), load, save).unwrap();
    file
}

pub fn converted(source: &[u8], load: &LoadOptions, save: &SaveOptions) -> cmf::Result<(Vec<u8>, cmf::Converted)> {
    let mut file = Vec::new();
    cmf::convert(Source::Bytes(source), Output::Writer(&mut file), load, save).map(|converted| (file, converted))
}

pub fn baked(file: &[u8]) -> Mesh {
    cmf::load_bytes(file, &LoadOptions::default()).unwrap().mesh
}

pub fn geometry(corners: Vec<[f32; 3]>) -> GeometryData {
    let mesh = cmf::edit(Mesh::new(Attribute::per_corner(corners)).unwrap(), &Default::default(), 1).unwrap();
    cmf::geometry(&mesh, 1).unwrap()
}

/// A tetrahedron that faces out, and that no mirror or turn leaves as it is.
pub fn wedge(size: f32) -> GeometryData {
    let [o, x, y, z] = [[0.0; 3], [size, 0.0, 0.0], [0.0, 2.0 * size, 0.0], [0.0, 0.0, 3.0 * size]];
    geometry(vec![o, y, x, o, x, z, o, z, y, x, y, z])
}

pub fn node(name: &str, parent: Option<usize>, mesh: Option<usize>, translation: [f32; 3]) -> Node<'static> {
    Node {
        name: name.to_owned().into(),
        parent,
        mesh,
        transform: Transform { translation, ..Default::default() },
        ..Default::default()
    }
}

pub fn mesh(name: &str, geometry: usize, material: Option<usize>) -> SceneMesh {
    SceneMesh { name: name.into(), geometry, materials: vec![material] }
}

/// A mesh for each geometry, and a node for each mesh at its place.
pub fn placed(all: Vec<(GeometryData, [f32; 3])>) -> SceneData {
    let nodes =
        all.iter().enumerate().map(|(at, &(_, place))| node(&format!("n{at}"), None, Some(at), place)).collect();
    let meshes = (0..all.len()).map(|at| mesh("", at, None)).collect();
    SceneData {
        nodes,
        meshes,
        geometries: all.into_iter().map(|(geometry, _)| geometry).collect(),
        ..Default::default()
    }
}

/// A sheet of `side` by `side` squares in the XY plane, 1 across, whose vertices have these joints and weights.
pub fn sheet(side: u32, influences: impl Fn([f32; 2]) -> [(u16, f32); 8]) -> GeometryData {
    use {Semantic::*, VertexFormat::*};
    let whole = Some(Grid { step: 1.0, origin: [0.0; 3] });
    let layout = VertexLayout::new([
        (Position, Float32x3, None),
        (Normal, Float32x3, None),
        (Joints, Uint16x4, whole),
        (Weights, Float32x4, None),
        (MoreJoints, Uint16x4, whole),
        (MoreWeights, Float32x4, None),
    ]);
    let mut vertices = Vec::<u8>::new();
    for at in 0..(side + 1) * (side + 1) {
        let [x, y] = [at % (side + 1), at / (side + 1)].map(|step| step as f32 / side as f32);
        vertices.extend(bytemuck::bytes_of(&[x, y, 0.0, 0.0, 0.0, 1.0]));
        for set in influences([x, y]).as_chunks::<4>().0 {
            vertices.extend(bytemuck::bytes_of(&set.map(|own| own.0)));
            vertices.extend(bytemuck::bytes_of(&set.map(|own| own.1)));
        }
    }
    let square =
        |at: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| at / side * (side + 1) + at % side + corner);
    let indices = Vec::from_iter((0..side * side).flat_map(square));
    GpuMesh::new(layout, &vertices, &indices, &[indices.len()]).unwrap().into()
}

/// The first of two joints moves the left of a sheet, and the second its right.
pub fn hinged([x, _]: [f32; 2]) -> [(u16, f32); 8] {
    let right = (8.0 * (x - 0.5) + 0.5).clamp(0.0, 1.0);
    std::array::from_fn(|slot| [(0, 1.0 - right), (1, right)].get(slot).copied().unwrap_or_default())
}

pub fn track(node: usize, motion: Motion, from: &[f32], to: &[f32]) -> Track {
    Track { node, motion, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], values: [from, to].concat() }
}

/// A sheet on so many joints, which lie along X. A clip turns each a quarter more than the last.
pub fn rigged(geometry: GeometryData, joints: usize) -> SceneData {
    let place = |joint: usize| Vec3::X * joint as f32 / joints as f32;
    let mut nodes =
        Vec::from_iter((0..joints).map(|joint| node(&format!("joint{joint}"), None, None, place(joint).into())));
    nodes.push(Node { skin: Some(0), ..node("body", None, Some(0), [0.0; 3]) });
    let joint =
        |node: usize| Joint { node: node as u32, inverse_bind: Mat4::from_translation(-place(node)).to_cols_array() };
    let turn = |joint: usize| Quat::from_rotation_y((joint % 3) as f32 * std::f32::consts::FRAC_PI_2 * 0.99).to_array();
    let tracks = (1..joints).map(|joint| track(joint, Motion::Rotation, &turn(0), &turn(joint))).collect();
    SceneData {
        nodes,
        meshes: vec![mesh("body", 0, None)],
        geometries: vec![geometry],
        skins: vec![Skin { name: "rig".into(), joints: (0..joints).map(joint).collect() }],
        clips: vec![ClipData { name: "fold".into(), duration: 1.0, tracks, ..Default::default() }],
        ..Default::default()
    }
}

pub fn property(name: &str, value: PropertyValue<'static>) -> Property<'static> {
    Property { name: name.to_owned().into(), value }
}

/// A scene that needs every table.
pub fn ornate() -> SceneData {
    use PropertyValue::*;
    let mut scene = rigged(sheet(4, hinged), 2);
    let lift = |vertex| Delta { vertex, position: [0.0, 0.0, 0.25], normal: [0.125, 0.0, 0.0], ..Default::default() };
    scene.geometries[0].targets = vec![Target { name: "lift".into(), deltas: vec![lift(0), lift(7)].into() }];
    scene.nodes[2].weights = vec![0.5].into();
    scene.clips[0].tracks.push(track(2, Motion::Weights, &[0.0], &[1.0]));
    scene.geometries.push(wedge(0.5));
    scene.meshes.extend([mesh("crate", 1, Some(0)), mesh("red crate", 1, Some(1))]);
    scene.materials = vec![Material { name: "wood".into(), double_sided: true, ..Default::default() }; 2];
    (scene.materials[1].name, scene.materials[1].base_color) = ("red".into(), [1.0, 0.0, 0.0, 1.0]);
    scene.materials[0].images[cmf::ImageSlot::BaseColor].embedded = Some(0);
    let png = std::fs::read(crate::support::cases().join("grain.png")).unwrap();
    scene.images = vec![Arc::new(Image::new("grain", "image/png", png))];

    let level = |number| Some(LodLevel { group: 8, number, distance: 10.0 * number as f32 });
    let mut mirrored = node("crate.002", Some(3), Some(1), [0.0, 0.0, 4.0]);
    (mirrored.transform.scale, mirrored.is_mirrored) = ([-1.0, 1.0, 1.0], true);
    scene.nodes.extend([
        node("room", None, None, [10.0, 0.0, 0.0]),
        node("crate.001", Some(3), Some(1), [0.0, 0.0, 2.0]),
        mirrored,
        Node { is_hidden: true, ..node("UCX_crate", Some(3), Some(1), [0.0, 50.0, 0.0]) },
        node("Spawn", Some(3), None, [1.0, 2.0, 3.0]),
        node("tree", None, None, [-5.0, 0.0, 0.0]),
        Node { level: level(0), ..node("near", Some(8), Some(2), [0.0; 3]) },
        Node { level: level(1), ..node("far", Some(8), Some(2), [0.0, -50.0, 0.0]) },
    ]);
    scene.cameras = vec![Camera { name: "eye".into(), node: 7, far: 100.0, ..Default::default() }];
    scene.lights =
        vec![Light { name: "lamp".into(), node: 3, kind: LightKind::Spot, range: 8.0, ..Default::default() }];
    let spawn = [
        ("hp", Integer(30)),
        ("stats", Group(4)),
        ("path", List(2)),
        ("", Number(0.5)),
        ("", Null),
        ("boss", Flag(true)),
        ("enemy", Text("skeleton \"é\"".into())),
    ];
    scene.properties = [
        (Owner::Scene, vec![property("gravity", Number(-9.81))]),
        (Owner::Node(7), spawn.map(|(name, value)| property(name, value)).into()),
        (Owner::Mesh(1), vec![property("mass", Integer(i64::MIN))]),
        (Owner::Material(1), vec![property("sound", Text("thud".into()))]),
    ]
    .into();
    scene
}

/// Checks that two meshes have the same parts, with the same triangles and normals in any order.
#[track_caller]
pub fn assert_alike(found: &Mesh, expected: &Mesh, tolerance: f32) {
    let outline = |mesh: &Mesh| {
        let material = |part: &cmf::Part| part.material.map(|own| mesh.materials()[own].name.clone());
        Vec::from_iter(mesh.parts().iter().map(|part| (part.name.clone(), material(part), part.triangle_count())))
    };
    assert_eq!(outline(found), outline(expected));
    let corner = |mesh: &Mesh, at: usize| [mesh.positions(), mesh.normals().unwrap()].map(|all| Vec3::from(all.at(at)));
    for (own, other) in found.parts().iter().zip(expected.parts()) {
        for triangle in other.triangles() {
            let is_same = |candidate: usize, turn: usize| {
                (0..3).all(|at| {
                    let [a, b] = [corner(found, 3 * candidate + (at + turn) % 3), corner(expected, 3 * triangle + at)];
                    a[0].distance(b[0]) <= tolerance && a[1].distance(b[1]) <= 0.05
                })
            };
            let wanted = [0, 1, 2].map(|at| corner(expected, 3 * triangle + at));
            assert!(own.triangles().any(|own| (0..3).any(|turn| is_same(own, turn))), "{} lacks {wanted:?}", own.name);
        }
    }
}
