//! Files of every format, cut short and with bytes changed. `fuzz/` does the same at length.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use cmf::{ErrorKind, Format, Layout, Limits, LoadOptions, Resolver};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::samples::{layout, saved};
use crate::support::{cases, exported};

/// Tries for each file, of each kind of damage.
const TRIES: usize = 150;

const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1.5 0 0\n0 1e1 0\n3 0 1 2\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1e1 0\n\
    endloop\nendfacet\nendsolid a\n";

struct Model {
    path: PathBuf,
    format: Format,
    bytes: Vec<u8>,
}

fn models() -> Vec<Model> {
    let folders = [cases(), cases().with_file_name("golden"), exported("")];
    let paths = folders.into_iter().flat_map(|folder| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    let files = paths.filter(|path| path.is_file()).map(|path| (std::fs::read(&path).unwrap(), path));
    let texts = [(PLY, "text.ply"), (STL, "text.stl")].map(|(text, name)| (text.into(), name.into()));
    let model = |(bytes, path)| Some(Model { format: Format::of_path(&path)?, path, bytes });
    let models = Vec::from_iter(files.chain(texts).filter_map(model));
    for format in Format::ALL.into_iter().filter(|format| format.is_readable()) {
        assert!(models.iter().any(|model| model.format == format), "there is no {format} file");
    }
    models
}

fn random() -> impl FnMut(usize) -> usize {
    let mut generator = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    move |bound| generator.next_u32() as usize % bound
}

/// Whether `bytes` load in the model's place. What does must be fit to save, and what does not must
/// be refused for what it is, and not for the memory that it claims.
fn loads(model: &Model, bytes: &[u8], damage: &str) -> bool {
    let folder = model.path.parent().unwrap().to_owned();
    let options = LoadOptions {
        format: Some(model.format),
        resolver: Some(Resolver::new(move |name: &Path| {
            std::fs::read(folder.join(name.file_name().unwrap_or_default()))
        })),
        limits: Limits { triangles: 100_000, decompressed_bytes: 1 << 26, ..Limits::default() },
        ..LoadOptions::default()
    };
    let attempt = || match cmf::load_bytes(bytes, &options) {
        Ok(loaded) => {
            let again = cmf::load_bytes(&saved(&loaded.mesh, &layout(Layout::V2)), &options).unwrap();
            assert_eq!(again.mesh.triangle_count(), loaded.mesh.triangle_count());
            true
        }
        Err(error) => {
            assert!(error.kind() != ErrorKind::OutOfMemory && !error.to_string().contains(char::is_control), "{error}");
            false
        }
    };
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| panic!("{} with {damage}", model.path.display()))
}

#[test]
fn a_file_that_is_cut_short_is_refused_if_its_format_can_tell() {
    for model in models() {
        let (len, mut random) = (model.bytes.len(), random());
        let states_its_size = matches!(model.format, Format::Cmf | Format::Bob | Format::Glb);
        let ends = if len <= 8 * TRIES { Vec::from_iter(0..len) } else { (0..TRIES).map(|_| random(len)).collect() };
        for end in ends {
            let loaded = loads(&model, &model.bytes[..end], &format!("{end} bytes"));
            assert!(!(loaded && states_its_size), "{} loads with {end} of {len} bytes", model.path.display());
        }
    }
}

#[test]
fn changed_bytes_give_a_model_or_an_error() {
    /// What makes counts huge, floats infinite and text end.
    const AWKWARD: &[u8] = b"\x00\x01\x7f\x80\xff\n -/9e";
    let mut outcomes = [0; 2];
    for model in models() {
        let mut random = random();
        for _ in 0..TRIES {
            let (mut bytes, mut damage) = (model.bytes.clone(), String::new());
            for _ in 0..=random(3) {
                // Headers deserve more than their share.
                let reach = if random(4) == 0 { bytes.len().min(100) } else { bytes.len() };
                let at = random(reach);
                bytes[at] = if random(2) == 0 { AWKWARD[random(AWKWARD.len())] } else { bytes[at] ^ 1 << random(8) };
                damage += &format!("{:#04x} at {at}; ", bytes[at]);
            }
            // Version 2's checksum would stop every change before the decoder.
            if bytes.starts_with(b"\x89CMF") {
                let checksum = crc32fast::hash(&bytes[8..]);
                bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
            }
            outcomes[usize::from(loads(&model, &bytes, &damage))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > TRIES), "{outcomes:?}");
}
