//! Version 2's sections for whole materials, images and axes.

use cmf::ImageSlot::*;
use cmf::{
    AlphaMode, Axis, Channel, Conventions, Edits, ErrorKind, Filter, Image, ImageUse, Layout, LoadOptions, Material,
    Mesh, Mipmaps, SaveOptions, Wrap,
};

use crate::releases::changed;
use crate::samples::{layout, obj, painted, saved, with_material};
use crate::support::assert_fails;
use crate::v2::{golden, open};

const TURNED: Conventions = Conventions { up: Axis::Z, left_handed: true, flip_v: true };

/// No field has its default.
pub fn ornate() -> Material {
    let mut material = Material {
        alpha_mode: AlphaMode::Mask,
        alpha_cutoff: 0.25,
        double_sided: true,
        emissive: [0.5, 0.0, 1.0],
        emissive_strength: 7.0,
        normal_scale: -2.0,
        occlusion_strength: 0.75,
        unlit: true,
        ..painted()
    };
    (material.textures.opacity, material.textures.normal) = ("holes é.png".into(), String::new());
    material.images[Normal] = ImageUse {
        embedded: Some(0),
        uv_set: 1,
        transform: [2.0, 0.5, -0.5, 3.0, 0.25, 0.125],
        wrap_u: Wrap::Clamp,
        wrap_v: Wrap::Mirror,
        magnify: Filter::Nearest,
        minify: Filter::Nearest,
        mipmaps: Mipmaps::None,
        channel: Channel::Green,
    };
    material
}

fn bumps() -> Image<'static> {
    Image::new("bumps", "image/png", &b"\x89PNG\r\n\x1a\nodd"[..])
}

fn ornate_mesh() -> Mesh {
    with_material(ornate()).with_images(vec![bumps()])
}

fn turned(mesh: Mesh) -> Mesh {
    let edits = Edits { up: Axis::Z, left_handed: true, flip_v: true, keep_uvs: true, ..Edits::default() };
    cmf::edit(mesh, &edits, 1).unwrap()
}

fn both(mesh: &Mesh) -> [Vec<u8>; 2] {
    [layout(Layout::V2), SaveOptions::packed()].map(|options| saved(mesh, &options))
}

#[test]
fn every_field_comes_back_and_an_image_is_borrowed_from_the_file() {
    let (ornate, usual) = (ornate(), Material::default());
    assert!(Material::FIELDS.iter().all(|field| field.of(&ornate) != field.of(&usual)));
    assert!(ImageUse::FIELDS.iter().all(|field| field.of(&ornate.images[Normal]) != field.of(&usual.images[Normal])));
    for file in both(&ornate_mesh()) {
        let view = open(&file).unwrap();
        assert_eq!((&view.description().materials[0], view.images()), (&ornate, &[bumps()][..]));
        assert!(file.as_ptr_range().contains(&view.images()[0].bytes.as_ptr()));
    }
}

#[test]
fn the_sections_can_be_skipped_and_a_plain_model_has_none() {
    for file in both(&turned(ornate_mesh())) {
        let view = open(&file).unwrap();
        let last = view.sections().last_chunk().unwrap().map(|section| (section.tag, section.required));
        assert_eq!(last, [b"AXES", b"MATX", b"STRS", b"IMAG"].map(|tag| (*tag, false)));
    }
    let last_tags = both(&with_material(painted())).map(|file| open(&file).unwrap().sections().last().unwrap().tag);
    assert_eq!(last_tags, [*b"VERT", *b"PACK"]);
}

/// These files were written once and must open for ever.
#[test]
fn golden_files_hold_their_materials_images_and_axes() {
    let mut expected = ornate();
    // V points down on both sides of the transform.
    expected.images[Normal].transform = [2.0, -0.5, 0.5, 3.0, -0.25, -2.125];
    for name in ["ornate-v2.cmf", "packed-ornate.cmf"] {
        let file = std::fs::read(golden(name)).unwrap();
        let view = open(&file).unwrap();
        let model = view.description();
        assert_eq!(
            (&model.materials[0], model.conventions, view.images()),
            (&expected, TURNED, &[bumps()][..]),
            "{name}"
        );
    }
}

#[test]
fn a_value_from_a_later_release_is_skipped_and_reported() {
    for file in both(&ornate_mesh()) {
        // The first record is the alpha mode, and its sixth byte says so.
        let file = changed(file, b"MATX", |records| records[5] = 200);
        assert_eq!(
            open(&file).unwrap().description().materials,
            [Material { alpha_mode: AlphaMode::Blend, ..ornate() }]
        );
        assert_eq!(cmf::load_bytes(&file, &LoadOptions::default()).unwrap().source.losses.len(), 1);
    }
}

#[test]
fn damaged_sections_are_refused() {
    for file in both(&ornate_mesh()) {
        let refused = |tag, change: fn(&mut [u8]), cause| {
            assert_fails(open(&changed(file.clone(), tag, change)), ErrorKind::Invalid, &[cause]);
        };
        refused(b"MATX", |records| records[0] = 1, "missing material");
        refused(b"MATX", |records| records[8..12].fill(0xFF), "not finite");
        refused(b"MATX", |records| records[4..6].fill(0), "names image 1, and there are 1");
        refused(b"STRS", |text| text[0] = 0xFF, "not UTF-8");
        refused(b"STRS", |text| text["image/png".len()] = b'!', "lacks a name");
    }
}

#[test]
fn an_index_buffer_is_a_multiple_of_4_bytes() {
    let [stored, packed] = both(&obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    assert_eq!(open(&stored).unwrap().indices().unwrap(), [0, 0, 1, 0, 2, 0, 0, 0]);
    let section = *open(&stored).unwrap().sections().iter().find(|section| section.tag == *b"INDX").unwrap();
    assert_eq!(section.bytes.len(), 6, "0.1.0 opens no other");
    for view in [open(&stored).unwrap(), open(&packed).unwrap()] {
        let (model, mut indices) = (view.description(), [9; 8]);
        view.decode(&mut vec![0; model.vertex_bytes() as usize], &mut indices).unwrap();
        assert_eq!((model.index_count(), model.index_bytes(), &indices[6..]), (3, 8, &[0, 0][..]));
    }
}

#[test]
fn a_file_with_no_padding_opens_and_fills_a_padded_buffer() {
    let file = std::fs::read(golden("triangle-v2-unpadded.cmf")).unwrap();
    let (view, mut indices) = (open(&file).unwrap(), [9; 8]);
    view.decode(&mut vec![0; view.description().vertex_bytes() as usize], &mut indices).unwrap();
    assert_eq!(indices, [0, 0, 1, 0, 2, 0, 0, 0]);
}
