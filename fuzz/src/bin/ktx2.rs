//! KTX2 and DDS: opened as an engine does it, then decoded, scaled and encoded again.

#![no_main]

use cmf::{BlockFormats, Format, GpuImage, Image, ImageSlot, LoadOptions, Material, Part, SaveOptions};
use cmf_fuzz::{LIMITS, check_refusal};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let results = [upload(input), remake(input)];
    results.iter().filter_map(|result| result.as_ref().err()).for_each(check_refusal);
});

fn upload(file: &[u8]) -> cmf::Result<()> {
    let image = GpuImage::open(file, &LIMITS)?;
    for level in image.levels() {
        // An engine hands these to the GPU unchecked.
        let rows = level.size()[1].div_ceil(image.format().block_side()) as usize;
        assert_eq!(level.bytes().map_or(level.byte_count(), <[u8]>::len), rows * level.row_bytes());
        level.decode(&mut vec![0; level.byte_count()])?;
    }
    cmf::level_bytes(&image, 1).map(drop)
}

/// The checksum picks the slot and the size.
fn remake(file: &[u8]) -> cmf::Result<()> {
    let Some(media_type @ ("image/ktx2" | "image/vnd-ms.dds")) = cmf::media_type(file) else { return Ok(()) };
    let ([slot, size, ..], mut material) = (crc32fast::hash(file).to_le_bytes(), Material::default());
    material.images[ImageSlot::ALL[usize::from(slot) % ImageSlot::ALL.len()]].embedded = Some(0);
    let from_obj = LoadOptions { format: Some(Format::Obj), ..LoadOptions::default() };
    let mesh = cmf::load_bytes(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", &from_obj)?.mesh;
    let mesh = mesh.with_parts(vec![Part::new("", Some(0), 0..1)], vec![material])?;
    let mesh =
        mesh.with_images(vec![Image::new("", media_type, file.to_vec())]).with_image_folders(Vec::new(), &LIMITS);
    let (gpu_images, max_image_size) = (Some(BlockFormats::Bc), Some(4 + u32::from(size % 32)));
    let options = SaveOptions { gpu_images, max_image_size, threads: 1, ..SaveOptions::packed() };
    cmf::save_to(&mesh, Vec::new(), &options).map(drop)
}
