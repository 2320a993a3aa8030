//! Opening a packed model, and decoding its blocks on all cores.

use std::ops::Range;

use super::entropy::Reader;
use super::revision::MOST_BLOCK_TRIANGLES;
use super::{Budget, block, damaged, description, ensure};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::gpu::Description;

/// About what decoding a block takes.
const SCRATCH_BYTES: usize = 16 << 20;

/// A block of a packed model.
#[derive(Debug)]
pub(crate) struct Block<'a> {
    pub(crate) triangles: Range<usize>,
    /// Empty if it names those of other blocks.
    pub(crate) vertices: Range<usize>,
    bytes: &'a [u8],
}

/// Reads and checks what describes the model, and decodes no geometry.
pub(crate) fn open<'a>(bytes: &'a [u8], limits: &Limits) -> Result<(Description, Vec<Block<'a>>)> {
    let (mut bits, mut budget) = (Reader::new(bytes), Budget::new(bytes.len(), limits));
    let mut model = description::read(&mut bits, &mut budget)?;
    let (mut blocks, mut lens, total) = (Vec::new(), Vec::new(), model.index_count() / 3);
    let mut left = total;
    while left > 0 {
        let (first, vertices) = (model.vertex_count as usize, bits.count(3 * MOST_BLOCK_TRIANGLES)?);
        let (triangles, len) =
            if bits.flag() { (left, None) } else { (bits.count(left - 1)?, Some(bits.count(bytes.len())?)) };
        ensure((1..=MOST_BLOCK_TRIANGLES).contains(&triangles) && vertices <= 3 * triangles)?;
        budget.spend(Budget::of_blocks(1, triangles, vertices))?;
        model.vertex_count = model.vertex_count.checked_add(vertices as u32).ok_or_else(damaged)?;
        let done = total - left;
        memory::push(
            &mut blocks,
            Block { triangles: done..done + triangles, vertices: first..first + vertices, bytes: &[] },
        )?;
        memory::push(&mut lens, len)?;
        left -= triangles;
    }
    let mut rest = bits.rest()?;
    for (block, len) in blocks.iter_mut().zip(lens) {
        block.bytes = rest.split_off(..len.unwrap_or(rest.len())).ok_or_else(damaged)?;
    }
    model.validate(limits)?;
    limits.check_decompressed(model.vertex_bytes() + model.index_bytes())?;
    Ok((model, blocks))
}

/// Fills buffers of exactly the sizes that `model` gives.
pub(crate) fn decode(blocks: &[Block], model: &Description, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
    if blocks.len() > 1 {
        // Having freed this much at once, glibc keeps a block's memory for the next. Otherwise it
        // hands it back each time, and page faults take as long as decoding does.
        memory::ensure_room(SCRATCH_BYTES)?;
    }
    let vertices = parallel::shares(vertices, blocks.iter().map(|block| block.vertices.len() * model.layout.stride))?;
    let indices = parallel::shares(indices, blocks.iter().map(|block| 3 * block.triangles.len() * model.index_size()))?;
    parallel::for_each(blocks.iter().zip(vertices).zip(indices), |((block, (_, vertices)), (_, indices))| {
        block.decode(model, vertices, indices)
    })
}

impl Block<'_> {
    /// Fills buffers of exactly the block's own sizes.
    pub(crate) fn decode(&self, model: &Description, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let (corners, first) = match self.vertices.len() {
            0 => (block::decode_names(self.bytes, self.triangles.len(), model.vertex_count)?, 0),
            _ => (block::decode(self.bytes, &model.layout, self.triangles.len(), vertices)?, self.vertices.start),
        };
        write_indices(corners.as_flattened(), first as u32, indices);
        Ok(())
    }
}

/// Writes each corner's vertex, counted from `first`, in as many bytes as there is room for.
pub(super) fn write_indices(corners: &[u32], first: u32, indices: &mut [u8]) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => if indices.len() == 2 * corners.len() {
        for (index, vertex) in indices.as_chunks_mut().0.iter_mut().zip(corners) {
            *index = (first.wrapping_add(*vertex) as u16).to_le_bytes();
        }
    } else {
        for (index, vertex) in indices.as_chunks_mut().0.iter_mut().zip(corners) {
            *index = first.wrapping_add(*vertex).to_le_bytes();
        }
    });
}
