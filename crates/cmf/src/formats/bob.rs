//! BOB's `.bob`: four sizes, then positions, UVs, normals, and an index into each for every corner.

use cmf_runtime::message;

use super::shared::blocks::write_records;
use super::shared::payload::Payload;
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh};
use crate::options::setting::LAYOUT;

const HEADER_BYTES: u64 = 16;
/// The bytes in a position, a UV, a normal and a triangle.
const ITEM_BYTES: [u64; 4] = [12, 8, 12, 36];

pub(super) fn read(input: &Input, limits: &Limits) -> Result<Mesh> {
    let mut sizes = [0u32; 4];
    input.read_at(0, bytemuck::cast_slice_mut(&mut sizes))?;
    let sizes = sizes.map(u64::from);
    let (claimed, len) = (HEADER_BYTES + sizes.iter().sum::<u64>(), input.len());
    if claimed != len || sizes.iter().zip(ITEM_BYTES).any(|(size, item)| size % item != 0) {
        return Err(Error::invalid(format!(
            "not a .bob file, or cut short: its header gives the sizes {sizes:?}, and it has {len} bytes"
        )));
    }
    let counts: [usize; 4] = std::array::from_fn(|array| (sizes[array] / ITEM_BYTES[array]) as usize);
    limits.check_triangles(counts[3] as u64)?;
    let mut payload = Payload::stored(input, HEADER_BYTES);
    let (positions, uvs, normals) = (payload.take(counts[0])?, payload.take(counts[1])?, payload.take(counts[2])?);
    let [position_indices, uv_indices, normal_indices] = read_indices(input, len - sizes[3], counts)?;

    let mut mesh = Mesh::new(Attribute::from_valid(positions, Some(position_indices.into())))?;
    if !uvs.is_empty() {
        mesh = mesh.with_uvs(Attribute::from_valid(uvs, Some(uv_indices.into())))?;
    }
    if !normals.is_empty() {
        mesh = mesh.with_normals(Attribute::from_valid(normals, Some(normal_indices.into())))?;
    }
    Ok(mesh)
}

/// Splits the indices by kind, and checks those of each kind that the file has.
fn read_indices(input: &Input, start: u64, counts: [usize; 4]) -> Result<[Vec<u32>; 3]> {
    const BLOCK: usize = 1 << 15;
    let corners = 3 * counts[3];
    let mut lists = [memory::zeroed(corners)?, memory::zeroed(corners)?, memory::zeroed(corners)?];
    let [positions, uvs, normals] = lists.each_mut().map(|list| list.chunks_mut(BLOCK));
    parallel::for_each_with(positions.zip(uvs).zip(normals).enumerate(), |scratch, (block, ((a, b), c))| {
        let start = start + 12 * (block * BLOCK) as u64;
        let bytes = input.piece(start..start + 12 * BLOCK as u64, scratch)?;
        for (corner, bytes) in bytes.chunks_exact(12).enumerate() {
            [a[corner], b[corner], c[corner]] = bytemuck::pod_read_unaligned(bytes);
        }
        for (kind, (name, list)) in [("position", a), ("UV", b), ("normal", c)].into_iter().enumerate() {
            let (count, most) = (counts[kind], list.iter().fold(0, |most: u32, &index| most.max(index)));
            if most as usize >= count && (count > 0 || kind == 0) {
                let corner = list.iter().position(|&index| index == most).unwrap_or(0);
                let cause = format!("{name} index {most} is out of range: there are {count}");
                return Err(Error::invalid(cause).at(Place::Byte(start + (12 * corner + 4 * kind) as u64)));
            }
        }
        Ok(())
    })?;
    Ok(lists)
}

pub(crate) fn write(mesh: &Mesh, sink: &mut Sink) -> Result<()> {
    // Every corner has an index into each array, so one that the mesh lacks holds a single zero.
    let uvs = mesh.uvs().map_or(&[[0.0; 2]][..], Attribute::values);
    let normals = mesh.normals().map_or(&[[0.0; 3]][..], Attribute::values);
    let sizes = sizes([mesh.positions.values().len(), uvs.len(), normals.len(), mesh.triangle_count()])?;
    sink.put(&sizes)?;
    sink.expect(sizes.map(u64::from).iter().sum());
    sink.put(mesh.positions.values())?;
    sink.put(uvs)?;
    sink.put(normals)?;
    write_records(sink, mesh.corner_count(), |corners, block: &mut [[u32; 3]]| {
        for (slot, corner) in block.iter_mut().zip(corners) {
            let uv = mesh.uvs().map_or(0, |uvs| uvs.index(corner));
            let normal = mesh.normals().map_or(0, |normals| normals.index(corner));
            *slot = [mesh.positions.index(corner), uv, normal].map(|index| index as u32);
        }
    })
}

fn sizes(counts: [usize; 4]) -> Result<[u32; 4]> {
    let mut sizes = [0; 4];
    for ((size, count), item) in sizes.iter_mut().zip(counts).zip(ITEM_BYTES) {
        *size = u32::try_from(count as u64 * item).map_err(|_| {
            Error::limit("too large for .bob, whose arrays end at 4 GiB").advising(message![
                "; write CMF with ",
                LAYOUT,
                " v2"
            ])
        })?;
    }
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use crate::ErrorKind;

    #[test]
    fn sizes_past_32_bits_are_refused() {
        assert_eq!(super::sizes([1, 1, 1, 119_304_647]).unwrap(), [12, 8, 12, 4_294_967_292]);
        assert_eq!(super::sizes([1, 1, 1, 119_304_648]).unwrap_err().kind(), ErrorKind::Limit);
    }
}
