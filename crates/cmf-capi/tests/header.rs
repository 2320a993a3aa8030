//! `cmf.h` is what the Rust source says, and agrees with the library's tables.

use std::fmt::Debug;
use std::path::Path;
use std::{env, fs};

use cmf_runtime::scene::{LightKind, Motion};
use cmf_runtime::{AlphaMode, Channel, Filter, Mipmaps, Semantic, VertexFormat, Wrap};

#[test]
fn the_header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    // A comment of one line takes one line.
    let generated = String::from_utf8(generated).unwrap();
    let shorten = |piece: &str| match piece.split_once("*/") {
        Some((comment, rest)) if comment.trim().lines().count() == 1 => format!(" {} */{rest}", &comment.trim()[2..]),
        _ => piece.to_owned(),
    };
    let generated = tagged(&Vec::from_iter(generated.split("/**").map(shorten)).join("/**"), "CMF_Property");
    let header = root.join("include/cmf.h");
    if env::var_os("CMF_UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read_to_string(header).unwrap() == generated, "cmf.h is stale; run this test with CMF_UPDATE_HEADER=1");
}

/// Gives a tag to a struct that points to its own kind, which C cannot say without one.
fn tagged(header: &str, name: &str) -> String {
    let (before, after) = header.split_once(&format!("}} {name};")).unwrap();
    let (before, fields) = before.rsplit_once("typedef struct {").unwrap();
    let fields = fields.replace(&format!("const {name} *"), &format!("const struct {name} *"));
    format!("{before}typedef struct {name} {{{fields}}} {name};{after}")
}

/// The lines of an enum in `cmf.h`, such as `CMF_UV = 3,`.
fn enumerators(name: &str) -> Vec<&'static str> {
    let (before, _) = include_str!("../include/cmf.h").split_once(&format!("}} {name};")).unwrap();
    let (_, body) = before.rsplit_once("typedef enum {").unwrap();
    body.lines().map(str::trim).filter(|line| line.starts_with("CMF_")).collect()
}

#[test]
fn the_header_numbers_attributes_and_their_formats_as_the_library_does() {
    let line = |name: &str, number: u32| format!("CMF_{} = {number},", name.to_uppercase());
    assert_eq!(enumerators("CMF_Semantic"), Semantic::ALL.map(|semantic| line(semantic.name(), semantic as u32)));
    let formats = (0..256).filter_map(VertexFormat::from_number);
    let formats = Vec::from_iter(formats.map(|format| line(&format!("{format:?}"), format as u32)));
    assert_eq!(enumerators("CMF_VertexFormat"), formats);
}

#[test]
fn the_header_numbers_the_choices_of_materials_lights_and_tracks_as_the_library_does() {
    fn lines(prefix: &str, all: &[impl Debug], first: u32) -> Vec<String> {
        all.iter()
            .zip(first..)
            .map(|(choice, number)| format!("CMF_{prefix}_{choice:?} = {number},").to_uppercase())
            .collect()
    }
    assert_eq!(enumerators("CMF_AlphaMode"), lines("ALPHA", AlphaMode::ALL, 0));
    assert_eq!(enumerators("CMF_Wrap"), lines("WRAP", Wrap::ALL, 0));
    assert_eq!(enumerators("CMF_Filter"), lines("FILTER", Filter::ALL, 0));
    assert_eq!(enumerators("CMF_Mipmaps"), lines("MIPMAPS", Mipmaps::ALL, 0));
    assert_eq!(enumerators("CMF_Channel")[1..], lines("CHANNEL", Channel::ALL, 1));
    assert_eq!(enumerators("CMF_LightKind"), lines("LIGHT", LightKind::ALL, 0));
    assert_eq!(enumerators("CMF_Motion"), lines("MOTION", &Motion::ALL, 0));
}
