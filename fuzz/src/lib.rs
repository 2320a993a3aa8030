//! What every target does with its input: load it, and if that works, write it and read it back.

use cmf::{Edits, Error, ErrorKind, Format, Layout, Limits, LoadOptions, Mesh, Normals, Quantization};
use cmf::{Resolver, SaveOptions, Source, Target};

/// Small, so that an input within them is quick, and a slow one is a finding.
pub const LIMITS: Limits =
    Limits { triangles: 5_000, decompressed_bytes: 1 << 20, nesting: 50, instances: 500, pixels: 1 << 16 };

/// What follows this mark in an input is every side file that the model names.
const SIDE_FILE: &[u8] = b"\n--side--\n";

/// Loads `input` as `format` and writes it in two ways. Its checksum picks those and the edits, so
/// that a plain model file is a valid input.
pub fn convert(input: &[u8], format: Format) {
    let [edit, first, second, _] = crc32fast::hash(input).to_le_bytes().map(usize::from);
    let (model, options) = opened(input, format, edit);
    match cmf::load_bytes(model, &options) {
        Ok(loaded) => [first, second].into_iter().for_each(|pick| write_and_read(&loaded.mesh, output(pick))),
        Err(error) => check_refusal(&error),
    }
}

/// Loads `input` as a scene and in the pose of a clip, and takes the scene through GLB and back.
pub fn convert_scene(input: &[u8], format: Format) {
    let (model, options) = opened(input, format, crc32fast::hash(input) as usize);
    let edits = Edits { clip: Some("0".into()), time: 0.5, ..options.edits.clone() };
    if let Err(error) = cmf::load_bytes(model, &LoadOptions { edits, ..options.clone() }) {
        check_refusal(&error);
    }
    let mut file = Vec::new();
    let glb = SaveOptions { format: Some(Format::Glb), layout: Some(Layout::V3), threads: 1, ..SaveOptions::default() };
    match cmf::convert(Source::Bytes(model), Target::Writer(&mut file), &options, &glb) {
        Ok(converted) => {
            let read = cmf::load_scene(Source::Bytes(&file), &reading(Format::Glb));
            let scene = read.unwrap_or_else(|error| panic!("a scene's GLB does not load: {error}")).scene;
            let instances = scene.nodes.iter().filter(|node| node.mesh.is_some()).count();
            assert_eq!(converted.saved.scene.map(|own| own.instances), Some(instances));
        }
        Err(error) => check_refusal(&error),
    }
}

/// The model in `input`, and options that give it its side file and the `edit` with this number.
fn opened(input: &[u8], format: Format, edit: usize) -> (&[u8], LoadOptions) {
    let (model, side) = match input.windows(SIDE_FILE.len()).position(|window| window == SIDE_FILE) {
        Some(at) => (&input[..at], input[at + SIDE_FILE.len()..].to_vec()),
        None => (input, Vec::new()),
    };
    let resolver = Some(Resolver::new(move |_| Ok(side.clone())));
    (model, LoadOptions { resolver, edits: edits(edit), limits: LIMITS, ..reading(format) })
}

/// Under these limits nothing needs much memory, so running out means that a claim was believed.
pub fn check_refusal(error: &Error) {
    assert_ne!(error.kind(), ErrorKind::OutOfMemory, "{error}");
    assert!(!error.to_string().contains(char::is_control), "{error:?}");
}

fn write_and_read(mesh: &Mesh, options: SaveOptions) {
    let mut file = Vec::new();
    let saved = match cmf::save_to(mesh, &mut file, &SaveOptions { threads: 1, ..options.clone() }) {
        Ok(saved) => saved,
        // Quantising can lose every triangle, or meet values that no grid spans. A name can be too long.
        Err(error) if options.quantize.is_some() || error.kind() == ErrorKind::Limit => {
            return check_refusal(&error);
        }
        Err(error) => panic!("{options:?} refuses a mesh that loaded: {error}"),
    };
    assert_eq!(saved.triangles + saved.collapsed, mesh.triangle_count(), "{options:?}");
    let format = options.format.unwrap_or(Format::Cmf);
    if format.is_readable() {
        let read = cmf::check(Source::Bytes(&file), &reading(format));
        let read = read.unwrap_or_else(|error| panic!("{options:?} wrote a file that does not load: {error}"));
        assert_eq!(read.triangles, saved.triangles, "{options:?}");
    }
}

fn reading(format: Format) -> LoadOptions {
    LoadOptions { format: Some(format), threads: 1, ..LoadOptions::default() }
}

fn edits(pick: usize) -> Edits {
    let none = Edits::default();
    match pick % 8 {
        0 => Edits { normals: Normals::Recompute, ..none },
        1 => Edits { normals: Normals::Recompute, crease_angle: Some(20.0), tangents: true, ..none },
        2 => Edits { center: true, scale: 100.0, left_handed: true, flip_v: true, ..none },
        3 => Edits { only: vec!["*a*".into()], normals: Normals::AsStored, ..none },
        _ => none,
    }
}

fn output(pick: usize) -> SaveOptions {
    let layout = |layout| SaveOptions { layout: Some(layout), ..SaveOptions::default() };
    let format = |format| SaveOptions { format: Some(format), ..SaveOptions::default() };
    let quantize = |grid| Some(Quantization { grid, position_bits: 20, uv_bits: 20, normal_bits: 16 });
    match pick % 12 {
        0 => layout(Layout::Classic),
        1 => layout(Layout::V1),
        2 => layout(Layout::V2),
        3 => SaveOptions { quantize: quantize(Some(0.01)), lods: 2, ..layout(Layout::V2) },
        4 => SaveOptions { compress: true, ..layout(Layout::V2) },
        5 => SaveOptions::packed(),
        6 => SaveOptions { quantize: quantize(None), lods: 1, ..SaveOptions::packed() },
        7 => format(Format::Obj),
        8 => format(Format::Glb),
        9 => format(Format::Bob),
        10 => format(Format::Ibo),
        _ => format(Format::Header),
    }
}
