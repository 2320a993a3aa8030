//! A KTX2 file in memory.

use super::format::PixelFormat;
use super::header::{Header, IDENTIFIER, LevelRecord, STORED, ZSTD};
use super::level::{MipLevel, level_sizes};
use crate::base::error::{Error, Place, Result};
use crate::base::limits::{Limits, MOST_ZSTD_GROWTH};

/// A validated view over a KTX2 file that holds one flat image and its mip levels. It copies nothing.
///
/// ```no_run
/// let file = std::fs::read("hull.ktx2")?;
/// let image = cmf_runtime::GpuImage::open(&file, &Default::default())?;
/// for level in image.levels() {
///     println!("upload {} bytes as {:?} of {}", level.byte_count(), level.size(), image.format().name());
/// }
/// # Ok::<(), cmf_runtime::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct GpuImage<'a> {
    /// At least one.
    levels: Vec<MipLevel<'a>>,
}

impl<'a> GpuImage<'a> {
    /// The [`media_type`](crate::Image::media_type) of an embedded image that it opens.
    pub const MEDIA_TYPE: &'static str = "image/ktx2";

    /// Checks that every level is there and has the size that its pixels need. `file` may lie at any address.
    pub fn open(file: &'a [u8], limits: &Limits) -> Result<Self> {
        if !file.starts_with(&IDENTIFIER) {
            return Err(Error::invalid("not a KTX2 file: it does not start with that magic"));
        }
        let header: Header = bytemuck::pod_read_unaligned(piece(file, [0, size_of::<Header>() as u64])?);
        let (format, [width, height]) = (supported(&header, file)?, header.size);
        limits.check_pixels(u64::from(width) * u64::from(height))?;
        // A count of 0 asks the loader to make the other levels.
        let (count, sizes) = (header.levels.max(1) as usize, level_sizes(header.size));
        if count > sizes.len() {
            return Err(Error::invalid(format!("an image of {width} by {height} cannot have {count} levels")));
        }
        let records = piece(file, [size_of::<Header>(), count * size_of::<LevelRecord>()].map(|bytes| bytes as u64))?;
        let (mut levels, mut total, is_compressed) = (Vec::new(), 0u64, header.scheme == ZSTD);
        for (record, size) in records.chunks(size_of::<LevelRecord>()).zip(sizes) {
            let LevelRecord { offset, stored_len, len } = bytemuck::pod_read_unaligned(record);
            let (stored, needed) = (piece(file, [offset, stored_len])?, format.byte_count(size));
            let can_hold = if is_compressed { len / MOST_ZSTD_GROWTH < stored_len } else { len == stored_len };
            if len != needed || !can_hold {
                let cause = format!("level {} does not hold the {needed} bytes that its size needs", levels.len());
                return Err(Error::invalid(cause).at(Place::Byte(offset)));
            }
            total = total.saturating_add(if is_compressed { len } else { 0 });
            levels.push(MipLevel { format, size, stored, is_compressed });
        }
        limits.check_decompressed(total).map(|()| Self { levels })
    }

    /// How its pixels are stored.
    pub fn format(&self) -> PixelFormat {
        self.levels[0].format
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.levels[0].size
    }

    /// Whether the levels are compressed with zstd, and so must be [decoded](MipLevel::decode).
    pub fn is_compressed(&self) -> bool {
        self.levels[0].is_compressed
    }

    /// The full image, and then each level at half the size of the one before, rounded down.
    pub fn levels(&self) -> &[MipLevel<'a>] {
        &self.levels
    }
}

/// The format, unless uploading the levels as they are would give a wrong picture.
fn supported(header: &Header, file: &[u8]) -> Result<PixelFormat> {
    let refuse = |what: &str| Err(Error::unsupported(format!("a KTX2 file with {what} is not supported")));
    let Some(&format) = PixelFormat::ALL.iter().find(|format| format.vulkan() == header.format) else {
        return match header.format {
            0 => refuse("Basis Universal data, or other data that has no Vulkan format,"),
            number => refuse(&format!("Vulkan format {number}")),
        };
    };
    if header.size[0] == 0 {
        return Err(Error::invalid("the image has no pixels"));
    }
    if header.size[1] == 0 || header.depth != 0 || header.layers != 0 || header.faces != 1 {
        return refuse("anything but one two-dimensional image");
    }
    if ![STORED, ZSTD].contains(&header.scheme) {
        return refuse(&format!("supercompression scheme {}", header.scheme));
    }
    const FLAGS: usize = 15;
    if piece(file, header.descriptor.map(u64::from))?.get(FLAGS).is_some_and(|flags| flags & 1 != 0) {
        return refuse("premultiplied alpha");
    }
    let mut keys = piece(file, header.keys.map(u64::from))?;
    while let Some((len, rest)) = keys.split_first_chunk() {
        let pair = piece(rest, [0, u32::from_le_bytes(*len).into()]).map_err(|_| cut_short(file))?;
        if pair.strip_prefix(b"KTXorientation\0").is_some_and(|order| !order.starts_with(b"rd")) {
            return refuse("its first pixel elsewhere than at the top left");
        }
        let stays = |(to, own): (&u8, &u8)| [*own, b'0', b'1'].contains(to);
        if pair.strip_prefix(b"KTXswizzle\0").is_some_and(|swizzle| !swizzle.iter().zip(b"rgba").all(stays)) {
            return refuse("swizzled channels");
        }
        keys = rest.get(pair.len().next_multiple_of(4)..).unwrap_or_default();
    }
    Ok(format)
}

fn piece(file: &[u8], [offset, len]: [u64; 2]) -> Result<&[u8]> {
    let end = offset.checked_add(len).filter(|&end| end <= file.len() as u64).ok_or_else(|| cut_short(file))?;
    Ok(&file[offset as usize..end as usize])
}

fn cut_short(file: &[u8]) -> Error {
    Error::invalid(format!("the KTX2 file is cut short or damaged: it ends after {} bytes", file.len()))
}
