//! Files that Blender and gltfpack wrote, against what Blender had. `exported/make.py` makes them.

use cmf::{Edits, LoadOptions, Mesh, Normals};
use glam::Vec3;

use crate::support::{area, assert_near, exported, required_corpus, triangles, volume};

fn load(name: &str, edits: Edits) -> Mesh {
    cmf::load(exported(name), &LoadOptions { edits, ..Default::default() }).unwrap().mesh
}

/// Each corner's position, and then those of normal, UV and tangent that are wanted.
fn corners(mesh: &Mesh, width: usize) -> Vec<Vec<f32>> {
    let row = |corner| {
        let normal = mesh.normals().map(|all| all.at(corner)).unwrap_or_default();
        let uv = mesh.uvs().map(|all| all.at(corner)).unwrap_or_default();
        let tangent = mesh.tangents().map(|all| all.at(corner)).unwrap_or_default();
        [&mesh.positions().at(corner)[..], &normal, &uv, &tangent].concat()[..width].to_vec()
    };
    (0..mesh.corner_count()).map(row).collect()
}

const POSITIONS: usize = 3;
const SHADING: usize = 8;
const TANGENTS: usize = 12;

/// Each corner of the mesh is one of Blender's, and the other way round. `tolerances` are for
/// positions, directions and UVs.
#[track_caller]
fn assert_matches(name: &str, mesh: &Mesh, table: &str, width: usize, [position, direction, uv]: [f32; 3]) {
    let table = std::fs::read_to_string(exported(table)).unwrap();
    let theirs = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split('\t').map(|x| x.parse().unwrap()))));
    let tolerances = [[position; 3].as_slice(), &[direction; 3], &[uv; 2], &[direction; 4]].concat();
    let ours = corners(mesh, width);
    for (rows, others) in [(&ours, &theirs), (&theirs, &ours)] {
        for row in rows {
            let miss = |other: &Vec<f32>| {
                (0..width).map(|at| (row[at] - other[at]).abs() / tolerances[at]).fold(0.0, f32::max)
            };
            let nearest = others.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap();
            assert!(miss(nearest) <= 1.0, "{name}: {row:?} is nearest to {nearest:?}");
        }
    }
}

/// Mirrored objects face outwards: their triangles wind about their normals.
fn assert_faces_out(name: &str, mesh: &Mesh) {
    for (triangle, [a, b, c]) in triangles(mesh).enumerate() {
        let normals: Vec3 = (0..3).map(|corner| Vec3::from(mesh.normals().unwrap().at(3 * triangle + corner))).sum();
        assert!((b - a).cross(c - a).dot(normals.as_dvec3()) > 0.0, "{name}: triangle {triangle} faces inwards");
    }
}

/// Blender keeps custom normals in 16 bits, and writes some formats with four decimals.
const EXACT: [f32; 3] = [1e-5, 3e-4, 1e-5];

#[test]
fn one_scene_comes_back_the_same_from_five_formats() {
    let expected_volume = volume(&load("scene.obj", Edits::default()));
    for name in ["scene.obj", "scene.fbx", "scene.glb", "scene.ply", "scene.stl"] {
        let mesh = load(name, Edits::default());
        assert_eq!(mesh.triangle_count(), 96, "{name}");
        assert_matches(name, &mesh, "scene.tsv", if name == "scene.stl" { POSITIONS } else { SHADING }, EXACT);
        assert_faces_out(name, &mesh);
        assert!((volume(&mesh) / expected_volume - 1.0).abs() < 1e-4, "{name}");
    }
}

#[test]
fn the_tangents_that_we_make_are_blenders() {
    for name in ["scene.obj", "scene.fbx"] {
        assert!(load(name, Edits::default()).tangents().is_none());
        assert_matches(name, &load(name, Edits { tangents: true, ..Edits::default() }), "scene.tsv", TANGENTS, EXACT);
    }
}

#[test]
fn a_files_own_tangents_are_carried_through_mirrors() {
    for name in ["scene.glb", "scene-tangents.fbx"] {
        assert_matches(name, &load(name, Edits::default()), "scene.tsv", TANGENTS, EXACT);
        assert!(load(name, Edits { normals: Normals::Recompute, ..Edits::default() }).tangents().is_none());
    }
}

#[test]
fn parts_materials_colours_and_second_uvs_are_kept() {
    for name in ["scene.fbx", "scene.glb"] {
        let ball = load(name, Edits { only: vec!["Ball".into()], ..Edits::default() });
        let mut materials = ball.materials().to_vec();
        materials.sort_by(|a, b| a.name.cmp(&b.name));
        let [blue, red] = &materials[..] else { panic!("{name}: {materials:?}") };
        assert_eq!((ball.parts().len(), &blue.name[..], &red.name[..]), (2, "Blue", "Red"));
        assert_near(red.base_color, [0.8, 0.1, 0.05, 1.0], 1e-6);
        assert_near([red.metallic, red.roughness, blue.metallic, blue.roughness], [0.25, 0.5, 1.0, 0.75], 1e-6);
        ball.second_uvs().unwrap().corners().for_each(|uv| assert_near(uv, [0.25, 0.125], 1e-6));
        ball.colors().unwrap().corners().for_each(|color| assert_near(color, [0.2, 0.4, 0.6, 1.0], 1e-4));

        // What one object lacks is filled in.
        let cube = load(name, Edits { only: vec!["B?x".into()], ..Edits::default() });
        assert_eq!((cube.triangle_count(), cube.parts()[0].material), (12, None));
        assert!(cube.colors().unwrap().corners().all(|color| color == [1.0; 4]));
    }
    let colors = load("scene.ply", Edits::default()).colors().unwrap().clone();
    assert!(colors.corners().any(|[r, g, b, _]| Vec3::new(r, g, b).abs_diff_eq(Vec3::new(0.2, 0.4, 0.6), 0.005)));
}

#[test]
fn compressed_files_give_their_source_within_their_precision() {
    let expected_area = area(&load("scene.glb", Edits::default()));
    for name in ["gltfpack-default.glb", "gltfpack-cc.glb", "gltfpack-instanced.glb", "scene-draco.glb"] {
        let mesh = load(name, Edits::default());
        assert_eq!(mesh.triangle_count(), 96, "{name}");
        // 14, 8 and 12 bits, in a scene 8 units across. Instances have 12-bit rotations too.
        let position = if name.contains("instanced") { 4e-3 } else { 1e-3 };
        assert_matches(name, &mesh, "scene.tsv", SHADING, [position, 0.02, 5e-4]);
        assert_faces_out(name, &mesh);
        assert!((area(&mesh) / expected_area - 1.0).abs() < 1e-3, "{name}");
    }
}

#[test]
fn skins_and_morphs_come_out_posed_with_the_artists_normals() {
    for name in ["posed.fbx", "posed.glb"] {
        let loaded = cmf::load(exported(name), &LoadOptions::default()).unwrap();
        assert_matches(name, &loaded.mesh, "posed.tsv", SHADING, EXACT);
        assert_faces_out(name, &loaded.mesh);
        assert!(["skinning", "morph targets"].iter().all(|what| loaded.source.left_out.contains(what)), "{name}");
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn a_real_skinned_model_stands_as_in_blender() {
    let loaded = cmf::load(required_corpus().join("gltf/CesiumMan.glb"), &LoadOptions::default()).unwrap();
    assert_near(loaded.mesh.bounds().min, [-0.131, 0.0, -0.56914], 1e-4);
    assert_near(loaded.mesh.bounds().max, [0.18095, 1.50655, 0.56914], 1e-4);
    assert!(volume(&loaded.mesh) > 0.0);
    assert_eq!(loaded.source.left_out, ["skinning", "animation"]);
}
