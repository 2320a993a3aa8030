//! The memory behind the pointers in the structs that the library lends.

use std::ffi::c_char;

use cmf_runtime::base::memory::{push, zeroed};

use crate::call::Result;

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
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let place = self.room(size_of::<T>())?.as_mut_ptr().cast::<T>();
        // SAFETY: the room is large enough and aligned, and is never read as bytes again.
        unsafe { place.write(value) };
        Ok(place)
    }

    /// At least `size` zeros, aligned for any struct.
    fn room(&mut self, size: usize) -> Result<&mut [u8]> {
        let number = self.0.len();
        push(&mut self.0, zeroed(size.div_ceil(size_of::<u64>()))?)?;
        Ok(bytemuck::cast_slice_mut(&mut self.0[number]))
    }
}
