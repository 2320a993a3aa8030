//! From pixels to blocks. No block depends on another, so strips of all levels go side by side.

use basisu::fastenc::bc7f::{fast_pack_bc7_auto_rgba, flags};
use cmf_runtime::PixelFormat;
use dds::{ColorFormat, CompressionQuality, EncodeOptions, ImageView, Size};

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::images::blocks::codec;
use crate::images::pixels::Pixels;

/// The pixels that are worth a turn of a thread.
const STRIP: usize = 1 << 14;

/// What a thread keeps from one strip to the next.
#[cfg(feature = "astc")]
type Scratch = super::astc::Encoder;
#[cfg(not(feature = "astc"))]
type Scratch = ();

/// The blocks of each level.
pub(super) fn encode(levels: &[Pixels], format: PixelFormat) -> Result<Vec<Vec<u8>>> {
    let room = |level: &Pixels| memory::zeroed(format.byte_count(level.size) as usize);
    let mut encoded = levels.iter().map(room).collect::<Result<Vec<_>>>()?;
    let mut strips = Vec::new();
    for (Pixels { size: [width, _], values }, blocks) in levels.iter().zip(&mut encoded) {
        let rows = STRIP.div_ceil(*width as usize).next_multiple_of(4);
        let blocks = blocks.chunks_mut(format.byte_count([*width, rows as u32]) as usize);
        for (pixels, blocks) in values.chunks(rows * *width as usize).zip(blocks) {
            memory::push(&mut strips, ([*width, (pixels.len() / *width as usize) as u32], pixels, blocks))?;
        }
    }
    parallel::for_each_with(strips.into_iter(), |_scratch: &mut Scratch, (size, pixels, blocks)| {
        match format {
            PixelFormat::Rgba8 | PixelFormat::Rgba8Srgb => blocks.copy_from_slice(pixels.as_flattened()),
            PixelFormat::Bc4 | PixelFormat::Bc5 => channel_by_channel(size, pixels, format, blocks),
            PixelFormat::Bc7 | PixelFormat::Bc7Srgb => bc7(size, pixels, blocks),
            #[cfg(feature = "astc")]
            PixelFormat::Astc4x4 | PixelFormat::Astc4x4Srgb => _scratch.encode(size, pixels, format, blocks)?,
            _ => return Err(Error::unsupported(format!("this build does not encode {}", format.name()))),
        }
        Ok(())
    })?;
    Ok(encoded)
}

fn bc7(size: [u32; 2], pixels: &[[u8; 4]], blocks: &mut [u8]) {
    // Choosing mode 6's shared bits for the colour's sake would leave opaque pixels with an alpha of 254.
    const FLAGS: u32 = flags::DEFAULT & !flags::PBIT_OPT_MODE6;
    let [width, height] = size.map(|side| side as usize);
    for (top, row) in (0..height).step_by(4).zip(blocks.as_chunks_mut().0.chunks_mut(width.div_ceil(4))) {
        // A block that reaches past the edge repeats it.
        let lines = [0, 1, 2, 3].map(|line| &pixels[(top + line).min(height - 1) * width..][..width]);
        for (left, block) in (0..width).step_by(4).zip(row) {
            let tile = lines.map(|line| match line[left..].first_chunk() {
                Some(&four) => four,
                None => [0, 1, 2, 3].map(|column| line[(left + column).min(width - 1)]),
            });
            if tile == [[tile[0][0]; 4]; 4] {
                *block = solid_bc7(tile[0][0]);
            } else {
                fast_pack_bc7_auto_rgba(block, bytemuck::cast_ref(&tile), FLAGS);
            }
        }
    }
}

/// One colour exactly, in mode 5: a third of the way between two 7-bit ends. The library would spend 7 ms on
/// a table for this, and every image's last level needs it.
fn solid_bc7([red, green, blue, alpha]: [u8; 4]) -> [u8; 16] {
    const MODE_5: u128 = 1 << 5;
    const EVERY_INDEX_1: u128 = 0x2AAA_AAAB << 66;
    let ends =
        |value: u8| u128::from(value >> 1) | u128::from(if value < 128 { value + 1 } else { value - 1 } >> 1) << 7;
    let color = ends(red) << 8 | ends(green) << 22 | ends(blue) << 36;
    (MODE_5 | color | (u128::from(alpha) * 0x101) << 50 | EVERY_INDEX_1).to_le_bytes()
}

fn channel_by_channel([width, height]: [u32; 2], pixels: &[[u8; 4]], format: PixelFormat, mut blocks: &mut [u8]) {
    let view = ImageView::new(pixels.as_flattened(), Size::new(width, height), ColorFormat::RGBA_U8);
    let mut options = EncodeOptions::default();
    // The slower settings compare sums whose order differs from one processor to another.
    options.quality = CompressionQuality::Fast;
    dds::encode(&mut blocks, view.expect("a value for each pixel"), codec(format), None, &options)
        .expect("room for each block");
}
