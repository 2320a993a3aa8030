//! A text file as chunks of whole lines.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::memory;

/// A chunk and what is parsed from it fit a core's own cache.
pub(crate) const CHUNK_BYTES: usize = 1 << 18;

/// How far back a line end looks for a backslash that continues the line.
const LOOK_BACK: usize = 32;

/// An input's text, in UTF-8 or any encoding that agrees with ASCII.
pub(crate) struct Text<'a> {
    original: &'a Input<'a>,
    transcoded: Option<Input<'static>>,
    /// The offset of the first byte after a byte order mark.
    pub(crate) start: u64,
}

impl<'a> Text<'a> {
    pub(crate) fn new(original: &'a Input) -> Result<Self> {
        Ok(match Encoding::for_bom(&original.head(3)?) {
            Some((encoding, _)) if encoding != UTF_8 => {
                let bytes = original.whole()?;
                memory::ensure_room(2 * bytes.len())?;
                let text = encoding.decode(&bytes).0.into_owned();
                Self { original, transcoded: Some(Input::Memory(text.into_bytes().into())), start: 0 }
            }
            mark => Self { original, transcoded: None, start: mark.map_or(0, |(_, len)| len as u64) },
        })
    }

    /// The bytes that all offsets count into.
    pub(crate) fn input(&self) -> &Input<'a> {
        self.transcoded.as_ref().unwrap_or(self.original)
    }

    /// Cuts the text from `from` on, which is the start of a line, into spans of `size` bytes.
    pub(crate) fn spans(&self, from: u64, size: usize) -> impl ExactSizeIterator<Item = Span> + Send + use<> {
        let size = size as u64;
        (0..self.input().len().saturating_sub(from).div_ceil(size) as usize)
            .map(move |index| Span { from, starts: from + index as u64 * size..from + (index as u64 + 1) * size })
    }

    /// The lines that start in a span, whole, and the offset of the first.
    pub(crate) fn lines<'s>(&'s self, span: &Span, scratch: &'s mut Vec<u8>) -> Result<(u64, &'s [u8])> {
        let input = self.input();
        let base = span.starts.start.saturating_sub(LOOK_BACK as u64).max(span.from);
        let [first, last] = [span.starts.start, span.starts.end].map(|offset| (offset - base) as usize);
        let mut slack = 1024;
        let (lines, wanted) = loop {
            let wanted = base..span.starts.end + slack;
            let bytes = input.piece(wanted.clone(), scratch)?;
            let start = if first == 0 { Some(0) } else { line_start(&bytes[..bytes.len().min(last - 1)], first) };
            let Some(start) = start else { return Ok((base, &[])) };
            match line_start(bytes, last).or((wanted.end >= input.len()).then_some(bytes.len())) {
                Some(end) => break (start..end, wanted),
                None => slack *= 4,
            }
        };
        let bytes = match input {
            Input::Memory(bytes) => &bytes[wanted.start as usize..],
            Input::File { .. } => &scratch[..],
        };
        Ok((base + lines.start as u64, &bytes[lines]))
    }

    /// Turns the byte offset of an error into a line number.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Some(Place::Byte(offset)) = error.place() else { return error };
        let (mut line, mut scratch) = (1, Vec::new());
        for start in (0..offset).step_by(CHUNK_BYTES) {
            let len = CHUNK_BYTES.min((offset - start) as usize);
            // Two bytes more, to see the end of CR LF, and of the CR CR LF that a second pass
            // through Windows' text mode makes of it.
            let Ok(bytes) = self.input().piece(start..start + len as u64 + 2, &mut scratch) else { return error };
            let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..len.min(bytes.len())]);
            line += ends.filter(|&at| !bytes[at..].starts_with(b"\r\n") && !bytes[at..].starts_with(b"\r\r\n")).count()
                as u64;
        }
        error.at(Place::Line(line))
    }
}

/// A share of a text: the lines that start within some range of it.
#[derive(Clone, Default)]
pub(crate) struct Span {
    from: u64,
    starts: Range<u64>,
}

/// The first offset from `at` on where a chunk may begin: after a line end that no backslash
/// continues. Both neighbours of a cut ask this of the same bytes, so they agree.
fn line_start(bytes: &[u8], at: usize) -> Option<usize> {
    let after_ends = memchr::memchr2_iter(b'\n', b'\r', bytes.get(at - 1..)?).map(|offset| at + offset);
    after_ends.into_iter().find(|&start| {
        let before = &bytes[start.saturating_sub(LOOK_BACK)..start];
        before.iter().rfind(|&&byte| byte > b' ').is_some_and(|&byte| byte != b'\\')
    })
}
