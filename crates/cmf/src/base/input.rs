//! The bytes of an input, in memory or in a file.
//!
//! Files are read, never mapped: pieces that fit the cache cost about the same, and a file that
//! shrinks meanwhile gives an error instead of killing the process.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use super::error::{Error, ErrorKind, Result};
use super::{memory, parallel};

/// A file up to this size is read in one call, when it is opened.
const SMALL: u64 = 1 << 18;

pub(crate) enum Input<'a> {
    Memory(Cow<'a, [u8]>),
    File { file: File, len: u64 },
}

impl Input<'_> {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() > SMALL {
            return Ok(Self::File { file, len: metadata.len() });
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        if metadata.is_file() && (bytes.len() as u64) < metadata.len() {
            return Err(shrank());
        }
        Ok(Self::Memory(bytes.into()))
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
        }
    }

    /// The bytes in `range`, or as many of them as the input has. A file's go through `scratch`.
    pub(crate) fn piece<'s>(&'s self, range: Range<u64>, scratch: &'s mut Vec<u8>) -> Result<&'s [u8]> {
        let (start, end) = (range.start.min(self.len()), range.end.min(self.len()));
        if let Self::Memory(bytes) = self {
            return Ok(&bytes[start as usize..end as usize]);
        }
        let len = usize::try_from(end - start).map_err(|_| Error::out_of_memory())?;
        if scratch.len() < len {
            *scratch = memory::zeroed(len)?;
        }
        self.read_at(start, &mut scratch[..len])?;
        Ok(&scratch[..len])
    }

    /// The first `len` bytes, or all of a shorter input.
    pub(crate) fn head(&self, len: usize) -> Result<Vec<u8>> {
        memory::copied(self.piece(0..len as u64, &mut Vec::new())?)
    }

    /// Everything at once. Prefer pieces where the format allows: they cost no memory.
    pub(crate) fn whole(&self) -> Result<Cow<'_, [u8]>> {
        if let Self::Memory(bytes) = self {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut bytes = memory::zeroed(usize::try_from(self.len()).map_err(|_| Error::out_of_memory())?)?;
        self.read_at(0, &mut bytes)?;
        Ok(bytes.into())
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        match self {
            Self::Memory(bytes) => Ok(bytes.into_owned()),
            Self::File { .. } => Ok(self.whole()?.into_owned()),
        }
    }

    /// Fills `target` from `offset` on, with all cores if it is large.
    pub(crate) fn read_at(&self, offset: u64, target: &mut [u8]) -> Result<()> {
        const PIECE: usize = 4 << 20;
        if offset.saturating_add(target.len() as u64) > self.len() {
            return Err(Error::invalid(format!("the file is cut short: it ends after {} bytes", self.len())));
        }
        parallel::for_each(target.chunks_mut(PIECE).enumerate(), |(index, piece)| {
            let start = offset + (index * PIECE) as u64;
            match self {
                Self::Memory(bytes) => piece.copy_from_slice(&bytes[start as usize..][..piece.len()]),
                Self::File { file, .. } => read_file_at(file, start, piece)?,
            }
            Ok(())
        })
    }

    /// A stream of the bytes from `offset` on. Its I/O errors convert back to the [`Error`] inside.
    pub(crate) fn reader(&self, offset: u64) -> Reader<'_> {
        Reader { input: self, offset }
    }
}

pub(crate) struct Reader<'a> {
    input: &'a Input<'a>,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let len = self.input.len().saturating_sub(self.offset).min(target.len() as u64);
        self.input.read_at(self.offset, &mut target[..len as usize]).map_err(io::Error::other)?;
        self.offset += len;
        Ok(len as usize)
    }
}

fn read_file_at(file: &File, mut offset: u64, mut target: &mut [u8]) -> Result<()> {
    while !target.is_empty() {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, target, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, target, offset);
        match read {
            Ok(0) => return Err(shrank()),
            Ok(len) => (offset, target) = (offset + len as u64, &mut target[len..]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn shrank() -> Error {
    Error::new(ErrorKind::Io(io::ErrorKind::UnexpectedEof), "the file shrank while it was being read")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_while_open_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(2 * SMALL).unwrap();
        let input = Input::open(file.path()).unwrap();
        file.as_file().set_len(SMALL).unwrap();
        assert_eq!(input.whole().unwrap_err().to_string(), "the file shrank while it was being read");
    }
}
