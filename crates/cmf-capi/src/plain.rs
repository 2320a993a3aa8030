//! The original calls, which move plain triangles.

use std::ffi::{c_char, c_int};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use cmf::{PlainVertex, load_vertices, save_vertices};

use crate::arguments::{array, path};
use crate::call::{CMF_Status, Failure, call, threads};

/// Two floats.
#[repr(C)]
pub struct CMF_vec2 {
    /// The first.
    pub X: f32,
    /// The second.
    pub Y: f32,
}

/// Three floats.
#[repr(C)]
pub struct CMF_vec3 {
    /// The first.
    pub X: f32,
    /// The second.
    pub Y: f32,
    /// The third.
    pub Z: f32,
}

/// A corner of a triangle.
#[repr(C)]
pub struct CMF_Vertex {
    /// Where it is.
    pub Position: CMF_vec3,
    /// Its texture coordinates, with V up.
    pub UV: CMF_vec2,
    /// Its normal.
    pub Normal: CMF_vec3,
}

/// Loads a model as plain triangles: CMF in any layout, `.bob` or `.ibo`.
///
/// @param FileName The file to read.
/// @param OutCount Receives the number of **triangles**, or 0 on failure. The array has three times
///     as many vertices. It may be NULL.
/// @return The vertices, to be released with `free()`, or NULL on failure. See CMF_GetError().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Load(FileName: *const c_char, OutCount: *mut u32) -> *mut CMF_Vertex {
    let (mut vertices, mut count) = (ptr::null_mut(), 0);
    call(|| {
        // SAFETY: the pointer is as documented.
        let array = ManuallyDrop::new(load_vertices(unsafe { path(FileName, "FileName") }?, threads(0), CArray::new)?);
        (vertices, count) = (array.0.as_ptr().cast(), array.len() / 3);
        Ok(())
    });
    if !OutCount.is_null() {
        // SAFETY: the pointer is as documented.
        unsafe { OutCount.write(count as u32) };
    }
    vertices
}

/// Saves plain triangles in the classic layout. If that fails, a file that was there stays as it was.
///
/// @param Count The number of **triangles**.
/// @param Compression `0x00` for none, or `0xFF` for zstd.
/// @param Vertices Three times @p Count vertices. They are only read.
/// @param FileName The file to write.
/// @return 0 on success and 1 on failure. See CMF_GetError().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Save(
    Count: u32,
    Compression: u8,
    Vertices: *mut CMF_Vertex,
    FileName: *const c_char,
) -> c_int {
    let status = call(|| {
        let level = match Compression {
            0x00 => None,
            0xFF => Some(1),
            other => return Err(Failure::argument(format!("Compression is {other:#04x}, and must be 0x00 or 0xff"))),
        };
        // SAFETY: the pointers are as documented, and a `PlainVertex` is laid out as a `CMF_Vertex`.
        let (triangles, path) =
            unsafe { (array(Vertices.cast(), Count as usize, "Vertices")?, path(FileName, "FileName")?) };
        Ok(save_vertices(triangles, path, level, threads(0))?)
    });
    (status != CMF_Status::CMF_OK).into()
}

/// The library's own `free()`, for what CMF_Load() returns. Only a program with another C runtime
/// than the library's needs it, such as a debug build on Windows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Free(Vertices: *mut CMF_Vertex) {
    // SAFETY: it is NULL, or came from `calloc`.
    unsafe { libc::free(Vertices.cast()) }
}

/// An array that C's `free` releases.
struct CArray(NonNull<[PlainVertex]>);

impl CArray {
    fn new(len: usize) -> Option<Self> {
        // SAFETY: `calloc` has no preconditions. Asked for nothing, it might return NULL.
        let start = NonNull::new(unsafe { libc::calloc(len.max(1), size_of::<PlainVertex>()) })?;
        Some(Self(NonNull::slice_from_raw_parts(start.cast(), len)))
    }
}

impl Deref for CArray {
    type Target = [PlainVertex];

    fn deref(&self) -> &[PlainVertex] {
        // SAFETY: the array is ours, and zeros are vertices.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for CArray {
    fn deref_mut(&mut self) -> &mut [PlainVertex] {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for CArray {
    fn drop(&mut self) {
        // SAFETY: it came from `calloc`, and nothing uses it again.
        unsafe { CMF_Free(self.0.as_ptr().cast()) }
    }
}
