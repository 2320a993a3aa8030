//! The header, the table of sections and the checksum.

use std::io::Write;

use bytemuck::{Pod, Zeroable};
use crc32fast::Hasher;

use crate::base::error::{Error, Place, Result};
use crate::base::{memory, parallel};

pub const MAGIC: &[u8; 4] = b"\x89CMF";
/// One mesh.
pub const MESH_VERSION: u32 = 2;
/// A scene.
pub const SCENE_VERSION: u32 = 3;
/// The checksum covers everything after the magic and itself.
const CHECKED_FROM: usize = 8;
/// The flag of a section that a reader must understand.
const REQUIRED: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    checksum: u32,
    version: u32,
    section_count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    tag: [u8; 4],
    flags: u32,
    offset: u64,
    size: u64,
}

/// A section of a version 2 or 3 file.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Four letters that say what it holds.
    pub tag: [u8; 4],
    /// Whether a reader that does not know the tag must refuse the file.
    pub required: bool,
    /// Its bytes.
    pub bytes: &'a [u8],
}

impl<'a> Section<'a> {
    pub(crate) fn new<T: Pod>(tag: [u8; 4], required: bool, records: &'a [T]) -> Self {
        Self { tag, required, bytes: bytemuck::cast_slice(records) }
    }
}

/// The sections that go to a GPU as they are.
pub(crate) const VERTICES: [u8; 4] = *b"VERT";
pub(crate) const INDICES: [u8; 4] = *b"INDX";

/// Where a file goes.
pub trait Destination: Write {
    /// Says that `bytes` more are coming.
    fn expect(&mut self, bytes: u64);
}

impl Destination for memory::Buffer {
    fn expect(&mut self, bytes: u64) {
        // Writing will fail too, and say so.
        let _ = memory::reserve(&mut self.0, bytes as usize);
    }
}

/// Sections start at multiples of 8 bytes, and the GPU's buffers at multiples of 16.
fn alignment(tag: [u8; 4]) -> u64 {
    if [VERTICES, INDICES].contains(&tag) { 16 } else { 8 }
}

/// The sections of a file that is whole and unchanged, and has the `wanted` version.
pub(crate) fn read(file: &[u8], wanted: u32) -> Result<Vec<Section<'_>>> {
    let cut_short = || Error::invalid(format!("the file is cut short or damaged: it ends after {} bytes", file.len()));
    let (header, rest) = file.split_at_checked(size_of::<Header>()).ok_or_else(cut_short)?;
    let Header { magic, checksum: expected, version, section_count } = bytemuck::pod_read_unaligned(header);
    if magic != *MAGIC {
        return Err(Error::invalid(format!("not a CMF version {wanted} file: it does not start with that magic")));
    }
    let table = rest.as_chunks::<{ size_of::<Entry>() }>().0.get(..section_count as usize).ok_or_else(cut_short)?;
    let entries = || table.iter().map(|entry| bytemuck::pod_read_unaligned::<Entry>(entry));
    if entries().any(|entry| entry.offset.saturating_add(entry.size) > file.len() as u64) {
        return Err(cut_short());
    }
    if checksum(&[&file[CHECKED_FROM..]])? != expected {
        return Err(Error::invalid("the file is damaged: its checksum does not match"));
    }
    match version {
        _ if version == wanted => {}
        MESH_VERSION => return Err(Error::unsupported("this is one mesh in version 2, and not a scene")),
        SCENE_VERSION => return Err(Error::unsupported("this is a scene in version 3, and not one mesh")),
        _ => return Err(Error::from_a_later_release(format_args!("CMF version {version}")).at(Place::Byte(8))),
    }

    let mut end = (header.len() + size_of_val(table)) as u64;
    let mut sections = memory::with_capacity(table.len())?;
    for Entry { tag, flags, offset, size } in entries() {
        if offset < end || !offset.is_multiple_of(alignment(tag)) {
            let cause = format!("section {} overlaps another or is not aligned", tag.escape_ascii());
            return Err(Error::invalid(cause).at(Place::Byte(offset)));
        }
        end = offset + size;
        sections.push(Section { tag, required: flags & REQUIRED != 0, bytes: &file[offset as usize..end as usize] });
    }
    if end != file.len() as u64 {
        return Err(Error::invalid("there is data after the last section").at(Place::Byte(end)));
    }
    Ok(sections)
}

pub(crate) fn write(version: u32, sections: &[Section], sink: &mut dyn Destination) -> Result<()> {
    let mut end = (size_of::<Header>() + sections.len() * size_of::<Entry>()) as u64;
    let mut table = Vec::new();
    let mut body = Vec::new();
    for &Section { tag, required, bytes } in sections {
        let offset = end.next_multiple_of(alignment(tag));
        table.push(Entry { tag, flags: if required { REQUIRED } else { 0 }, offset, size: bytes.len() as u64 });
        body.extend([&[0; 16][..(offset - end) as usize], bytes]);
        end = offset + bytes.len() as u64;
    }
    let mut header = Header { magic: *MAGIC, checksum: 0, version, section_count: table.len() as u32 };
    body.insert(0, bytemuck::cast_slice(&table));
    header.checksum = checksum(&[&[&bytemuck::bytes_of(&header)[CHECKED_FROM..]], &body[..]].concat())?;
    sink.expect(end);
    Ok([bytemuck::bytes_of(&header)].into_iter().chain(body).try_for_each(|piece| sink.write_all(piece))?)
}

/// The CRC-32 of the pieces, one after another.
fn checksum(pieces: &[&[u8]]) -> Result<u32> {
    const BLOCK: usize = 2 << 20;
    let mut whole = Hasher::new();
    for piece in pieces {
        if piece.len() <= BLOCK {
            whole.update(piece);
            continue;
        }
        let of_block = |block: &[u8]| Ok(Hasher::new_with_initial_len(crc32fast::hash(block), block.len() as u64));
        parallel::map(piece.chunks(BLOCK), of_block)?.iter().for_each(|block| whole.combine(block));
    }
    Ok(whole.finalize())
}
