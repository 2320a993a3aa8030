//! Files that ask for too much.

use cmf::ErrorKind::{Invalid, Limit};
use cmf::{Format, Limits, LoadOptions, Source};
use serde_json::{Value, json};

use crate::gltf::builder::File;
use crate::support::{assert_fails, cases, exported, read};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn within(limits: Limits) -> LoadOptions {
    LoadOptions { limits, ..LoadOptions::default() }
}

#[test]
fn every_format_takes_as_many_triangles_as_the_limit_and_no_more() {
    let golden = cases().with_file_name("golden").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let others = ["scene.fbx", "scene.glb", "scene-draco.glb", "gltfpack-instanced.glb", "scene.ply", "scene.stl"];
    for path in golden.chain(others.map(exported)).filter(|path| Format::of_path(path).is_some()) {
        // A scene is checked without being baked, and its instances that are not drawn count too.
        if cmf::layout_of(&path).unwrap() == Some(cmf::Layout::V3) {
            let count = cmf::check(&path, &LoadOptions::default()).unwrap().triangles as u64;
            let checked = |triangles| cmf::check(&path, &within(Limits { triangles, ..Limits::default() }));
            assert!(checked(count).is_ok());
            assert_fails(checked(count - 1), Limit, &["triangles is past the limit"]);
            continue;
        }
        let count = cmf::check(&path, &LoadOptions::default()).unwrap().triangles as u64;
        let [enough, too_few] = [count, count - 1].map(|triangles| within(Limits { triangles, ..Limits::default() }));
        assert_eq!(cmf::load(&path, &enough).unwrap().mesh.triangle_count() as u64, count);
        assert_fails(cmf::load(&path, &too_few), Limit, &["triangles is past the limit"]);
        assert_fails(cmf::load_gpu(&path, &too_few), Limit, &["triangles is past the limit"]);
    }
}

#[test]
fn every_kind_of_compression_obeys_the_limit() {
    let tight = within(Limits { decompressed_bytes: 50, ..Limits::default() });
    let golden = ["tent-classic-zstd.cmf", "tent-v1-zstd.cmf", "packed-torus.cmf"]
        .map(|name| cases().with_file_name("golden").join(name));
    for path in golden.into_iter().chain(["gltfpack-cc.glb", "scene-draco.glb", "scene.fbx"].map(exported)) {
        assert_fails(cmf::load(&path, &tight), Limit, &[]);
    }
    assert!(cmf::load(exported("scene.stl"), &tight).is_ok());
}

#[test]
fn bytes_that_a_gltf_reads_many_times_count_as_expansion() {
    let mut file = File::triangle();
    file.primitive()["targets"] = Value::from(vec![json!({"POSITION": 0}); 100]);
    file.json["meshes"][0]["weights"] = Value::from(vec![1; 100]);
    let load =
        |decompressed_bytes| cmf::load_bytes(&file.glb(), &within(Limits { decompressed_bytes, ..Limits::default() }));
    assert_eq!(load(3600).unwrap().mesh.positions().at(1), [101.0, 0.0, 0.0]);
    assert_fails(load(3599), Limit, &["shared data"]);
}

#[test]
fn a_name_that_many_parts_could_copy_is_short() {
    let [longest, too_long] = [4096, 4097].map(|len| "a".repeat(len));
    for keyword in ["o", "g", "usemtl"] {
        assert!(read(Format::Obj, format!("{keyword} {longest}\n{TRIANGLE}")).is_ok());
        assert_fails(read(Format::Obj, format!("{keyword} {too_long}\n{TRIANGLE}")), Limit, &["name"]);
    }
    for (list, key) in [("nodes", "name"), ("meshes", "name"), ("images", "uri")] {
        let mut file = File::triangle();
        file.json["images"] = json!([{"uri": format!("data:{too_long}")}]);
        assert!(file.load().is_ok());
        file.json[list][0][key] = too_long.clone().into();
        assert_fails(file.load(), Limit, &["name"]);
    }
}

#[test]
fn a_name_that_would_not_be_read_back_is_not_written() {
    let mesh = read(Format::Obj, TRIANGLE).unwrap().mesh;
    let mesh = mesh.with_parts(vec![cmf::Part::new("a".repeat(4097), None, 0..1)], Vec::new()).unwrap();
    for format in [Format::Obj, Format::Glb] {
        let options = cmf::SaveOptions { format: Some(format), ..Default::default() };
        assert_fails(cmf::save_to(&mesh, Vec::new(), &options), Limit, &["name"]);
    }
}

#[test]
fn a_side_file_is_not_read_without_end() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("a.obj");
    std::fs::write(folder.path().join("a.mtl"), "newmtl m\n").unwrap();
    let spellings = String::from_iter((0..17).map(|count| format!("mtllib {}a.mtl\n", "./".repeat(count))));
    std::fs::write(&model, spellings + TRIANGLE).unwrap();
    let source = cmf::check(&model, &LoadOptions::default()).unwrap().source;
    assert_eq!(source.side_files.len(), 1);
    assert!(matches!(&source.notes[..], [note] if note.contains("more than 16")), "{:?}", source.notes);
}

#[test]
fn a_ply_header_declares_only_so_much() {
    for line in ["element other 1\n", "property float x\n"] {
        let header = format!("ply\nformat ascii 1.0\nelement vertex 1\n{}end_header\n", line.repeat(4097));
        assert_fails(read(Format::Ply, header), Limit, &["4097"]);
    }
}

/// A classic file whose zstd frame says that it holds `triangles`, and then has 8 GiB of zeros.
fn outgrowing_frame(triangles: u32) -> Vec<u8> {
    // A window of 128 KiB, a size of 8 bytes, and blocks that each repeat a byte to fill the window.
    let frame = [&b"\x28\xb5\x2f\xfd\xc0\x38"[..], &(96 * u64::from(triangles)).to_le_bytes()].concat();
    let blocks = b"\x02\x00\x10\x00".repeat(1 << 16);
    [&b"COLUMBUS MODEL FORMAT"[..], &triangles.to_le_bytes(), b"\xff", &frame, &blocks, b"\x01\x00\x00"].concat()
}

#[test]
fn claims_are_refused_for_what_they_are() {
    let check = |bytes: &[u8]| cmf::check(Source::Bytes(bytes), &LoadOptions::default());
    let billions = 4_000_000_000u32.to_le_bytes();
    let thirty_bytes = [&b"COLUMBUS MODEL FORMAT"[..], &billions, &[0; 5]].concat();
    assert_fails(check(&thirty_bytes), Invalid, &["4000000000 triangles"]);
    assert_fails(read(Format::Stl, [&[0; 80][..], &billions].concat()), Invalid, &["4000000000 triangles"]);
    assert_fails(read(Format::Bob, billions.repeat(4)), Invalid, &[]);

    for triangles in [1, 100_000] {
        assert_fails(check(&outgrowing_frame(triangles)), Invalid, &[]);
    }
    assert_fails(check(&outgrowing_frame(4_000_000_000)), Limit, &["decompressed bytes"]);

    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"children": [0]}]);
    assert_fails(file.load(), Invalid, &["cycle"]);
    // Each level would double the one below.
    let level = |node| json!({"mesh": 0, "children": if node < 40 { vec![node + 1; 2] } else { Vec::new() }});
    file.json["nodes"] = Value::from_iter((0..=40).map(level));
    assert_fails(file.load(), Invalid, &["two parents"]);

    let mut file = File::triangle();
    file.primitive()["attributes"]["POSITION"] = file.floats("VEC3", &vec![[0.0; 3]; 90_000]);
    (file.json["nodes"], file.json["scenes"]) = (Value::from(vec![json!({"mesh": 0}); 20_000]), json!([]));
    assert_fails(file.load(), Limit, &["triangles"]);
}

/// A claim that was believed would run out of memory here, or of its one second of processor time.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn claims_are_refused_under_a_cap_of_2_gb() {
    let script =
        r#"ulimit -v 2000000 && ulimit -t 1 && exec "$0" --exact limits::claims_are_refused_for_what_they_are"#;
    let output = std::process::Command::new("sh").args(["-c", script]).arg(std::env::current_exe().unwrap()).output();
    let output = output.unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}
