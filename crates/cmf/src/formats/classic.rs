//! Classic CMF: all positions, all UVs, all normals, three corners a triangle.

use super::shared::blocks::write_corners;
use super::shared::payload::{self, Payload};
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::mesh::{Attribute, Mesh};

pub(super) const MAGIC: &[u8] = b"COLUMBUS MODEL FORMAT";
pub(super) const DRAFT_MAGIC: &[u8] = b"COLUMBUS MODEL FILE";
const HEADER_BYTES: u64 = 26;
const TRIANGLE_BYTES: u64 = 96;
const STORED: u8 = 0x00;
const ZSTD: u8 = 0xFF;

pub(super) fn read(input: &Input, limits: &Limits) -> Result<Mesh> {
    let (corners, mut payload) = open(input, limits)?;
    let (positions, uvs, normals) = (payload.take(corners)?, payload.take(corners)?, payload.take(corners)?);
    payload.finish()?;
    Mesh::new(Attribute::per_corner(positions))?
        .with_uvs(Attribute::per_corner(uvs))?
        .with_normals(Attribute::per_corner(normals))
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
    let (triangles, corners) = (mesh.triangle_count() as u32, mesh.corner_count());
    sink.put(&[MAGIC, &triangles.to_le_bytes(), &[level.map_or(STORED, |_| ZSTD)]].concat())?;
    payload::write(sink, u64::from(triangles) * TRIANGLE_BYTES, level, |out| {
        write_corners(out, corners, Some(mesh.positions()))?;
        write_corners(out, corners, mesh.uvs())?;
        write_corners(out, corners, mesh.normals())
    })
}
