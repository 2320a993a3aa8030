//! What surrounds every call: its status, its message, and the limit on threads.

use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};

use cmf::ErrorKind;
use cmf_runtime::base::memory;

use crate::message;

/// How a call ended. After a failure, CMF_GetError() says why.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum CMF_Status {
    /// It worked.
    CMF_OK = 0,
    /// An argument is NULL or out of range, or an option does not fit the others.
    CMF_ERROR_ARGUMENT = 1,
    /// The system could not open, read or write a file.
    CMF_ERROR_IO = 2,
    /// The file or the mesh is damaged, or is not a model.
    CMF_ERROR_INVALID = 3,
    /// This build or version of the library lacks the format or feature.
    CMF_ERROR_UNSUPPORTED = 4,
    /// The model is past a limit, or too large for the format.
    CMF_ERROR_LIMIT = 5,
    /// Memory ran out.
    CMF_ERROR_MEMORY = 6,
    /// The output would replace a file that CMF did not write. See CMF_WriteOptions::Force.
    CMF_ERROR_PROTECTED = 7,
    /// A fault in the library. Please report it.
    CMF_ERROR_INTERNAL = 8,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) struct Failure {
    pub(crate) status: CMF_Status,
    /// Plain or [marked](message::marked) text.
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self { status: CMF_Status::CMF_ERROR_ARGUMENT, message: message.into() }
    }

    pub(crate) fn null(name: &str) -> Self {
        Self::argument(format!("{name} is NULL"))
    }

    /// The same, as a failure in `what`.
    pub(crate) fn within(self, what: impl Display) -> Self {
        Self { message: format!("{what}: {}", self.message), ..self }
    }
}

impl From<cmf::Error> for Failure {
    fn from(error: cmf::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Io(_) => CMF_Status::CMF_ERROR_IO,
            ErrorKind::Unsupported => CMF_Status::CMF_ERROR_UNSUPPORTED,
            ErrorKind::Options => CMF_Status::CMF_ERROR_ARGUMENT,
            ErrorKind::Limit => CMF_Status::CMF_ERROR_LIMIT,
            ErrorKind::OutOfMemory => CMF_Status::CMF_ERROR_MEMORY,
            ErrorKind::Protected => CMF_Status::CMF_ERROR_PROTECTED,
            _ => CMF_Status::CMF_ERROR_INVALID,
        };
        Self { status, message: message::marked(&error) }
    }
}

static THREADS: AtomicU32 = AtomicU32::new(0);

/// Runs the body of a call, so that neither a failure nor a panic goes further.
pub(crate) fn call(body: impl FnOnce() -> Result<()>) -> CMF_Status {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        // The library has its own copies of Rust's runtime and meshoptimizer, so the host's stay as they are.
        panic::set_hook(Box::new(|_| {}));
        crate::allocator::serve_meshoptimizer();
    });
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let message = format!("internal error: {}", cause.unwrap_or_default());
        Err(Failure { status: CMF_Status::CMF_ERROR_INTERNAL, message })
    });
    let Err(Failure { status, message }) = outcome else { return CMF_Status::CMF_OK };
    message::keep(&message);
    status
}

/// [`call`] for one that returns a value in place of a status, and `failed` if it has none.
pub(crate) fn answer<T>(failed: T, body: impl FnOnce() -> Result<T>) -> T {
    let mut answer = failed;
    call(|| body().map(|found| answer = found));
    answer
}

/// What `make` gives for each item, up to the first failure.
pub(crate) fn each<T, U>(items: impl IntoIterator<Item = T>, mut make: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    let items = items.into_iter();
    let mut all = memory::with_capacity(items.size_hint().0)?;
    for item in items {
        memory::push(&mut all, make(item)?)?;
    }
    Ok(all)
}

/// The most threads for a call whose options ask for `requested`.
pub(crate) fn threads(requested: u32) -> usize {
    (if requested == 0 { THREADS.load(Ordering::Relaxed) } else { requested }) as usize
}

/// The version of the library, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetVersion() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sets the most threads that a call uses, for the whole process, unless the call's options say
/// otherwise. The default is 0: one a core. It never changes a result.
///
/// With 1, no thread is started, with one exception: to give the same bytes as it does on many
/// threads, zstd compresses more than 1 MiB on a thread of its own, which the caller feeds.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_SetThreads(Threads: u32) {
    THREADS.store(Threads, Ordering::Relaxed);
}
