//! A share of the work of decoding, for a caller that has threads of its own.

use std::ops::Range;

use super::buffers::Buffers;
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::codec;
use crate::gpu::Description;

/// A piece of both buffers that decodes on its own. Blocks may be decoded in any order, and at once.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Block<'a> {
    /// Its bytes of the vertex buffer. A block of a simplified level has none.
    pub vertices: Range<usize>,
    /// Its bytes of the index buffer. The indices count into the whole vertex buffer.
    pub indices: Range<usize>,
    content: Content<'a>,
}

#[derive(Debug, Clone, Copy)]
enum Content<'a> {
    Stored(Buffers<'a>),
    Packed(&'a codec::Block<'a>, &'a Description),
}

impl<'a> Block<'a> {
    pub(super) fn stored(buffers: Buffers<'a>, model: &Description) -> Self {
        let buffers = Buffers { indices: &buffers.indices[..model.unpadded_index_bytes() as usize], ..buffers };
        Self {
            vertices: 0..buffers.vertices.len(),
            indices: 0..buffers.indices.len(),
            content: Content::Stored(buffers),
        }
    }

    pub(super) fn packed(block: &'a codec::Block<'a>, model: &'a Description) -> Self {
        let bytes = |items: &Range<usize>, size| items.start * size..items.end * size;
        let (vertices, indices) =
            (bytes(&block.vertices, model.layout.stride), bytes(&block.triangles, 3 * model.index_size()));
        Self { vertices, indices, content: Content::Packed(block, model) }
    }

    /// Decodes it on this thread, to the start of each buffer. They need the lengths of its two ranges.
    pub fn decode(&self, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let vertices = fitted(vertices, self.vertices.len() as u64, "vertex")?;
        let indices = fitted(indices, self.indices.len() as u64, "index")?;
        match self.content {
            Content::Stored(buffers) => {
                vertices.copy_from_slice(buffers.vertices);
                indices.copy_from_slice(buffers.indices);
                Ok(())
            }
            Content::Packed(block, model) => block.decode(model, vertices, indices),
        }
    }
}

/// Fills `vertices` with what `decode` gives, as floats.
pub(crate) fn decode_floats(
    model: &Description,
    threads: usize,
    vertices: &mut [u8],
    decode: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    let floats = model.layout.as_floats();
    if floats.stride == model.layout.stride {
        return decode(vertices);
    }
    let vertices = fitted(vertices, u64::from(model.vertex_count) * floats.stride as u64, "vertex")?;
    let mut quantized = memory::zeroed(model.vertex_bytes() as usize)?;
    decode(&mut quantized)?;
    parallel::with_threads(threads, || model.layout.write_floats(&quantized, vertices));
    Ok(())
}

/// The first `needed` bytes of a caller's buffer.
pub(crate) fn fitted<'b>(buffer: &'b mut [u8], needed: u64, name: &str) -> Result<&'b mut [u8]> {
    let len = buffer.len();
    let fitting = usize::try_from(needed).ok().and_then(|needed| buffer.get_mut(..needed));
    fitting.ok_or_else(|| Error::options(format!("the {name} buffer has {len} bytes, and needs {needed}")))
}
