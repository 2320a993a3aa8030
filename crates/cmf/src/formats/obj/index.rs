//! A face's indices on their way from text to the mesh. A chunk does not know how many vertices
//! came before it or will follow, so it can neither resolve a negative index nor check any.
//! Until then these are codes, each larger than any real index.

/// More values of one kind than a file may have.
pub(super) const MOST_VALUES: u32 = 1 << 30;
/// The file says 0.
pub(super) const ZERO: u32 = MOST_VALUES;
/// A negative index that reaches back past the first value.
const TOO_FAR_BACK: u32 = MOST_VALUES + 1;
/// The code of a negative index that means the chunk's first value. Others lie on either side.
const CHUNK_START: u32 = 3 * MOST_VALUES - 1;
/// The corner has no index of this kind.
pub(super) const MISSING: u32 = u32::MAX;

/// The code for `written`, in a chunk that has `so_far` values of its kind.
#[inline(always)]
pub(super) fn encode(written: i64, so_far: usize) -> Option<u32> {
    let size = u32::try_from(written.unsigned_abs()).ok().filter(|&size| size < MOST_VALUES)?;
    Some(encode_short(size, written < 0, so_far))
}

/// The same for an index that is known to be smaller than `MOST_VALUES`.
#[inline(always)]
pub(super) fn encode_short(size: u32, negative: bool, so_far: usize) -> u32 {
    let code = if negative { CHUNK_START.wrapping_add(so_far as u32).wrapping_sub(size) } else { size.wrapping_sub(1) };
    if size == 0 { ZERO } else { code }
}

/// What the file said, for a message.
pub(super) fn written(code: u32, so_far: usize) -> i64 {
    match code {
        ZERO => 0,
        ..ZERO => i64::from(code) + 1,
        _ => i64::from(code) - i64::from(CHUNK_START) - so_far as i64,
    }
}

/// Resolves a negative index, given that `before` values came before its chunk.
#[inline(always)]
pub(super) fn resolve(code: u32, before: u32) -> u32 {
    match code {
        ..=ZERO | MISSING => code,
        _ => code.wrapping_sub(CHUNK_START).wrapping_add(before).min(TOO_FAR_BACK),
    }
}
