//! Vertex colours: after a position, or in ZBrush's `#MRGB` comments.

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::color::{LINEAR_OF_SRGB_BYTE, linear_from_srgb};

/// Stands for a vertex with no colour until the range of the others is known.
const UNCOLORED: [f32; 4] = [f32::NAN; 4];

#[derive(Default)]
pub(super) struct Colors {
    /// Up to the last position that has one.
    values: Vec<[f32; 4]>,
    /// ZBrush's colours, each with the number of positions before it.
    paint: Vec<(usize, [u8; 3])>,
    /// These two tell colours of 0 to 255 from those of 0 to 1.
    above_one: bool,
    not_bytes: bool,
}

impl Colors {
    pub(super) fn clear(&mut self) {
        self.values.clear();
        self.paint.clear();
    }

    /// Sets the sRGB colour and alpha of the newest position.
    #[inline(always)]
    pub(super) fn add(&mut self, position: usize, [r, g, b, alpha]: [f64; 4]) -> Result<()> {
        self.above_one |= r > 1.0 || g > 1.0 || b > 1.0;
        self.not_bytes = self.not_bytes || [r, g, b].iter().any(|&value| f64::from(value as u8) != value);
        memory::pad(&mut self.values, position, UNCOLORED)?;
        memory::push(&mut self.values, [linear_from_srgb(r), linear_from_srgb(g), linear_from_srgb(b), alpha as f32])
    }

    /// Eight hexadecimal digits a vertex: mask, red, green, blue.
    pub(super) fn add_paint(&mut self, positions: usize, digits: &[u8]) -> Result<()> {
        let colors =
            digits.chunks_exact(8).map_while(|color| u32::from_str_radix(str::from_utf8(color).ok()?, 16).ok());
        colors.map(u32::to_be_bytes).try_for_each(|[_mask, rgb @ ..]| memory::push(&mut self.paint, (positions, rgb)))
    }

    /// Adds the colours of a chunk that comes after so many `positions`.
    pub(super) fn append(&mut self, chunk: &Self, positions: usize, chunks_left: usize) -> Result<()> {
        if !chunk.values.is_empty() {
            memory::pad(&mut self.values, positions, UNCOLORED)?;
            memory::extend_one_of(chunks_left, &mut self.values, &chunk.values)?;
        }
        self.above_one |= chunk.above_one;
        self.not_bytes |= chunk.not_bytes;
        chunk.paint.iter().try_for_each(|&(before, rgb)| memory::push(&mut self.paint, (positions + before, rgb)))
    }

    /// A linear colour for each position, if any has one.
    pub(super) fn finish(mut self, positions: usize) -> Result<Option<Vec<[f32; 4]>>> {
        if self.values.is_empty() && self.paint.is_empty() {
            return Ok(None);
        }
        let of_byte = &*LINEAR_OF_SRGB_BYTE;
        let ran_to_255 = self.above_one && !self.not_bytes;
        // Each byte was taken for a value up to 1, and can be found again from what that gave.
        let taken_for: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64));
        let rescaled = |linear: f32| of_byte[taken_for[..255].partition_point(|&other| other < linear)];
        memory::pad(&mut self.values, positions, UNCOLORED)?;
        parallel::update(&mut self.values, |_, color| match *color {
            [.., alpha] if alpha.is_nan() => *color = [1.0; 4],
            [r, g, b, alpha] if ran_to_255 => {
                *color = [rescaled(r), rescaled(g), rescaled(b), if alpha > 1.0 { alpha / 255.0 } else { alpha }];
            }
            _ => {}
        });
        // A block of ZBrush's colours belongs to the vertices just before it.
        for block in self.paint.chunk_by(|a, b| a.0 == b.0) {
            let first = block[0].0.saturating_sub(block.len());
            for (color, (_, rgb)) in self.values[first..].iter_mut().zip(block) {
                color[..3].copy_from_slice(&rgb.map(|byte| of_byte[byte as usize]));
            }
        }
        Ok(Some(self.values))
    }
}
