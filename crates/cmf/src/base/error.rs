//! The library's one error type.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::text::printable;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not open, read or write a file.
    Io(io::ErrorKind),
    /// The input is damaged, or is not a model.
    Invalid,
    /// The input or output is a format, or uses a feature, that this build lacks.
    Unsupported,
    /// The options are out of range, or do not fit each other or the model.
    Options,
    /// The model is past one of the [`Limits`](crate::Limits), or too large for the format.
    Limit,
    /// Memory ran out.
    OutOfMemory,
    /// The output would replace a file that someone else made.
    Protected,
}

/// Where in a file something is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A line of text, counted from 1.
    Line(u64),
    /// An offset in bytes.
    Byte(u64),
}

/// A failure, with its file, place and cause. It displays as one line that is safe to print.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    path: Option<PathBuf>,
    place: Option<Place>,
    cause: String,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// Where in that file, if it is known.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// Names the file at fault, unless the error names one already.
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.0.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, path: None, place: None, cause: cause.into() }))
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn options(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Options, cause)
    }

    pub(crate) fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn out_of_memory() -> Self {
        Self::new(ErrorKind::OutOfMemory, "out of memory")
    }

    /// The same error, as one in `what`: a piece of a file that has no lines.
    pub(crate) fn within(&self, what: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{what}: {}", self.0.cause))
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", printable(&path.to_string_lossy()))?;
        }
        match self.place() {
            Some(Place::Line(line)) => write!(f, "line {line}: ")?,
            Some(Place::Byte(offset)) => write!(f, "byte {offset}: ")?,
            None => {}
        }
        f.write_str(&printable(&self.0.cause))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Self::out_of_memory(),
            Err(error) => Self::new(ErrorKind::Io(error.kind()), error.to_string()),
        }
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::out_of_memory()
    }
}
