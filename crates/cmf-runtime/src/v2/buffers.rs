//! Buffers as a file stores them, and the records of their attributes.

use bytemuck::{Pod, Zeroable};

use super::records::malformed;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::container::INDICES;
use crate::gpu::{Description, Grid, Semantic, VertexAttribute, VertexFormat, VertexLayout};

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AttributeRecord {
    semantic: u16,
    format: u16,
    offset: u32,
    scale: f32,
    bias: [f32; 3],
    step: f64,
    origin: [f64; 3],
}

impl AttributeRecord {
    pub(crate) fn of(attribute: &VertexAttribute) -> Self {
        let Grid { step, origin } = attribute.grid.unwrap_or(Grid { step: 0.0, origin: [0.0; 3] });
        let (semantic, format, offset) = (attribute.semantic as u16, attribute.format as u16, attribute.offset as u32);
        Self { semantic, format, offset, scale: attribute.scale(), bias: attribute.bias(), step, origin }
    }
}

pub(crate) fn layout(records: impl Iterator<Item = AttributeRecord>) -> Result<VertexLayout> {
    let attribute = |AttributeRecord { semantic, format, step, origin, .. }| {
        let unknown = |what, number| Error::from_a_later_release(format_args!("vertex {what} {number}"));
        let semantic = Semantic::from_number(semantic.into()).ok_or_else(|| unknown("attribute", semantic))?;
        let format = VertexFormat::from_number(format.into()).ok_or_else(|| unknown("format", format))?;
        Ok((semantic, format, (step != 0.0).then_some(Grid { step, origin })))
    };
    // One more than there can be is enough to be refused.
    records.take(Semantic::ALL.len() + 1).map(attribute).collect::<Result<Vec<_>>>().map(VertexLayout::new)
}

/// The two buffers of a file, which fit its description.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Buffers<'a> {
    pub(crate) vertices: &'a [u8],
    pub(crate) indices: &'a [u8],
}

/// Fails if one of a model's `indices` has no vertex.
pub(crate) fn check_indices(indices: &[u8], model: &Description) -> Result<()> {
    match largest_index(indices, model.index_size()) {
        index if index < model.vertex_count => Ok(()),
        index => {
            Err(malformed(INDICES, &format!("has the index {index}, and there are {} vertices", model.vertex_count)))
        }
    }
}

fn largest_index(indices: &[u8], size: usize) -> u32 {
    let of_block = |block: &[u8]| {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => match size {
            2 => block.as_chunks().0.iter().fold(0, |most: u16, &index| most.max(u16::from_le_bytes(index))).into(),
            _ => block.as_chunks().0.iter().fold(0, |most: u32, &index| most.max(u32::from_le_bytes(index))),
        })
    };
    parallel::reduce(indices.chunks(2 << 20), 0, of_block, u32::max)
}
