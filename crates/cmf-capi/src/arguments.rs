//! From a caller's pointers to Rust values. Each function is safe to call if its pointer is NULL or
//! is what `cmf.h` asks for, and if the result is dropped before the C call returns.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::{ptr, slice};

use bytemuck::Zeroable;

use crate::call::{CMF_Status, Failure, Result};

/// `count` values. The pointer may be NULL if there are none.
pub(crate) unsafe fn array<'a, T>(values: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(values, count, name)?;
    // SAFETY: the caller vouches for the memory, and the rest has been checked.
    Ok(unsafe { slice::from_raw_parts(values, count) })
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
    let mut value = T::zeroed();
    if source.is_null() {
        return Ok(value);
    }
    // SAFETY: the struct is as long as it says, any bytes are a `T`, and later fields have no padding.
    let unknown = unsafe {
        let size = struct_size(source, name)?;
        let (source, known) = (source.cast::<u8>(), size.min(size_of::<T>()));
        ptr::copy_nonoverlapping(source, (&raw mut value).cast(), known);
        slice::from_raw_parts(source.add(known), size - known)
    };
    if unknown.iter().any(|&byte| byte != 0) {
        let message = format!("{name} sets a field that only a later version of the library knows");
        return Err(Failure { status: CMF_Status::CMF_ERROR_UNSUPPORTED, message });
    }
    Ok(value)
}

/// What the number of an enumerator stands for, given the meanings in the enumerators' order.
pub(crate) fn choice<T: Copy>(number: u32, meanings: &[T], name: &str) -> Result<T> {
    meanings.get(number as usize).copied().ok_or_else(|| Failure::argument(format!("{name} cannot be {number}")))
}
