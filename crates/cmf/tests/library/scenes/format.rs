//! The bytes of version 3, and the view of them.

use std::borrow::Cow;

use cmf::scene::*;
use cmf::{Bounds, ErrorKind, Limits, LoadOptions, Scene, View};

use super::support::*;
use crate::support::assert_fails;
use crate::v2::{golden, with_checksum};

fn files() -> [Vec<u8>; 2] {
    [None, Some(3)].map(|level| ornate().to_bytes(level).unwrap())
}

/// A sound file with the sections that `change` leaves.
fn rebuilt(file: &[u8], change: impl FnOnce(&mut Vec<([u8; 4], bool, Vec<u8>)>)) -> Vec<u8> {
    let mut sections =
        Vec::from_iter(open(file).unwrap().sections().iter().map(|own| (own.tag, own.required, own.bytes.to_vec())));
    change(&mut sections);
    let mut file = [&file[..12], &(sections.len() as u32).to_le_bytes(), &vec![0; 24 * sections.len()]].concat();
    for (number, (tag, required, bytes)) in sections.into_iter().enumerate() {
        file.resize(file.len().next_multiple_of(16), 0);
        let entry =
            [u64::from(u32::from_le_bytes(tag)) | u64::from(required) << 32, file.len() as u64, bytes.len() as u64];
        file[16 + 24 * number..][..24].copy_from_slice(bytemuck::bytes_of(&entry));
        file.extend(bytes);
    }
    with_checksum(file)
}

fn with_word(tag: &[u8; 4], word: usize, value: u32) -> Vec<u8> {
    rebuilt(&files()[0], |sections| {
        let bytes = &mut sections.iter_mut().find(|own| own.0 == *tag).unwrap().2;
        bytes[8 + 4 * word..][..4].copy_from_slice(&value.to_le_bytes());
    })
}

/// Checks all but the order of vertices, and the bits that `tolerance` allows for.
#[track_caller]
fn assert_is_ornate(file: &[u8], tolerance: f32) {
    let rest = |scene: SceneData| SceneData { geometries: Vec::new(), clips: Vec::new(), ..scene };
    assert_eq!(rest(data(file)), rest(ornate()));
    for clip in [None, Some("fold".to_owned())] {
        let edits = cmf::Edits { time: if clip.is_some() { 0.6 } else { 0.0 }, clip, ..Default::default() };
        let posed =
            |file| cmf::load_bytes(file, &LoadOptions { edits: edits.clone(), ..Default::default() }).unwrap().mesh;
        assert_alike(&posed(file), &posed(&files()[0]), tolerance);
    }
}

#[test]
fn everything_comes_back() {
    let [stored, packed] = files();
    assert_eq!(data(&stored), ornate());
    assert_is_ornate(&packed, 0.0);
    // At any address.
    let shifted = [&[0], &stored[..]].concat();
    assert_eq!(data(&shifted[1..]), ornate());
}

#[test]
fn golden_files_hold_the_scene_they_were_made_from() {
    for (name, tolerance) in [("ornate-v3.cmf", 1e-6), ("ornate-v3-packed.cmf", 0.02)] {
        assert_is_ornate(&std::fs::read(golden(name)).unwrap(), tolerance);
    }
}

#[test]
fn a_game_finds_nodes_places_instances_and_properties() {
    for file in files() {
        let scene = open(&file).unwrap();
        assert_eq!(["Spawn", "Spaw", "", "Spawn\0tree"].map(|name| scene.find(name)), [Some(7), None, None, None]);
        let mut worlds = vec![[0.0; 16]; scene.node_count()];
        scene.world_matrices(&mut worlds);
        assert_eq!(worlds[7][12..], [11.0, 2.0, 3.0, 1.0]);
        assert_eq!(scene.node_bounds(5, &worlds), Some(Bounds { min: [9.5, 0.0, 4.0], max: [10.0, 1.0, 5.5] }));
        assert_eq!(scene.node_bounds(2, &worlds), Some(Bounds { min: [0.0; 3], max: [1.0, 1.0, 0.125] }));
        assert_eq!(scene.bounds(&worlds), Some(Bounds { min: [-5.0, 0.0, 0.0], max: [10.5, 1.0, 5.5] }));

        let instances = scene.instances().unwrap();
        assert_eq!(
            [instances.of(1), instances.drawn(1, false), instances.drawn(1, true)],
            [&[4, 5, 6][..], &[4], &[5]]
        );
        assert_eq!([instances.of(2), instances.drawn(2, false)], [&[9, 10][..], &[9]]);

        let spawn = scene.properties(Owner::Node(7));
        assert_eq!(Vec::from_iter(spawn.iter().map(|entry| entry.name)), ["hp", "stats", "enemy"]);
        assert_eq!((spawn.get("hp").unwrap().number(), spawn.get("boss")), (Some(30.0), None));
        assert_eq!(spawn.inside("stats").get("boss"), Some(PropertyValue::Flag(true)));
        assert_eq!(spawn.inside("stats").inside("path").iter().count(), 2);
        assert!(scene.properties(Owner::Node(6)).is_empty() && spawn.inside("hp").is_empty());
    }
}

#[test]
fn a_stored_file_is_not_copied_and_one_base_vertex_finds_each_geometry() {
    let file = &files()[0];
    let scene = open(file).unwrap();
    let is_inside = |address: *const u8| file.as_ptr_range().contains(&address);
    assert!(is_inside(scene.vertices().unwrap().as_ptr()) && is_inside(scene.node(4).name.as_ptr()));
    assert!(matches!(scene.skin(0).joints, Cow::Borrowed(joints) if is_inside(joints.as_ptr().cast())));

    let (mut vertices, mut indices) = (vec![1; scene.vertex_bytes()], vec![1; scene.index_bytes()]);
    scene.decode(&mut vertices, &mut indices).unwrap();
    assert_eq!((Some(&vertices[..]), Some(&indices[..])), (scene.vertices(), scene.indices()));
    let (wedge, source) = (&scene.geometries()[1], &ornate().geometries[1].buffers);
    assert_eq!(&vertices[wedge.first_vertex as usize * 24..], source.vertices());
    let own =
        indices[2 * wedge.first_index as usize..].as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into());
    assert_eq!(Vec::<u32>::from_iter(own), source.indices());
}

#[test]
fn each_view_says_which_version_it_was_given() {
    let unsupported = ErrorKind::Unsupported;
    assert_fails(View::open(&files()[0], &Limits::default()), unsupported, &["scene in version 3"]);
    assert_fails(open(&std::fs::read(golden("tent-v2.cmf")).unwrap()), unsupported, &["one mesh in version 2"]);
}

#[test]
fn a_fault_names_its_node() {
    let word = |node: usize, field: usize| 15 * node + field;
    for (at, value, phrase) in [
        (word(4, 1), 4, "parent does not come before it"),
        (word(4, 1), 5, "parent does not come before it"),
        (word(4, 2), 3, "mesh does not exist"),
        (word(4, 3), 1, "skin does not exist"),
        (word(4, 3), 0, "no mesh with joints"),
        (word(4, 5), f32::NAN.to_bits(), "not finite"),
        (word(4, 11), 2f32.to_bits(), "unit quaternion"),
    ] {
        assert_fails(open(&with_word(b"NODE", at, value)), ErrorKind::Invalid, &["node 4 (\"crate.001\")", phrase]);
    }
    assert_fails(open(&with_word(b"DELT", 10, 25)), ErrorKind::Invalid, &["\"lift\"", "vertex that does not exist"]);
    assert_fails(open(&with_word(b"JOIN", 0, 11)), ErrorKind::Invalid, &["\"rig\"", "node does not exist"]);

    let mut scene = ornate();
    scene.skins[0].joints.to_mut().pop();
    assert_fails(scene.to_bytes(Some(3)), ErrorKind::Invalid, &["geometry 0", "joint 1 does not exist"]);
}

#[test]
fn a_file_that_is_cut_short_is_refused_and_a_changed_one_does_no_harm() {
    for file in [files()[0].clone(), saved(&ornate(), &Default::default(), &packed())] {
        let mut opened = 0;
        for at in 0..file.len() {
            assert!(open(&file[..at]).is_err());
            let mut changed = file.clone();
            changed[at] ^= 1 << (at % 8);
            assert!(open(&changed).is_err());
            let changed = with_checksum(changed);
            if let Ok(scene) = open(&changed) {
                let mut worlds = vec![[0.0; 16]; scene.node_count()];
                scene.world_matrices(&mut worlds);
                let _ = (scene.bounds(&worlds), scene.instances(), scene.nodes().count());
                opened += usize::from(cmf::load_bytes(&changed, &LoadOptions::default()).is_ok());
            }
        }
        assert!((1..file.len()).contains(&opened));
    }
}

#[test]
fn larger_records_and_later_sections_are_passed_over_and_reported() {
    let file = &files()[0];
    let grown = rebuilt(file, |sections| {
        let bytes = &mut sections.iter_mut().find(|own| own.0 == *b"NODE").unwrap().2;
        let records = bytes[8..].chunks(60).flat_map(|record| [record, &[7; 8]].concat());
        *bytes = [68, 0, 0, 0].into_iter().chain(bytes[4..8].iter().copied()).chain(records).collect();
    });
    let with_section = |required| rebuilt(file, |sections| sections.push((*b"NEXT", required, vec![1, 2, 3])));
    for later in [grown, with_section(false)] {
        assert_eq!(data(&later), ornate());
        assert!(
            cmf::load_bytes(&later, &LoadOptions::default()).unwrap().source.losses.contains(&cmf::Loss::LaterSections)
        );
    }
    assert_fails(open(&with_section(true)), ErrorKind::Unsupported, &["section NEXT needs a later release"]);
}

#[test]
fn depth_and_instances_cost_no_more_than_their_nodes() {
    let mut scene = placed(vec![(wedge(1.0), [0.0; 3])]);
    scene.nodes = (0..50_000usize).map(|at| node("link", at.checked_sub(1), Some(0), [0.0, 1.0, 0.0])).collect();
    let nested = (0..50_000).rev().map(|inside| property("deep", PropertyValue::Group(inside)));
    scene.properties.insert(Owner::Scene, nested.collect());
    let limits = Limits { nesting: 50_000, triangles: 4, ..Limits::default() };
    let load = LoadOptions { limits, ..Default::default() };
    let file = saved(&scene, &load, &packed());
    assert!(file.len() < 8_000, "{}", file.len());
    let (view, mut worlds) = (Scene::open(&file, &limits).unwrap(), vec![[0.0; 16]; 50_000]);
    view.world_matrices(&mut worlds);
    assert_eq!((worlds[49_999][13], &view.to_data().unwrap().properties), (50_000.0, &scene.properties));

    assert_fails(cmf::load_bytes(&file, &load), ErrorKind::Limit, &["triangles"]);
    assert_fails(cmf::load_bytes(&file, &LoadOptions::default()), ErrorKind::Limit, &["nesting"]);
    assert_fails(Scene::open(&file, &Limits { instances: 9, ..limits }), ErrorKind::Limit, &["instances"]);
    assert_fails(
        Scene::open(&file, &Limits { decompressed_bytes: 1 << 20, ..limits }),
        ErrorKind::Limit,
        &["decompressed"],
    );
}

#[test]
#[cfg(all(unix, target_arch = "x86_64"))]
fn the_specification_s_loader_compiles_and_reads_the_golden_file() {
    let folder = tempfile::tempdir().unwrap();
    let program = crate::v2::compiled_loader("cmf-v3.md", folder.path());
    let run = |name| std::process::Command::new(&program).arg(golden(name)).output().unwrap();
    let expected = [
        "mesh body: 96 indices from 0, base vertex 0, material -1, at body (0 0 0)",
        "mesh crate: 12 indices from 96, base vertex 46, material 0, at crate.001 (10 0 2) crate.002 (10 0 4) mirrored",
        "mesh red crate: 12 indices from 96, base vertex 46, material 1, at near (-5 0 0)",
        "Spawn has hp 30",
    ];
    assert_eq!(Vec::from_iter(str::from_utf8(&run("ornate-v3.cmf").stdout).unwrap().lines()), expected);
    assert_eq!([run("ornate-v3-packed.cmf"), run("tent-v2.cmf")].map(|output| output.status.code()), [Some(1); 2]);
}
