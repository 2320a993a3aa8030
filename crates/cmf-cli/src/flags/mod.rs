//! The flags. Parsing, `--help`, the man pages and the completions all come from these definitions.

mod bob;
mod cmf;
mod preview;
mod reading;
mod writing;

use std::ffi::OsString;

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use preview::Preview;
pub use reading::{Clips, Geometry, Reading, Running};
pub use writing::Writing;

pub use self::bob::Bob;
pub use self::cmf::{Cmf, Convert, Info, Models, Subcommand};

/// The flags, unless it prints help or an error and exits.
pub fn parse<T: Parser>(arguments: &[OsString]) -> T {
    T::try_parse_from(arguments).unwrap_or_else(|error| {
        // Clap's errors quote the arguments, and a file's name could steer the terminal.
        let safe = arguments.iter().map(|argument| ::cmf::printable(&argument.to_string_lossy()).into_owned());
        T::try_parse_from(safe).err().unwrap_or(error).exit()
    })
}

/// A parser for one of the library's enums, given each value's word.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (words, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    PossibleValuesParser::new(words.clone()).map(move |given| {
        values[words.iter().position(|word| word.eq_ignore_ascii_case(&given)).expect("clap has checked it")]
    })
}

fn formats(test: fn(::cmf::Format) -> bool) -> impl TypedValueParser<Value = ::cmf::Format> {
    one_of(
        ::cmf::Format::ALL.into_iter().filter(move |&format| test(format)).map(|format| (format.extension(), format)),
    )
}
