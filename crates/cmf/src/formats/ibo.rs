//! BOB's `.ibo`: interleaved corners and nothing else.

use super::shared::blocks::write_records;
use super::shared::corners::{Corner, interleaved};
use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh};

const CORNER_BYTES: u64 = size_of::<Corner>() as u64;

pub(super) fn read(input: &Input, limits: &Limits) -> Result<Mesh> {
    const BLOCK: usize = 1 << 13;
    if !input.len().is_multiple_of(3 * CORNER_BYTES) {
        return Err(Error::invalid(format!(
            "not an .ibo file, or cut short: {} bytes is not 96 a triangle",
            input.len()
        )));
    }
    limits.check_triangles(input.len() / CORNER_BYTES / 3)?;
    let count = (input.len() / CORNER_BYTES) as usize;
    let (mut positions, mut uvs, mut normals) =
        (memory::zeroed(count)?, memory::zeroed(count)?, memory::zeroed(count)?);
    let blocks = positions.chunks_mut(BLOCK).zip(uvs.chunks_mut(BLOCK)).zip(normals.chunks_mut(BLOCK));
    parallel::for_each_with(blocks.enumerate(), |scratch, (block, ((positions, uvs), normals))| {
        let start = (block * BLOCK) as u64 * CORNER_BYTES;
        let bytes = input.piece(start..start + BLOCK as u64 * CORNER_BYTES, scratch)?;
        for (index, corner) in bytes.chunks_exact(size_of::<Corner>()).enumerate() {
            let [x, y, z, u, nx, ny, nz, v]: Corner = bytemuck::pod_read_unaligned(corner);
            (positions[index], uvs[index], normals[index]) = ([x, y, z], [u, v], [nx, ny, nz]);
        }
        Ok(())
    })?;
    Mesh::new(Attribute::per_corner(positions))?
        .with_uvs(Attribute::per_corner(uvs))?
        .with_normals(Attribute::per_corner(normals))
}

pub(crate) fn write(mesh: &Mesh, sink: &mut Sink) -> Result<()> {
    sink.expect(mesh.corner_count() as u64 * CORNER_BYTES);
    write_records(sink, mesh.corner_count(), |corners, block| {
        block.iter_mut().zip(corners).for_each(|(slot, corner)| *slot = interleaved(mesh, corner));
    })
}
