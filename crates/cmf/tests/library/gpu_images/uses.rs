//! How a material's use of an image decides what it becomes.

use cmf::ImageSlot::{self, *};
use cmf::PixelFormat::*;
use cmf::{BlockFormats, ErrorKind, Format, Images, Layout, Material, Mesh, Part, SaveOptions};

use super::pictures::*;
use crate::samples::{layout, obj, saved, saved_and_loaded, with_material};
use crate::support::assert_fails;

fn grey(side: u32, value: u8) -> cmf::Image<'static> {
    png(&drawn([side; 2], |_, _| [value, value, value, 255]))
}

/// What a shader reads for a slot with one value, at the first pixel.
fn value(mesh: &Mesh, slot: ImageSlot) -> u8 {
    levels(&image_in(mesh, slot).bytes)[0][(0, 0)][mesh.materials()[0].images[slot].channel as usize]
}

fn formats(options: &SaveOptions) -> Vec<cmf::PixelFormat> {
    let mesh = saved_and_loaded(&with_every_use(), options);
    assert!(mesh.images().all(|image| image.media_type == "image/ktx2"));
    assert_eq!(mesh.images().len(), 5);
    mesh.materials()[0].slots().map(|slot| open(&image_in(&mesh, slot).bytes).format()).collect()
}

#[test]
fn each_use_has_its_format() {
    assert_eq!(formats(&bc()), [Bc7Srgb, Bc5, Bc7, Bc7, Bc4, Rgba8Srgb]);
}

#[test]
#[cfg(feature = "astc")]
fn astc_is_the_same_for_phones() {
    let astc = SaveOptions { gpu_images: Some(BlockFormats::Astc), ..bc() };
    assert_eq!(formats(&astc), [Astc4x4Srgb, Astc4x4, Astc4x4, Astc4x4, Astc4x4, Rgba8Srgb]);
    let all = levels(&remade(&colored(png(&ramps([298, 200]))), BaseColor, &astc).bytes);
    all[..4].iter().for_each(|level| assert_alike(level, &ramps(level.dimensions().into()), 4));
    let normals = remade(&model(Material::default(), vec![(Normal, png(&ridges([8, 8])))]), Normal, &astc);
    assert_alike(&levels(&normals.bytes)[0], &ridges([8, 8]), 3);
}

#[test]
#[cfg(not(feature = "astc"))]
fn a_build_without_astc_says_so() {
    let astc = SaveOptions { gpu_images: Some(BlockFormats::Astc), ..bc() };
    assert_fails(astc.validate(Format::Cmf), ErrorKind::Unsupported, &["--gpu-images", "the feature astc"]);
}

#[test]
fn separate_values_are_merged_at_the_largest_size() {
    let images = vec![(Metallic, grey(8, 50)), (Roughness, grey(16, 200)), (Occlusion, grey(4, 120))];
    let mesh = saved_and_loaded(&model(Material::default(), images), &bc());
    assert_eq!(mesh.images().len(), 1);
    assert_alike(&levels(&image_in(&mesh, Metallic).bytes)[0], &drawn([16, 16], |_, _| [120, 200, 50, 255]), 0);
    assert_eq!([Metallic, Roughness, Occlusion].map(|slot| value(&mesh, slot)), [50, 200, 120]);
}

#[test]
fn one_value_moves_to_red_and_several_from_one_image_stay_in_place() {
    let packed = png(&drawn([8, 8], |_, _| [10, 20, 30, 255]));
    for (slots, format) in [(&[Roughness][..], Bc4), (&[Roughness, Metallic], Bc7)] {
        let mut material = Material::default();
        slots.iter().for_each(|&slot| material.images[slot].embedded = Some(0));
        let mesh = saved_and_loaded(&with_material(material).with_images(vec![packed.clone()]), &bc());
        assert_eq!((open(&image_in(&mesh, Roughness).bytes).format(), value(&mesh, Roughness)), (format, 20));
    }
}

#[test]
fn opacity_joins_the_colour_only_if_it_is_sampled_alike() {
    let images = || vec![(BaseColor, grey(4, 77)), (Opacity, grey(8, 200))];
    let joined = saved_and_loaded(&model(cut_out(), images()), &bc());
    assert_eq!(Vec::from_iter(joined.materials()[0].slots()), [BaseColor]);
    assert_alike(&levels(&image_in(&joined, BaseColor).bytes)[0], &drawn([8, 8], |_, _| [77, 77, 77, 200]), 0);

    let mut material = cut_out();
    material.images[Opacity].uv_set = 1;
    let apart = saved_and_loaded(&model(material, images()), &bc());
    assert_eq!(
        (apart.images().len(), value(&apart, Opacity), apart.materials()[0].images[Opacity].uv_set),
        (2, 200, 1)
    );
}

#[test]
fn materials_share_an_image_unless_they_need_other_levels() {
    let mut materials = vec![cut_out(), Material::default(), Material { roughness: 0.5, ..cut_out() }];
    materials.iter_mut().for_each(|material| material.images[BaseColor].embedded = Some(0));
    let mesh = obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\nf 1/1 3/1 2/1\nf 2/1 1/1 3/1\n");
    let parts = Vec::from_iter((0..3).map(|number| Part::new("", Some(number), number..number + 1)));
    let mesh = mesh.with_parts(parts, materials).unwrap().with_images(vec![png(&leaves([8, 8]))]);
    let mesh = saved_and_loaded(&mesh, &bc());
    let numbers = Vec::from_iter(mesh.materials().iter().map(|material| material.images[BaseColor].embedded));
    assert_eq!(numbers, [Some(0), Some(1), Some(0)]);
}

#[test]
fn converting_again_loses_nothing_more() {
    let (stored, compressed) = (bc(), SaveOptions { compress: true, ..bc() });
    let first = saved_and_loaded(&with_every_use(), &stored);
    let packed = saved_and_loaded(&first, &compressed);
    assert!(packed.images().all(|image| open(&image.bytes).is_compressed()));
    for again in [saved_and_loaded(&first, &stored), saved_and_loaded(&packed, &stored)] {
        assert!(again.images().eq(first.images()) && again.materials() == first.materials());
    }
}

#[test]
fn a_glb_gets_the_pictures_back() {
    let images = vec![(BaseColor, png(&ramps([32, 32]))), (Normal, png(&ridges([8, 8]))), (Roughness, grey(4, 90))];
    let packed = saved_and_loaded(&model(Material::default(), images), &SaveOptions { compress: true, ..bc() });
    let glb = saved_and_loaded(&packed, &SaveOptions { format: Some(Format::Glb), ..SaveOptions::default() });
    let pixels = |slot| image::load_from_memory(&image_in(&glb, slot).bytes).unwrap().into_rgba8();
    assert_alike(&pixels(BaseColor), &ramps([32, 32]), 4);
    assert_alike(&pixels(Normal), &ridges([8, 8]), 1);
    assert_flat(&pixels(Roughness), [255, 90, 255, 255], 0);
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let small = SaveOptions { max_image_size: Some(64), ..SaveOptions::default() };
    let refusals = [
        (SaveOptions { layout: Some(Layout::V1), ..bc() }, "--gpu-images needs a .cmf output with --layout v2"),
        (SaveOptions { layout: None, format: Some(Format::Glb), ..bc() }, "--gpu-images needs a .cmf"),
        (SaveOptions { images: Some(Images::None), ..bc() }, "cannot go with --images none"),
        (SaveOptions { max_image_size: Some(3), ..bc() }, "--max-image-size must be at least 4, not 3"),
        (small, "--max-image-size needs a .glb or .obj output"),
    ];
    for (options, words) in refusals {
        assert_fails(cmf::save_to(&with_every_use(), Vec::new(), &options), ErrorKind::Options, &[words]);
    }
    let plain = with_material(Material::default());
    assert!(saved(&plain, &bc()) == saved(&plain, &layout(Layout::V2)));
}
