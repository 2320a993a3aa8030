//! STL, binary and text. The stored normals are often wrong or zero, so they are not read.

use glam::{DVec3, Vec3};

use super::Context;
use super::text::{CHUNK_BYTES, Cursor, Text, escaped};
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Draft, Mesh, PartList, Shading};
use crate::options::Loss;

const HEADER: u64 = 84;
const RECORD: usize = 50;

/// Whether the input is exactly as long as a binary STL with its count. That tells more than the
/// header does, which is free text.
pub(super) fn has_binary_size(input: &Input) -> Result<bool> {
    Ok(declared(input)?.is_some_and(|count| count > 0 && input.len() == HEADER + count * RECORD as u64))
}

fn declared(input: &Input) -> Result<Option<u64>> {
    let head = input.head(HEADER as usize)?;
    Ok(head.get(80..84).map(|count| bytemuck::pod_read_unaligned::<u32>(count).into()))
}

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Draft> {
    let text = if has_binary_size(input)? { None } else { Some(Text::new(input)?) };
    let mesh = match text {
        // The count and the floats of a binary file nearly always have a zero among their bytes.
        Some(text) if !text.input().head(1024)?.contains(&0) => {
            read_text(&text, context, CHUNK_BYTES).map_err(|error| text.locate(error))?
        }
        _ => read_binary(input, context)?,
    };
    Ok(Draft { shading: Shading::Flat, ..mesh.into() })
}

fn read_binary(input: &Input, context: &mut Context) -> Result<Mesh> {
    const BLOCK: usize = CHUNK_BYTES / RECORD;
    let declared = declared(input)?.ok_or_else(|| Error::invalid("the file is truncated: it ends in its header"))?;
    let complete = (input.len() - HEADER) / RECORD as u64;
    if declared > complete {
        let cause = format!("the file is truncated: {declared} triangles are declared, and {complete} are complete");
        return Err(Error::invalid(cause).at(Place::Byte(input.len())));
    }
    // Writers that stream never come back to fill in the count.
    let count = if declared == 0 && (input.len() - HEADER).is_multiple_of(RECORD as u64) { complete } else { declared };
    if count < complete {
        context.note(&format!("{} bytes follow the last triangle", input.len() - HEADER - count * RECORD as u64));
    }
    context.limits.check_triangles(count)?;
    context.leave_out_if([(memchr::memmem::find(&input.head(80)?, b"COLOR=").is_some(), Loss::FaceColors)]);

    let origin = context.origin;
    let mut triangles = memory::zeroed::<[[f32; 3]; 3]>(count as usize)?;
    parallel::for_each_with(triangles.chunks_mut(BLOCK).enumerate(), |scratch, (block, triangles)| {
        let start = HEADER + block as u64 * (BLOCK * RECORD) as u64;
        let records = input.piece(start..start + (triangles.len() * RECORD) as u64, scratch)?.as_chunks::<RECORD>().0;
        for (triangle, record) in triangles.iter_mut().zip(records) {
            *triangle = bytemuck::pod_read_unaligned(&record[12..48]);
            if origin != DVec3::ZERO {
                *triangle = triangle.map(|corner| (Vec3::from(corner).as_dvec3() - origin).as_vec3().to_array());
            }
        }
        Ok(())
    })?;
    Mesh::new(Attribute::per_corner(triangles.into_flattened()))
}

fn read_text(text: &Text, context: &mut Context, chunk_bytes: usize) -> Result<Mesh> {
    let (origin, limits) = (context.origin, context.limits);
    let (mut positions, mut parts) = (Vec::new(), PartList::default());
    // The corners before the current facet, and the current solid with its first triangle.
    let (mut closed, mut solid) = (0, (String::new(), 0));
    let mut has_end = false;
    parallel::ordered(
        text.spans(text.start, chunk_bytes),
        |(chunk, scratch): &mut (Chunk, Vec<u8>), span| {
            let (base, lines) = text.lines(&span, scratch)?;
            chunk.parse(Cursor::new(base, lines), origin)
        },
        |(chunk, _)| {
            for (corners, offset, event) in chunk.events.drain(..) {
                let corners = positions.len() + corners;
                if corners - closed != if matches!(event, Event::LoopEnd) { 3 } else { 0 } {
                    let cause = format!("a facet needs 3 vertices and an endloop, but this has {}", corners - closed);
                    return Err(Error::invalid(cause).at(Place::Byte(offset)));
                }
                (closed, has_end) = (corners, matches!(event, Event::SolidEnd));
                if let Event::Solid(name) = event {
                    parts.add(&solid.0, None, solid.1..closed / 3)?;
                    solid = (name, closed / 3);
                }
            }
            limits.check_triangles(closed as u64 / 3)?;
            memory::extend(&mut positions, &chunk.positions)
        },
    )?;
    if closed < positions.len() {
        return Err(Error::invalid("the file is truncated: it ends in a facet").at(Place::Byte(text.input().len())));
    }
    if !has_end {
        context.note("the file has no endsolid, so it may be truncated");
    }
    parts.add(&solid.0, None, solid.1..closed / 3)?;
    Mesh::new(Attribute::per_corner(positions))?.with_parts(parts.parts, Vec::new())
}

/// What some lines of text hold.
#[derive(Default)]
struct Chunk {
    positions: Vec<[f32; 3]>,
    /// Each event, after the number of corners before it and its offset in the file.
    events: Vec<(usize, u64, Event)>,
}

enum Event {
    Solid(String),
    SolidEnd,
    LoopEnd,
}

impl Chunk {
    fn parse(&mut self, mut cursor: Cursor, origin: DVec3) -> Result<()> {
        self.positions.clear();
        self.events.clear();
        while !cursor.is_done() {
            if cursor.has_more() {
                self.line(&mut cursor, origin)?;
            }
            cursor.next_line();
        }
        Ok(())
    }

    #[inline(always)]
    fn line(&mut self, cursor: &mut Cursor, origin: DVec3) -> Result<()> {
        let (corners, offset) = (self.positions.len(), cursor.offset());
        let (event, len) = match &(cursor.peek_eight() | u64::from_le_bytes([0x20; 8])).to_le_bytes() {
            [b'v', b'e', b'r', b't', b'e', b'x', ..] => {
                cursor.advance(6);
                let [x, y, z] = origin.to_array();
                let position = [coordinate(cursor, x)?, coordinate(cursor, y)?, coordinate(cursor, z)?];
                if cursor.has_more() {
                    return Err(cursor.expected("the end of the line"));
                }
                return memory::push(&mut self.positions, position);
            }
            [b'e', b'n', b'd', b'l', b'o', b'o', b'p', _] => (Some(Event::LoopEnd), 7),
            b"end loop" => (Some(Event::LoopEnd), 8),
            b"endsolid" | b"end soli" => (Some(Event::SolidEnd), 8),
            b"endfacet" | b"end face" | b"outer lo" => (None, 8),
            [b'f', b'a', b'c', b'e', b't', ..] | [b'o', b'u', b't', b'e', b'r', ..] => (None, 5),
            [b'c', b'o', b'l', b'o', b'r', ..] => (None, 5),
            [b's', b'o', b'l', b'i', b'd', ..] => {
                cursor.advance(5);
                (Some(Event::Solid(escaped(&cursor.name()).into_owned())), 0)
            }
            _ => return Err(cursor.expected("an STL keyword such as solid, facet or vertex")),
        };
        cursor.advance(len);
        event.map_or(Ok(()), |event| memory::push(&mut self.events, (corners, offset, event)))
    }
}

#[inline(always)]
fn coordinate(cursor: &mut Cursor, origin: f64) -> Result<f32> {
    cursor.has_more();
    let start = *cursor;
    cursor.coordinate(origin).ok_or_else(|| start.expected("a finite number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_does_not_depend_on_the_chunks() {
        let facet =
            "facet normal 0 0 1\r\n outer loop\nvertex 0 0 0\n\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
        let file = format!("solid a\n{facet}{facet}endsolid a\nsolid b\n{facet}endsolid\n");
        let input = Input::Memory(file.as_bytes().into());
        let read = |bytes| read_text(&Text::new(&input).unwrap(), &mut Context::default(), bytes).unwrap();
        assert_eq!(read(CHUNK_BYTES).parts().len(), 2);
        (1..100).for_each(|bytes| assert_eq!(read(bytes), read(CHUNK_BYTES)));
    }
}
