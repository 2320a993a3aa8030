//! The records at the start of a file.

use bytemuck::{Pod, Zeroable};

pub(super) const IDENTIFIER: [u8; 12] = *b"\xabKTX 20\xbb\r\n\x1a\n";

/// The supercompression schemes.
pub(super) const STORED: u32 = 0;
pub(super) const ZSTD: u32 = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) identifier: [u8; 12],
    pub(super) format: u32,
    pub(super) type_size: u32,
    pub(super) size: [u32; 2],
    pub(super) depth: u32,
    pub(super) layers: u32,
    pub(super) faces: u32,
    pub(super) levels: u32,
    pub(super) scheme: u32,
    /// Each of these is an offset and a length.
    pub(super) descriptor: [u32; 2],
    pub(super) keys: [u32; 2],
    pub(super) global_data: [u64; 2],
}

/// One follows the header for each level, from the largest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LevelRecord {
    pub(super) offset: u64,
    pub(super) stored_len: u64,
    pub(super) len: u64,
}
