//! Running ufbx: its options, its threads, its memory and its errors.

use std::alloc::{self, Layout};
use std::borrow::Cow;
use std::ffi::c_void;
use std::mem::MaybeUninit;

use ufbx::{ErrorType, IndexErrorHandling, SceneRoot, ThreadPoolContext};

use crate::base::error::{Error, Result};
use crate::base::limits::{Limits, MAX_DECOMPRESSED, MAX_NESTING};
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};

pub(super) fn parse(bytes: &[u8], context: &Context) -> Result<SceneRoot> {
    let (bytes, limits) = (&*with_line_feeds(bytes)?, &context.limits);
    // Deflate grows data at most 1,032 times, and ufbx widens and indexes it.
    let plausible = (bytes.len() as u64).saturating_mul(1 << 13).saturating_add(1 << 26);
    let memory_limit = usize::try_from(plausible.min(limits.decompressed_bytes).max(1)).unwrap_or(usize::MAX);
    let (mut index_errors, mut threaded) = (IndexErrorHandling::AbortLoading, bytes.len() > 1 << 20);
    let mut ignore_animation = context.purpose == Purpose::Mesh;
    loop {
        let allocator = || ufbx::AllocatorOpts { allocator: huge_pages(), memory_limit, ..Default::default() };
        let options = ufbx::LoadOpts {
            file_format: ufbx::FileFormat::Fbx,
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            ignore_animation,
            ignore_embedded: context.skips_images,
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
            // Before version 7, only reading the keys shows whether there is animation to report.
            Ok(scene) if ignore_animation && scene.metadata.version < 7000 && !scene.anim_values.is_empty() => {
                ignore_animation = false;
                continue;
            }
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

/// ufbx ends a comment only at LF, so text whose lines end with CR would be one comment.
fn with_line_feeds(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let lone_returns = || memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    if bytes.starts_with(b"Kaydara FBX Binary") || lone_returns().next().is_none() {
        return Ok(bytes.into());
    }
    let mut text = memory::copied(bytes)?;
    lone_returns().for_each(|at| text[at] = b'\n');
    Ok(text.into())
}

fn explained(error: &ufbx::Error, memory_limit: usize, limits: &Limits) -> Error {
    match error.type_ {
        ErrorType::OutOfMemory => Error::out_of_memory(),
        ErrorType::MemoryLimit => {
            Error::limit(format!("its data expands past the limit of {memory_limit} bytes")).cured_by(MAX_DECOMPRESSED)
        }
        ErrorType::NodeDepthLimit => {
            Error::limit(format!("its nodes are nested past the limit of {} levels", limits.nesting))
                .cured_by(MAX_NESTING)
        }
        ErrorType::TruncatedFile => Error::invalid("the file is cut short"),
        ErrorType::BadIndex => Error::invalid(format!("an index is out of range: {}", error.info())),
        ErrorType::UnsupportedVersion => Error::unsupported(format!("FBX version {} is not supported", error.info())),
        ErrorType::UnrecognizedFileFormat => Error::invalid("not an FBX file"),
        // ufbx has no more to say about most faults, such as a face with a vertex that is not there.
        _ => Error::invalid(format!("the FBX data is damaged or cut short ({})", error.description)),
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
fn huge_pages() -> ufbx::Allocator {
    fn layout(len: usize) -> Option<Layout> {
        Layout::from_size_align(len.max(1), 8).ok()
    }
    extern "C" fn allocate(_: *mut c_void, len: usize) -> *mut c_void {
        // SAFETY: the layout's size is not zero.
        let block = layout(len).map_or(std::ptr::null_mut(), |layout| unsafe { alloc::alloc(layout) });
        if !block.is_null() {
            // SAFETY: the block was just allocated with this length, and nothing else has it yet.
            memory::prefer_huge_pages(unsafe { std::slice::from_raw_parts_mut(block.cast::<MaybeUninit<u8>>(), len) });
        }
        block.cast()
    }
    unsafe extern "C" fn free(_: *mut c_void, block: *mut c_void, len: usize) {
        if let Some(layout) = layout(len) {
            // SAFETY: ufbx passes a block that it got from `allocate`, with its length.
            unsafe { alloc::dealloc(block.cast(), layout) }
        }
    }
    let allocator = ufbx::RawAllocator { alloc_fn: Some(allocate), free_fn: Some(free), ..Default::default() };
    // SAFETY: the callbacks belong together, and they use no user pointer.
    ufbx::Allocator::Raw(unsafe { ufbx::Unsafe::new(allocator) })
}
