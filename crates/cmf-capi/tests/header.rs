//! `cmf.h` is what the Rust source says.

use std::path::Path;
use std::{env, fs};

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
    let generated = Vec::from_iter(generated.split("/**").map(shorten)).join("/**");
    let header = root.join("include/cmf.h");
    if env::var_os("CMF_UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read_to_string(header).unwrap() == generated, "cmf.h is stale; run this test with CMF_UPDATE_HEADER=1");
}
