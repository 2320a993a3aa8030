//! glTF that is damaged, too large, or reaches for other files.

use std::io::ErrorKind::{NotFound, PermissionDenied};

use cmf::ErrorKind::{Invalid, Io, Limit, Unsupported};
use cmf::{Limits, LoadOptions, Resolver};
use serde_json::{Value, json};

use super::builder::{FLOAT, File, UNSIGNED_BYTE};
use crate::support::assert_fails;

#[test]
fn each_broken_reference_is_named() {
    let changes = [
        ("/nodes/0", json!({"mesh": 4}), "mesh 4 does not exist"),
        ("/nodes/0", json!({"mesh": -1}), "line 1: not valid glTF: -1 is not an index"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "cycle"),
        ("/nodes", json!([{"children": [1, 1]}, {"mesh": 0}]), "node 1 has two parents"),
        ("/nodes/0", json!({"mesh": 0, "skin": 0}), "skin 0 does not exist"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e300, 1, 1]}), "past the range of 32-bit floats"),
        ("/nodes/0", json!({}), "no triangles"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9 does not exist"),
        ("/meshes/0/primitives/0", json!({"attributes": {"POSITION": 0}, "material": 0}), "material 0 does not exist"),
        ("/meshes/0/primitives/0", json!({"attributes": {"POSITION": 0}, "indices": 1}), "index 3 is out of range"),
        ("/accessors/0/count", json!(6), "accessor 0: its 6 items run past the end of buffer view 0"),
        ("/accessors/0/type", json!("VEC2"), "where 3 are needed"),
        ("/accessors/0", json!({"type": "VEC3", "componentType": FLOAT, "count": 900_000_000}), "no data"),
        ("/bufferViews/0/byteOffset", json!(1000), "buffer 0 is cut short"),
        ("/buffers/0", json!({"uri": "data:application/octet-stream;base64,!"}), "data URI is damaged"),
    ];
    for (pointer, value, phrase) in changes {
        let mut file = File::triangle();
        file.accessor("SCALAR", UNSIGNED_BYTE, &[0u8, 1, 3]);
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_fails(file.load(), Invalid, &[phrase]);
    }
}

#[test]
fn version_one_is_unsupported() {
    let file = br#"{"asset": {"version": "1.0"}, "nodes": {"root": {}}}"#;
    assert_fails(cmf::load_bytes(file, &LoadOptions::default()), Unsupported, &["version \"1.0\""]);
}

#[test]
fn no_truncation_of_a_glb_loads() {
    let glb = File::triangle().glb();
    (0..glb.len()).for_each(|len| assert!(cmf::load_bytes(&glb[..len], &LoadOptions::default()).is_err(), "{len}"));
}

#[test]
fn what_multiplies_is_counted_before_it_is_read() {
    let mut file = File::triangle();
    let copies = file.floats("VEC3", &vec![[0.0; 3]; 4000]);
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": copies}}}});
    file.json["nodes"] = Value::from(vec![node; 4000]);
    file.json["scenes"] = json!([]);
    assert_fails(file.load(), Limit, &["instances"]);
    file.json["accessors"][0]["count"] = 3_000_000.into();
    assert_fails(file.load(), Limit, &["triangles"]);

    let mut file = File::triangle();
    file.json["nodes"] =
        Value::from_iter((1..=1000).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]));
    assert_fails(file.load(), Limit, &["nesting"]);
    let deeper = LoadOptions { limits: Limits { nesting: 1001, ..Limits::default() }, ..Default::default() };
    assert_eq!(cmf::load_bytes(&file.glb(), &deeper).unwrap().mesh.triangle_count(), 1);
}

#[test]
fn compressed_views_cannot_claim_more_than_their_bytes_can_hold() {
    for (count, kind, phrase) in [(1u64 << 30, Invalid, "damaged"), (1 << 40, Limit, "decompressed")] {
        let mut file = File::triangle();
        let how = json!({"buffer": 0, "byteLength": 36, "byteStride": 12, "count": count, "mode": "ATTRIBUTES"});
        file.json["bufferViews"][0]["extensions"] = json!({"KHR_meshopt_compression": how});
        assert_fails(file.load(), kind, &[phrase]);
    }
}

#[test]
fn buffers_are_opened_only_where_the_caller_allows() {
    let folder = tempfile::tempdir().unwrap();
    let (inner, mut file) = (folder.path().join("inner"), File::triangle());
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(folder.path().join("data.bin"), &file.data).unwrap();
    let model = inner.join("model.gltf");
    let mut load = |uri: &str, options: &LoadOptions| {
        file.json["buffers"] = json!([{"uri": uri}, {"uri": "only-for-animation.bin"}]);
        std::fs::write(&model, file.json.to_string()).unwrap();
        cmf::load(&model, options)
    };
    let (plain, rooted) =
        (LoadOptions::default(), LoadOptions { asset_root: Some(folder.path().into()), ..Default::default() });
    assert_fails(load("..%2Fdata.bin", &plain), Io(PermissionDenied), &["../data.bin", "--asset-root"]);
    assert_fails(load("file:///data.bin", &rooted), Io(PermissionDenied), &["URL"]);
    assert_fails(load("gone.bin", &rooted), Io(NotFound), &["model.gltf", "gone.bin"]);
    assert_eq!(load("../data.bin", &rooted).unwrap().source.side_files.len(), 1);

    let json = file.json.to_string().into_bytes();
    assert_fails(cmf::load_bytes(&json, &plain), Io(PermissionDenied), &["no folder"]);
    let resolver = Some(Resolver::new(move |_| Ok(file.data.clone())));
    assert_eq!(cmf::load_bytes(&json, &LoadOptions { resolver, ..plain }).unwrap().mesh.triangle_count(), 1);
}
