//! How a command ends.

use std::path::Path;
use std::process::ExitCode;
use std::{fmt, io};

use cmf::setting::{MAX_DECOMPRESSED, MAX_INSTANCES, MAX_NESTING, MAX_PIXELS, MAX_TRIANGLES};

use crate::messages;

const LIMITS: [cmf::Setting; 5] = [MAX_TRIANGLES, MAX_DECOMPRESSED, MAX_NESTING, MAX_INSTANCES, MAX_PIXELS];

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub enum Failure {
    /// The flags are wrong, whatever the files hold.
    Usage(String),
    /// The work went wrong.
    Error(String),
    /// Some of many files failed, and the user has been told.
    Reported,
    /// Whoever reads our output has had enough.
    ClosedPipe,
}

impl Failure {
    pub fn usage(cause: impl fmt::Display) -> Self {
        Self::Usage(cause.to_string())
    }

    pub fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Error(format!("{}: {cause}", path.display()))
    }

    pub fn report(&self) {
        if let Self::Usage(cause) | Self::Error(cause) = self {
            messages::error(cause);
        }
    }
}

impl From<cmf::Error> for Failure {
    fn from(error: cmf::Error) -> Self {
        match (error.kind(), error.settings().find(|setting| LIMITS.contains(setting))) {
            (cmf::ErrorKind::Io(io::ErrorKind::BrokenPipe), _) => Self::ClosedPipe,
            (_, Some(flag)) => Self::Error(format!("{error}; if you trust the file, raise that with {flag}")),
            _ => Self::Error(error.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        cmf::Error::from(error).into()
    }
}

/// Fails with the text of the first rule that is broken.
pub fn forbid<const N: usize>(rules: [(bool, &str); N]) -> Result {
    rules.into_iter().find(|(broken, _)| *broken).map_or(Ok(()), |(_, rule)| Err(Failure::usage(rule)))
}

/// The end of a command that has reported `failures` bad files.
pub fn unless_any(failures: usize) -> Result {
    if failures == 0 { Ok(()) } else { Err(Failure::Reported) }
}

pub fn exit_code(result: Result) -> ExitCode {
    match result.inspect_err(Failure::report) {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(Failure::Error(_) | Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Usage(_)) => ExitCode::from(2),
    }
}
