//! Each row of the `expected.tsv` files: what a conversion with default options must give.

use std::collections::HashMap;
use std::path::Path;

use cmf::{Edits, Format, LoadOptions, Mesh, SaveOptions, Target};
use glam::{DVec3, Vec3};

use crate::scenes::support::{packed, stored};
use crate::support::{area, cases, expected_rows, required_corpus, vector_area, volume};

/// What the message must hold for each file that is an error.
const MESSAGES: [(&str, &[&str]); 6] = [
    ("obj-zero-based-face-indices.obj", &["line 5", "index 0", "start at 1"]),
    ("obj-face-index-past-last-vertex.obj", &["line 6", "index 5", "4 vertices"]),
    ("stl-binary-cut-short.stl", &["truncated", "3 triangles", "2 "]),
    ("gltf-unknown-required-extension.gltf", &["EXAMPLE_packed_geometry", "require", "support"]),
    ("cmf/sphere-other-magic.cmf", &["not a CMF file"]),
    ("cmf/torch-25-byte-header.cmf", &["size does not match the header"]),
];

#[test]
fn cases_convert_as_expected() {
    check_folder(&cases(), 1e-4);
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_converts_as_expected() {
    check_folder(&required_corpus(), 0.02);
}

#[test]
fn cases_hold_by_way_of_scenes() {
    check_scenes(&cases(), 1e-4);
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_holds_by_way_of_scenes() {
    check_scenes(&required_corpus(), 0.02);
    check_scenes(&required_corpus().with_file_name("cases"), 1e-4);
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn frames_hold_directly_and_by_way_of_scenes() {
    let folder = required_corpus().with_file_name("models/frames");
    for mut row in expected_rows(&folder) {
        let (path, clip, time) =
            (folder.join(&row["file"]), Some(row["clip"].clone()), row["seconds"].parse().unwrap());
        let posed = LoadOptions { edits: Edits { clip, time, ..Edits::default() }, ..LoadOptions::default() };
        let files = [std::fs::read(&path).unwrap(), scene(&path, &stored()).unwrap(), scene(&path, &packed()).unwrap()];
        for (way, file) in ["directly", "stored", "packed"].into_iter().zip(files) {
            row.insert("file".into(), format!("{} at {time} s, {way}", path.display()));
            check_row(&cmf::load_bytes(&file, &posed).unwrap().mesh, &row, 0.02);
        }
    }
}

fn scene(path: &Path, options: &SaveOptions) -> cmf::Result<Vec<u8>> {
    let mut file = Vec::new();
    cmf::convert(path, Target::Writer(&mut file), &LoadOptions::default(), options).map(|_| file)
}

fn check_scenes(folder: &Path, area_tolerance: f64) {
    for mut row in expected_rows(folder) {
        let path = folder.join(&row["file"]);
        if !matches!(Format::of_path(&path), Some(Format::Fbx | Format::Gltf | Format::Glb)) {
            continue;
        }
        if row["outcome"] != "ok" {
            assert!(scene(&path, &stored()).is_err(), "{path:?}");
            continue;
        }
        let triangles: usize = row["triangles"].parse().unwrap();
        for (way, options, tolerance) in [("stored", stored(), area_tolerance), ("packed", packed(), 0.02)] {
            let mut file = Vec::new();
            let converted = cmf::convert(&path, Target::Writer(&mut file), &LoadOptions::default(), &options).unwrap();
            // Packing drops the triangles that have no area, and says how many.
            row.insert("triangles".into(), (triangles - converted.saved.collapsed).to_string());
            row.insert("file".into(), format!("{}, {way}", path.display()));
            check_row(&cmf::load_bytes(&file, &LoadOptions::default()).unwrap().mesh, &row, tolerance);
        }
    }
}

fn check_folder(folder: &Path, area_tolerance: f64) {
    for row in expected_rows(folder) {
        let name = &row["file"];
        let mut file = Vec::new();
        let result = cmf::convert(
            &folder.join(name),
            Target::Writer(&mut file),
            &LoadOptions::default(),
            &SaveOptions::default(),
        );
        if row["outcome"] == "ok" {
            result.unwrap();
            check_row(&cmf::load_bytes(&file, &LoadOptions::default()).unwrap().mesh, &row, area_tolerance);
        } else {
            let message = result.unwrap_err().to_string();
            let (_, phrases) = MESSAGES.iter().find(|(file, _)| *file == name).unwrap();
            assert!(message.contains(name) && phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
        }
    }
}

fn check_row(mesh: &Mesh, row: &HashMap<String, String>, area_tolerance: f64) {
    let name = &row["file"];
    let number = |column: &str| row[column].parse::<f64>().unwrap();
    let vector = |column: &str| DVec3::from_slice(&Vec::from_iter(row[column].split(',').map(|x| x.parse().unwrap())));
    let (expected_area, diagonal) = (number("area"), vector("bbox_min").distance(vector("bbox_max")));
    let near =
        |what: &str, error: f64, tolerance: f64| assert!(error.abs() <= tolerance, "{name}: {what} is off by {error}");

    assert_eq!(mesh.triangle_count() as f64, number("triangles"), "{name}");
    near("area", area(mesh) - expected_area, area_tolerance * expected_area);
    for (column, corner) in [("bbox_min", mesh.bounds().min), ("bbox_max", mesh.bounds().max)] {
        near(column, (Vec3::from(corner).as_dvec3() - vector(column)).abs().max_element(), 1e-3 * diagonal);
    }
    if row.contains_key("volume") {
        near(
            "volume",
            volume(mesh) - number("volume"),
            0.02 * number("volume").abs() + 1e-3 * expected_area * diagonal,
        );
    } else {
        near("vector area", vector_area(mesh).distance(vector("vector_area")), 1e-4 * expected_area);
    }
}
