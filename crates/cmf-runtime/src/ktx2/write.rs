//! Writing a KTX2 file.

use bytemuck::{bytes_of, cast_slice};

use super::format::{Packing, PixelFormat};
use super::header::{Header, IDENTIFIER, LevelRecord, STORED, ZSTD};
use super::level::level_sizes;
use crate::base::error::Result;
use crate::base::memory;

/// One key and its value, after their length. With no version in it, a release changes no bytes.
const KEYS: &[u8] = b"\x0e\0\0\0KTXwriter\0CMF\0\0\0";

/// `levels` start with the largest. Each is its blocks or, if `is_compressed`, a zstd frame of them.
pub fn write(format: PixelFormat, size: [u32; 2], levels: &[impl AsRef<[u8]>], is_compressed: bool) -> Result<Vec<u8>> {
    let descriptor = descriptor(format);
    let descriptor_at = size_of::<Header>() + levels.len() * size_of::<LevelRecord>();
    let keys_at = descriptor_at + size_of_val(&descriptor[..]);
    let header = Header {
        identifier: IDENTIFIER,
        format: format.vulkan(),
        type_size: 1,
        size,
        depth: 0,
        layers: 0,
        faces: 1,
        levels: levels.len() as u32,
        scheme: if is_compressed { ZSTD } else { STORED },
        descriptor: [descriptor_at as u32, (keys_at - descriptor_at) as u32],
        keys: [keys_at as u32, KEYS.len() as u32],
        global_data: [0; 2],
    };
    // The smallest level lies first. Each is whole blocks, so only that one can need padding.
    let start = (keys_at + KEYS.len()).next_multiple_of(if is_compressed { 1 } else { format.block_bytes() });
    let end = start + levels.iter().map(|level| level.as_ref().len()).sum::<usize>();
    let (mut file, mut offset) = (memory::with_capacity(end)?, end as u64);
    file.extend_from_slice(bytes_of(&header));
    for (level, size) in levels.iter().zip(level_sizes(size)) {
        let stored_len = level.as_ref().len() as u64;
        offset -= stored_len;
        file.extend_from_slice(bytes_of(&LevelRecord { offset, stored_len, len: format.byte_count(size) }));
    }
    file.extend_from_slice(cast_slice(&descriptor));
    file.extend_from_slice(KEYS);
    file.resize(start, 0);
    levels.iter().rev().for_each(|level| file.extend_from_slice(level.as_ref()));
    Ok(file)
}

/// What the format's number says, again in the words of the Khronos Data Format Specification.
fn descriptor(format: PixelFormat) -> Vec<u32> {
    const VERSION: u32 = 2;
    const BT709: u8 = 1;
    const ALPHA: u8 = 15;
    const LINEAR: u8 = 0x10;
    let (model, channels): (u8, &[u8]) = match format.packing() {
        Packing::Rgba if format.is_srgb() => (1, &[0, 1, 2, ALPHA | LINEAR]),
        Packing::Rgba => (1, &[0, 1, 2, ALPHA]),
        Packing::Bc4 => (131, &[0]),
        Packing::Bc5 => (132, &[0, 1]),
        Packing::Bc7 => (134, &[0]),
        Packing::Astc => (162, &[0]),
    };
    // What is not sRGB here is no colour, and so has no primaries.
    let [primaries, transfer] = if format.is_srgb() { [BT709, 2] } else { [0, 1] };
    let (len, side) = (24 + 16 * channels.len() as u32, format.block_side() as u8 - 1);
    let mut words = vec![4 + len, 0, VERSION | len << 16];
    words.extend([[model, primaries, transfer, 0], [side, side, 0, 0]].map(u32::from_le_bytes));
    words.extend([format.block_bytes() as u32, 0]);
    let bits = (8 * format.block_bytes() / channels.len()) as u32;
    for (&channel, number) in channels.iter().zip(0..) {
        let place = (number * bits) | (bits - 1) << 16 | u32::from(channel) << 24;
        words.extend([place, 0, 0, if bits == 8 { 255 } else { u32::MAX }]);
    }
    words
}
