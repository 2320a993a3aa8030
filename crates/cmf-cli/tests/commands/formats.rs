//! Every format reaches every command. The library's tests go deeper into each.

use crate::support::{Desk, KNOT_TRIANGLES, has, repository};

const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n\
    endloop\nendfacet\nendsolid a\n";
const FBX: &str = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\n FBXVersion: 7400\n}\nObjects: {\n\
    Geometry: 1, \"Geometry::a\", \"Mesh\" {\n Vertices: *9 {\n a: 0,0,0,1,0,0,0,1,0\n }\n\
    PolygonVertexIndex: *3 {\n a: 0,1,-3\n }\n }\n Model: 2, \"Model::a\", \"Mesh\" {\n }\n}\n\
    Connections: {\n C: \"OO\",2,0\n C: \"OO\",1,2\n}\n";
/// One triangle, placed by a node and again by its child.
const GLTF: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],
    "nodes":[{"mesh":0,"children":[1]},{"mesh":0,"translation":[0,0,1]}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,"uri":"a.bin"}]}"#;

fn desk() -> Desk {
    let desk = Desk::with(&[("a.ply", PLY), ("a.stl", STL), ("a.fbx", FBX), ("a.gltf", GLTF)]);
    desk.write("a.bin", [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).as_flattened());
    desk
}

#[test]
fn both_commands_read_the_exchange_formats() {
    let desk = desk();
    for (format, triangles) in [("ply", 1), ("stl", 1), ("fbx", 1), ("gltf", 2)] {
        desk.ok(&format!("cmf a.{format} a.cmf"));
        desk.ok(&format!("bob a.{format}"));
        assert_eq!([desk.mesh("a.cmf"), desk.mesh("a.bob")].map(|mesh| mesh.triangle_count()), [triangles; 2]);
        let info = desk.info(&format!("a.{format}"));
        assert!(info["format"] == format && info["triangles"] == triangles, "{info}");
    }
}

#[test]
fn every_output_but_the_header_reads_back() {
    let desk = Desk::with_knot();
    for format in ["cmf", "bob", "ibo", "obj", "glb"] {
        desk.ok(&format!("cmf knot.obj out.{format}"));
        let info = desk.info(&format!("out.{format}"));
        assert!(info["triangles"] == KNOT_TRIANGLES && info["bounds"] == desk.info("knot.obj")["bounds"], "{info}");
    }
}

#[test]
fn the_limits_on_scenes_are_flags() {
    let desk = desk();
    desk.fails("cmf check a.gltf --max-nesting 1", 1, "nesting is past the limit of 1");
    desk.fails("cmf check a.gltf --max-instances 1", 1, "instances is past the limit of 1");
    desk.ok("cmf check a.gltf --max-nesting 2 --max-instances 2");
}

#[test]
fn source_up_passes_over_the_files_of_a_folder_that_declare_axes() {
    let desk = desk();
    for (from, to) in [("a.gltf", "in/scene.gltf"), ("a.bin", "in/a.bin"), ("a.stl", "in/part.stl")] {
        desk.write(to, desk.read(from));
    }
    desk.ok("cmf in out --source-up z --depfile out.d");
    assert_eq!(desk.mesh("out/scene.cmf").positions().at(2), [0.0, 1.0, 0.0]);
    assert_eq!(desk.mesh("out/part.cmf").positions().at(2), [0.0, 0.0, -1.0]);
    has(&desk.text("out.d"), "out/scene.cmf: in/scene.gltf in/a.bin\n");
}

#[test]
fn the_example_model_is_sound_and_small() {
    let info = Desk::with_knot().info("knot.obj");
    assert!(info["zero_area_triangles"] == 0 && info["opposed_triangles"] == 0, "{info}");
    assert!(repository().join("examples/knot.obj").metadata().unwrap().len() < 200_000);
}
