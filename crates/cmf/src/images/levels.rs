//! The levels of a KTX2 image, with and without zstd.

use std::borrow::Cow;

use cmf_runtime::{GpuImage, MipLevel};
use zstd::zstd_safe::{self, CCtx, DCtx};

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};

/// The bytes of each of an image's levels, ready to upload. Stored ones are borrowed. Compressed ones are
/// decoded by libzstd, on at most `threads` threads, or one a core if that is 0.
pub fn level_bytes<'a>(image: &GpuImage<'a>, threads: usize) -> Result<Vec<Cow<'a, [u8]>>> {
    let bytes = |level: &MipLevel<'a>| match level.bytes() {
        Some(stored) => Ok(Cow::Borrowed(stored)),
        None => {
            let mut bytes = memory::zeroed(level.byte_count())?;
            level.decode_with(&mut bytes, decompress).map(|()| bytes.into())
        }
    };
    let work = if image.is_compressed() { image.levels()[0].byte_count() } else { 0 };
    parallel::with_threads(threads_for(work, threads), || parallel::map(image.levels().iter(), bytes))
}

fn decompress(frames: &[u8], target: &mut [u8]) -> Result<Option<usize>> {
    Ok(DCtx::try_create().ok_or_else(Error::out_of_memory)?.decompress(target, frames).ok())
}

/// One frame for each level, since some readers stop after the first.
pub(super) fn compressed(levels: &[impl AsRef<[u8]> + Sync], effort: u8) -> Result<Vec<Vec<u8>>> {
    let frame = |level: &[u8]| {
        let mut frame = memory::with_capacity(zstd_safe::compress_bound(level.len()))?;
        // With that much room, only its own memory can run out.
        let len = CCtx::try_create().and_then(|mut context| context.compress(&mut frame, level, effort.into()).ok());
        len.map(|_| frame).ok_or_else(Error::out_of_memory)
    };
    let threads = threads_for(levels[0].as_ref().len(), parallel::limit());
    parallel::with_threads(threads, || parallel::map(levels.iter().map(AsRef::as_ref), frame))
}

/// The first level is three quarters of the work, so a second thread has time for all the others.
fn threads_for(first_level_bytes: usize, limit: usize) -> usize {
    if first_level_bytes < 1 << 19 { 1 } else { parallel::with_threads(limit, parallel::threads).min(2) }
}
