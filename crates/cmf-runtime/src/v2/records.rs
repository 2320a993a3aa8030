//! A section as an array of records.

use bytemuck::Pod;

use crate::base::error::{Error, Result};

pub(crate) fn malformed(tag: [u8; 4], fault: &str) -> Error {
    Error::invalid(format!("section {} {fault}", tag.escape_ascii()))
}

pub(super) fn records<T: Pod>(tag: [u8; 4], bytes: &[u8]) -> Result<impl ExactSizeIterator<Item = T> + Clone> {
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err(malformed(tag, "does not hold whole records"));
    }
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned))
}
