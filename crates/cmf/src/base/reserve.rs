//! An allocator with a reserve for the allocations that must not fail.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, PoisonError};

use linked_list_allocator::Heap;

const RESERVE_BYTES: usize = 16 << 20;

static mut RESERVE: [u8; RESERVE_BYTES] = [0; RESERVE_BYTES];
static HEAP: Mutex<Heap> = Mutex::new(Heap::empty());

/// A global allocator with which running out of memory is always an error.
///
/// Allocations whose size comes from the input end the call with an error under any allocator. The
/// small ones in between cannot, as Rust would abort. When the system refuses one of those, it comes
/// from a reserve, which costs nothing until then.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: cmf::WithReserve = cmf::WithReserve;
/// ```
#[derive(Debug)]
pub struct WithReserve;

fn heap() -> MutexGuard<'static, Heap> {
    let mut heap = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
    if heap.size() == 0 {
        // SAFETY: this happens once, and nothing else uses the reserve.
        unsafe { heap.init((&raw mut RESERVE).cast(), RESERVE_BYTES) };
    }
    heap
}

fn is_reserved(block: *mut u8) -> bool {
    block.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES
}

/// A block of zeros, or null.
#[cold]
fn from_reserve(layout: Layout) -> *mut u8 {
    let mut heap = heap();
    if !super::memory::needs_reserve() || layout.size() > heap.free() / 2 {
        return ptr::null_mut();
    }
    let Ok(block) = heap.allocate_first_fit(layout) else { return ptr::null_mut() };
    // SAFETY: the block has this size.
    unsafe { block.write_bytes(0, layout.size()) };
    block.as_ptr()
}

// SAFETY: each block comes from one of two sound allocators, and its address tells which.
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        NonNull::new(unsafe { System.alloc(layout) }).map_or_else(|| from_reserve(layout), NonNull::as_ptr)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        NonNull::new(unsafe { System.alloc_zeroed(layout) }).map_or_else(|| from_reserve(layout), NonNull::as_ptr)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the same contract.
        unsafe {
            if is_reserved(block) {
                heap().deallocate(NonNull::new_unchecked(block), layout);
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the same contract, which makes the new layout valid.
        unsafe {
            let resized = if is_reserved(block) { ptr::null_mut() } else { System.realloc(block, layout, size) };
            if !resized.is_null() {
                return resized;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
