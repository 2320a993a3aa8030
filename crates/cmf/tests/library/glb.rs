//! Writing GLB.

use std::path::{Path, PathBuf};
use std::process::Command;

use cmf::{Attribute, Attributes, ErrorKind, Format, Material, Mesh, Part, SaveOptions, Textures};

use crate::extras::ornate;
use crate::images::{flat, separate_maps};
use crate::samples::{saved, with_material};
use crate::support::{assert_fails, assert_near, cases, corpus_models, exported, read};

fn round_trip(mesh: &Mesh) -> Mesh {
    read(Format::Glb, saved(mesh, &SaveOptions { format: Some(Format::Glb), ..Default::default() })).unwrap().mesh
}

fn scene() -> Mesh {
    cmf::load(exported("scene.glb"), &Default::default()).unwrap().mesh
}

/// Values that glTF forbids, hostile names, and a part whose triangles lie apart.
fn awkward() -> Mesh {
    let corners = Attribute::indexed(vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]], [0, 1, 2].repeat(3)).unwrap();
    let paths = ["a b#%?.png", "dir/é.png", "metal.png", "rough.png", "a b#%?.png", "glow.jpg"];
    let textures = Textures::from_paths(paths.map(String::from));
    let material = Material::basic("\"}\n".into(), [2., -1., 0.5, 0.5], 7., -1., textures);
    let parts = vec![
        Part { name: "\\\u{1b}\"".into(), material: Some(0), ranges: vec![0..1, 2..3] },
        Part::new("", None, 1..2),
    ];
    let mesh = Mesh::new(corners).unwrap().with_parts(parts, vec![material]).unwrap();
    let mesh =
        mesh.with_normals(Attribute::per_corner([[0., 0., 0.], [0., 0., 3e38], [0., 1e-30, 0.]].repeat(3))).unwrap();
    let mesh =
        mesh.with_tangents(Attribute::per_corner([[0.; 4], [2., 0., 0., -0.3], [0., 1., 0., 9.]].repeat(3))).unwrap();
    let mesh = mesh.with_uvs(Attribute::per_corner(vec![[-3., 3e38]; 9])).unwrap();
    mesh.with_colors(Attribute::per_corner(vec![[2., -1., 0.5, 9.]; 9])).unwrap()
}

/// As many vertices as 16-bit indices allow, or three more.
fn wide(vertices: usize) -> Mesh {
    Mesh::new(Attribute::per_corner(Vec::from_iter((0..vertices).map(|n| [n as f32, (n % 2) as f32, 0.0])))).unwrap()
}

fn assert_parts_come_back(before: Mesh) {
    let after = round_trip(&before);
    let summary = |mesh: &Mesh| {
        let material = |part: &Part| part.material.map(|index| mesh.materials()[index].name.clone());
        Vec::from_iter(mesh.parts().iter().map(|part| (part.name.clone(), part.triangle_count(), material(part))))
    };
    assert_eq!(summary(&after), summary(&before));
    let corners = before.parts().iter().flat_map(Part::triangles).flat_map(|triangle| 3 * triangle..3 * triangle + 3);
    for (new, old) in corners.enumerate() {
        assert_eq!(after.positions().at(new), before.positions().at(old));
        if let Some(uvs) = before.uvs() {
            assert_near(after.uvs().unwrap().at(new), uvs.at(old), 1e-4);
        }
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn the_corpus_comes_back() {
    corpus_models().for_each(assert_parts_come_back);
}

#[test]
fn everything_comes_back() {
    [scene(), wide(65535), wide(65538)].into_iter().for_each(assert_parts_come_back);
    let (before, after) = (scene(), round_trip(&scene()));
    assert_eq!(after.materials(), before.materials());
    assert!(after.normals().unwrap().corners().eq(before.normals().unwrap().corners()));
    assert!(after.tangents().unwrap().corners().eq(before.tangents().unwrap().corners()));
    assert!(after.second_uvs().unwrap().corners().eq(before.second_uvs().unwrap().corners()));
    assert!(after.colors().unwrap().corners().eq(before.colors().unwrap().corners()));
}

#[test]
fn values_are_brought_into_range_and_names_stay_text() {
    let (before, after) = (awkward(), round_trip(&awkward()));
    assert_eq!(after.normals().unwrap().values()[..3], [[0., 1., 0.], [0., 0., 1.], [0., 1., 0.]]);
    assert_eq!(after.tangents().unwrap().values()[..3], [[1., 0., 0., 1.], [1., 0., 0., -1.], [0., 1., 0., 1.]]);
    assert_eq!(after.colors().unwrap().at(0), [1., 0., 0.5, 1.]);
    let expected =
        Material { base_color: [1., 0., 0.5, 0.5], metallic: 1., roughness: 0., ..before.materials()[0].clone() };
    assert_eq!((after.materials(), &after.parts()[0].name), (&[expected][..], &before.parts()[0].name));
}

fn ornate_with_image() -> Mesh {
    with_material(ornate()).with_images(vec![flat(image::ImageFormat::Tga, 2, [128, 128, 255, 255])])
}

/// A folder with the images of `awkward`, but for the emissive one.
fn folder_with_images() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("dir")).unwrap();
    for path in &awkward().materials()[0].textures.paths()[..4] {
        std::fs::copy(cases().join("grain.png"), folder.path().join(path)).unwrap();
    }
    folder
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no ? in a file name")]
fn only_images_that_a_viewer_can_load_are_linked_but_all_paths_are_kept() {
    let folder = folder_with_images();
    let path = folder.path().join("model.glb");
    let options = SaveOptions { images: Some(cmf::Images::Link), ..SaveOptions::default() };
    let saved = cmf::save(&awkward(), &path, &options).unwrap();
    let file = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
    assert!(file.contains(r#""images":[{"uri":"a%20b%23%25%3F.png"},{"uri":"dir/%C3%A9.png"},"#), "{file}");
    assert!(saved.left_out[0].contains("images"));
    // Metalness and roughness are merged into a new image.
    let kept =
        Textures { metallic: String::new(), roughness: String::new(), ..awkward().materials()[0].textures.clone() };
    assert_eq!(cmf::load(&path, &Default::default()).unwrap().mesh.materials()[0].textures, kept);
}

#[test]
fn only_our_own_glb_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    (0..2).for_each(|_| drop(cmf::save(&scene(), &path, &SaveOptions::default()).unwrap()));
    std::fs::copy(exported("scene.glb"), &path).unwrap();
    assert_fails(cmf::save(&scene(), &path, &SaveOptions::default()), ErrorKind::Protected, &["--force"]);
}

#[test]
#[ignore = "needs Node.js, with gltf-validator in NODE_PATH"]
fn the_khronos_validator_finds_no_error() {
    let all = Attributes::default();
    let second_uvs_alone = wide(3).with_second_uvs(Attribute::per_corner(vec![[0.0; 2]; 3])).unwrap();
    let meshes = [scene(), awkward(), wide(65535), wide(65538), second_uvs_alone, separate_maps(), ornate_with_image()];
    let meshes = meshes.map(|mesh| (mesh, all));
    let fewer =
        [Attributes { uvs: false, ..all }, Attributes { normals: false, ..all }].map(|fewer| (awkward(), fewer));
    assert_valid(meshes.into_iter().chain(fewer));
}

#[test]
#[ignore = "needs CMF_CORPUS, and Node.js with gltf-validator in NODE_PATH"]
fn the_khronos_validator_finds_no_error_in_the_corpus() {
    assert_valid(corpus_models().map(|mesh| (mesh, Attributes::default())));
}

fn assert_valid(meshes: impl Iterator<Item = (Mesh, Attributes)>) {
    let folder = folder_with_images();
    validate(meshes.enumerate().map(|(number, (mesh, attributes))| {
        let path = folder.path().join(format!("{number}.glb"));
        cmf::save(&mesh, &path, &SaveOptions { attributes, ..Default::default() }).unwrap();
        path
    }));
}

/// Runs the Khronos validator.
pub fn validate(files: impl Iterator<Item = PathBuf>) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/validate-glb.js");
    assert!(Command::new("node").arg(script).args(files).status().unwrap().success());
}
