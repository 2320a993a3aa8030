//! Telling an image by its bytes. A model may name any file, and only images travel with it.

use cmf_runtime::GpuImage;

/// Each type with its extension, and the bytes that it has at an offset.
const KINDS: [(&str, &str, usize, &[u8]); 15] = [
    ("image/png", "png", 0, b"\x89PNG\r\n\x1a\n"),
    (JPEG, "jpg", 0, b"\xff\xd8\xff"),
    ("image/webp", "webp", 8, b"WEBPVP8"),
    ("image/gif", "gif", 0, b"GIF89a"),
    ("image/gif", "gif", 0, b"GIF87a"),
    ("image/tiff", "tif", 0, b"II*\0"),
    ("image/tiff", "tif", 0, b"MM\0*"),
    (GpuImage::MEDIA_TYPE, "ktx2", 0, b"\xabKTX 20\xbb"),
    ("image/ktx", "ktx", 0, b"\xabKTX 11\xbb"),
    (DDS, "dds", 0, b"DDS \x7c\0\0\0"),
    ("image/x-exr", "exr", 0, b"\x76\x2f\x31\x01"),
    ("image/vnd.radiance", "hdr", 0, b"#?RADIANCE"),
    ("image/vnd.radiance", "hdr", 0, b"#?RGBE"),
    ("image/vnd.adobe.photoshop", "psd", 0, b"8BPS\0"),
    ("image/avif", "avif", 4, b"ftypavif"),
];
pub(super) const JPEG: &str = "image/jpeg";
pub(super) const DDS: &str = "image/vnd-ms.dds";
const BMP: &str = "image/bmp";
const TGA: &str = "image/x-tga";

/// The type of the image that starts with `bytes`, such as `image/png`, if they are one.
pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, magic| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    match (KINDS.iter().find(|&&(.., offset, magic)| has(offset, magic)), bytes) {
        (Some((media_type, ..)), _) => Some(media_type),
        // Two letters are too few, so the size of the second header counts too.
        (_, [b'B', b'M', rest @ ..])
            if matches!(rest.get(12..16), Some([12 | 40 | 52 | 56 | 64 | 108 | 124, 0, 0, 0])) =>
        {
            Some(BMP)
        }
        // TGA has no magic: only a kind of image that fits its palette, a size and a depth.
        (_, [_, 0, 2 | 3 | 10 | 11, rest @ ..] | [_, 1, 1 | 9, rest @ ..]) => match rest.get(9..14)? {
            [0, 0, ..] | [_, _, 0, 0, _] => None,
            [.., depth] => [8, 15, 16, 24, 32].contains(depth).then_some(TGA),
            [] => None,
        },
        _ => None,
    }
}

pub(super) fn extension(media_type: &str) -> &'static str {
    let all = KINDS.iter().map(|&(media_type, extension, ..)| (media_type, extension));
    all.chain([(BMP, "bmp"), (TGA, "tga")])
        .find(|&(known, _)| known == media_type)
        .map_or("bin", |(_, extension)| extension)
}

/// Whether glTF allows it with no extension.
pub(super) fn is_for_gltf(media_type: &str) -> bool {
    matches!(media_type, "image/png" | JPEG)
}
