//! Reading glTF.

mod animated;
pub mod builder;
mod materials;
mod refusals;
pub mod scenes;

use std::f32::consts::FRAC_1_SQRT_2;

use builder::{BYTE, FLOAT, File, UNSIGNED_BYTE, UNSIGNED_SHORT};
use cmf::{Format, Mesh};
use glam::DVec3;
use serde_json::json;

use crate::support::{assert_near, cases, only, part_names, read, vector_area};

fn positions(mesh: &Mesh) -> Vec<[f32; 3]> {
    mesh.positions().corners().collect()
}

#[test]
fn interleaved_and_quantised_attributes_are_read() {
    let mut file = File::triangle();
    // A normal of three bytes and one of padding, a UV of two, and a colour of three.
    let view = file.view(&[[0u8, 0x80, 0x80, 9, 255, 51, 0, 0, 255, 0, 51, 9]; 3]);
    file.json["bufferViews"][1]["byteStride"] = 12.into();
    for (name, kind, component, offset) in
        [("NORMAL", "VEC3", BYTE, 0), ("TEXCOORD_0", "VEC2", UNSIGNED_BYTE, 4), ("COLOR_0", "VEC3", UNSIGNED_BYTE, 8)]
    {
        let mut accessor = json!({"bufferView": view, "type": kind, "componentType": component, "count": 3.0});
        (accessor["byteOffset"], accessor["normalized"]) = (offset.into(), true.into());
        file.primitive()["attributes"][name] = file.add("accessors", accessor);
    }
    let mesh = file.mesh();
    assert_near(mesh.normals().unwrap().at(2), [0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2], 1e-6);
    assert_near(mesh.uvs().unwrap().at(2), [1.0, 0.8], 1e-6);
    assert_eq!(mesh.colors().unwrap().at(2), [1.0, 0.0, 0.2, 1.0]);
}

#[test]
fn primitives_that_share_vertices_take_only_theirs_with_sparse_changes() {
    let mut file = File::triangle();
    let many = file.floats("VEC3", &Vec::from_iter((0..100).map(|n| [n as f32, (n % 2) as f32, 0.0])));
    let (rows, values) = (file.view(&[5u8, 51]), file.view(&[[9.0f32; 3], [7.0; 3]]));
    file.json["accessors"][1]["sparse"] = json!({"count": 2, "indices": {"bufferView": rows, "componentType": UNSIGNED_BYTE}, "values": {"bufferView": values}});
    let primitives = [[52u16, 51, 50], [1, 0, 99]]
        .map(|indices| json!({"attributes": {"POSITION": many}, "indices": file.accessor("SCALAR", UNSIGNED_SHORT, &indices)}));
    file.json["meshes"][0]["primitives"] = json!(primitives);
    let mesh = file.mesh();
    assert_eq!(mesh.positions().values().len(), 6);
    assert_eq!(positions(&mesh), [[52., 0., 0.], [7.; 3], [50., 0., 0.], [1., 1., 0.], [0.; 3], [99., 1., 0.]]);
}

#[test]
fn normals_use_the_inverse_transpose_and_missing_ones_are_flat() {
    let mut file = File::triangle();
    let bare = file.primitive().clone();
    file.primitive()["attributes"]["NORMAL"] = file.floats("VEC3", &[[FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]; 3]);
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(bare);
    file.json["nodes"][0]["scale"] = json!([-4, 1, 3]);
    let mesh = file.mesh();
    assert_near(mesh.normals().unwrap().at(0), [-0.6, 0.0, 0.8], 1e-6);
    assert_eq!(mesh.normals().unwrap().at(3), [0.0, 0.0, 1.0]);
    assert_eq!(vector_area(&mesh), DVec3::new(0.0, 0.0, 4.0));
}

#[test]
fn the_default_scene_is_taken_else_the_first_else_everything() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0, "name": "a"}, {"mesh": 0, "name": "b"}, {"mesh": 0}]);
    file.json["meshes"][0]["name"] = "shape".into();
    file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1, 2]}]);
    let names = |file: &File| Vec::from_iter(file.mesh().parts().iter().map(|part| part.name.clone()));
    assert_eq!(names(&file), ["a"]);
    assert_eq!(file.load().unwrap().source.left_out, ["other scenes"]);
    file.json["scene"] = 1.into();
    assert_eq!(names(&file), ["b", "shape"]);
    file.json["scenes"] = json!([]);
    assert_eq!(names(&file), ["a", "b", "shape"]);
    file.json["nodes"] = json!([]);
    assert_eq!(names(&file), ["shape"]);
}

#[test]
fn gpu_instances_are_baked_inside_their_node() {
    let mut file = File::triangle();
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[[5.0, 0.0, 0.0], [0.0, 0.0, 7.0]]),
        "SCALE": file.floats("VEC3", &[[1.0; 3], [-1.0, 1.0, 1.0]]),
    });
    file.json["nodes"][0] =
        json!({"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let mesh = file.mesh();
    assert_eq!(
        positions(&mesh),
        [[10., 0., 0.], [12., 0., 0.], [10., 2., 0.], [0., 0., 14.], [0., 2., 14.], [-2., 0., 14.]]
    );
    assert_eq!(mesh.parts().len(), 1);
}

#[test]
fn a_nodes_weights_override_its_meshs() {
    let mut file = File::triangle();
    file.primitive()["targets"] = json!([{"POSITION": file.floats("VEC3", &[[0.0, 0.0, 4.0]; 3])}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [0.25]}]);
    assert_eq!(Vec::from_iter(positions(&file.mesh()).iter().map(|position| position[2])), [2., 2., 2., 1., 1., 1.]);
}

#[test]
fn joints_blend_and_the_skinned_nodes_own_transform_is_ignored() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", UNSIGNED_BYTE, &[[0u8, 1, 0, 0]; 3]);
    file.primitive()["attributes"]["WEIGHTS_0"] =
        file.accessor("VEC4", FLOAT, &[[1f32, 0., 0., 0.], [0.75, 0.25, 0., 0.], [0., 1., 0., 0.]]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [100, 0, 0]}, {}, {"translation": [0, 0, 8]}]);
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    assert_eq!(positions(&file.mesh()), [[0., 0., 0.], [1., 0., 2.], [0., 1., 8.]]);
}

#[test]
fn a_vertex_with_no_weight_follows_the_joint_in_its_first_slot() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", UNSIGNED_BYTE, &[[1u8, 0, 0, 0]; 3]);
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats("VEC4", &[[0.; 4], [0., 1., 0., 0.], [0.; 4]]);
    file.primitive()["attributes"]["JOINTS_1"] = file.accessor("VEC4", UNSIGNED_BYTE, &[[0u8; 4]; 3]);
    file.primitive()["attributes"]["WEIGHTS_1"] = file.floats("VEC4", &[[0.; 4], [0.; 4], [1., 0., 0., 0.]]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"translation": [0, 0, 2]}, {"translation": [0, 0, 8]}]);
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    assert_eq!(positions(&file.mesh()), [[0., 0., 8.], [1., 0., 2.], [0., 1., 2.]]);
}

#[test]
fn a_morph_target_moves_alpha_if_it_has_one_and_colours_stay_in_range() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["COLOR_0"] = file.floats("VEC4", &[[0.5; 4]; 3]);
    file.primitive()["targets"] = json!([
        {"COLOR_0": file.floats("VEC4", &[[0.5, 0.0, 0.0, -0.5]; 3])},
        {"COLOR_0": file.floats("VEC3", &[[0.0, -0.5, 4.0]; 3])},
    ]);
    file.json["meshes"][0]["weights"] = json!([0.5, 0.5]);
    assert_eq!(file.mesh().colors().unwrap().at(0), [0.75, 0.25, 1.0, 0.25]);
}

#[test]
fn hidden_nodes_and_those_under_them_are_left_out_unless_named_or_alone() {
    let visible = |is: bool| json!({"KHR_node_visibility": {"visible": is}});
    let mut file = File::triangle();
    file.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    file.json["nodes"] = json!([
        {"mesh": 0, "name": "body", "children": [1], "extensions": {"KHR_node_visibility": {}}},
        {"mesh": 0, "name": "hull", "children": [2], "translation": [50, 0, 0], "extensions": visible(false)},
        {"mesh": 0, "name": "bolt", "extensions": visible(true)},
    ]);
    let mut centred = only(&[]);
    centred.edits.center = true;
    let loaded = cmf::load_bytes(&file.glb(), &centred).unwrap();
    assert_eq!((part_names(&loaded.mesh), loaded.source.offset), (vec!["body"], Some([0.5, 0.5, 0.0])));
    assert_eq!(loaded.source.notes, [r#"hidden objects are left out unless --only names them: "hull", "bolt""#]);
    assert_eq!(part_names(&cmf::load_bytes(&file.glb(), &only(&["b*"])).unwrap().mesh), ["body", "bolt"]);

    file.json["nodes"][0]["extensions"] = visible(false);
    assert_eq!(part_names(&file.mesh()), ["body", "hull", "bolt"]);
}

#[test]
fn bytes_that_are_not_utf8_are_spelled_out_and_in_a_path_they_are_a_note() {
    let mut file = File::triangle();
    file.json["nodes"][0]["name"] = "fen~tre".into();
    file.primitive()["material"] = 0.into();
    file.json["materials"] = json!([{"normalTexture": {"index": 0}}]);
    (file.json["textures"], file.json["images"]) = (json!([{"source": 0}]), json!([{"uri": "ch%EAne.png"}]));
    let mut bytes = file.glb();
    let tilde = bytes.windows(2).position(|two| two == b"~t").unwrap();
    bytes[tilde] = 0xea;
    let loaded = read(Format::Glb, bytes).unwrap();
    assert_eq!(part_names(&loaded.mesh), ["fen%EAtre"]);
    assert_eq!(loaded.source.notes, ["the image path \"ch%EAne.png\" is not UTF-8, so the image may not be found"]);
}

#[test]
fn the_base_colours_uv_set_comes_first_with_its_transform_baked() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[[0.25, 0.25]; 3]);
    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats("VEC2", &[[1.0, 0.0]; 3]);
    file.primitive()["material"] = 0.into();
    let transform =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    file.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}},
        "normalTexture": {"index": 1},
        "emissiveTexture": {"index": 2},
    }]);
    file.json["textures"] = json!([{"source": 0}, {"extensions": {"EXT_texture_webp": {"source": 1}}}, {"source": 2}]);
    file.json["images"] = json!([{"uri": "maps/oak%20bark.png"}, {"uri": "file:///home/me/n.webp"}, {"uri": "data:,"}]);
    file.json["extensionsRequired"] = json!(["KHR_texture_transform", "EXT_texture_webp", "KHR_materials_sheen"]);
    let loaded = file.load().unwrap();
    // The specification's own example: the lower left quadrant, turned so that U points up.
    assert_near(loaded.mesh.uvs().unwrap().at(0), [0.0, 0.5], 1e-6);
    assert_eq!(loaded.mesh.second_uvs().unwrap().at(0), [0.25, 0.75]);
    let material = &loaded.mesh.materials()[0];
    assert_eq!(material.textures.paths(), ["maps/oak bark.png", "n.webp", "", "", "", ""]);
    assert_eq!((material.metallic, loaded.source.left_out.len()), (1.0, 0));
    assert_eq!(loaded.source.notes, ["image 2 is left out: its data URI is not base64"]);
}

#[test]
fn lines_points_and_levels_of_detail_are_reported() {
    let mut file = File::triangle();
    file.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0}, "mode": 1}, file.primitive()]);
    file.json["extensionsUsed"] = json!(["MSFT_lod"]);
    let loaded = file.load().unwrap();
    assert_eq!(
        (loaded.mesh.triangle_count(), loaded.source.left_out),
        (1, vec!["lines and points", "levels of detail"])
    );
}

#[test]
fn json_reads_the_same_however_an_editor_saved_it() {
    let text = std::fs::read_to_string(cases().join("gltf-triangle-strip-and-fan.gltf")).unwrap();
    let clean = read(Format::Gltf, &text).unwrap().mesh;
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16] {
        assert_eq!(read(Format::Gltf, bytes).unwrap().mesh, clean);
    }
}
