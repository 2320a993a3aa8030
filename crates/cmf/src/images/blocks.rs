//! Images that are already in a GPU's format: KTX2 and DDS files.

use std::borrow::Cow;

use cmf_runtime::ktx2::level_sizes;
use cmf_runtime::{GpuImage, Image, PixelFormat};
use dds::header::ParseOptions;
use dds::{ColorFormat, Format, ImageViewMut, Size};

use super::kind::DDS;
use super::levels::level_bytes;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};

pub(super) enum Blocks<'a> {
    Ktx2(GpuImage<'a>),
    Dds { format: Format, size: [u32; 2], levels: Vec<&'a [u8]> },
}

impl<'a> Blocks<'a> {
    /// `None` for an image of another kind.
    pub(super) fn open(image: &'a Image, limits: &Limits) -> Result<Option<Self>> {
        match &*image.media_type {
            GpuImage::MEDIA_TYPE => Ok(Some(Self::Ktx2(GpuImage::open(&image.bytes, limits)?))),
            DDS => Self::open_dds(&image.bytes, limits).map(Some),
            _ => Ok(None),
        }
    }

    fn open_dds(file: &'a [u8], limits: &Limits) -> Result<Self> {
        let options = ParseOptions::new_permissive(Some(file.len() as u64));
        let decoder = dds::Decoder::new_with_options(file, &options).map_err(refusal)?;
        let (format, Size { width, height }) = (decoder.format(), decoder.main_size());
        let not_flat = || Error::unsupported("a DDS file with anything but one two-dimensional image is not supported");
        let texture = decoder.layout().texture().ok_or_else(not_flat)?;
        limits.check_pixels(u64::from(width) * u64::from(height))?;
        let (mut rest, mut levels) = (decoder.into_reader(), Vec::new());
        for level in texture.iter_mips().take(level_sizes([width, height]).len()) {
            let len = usize::try_from(dds::DataRegion::data_len(&level)).unwrap_or(usize::MAX);
            let cut_short = || Error::invalid(format!("the DDS file is cut short: it ends after {} bytes", file.len()));
            levels.push(rest.split_off(..len).ok_or_else(cut_short)?);
        }
        Ok(Self::Dds { format, size: [width, height], levels })
    }

    pub(super) fn size(&self) -> [u32; 2] {
        match self {
            Self::Ktx2(image) => image.size(),
            Self::Dds { size, .. } => *size,
        }
    }

    fn format(&self) -> Format {
        match self {
            Self::Ktx2(image) => codec(image.format()),
            Self::Dds { format, .. } => *format,
        }
    }

    fn levels(&self) -> Result<Vec<Cow<'a, [u8]>>> {
        match self {
            Self::Ktx2(image) => level_bytes(image, parallel::limit()),
            Self::Dds { levels, .. } => Ok(levels.iter().map(|&level| level.into()).collect()),
        }
    }

    /// Every level of an image in that `format` and of that `size`, if it has them. Which colour space
    /// it claims does not count, since the material decides that.
    pub(super) fn chain(&self, format: PixelFormat, size: [u32; 2]) -> Result<Option<Vec<Cow<'a, [u8]>>>> {
        let first = level_sizes(self.size()).position(|own| own == size);
        let Some(first) = first.filter(|_| self.format() == codec(format)) else { return Ok(None) };
        let mut levels = self.levels()?;
        Ok((levels.len() == level_sizes(self.size()).len()).then(|| levels.split_off(first)))
    }

    /// The pixels of the full image. One channel gives grey, and two give a normal.
    pub(super) fn decode(&self) -> Result<Vec<[u8; 4]>> {
        let ([width, height], format) = (self.size(), self.format());
        let mut values: Vec<[u8; 4]> = memory::zeroed(width as usize * height as usize)?;
        let view = ImageViewMut::new(values.as_flattened_mut(), Size::new(width, height), ColorFormat::RGBA_U8);
        let view = view.expect("a value for each pixel");
        dds::decode(&mut &*self.levels()?[0], view, format, &Default::default()).map_err(refusal)?;
        if matches!(format, Format::BC5_UNORM | Format::BC5_SNORM) {
            parallel::update(&mut values, |_, [red, green, blue, _]| {
                let [x, y] = [*red, *green].map(|value| f32::from(value) / 127.5 - 1.0);
                *blue = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
            });
        }
        Ok(values)
    }
}

/// What the `dds` crate, which also encodes and decodes bare blocks, calls a format.
pub(super) fn codec(format: PixelFormat) -> Format {
    match format {
        PixelFormat::Rgba8 | PixelFormat::Rgba8Srgb => Format::R8G8B8A8_UNORM,
        PixelFormat::Bc4 => Format::BC4_UNORM,
        PixelFormat::Bc5 => Format::BC5_UNORM,
        PixelFormat::Bc7 | PixelFormat::Bc7Srgb => Format::BC7_UNORM,
        PixelFormat::Astc4x4 | PixelFormat::Astc4x4Srgb => Format::ASTC_4X4_UNORM,
        _ => unreachable!("{format:?} has no row here"),
    }
}

fn refusal(error: dds::DecodingError) -> Error {
    let cause = format!("the image cannot be decoded: {error}");
    if matches!(error, dds::DecodingError::Format(_)) { Error::unsupported(cause) } else { Error::invalid(cause) }
}
