//! Images to test with, and ways to look at the results.

use std::io::Cursor;

use cmf::ImageSlot::{self, *};
use cmf::{
    AlphaMode, BlockFormats, Channel, Filter, GpuImage, Image, Layout, Material, Mesh, PixelFormat, SaveOptions,
};
use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::samples::{layout, saved_and_loaded, with_material};

pub fn bc() -> SaveOptions {
    SaveOptions { gpu_images: Some(BlockFormats::Bc), ..layout(Layout::V2) }
}

pub fn drawn([width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into())
}

pub fn file(pixels: impl Into<DynamicImage>, format: ImageFormat) -> Image<'static> {
    let mut file = Cursor::new(Vec::new());
    pixels.into().write_to(&mut file, format).unwrap();
    Image::new("paint", format.to_mime_type(), file.into_inner())
}

pub fn png(pixels: &RgbaImage) -> Image<'static> {
    file(pixels.clone(), ImageFormat::Png)
}

/// Smooth, and different in each channel and corner.
pub fn ramps(size @ [width, height]: [u32; 2]) -> RgbaImage {
    drawn(size, |x, y| {
        let [across, down] = [(x, width), (y, height)].map(|(at, side)| ((2 * at + 1) * 30 / side) as u8);
        [40 + across, 200 - down, 90 + across / 2 + down, 255]
    })
}

/// The same numbers everywhere, with no pattern.
pub fn noise(x: u32, y: u32) -> [u8; 4] {
    crc32fast::hash(&(crc32fast::hash(&x.to_le_bytes()).wrapping_mul(2 * y + 77)).to_le_bytes()).to_le_bytes()
}

/// Green specks on a quarter of a clear magenta ground.
pub fn leaves(size: [u32; 2]) -> RgbaImage {
    drawn(size, |x, y| if noise(x, y)[0] < 64 { [30, 160, 50, 255] } else { [255, 0, 255, 0] })
}

/// Ridges whose sides lean left and right by 37 degrees.
pub fn ridges(size: [u32; 2]) -> RgbaImage {
    drawn(size, |x, _| [if x % 2 == 0 { 51 } else { 204 }, 128, 229, 255])
}

pub fn cut_out() -> Material {
    Material { alpha_mode: AlphaMode::Mask, ..Material::default() }
}

pub fn blocky(slot: ImageSlot, mut material: Material) -> Material {
    material.images[slot].magnify = Filter::Nearest;
    material
}

/// A model with each image in its slot, and any single value in red.
pub fn model(mut material: Material, images: Vec<(ImageSlot, Image<'static>)>) -> Mesh {
    for (&(slot, _), number) in images.iter().zip(0..) {
        (material.images[slot].embedded, material.images[slot].channel) = (Some(number), Channel::Red);
    }
    with_material(material).with_images(images.into_iter().map(|(_, image)| image).collect())
}

pub fn colored(image: Image<'static>) -> Mesh {
    model(Material::default(), vec![(BaseColor, image)])
}

/// It needs each format of `bc`, and levels that are not whole blocks.
pub fn with_every_use() -> Mesh {
    let mut material = blocky(Emissive, Material { emissive: [1.0; 3], metallic: 1.0, ..cut_out() });
    material.images[Occlusion].uv_set = 1;
    let images = [
        (BaseColor, leaves([22, 9])),
        (Normal, drawn([12, 12], |x, y| [100 + noise(x, y)[0] / 4, 100 + noise(x, y)[1] / 4, 250, 255])),
        (Metallic, ramps([8, 8])),
        (Roughness, drawn([16, 16], noise)),
        (Occlusion, drawn([8, 20], noise)),
        (Emissive, ramps([3, 5])),
    ];
    model(material, images.map(|(slot, pixels)| (slot, png(&pixels))).into())
}

pub fn image_in(mesh: &Mesh, slot: ImageSlot) -> Image<'static> {
    mesh.images().nth(mesh.materials()[0].images[slot].embedded.unwrap() as usize).unwrap().copied().unwrap()
}

/// The image in a slot after saving.
pub fn remade(mesh: &Mesh, slot: ImageSlot, options: &SaveOptions) -> Image<'static> {
    image_in(&saved_and_loaded(mesh, options), slot)
}

pub fn open(file: &[u8]) -> GpuImage<'_> {
    GpuImage::open(file, &Default::default()).unwrap()
}

/// The pixels of each level.
pub fn levels(file: &[u8]) -> Vec<RgbaImage> {
    let image = open(file);
    let format = match image.format() {
        PixelFormat::Bc4 => dds::Format::BC4_UNORM,
        PixelFormat::Bc5 => dds::Format::BC5_UNORM,
        PixelFormat::Bc7 | PixelFormat::Bc7Srgb => dds::Format::BC7_UNORM,
        PixelFormat::Astc4x4 | PixelFormat::Astc4x4Srgb => dds::Format::ASTC_4X4_UNORM,
        _ => dds::Format::R8G8B8A8_UNORM,
    };
    let decode = |(level, bytes): (&cmf::MipLevel, std::borrow::Cow<[u8]>)| {
        let [width, height] = level.size();
        let mut pixels = RgbaImage::new(width, height);
        let view = dds::ImageViewMut::new(&mut pixels, dds::Size::new(width, height), dds::ColorFormat::RGBA_U8);
        dds::decode(&mut &*bytes, view.unwrap(), format, &Default::default()).unwrap();
        pixels
    };
    image.levels().iter().zip(cmf::level_bytes(&image, 0).unwrap()).map(decode).collect()
}

#[track_caller]
pub fn assert_alike(found: &RgbaImage, expected: &RgbaImage, tolerance: u8) {
    assert_eq!(found.dimensions(), expected.dimensions());
    for ((x, y, found), expected) in found.enumerate_pixels().zip(expected.pixels()) {
        let is_near = found.0.iter().zip(expected.0).all(|(found, expected)| found.abs_diff(expected) <= tolerance);
        assert!(is_near, "{found:?} at {x}, {y} should be {expected:?}");
    }
}

#[track_caller]
pub fn assert_flat(found: &RgbaImage, color: [u8; 4], tolerance: u8) {
    assert_alike(found, &drawn(found.dimensions().into(), |_, _| color), tolerance);
}
