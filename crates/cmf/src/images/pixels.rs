//! Decoding and encoding, which the feature `images` brings.

use cmf_runtime::Image;

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;

/// An image with a byte for each of red, green, blue and alpha, row by row from the top.
pub(crate) struct Pixels {
    pub(crate) size: [u32; 2],
    pub(crate) values: Vec<[u8; 4]>,
}

#[cfg(feature = "images")]
impl Pixels {
    pub(crate) fn decode(image: &Image, limits: &Limits) -> Result<Self> {
        use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

        let unsupported = || Error::unsupported(format!("{} cannot be decoded", image.media_type));
        let format = ImageFormat::from_mime_type(&image.media_type).filter(ImageFormat::reading_enabled);
        let mut reader =
            ImageReader::with_format(std::io::Cursor::new(&image.bytes[..]), format.ok_or_else(unsupported)?);
        let mut own_limits = image::Limits::no_limits();
        // Four floats a pixel are the most that any format takes.
        own_limits.max_alloc = Some(limits.pixels.saturating_mul(16).max(1 << 26));
        reader.limits(own_limits);
        let decoder = reader.into_decoder().map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        let count = u64::from(width) * u64::from(height);
        limits.check_pixels(count)?;
        // The decoder aborts if memory runs out.
        crate::base::memory::ensure_room(usize::try_from(decoder.total_bytes() + 4 * count).unwrap_or(usize::MAX))?;
        let bytes = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8().into_raw();
        if bytes.is_empty() {
            return Err(Error::invalid("the image has no pixels"));
        }
        Ok(Self {
            size: [width, height],
            values: bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes)),
        })
    }

    /// With no alpha if all is opaque.
    pub(crate) fn to_png(&self, name: String) -> Result<Image<'static>> {
        use image::codecs::png::{CompressionType, FilterType, PngEncoder};
        use image::{ExtendedColorType, ImageEncoder};

        use crate::base::memory;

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

    /// The same picture at another size.
    pub(crate) fn resized(self, size: [u32; 2]) -> Result<Self> {
        use image::imageops::{FilterType, resize};

        if size == self.size {
            return Ok(self);
        }
        crate::base::memory::ensure_room(20 * size[0].max(self.size[0]) as usize * size[1] as usize)?;
        let source = image::RgbaImage::from_raw(self.size[0], self.size[1], self.values.into_flattened());
        let resized = resize(&source.expect("a value for each pixel"), size[0], size[1], FilterType::Triangle);
        Ok(Self { size, values: bytemuck::pod_collect_to_vec(&resized) })
    }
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

    pub(crate) fn resized(self, _: [u32; 2]) -> Result<Self> {
        Err(not_built())
    }
}

#[cfg(not(feature = "images"))]
fn not_built() -> Error {
    Error::unsupported("this build of the library decodes no images")
}
