//! CMF version 1: typed arrays that share one list of indices.

use bytemuck::Pod;
use cmf_runtime::message;
use glam::{Vec2, Vec3};

use super::Context;
use super::shared::blocks::{Out, write_indices, write_records};
use super::shared::payload::{self, Payload};
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Indices, Mesh, Value, Welded};
use crate::options::Loss;
use crate::options::setting::LAYOUT;

pub(super) const MAGIC: &[u8] = b"COLUMBUS MODEL FORMAT  \0";
pub(super) const HEADER_BYTES: u64 = 48;
const ARRAY_HEADER_BYTES: u64 = 12;
const STORED: u32 = 1;
const ZSTD: u32 = 2;

// Types of array.
const POSITIONS: u32 = 0;
const UVS: u32 = 1;
const NORMALS: u32 = 2;
const TANGENTS: u32 = 3;
const COLORS: u32 = 4;
const INDICES: u32 = 5;

// Formats of array. Each signed integer format is one less than the unsigned.
const U8: u32 = 1;
const U16: u32 = 3;
const U32: u32 = 5;
const F32: u32 = 7;

#[derive(Default)]
struct Arrays {
    positions: Vec<[f32; 3]>,
    uvs: Option<Vec<[f32; 2]>>,
    normals: Option<Vec<[f32; 3]>>,
    tangents: Option<Vec<[f32; 3]>>,
    colors: Option<Vec<[f32; 4]>>,
    indices: Option<Indices>,
    is_v_flipped: bool,
    has_others: bool,
}

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Mesh> {
    let limits = &context.limits;
    let mut fields = [0u32; 6];
    input.read_at(MAGIC.len() as u64, bytemuck::cast_slice_mut(&mut fields))?;
    let [version, _file_size, _flags, compression, vertices, array_count] = fields;
    if version != 1 {
        return Err(Error::unsupported(format!("CMF version {version} is unknown")).at(Place::Byte(24)));
    }
    let mut payload = match compression {
        ZSTD if Payload::is_zstd(input, HEADER_BYTES)? => Payload::zstd(input, HEADER_BYTES, limits)?,
        // Some writers say zstd and do not compress.
        STORED | ZSTD => Payload::stored(input, HEADER_BYTES),
        other => return Err(Error::invalid(format!("compression is {other}, and must be 1 or 2")).at(Place::Byte(36))),
    };
    let mut arrays = Arrays::default();
    for number in 1..=array_count {
        let in_array = |error: Error| error.within(format_args!("array {number} of {array_count}"));
        arrays.read_one(&mut payload, number == 1, vertices as usize, limits).map_err(in_array)?;
    }
    payload.finish()?;
    context.leave_out_if([(arrays.has_others, Loss::OtherAttributes)]);
    arrays.into_mesh()
}

impl Arrays {
    fn read_one(&mut self, payload: &mut Payload, is_first: bool, vertices: usize, limits: &Limits) -> Result<()> {
        let mut header = [0u32; 3];
        payload.fill(bytemuck::cast_slice_mut(&mut header))?;
        let [kind, format, size] = header;
        let size = size as usize;
        match kind {
            _ if size == 0 => {}
            // Like the engine, take these for floats whatever the format says.
            POSITIONS => self.positions = per_vertex(payload, size, vertices)?,
            UVS => self.uvs = Some(per_vertex(payload, size, vertices)?),
            NORMALS => self.normals = Some(per_vertex(payload, size, vertices)?),
            TANGENTS => {
                self.is_v_flipped = is_first;
                self.tangents = Some(per_vertex(payload, size, vertices)?);
            }
            COLORS if size as u64 == 12 * vertices as u64 => {
                let colors = per_vertex::<[f32; 3]>(payload, size, vertices)?;
                self.colors = Some(memory::collect(colors.iter().map(|&[r, g, b]| [r, g, b, 1.0]))?);
            }
            COLORS => self.colors = Some(per_vertex(payload, size, vertices)?),
            INDICES => self.indices = Some(read_indices(payload, format, size, limits)?.into()),
            _ => self.has_others = payload.take::<u8>(size).map(|_| true)?,
        }
        Ok(())
    }

    fn into_mesh(self) -> Result<Mesh> {
        let Self { positions, uvs, normals, tangents, colors, indices, is_v_flipped, .. } = self;
        let mut mesh = Mesh::new(match indices.clone() {
            Some(indices) => Attribute::indexed(positions, indices)?,
            None => Attribute::per_corner(positions),
        })?;
        if let Some(uvs) = uvs {
            mesh = mesh.with_uvs(Attribute::from_valid(uvs, indices.clone()))?;
        }
        if let Some(normals) = normals {
            mesh = mesh.with_normals(Attribute::from_valid(normals, indices.clone()))?;
        }
        if let Some(colors) = colors {
            mesh = mesh.with_colors(Attribute::from_valid(colors, indices.clone()))?;
        }
        if let Some(tangents) = tangents {
            let tangents = with_signs(&tangents, &mesh, is_v_flipped)?;
            mesh = mesh.with_tangents(Attribute::from_valid(tangents, indices))?;
        }
        Ok(mesh)
    }
}

fn per_vertex<T: Pod>(payload: &mut Payload, size: usize, vertices: usize) -> Result<Vec<T>> {
    let each = size_of::<T>();
    if size as u64 != vertices as u64 * each as u64 {
        return Err(Error::invalid(format!(
            "it has {size} bytes, which is not {each} for each of {vertices} vertices"
        )));
    }
    payload.take(vertices)
}

fn read_indices(payload: &mut Payload, format: u32, size: usize, limits: &Limits) -> Result<Vec<u32>> {
    fn widened<T: Pod + Sync + Into<u32>>(narrow: Vec<T>) -> Result<Vec<u32>> {
        parallel::tabulate(narrow.len(), |index| narrow[index].into())
    }
    let each = 1 << (format / 2).min(3);
    if format > U32 || !size.is_multiple_of(each) {
        return Err(Error::invalid(format!("{size} bytes in format {format} are not indices")));
    }
    limits.check_triangles((size / each / 3) as u64)?;
    match each {
        1 => widened(payload.take::<u8>(size)?),
        2 => widened(payload.take::<u16>(size / 2)?),
        _ => payload.take(size / 4),
    }
}

/// The format has no room for a tangent's sign. It is negative where the image is mirrored.
fn with_signs(tangents: &[[f32; 3]], mesh: &Mesh, is_v_flipped: bool) -> Result<Vec<[f32; 4]>> {
    let mut signed = memory::collect(tangents.iter().map(|&tangent| Vec3::from(tangent).extend(1.0).to_array()))?;
    let Some(uvs) = mesh.uvs() else { return Ok(signed) };
    let up = if is_v_flipped { -1.0 } else { 1.0 };
    for triangle in 0..mesh.triangle_count() {
        if up * signed_area(uvs, triangle) < 0.0 {
            (3 * triangle..3 * triangle + 3).for_each(|corner| signed[uvs.index(corner)][3] = -1.0);
        }
    }
    Ok(signed)
}

/// Whether V runs down the image: then most tangents have the opposite sign to their UVs' area.
fn is_v_flipped(mesh: &Mesh) -> bool {
    let Some((uvs, tangents)) = mesh.uvs().zip(mesh.tangents()) else { return false };
    let agreement = |triangle| match signed_area(uvs, triangle) * tangents.at(3 * triangle)[3] {
        product if product < 0.0 => -1,
        product => i64::from(product > 0.0),
    };
    let blocks = parallel::ranges(mesh.triangle_count(), parallel::BLOCK);
    parallel::reduce(blocks, 0, |block| block.map(agreement).sum(), |a, b| a + b) < 0
}

/// Twice a triangle's area in the UVs, negative if it winds clockwise there.
fn signed_area(uvs: &Attribute<[f32; 2]>, triangle: usize) -> f32 {
    let [a, b, c] = uvs.triangle(triangle).map(Vec2::from);
    (b - a).perp_dot(c - a)
}

pub(crate) fn write(mesh: &Mesh, welded: &Welded, level: Option<u8>, sink: &mut Sink) -> Result<()> {
    let vertices = welded.corners.len() as u64;
    let (index_format, index_size) = match vertices {
        ..=0x100 => (U8, 1),
        0x101..=0x1_0000 => (U16, 2),
        _ => (U32, 4),
    };
    let index_bytes = (welded.indices.len() * index_size) as u64;
    let present = [
        (true, 12),
        (mesh.uvs.is_some(), 8),
        (mesh.normals.is_some(), 12),
        (mesh.tangents.is_some(), 12),
        (mesh.colors.is_some(), 16),
    ];
    let sizes = present.iter().filter(|(is, _)| *is).map(|(_, each)| each * vertices).chain([index_bytes]);
    let len: u64 = sizes.clone().map(|size| ARRAY_HEADER_BYTES + size).sum();
    let file_size = |payload: u64| {
        u32::try_from(HEADER_BYTES + payload).map_err(|_| {
            Error::limit("too large for CMF version 1, which ends at 4 GiB").advising(message!["; use ", LAYOUT, " v2"])
        })
    };
    let write_header = |sink: &mut Sink, payload: u64| {
        let fields = [1, file_size(payload)?, 0, level.map_or(STORED, |_| ZSTD), vertices as u32, sizes.count() as u32];
        sink.put(&[MAGIC, bytemuck::cast_slice(&fields)].concat())
    };
    // Every field is fixed, but loaders take the arrays in any order. Tangents come first to say that V is flipped.
    let (first, later) = if is_v_flipped(mesh) { (mesh.tangents(), None) } else { (None, mesh.tangents()) };
    let write_arrays = |out: &mut Out| {
        write_array::<_, 3>(out, TANGENTS, first, welded)?;
        write_array::<_, 3>(out, POSITIONS, Some(mesh.positions()), welded)?;
        write_array::<_, 2>(out, UVS, mesh.uvs(), welded)?;
        write_array::<_, 3>(out, NORMALS, mesh.normals(), welded)?;
        write_array::<_, 3>(out, TANGENTS, later, welded)?;
        write_array::<_, 4>(out, COLORS, mesh.colors(), welded)?;
        out.write_all(bytemuck::cast_slice(&[INDICES, index_format, index_bytes as u32]))?;
        write_indices(out, &welded.indices, index_size)
    };
    file_size(len)?;
    if level.is_none() {
        write_header(sink, len)?;
        return payload::write(sink, len, level, write_arrays);
    }
    // The header gives the file's size, so the frame comes first.
    let mut frame = memory::Buffer::default();
    payload::write(&mut Sink::writer(&mut frame), len, level, write_arrays)?;
    write_header(sink, frame.0.len() as u64)?;
    sink.put(&frame.0)
}

/// Writes the first `N` floats of each vertex's value.
fn write_array<T: Value, const N: usize>(
    out: &mut Out,
    kind: u32,
    attribute: Option<&Attribute<T>>,
    welded: &Welded,
) -> Result<()> {
    let Some(attribute) = attribute else { return Ok(()) };
    out.write_all(bytemuck::cast_slice(&[kind, F32, (welded.corners.len() * 4 * N) as u32]))?;
    write_records(out, welded.corners.len(), |vertices, block: &mut [[f32; N]]| {
        for (slot, &corner) in block.iter_mut().zip(&welded.corners[vertices]) {
            slot.copy_from_slice(&attribute.at(corner as usize).components()[..N]);
        }
    })
}
