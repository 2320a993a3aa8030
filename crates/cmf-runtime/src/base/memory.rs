//! Allocations whose size comes from the input. They fail with an error instead of aborting, and
//! large ones ask for huge pages, because page faults cost as much as parsing does.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::error::{Error, Result};

thread_local! {
    /// The allocation being made may fail without harm.
    static CAN_FAIL: Cell<bool> = const { Cell::new(false) };
    /// One that may not has been served from a reserve.
    static IS_SHORT: Cell<bool> = const { Cell::new(false) };
}

/// For an allocator that the system has just refused: whether it must draw on its reserve.
pub fn needs_reserve() -> bool {
    IS_SHORT.set(!CAN_FAIL.get());
    IS_SHORT.get()
}

/// Values that own memory, such as names, are made by allocations that cannot fail. This ends a
/// long list of them before it drains the reserve.
#[inline]
fn check_shortage<T>() -> Result<()> {
    if std::mem::needs_drop::<T>() && IS_SHORT.replace(false) { ensure_room(1 << 20) } else { Ok(()) }
}

fn attempt<T, E>(allocate: impl FnOnce() -> Result<T, E>) -> Result<T> {
    CAN_FAIL.set(true);
    let result = allocate();
    CAN_FAIL.set(false);
    result.map_err(|_| Error::out_of_memory())
}

/// `len` zeros. The system supplies them as they are first touched.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    // Allocators keep small blocks at hand, but not zeroed ones.
    if len.saturating_mul(size_of::<T>()) <= 1024 {
        return collect((0..len).map(|_| T::zeroed()));
    }
    let mut values = attempt(|| bytemuck::try_zeroed_vec(len))?;
    prefer_huge_pages(&mut values[..]);
    Ok(values)
}

pub fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut values = with_capacity(len)?;
    values.resize(len, value);
    Ok(values)
}

/// Room for `capacity` values.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    reserve(&mut values, capacity)?;
    Ok(values)
}

/// All of `items`.
pub fn collect<T>(mut items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut values = with_capacity(items.len())?;
    if std::mem::needs_drop::<T>() {
        return items.try_for_each(|item| push(&mut values, item)).map(|()| values);
    }
    values.extend(items);
    Ok(values)
}

pub fn copied<T: Copy>(source: &[T]) -> Result<Vec<T>> {
    let mut values = Vec::new();
    extend(&mut values, source)?;
    Ok(values)
}

/// A copy of `text`.
pub fn string(text: &str) -> Result<String> {
    let mut copy = String::new();
    attempt(|| copy.try_reserve_exact(text.len()))?;
    Ok(copy + text)
}

/// Appends `value`.
#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result<()> {
    check_shortage::<T>()?;
    reserve(values, 1)?;
    values.push(value);
    Ok(())
}

#[inline]
pub fn extend<T: Copy>(values: &mut Vec<T>, more: &[T]) -> Result<()> {
    reserve(values, more.len())?;
    values.extend_from_slice(more);
    Ok(())
}

/// [`extend`] with the first of as many as `pieces` like it. Growing once for all of them keeps the
/// huge pages whole, and room that is never touched takes no memory.
pub fn extend_one_of<T: Copy>(pieces: usize, values: &mut Vec<T>, more: &[T]) -> Result<()> {
    if values.capacity() - values.len() < more.len() {
        // Only a guess, so it may fail.
        let _ = grow(values, more.len().saturating_mul(pieces + pieces / 4));
    }
    extend(values, more)
}

/// Lengthens `values` to `len` with `filler`, if it is shorter.
#[inline]
pub fn pad<T: Copy>(values: &mut Vec<T>, len: usize, filler: T) -> Result<()> {
    if values.len() < len {
        reserve(values, len - values.len())?;
        values.resize(len, filler);
    }
    Ok(())
}

#[inline]
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    if values.capacity() - values.len() < more { grow(values, more) } else { Ok(()) }
}

#[cold]
fn grow<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    attempt(|| values.try_reserve(more))?;
    advise(values.as_mut_ptr().cast(), values.capacity() * size_of::<T>());
    Ok(())
}

/// Fails unless `bytes` could be allocated now. Call it before C or C++ code that would abort.
pub fn ensure_room(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    attempt(|| probe.try_reserve_exact(bytes))?;
    std::hint::black_box(&probe);
    Ok(())
}

pub fn prefer_huge_pages<T>(values: &mut [T]) {
    advise(values.as_mut_ptr().cast(), size_of_val(values));
}

#[cfg(target_os = "linux")]
fn advise(start: *mut u8, len: usize) {
    const PAGE: usize = 4096;
    const HUGE_PAGE: usize = 2 << 20;
    if len >= 2 * HUGE_PAGE {
        // Whole pages: advising only the inside would split the mapping, and `realloc` would then
        // have to copy it instead of moving it.
        let lead = start.addr() % PAGE;
        // SAFETY: this advice changes neither the contents of memory nor the right to use it.
        unsafe { libc::madvise(start.wrapping_sub(lead).cast(), len + lead, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_start: *mut u8, _len: usize) {}

/// A `Vec<u8>` to write to, for which running out of memory is an error.
#[derive(Default)]
pub struct Buffer(pub Vec<u8>);

impl std::io::Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        extend(&mut self.0, bytes).map(|()| bytes.len()).map_err(|_| std::io::ErrorKind::OutOfMemory.into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
