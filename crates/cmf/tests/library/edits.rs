//! The options that change a model as it is read.

use cmf::ErrorKind::Options;
use cmf::{Axis, Edits, Format, LoadOptions, Loaded, Mesh, Normals};
use glam::Vec3;
use serde_json::json;

use crate::gltf::builder::File;
use crate::support::{assert_fails, assert_near, exported, triangles, volume};

fn load(format: Format, bytes: &[u8], edits: Edits) -> cmf::Result<Loaded> {
    cmf::load_bytes(bytes, &LoadOptions { format: Some(format), edits, ..Default::default() })
}

fn scene(name: &str, edits: Edits) -> cmf::Result<Mesh> {
    cmf::load(exported(name), &LoadOptions { edits, ..Default::default() }).map(|loaded| loaded.mesh)
}

const SCENES: [&str; 5] = ["scene.obj", "scene.fbx", "scene.glb", "scene.ply", "scene.stl"];

#[test]
fn scale_axes_and_handedness_move_positions_normals_and_tangents_together() {
    type Move = fn(Vec3) -> Vec3;
    let cases: [(Edits, Move, bool); 5] = [
        (Edits { scale: 0.5, ..Edits::default() }, |v| v * 0.5, false),
        (Edits { scale: -1.0, ..Edits::default() }, |v| -v, true),
        (Edits { up: Axis::Z, ..Edits::default() }, |v| Vec3::new(v.x, -v.z, v.y), false),
        (Edits { left_handed: true, ..Edits::default() }, |v| Vec3::new(v.x, v.y, -v.z), true),
        (Edits { up: Axis::Z, left_handed: true, ..Edits::default() }, |v| Vec3::new(v.x, v.z, v.y), true),
    ];
    for (name, (edits, moved, mirrors)) in SCENES.iter().flat_map(|name| cases.clone().map(|case| (name, case))) {
        let tangents = *name != "scene.stl";
        let [before, after] = [Edits::default(), edits].map(|edits| scene(name, Edits { tangents, ..edits }).unwrap());
        assert!(volume(&after) > 0.0, "{name}");
        let turned = |direction: &[f32]| moved(Vec3::from_slice(direction)).normalize();
        for corner in 0..before.corner_count() {
            let old = if mirrors { corner - corner % 3 + [0, 2, 1][corner % 3] } else { corner };
            assert_eq!(after.positions().at(corner), moved(before.positions().at(old).into()).to_array());
            assert_near(after.normals().unwrap().at(corner), turned(&before.normals().unwrap().at(old)).into(), 1e-3);
            if let Some(tangent) = before.tangents().map(|tangents| tangents.at(old)) {
                let expected = turned(&tangent).extend(if mirrors { -tangent[3] } else { tangent[3] });
                assert_near(after.tangents().unwrap().at(corner), expected.into(), 1e-3);
            }
        }
    }
}

#[test]
fn source_up_is_for_formats_that_declare_no_axes() {
    for name in SCENES {
        let turned = scene(name, Edits { source_up: Axis::Z, ..Edits::default() });
        if Format::of_path(name).unwrap().declares_axes() {
            assert_fails(turned, Options, &["declares its own axes"]);
        } else {
            let [x, y, z] = scene(name, Edits::default()).unwrap().positions().at(0);
            assert_eq!(turned.unwrap().positions().at(0), [x, z, -y]);
        }
    }
}

#[test]
fn flip_v_flips_both_uv_sets_and_nothing_else() {
    let [before, after] = [false, true].map(|flip_v| scene("scene.glb", Edits { flip_v, ..Edits::default() }).unwrap());
    for set in [Mesh::uvs, Mesh::second_uvs] {
        assert!(set(&before).unwrap().corners().map(|[u, v]| [u, 1.0 - v]).eq(set(&after).unwrap().corners()));
    }
    assert_eq!((before.positions(), before.tangents()), (after.positions(), after.tangents()));
}

#[test]
fn only_keeps_the_parts_that_match_and_center_then_centres_those() {
    for name in ["scene.obj", "scene.fbx", "scene.glb"] {
        let only = |pattern: &str| scene(name, Edits { only: vec![pattern.into()], center: true, ..Edits::default() });
        let kept = only("B*").unwrap();
        assert_eq!(kept.triangle_count(), 42 + 12);
        assert_near(kept.bounds().center().map(|x| x as f32), [0.0; 3], 1e-6);
        assert_fails(only("Wheel"), Options, &["Wheel", "Twin"]);
    }
}

#[test]
fn recomputed_normals_follow_the_crease_angle() {
    for name in SCENES {
        let flat_corners = |degrees| {
            let mesh =
                scene(name, Edits { normals: Normals::Recompute, crease_angle: Some(degrees), ..Edits::default() })
                    .unwrap();
            let faces = triangles(&mesh).flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize().as_vec3(); 3]);
            faces
                .zip(mesh.normals().unwrap().corners())
                .filter(|(face, normal)| face.abs_diff_eq((*normal).into(), 1e-3))
                .count()
        };
        // The box is flat up to a right angle, and the balls only at small angles.
        assert_eq!([1.0, 80.0, 100.0].map(flat_corners), [288, 36, 0], "{name}");
    }
}

/// A triangle of a few centimetres, `x` metres along that axis, in each format that can hold it.
fn far_triangles(x: f64) -> Vec<(Format, Vec<u8>)> {
    let points = [[x + 0.01, 0.0, 0.0], [x + 0.05, 0.0, 0.0], [x + 0.01, 0.02, 0.0]];
    let lines = |start: &str| points.map(|[x, y, z]| format!("{start}{x} {y} {z}\n")).concat();
    let ply = |encoding: &str| {
        format!(
            "ply\nformat {encoding} 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n\
             element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let mut gltf = File::triangle();
    gltf.json["nodes"][0] = json!({"mesh": 0, "translation": points[0], "scale": [0.04, 0.02, 1]});
    let placed = format!("P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",{x},0,0");
    let numbers = Vec::from_iter(points.as_flattened().iter().map(f64::to_string)).join(",");
    vec![
        (Format::Obj, format!("{}f 1 2 3\n", lines("v ")).into()),
        (Format::Stl, format!("solid\nfacet\nouter loop\n{}endloop\nendfacet\nendsolid\n", lines("vertex ")).into()),
        (Format::Ply, format!("{}{}3 0 1 2\n", ply("ascii"), lines("")).into()),
        (Format::Ply, [ply("binary_little_endian").as_bytes(), bytemuck::cast_slice(&points), &[3, 0, 1, 2]].concat()),
        (Format::Glb, gltf.glb()),
        (Format::Fbx, crate::fbx::file(&numbers, "0,1,-3", "", "").into()),
        (Format::Fbx, crate::fbx::file("0.01,0,0,0.05,0,0,0.01,0.02,0", "0,1,-3", "", &placed).into()),
    ]
}

#[test]
fn a_model_that_rounding_would_spoil_is_refused_until_it_is_centred() {
    for (format, bytes) in far_triangles(5e6) {
        assert_fails(load(format, &bytes, Edits::default()), Options, &["--center"]);
        let centred = load(format, &bytes, Edits { center: true, ..Edits::default() }).unwrap();
        assert_near(centred.mesh.bounds().max, [0.02, 0.01, 0.0], 1e-7);
        let [x, y, z] = centred.source.offset.unwrap();
        assert_near([x - 5e6, y, z].map(|x| x as f32), [0.03, 0.01, 0.0], 1e-7);
    }
    for (format, bytes) in far_triangles(100.0) {
        assert_near(load(format, &bytes, Edits::default()).unwrap().mesh.bounds().max, [100.05, 0.02, 0.0], 1e-5);
    }
}

#[test]
fn a_far_model_that_is_already_in_floats_loses_nothing_and_loads() {
    let floats: [f32; 12] = [0., 0., 0., 5e6, 0., 0., 5e6 + 1.0, 0., 0., 5e6, 1., 0.];
    let stl = [&[0; 80][..], &1u32.to_le_bytes(), bytemuck::cast_slice(&floats), &[0; 2]].concat();
    assert_eq!(load(Format::Stl, &stl, Edits::default()).unwrap().mesh.bounds().max, [5e6 + 1.0, 1.0, 0.0]);
    let centred = load(Format::Stl, &stl, Edits { center: true, ..Edits::default() }).unwrap();
    assert_eq!((centred.mesh.bounds().max, centred.source.offset), ([0.5, 0.5, 0.0], Some([5e6 + 0.5, 0.5, 0.0])));
}
