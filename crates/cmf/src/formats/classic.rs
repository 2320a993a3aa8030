//! Classic CMF: all positions, all UVs, all normals, three corners a triangle.

use std::borrow::Cow;
use std::ops::DerefMut;
use std::sync::Mutex;

use bytemuck::cast;

use super::shared::blocks::{Out, write_corners, write_records};
use super::shared::payload::{self, Payload};
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::parallel;
use crate::mesh::{Attribute, Mesh, PlainVertex, Value};

pub(super) const MAGIC: &[u8] = b"COLUMBUS MODEL FORMAT";
pub(super) const DRAFT_MAGIC: &[u8] = b"COLUMBUS MODEL FILE";
pub(super) const HEADER_BYTES: u64 = 26;
const TRIANGLE_BYTES: u64 = 96;
const STORED: u8 = 0x00;
pub(super) const ZSTD: u8 = 0xFF;

pub(super) fn read(input: &Input, limits: &Limits) -> Result<Mesh> {
    let (corners, mut payload) = open(input, limits)?;
    let (positions, uvs, normals) = (payload.take(corners)?, payload.take(corners)?, payload.take(corners)?);
    payload.finish()?;
    Mesh::new(Attribute::per_corner(positions))?
        .with_uvs(Attribute::per_corner(uvs))?
        .with_normals(Attribute::per_corner(normals))
}

/// Interleaves the arrays into the one that `allocate` makes, in blocks that fit the cache.
pub(crate) fn read_vertices<Array: DerefMut<Target = [PlainVertex]>>(
    input: &Input,
    limits: &Limits,
    allocate: impl FnOnce(usize) -> Result<Array>,
) -> Result<Array> {
    /// Room for a small file's arrays. Fresh memory would take as long to get as they do to decode.
    static SCRATCH: Mutex<[u8; 1 << 20]> = Mutex::new([0; _]);
    let (corners, mut payload) = open(input, limits)?;
    if let Some(start) = payload.as_stored() {
        let mut vertices = allocate(corners)?;
        return interleave(input, start, &mut vertices).map(|()| vertices);
    }
    // zstd is fastest when it decodes a whole frame in one go.
    if let Some(arrays) = SCRATCH.try_lock().as_mut().ok().and_then(|room| room.get_mut(..payload.left() as usize)) {
        payload.fill(arrays)?;
        payload.finish()?;
        let mut vertices = allocate(corners)?;
        return interleave(&Input::Memory(Cow::Borrowed(arrays)), 0, &mut vertices).map(|()| vertices);
    }
    // A frame yields its arrays only one after another.
    let mut vertices = allocate(corners)?;
    payload.scatter(&mut vertices, |vertex, position| vertex.position = position)?;
    payload.scatter(&mut vertices, |vertex, uv| vertex.uv = uv)?;
    payload.scatter(&mut vertices, |vertex, normal| vertex.normal = normal)?;
    payload.finish().map(|()| vertices)
}

/// Fills `vertices` from the three arrays that are stored at `start`.
fn interleave(input: &Input, start: u64, vertices: &mut [PlainVertex]) -> Result<()> {
    // Each thread takes several huge pages at a time, so that two seldom wait for the same one.
    const SHARE: usize = 1 << 18;
    const BLOCK: usize = 1 << 13;
    let corners = vertices.len() as u64;
    parallel::for_each_with(
        vertices.chunks_mut(SHARE).enumerate(),
        |[a, b, c]: &mut [Vec<u8>; 3], (share, vertices)| {
            for (first, vertices) in (share as u64 * SHARE as u64..).step_by(BLOCK).zip(vertices.chunks_mut(BLOCK)) {
                let range = |bytes_before: u64, size: u64| {
                    let from = start + bytes_before * corners + size * first;
                    from..from + size * vertices.len() as u64
                };
                let positions = input.piece(range(0, 12), a)?.as_chunks::<12>().0;
                let uvs = input.piece(range(12, 8), b)?.as_chunks::<8>().0;
                let normals = input.piece(range(20, 12), c)?.as_chunks::<12>().0;
                for (((vertex, &position), &uv), &normal) in vertices.iter_mut().zip(positions).zip(uvs).zip(normals) {
                    *vertex = PlainVertex { position: cast(position), uv: cast(uv), normal: cast(normal) };
                }
            }
            Ok(())
        },
    )
}

/// Checks the header. Returns the number of corners, and the payload that holds just those.
fn open<'a>(input: &'a Input, limits: &Limits) -> Result<(usize, Payload<'a>)> {
    let mut fields = [0; 5];
    input.read_at(MAGIC.len() as u64, &mut fields)?;
    let [count @ .., compression] = fields;
    let triangles = u64::from(u32::from_le_bytes(count));
    let needed = triangles * TRIANGLE_BYTES;
    let payload = match compression {
        ZSTD if Payload::is_zstd(input, HEADER_BYTES)? => Payload::zstd(input, HEADER_BYTES, limits)?,
        _ if input.len() == HEADER_BYTES - 1 + needed => {
            let cause = "the size does not match the header: the file is one byte short, \
                like the early draft of CMF that has no compression byte; export the model again";
            return Err(Error::invalid(cause));
        }
        ZSTD => Payload::zstd(input, HEADER_BYTES, limits)?,
        STORED => Payload::stored(input, HEADER_BYTES),
        other => {
            let cause = format!("the compression byte is {other:#04x}, and must be 0x00 or 0xff");
            return Err(Error::invalid(cause).at(Place::Byte(HEADER_BYTES - 1)));
        }
    };
    if payload.left() != needed {
        let held = payload.left();
        let cause = format!(
            "the size does not match the header: {triangles} triangles take {needed} bytes, and there are {held}"
        );
        return Err(Error::invalid(cause));
    }
    limits.check_triangles(triangles)?;
    Ok((3 * triangles as usize, payload))
}

pub(crate) fn write(mesh: &Mesh, level: Option<u8>, sink: &mut Sink) -> Result<()> {
    let corners = mesh.corner_count();
    write_file(corners, level, sink, |out| {
        write_corners(out, corners, Some(mesh.positions()))?;
        write_corners(out, corners, mesh.uvs())?;
        write_corners(out, corners, mesh.normals())
    })
}

pub(crate) fn write_vertices(vertices: &[PlainVertex], level: Option<u8>, sink: &mut Sink) -> Result<()> {
    fn write_field<T: Value>(
        out: &mut Out,
        vertices: &[PlainVertex],
        field: impl Fn(&PlainVertex) -> T + Sync,
    ) -> Result<()> {
        write_records(out, vertices.len(), |range, block| {
            block.iter_mut().zip(&vertices[range]).for_each(|(slot, vertex)| *slot = field(vertex));
        })
    }
    write_file(vertices.len(), level, sink, |out| {
        write_field(out, vertices, |vertex| vertex.position)?;
        write_field(out, vertices, |vertex| vertex.uv)?;
        write_field(out, vertices, |vertex| vertex.normal)
    })
}

fn write_file(
    corners: usize,
    level: Option<u8>,
    sink: &mut Sink,
    write_arrays: impl FnOnce(&mut Out) -> Result<()>,
) -> Result<()> {
    let triangles = (corners / 3) as u32;
    sink.put(&[MAGIC, &triangles.to_le_bytes(), &[level.map_or(STORED, |_| ZSTD)]].concat())?;
    payload::write(sink, u64::from(triangles) * TRIANGLE_BYTES, level, write_arrays)
}
