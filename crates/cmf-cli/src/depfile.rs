//! Dependency files, in the syntax that Make, Ninja and CMake share.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

/// The rule that `output` depends on `input` and its side files.
pub fn rule(output: &Path, input: Option<&Path>, side_files: &[PathBuf]) -> Result<Vec<u8>> {
    let mut rule = escaped(output)?;
    rule.push(b':');
    for file in input.into_iter().chain(side_files.iter().map(PathBuf::as_path)) {
        rule.push(b' ');
        rule.extend(escaped(file)?);
    }
    rule.push(b'\n');
    // With an empty rule, a side file that is deleted makes Make convert again instead of stopping.
    // A name such as `.IGNORE` gets none, because Make would take that rule for an order.
    for file in side_files.iter().filter(|file| file.extension().is_some()) {
        rule.extend(escaped(file)?);
        rule.extend(b":\n");
    }
    Ok(rule)
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let name = path.as_os_str().as_encoded_bytes();
    let mut text = Vec::new();
    for &byte in name {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) => text.push(byte),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            b'$' => text.extend(b"$$"),
            // Make would start a recipe, a variable or a new rule, and Ninja knows no escape for these.
            b';' | b'=' | b'|' | b'\\' | ..b' ' => {
                let cause = format!("a dependency file cannot hold a name with {:?}; rename it", char::from(byte));
                return Err(Failure::in_file(path, cause));
            }
            _ => text.push(byte),
        }
    }
    Ok(text)
}
