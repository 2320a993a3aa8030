//! The packed geometries: a stream of the mesh codec for each, or for each batch of small ones.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::codec::{self, batch};
use crate::gpu::{Description, GpuPart};
use crate::scene::{GeometryData, Target};
use crate::v2::records::malformed;

pub(super) const TAG: [u8; 4] = *b"PACK";

/// The bit that marks a batch, in the size before a stream.
const BATCH: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Stream<'a> {
    pub(super) geometries: Range<usize>,
    pub(super) content: Coded<'a>,
}

#[derive(Debug)]
pub(super) enum Coded<'a> {
    Alone(Vec<codec::Block<'a>>),
    Batch(&'a [u8]),
}

/// The mesh codec has room for materials and names, and a scene leaves it empty.
fn strip(Description { parts, materials, .. }: &mut Description) {
    materials.clear();
    parts.iter_mut().for_each(|part| *part = GpuPart::new(String::new(), None, part.bounds));
}

pub(super) fn open<'a>(mut rest: &'a [u8], limits: &Limits) -> Result<(Vec<Description>, Vec<Stream<'a>>)> {
    let (mut pieces, cut_short) = (Vec::new(), || malformed(TAG, "is cut short"));
    while !rest.is_empty() {
        let size = bytemuck::pod_read_unaligned::<u32>(rest.split_off(..4).ok_or_else(cut_short)?);
        let bytes = rest.split_off(..(size & !BATCH) as usize).ok_or_else(cut_short)?;
        memory::push(&mut pieces, (size & BATCH != 0, bytes))?;
    }
    let size = |&(is_batch, _): &(bool, _)| if is_batch { 256 } else { 8 };
    let opened = parallel::map_uneven(pieces.into_iter(), size, |(is_batch, bytes)| match is_batch {
        true => batch::open(bytes, limits).map(|(models, block)| (models, Coded::Batch(block))),
        false => codec::open(bytes, limits).map(|(model, blocks)| (vec![model], Coded::Alone(blocks))),
    })?;
    let (mut all, mut streams) = (Vec::new(), memory::with_capacity(opened.len())?);
    for (mut models, content) in opened {
        streams.push(Stream { geometries: all.len()..all.len() + models.len(), content });
        models.iter_mut().for_each(strip);
        memory::reserve(&mut all, models.len())?;
        all.append(&mut models);
    }
    Ok((all, streams))
}

/// The section and its number of vertices. Morph targets then count into those, whose order the codec chose.
#[cfg(feature = "encode")]
pub(super) fn write(mut geometries: &mut [GeometryData], level: u8) -> Result<(Vec<u8>, usize)> {
    // A few meshes take little time, and with tables of their own they are smaller.
    let (batches, mut jobs) = (geometries.len() >= 256 && level <= 3, Vec::new());
    while !geometries.is_empty() {
        let count = if batches { batch::leading(geometries.iter().map(|own| &own.buffers.description)) } else { 1 };
        memory::push(&mut jobs, geometries.split_off_mut(..count).expect("so many are left"))?;
    }
    let size = |job: &&mut [GeometryData]| job.iter().map(|own| own.buffers.indices.len() + 256).sum();
    let (mut section, mut vertices) = (Vec::new(), 0);
    for (bytes, originals) in parallel::map_uneven(jobs.into_iter(), size, |job| encode(job, level))? {
        let size = u32::try_from(bytes.len()).ok().filter(|&size| size < BATCH);
        let size = size.ok_or_else(|| Error::limit("a packed mesh takes more than 2 GiB"))?;
        memory::extend(&mut section, &(size | (u32::from(originals.len() > 1) * BATCH)).to_le_bytes())?;
        memory::extend(&mut section, &bytes)?;
        vertices += originals.iter().map(Vec::len).sum::<usize>();
    }
    Ok((section, vertices))
}

#[cfg(feature = "encode")]
fn encode(geometries: &mut [GeometryData], level: u8) -> Result<(Vec<u8>, Vec<Vec<u32>>)> {
    geometries.iter_mut().for_each(|own| strip(&mut own.buffers.description));
    let (bytes, originals) = match geometries {
        [alone] => codec::encode(&mut alone.buffers, level).map(|own| (own.bytes, vec![own.originals]))?,
        _ => batch::encode(&Vec::from_iter(geometries.iter().map(|own| &own.buffers)), level)?,
    };
    for (GeometryData { buffers, targets }, own) in geometries.iter_mut().zip(&originals) {
        Target::renumber(targets, buffers.description.vertex_count as usize, own)?;
    }
    Ok((bytes, originals))
}
