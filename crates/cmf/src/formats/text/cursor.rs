//! Reading words from lines of text.

use crate::base::error::{Error, Place};

/// A place in some whole lines of text. Lines end with CR, LF or both, a `#` starts a comment, and
/// a backslash at the end of a line joins it to the next.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    pub(super) at: usize,
    /// The offset of the text in its file.
    base: u64,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(base: u64, text: &'a [u8]) -> Self {
        Self { text, at: 0, base }
    }

    #[inline(always)]
    pub(crate) fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The offset in the file.
    pub(crate) fn offset(&self) -> u64 {
        self.base + self.at.min(self.text.len()) as u64
    }

    /// The next byte. The text ends as if with a line end.
    #[inline(always)]
    pub(crate) fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    /// The next eight bytes, the first in the lowest bits.
    #[inline(always)]
    pub(crate) fn peek_eight(&self) -> u64 {
        #[cold]
        fn padded(rest: &[u8]) -> u64 {
            u64::from_le_bytes(std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b'\n')))
        }
        match self.text.get(self.at..self.at + 8) {
            Some(bytes) => bytemuck::pod_read_unaligned(bytes),
            None => padded(self.rest()),
        }
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// Steps over `byte` if it is next.
    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Steps over blanks, and says whether the line has more data.
    #[inline(always)]
    pub(crate) fn has_more(&mut self) -> bool {
        self.eat(b' ');
        loop {
            match self.peek() {
                b'$'..=b'[' => return true,
                b'\n' | b'\r' | b'#' => return false,
                ..=b' ' => self.at += 1,
                b'\\' => match continuation(self.rest()) {
                    Some(len) => self.at += len,
                    None => return true,
                },
                _ => return true,
            }
        }
    }

    /// Whether a word or number may end here.
    #[inline(always)]
    pub(crate) fn at_word_end(&self) -> bool {
        let byte = self.peek();
        byte <= b' ' || byte == b'#' || (byte == b'\\' && continuation(self.rest()).is_some())
    }

    /// The line's next word; empty if it has none.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a [u8] {
        self.has_more();
        let rest = self.rest();
        let start = self.at;
        while !self.at_word_end() {
            self.at += 1;
        }
        &rest[..self.at - start]
    }

    /// Moves to the start of the next line.
    #[inline(always)]
    pub(crate) fn next_line(&mut self) {
        if self.eat(b'\n') {
            return;
        }
        if self.peek() != b'\r' {
            self.at += line_len(self.rest());
        }
        if self.eat(b'\r') {
            self.eat(b'\n');
        } else {
            self.at += 1;
        }
    }

    /// The rest of the line as a name, which may hold blanks. So that `Material #25` stays whole,
    /// a comment here needs a blank before its `#` and no digit after it.
    pub(crate) fn name(&mut self) -> Vec<u8> {
        let mut name = Vec::new();
        loop {
            let rest = self.rest();
            let line = &rest[..line_len(rest)];
            let comment = (1..line.len()).find(|&at| starts_comment(line, at));
            let data = trimmed(&line[..comment.unwrap_or(line.len())]);
            self.at += line.len();
            let Some(continued) = data.strip_suffix(b"\\").filter(|_| comment.is_none()) else {
                name.extend_from_slice(data);
                return trimmed(&name).to_vec();
            };
            name.extend_from_slice(trimmed(continued));
            name.push(b' ');
            self.next_line();
        }
    }

    /// An error at this place.
    #[cold]
    pub(crate) fn error(self, cause: impl Into<String>) -> Error {
        Error::invalid(cause.into()).at(Place::Byte(self.offset()))
    }

    /// The error that the next word is not `what`.
    #[cold]
    pub(crate) fn expected(mut self, what: &str) -> Error {
        let word = self.word();
        self.error(match String::from_utf8_lossy(&word[..word.len().min(40)]) {
            found if found.is_empty() => format!("expected {what}, but the line ends"),
            found => format!("expected {what}, but found \"{found}\""),
        })
    }
}

/// Whether a comment starts at `at` in a line that holds a name.
pub(crate) fn starts_comment(line: &[u8], at: usize) -> bool {
    line[at] == b'#' && line[at - 1] <= b' ' && !line.get(at + 1).is_some_and(u8::is_ascii_digit)
}

fn line_len(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn trimmed(text: &[u8]) -> &[u8] {
    let end = text.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    &text[text[..end].iter().position(|&byte| byte > b' ').unwrap_or(0)..end]
}

/// The length of the backslash at the start of `text` with its line end, if nothing else follows it.
#[cold]
fn continuation(text: &[u8]) -> Option<usize> {
    let end = 1 + text[1..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    match text[end..] {
        [b'\r', b'\r', b'\n', ..] => Some(end + 3),
        [b'\r', b'\n', ..] => Some(end + 2),
        [b'\r' | b'\n', ..] => Some(end + 1),
        [] => Some(end),
        _ => None,
    }
}
