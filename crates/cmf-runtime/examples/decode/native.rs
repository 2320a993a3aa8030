//! Decodes the file on standard input to standard output.

mod buffers;

use std::io::{self, Read, Write};

fn main() -> cmf_runtime::Result<()> {
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    Ok(io::stdout().write_all(&buffers::decoded(&file)?)?)
}
