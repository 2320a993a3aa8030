//! What the text formats share: cutting a file into chunks of whole lines for the threads, and
//! reading words and numbers from them.

mod cursor;
mod lines;
mod names;
mod number;
#[cfg(feature = "obj")]
mod window;

pub(super) use cursor::{Cursor, starts_comment};
pub(super) use lines::{CHUNK_BYTES, Span, Text};
pub(super) use names::{escaped, image_path};
#[cfg(feature = "obj")]
pub(super) use window::{Digits, FixedPoint, Window, find_line_starts};
