//! Losses and options as values, which a program words for itself.

use cmf::{ErrorKind, Format, Layout, Limits, LoadOptions, Loss, SaveOptions, Semantic, setting};

use crate::samples::{as_format, layout, obj, saved};
use crate::support::read;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn readers_report_what_they_do_not_know() {
    let losses = |format, bytes: &[u8]| read(format, bytes).unwrap().source.losses;
    assert_eq!(losses(Format::Obj, format!("# hello\n{TRIANGLE}\u{1a}").as_bytes()), []);
    assert_eq!(losses(Format::Obj, format!("shadow_obj a.obj\n{TRIANGLE}").as_bytes()), [Loss::UnknownData]);

    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        property float confidence\nelement face 1\nproperty list uchar int vertex_indices\nelement camera 1\n\
        property float focal\nend_header\n0 0 0 1\n1 0 0 1\n0 1 0 1\n3 0 1 2\n35\n";
    assert_eq!(losses(Format::Ply, ply.as_bytes()), [Loss::OtherAttributes, Loss::UnknownData]);

    let gltf = r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["OMI_physics_body"],
        "nodes": [{"mesh": 0, "extras": {"health": 3}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "_HEAT": 0}}]}],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3", "bufferView": 0}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;
    assert_eq!(losses(Format::Gltf, gltf.as_bytes()), [Loss::OtherAttributes, Loss::Properties, Loss::UnknownData]);

    // The normals follow the header and the positions, and become an array of type 9.
    let mut v1 = saved(&obj(TRIANGLE), &layout(Layout::V1));
    v1[48 + 12 + 36] = 9;
    assert_eq!(losses(Format::Cmf, &v1), [Loss::OtherAttributes]);
}

#[test]
fn a_writer_reports_what_its_format_cannot_hold() {
    let mesh = obj("v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\no a\nf 1 2 3\no b\nf 3 2 1\n");
    let saved = cmf::save_to(&mesh, Vec::new(), &SaveOptions::default()).unwrap();
    assert_eq!(saved.losses, [Loss::Parts, Loss::Attribute(Semantic::Color)]);
    assert_eq!(saved.left_out, ["parts", "vertex colours"]);
}

#[test]
fn an_error_is_worded_with_a_program_s_own_names() {
    let named = |option| (option == setting::LEVEL).then(|| "Effort".to_owned());
    let error = SaveOptions { level: Some(5), ..Default::default() }.validate(Format::Cmf).unwrap_err();
    assert_eq!(error.to_string(), "--level needs --compress or --pack");
    assert_eq!(error.worded(named), "Effort needs --compress or --pack");

    // Advice to use an option that the program lacks is left out, and a file's name is no option.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("--force.h");
    std::fs::write(&path, "int mine;").unwrap();
    let error = cmf::save(&obj(TRIANGLE), &path, &Default::default()).unwrap_err();
    assert!(error.to_string().ends_with("choose another name, or use --force"));
    assert!(
        error.worded(named).ends_with("--force.h: not replaced, because CMF did not write it; choose another name")
    );

    let few = LoadOptions { limits: Limits { triangles: 0, ..Default::default() }, ..as_format(Format::Obj) };
    let error = cmf::load_bytes(TRIANGLE.as_bytes(), &few).unwrap_err();
    assert_eq!((error.kind(), Vec::from_iter(error.settings())), (ErrorKind::Limit, vec![setting::MAX_TRIANGLES]));
}
