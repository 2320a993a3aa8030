//! The library's one error type.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::message::{Message, Setting};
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
    cause: Message,
    /// A last clause, which only a front end that has its settings shows.
    advice: Message,
    /// The setting that would cure it, if the text does not name that.
    cure: Option<Setting>,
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

    /// The options that are at fault, or that would cure it.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0.cause.settings().chain(self.0.advice.settings()).chain(self.0.cure)
    }

    /// The line that it displays, for a program that has its own names for the options. Where `name`
    /// gives none, advice to use that option is left out, and elsewhere its flag stands.
    pub fn worded(&self, name: impl Fn(Setting) -> Option<String>) -> String {
        let path = self.path().map(|path| format!("{}: ", printable(&path.to_string_lossy())));
        let place = self.place().map(|place| match place {
            Place::Line(line) => format!("line {line}: "),
            Place::Byte(offset) => format!("byte {offset}: "),
        });
        let can_follow = self.0.advice.settings().all(|setting| name(setting).is_some());
        let advice = can_follow.then(|| self.0.advice.worded(&name));
        String::from_iter([path, place, Some(self.0.cause.worded(&name)), advice].into_iter().flatten())
    }
}

/// For this crate and the converter.
#[doc(hidden)]
impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Into<Message>) -> Self {
        Self(Box::new(Details {
            kind,
            path: None,
            place: None,
            cause: cause.into(),
            advice: Message::default(),
            cure: None,
        }))
    }

    pub fn invalid(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub fn unsupported(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    /// For a sound file that has `what`, which this release does not know.
    pub fn from_a_later_release(what: impl fmt::Display) -> Self {
        Self::unsupported(format!("{what} needs a later release"))
    }

    pub fn options(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Options, cause)
    }

    pub fn limit(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub fn out_of_memory() -> Self {
        Self::new(ErrorKind::OutOfMemory, "out of memory")
    }

    /// The same error, as one in `what`: a piece of a file that has no lines.
    pub fn within(&self, what: impl fmt::Display) -> Self {
        self.after(&format!("{what}: "))
    }

    /// The same, with `words` right before its cause.
    pub fn after(&self, words: &str) -> Self {
        let cause = Message::from(words.to_owned()).then(self.0.cause.clone());
        Self(Box::new(Details { path: None, place: None, cause, advice: self.0.advice.clone(), ..*self.0 }))
    }

    pub fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// `advice` starts with its own punctuation.
    pub fn advising(mut self, advice: Message) -> Self {
        self.0.advice = advice;
        self
    }

    pub fn cured_by(mut self, setting: Setting) -> Self {
        self.0.cure = Some(setting);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|setting| Some(setting.to_string())))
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
