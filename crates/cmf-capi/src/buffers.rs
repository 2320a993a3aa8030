//! Handing over a vertex and an index buffer, of a model or of a scene. Both have the contract of [`crate::arguments`].

use std::ffi::c_void;
use std::ptr;

use crate::arguments::{check_array, output};
use crate::call::{CMF_Status, Result, call};

/// Gives the caller the buffers that `find` has, or NULL for both.
pub(crate) unsafe fn give_buffers<'a>(
    vertices: *mut *const c_void,
    indices: *mut *const c_void,
    find: impl FnOnce() -> Result<[&'a [u8]; 2]>,
) -> CMF_Status {
    let mut buffers = [ptr::null(); 2];
    let status = call(|| {
        check_array(vertices, 1, "OutVertices")?;
        check_array(indices, 1, "OutIndices")?;
        find().map(|found| buffers = found.map(<[u8]>::as_ptr))
    });
    for (out, buffer) in [vertices, indices].into_iter().zip(buffers).filter(|(out, _)| !out.is_null()) {
        // SAFETY: the same contract.
        unsafe { out.write_unaligned(buffer.cast()) };
    }
    status
}

/// Lets `fill` write to the caller's buffers, each of which is its start and its size.
pub(crate) unsafe fn decode(
    vertices: (*mut c_void, usize),
    indices: (*mut c_void, usize),
    fill: impl FnOnce(&mut [u8], &mut [u8]) -> Result<()>,
) -> CMF_Status {
    let buffer = |(start, len): (*mut c_void, usize), name| {
        // SAFETY: the same contract.
        check_array(start, 1, name).and_then(|()| unsafe { output(start.cast(), len, len, name) })
    };
    call(|| fill(buffer(vertices, "Vertices")?, buffer(indices, "Indices")?))
}
