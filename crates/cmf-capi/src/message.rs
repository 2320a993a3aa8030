//! The message of a thread's last failure, kept so that a caller can word it later.
//!
//! A thread cannot keep a [`cmf::Error`], or even a `String`: a destructor in a thread-local would
//! keep a host from unloading the library. So it keeps text in an array, with the options marked.

use std::cell::Cell;
use std::ffi::c_char;

/// Stands on both sides of an option's flag. An error's own text has no control characters.
const OPTION: char = '\x1f';
/// Stands before the last clause, if that advises the use of options.
const ADVICE: char = '\x1e';

type Line = Cell<[c_char; 1024]>;

thread_local! {
    static MARKED: Line = const { Cell::new([0; _]) };
    // What callers have been given.
    static PLAIN: Line = const { Cell::new([0; _]) };
    static WORDED: Line = const { Cell::new([0; _]) };
}

/// The line that `error` displays, with the marks in it.
pub(crate) fn marked(error: &cmf::Error) -> String {
    let mut line = error.worded(|setting| Some(format!("{OPTION}{setting}{OPTION}")));
    let before_advice = error.worded(|_| None).chars().count();
    if let Some((start, _)) = line.match_indices(|c| c != OPTION).nth(before_advice) {
        line.insert(start, ADVICE);
    }
    line
}

/// Makes a line, which may be [`marked`], the thread's last.
pub(crate) fn keep(line: &str) {
    MARKED.set(c_text(line));
    PLAIN.set(c_text(&line.replace([OPTION, ADVICE], "")));
}

/// The thread's last line, with flags for the options.
pub(crate) fn last() -> *const c_char {
    PLAIN.with(Cell::as_ptr).cast()
}

/// The thread's last line as [`cmf::Error::worded`] would give it. `name` takes a flag.
pub(crate) fn last_worded<'a>(name: impl Fn(&str) -> Option<&'a str>) -> *const c_char {
    let bytes = MARKED.get();
    let line = String::from_utf8_lossy(bytemuck::cast_slice(&bytes));
    let line = line.trim_end_matches('\0');
    let (cause, advice) = line.split_once(ADVICE).unwrap_or((line, ""));
    let can_follow = pieces(advice).all(|(piece, is_flag)| !is_flag || name(piece).is_some());
    let kept = pieces(cause).chain(pieces(advice).filter(|_| can_follow));
    let worded = kept.map(|(piece, is_flag)| if is_flag { name(piece).unwrap_or(piece) } else { piece });
    WORDED.set(c_text(&String::from_iter(worded)));
    WORDED.with(Cell::as_ptr).cast()
}

/// Text and flags in turn, with whether each is a flag. A line that was cut may begin within one.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let marks = text.matches(OPTION).count();
    text.split(OPTION).enumerate().map(move |(number, piece)| (piece, (marks - number) % 2 == 1))
}

/// `text` with a terminator. Of one that is too long the end stays, where a message has its cause.
pub(crate) fn c_text<const N: usize>(text: &str) -> [c_char; N] {
    let kept = &text[text.ceil_char_boundary(text.len().saturating_sub(N - 1))..];
    let mut array = [0; N];
    array[..kept.len()].copy_from_slice(bytemuck::cast_slice(kept.as_bytes()));
    array
}
