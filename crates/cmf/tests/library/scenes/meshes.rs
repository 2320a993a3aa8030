//! What is stored once, and what baking loses.

use cmf::scene::*;
use cmf::{Edits, Format, ImageSlot, Layout, LoadOptions, Loss, SaveOptions, Semantic};
use serde_json::json;

use super::support::*;
use crate::gltf::builder::File;
use crate::support::{cases, expected_rows};

fn scene_of(file: &File) -> (SceneData, cmf::Converted) {
    let (bytes, report) = converted(&file.glb(), &LoadOptions::default(), &stored()).unwrap();
    assert_alike(&baked(&bytes), &file.mesh(), 1e-6);
    (data(&bytes), report)
}

#[test]
fn copied_meshes_are_stored_once_whatever_their_materials() {
    let mut file = File::triangle();
    let copy = file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let other = file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    let mesh = |positions: &serde_json::Value, material| json!({"primitives": [{"attributes": {"POSITION": positions}, "material": material}]});
    file.json["meshes"] = json!([mesh(&json!(0), 2), mesh(&copy, 2), mesh(&copy, 1), mesh(&other, 2)]);
    file.json["materials"] = json!([{"name": "unused"}, {"name": "red"}, {"name": "blue"}]);
    file.json["nodes"] = [0, 1, 2, 3, 0].map(|mesh| json!({"mesh": mesh, "translation": [0, 0, mesh]})).into();
    file.json["scenes"] = json!([{"nodes": [0, 1, 2, 3, 4]}]);
    let (scene, report) = scene_of(&file);
    assert_eq!(Vec::from_iter(scene.nodes.iter().flat_map(|node| node.mesh)), [0, 0, 1, 2, 0]);
    assert_eq!(
        Vec::from_iter(scene.meshes.iter().map(|mesh| (mesh.geometry, mesh.materials[0].unwrap()))),
        [(0, 1), (0, 0), (1, 1)]
    );
    assert_eq!((scene.materials.len(), report.saved.triangles, report.losses()), (2, 2, Vec::new()));
}

#[test]
fn gpu_instances_become_nodes_that_bake_to_one_part() {
    let mut file = File::triangle();
    let places = file.floats("VEC3", &[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.0, 0.0, 3.0]]);
    let scales = file.floats("VEC3", &[[1.0; 3], [1.0, -2.0, 1.0], [3.0; 3]]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places, "SCALE": scales}}});
    file.json["nodes"] = json!([{"name": "grass", "mesh": 0, "translation": [9, 0, 0], "extensions": instancing}]);
    let nodes = scene_of(&file).0.nodes;
    let found = Vec::from_iter(nodes.iter().map(|node| (node.mesh, node.is_copy, node.is_mirrored)));
    assert_eq!(found, [(None, false, false), (Some(0), true, false), (Some(0), true, true), (Some(0), true, false)]);
}

#[test]
fn a_material_that_moves_its_uvs_gets_a_geometry_of_its_own() {
    let mut scene = ornate();
    let square = cmf::load_bytes(
        b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
        &LoadOptions { format: Some(Format::Obj), ..Default::default() },
    );
    scene.geometries[1] = cmf::geometry(&square.unwrap().mesh, 1).unwrap();
    scene.materials[0].images[ImageSlot::BaseColor].transform = [4.0, 0.0, 0.0, 4.0, 0.0, 0.0];
    let load = LoadOptions { edits: Edits { tangents: true, ..Edits::default() }, ..Default::default() };
    let file = saved(&scene, &load, &stored());
    let (scene, mesh) = (data(&file), baked(&file));
    assert_eq!(scene.materials[0].images[ImageSlot::BaseColor].transform, cmf::ImageUse::IDENTITY);
    let widest = |name| {
        let part = mesh.parts().iter().find(|part| part.name == name).unwrap();
        part.triangles()
            .flat_map(|own| 3 * own..3 * own + 3)
            .map(|corner| mesh.uvs().unwrap().at(corner)[0])
            .fold(0.0, f32::max)
    };
    assert_eq!((widest("crate.001"), widest("near")), (4.0, 1.0));
    // The skinned sheet has no UVs, so it gets no tangents and is no error.
    let has_tangents =
        scene.geometries.iter().map(|own| own.buffers.description().layout.attribute(Semantic::Tangent).is_some());
    assert_eq!(Vec::from_iter(has_tangents), [false, true, true]);
}

#[test]
fn objects_and_solids_become_nodes() {
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
    let stl = format!("solid a\n{facet}endsolid\nsolid b\n{facet}{facet}endsolid\n");
    let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no car\nusemtl x\nf 1 2 3\nusemtl y\nf 1 2 4\ng wheel\nf 1 3 4\no road\nf 2 3 4\n";
    let all = [
        (Format::Stl, &stl[..], vec![("a", None), ("b", None)]),
        (Format::Obj, obj, vec![("car", None), ("car/wheel", Some(0)), ("road", None)]),
    ];
    for (format, text, expected) in all {
        let load = LoadOptions { format: Some(format), ..Default::default() };
        let (file, _) = converted(text.as_bytes(), &load, &stored()).unwrap();
        assert_eq!(Vec::from_iter(data(&file).nodes.iter().map(|node| (&node.name[..], node.parent))), expected);
        assert_alike(&baked(&file), &cmf::load_bytes(text.as_bytes(), &load).unwrap().mesh, 0.0);
    }
}

#[test]
fn every_case_bakes_the_same_by_way_of_a_scene() {
    for row in expected_rows(&cases()).into_iter().filter(|row| row["outcome"] == "ok") {
        let (path, mut file) = (cases().join(&row["file"]), Vec::new());
        cmf::convert(&path, cmf::Target::Writer(&mut file), &Default::default(), &stored()).unwrap();
        assert_alike(&baked(&file), &cmf::load(&path, &Default::default()).unwrap().mesh, 1e-4);
    }
}

#[test]
fn baking_reports_what_only_a_scene_keeps() {
    use Loss::*;
    let losses =
        |scene: SceneData| cmf::load_bytes(&scene.to_bytes(None).unwrap(), &Default::default()).unwrap().source.losses;
    assert_eq!(losses(ornate()), [Nodes, Instances, Animation, Skinning, MorphTargets, Cameras, Lights, Properties]);
    assert!(losses(ornate()).iter().all(|loss| loss.is_kept_by_scenes()));
    assert_eq!(losses(placed(vec![(wedge(1.0), [1.0; 3]), (wedge(2.0), [1.0; 3])])), []);
    assert_eq!(losses(placed(vec![(wedge(1.0), [1.0; 3]), (wedge(2.0), [2.0; 3])])), [Nodes]);
}

#[test]
fn converting_keeps_the_layout_grids_and_levels() {
    let first = saved(&rigged(sheet(12, hinged), 2), &Default::default(), &SaveOptions { lods: 2, ..packed() });
    let shapes = |file: &[u8]| {
        let model = open(file).unwrap().geometries()[0].description.clone();
        (model.layout.attributes[0].grid.unwrap().step, model.layout.stride, model.levels.len())
    };
    let (unpacked, _) = converted(&first, &Default::default(), &SaveOptions::default()).unwrap();
    assert_eq!((data(&unpacked), open(&unpacked).unwrap().is_packed()), (data(&first), false));
    let doubled = LoadOptions { edits: Edits { scale: 2.0, ..Edits::default() }, ..Default::default() };
    assert_eq!(shapes(&first), (1.0 / 16_384.0, 20, 3));
    assert_eq!(shapes(&converted(&first, &doubled, &SaveOptions::default()).unwrap().0), (2.0 / 16_384.0, 20, 3));

    let (mesh, report) = converted(&first, &Default::default(), &SaveOptions::packed()).unwrap();
    assert_eq!(cmf::layout_of(cmf::Source::Bytes(&mesh)).unwrap(), Some(Layout::V2));
    assert!(report.losses().contains(&Loss::LevelsOfDetail));
    let step =
        cmf::View::open(&mesh, &Default::default()).unwrap().description().layout.attributes[0].grid.unwrap().step;
    assert_eq!(shapes(&converted(&mesh, &Default::default(), &stored()).unwrap().0).0, step);
}

/// Enough small meshes for batches. Some have a skin or a target, and some lie at the same place.
fn crowd() -> SceneData {
    let mut scene = rigged(sheet(2, hinged), 2);
    for at in 1..260 {
        let mut geometry = if at % 100 < 3 { sheet(1 + at % 100, hinged) } else { wedge(1.0 + (at / 2) as f32 / 64.0) };
        let lift = Delta { vertex: at % 4, position: [0.0, 0.0, at as f32 / 512.0], ..Default::default() };
        geometry.targets = vec![Target { name: "".into(), deltas: vec![lift].into() }];
        let own = node(&format!("n{at}"), None, Some(at as usize), [9.0 * at as f32, 0.0, 0.0]);
        scene.nodes.push(Node { weights: vec![1.0].into(), ..own });
        scene.meshes.push(mesh("", at as usize, None));
        scene.geometries.push(geometry);
    }
    scene
}

#[test]
fn very_many_small_meshes_are_packed_in_batches() {
    let [plain, batched, apart] = [None, Some(3), Some(4)].map(|level| crowd().to_bytes(level).unwrap());
    let quantized = saved(&crowd(), &Default::default(), &packed());
    assert_alike(&baked(&batched), &baked(&plain), 0.0);
    assert_alike(&baked(&quantized), &baked(&plain), 2e-3);
    assert_alike(&baked(&std::fs::read(crate::v2::golden("crowd-v3-packed.cmf")).unwrap()), &baked(&plain), 2e-3);
    assert_eq!([&batched, &apart].map(|file| open(file).unwrap().batch(70)), [67..100, 70..71]);

    let scene = open(&quantized).unwrap();
    let (mut vertices, mut indices) = (vec![1; scene.vertex_bytes()], vec![1; scene.index_bytes()]);
    scene.decode(&mut vertices, &mut indices).unwrap();
    for (number, geometry) in scene.geometries().iter().enumerate().step_by(7) {
        let (mut own_vertices, mut own_indices) =
            (vec![1; geometry.vertices().len()], vec![1; geometry.indices().len()]);
        scene.decode_geometry(number, &mut own_vertices, &mut own_indices).unwrap();
        assert!(own_vertices == vertices[geometry.vertices()] && own_indices == indices[geometry.indices()]);
    }
    let refused = (16..quantized.len()).step_by(13).filter(|&at| {
        let mut changed = quantized.clone();
        changed[at] ^= 1 << (at % 8);
        open(&crate::v2::with_checksum(changed)).and_then(|scene| scene.to_data()).is_err()
    });
    assert!(refused.count() > 0);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let mut scene = placed((1..300).map(|at| (wedge(at as f32 / 7.0), [at as f32, 0.0, 0.0])).collect());
    scene
        .nodes
        .extend((0..20_000).map(|at| node(&format!("n.{at}"), None, Some(at % 299), [at as f32 / 3.0, 9.0, 0.0])));
    let [one, many] = [1, 5].map(|threads| {
        saved(&scene, &LoadOptions { threads, ..Default::default() }, &SaveOptions { threads, ..packed() })
    });
    assert!(one == many);
}
