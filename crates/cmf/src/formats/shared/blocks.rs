//! Output made in blocks that fit the cache: while one thread writes, the others fill theirs.

use std::io::Write;
use std::ops::Range;

use bytemuck::Pod;

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Value};

/// A place to write from any thread.
pub(crate) type Out<'a> = dyn Write + Send + 'a;

const BLOCK_BYTES: usize = 3 << 17;

/// Writes `count` records, which `fill` makes a range at a time.
pub(crate) fn write_records<T: Pod + Send>(
    out: &mut Out,
    count: usize,
    fill: impl Fn(Range<usize>, &mut [T]) + Sync,
) -> Result<()> {
    let produce = |block: &mut Vec<T>, range: Range<usize>| {
        memory::reserve(block, range.len().saturating_sub(block.len()))?;
        block.resize(range.len(), T::zeroed());
        fill(range, block);
        Ok(())
    };
    let ranges = parallel::ranges(count, BLOCK_BYTES / size_of::<T>());
    parallel::ordered(ranges, produce, |block| Ok(out.write_all(bytemuck::cast_slice(block))?))
}

/// Writes an attribute's value at each corner, or zeros if the mesh lacks it.
pub(crate) fn write_corners<T: Value>(out: &mut Out, corners: usize, attribute: Option<&Attribute<T>>) -> Result<()> {
    match attribute {
        Some(attribute) if attribute.indices().is_none() => {
            Ok(out.write_all(bytemuck::cast_slice(attribute.values()))?)
        }
        Some(attribute) => {
            write_records(out, corners, |range, block| attribute.gather(range, block, |slot, v| *slot = v))
        }
        None => write_records::<T>(out, corners, |_, _| {}),
    }
}

/// Writes indices with `size` bytes each: 1, 2 or 4.
pub(crate) fn write_indices(out: &mut Out, indices: &[u32], size: usize) -> Result<()> {
    fn narrowed<T: Pod + Send>(out: &mut Out, indices: &[u32], narrow: fn(u32) -> T) -> Result<()> {
        write_records(out, indices.len(), |range, block| {
            block.iter_mut().zip(&indices[range]).for_each(|(slot, &index)| *slot = narrow(index));
        })
    }
    match size {
        1 => narrowed(out, indices, |index| index as u8),
        2 => narrowed(out, indices, |index| index as u16),
        _ => Ok(out.write_all(bytemuck::cast_slice(indices))?),
    }
}

/// Writes a line for each of `items`. `line` appends at most 256 bytes.
pub(crate) fn write_lines(out: &mut Out, items: Range<usize>, line: impl Fn(usize, &mut Vec<u8>) + Sync) -> Result<()> {
    let produce = |text: &mut Vec<u8>, range: Range<usize>| {
        text.clear();
        memory::reserve(text, range.len() * 256)?;
        range.for_each(|offset| line(items.start + offset, text));
        Ok(())
    };
    parallel::ordered(parallel::ranges(items.len(), 8192), produce, |text| Ok(out.write_all(text)?))
}

/// Appends the shortest text that reads back as exactly `value`. It has a point or an exponent.
#[inline]
pub(crate) fn push_float(text: &mut Vec<u8>, value: impl zmij::Float) {
    text.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
}
