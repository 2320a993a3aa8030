//! From a caller's pointers to Rust values. Each function is safe to call if its pointer is NULL or
//! is what `cmf.h` asks for, and if the result is dropped before the C call returns.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

use bytemuck::Zeroable;

use crate::call::{CMF_Status, Failure, Result, each};

/// `count` values. The pointer may be NULL if there are none.
pub(crate) unsafe fn array<'a, T>(values: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(values, count, name)?;
    // SAFETY: the caller vouches for the memory, and the rest has been checked.
    Ok(unsafe { slice::from_raw_parts(values, count) })
}

/// The first `needed` values of an array that has `room` for so many. The pointer may be NULL if none are needed.
pub(crate) unsafe fn output<'a, T>(values: *mut T, room: usize, needed: usize, name: &str) -> Result<&'a mut [T]> {
    if needed == 0 {
        return Ok(&mut []);
    }
    check_array(values, needed, name)?;
    if room < needed {
        return Err(Failure::argument(format!("{name} has room for {room}, and needs {needed}")));
    }
    // SAFETY: the caller vouches for the memory, and the rest has been checked.
    Ok(unsafe { slice::from_raw_parts_mut(values, needed) })
}

/// Fails if `count` values from `output` on share memory with an `input`.
pub(crate) fn check_apart<T>(input: &[T], output: *const T, count: usize, names: &str) -> Result<()> {
    let overlaps = output < input.as_ptr_range().end && input.as_ptr() < output.wrapping_add(count);
    if overlaps { Err(Failure::argument(format!("{names} overlap"))) } else { Ok(()) }
}

pub(crate) fn check_array<T>(values: *const T, count: usize, name: &str) -> Result<()> {
    if values.is_null() {
        return Err(Failure::null(name));
    }
    if !values.is_aligned() {
        return Err(Failure::argument(format!("{name} is not aligned to {} bytes", align_of::<T>())));
    }
    let fits = std::alloc::Layout::array::<T>(count).is_ok();
    fits.then_some(()).ok_or_else(|| Failure::argument(format!("{name} is larger than memory")))
}

/// UTF-8 text. NULL stands for "".
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller vouches for the terminator.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    text.to_str().map_err(|_| Failure::argument(format!("{name} is not UTF-8")))
}

/// UTF-8 text, for which NULL is an error.
pub(crate) unsafe fn required_text<'a>(source: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the same contract.
    check_array(source, 1, name).and_then(|()| unsafe { text(source, name) })
}

/// A copy of UTF-8 text. NULL stands for "".
pub(crate) unsafe fn string(source: *const c_char, name: &str) -> Result<String> {
    // SAFETY: the same contract.
    Ok(cmf_runtime::base::memory::string(unsafe { text(source, name) }?)?)
}

/// A path: UTF-8, or on Unix any bytes, as `fopen` takes them.
pub(crate) unsafe fn path<'a>(path: *const c_char, name: &str) -> Result<&'a Path> {
    check_array(path, 1, name)?;
    #[cfg(unix)]
    // SAFETY: the caller vouches for the terminator.
    let path: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
    #[cfg(not(unix))]
    // SAFETY: the same contract.
    let path = unsafe { text(path, name) }?;
    Ok(Path::new(path))
}

/// Copies of `count` paths.
pub(crate) unsafe fn paths(first: *const *const c_char, count: u32, name: &str) -> Result<Vec<PathBuf>> {
    // SAFETY: the same contract.
    unsafe { each(array(first, count as usize, name)?, |&own| Ok(path(own, &format!("a path in {name}"))?.into())) }
}

/// The `StructSize` with which a struct begins.
pub(crate) unsafe fn struct_size<T>(source: *const T, name: &str) -> Result<usize> {
    check_array(source, 1, name)?;
    // SAFETY: every version of the struct has this field.
    let size = unsafe { source.cast::<u32>().read() } as usize;
    // A size that ends within a field would leave half a pointer.
    if size == 0 || !size.is_multiple_of(align_of::<T>()) {
        return Err(Failure::argument(format!("{name}->StructSize is {size}; set it to sizeof the struct")));
    }
    Ok(size)
}

/// A struct that begins with `StructSize`, from a program built for this or any other version.
/// What the caller's lacks is zero, and NULL lacks everything.
pub(crate) unsafe fn growable<T: Zeroable>(source: *const T, name: &str) -> Result<T> {
    // SAFETY: the same contract.
    if source.is_null() { Ok(T::zeroed()) } else { unsafe { required_growable(source, name) } }
}

/// The same, but NULL is an error.
pub(crate) unsafe fn required_growable<T: Zeroable>(source: *const T, name: &str) -> Result<T> {
    // SAFETY: the struct is as long as it says.
    unsafe { of_size(array(source.cast(), struct_size(source, name)?, name)?, name) }
}

/// What `read` makes of each of `count` such structs and its number. The first one's size is that of all.
pub(crate) unsafe fn growables<T: Zeroable, U>(
    first: *const T,
    count: u32,
    name: &str,
    mut read: impl FnMut(usize, T) -> Result<U>,
) -> Result<Vec<U>> {
    // SAFETY: the same contract.
    unsafe {
        let size = if count == 0 { size_of::<T>() } else { struct_size(first, name)? };
        let all = array(first.cast(), size.saturating_mul(count as usize), name)?;
        each(all.chunks(size).enumerate(), |(number, bytes)| {
            read(number, of_size(bytes, name)?).map_err(|failure| failure.within(format_args!("{name}[{number}]")))
        })
    }
}

/// The struct that a caller's `bytes` stand for. Any bytes must be a `T`.
unsafe fn of_size<T: Zeroable>(bytes: &[MaybeUninit<u8>], name: &str) -> Result<T> {
    let (mut value, (known, unknown)) = (T::zeroed(), bytes.split_at(bytes.len().min(size_of::<T>())));
    // SAFETY: the known bytes fit, and later fields have no padding.
    let unknown = unsafe {
        ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut value).cast(), known.len());
        unknown.assume_init_ref()
    };
    if unknown.iter().any(|&byte| byte != 0) {
        let message = format!("{name} sets a field that only a later version of the library knows");
        return Err(Failure { status: CMF_Status::CMF_ERROR_UNSUPPORTED, message });
    }
    Ok(value)
}

/// The number of one of the `count` things that an `owner` has.
pub(crate) fn number(number: u32, count: usize, thing: &str, owner: &str) -> Result<usize> {
    // A search that found nothing gave -1, and the message says so again.
    let missing = || Failure::argument(format!("there is no {thing} {}: the {owner} has {count}", number as i32));
    Some(number as usize).filter(|&number| number < count).ok_or_else(missing)
}

/// One of an owner's `things`.
pub(crate) fn item<'a, T>(things: &'a [T], wanted: u32, thing: &str, owner: &str) -> Result<&'a T> {
    number(wanted, things.len(), thing, owner).map(|number| &things[number])
}

/// What the number of an enumerator stands for, given the meanings in the enumerators' order.
pub(crate) fn choice<T: Copy>(number: u32, meanings: &[T], name: &str) -> Result<T> {
    meanings.get(number as usize).copied().ok_or_else(|| Failure::argument(format!("{name} cannot be {number}")))
}
