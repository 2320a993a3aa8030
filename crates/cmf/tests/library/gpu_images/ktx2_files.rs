//! KTX2 as we write it and as the runtime opens it.

use std::fs;
use std::path::Path;
use std::process::Command;

use cmf::ImageSlot::*;
use cmf::{BlockFormats, ErrorKind, GpuImage, Limits, LoadOptions, Material, PixelFormat, SaveOptions};

use super::pictures::*;
use crate::samples::saved_and_loaded;
use crate::support::assert_fails;
use crate::v2::golden;

/// One in every format that this build writes, stored and compressed.
fn every_file() -> Vec<Vec<u8>> {
    let plain = model(blocky(Normal, Material::default()), vec![(Normal, png(&ridges([5, 2])))]);
    let families = [Some(BlockFormats::Bc), cfg!(feature = "astc").then_some(BlockFormats::Astc)];
    let mut files = Vec::new();
    for (gpu_images, compress) in
        families.into_iter().flatten().flat_map(|family| [false, true].map(|z| (Some(family), z)))
    {
        for mesh in [&with_every_use(), &plain] {
            let mesh = saved_and_loaded(mesh, &SaveOptions { gpu_images, compress, ..bc() });
            files.extend(mesh.images().map(|image| image.bytes.to_vec()));
        }
    }
    files
}

#[test]
fn the_ktx2_crate_finds_the_same_levels_and_would_write_the_same_descriptor() {
    for file in every_file() {
        let (ours, theirs) = (open(&file), ktx2::Reader::new(&file).unwrap());
        let (header, format) = (theirs.header(), ours.format());
        assert_eq!(([header.pixel_width, header.pixel_height], theirs.writer()), (ours.size(), Some("CMF\0")));
        let (mut descriptor, type_size) = ktx2::dfd::Basic::from_format(header.format.unwrap()).unwrap();
        descriptor.color_primaries = descriptor.color_primaries.filter(|_| format.is_srgb());
        assert_eq!((theirs.basic_dfd(), header.type_size), (Some(&descriptor), type_size));
        let stored = ours.levels().iter().map(|level| (level.bytes().or(level.zstd()).unwrap(), level.byte_count()));
        assert!(theirs.levels().map(|level| (level.data, level.uncompressed_byte_length as usize)).eq(stored));
    }
}

#[test]
#[ignore = "needs Node.js with ktx-parse in NODE_PATH"]
fn ktx_parse_opens_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let (mut command, mut expected) = (Command::new("node"), String::new());
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/read-ktx2.js"));
    for (number, file) in every_file().iter().enumerate() {
        let (path, image) = (folder.path().join(format!("{number}.ktx2")), open(file));
        fs::write(&path, file).unwrap();
        command.arg(path);
        let name = image.format().name().replace("unorm-srgb", "srgb").replace("rgba8", "r8g8b8a8_");
        let name = ["-rgba-", "-rg-", "-r-", "-"].iter().fold(name, |name, part| name.replace(part, "_"));
        let lens = image.levels().iter().map(|level| level.bytes().or(level.zstd()).unwrap().len());
        expected += &format!("{name} {:?} {:?}\n", image.size(), Vec::from_iter(lens));
    }
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn stored_levels_are_borrowed_and_both_decoders_give_them_back() {
    let mesh = colored(png(&ramps([1024, 600])));
    let [stored, compressed] =
        [false, true].map(|compress| remade(&mesh, BaseColor, &SaveOptions { compress, ..bc() }));
    assert!(compressed.bytes.len() < stored.bytes.len() / 2);
    let (file, stored, compressed) = (stored.bytes.as_ptr_range(), open(&stored.bytes), open(&compressed.bytes));
    let by_libzstd = cmf::level_bytes(&compressed, 0).unwrap();
    for ((stored, compressed), by_libzstd) in stored.levels().iter().zip(compressed.levels()).zip(by_libzstd) {
        let expected = stored.bytes().unwrap();
        assert!(file.contains(&expected.as_ptr()) && compressed.bytes().is_none() && *by_libzstd == *expected);
        assert_eq!(stored.row_bytes(), stored.size()[0].div_ceil(4) as usize * 16);
        for level in [stored, compressed] {
            let mut bytes = vec![7; expected.len() + 1];
            level.decode(&mut bytes).unwrap();
            assert!(bytes == [expected, &[7]].concat());
            assert_fails(level.decode(&mut bytes[2..]), ErrorKind::Options, &["the buffer has"]);
        }
    }
}

#[test]
fn the_runtime_decodes_what_any_effort_compressed() {
    let mesh = model(cut_out(), vec![(BaseColor, png(&leaves([400, 400])))]);
    let stored = remade(&mesh, BaseColor, &bc());
    for level in [1, 9, 22] {
        let compressed = remade(&mesh, BaseColor, &SaveOptions { compress: true, level: Some(level), ..bc() });
        let mut bytes = vec![0; 400 * 400];
        open(&compressed.bytes).levels()[0].decode(&mut bytes).unwrap();
        assert!(Some(&bytes[..]) == open(&stored.bytes).levels()[0].bytes(), "level {level}");
    }
}

#[test]
fn golden_files_open_and_every_processor_encodes_their_blocks() {
    let stored = cmf::load(golden("gpu-images-v2.cmf"), &LoadOptions::default()).unwrap().mesh;
    let fresh = saved_and_loaded(&with_every_use(), &bc());
    assert!(stored.images().eq(fresh.images()) && stored.materials() == fresh.materials());
    assert!(levels(&fs::read(golden("leaves-zstd.ktx2")).unwrap()) == levels(&image_in(&stored, BaseColor).bytes));
}

#[test]
fn no_cut_or_changed_byte_makes_the_reader_panic() {
    let stored = remade(&with_every_use(), BaseColor, &bc()).bytes.into_owned();
    for file in [stored, fs::read(golden("leaves-zstd.ktx2")).unwrap()] {
        for at in 0..file.len() {
            assert_fails(GpuImage::open(&file[..at], &Limits::default()), ErrorKind::Invalid, &[]);
            for value in [0, 1, 0x80, 0xFF] {
                let mut changed = file.clone();
                changed[at] = value;
                let Ok(image) = GpuImage::open(&changed, &Limits::default()) else { continue };
                let by_libzstd = cmf::level_bytes(&image, 1);
                assert!(by_libzstd.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Invalid));
                for level in image.levels() {
                    let decoded = level.decode(&mut vec![0; level.byte_count()]);
                    assert!(decoded.err().is_none_or(|error| error.kind() == ErrorKind::Invalid));
                }
            }
        }
    }
}

#[test]
fn what_would_upload_as_a_wrong_picture_is_refused() {
    let file = fs::read(golden("leaves-zstd.ktx2")).unwrap();
    let changed = |at: usize, bytes: &[u8]| [&file[..at], bytes, &file[at + bytes.len()..]].concat();
    let with_key = |pair: &[u8]| {
        let place = [file.len() as u32, 4 + pair.len() as u32].map(u32::to_le_bytes).concat();
        [&changed(56, &place)[..], &(pair.len() as u32).to_le_bytes(), pair].concat()
    };
    let refusals = [
        (changed(12, &[0]), "Basis Universal"),
        (changed(12, &[131]), "Vulkan format 131"),
        (changed(36, &[6]), "one two-dimensional image"),
        (changed(44, &[3]), "supercompression scheme 3"),
        (changed(usize::from(file[48]) + 15, &[1]), "premultiplied"),
        (with_key(b"KTXorientation\0ru\0"), "top left"),
        (with_key(b"KTXswizzle\0bgra\0"), "swizzled"),
    ];
    for (file, words) in refusals {
        assert_fails(GpuImage::open(&file, &Limits::default()), ErrorKind::Unsupported, &[words]);
    }
    for pair in [&b"KTXorientation\0rd\0"[..], b"KTXswizzle\0rgb1\0"] {
        assert_eq!(open(&with_key(pair)).format(), PixelFormat::Bc7Srgb);
    }
    let limits = Limits { decompressed_bytes: 100, ..Limits::default() };
    assert_fails(GpuImage::open(&file, &limits), ErrorKind::Limit, &["decompressed bytes"]);
}
