//! What the levels hold.

use cmf::ImageSlot::*;
use cmf::{AlphaMode, Material, PixelFormat, SaveOptions};
use image::RgbaImage;

use super::pictures::*;
use crate::samples::{layout, saved};

#[test]
fn colour_is_averaged_in_linear_light_and_values_as_they_are() {
    let checks = png(&drawn([16, 16], |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    for (slot, grey) in [(BaseColor, 188), (Emissive, 188), (Roughness, 128)] {
        let mesh = model(Material::default(), vec![(slot, checks.clone())]);
        let all = levels(&remade(&mesh, slot, &bc()).bytes);
        assert_eq!(all.len(), 5);
        all[1..].iter().for_each(|level| assert_flat(level, [grey, grey, grey, 255], 1));
    }
}

#[test]
fn every_grey_survives_a_chain_of_levels() {
    let bands = drawn([256 * 4, 4], |x, _| [(x / 4) as u8; 4]);
    let mesh = model(blocky(BaseColor, Material::default()), vec![(BaseColor, png(&bands))]);
    assert_alike(&levels(&remade(&mesh, BaseColor, &bc()).bytes)[2], &drawn([256, 1], |x, _| [x as u8; 4]), 0);
}

#[test]
fn a_block_of_one_colour_is_exact() {
    let swatches = drawn([256 * 4, 4], |x, _| [0, 85, 170, 200].map(|shift| ((x / 4) as u8).wrapping_add(shift)));
    assert_alike(&levels(&remade(&colored(png(&swatches)), BaseColor, &bc()).bytes)[0], &swatches, 0);
}

#[test]
fn what_is_clear_lends_no_colour_unless_the_material_ignores_alpha() {
    let smallest = |alpha_mode| {
        let mesh = model(Material { alpha_mode, ..Material::default() }, vec![(BaseColor, png(&leaves([64, 64])))]);
        levels(&remade(&mesh, BaseColor, &bc()).bytes).pop().unwrap()
    };
    assert_flat(&smallest(AlphaMode::Blend), [30, 160, 50, 64], 3);
    assert_flat(&smallest(AlphaMode::Opaque), [225, 84, 226, 64], 3);
}

fn coverage(pixels: &RgbaImage, channel: usize, cutoff: f32) -> f32 {
    let drawn = pixels.pixels().filter(|pixel| f32::from(pixel[channel]) / 255.0 >= cutoff);
    drawn.count() as f32 / pixels.pixels().len() as f32
}

#[test]
fn a_cut_out_keeps_its_coverage_in_every_level() {
    let specks = leaves([256, 256]);
    let mask = drawn([256, 256], |x, y| [specks[(x, y)][3]; 4]);
    for (cutoff, alpha) in [(0.5, 1.0), (0.1, 1.0), (0.9, 1.0), (0.4, 0.5)] {
        let material = Material { alpha_cutoff: cutoff, base_color: [1.0, 1.0, 1.0, alpha], ..cut_out() };
        for (slot, pixels, channel) in [(BaseColor, &specks, 3), (Opacity, &mask, 0)] {
            let all = levels(&remade(&model(material.clone(), vec![(slot, png(pixels))]), slot, &bc()).bytes);
            let found = Vec::from_iter(all.iter().map(|level| coverage(level, channel, cutoff / alpha)));
            // Plain means would draw a twentieth of the third level at 0.5, and none of the fourth. But the
            // third has only 17 values, and the nearest that they allow is 0.19.
            assert!(found[..7].iter().all(|share| (share - 0.25).abs() < 0.09), "{slot:?} at {cutoff}: {found:?}");
            assert!(found[7..].iter().all(|&share| share > 0.0), "{slot:?} at {cutoff}: {found:?}");
        }
    }
}

#[test]
fn scaling_down_keeps_the_coverage_too() {
    let options = SaveOptions { max_image_size: Some(50), ..layout(cmf::Layout::V2) };
    let small = remade(&model(cut_out(), vec![(BaseColor, png(&leaves([256, 256])))]), BaseColor, &options);
    let share = coverage(&image::load_from_memory(&small.bytes).unwrap().into_rgba8(), 3, 0.5);
    assert!((share - 0.25).abs() < 0.02, "{share}");
}

#[test]
fn normals_are_unit_length_again() {
    let tilted = drawn([8, 8], |x, _| if x % 2 == 0 { [255, 128, 128, 255] } else { [128, 128, 255, 255] });
    let made = |pixels| levels(&remade(&model(Material::default(), vec![(Normal, png(pixels))]), Normal, &bc()).bytes);
    // Half way between X and Z, X is 0.707 and not 0.5.
    made(&tilted)[1..].iter().for_each(|level| assert_flat(level, [218, 128, 0, 255], 1));
    made(&ridges([8, 8]))[1..].iter().for_each(|level| assert_flat(level, [128, 128, 0, 255], 1));
}

#[test]
fn opaque_pixels_stay_opaque() {
    let grain = drawn([64, 64], |x, y| [100 + noise(x, y)[0] % 8, 90 + noise(x, y)[0] % 6, 40, 255]);
    let all = levels(&remade(&colored(png(&grain)), BaseColor, &bc()).bytes);
    assert_alike(&all[0], &grain, 5);
    assert!(all.iter().flat_map(|level| level.pixels()).all(|pixel| pixel[3] == 255));
}

#[test]
fn any_size_is_stretched_to_whole_blocks() {
    let sizes = [([1, 1], [4, 4]), ([30, 17], [32, 20]), ([100, 36], [100, 36]), ([1, 301], [4, 304])];
    for (size, expected) in sizes {
        let all = levels(&remade(&colored(png(&ramps(size))), BaseColor, &bc()).bytes);
        assert_eq!(all[0].dimensions(), expected.into());
        assert_eq!(all.last().unwrap().dimensions(), (1, 1));
        // Padding would shift the picture, and a level that dropped its odd row would too.
        for level in all.iter().filter(|level| size[0] > 1 && level.height() >= 16) {
            assert_alike(level, &ramps(level.dimensions().into()), 7);
        }
        assert_flat(all.last().unwrap(), [70, 170, 135, 255], 3);
    }
}

#[test]
fn the_largest_size_holds_also_after_stretching() {
    let cases = [([200, 100], 64, [64, 32]), ([200, 100], 50, [48, 28]), ([50, 9], 50, [48, 12]), ([8, 8], 64, [8, 8])];
    for (size, most, expected) in cases {
        let options = SaveOptions { max_image_size: Some(most), ..bc() };
        assert_eq!(open(&remade(&colored(png(&ramps(size))), BaseColor, &options).bytes).size(), expected);
    }
}

#[test]
fn small_images_with_nearest_filtering_stay_exact() {
    let sprite = drawn([13, 7], noise);
    for (slot, format) in [(BaseColor, PixelFormat::Rgba8Srgb), (Normal, PixelFormat::Rgba8)] {
        let image = remade(&model(blocky(slot, cut_out()), vec![(slot, png(&sprite))]), slot, &bc());
        assert_eq!((open(&image.bytes).format(), levels(&image.bytes).len()), (format, 4));
        assert_alike(&levels(&image.bytes)[0], &sprite, 0);
    }
    let large = model(blocky(BaseColor, Material::default()), vec![(BaseColor, png(&ramps([516, 512])))]);
    assert_eq!(open(&remade(&large, BaseColor, &bc()).bytes).format(), PixelFormat::Bc7Srgb);
}

#[test]
fn the_threads_change_no_byte() {
    let images = [(BaseColor, leaves([700, 450])), (Normal, drawn([301, 333], noise)), (Roughness, ramps([64, 64]))];
    let mesh = model(cut_out(), images.map(|(slot, pixels)| (slot, png(&pixels))).into());
    let [one, many] = [1, 7].map(|threads| saved(&mesh, &SaveOptions { threads, compress: true, ..bc() }));
    assert!(one == many);
}
