//! The kinds of image that go in, whole or damaged.

use cmf::ImageSlot::*;
use cmf::{ErrorKind, Format, Image, Layout, Limits, Material, SaveOptions};
use image::{DynamicImage, ImageFormat};

use super::pictures::*;
use crate::samples::{layout, saved_and_loaded};
use crate::support::assert_fails;

fn dds(pixels: &image::RgbaImage, format: dds::Format, has_mips: bool) -> Image<'static> {
    let (mut file, size) = (Vec::new(), dds::Size::new(pixels.width(), pixels.height()));
    let header = dds::header::Header::new_image(size.width, size.height, format);
    let header = if has_mips { header.with_mipmaps() } else { header };
    let mut encoder = dds::Encoder::new(&mut file, format, &header).unwrap();
    encoder.mipmaps.generate = has_mips;
    encoder.write_surface(dds::ImageView::new(pixels, size, dds::ColorFormat::RGBA_U8).unwrap()).unwrap();
    encoder.finish().unwrap();
    Image::new("paint", cmf::media_type(&file).unwrap(), file)
}

fn first_level(image: Image<'static>) -> image::RgbaImage {
    levels(&remade(&colored(image), BaseColor, &bc()).bytes).remove(0)
}

#[test]
fn every_kind_gives_the_same_picture() {
    use ImageFormat::*;

    let pixels = ramps([64, 32]);
    let any = DynamicImage::from(pixels.clone());
    let mut images = Vec::from([Png, Tga, Bmp, WebP, Tiff].map(|format| file(pixels.clone(), format)));
    images.extend([file(any.to_rgb16(), Png), file(any.to_rgb8(), Jpeg)]);
    images.extend([dds::Format::BC3_UNORM, dds::Format::B8G8R8A8_UNORM].map(|format| dds(&pixels, format, true)));
    images.push(dds(&pixels, dds::Format::BC7_UNORM, false));
    images.into_iter().for_each(|image| assert_alike(&first_level(image), &pixels, 7));
    for grey in [any.to_luma8().into(), any.to_luma_alpha16().into()] as [DynamicImage; 2] {
        assert_alike(&first_level(file(grey.clone(), Png)), &grey.into_rgba8(), 2);
    }
}

#[test]
fn a_palette_is_looked_up() {
    // A TGA of 4 by 4 with two colours, as blue, green and red.
    let header = [0, 1, 1, 0, 0, 2, 0, 24, 0, 0, 0, 0, 4, 0, 4, 0, 8, 0x20];
    let bytes = [&header[..], &[30, 20, 10, 90, 150, 210], &[0; 8], &[1; 8]].concat();
    let expected = drawn([4, 4], |_, y| if y < 2 { [10, 20, 30, 255] } else { [210, 150, 90, 255] });
    assert_alike(&first_level(Image::new("paint", "image/x-tga", bytes)), &expected, 2);
}

#[test]
fn blocks_in_the_wanted_format_are_not_encoded_again() {
    let source = dds(&drawn([32, 16], noise), dds::Format::BC7_UNORM, true);
    let blocks = |image: &Image| cmf::level_bytes(&open(&image.bytes), 0).unwrap().concat();
    let whole = remade(&colored(source.clone()), BaseColor, &bc());
    assert!(blocks(&whole) == source.bytes[148..]);
    // A smaller size is a level that is there already, also with no other option.
    for options in [bc(), layout(Layout::V2)] {
        let half = remade(&colored(whole.clone()), BaseColor, &SaveOptions { max_image_size: Some(16), ..options });
        assert!(blocks(&half) == source.bytes[148 + 32 * 16..]);
    }
}

#[test]
fn scaling_alone_keeps_the_kind_and_leaves_small_images_be() {
    let jpeg = file(DynamicImage::from(ramps([90, 60])).into_rgb8(), ImageFormat::Jpeg);
    let images = vec![(BaseColor, png(&ramps([100, 41]))), (Normal, png(&ridges([30, 30]))), (Emissive, jpeg)];
    let mesh = model(Material::default(), images);
    for options in [layout(Layout::V2), SaveOptions { format: Some(Format::Glb), ..SaveOptions::default() }] {
        let small = saved_and_loaded(&mesh, &SaveOptions { max_image_size: Some(30), ..options });
        for (slot, kind, size) in [(BaseColor, "image/png", [30, 12]), (Emissive, "image/jpeg", [30, 20])] {
            let image = image_in(&small, slot);
            assert_eq!((&*image.name, &*image.media_type), ("paint", kind));
            assert_alike(&image::load_from_memory(&image.bytes).unwrap().into_rgba8(), &ramps(size), 5);
        }
        assert_eq!(image_in(&small, Normal), image_in(&mesh, Normal));
    }
}

#[test]
fn an_image_that_is_cut_short_is_an_error_that_names_it() {
    let pixels = drawn([16, 16], noise);
    let compressed = remade(&colored(png(&pixels)), BaseColor, &SaveOptions { compress: true, ..bc() });
    let jpeg = file(DynamicImage::from(pixels.clone()).into_rgb8(), ImageFormat::Jpeg);
    let [tga, bmp] = [ImageFormat::Tga, ImageFormat::Bmp].map(|format| file(pixels.clone(), format));
    for whole in [png(&pixels), jpeg, tga, bmp, dds(&pixels, dds::Format::BC1_UNORM, false), compressed] {
        for len in [20, whole.bytes.len() / 2, whole.bytes.len() - 40] {
            let cut = Image::new("paint", whole.media_type.to_string(), whole.bytes[..len].to_vec());
            assert_fails(cmf::save_to(&colored(cut), Vec::new(), &bc()), ErrorKind::Invalid, &["image \"paint\": "]);
        }
    }
}

#[test]
fn no_changed_byte_in_a_header_makes_a_conversion_panic() {
    let (pixels, limits) = (ramps([8, 8]), Limits { pixels: 1 << 12, ..Limits::default() });
    let ktx2 = remade(&colored(png(&pixels)), BaseColor, &bc());
    let formats = [dds::Format::BC7_UNORM, dds::Format::BC1_UNORM, dds::Format::B8G8R8A8_UNORM];
    for whole in formats.map(|format| dds(&pixels, format, true)).into_iter().chain([ktx2]) {
        for (at, value) in (0..148).flat_map(|at| [0, 1, 5, 103, 0xFF].map(|value| (at, value))) {
            let mut image = whole.clone();
            image.bytes.to_mut()[at] = value;
            let result = cmf::save_to(&colored(image).with_image_folders(Vec::new(), &limits), Vec::new(), &bc());
            assert!(result.err().is_none_or(|error| matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit)));
        }
    }
}

#[test]
fn too_many_pixels_are_refused_from_the_header() {
    let mut tga = file(ramps([4, 4]), ImageFormat::Tga);
    tga.bytes.to_mut()[12..16].fill(0xFF);
    let words = ["image \"paint\"", "4294836225 pixels"];
    assert_fails(cmf::save_to(&colored(tga), Vec::new(), &bc()), ErrorKind::Limit, &words);

    let pixels = ramps([8, 8]);
    let ktx2 = remade(&colored(png(&pixels)), BaseColor, &bc());
    for image in [png(&pixels), dds(&pixels, dds::Format::BC1_UNORM, false), ktx2] {
        let mesh = colored(image).with_image_folders(Vec::new(), &Limits { pixels: 63, ..Limits::default() });
        assert_fails(cmf::save_to(&mesh, Vec::new(), &bc()), ErrorKind::Limit, &["64 pixels", "limit of 63"]);
    }
}

#[test]
fn a_kind_that_cannot_be_decoded_stays_with_a_note() {
    let exr = Image::new("sky", "image/x-exr", b"\x76\x2f\x31\x01 and so on".to_vec());
    let mesh = model(Material::default(), vec![(Metallic, exr.clone()), (Roughness, png(&ramps([4, 4])))]);
    let notes = cmf::save_to(&mesh, Vec::new(), &bc()).unwrap().notes;
    assert_eq!(notes, ["image \"sky\": image/x-exr cannot be decoded, so it stays as it is"]);
    let mesh = saved_and_loaded(&mesh, &bc());
    assert_eq!((image_in(&mesh, Metallic), &*image_in(&mesh, Roughness).media_type), (exr, "image/ktx2"));
}

#[test]
fn any_bytes_as_blocks_decode_without_a_panic() {
    let glb = SaveOptions { format: Some(Format::Glb), ..SaveOptions::default() };
    let mut image = remade(&colored(png(&ramps([512, 512]))), BaseColor, &bc());
    let first_level = image.bytes.len() - 512 * 512;
    image.bytes.to_mut()[first_level..].copy_from_slice(&drawn([256, 256], noise));
    for format in [cmf::PixelFormat::Bc5, cmf::PixelFormat::Bc7, cmf::PixelFormat::Astc4x4] {
        image.bytes.to_mut()[12] = format.vulkan() as u8;
        assert_eq!(remade(&colored(image.clone()), BaseColor, &glb).media_type, "image/png");
    }
}
