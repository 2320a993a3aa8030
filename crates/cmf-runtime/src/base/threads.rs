//! Starting and joining threads.

/// Runs `work` on this thread and on up to `helpers` more, and returns once those have ended. If
/// the system refuses a thread, the others do its work.
#[cfg(not(all(target_os = "linux", feature = "posix-threads")))]
pub(super) fn run_with_helpers(helpers: usize, work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let started: Vec<_> = (0..helpers).map_while(start).collect();
        work();
        // A scope waits only for the closures. Joining waits for the threads themselves.
        for helper in started {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

/// The same with plain POSIX threads. One of `std`'s registers destructors as it starts, and glibc
/// aborts the process if it has no memory for that.
#[cfg(all(target_os = "linux", feature = "posix-threads"))]
pub(super) fn run_with_helpers(helpers: usize, work: &(dyn Fn() + Sync)) {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;
    use std::panic::{self, AssertUnwindSafe};
    use std::ptr;
    use std::sync::{Mutex, PoisonError};

    /// As `std` gives, where musl would give 128 KiB.
    const STACK_BYTES: usize = 2 << 20;

    extern "C" fn enter(work: *mut c_void) -> *mut c_void {
        // SAFETY: this points to `caught`, which outlives the thread.
        unsafe { (*work.cast::<&(dyn Fn() + Sync)>())() };
        ptr::null_mut()
    }

    let failure = Mutex::new(None);
    let caught: &(dyn Fn() + Sync) = &|| {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work)) {
            *failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
        }
    };
    let mut started = Vec::with_capacity(helpers);
    // SAFETY: each value is initialised before it is used. Nothing here unwinds, so every thread is
    // joined while `caught` is alive.
    unsafe {
        let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let (attributes, argument) = (attributes.as_mut_ptr(), (&raw const caught).cast_mut().cast());
        libc::pthread_attr_init(attributes);
        libc::pthread_attr_setstacksize(attributes, STACK_BYTES);
        while started.len() < helpers && libc::pthread_create(thread.as_mut_ptr(), attributes, enter, argument) == 0 {
            started.push(thread.assume_init());
        }
        libc::pthread_attr_destroy(attributes);
        caught();
        for thread in started {
            libc::pthread_join(thread, ptr::null_mut());
        }
    }
    if let Some(panic) = failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
        panic::resume_unwind(panic);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::{panic, thread};

    #[test]
    fn a_helper_s_panic_reaches_the_caller_after_all_have_run() {
        let (caller, runs) = (thread::current().id(), AtomicUsize::new(0));
        let work = || {
            runs.fetch_add(1, Ordering::Relaxed);
            if thread::current().id() != caller {
                panic::resume_unwind(Box::new(7));
            }
        };
        let panic = panic::catch_unwind(|| super::run_with_helpers(3, &work)).unwrap_err();
        assert_eq!((panic.downcast_ref(), runs.into_inner()), (Some(&7), 4));
    }
}
