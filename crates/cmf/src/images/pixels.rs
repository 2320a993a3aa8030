//! Decoding and encoding, which the feature `images` brings.

use cmf_runtime::Image;

#[cfg(feature = "images")]
use {super::blocks::Blocks, super::kind::JPEG, crate::base::memory, image::ImageDecoder};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;

/// An image with a byte for each of red, green, blue and alpha, row by row from the top.
pub(crate) struct Pixels {
    pub(crate) size: [u32; 2],
    pub(crate) values: Vec<[u8; 4]>,
}

#[cfg(feature = "images")]
impl Pixels {
    /// The size that an image claims, once it is known not to be too large or plainly cut short.
    pub(super) fn measure(image: &Image, limits: &Limits) -> Result<[u32; 2]> {
        let size = match Blocks::open(image, limits)? {
            Some(blocks) => blocks.size(),
            None => decoder(image, limits)?.dimensions().into(),
        };
        if image.media_type == JPEG && !has_its_end(&image.bytes) {
            return Err(Error::invalid(format!(
                "the JPEG file is cut short: it ends after {} bytes",
                image.bytes.len()
            )));
        }
        Ok(size)
    }

    pub(crate) fn decode(image: &Image, limits: &Limits) -> Result<Self> {
        if let Some(blocks) = Blocks::open(image, limits)? {
            return Ok(Self { size: blocks.size(), values: blocks.decode()? });
        }
        let decoder = decoder(image, limits)?;
        let (width, height) = decoder.dimensions();
        let count = u64::from(width) * u64::from(height);
        // The decoder aborts if memory runs out.
        memory::ensure_room(usize::try_from(decoder.total_bytes() + 4 * count).unwrap_or(usize::MAX))?;
        let bytes = image::DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8().into_raw();
        Ok(Self {
            size: [width, height],
            values: bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes)),
        })
    }

    /// With no alpha if all is opaque.
    pub(crate) fn to_png(&self, name: String) -> Result<Image<'static>> {
        use image::codecs::png::{CompressionType, FilterType, PngEncoder};
        use image::{ExtendedColorType, ImageEncoder};

        let is_opaque = self.values.iter().all(|&[.., alpha]| alpha == u8::MAX);
        let colors =
            is_opaque.then(|| memory::collect(self.values.iter().map(|&[color @ .., _]| color))).transpose()?;
        let (bytes, kind) = match &colors {
            Some(colors) => (colors.as_flattened(), ExtendedColorType::Rgb8),
            None => (self.values.as_flattened(), ExtendedColorType::Rgba8),
        };
        let mut file = memory::Buffer::default();
        let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Level(2), FilterType::Adaptive);
        encoder.write_image(bytes, self.size[0], self.size[1], kind).map_err(damaged)?;
        Ok(Image::new(name, "image/png", file.0))
    }

    pub(super) fn to_jpeg(&self) -> Result<Image<'static>> {
        const QUALITY: u8 = 92;
        let colors = memory::collect(self.values.iter().map(|&[color @ .., _]| color))?;
        let mut file = memory::Buffer::default();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, QUALITY);
        let [width, height] = self.size;
        encoder.encode(colors.as_flattened(), width, height, image::ExtendedColorType::Rgb8).map_err(damaged)?;
        Ok(Image::new("", JPEG, file.0))
    }
}

/// It has read the header, and found the size within the limit.
#[cfg(feature = "images")]
fn decoder<'a>(image: &'a Image, limits: &Limits) -> Result<impl ImageDecoder + 'a> {
    use image::{ImageFormat, ImageReader};

    let unsupported = || Error::unsupported(format!("{} cannot be decoded", image.media_type));
    let format = ImageFormat::from_mime_type(&image.media_type).filter(ImageFormat::reading_enabled);
    let mut reader = ImageReader::with_format(std::io::Cursor::new(&image.bytes[..]), format.ok_or_else(unsupported)?);
    let mut own_limits = image::Limits::no_limits();
    // Four floats a pixel are the most that any format takes.
    own_limits.max_alloc = Some(limits.pixels.saturating_mul(16).max(1 << 26));
    reader.limits(own_limits);
    let decoder = reader.into_decoder().map_err(damaged)?;
    match decoder.dimensions() {
        (0, _) | (_, 0) => Err(Error::invalid("the image has no pixels")),
        (width, height) => limits.check_pixels(u64::from(width) * u64::from(height)).map(|()| decoder),
    }
}

/// Whether a JPEG has its last marker. The decoder would fill what is missing with grey.
#[cfg(feature = "images")]
fn has_its_end(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    // A thumbnail among the headers has a last marker of its own.
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let &[0xFF, marker @ ..=0xFE, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|marker| marker == [0xFF, 0xD9])
}

#[cfg(feature = "images")]
fn damaged(error: image::ImageError) -> Error {
    Error::invalid(format!("the image cannot be decoded: {error}"))
}

#[cfg(not(feature = "images"))]
impl Pixels {
    pub(crate) fn decode(_: &Image, _: &Limits) -> Result<Self> {
        Err(not_built())
    }

    pub(crate) fn to_png(&self, _: String) -> Result<Image<'static>> {
        Err(not_built())
    }
}

#[cfg(not(feature = "images"))]
fn not_built() -> Error {
    Error::unsupported("this build of the library decodes no images")
}
