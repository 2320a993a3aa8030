//! Running ufbx: its options, its threads, its memory and its errors.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::mem::MaybeUninit;

use ufbx::{ErrorType, IndexErrorHandling, SceneRoot, ThreadPoolContext};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};

pub(super) fn parse(bytes: &[u8], limits: &Limits) -> Result<SceneRoot> {
    // Deflate grows data at most 1,032 times, and ufbx widens and indexes it.
    let plausible = (bytes.len() as u64).saturating_mul(1 << 13).saturating_add(1 << 26);
    let memory_limit = usize::try_from(plausible.min(limits.decompressed_bytes).max(1)).unwrap_or(usize::MAX);
    let (mut index_errors, mut threaded) = (IndexErrorHandling::AbortLoading, bytes.len() > 1 << 20);
    loop {
        let allocator = || ufbx::AllocatorOpts {
            allocator: ufbx::Allocator::Box(Box::new(HugePages)),
            memory_limit,
            ..Default::default()
        };
        let options = ufbx::LoadOpts {
            file_format: ufbx::FileFormat::Fbx,
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            ignore_animation: true,
            skip_mesh_parts: true,
            clean_skin_weights: true,
            use_blender_pbr_material: true,
            index_error_handling: index_errors,
            node_depth_limit: limits.nesting.max(1),
            temp_allocator: allocator(),
            result_allocator: allocator(),
            thread_opts: ufbx::ThreadOpts {
                pool: if threaded { pool() } else { ufbx::ThreadPool::None },
                ..Default::default()
            },
            ..Default::default()
        };
        let error = match ufbx::load_memory(bytes, options) {
            Ok(scene) => return Ok(scene),
            Err(error) => error,
        };
        let is_unmapped = || error.info().starts_with(&u32::MAX.to_string());
        match error.type_ {
            // Maya writes -1 for a corner that has no UV or colour.
            ErrorType::BadIndex if index_errors == IndexErrorHandling::AbortLoading && is_unmapped() => {
                index_errors = IndexErrorHandling::NoIndex;
            }
            // Its threaded parser takes only plainly written arrays.
            ErrorType::ThreadedAsciiParse if threaded => threaded = false,
            _ => return Err(explained(&error, memory_limit, limits)),
        }
    }
}

fn explained(error: &ufbx::Error, memory_limit: usize, limits: &Limits) -> Error {
    match error.type_ {
        ErrorType::OutOfMemory => Error::out_of_memory(),
        ErrorType::MemoryLimit => Error::limit(format!("its data expands past the limit of {memory_limit} bytes")),
        ErrorType::NodeDepthLimit => {
            Error::limit(format!("its nodes are nested past the limit of {} levels", limits.nesting))
        }
        ErrorType::TruncatedFile => Error::invalid("the file is cut short"),
        ErrorType::BadIndex => Error::invalid(format!("an index is out of range: {}", error.info())),
        ErrorType::UnsupportedVersion => Error::unsupported(format!("FBX version {} is not supported", error.info())),
        _ => Error::invalid(format!("not an FBX file, or damaged or cut short ({})", error.description)),
    }
}

/// Lets ufbx inflate and parse arrays on all cores. A batch is done when `run` returns.
fn pool() -> ufbx::ThreadPool {
    extern "C" fn run(_: *mut c_void, context: ThreadPoolContext, _group: u32, first: u32, count: u32) {
        // SAFETY: ufbx asks for each of these tasks to be run once, on any thread, with this context.
        parallel::visit(0..count, |task| unsafe { ufbx::thread_pool_run_task(context, first.wrapping_add(task)) });
    }
    extern "C" fn wait(_: *mut c_void, _: ThreadPoolContext, _group: u32, _end: u32) {}
    let pool = ufbx::RawThreadPool { run_fn: Some(run), wait_fn: Some(wait), ..Default::default() };
    // SAFETY: the two required callbacks are set, and they use no user pointer.
    ufbx::ThreadPool::Raw(unsafe { ufbx::Unsafe::new(pool) })
}

/// The global allocator, with huge pages for large blocks.
struct HugePages;

impl HugePages {
    fn advised(block: *mut u8, len: usize) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: the block was just allocated with this length, and nothing else has it yet.
            memory::prefer_huge_pages(unsafe { std::slice::from_raw_parts_mut(block.cast::<MaybeUninit<u8>>(), len) });
        }
        block
    }
}

impl ufbx::AllocatorInterface for HugePages {
    fn alloc(&mut self, layout: Layout) -> *mut u8 {
        // SAFETY: ufbx never asks for zero bytes.
        Self::advised(unsafe { alloc::alloc(layout) }, layout.size())
    }

    fn realloc(&mut self, block: *mut u8, old: Layout, new: Layout) -> *mut u8 {
        // SAFETY: ufbx passes a block that it got here, with its size, and a new size above zero.
        Self::advised(unsafe { alloc::realloc(block, old, new.size()) }, new.size())
    }

    fn free(&mut self, block: *mut u8, layout: Layout) {
        // SAFETY: ufbx passes a block that it got here, with its size.
        unsafe { alloc::dealloc(block, layout) }
    }
}
