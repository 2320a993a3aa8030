//! Files from earlier releases open whole, and those from later ones say so.

use cmf::{ErrorKind, Layout, LoadOptions, SaveOptions, Source};

use crate::samples::{layout, obj, saved, sheet_obj};
use crate::support::{assert_fails, files_below, required_corpus};
use crate::v2::{open, with_checksum};

/// What the release that wrote each file reads from it: its triangles, parts, materials and levels,
/// and the CRC-32 of the vertex at each index.
const RELEASED: [(&str, [usize; 4], u32); 8] = [
    ("9b5ebee/chest-classic.cmf", [266, 1, 0, 1], 0x673D_6C6A),
    ("9b5ebee/chest-quantized.cmf", [266, 1, 1, 1], 0xC45D_2FF5),
    ("9b5ebee/chest-stored.cmf", [266, 1, 1, 2], 0x7C2F_5F8D),
    ("9b5ebee/chest-v1.cmf", [266, 1, 0, 1], 0x673D_6C6A),
    ("9b5ebee/knight-level22.cmf", [6952, 15, 1, 1], 0x5548_7045),
    ("9b5ebee/knight-lossless.cmf", [6952, 15, 1, 1], 0xF945_8711),
    ("9b5ebee/knight-packed.cmf", [6952, 15, 1, 3], 0xAE97_6912),
    ("9b5ebee/terrain-blocks.cmf", [624_962, 1, 0, 1], 0x4AEB_21C0),
];

#[test]
#[ignore = "needs CMF_CORPUS"]
fn every_released_file_opens_whole() {
    let folder = required_corpus().with_file_name("released");
    assert_eq!(files_below(&folder), RELEASED.map(|(name, ..)| folder.join(name)), "each file needs a row");
    for (name, counts, checksum) in RELEASED {
        let buffers = cmf::load_gpu(&folder.join(name), &LoadOptions::default()).unwrap();
        let (model, mut corners) = (buffers.description(), crc32fast::Hasher::new());
        let vertices = Vec::from_iter(buffers.vertices().chunks(model.layout.stride));
        buffers.indices().iter().for_each(|&index| corners.update(vertices[index as usize]));
        let found = [model.triangle_count(), model.parts.len(), model.materials.len(), model.levels.len()];
        assert_eq!((found, corners.finalize()), (counts, checksum), "{name}");

        let mesh = cmf::load(folder.join(name), &LoadOptions::default()).unwrap().mesh;
        assert_eq!([mesh.triangle_count(), mesh.parts().len(), mesh.materials().len()], counts[..3], "{name}");
    }
}

fn stored() -> Vec<u8> {
    saved(&obj(sheet_obj(2)), &layout(Layout::V2))
}

fn packed() -> Vec<u8> {
    saved(&obj(sheet_obj(2)), &SaveOptions::packed())
}

/// A sound file with one section's bytes changed.
pub fn changed(mut file: Vec<u8>, tag: &[u8; 4], change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let section = open(&file).unwrap().sections().iter().find(|section| section.tag == *tag).unwrap().bytes;
    let start = section.as_ptr().addr() - file.as_ptr().addr();
    change(&mut file[start..]);
    with_checksum(file)
}

/// A stored file whose third attribute, the UV, has another meaning and format.
fn stored_with(meaning: u8, format: u8) -> Vec<u8> {
    changed(stored(), b"ATTR", |records| records[2 * 56..][..4].copy_from_slice(&[meaning, 0, format, 0]))
}

/// A packed file whose positions have another format. It follows the revision and a flag, a bit each.
fn packed_with(format: u8) -> Vec<u8> {
    changed(packed(), b"PACK", |bits| bits[0] = bits[0] & !(15 << 2) | format << 2)
}

#[track_caller]
fn assert_needs_a_later_release(file: &[u8], what: &str) {
    let (phrase, options) = (&format!("{what} needs a later release"), &LoadOptions::default());
    assert_fails(open(file), ErrorKind::Unsupported, &[phrase]);
    assert_fails(cmf::load_bytes(file, options), ErrorKind::Unsupported, &[phrase]);
    assert_fails(cmf::load_gpu(Source::Bytes(file), options), ErrorKind::Unsupported, &[phrase]);
}

/// A packed file has no numbers for its attributes: another one takes another revision.
#[test]
fn a_later_attribute() {
    assert_eq!(stored_with(3, 0), stored());
    assert_needs_a_later_release(&stored_with(200, 0), "vertex attribute 200");
}

#[test]
fn a_later_vertex_format() {
    assert_eq!(packed_with(4), packed());
    assert_needs_a_later_release(&stored_with(3, 200), "vertex format 200");
    assert_needs_a_later_release(&packed_with(15), "vertex format 15");
}

#[test]
fn a_known_attribute_in_a_format_that_it_may_not_have() {
    assert_needs_a_later_release(&stored_with(3, 8), "reading UVs as Snorm16x4");
    assert_needs_a_later_release(&packed_with(9), "reading positions as Unorm8x4");
}

#[test]
fn a_later_revision_of_the_codec() {
    let file = changed(packed(), b"PACK", |bits| bits[0] = 0b111_1000);
    assert_needs_a_later_release(&file, "revision 14 of the mesh codec");
}

#[test]
fn a_later_version_of_the_container() {
    for mut file in [stored(), packed()] {
        file[8] = 4;
        assert_fails(open(&file), ErrorKind::Invalid, &["checksum"]);
        assert_needs_a_later_release(&with_checksum(file), "CMF version 4");
    }
}

#[test]
fn a_later_section_is_skipped_unless_it_is_required() {
    for file in [stored(), packed()] {
        let with_section = |flags: u8| {
            // Two more entries move the sections by 48 bytes, which keeps them aligned.
            let (count, end) = (file[12] as usize, file.len().next_multiple_of(8) + 48);
            let entry = [&b"NEXT"[..], &[flags, 0, 0, 0], &(end as u64).to_le_bytes(), &[0; 8]].concat();
            let mut longer = [&file[..16 + 24 * count], &entry, &entry, &file[16 + 24 * count..]].concat();
            longer.resize(end, 0);
            longer[12] += 2;
            for offset in (0..count).map(|section| 24 + 24 * section) {
                let moved = bytemuck::pod_read_unaligned::<u64>(&longer[offset..offset + 8]) + 48;
                longer[offset..offset + 8].copy_from_slice(&moved.to_le_bytes());
            }
            with_checksum(longer)
        };
        let load = |file: &[u8]| cmf::load_gpu(Source::Bytes(file), &LoadOptions::default()).unwrap();
        assert_eq!(load(&with_section(0)), load(&file));
        assert_needs_a_later_release(&with_section(1), "section NEXT");
    }
}
