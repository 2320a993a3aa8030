//! Cutting a model into blocks, and encoding them on all cores.

use std::ops::Range;

use super::block::BlockTriangles;
use super::entropy::Writer;
use super::revision::MOST_BLOCK_TRIANGLES;
use super::traversal::NONE;
use super::{Budget, Effort, description};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::GpuMesh;
use crate::gpu::blocks::{self, LocalVertices};

/// Larger blocks repeat fewer vertices at their borders, and smaller ones stay in the cache.
const BLOCK_TRIANGLES: usize = 3 << 15;
const _: () = assert!(2 * BLOCK_TRIANGLES <= MOST_BLOCK_TRIANGLES, "`arrange` may overshoot by so much");

/// More than encoding takes for a triangle. It is asked for up front, so the stages can allocate freely.
const SCRATCH_BYTES: usize = 512;

/// Triangles that follow one another, within one level.
#[derive(Default)]
struct Block {
    triangles: Range<usize>,
    /// Where its parts lie, counted from its start.
    runs: Vec<Range<usize>>,
    bytes: Vec<u8>,
    /// The mesh's vertex for each of its own.
    originals: Vec<u32>,
}

pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    /// The mesh's vertex for each that the bytes decode to.
    pub(crate) originals: Vec<u32>,
}

/// It reorders each part's triangles.
pub(crate) fn encode(mesh: &mut GpuMesh, level: u8) -> Result<Encoded> {
    let (mut blocks, effort) = (cut(mesh)?, Effort(level));
    let (model, full) =
        (&mesh.description, blocks.partition_point(|block| block.triangles.start < mesh.description.triangle_count()));
    let (full_blocks, simplified) = blocks.split_at_mut(full);
    encode_blocks(mesh, full_blocks, &[], effort)?;
    if !simplified.is_empty() {
        let mut names = memory::filled(NONE, model.vertex_count as usize)?;
        for (&original, name) in full_blocks.iter().flat_map(|block| &block.originals).zip(0..) {
            names[original as usize] = names[original as usize].min(name);
        }
        encode_blocks(mesh, simplified, &names, effort)?;
    }

    let vertex_count = blocks.iter().map(|block| block.originals.len()).sum::<usize>();
    if u32::try_from(vertex_count).is_err() {
        return Err(Error::limit("the model has more than 2^32 vertices"));
    }
    let mut bits = Writer::default();
    let weight = description::write(&mut bits, model, effort)?;
    for (number, block) in blocks.iter().enumerate() {
        bits.count(block.originals.len());
        if !bits.flag(number + 1 == blocks.len()) {
            bits.count(block.triangles.len());
            bits.count(block.bytes.len());
        }
    }
    let mut bytes = bits.finish();
    memory::reserve(&mut bytes, blocks.iter().map(|block| block.bytes.len()).sum())?;
    blocks.iter().for_each(|block| bytes.extend_from_slice(&block.bytes));
    let weight = weight + Budget::of_blocks(blocks.len(), model.index_count() / 3, vertex_count);
    memory::pad(&mut bytes, Budget::bytes_for(weight), 0)?;
    let mut originals = memory::with_capacity(vertex_count)?;
    blocks.iter().for_each(|block| originals.extend_from_slice(&block.originals));
    Ok(Encoded { bytes, originals })
}

/// Cuts large parts into compact pieces, and gathers small ones.
fn cut(GpuMesh { description: model, vertices, indices, .. }: &mut GpuMesh) -> Result<Vec<Block>> {
    let (attribute, stride) = (model.layout.attributes[0], model.layout.stride / 4);
    let position = |vertex: u32| {
        let words = &vertices[vertex as usize * stride..];
        // Only the order along each axis matters here, so cells do as well as values.
        match attribute.format.one() {
            Some(_) => [words[0] as u16, (words[0] >> 16) as u16, words[1] as u16].map(f32::from),
            None => [0, 1, 2].map(|axis| f32::from_bits(words[axis])),
        }
    };
    let mut blocks = Vec::<Block>::new();
    for level in &model.levels {
        let first = blocks.len();
        for part in &level.ranges {
            let triangles = indices[part.start as usize..part.end as usize].as_chunks_mut().0;
            for len in blocks::arrange(triangles, BLOCK_TRIANGLES, position)?.iter().map(Range::len) {
                if blocks[first..].last().is_none_or(|last| last.triangles.len() + len > BLOCK_TRIANGLES) {
                    let start = blocks.last().map_or(0, |last| last.triangles.end);
                    memory::push(&mut blocks, Block { triangles: start..start, ..Block::default() })?;
                }
                let Block { triangles, runs, .. } = blocks.last_mut().expect("a block with room");
                memory::push(runs, triangles.len()..triangles.len() + len)?;
                triangles.end += len;
            }
        }
    }
    Ok(blocks)
}

/// A block whose vertices all have `names` uses those, and has none of its own.
fn encode_blocks(mesh: &GpuMesh, blocks: &mut [Block], names: &[u32], effort: Effort) -> Result<()> {
    let model = &mesh.description;
    parallel::for_each_with(blocks.iter_mut(), |local: &mut LocalVertices, block| {
        memory::ensure_room(block.triangles.len() * SCRATCH_BYTES)?;
        let mut corners = mesh.indices[3 * block.triangles.start..3 * block.triangles.end].to_vec();
        local.localize(&mut corners, model.vertex_count as usize)?;
        let triangles = BlockTriangles { corners: &corners, vertices: &local.vertices, runs: &block.runs, owners: &[] };
        if local.vertices.iter().all(|&vertex| names.get(vertex as usize).is_some_and(|&name| name != NONE)) {
            block.bytes = triangles.encode_names(names, effort)?;
        } else {
            (block.bytes, block.originals) = triangles.encode(&model.layout, &mesh.vertices, effort)?;
        }
        Ok(())
    })
}
