//! The text that records point into. A zero ends each piece, and offset 0 is the empty one.

use std::borrow::Cow;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::v2::records::malformed;

pub(super) const TAG: [u8; 4] = *b"TEXT";

/// Only a text of at most so many bytes may be shared, so a small file cannot hold a great many long ones.
const MOST_SHARED: usize = 64;

#[derive(Debug)]
pub(super) struct Text<'a>(Cow<'a, str>);

impl<'a> Text<'a> {
    pub(super) fn new(bytes: Cow<'a, [u8]>) -> Result<Self> {
        let text = match bytes {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::from),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::from),
        };
        let text = text.filter(|text| text.starts_with('\0') && text.ends_with('\0'));
        text.map(Self).ok_or_else(|| malformed(TAG, "is missing or not UTF-8"))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    #[inline]
    pub(super) fn has(&self, offset: u32) -> bool {
        (offset as usize) < self.0.len() && self.0.is_char_boundary(offset as usize)
    }

    /// A zero follows it. The offset must be one that it [has](Self::has).
    pub(super) fn at(&self, offset: u32) -> &str {
        self.0[offset as usize..].split('\0').next().unwrap_or_default()
    }

    /// The same as comparing `at`, in no more time than `name` is long.
    #[inline]
    pub(super) fn is(&self, offset: u32, name: &str) -> bool {
        self.bytes()[offset as usize..].strip_prefix(name.as_bytes()).is_some_and(|rest| rest.first() == Some(&0))
            && !name.contains('\0')
    }

    /// Fails unless each of these is a text, and the long ones together are no longer than the whole.
    pub(super) fn check(&self, offsets: impl IntoIterator<Item = u32>) -> Result<()> {
        let spend = |left: usize, offset| {
            let len = self.has(offset).then(|| self.at(offset).len())?;
            left.checked_sub(if len > MOST_SHARED { len } else { 0 })
        };
        let left = offsets.into_iter().try_fold(self.0.len(), spend);
        left.map(drop).ok_or_else(|| malformed(TAG, "lacks a name, or shares a long one"))
    }
}

pub(super) struct TextWriter {
    bytes: Vec<u8>,
    /// Offsets of short texts by their hash, so that one which comes often is stored once.
    recent: Vec<u32>,
}

impl TextWriter {
    pub(super) fn new() -> Self {
        Self { bytes: vec![0], recent: vec![0; 1 << 10] }
    }

    pub(super) fn add(&mut self, text: &str) -> Result<u32> {
        if text.contains('\0') {
            return self.add(&text.replace('\0', "\u{fffd}"));
        }
        if text.is_empty() {
            return Ok(0);
        }
        let hash =
            text.bytes().take(MOST_SHARED).fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1));
        let recent = &mut self.recent[hash as usize >> 22];
        let rest = self.bytes[*recent as usize..].strip_prefix(text.as_bytes());
        if text.len() > MOST_SHARED || rest.is_none_or(|rest| rest[0] != 0) {
            *recent = self.bytes.len() as u32;
            memory::extend(&mut self.bytes, text.as_bytes())?;
            memory::push(&mut self.bytes, 0)?;
            u32::try_from(self.bytes.len()).map_err(|_| Error::limit("the names take more than 4 GiB"))?;
        }
        Ok(*recent)
    }

    pub(super) fn finish(self) -> Result<Text<'static>> {
        Text::new(self.bytes.into())
    }
}
