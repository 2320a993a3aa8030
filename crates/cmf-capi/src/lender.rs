//! The memory behind the pointers in the structs that the library lends.

use std::ffi::c_char;

use cmf_runtime::base::memory::{push, zeroed};

use crate::call::Result;

/// A text that a [`cmf::Scene`] lends from its tables, where a zero follows it.
pub(crate) fn terminated(text: &str) -> *const c_char {
    if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }
}

/// Each pointer that it gives lasts as long as it does.
#[derive(Default)]
pub(crate) struct Lender(Vec<Vec<u64>>);

impl Lender {
    pub(crate) fn text(&mut self, text: &str) -> Result<*const c_char> {
        if text.is_empty() {
            return Ok(c"".as_ptr());
        }
        let room = self.room(text.len() + 1)?;
        room[..text.len()].copy_from_slice(text.as_bytes());
        Ok(room.as_ptr().cast())
    }

    pub(crate) fn value<T: Copy>(&mut self, value: T) -> Result<*const T> {
        self.array([value].into_iter())
    }

    pub(crate) fn array<T: Copy>(&mut self, values: impl ExactSizeIterator<Item = T>) -> Result<*const T> {
        let (count, first) = (values.len(), self.room_for::<T>(values.len())?);
        // SAFETY: there is room for so many.
        values.take(count).enumerate().for_each(|(at, value)| unsafe { first.add(at).write(value) });
        Ok(first)
    }

    /// Where `count` values may be written. It is never read as bytes again.
    pub(crate) fn room_for<T: Copy>(&mut self, count: usize) -> Result<*mut T> {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        Ok(self.room(size_of::<T>().saturating_mul(count))?.as_mut_ptr().cast())
    }

    /// At least `size` zeros, aligned for any struct.
    fn room(&mut self, size: usize) -> Result<&mut [u8]> {
        let number = self.0.len();
        push(&mut self.0, zeroed(size.div_ceil(size_of::<u64>()))?)?;
        Ok(bytemuck::cast_slice_mut(&mut self.0[number]))
    }
}
