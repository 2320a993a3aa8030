//! Opening a packed model, and decoding its blocks on all cores.

use super::entropy::Reader;
use super::{Budget, MOST_BLOCK_TRIANGLES, REVISION, block, damaged, description, ensure};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::gpu::Description;

/// About what decoding a block takes.
const SCRATCH_BYTES: usize = 16 << 20;

/// The blocks of a packed model.
#[derive(Debug)]
pub(crate) struct Packed<'a>(Vec<Block<'a>>);

#[derive(Debug)]
struct Block<'a> {
    triangles: usize,
    /// 0 if it names those of other blocks.
    vertices: usize,
    bytes: &'a [u8],
}

impl<'a> Packed<'a> {
    /// Reads and checks what describes the model, and decodes no geometry.
    pub(crate) fn open(bytes: &'a [u8], limits: &Limits) -> Result<(Description, Self)> {
        let (mut bits, mut budget) = (Reader::new(bytes), Budget::new(bytes.len(), limits));
        if bits.number(usize::MAX)? != REVISION {
            return Err(Error::unsupported("the model is packed in a way that needs a later release"));
        }
        let mut model = description::read(&mut bits, &mut budget)?;
        let (mut blocks, mut lens, mut left) = (Vec::new(), Vec::new(), model.index_count() / 3);
        while left > 0 {
            let vertices = bits.count(3 * MOST_BLOCK_TRIANGLES)?;
            let (triangles, len) =
                if bits.flag() { (left, None) } else { (bits.count(left - 1)?, Some(bits.count(bytes.len())?)) };
            ensure((1..=MOST_BLOCK_TRIANGLES).contains(&triangles) && vertices <= 3 * triangles)?;
            budget.spend(Budget::of_blocks(1, triangles, vertices))?;
            model.vertex_count = model.vertex_count.checked_add(vertices as u32).ok_or_else(damaged)?;
            memory::push(&mut blocks, Block { triangles, vertices, bytes: &[] })?;
            memory::push(&mut lens, len)?;
            left -= triangles;
        }
        let mut rest = bits.rest()?;
        for (block, len) in blocks.iter_mut().zip(lens) {
            block.bytes = rest.split_off(..len.unwrap_or(rest.len())).ok_or_else(damaged)?;
        }
        model.validate(limits)?;
        limits.check_decompressed(model.vertex_bytes() + model.index_bytes())?;
        Ok((model, Self(blocks)))
    }

    /// Fills buffers of exactly the sizes that `model` gives.
    pub(crate) fn decode(&self, model: &Description, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        if self.0.len() > 1 {
            // Having freed this much at once, glibc keeps a block's memory for the next. Otherwise it
            // hands it back each time, and page faults take as long as decoding does.
            memory::ensure_room(SCRATCH_BYTES)?;
        }
        let (layout, index_size) = (&model.layout, model.index_size());
        let vertices = parallel::shares(vertices, self.0.iter().map(|block| block.vertices * layout.stride))?;
        let indices = parallel::shares(indices, self.0.iter().map(|block| 3 * block.triangles * index_size))?;
        parallel::for_each(self.0.iter().zip(vertices).zip(indices), |((block, (offset, vertices)), (_, indices))| {
            let (corners, first) = match block.vertices {
                0 => (block::decode_names(block.bytes, block.triangles, model.vertex_count)?, 0),
                _ => (block::decode(block.bytes, layout, block.triangles, vertices)?, (offset / layout.stride) as u32),
            };
            write_indices(corners.as_flattened(), first, indices);
            Ok(())
        })
    }
}

/// Writes each corner's vertex, counted from `first`, in as many bytes as there is room for.
fn write_indices(corners: &[u32], first: u32, indices: &mut [u8]) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => if indices.len() == 2 * corners.len() {
        for (index, vertex) in indices.as_chunks_mut().0.iter_mut().zip(corners) {
            *index = ((first + vertex) as u16).to_le_bytes();
        }
    } else {
        for (index, vertex) in indices.as_chunks_mut().0.iter_mut().zip(corners) {
            *index = (first + vertex).to_le_bytes();
        }
    });
}
