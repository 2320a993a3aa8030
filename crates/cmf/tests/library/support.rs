//! What the tests share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cmf::Mesh;
use glam::{DVec3, Vec3};

pub fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

/// The folder of real models, if `CMF_CORPUS` names it or the folder that holds it.
pub fn required_corpus() -> PathBuf {
    let folder = PathBuf::from(std::env::var_os("CMF_CORPUS").expect("CMF_CORPUS must name the folder of real models"));
    Some(folder.join("corpus")).filter(|inner| inner.is_dir()).unwrap_or(folder)
}

pub fn triangles(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    let point = |corner| Vec3::from(mesh.positions().at(corner)).as_dvec3();
    (0..mesh.triangle_count()).map(move |triangle| [0, 1, 2].map(|corner| point(3 * triangle + corner)))
}

pub fn area(mesh: &Mesh) -> f64 {
    triangles(mesh).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The sum of each triangle's normal times its area.
pub fn vector_area(mesh: &Mesh) -> DVec3 {
    triangles(mesh).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// The signed volume about the middle of the bounds.
pub fn volume(mesh: &Mesh) -> f64 {
    let middle = DVec3::from(mesh.bounds().center());
    triangles(mesh).map(|[a, b, c]| (a - middle).dot((b - middle).cross(c - middle)) / 6.0).sum()
}

pub fn part_names(mesh: &Mesh) -> Vec<&str> {
    mesh.parts().iter().map(|part| &part.name[..]).collect()
}

/// Options that keep only the parts that match these patterns.
pub fn only(patterns: &[&str]) -> cmf::LoadOptions {
    let edits = cmf::Edits { only: patterns.iter().map(|&pattern| pattern.into()).collect(), ..Default::default() };
    cmf::LoadOptions { edits, ..Default::default() }
}

/// The files in each folder of `folder`, in order. There must be some.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(entries(folder.into()).filter(|path| path.is_dir()).flat_map(entries));
    assert!(!files.is_empty(), "{folder:?} is empty");
    files.sort();
    files
}

/// The rows of a folder's `expected.tsv`, by the names of the columns.
pub fn expected_rows(folder: &Path) -> Vec<HashMap<String, String>> {
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut lines = table.lines().map(|line| line.split('\t').map(String::from));
    let columns = lines.next().unwrap();
    lines.map(|line| columns.clone().zip(line).collect()).collect()
}

/// Every model in the corpus, except those that are expected to be errors.
pub fn corpus_models() -> impl Iterator<Item = Mesh> {
    let folder = required_corpus();
    let errors = expected_rows(&folder).into_iter().filter(|row| row["outcome"] == "error");
    let errors = Vec::from_iter(errors.map(|row| folder.join(&row["file"])));
    let is_model = move |path: &PathBuf| cmf::Format::of_path(path).is_some() && !errors.contains(path);
    files_below(&folder).into_iter().filter(is_model).map(|path| cmf::load(path, &Default::default()).unwrap().mesh)
}

/// Reads a file of some format from memory.
pub fn read(format: cmf::Format, bytes: impl AsRef<[u8]>) -> cmf::Result<cmf::Loaded> {
    cmf::load_bytes(bytes.as_ref(), &cmf::LoadOptions { format: Some(format), ..Default::default() })
}

/// A file that Blender or gltfpack wrote.
pub fn exported(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/exported").join(name)
}

/// Checks that a call failed in this way, with these phrases in its message.
#[track_caller]
pub fn assert_fails<T>(result: cmf::Result<T>, kind: cmf::ErrorKind, phrases: &[&str]) {
    let Err(error) = result else { panic!("no error, where {phrases:?} was expected") };
    assert!(error.kind() == kind && phrases.iter().all(|phrase| error.to_string().contains(phrase)), "{error:?}");
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?} is not {expected:?}");
}
