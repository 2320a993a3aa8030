//! What an output may replace. Anything else needs `force`.

use std::path::Path;

use cmf_runtime::message;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::input::Input;
use crate::formats::{self, Context};
use crate::options::setting::FORCE;
use crate::options::{Format, Loss};

/// Fails if `path` is a file with something in it that this library did not write. Files with the
/// extension of one of our own formats pass, since nobody makes those by hand.
pub(crate) fn ensure_ours(path: &Path, written: Option<Format>) -> Result<()> {
    let is_ours = || {
        // A link may bear any name, and it is written through.
        let named = if path.is_symlink() { Format::of_path(path.canonicalize()?) } else { Format::of_path(path) };
        if named.is_some_and(Format::is_our_own) {
            return Ok(true);
        }
        let input = Input::open(path)?;
        Ok(input.len() == 0 || formats::is_signed(&input)? || (named.is_none() && is_our_model(&input, written)))
    };
    if path.is_file() && !is_ours().map_err(|error: Error| error.in_file(path))? {
        let cause = "not replaced, because CMF did not write it; choose another name";
        return Err(refusal(cause.into()).in_file(path));
    }
    Ok(())
}

/// BOB's formats have no magic, so only reading them tells.
fn is_our_model(input: &Input, written: Option<Format>) -> bool {
    match formats::detect(input, written) {
        Ok((Format::Cmf, _)) => true,
        Ok((format, _)) if format.is_our_own() => {
            // Any text of the right length reads as an `.ibo`, but no text has a zero byte.
            let is_binary = input.head(1 << 16).is_ok_and(|head| head.contains(&0));
            is_binary && formats::read(format, None, input, &mut Context::default()).is_ok()
        }
        _ => false,
    }
}

/// Fails if a file that is to replace its own source would lose any of these.
pub(super) fn ensure_nothing_lost(losses: impl Iterator<Item = Loss>) -> Result<()> {
    let losses = Vec::from_iter(losses.map(Loss::words)).join(", ");
    if losses.is_empty() {
        return Ok(());
    }
    Err(refusal(format!("not replaced, because it would lose its {losses}; choose another output")))
}

fn refusal(cause: String) -> Error {
    Error::new(ErrorKind::Protected, cause).advising(message![", or use ", FORCE])
}
