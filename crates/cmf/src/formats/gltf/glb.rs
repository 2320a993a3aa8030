//! The binary container.

use crate::base::error::{Error, Place, Result};

pub(super) const MAGIC: &[u8; 4] = b"glTF";
pub(super) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(super) const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

/// A GLB's JSON, and its binary chunk if it has one.
pub(super) fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = |at: usize| {
        Error::invalid(format!("the file is cut short: it ends after {} bytes", file.len())).at(Place::Byte(at as u64))
    };
    let word = |at: usize| match file.get(at..at + 4) {
        Some(bytes) => Ok(bytemuck::pod_read_unaligned::<u32>(bytes) as usize),
        None => Err(cut_short(at)),
    };
    let chunk = |at: usize, kind: &[u8; 4]| {
        let len = word(at)?;
        let data = file.get(at + 8..).and_then(|rest| rest.get(..len)).ok_or_else(|| cut_short(at))?;
        Ok::<_, Error>((file[at + 4..at + 8] == *kind).then_some(data))
    };
    let version = word(4)?;
    if version != 2 {
        return Err(Error::unsupported(format!("GLB version {version} is not supported, only 2")));
    }
    let json = chunk(12, JSON_CHUNK)?;
    let json = json.ok_or_else(|| Error::invalid("the first chunk is not JSON").at(Place::Byte(12)))?;
    let next = 20 + json.len();
    Ok((json, if next < word(8)? { chunk(next, BINARY_CHUNK)? } else { None }))
}
