//! Making tangents. `exported` compares them with Blender's.

use cmf::{Attribute, Edits, ErrorKind, Format, Layout, Mesh, SaveOptions};
use glam::Vec3;

use crate::gltf::builder::File;
use crate::samples::{layout, obj, saved_and_loaded};
use crate::support::{assert_fails, assert_near, corpus_models, read};

fn with_tangents(mesh: Mesh, threads: usize) -> cmf::Result<Mesh> {
    cmf::edit(mesh, &Edits { tangents: true, ..Edits::default() }, threads)
}

fn tangents_of(obj: &str) -> Vec<[f32; 4]> {
    with_tangents(read(Format::Obj, obj).unwrap().mesh, 1).unwrap().tangents().unwrap().corners().collect()
}

#[test]
fn a_mesh_with_no_uvs_is_told_so() {
    let mesh = read(Format::Obj, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap().mesh;
    assert_fails(with_tangents(mesh, 1), ErrorKind::Options, &["--tangents needs UVs"]);
}

#[test]
fn a_vertex_on_a_mirror_seam_is_split() {
    let tangents =
        tangents_of("v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 3/3 2/2\nf 1/1 2/2 4/3");
    assert_eq!(tangents, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat());
}

#[test]
fn every_output_keeps_the_signs_whichever_way_v_points() {
    let plain_and_mirrored =
        "v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 3/3 2/2\nf 1/1 2/2 4/3";
    let glb = SaveOptions { format: Some(Format::Glb), ..Default::default() };
    for options in [layout(Layout::V1), layout(Layout::V2), glb] {
        for flip_v in [false, true] {
            let edits = Edits { tangents: true, flip_v, ..Edits::default() };
            let mesh = saved_and_loaded(&cmf::edit(obj(plain_and_mirrored), &edits, 1).unwrap(), &options);
            // The image's up is +Y on both triangles.
            for (tangent, normal) in mesh.tangents().unwrap().corners().zip(mesh.normals().unwrap().corners()) {
                let bitangent = tangent[3] * Vec3::from(normal).cross(Vec3::from_slice(&tangent));
                assert_eq!(bitangent, Vec3::Y, "{:?}, flipped: {flip_v}", options.layout);
            }
        }
    }
}

#[test]
fn closed_fans_that_only_touch_stay_apart() {
    // Two rings about one vertex, the second turned half way round and twice as large.
    let ring = |first: usize| {
        String::from_iter(
            (0..3).map(|n| format!("f 1/1 {}/{} {}/{}\n", first + n, 2 + n, first + (n + 1) % 3, 2 + (n + 1) % 3)),
        )
    };
    let points =
        "v 0 0 0\nv 1 0 0\nv -1 1 0\nv -1 -1 0\nv -2 0 0\nv 2 -2 0\nv 2 2 0\nvt 0 0\nvt 1 0\nvt -1 1\nvt -1 -1\n";
    let tangents = tangents_of(&[points, &ring(2), &ring(5)].concat());
    assert_eq!(tangents, [[[1.0, 0.0, 0.0, 1.0]; 9], [[-1.0, 0.0, 0.0, 1.0]; 9]].concat());
}

#[test]
fn uvs_with_no_area_still_give_a_unit_tangent_in_the_surface() {
    for [x, y, z, sign] in tangents_of("v 0 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1") {
        assert_near([x, y.hypot(z), sign], [0.0, 1.0, 1.0], 1e-6);
    }
}

#[test]
fn an_object_that_lacks_tangents_gets_them_if_others_have_theirs() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["NORMAL"] = file.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]);
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    let bare = file.primitive().clone();
    file.primitive()["attributes"]["TANGENT"] = file.floats("VEC4", &[[0.0, 1.0, 0.0, -1.0]; 3]);
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(bare);
    assert!(
        file.mesh().tangents().unwrap().corners().eq([[[0.0, 1.0, 0.0, -1.0]; 3], [[1.0, 0.0, 0.0, 1.0]; 3]].concat())
    );
}

#[test]
fn repeated_vertices_count_as_one() {
    let positions = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., -0.]];
    let uvs = [[0., 0.], [1., 0.], [0., 1.], [1., 0.], [3., 1.5], [0., 1.]];
    let tangents = |indices: [u32; 6]| {
        let indices = std::sync::Arc::new(indices.to_vec());
        let mesh = Mesh::new(Attribute::indexed(positions.to_vec(), indices.clone()).unwrap()).unwrap();
        let mesh = mesh.with_uvs(Attribute::indexed(uvs.to_vec(), indices.clone()).unwrap()).unwrap();
        let mesh = mesh.with_normals(Attribute::indexed(vec![[0., 0., 1.]; 6], indices).unwrap()).unwrap();
        Vec::from_iter(with_tangents(mesh, 1).unwrap().tangents().unwrap().corners())
    };
    let joined = tangents([0, 1, 2, 1, 4, 2]);
    assert!(joined[0] != joined[1] && joined[1] == joined[3]);
    assert_eq!(tangents([0, 1, 2, 3, 4, 5]), joined);
}

#[test]
fn threads_do_not_change_them() {
    const SIDE: u32 = 250;
    let points = || (0..SIDE * SIDE).map(|n| ((n % SIDE) as f32, (n / SIDE) as f32));
    let cells = (0..SIDE * (SIDE - 1)).filter(|n| n % SIDE < SIDE - 1);
    let indices = Vec::from_iter(cells.flat_map(|n| [n, n + 1, n + SIDE, n + 1, n + SIDE + 1, n + SIDE]));
    let positions = Vec::from_iter(points().map(|(x, y)| [x, y, (0.3 * x).sin() * (0.2 * y).cos()]));
    let uvs = Vec::from_iter(points().map(|(x, y)| [(0.4 * x + 0.1 * y).sin(), y]));
    let mesh = Mesh::new(Attribute::indexed(positions, indices.clone()).unwrap()).unwrap();
    let mesh = mesh.with_uvs(Attribute::indexed(uvs, indices).unwrap()).unwrap();
    assert!(with_tangents(mesh.clone(), 1).unwrap() == with_tangents(mesh, 3).unwrap());
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn real_models_get_unit_tangents_in_their_surface() {
    for mesh in corpus_models().filter(|mesh| mesh.uvs().is_some() && mesh.tangents().is_none()) {
        let mesh = with_tangents(mesh, 0).unwrap();
        for (tangent, normal) in mesh.tangents().unwrap().corners().zip(mesh.normals().unwrap().corners()) {
            let (direction, normal) = (Vec3::from_slice(&tangent), Vec3::from(normal).normalize_or_zero());
            assert_near([direction.length(), direction.dot(normal), tangent[3].abs()], [1.0, 0.0, 1.0], 1e-3);
        }
    }
}
