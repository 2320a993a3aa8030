//! A model named on the command line, where `-` is standard input.

use std::io::{self, Read};
use std::path::Path;

use cmf::Source;

use crate::failure::{Failure, Result};

pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call it.
pub fn name(path: &Path) -> &Path {
    if is_pipe(path) { Path::new("standard input") } else { path }
}

/// Its size, or 0 if that is not known.
pub fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Gives the model to a library call.
pub fn read<R>(path: &Path, call: impl FnOnce(Source) -> cmf::Result<R>) -> Result<R> {
    if !is_pipe(path) {
        return Ok(call(Source::Path(path))?);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| Failure::in_file(name(path), error))?;
    Ok(call(Source::Bytes(&bytes)).map_err(|error| error.in_file(name(path)))?)
}
