//! Images that glTF cannot hold as they are.

use std::io::Cursor;

use cmf::ImageSlot::{self, *};
use cmf::{Channel, ErrorKind, Format, Image, Limits, LoadOptions, Material, Mesh, SaveOptions};
use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::samples::{layout, saved, saved_and_loaded, with_material};
use crate::support::assert_fails;

/// One colour all over.
pub fn flat(format: ImageFormat, side: u32, color: [u8; 4]) -> Image<'static> {
    let (mut file, pixels) = (Cursor::new(Vec::new()), RgbaImage::from_pixel(side, side, color.into()));
    DynamicImage::from(pixels).write_to(&mut file, format).unwrap();
    Image::new("flat", format.to_mime_type(), file.into_inner())
}

/// A model with each image in its slot, and any single value in red.
pub fn holding(images: Vec<(ImageSlot, Image<'static>)>) -> Mesh {
    let mut material = Material { metallic: 1.0, ..Material::default() };
    for (&(slot, _), number) in images.iter().zip(0..) {
        (material.images[slot].embedded, material.images[slot].channel) = (Some(number), Channel::Red);
    }
    with_material(material).with_images(images.into_iter().map(|(_, image)| image).collect())
}

fn glb() -> SaveOptions {
    SaveOptions { format: Some(Format::Glb), ..SaveOptions::default() }
}

/// The width and the one colour of a slot's image, which must be a PNG.
fn content(mesh: &Mesh, slot: ImageSlot) -> (u32, [u8; 4]) {
    let image = mesh.images().nth(mesh.materials()[0].images[slot].embedded.unwrap() as usize).unwrap();
    let pixels = image::load_from_memory_with_format(&image.bytes, ImageFormat::Png).unwrap().into_rgba8();
    assert!(image.media_type == "image/png" && pixels.pixels().all(|pixel| pixel == &pixels[(0, 0)]));
    (pixels.width(), pixels[(0, 0)].0)
}

#[test]
fn other_kinds_become_png_in_a_glb_and_stay_as_they_are_in_version_2() {
    for format in [ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP] {
        let mesh = holding(vec![(BaseColor, flat(format, 3, [10, 20, 30, 40]))]);
        assert_eq!(content(&saved_and_loaded(&mesh, &glb()), BaseColor), (3, [10, 20, 30, 40]), "{format:?}");
        assert!(saved_and_loaded(&mesh, &SaveOptions::packed()).images().eq(mesh.images()), "{format:?}");
    }
}

pub fn separate_maps() -> Mesh {
    let grey = |side, value| flat(ImageFormat::Png, side, [value, value, value, 255]);
    let color = flat(ImageFormat::Png, 2, [10, 20, 30, 255]);
    holding(vec![(BaseColor, color), (Opacity, grey(4, 99)), (Metallic, grey(8, 50)), (Roughness, grey(2, 200))])
}

#[test]
fn separate_images_are_merged_at_the_larger_size() {
    let mesh = saved_and_loaded(&separate_maps(), &glb());
    assert_eq!(mesh.images().len(), 2);
    assert_eq!(content(&mesh, BaseColor), (4, [10, 20, 30, 99]));
    assert_eq!([content(&mesh, Metallic), content(&mesh, Roughness)], [(8, [255, 200, 50, 255]); 2]);
}

#[test]
fn a_lone_image_does_not_darken_the_value_that_shares_its_place() {
    let lone = |slot| saved_and_loaded(&holding(vec![(slot, flat(ImageFormat::Png, 1, [70, 70, 70, 255]))]), &glb());
    assert_eq!(content(&lone(Roughness), Roughness).1, [255, 70, 255, 255]);
    assert_eq!(content(&lone(Metallic), Metallic).1, [255, 255, 70, 255]);
    assert_eq!(content(&lone(Opacity), BaseColor).1, [255, 255, 255, 70]);
}

#[test]
fn only_an_image_that_is_decoded_counts_against_the_limit() {
    let load = LoadOptions { limits: Limits { pixels: 63, ..Limits::default() }, ..LoadOptions::default() };
    let convert = |format, save: &SaveOptions| {
        let file = saved(&holding(vec![(BaseColor, flat(format, 8, [1; 4]))]), &layout(cmf::Layout::V2));
        cmf::convert(cmf::Source::Bytes(&file), cmf::Target::Writer(&mut Vec::new()), &load, save)
    };
    assert_fails(convert(ImageFormat::Tga, &glb()), ErrorKind::Limit, &["\"flat\"", "64 pixels", "limit of 63"]);
    assert_eq!(convert(ImageFormat::Tga, &SaveOptions::packed()).unwrap().losses(), []);
    assert_eq!(convert(ImageFormat::Png, &glb()).unwrap().losses(), []);
}

#[test]
fn a_damaged_image_that_must_be_converted_is_reported() {
    let mut image = flat(ImageFormat::Png, 8, [1; 4]);
    image.bytes.to_mut().truncate(40);
    let mut file = Vec::new();
    let saved = cmf::save_to(&holding(vec![(Roughness, image)]), &mut file, &glb()).unwrap();
    assert_eq!(saved.losses, [cmf::Loss::EmbeddedImages]);
    assert!(saved.notes[0].starts_with("image \"flat\": the image cannot be decoded"), "{:?}", saved.notes);
    assert!(!String::from_utf8_lossy(&file).contains("PNG"));
}

#[test]
fn a_glb_with_no_uvs_holds_no_images() {
    let attributes = cmf::Attributes { uvs: false, ..Default::default() };
    let mut file = Vec::new();
    let saved = cmf::save_to(&separate_maps(), &mut file, &SaveOptions { attributes, ..glb() }).unwrap();
    assert_eq!(saved.losses, [cmf::Loss::EmbeddedImages]);
    assert!(!String::from_utf8_lossy(&file).contains("PNG"));
}

#[test]
fn a_lamp_that_loses_its_image_does_not_glow_all_over() {
    let mut lamp = Material { emissive: [1.0, 0.5, 0.0], ..Material::default() };
    lamp.textures.emissive = "missing.png".into();
    let mesh = with_material(lamp.clone());
    let stripped = SaveOptions { images: Some(cmf::Images::None), ..SaveOptions::packed() };
    assert_eq!(saved_and_loaded(&mesh, &stripped).materials(), [Material::default()]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lamp.glb");
    cmf::save(&mesh, &path, &glb()).unwrap();
    let file = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
    assert!(file.matches("emissiveFactor").count() == 1 && file.contains(r#""extras":{"emissiveFactor""#), "{file}");
    assert_eq!(cmf::load(&path, &Default::default()).unwrap().mesh.materials(), [lamp]);
}

#[test]
fn an_image_that_cannot_be_converted_is_reported() {
    let mesh = holding(vec![(BaseColor, Image::new("sky", "image/x-exr", &b"\x76\x2f\x31\x01"[..]))]);
    let saved = cmf::save_to(&mesh, Vec::new(), &glb()).unwrap();
    assert_eq!(saved.losses, [cmf::Loss::EmbeddedImages]);
    assert!(saved.notes[0].contains("\"sky\": image/x-exr cannot be decoded"), "{:?}", saved.notes);
}
