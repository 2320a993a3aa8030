//! The allocator for Rust and for meshoptimizer, so that running out of memory cannot abort the host.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::ptr::NonNull;

#[global_allocator]
static ALLOCATOR: cmf::WithReserve = cmf::WithReserve;

/// Gives meshoptimizer the same allocator, in place of C++'s, which throws.
pub(crate) fn serve_meshoptimizer() {
    /// It frees without a size, so a header before each block holds that.
    const HEADER: usize = 16;

    extern "C" fn allocate(size: usize) -> *mut c_void {
        // SAFETY: the layout is not empty, and has room for the header.
        unsafe {
            let layout = Layout::from_size_align_unchecked(HEADER + size, HEADER);
            let block = NonNull::new(alloc::alloc(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout));
            block.cast().write(layout);
            block.add(HEADER).as_ptr().cast()
        }
    }

    unsafe extern "C" fn free(block: *mut c_void) {
        // SAFETY: it came from `allocate`.
        unsafe { alloc::dealloc(block.byte_sub(HEADER).cast(), block.byte_sub(HEADER).cast::<Layout>().read()) }
    }

    // SAFETY: the two belong together, and no call is under way yet.
    unsafe { meshopt::ffi::meshopt_setAllocator(Some(allocate), Some(free)) }
}
