//! One size of an image.

use super::format::PixelFormat;
use crate::base::error::{Error, Result};

/// A mip level: rows of blocks from the top, with no gaps.
#[derive(Clone, Copy)]
pub struct MipLevel<'a> {
    pub(super) format: PixelFormat,
    pub(super) size: [u32; 2],
    pub(super) stored: &'a [u8],
    pub(super) is_compressed: bool,
}

/// The size of every level, from `size` down to one pixel.
pub fn level_sizes(size: [u32; 2]) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
    (0..u32::BITS - size[0].max(size[1]).leading_zeros()).map(move |level| size.map(|side| (side >> level).max(1)))
}

impl<'a> MipLevel<'a> {
    /// Its width and height in pixels. The last blocks may reach past them.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The bytes in a row of blocks.
    pub fn row_bytes(&self) -> usize {
        self.format.byte_count([self.size[0], 1]) as usize
    }

    /// The bytes that a GPU takes.
    pub fn byte_count(&self) -> usize {
        self.format.byte_count(self.size) as usize
    }

    /// Those bytes, borrowed from the file, unless they are compressed.
    pub fn bytes(&self) -> Option<&'a [u8]> {
        (!self.is_compressed).then_some(self.stored)
    }

    /// If they are compressed, what to give to a zstd decoder of your own.
    pub fn zstd(&self) -> Option<&'a [u8]> {
        self.is_compressed.then_some(self.stored)
    }

    /// Fills the first [`byte_count`](Self::byte_count) bytes of `target`. A compressed level needs
    /// the feature `zstd`.
    pub fn decode(&self, target: &mut [u8]) -> Result<()> {
        self.decode_with(target, unzstd)
    }

    /// `unzstd` returns how many bytes it wrote, or `None` for damage.
    #[doc(hidden)]
    pub fn decode_with(&self, target: &mut [u8], unzstd: fn(&[u8], &mut [u8]) -> Result<Option<usize>>) -> Result<()> {
        let (len, room, [width, height]) = (self.byte_count(), target.len(), self.size);
        let too_small = || Error::options(format!("the level needs {len} bytes, and the buffer has {room}"));
        let target = target.get_mut(..len).ok_or_else(too_small)?;
        if !self.is_compressed {
            target.copy_from_slice(self.stored);
        } else if unzstd(self.stored, target)? != Some(len) {
            return Err(Error::invalid(format!("the zstd data of the {width} by {height} level is damaged")));
        }
        Ok(())
    }
}

impl std::fmt::Debug for MipLevel<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MipLevel({:?}, {} bytes)", self.size, self.stored.len())
    }
}

#[cfg(feature = "zstd")]
fn unzstd(frames: &[u8], target: &mut [u8]) -> Result<Option<usize>> {
    Ok(zrip_decode::decompress_to_slice(frames, target).ok())
}

#[cfg(not(feature = "zstd"))]
fn unzstd(_: &[u8], _: &mut [u8]) -> Result<Option<usize>> {
    Err(Error::unsupported("the image is compressed, and the runtime was built without its feature \"zstd\""))
}
