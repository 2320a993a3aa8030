//! A module for each format: bytes to a [`Model`], and a mesh to bytes. Formats never use one
//! another; what several need is in `shared` and `text`.

pub(crate) mod bob;
pub(crate) mod classic;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
pub(crate) mod header;
pub(crate) mod ibo;
#[cfg(feature = "obj")]
pub(crate) mod obj;
#[cfg(feature = "ply")]
mod ply;
mod shared;
#[cfg(feature = "stl")]
mod stl;
#[cfg(feature = "text")]
mod text;
pub(crate) mod v1;
pub(crate) mod v2;
pub(crate) mod v3;

use cmf_runtime::message;
pub(crate) use shared::context::{Context, MOST_NOTES, Purpose};
#[cfg(feature = "preview")]
pub(crate) use shared::signature::SIGNATURE;
pub(crate) use shared::signature::is_signed;

use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::gpu::Semantic;
use crate::mesh::Draft;
use crate::model::Model;
use crate::options::setting::FROM;
use crate::options::{Format, Layout};

/// The format of an input: by its magic if it has one, else the one that its name gives.
pub(crate) fn detect(input: &Input, named: Option<Format>) -> Result<(Format, Option<Layout>)> {
    let head = input.head(64)?;
    let is = |magic: &[u8]| head.starts_with(magic);
    // BOB's files begin with numbers, which may spell a magic of four bytes by chance.
    let is_raw = matches!(named, Some(Format::Bob | Format::Ibo));
    let is_short = |magic, later: &[u8; 4]| is(magic) && (!is_raw || head.array_windows().any(|four| four == later));
    let format = match named {
        // A binary STL's header is free text, which may begin like anything.
        #[cfg(feature = "stl")]
        Some(Format::Stl) if stl::has_binary_size(input)? => Format::Stl,
        _ if is(v2::MAGIC) && head.get(8..12) == Some(&[3, 0, 0, 0]) => return Ok((Format::Cmf, Some(Layout::V3))),
        _ if is_short(v2::MAGIC, b"\x02\0\0\0") => return Ok((Format::Cmf, Some(Layout::V2))),
        // Version 1's magic starts with the classic one.
        _ if is(v1::MAGIC) => return Ok((Format::Cmf, Some(Layout::V1))),
        _ if is(classic::MAGIC) => return Ok((Format::Cmf, Some(Layout::Classic))),
        _ if is(classic::DRAFT_MAGIC) => {
            return Err(Error::invalid("not a CMF file: its magic is that of an early draft; export the model again"));
        }
        _ if is(b"version https://git-lfs") => {
            return Err(Error::invalid("no triangles: this is a Git LFS pointer, not the model; run `git lfs pull`"));
        }
        _ if head.is_empty() => return Err(Error::invalid("no triangles: the file is empty")),
        #[cfg(feature = "stl")]
        None if stl::has_binary_size(input)? => Format::Stl,
        _ if is_short(b"glTF", b"JSON") => Format::Glb,
        _ if is(b"Kaydara FBX Binary") || is(b"; FBX") => Format::Fbx,
        _ if is_short(b"ply\n", b"form") || is_short(b"ply\r", b"form") => Format::Ply,
        Some(Format::Cmf) => return Err(Error::invalid("not a CMF file: it does not start with a CMF magic")),
        Some(format) if format.is_readable() => format,
        _ if is(b"solid") => Format::Stl,
        _ if is(b"{") => Format::Gltf,
        _ => {
            let readable = Format::list(Format::is_readable);
            let cause = format!("unknown format; give it one of the extensions {readable}");
            return Err(Error::unsupported(cause).advising(message![", or use ", FROM]));
        }
    };
    Ok((format, None))
}

pub(crate) fn read(format: Format, layout: Option<Layout>, input: &Input, context: &mut Context) -> Result<Model> {
    if layout == Some(Layout::V3) { v3::read(input, context) } else { read_at_rest(format, layout, input, context) }
}

/// The same, but of version 3 only the triangles. A program that needs no more then links no decoder of clips.
pub(crate) fn read_at_rest(
    format: Format,
    layout: Option<Layout>,
    input: &Input,
    context: &mut Context,
) -> Result<Model> {
    let draft = match (format, layout) {
        (Format::Cmf, Some(Layout::Classic)) => classic::read(input, &context.limits)?.into(),
        (Format::Cmf, Some(Layout::V1)) => v1::read(input, context)?.into(),
        (Format::Cmf, Some(Layout::V2)) => return v2::read(input, context),
        (Format::Cmf, Some(Layout::V3)) => return v3::read_at_rest(input, context),
        (Format::Bob, _) => bob::read(input, &context.limits)?.into(),
        (Format::Ibo, _) => ibo::read(input, &context.limits)?.into(),
        #[cfg(feature = "obj")]
        (Format::Obj, _) => obj::read(input, context)?,
        #[cfg(feature = "ply")]
        (Format::Ply, _) => ply::read(input, context)?,
        #[cfg(feature = "stl")]
        (Format::Stl, _) => stl::read(input, context)?,
        #[cfg(feature = "gltf")]
        (Format::Glb | Format::Gltf, _) => return gltf::read(input, context),
        #[cfg(feature = "fbx")]
        (Format::Fbx, _) => return fbx::read(input, context),
        _ => return Err(not_built(format)),
    };
    Ok(Draft::into(draft))
}

/// Whether a sound file in one of the older layouts is compressed.
pub(crate) fn is_zstd(input: &Input, layout: Option<Layout>) -> Result<bool> {
    match layout {
        Some(Layout::Classic) => Ok(input.head(classic::HEADER_BYTES as usize)?.ends_with(&[classic::ZSTD])),
        Some(Layout::V1) => shared::payload::Payload::is_zstd(input, v1::HEADER_BYTES),
        _ => Ok(false),
    }
}

pub(crate) fn not_built(format: Format) -> Error {
    Error::unsupported(format!("this build of the library leaves out {format}"))
}

/// What a format can hold.
#[derive(Clone, Copy)]
pub(crate) struct Holds {
    pub(crate) parts: bool,
    pub(crate) materials: bool,
    pub(crate) attributes: &'static [Semantic],
    pub(crate) conventions: Orientation,
}

/// How a format tells which way is up.
#[derive(Clone, Copy)]
pub(crate) enum Orientation {
    Recorded,
    /// Everyone who reads it assumes the same.
    Fixed,
    /// Its users know what they asked for.
    Unsaid,
}

pub(crate) fn holds(format: Format, layout: Layout) -> Holds {
    use Semantic::*;
    let (has_parts, attributes): (_, &[_]) = match (format, layout) {
        (Format::Cmf, Layout::V2 | Layout::V3) | (Format::Glb, _) => (true, &Semantic::ALL),
        (Format::Cmf, Layout::V1) => (false, &[Position, Normal, Tangent, Uv, Color]),
        (Format::Obj, _) => (true, &[Position, Normal, Uv, Color]),
        _ => (false, &[Position, Normal, Uv]),
    };
    let conventions = match (format, layout) {
        (Format::Cmf, Layout::V2 | Layout::V3) => Orientation::Recorded,
        (Format::Glb | Format::Obj, _) => Orientation::Fixed,
        _ => Orientation::Unsaid,
    };
    Holds { parts: has_parts, materials: has_parts, attributes, conventions }
}
