//! Dependency files, in the syntax that Make, Ninja and CMake share.

use std::fs;
use std::path::{Path, PathBuf};

use cmf::Format;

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

/// Fails if `path` is a file that no run of `cmf` wrote. Ninja and CMake allow no comment that could
/// mark it, so only its rules tell.
pub fn ensure_ours(path: &Path, output: &Path) -> Result {
    if !path.is_file() || is_ours(&fs::read(path).map_err(|error| Failure::in_file(path, error))?, output) {
        return Ok(());
    }
    Err(Failure::in_file(path, "not replaced, because CMF did not write it; choose another name, or use --force"))
}

/// Whether `text` is just what [`rule`] gives for the models that it names.
fn is_ours(text: &[u8], output: &Path) -> bool {
    let text = String::from_utf8_lossy(text);
    let output = PathBuf::from(&*output.to_string_lossy());
    let mut rest = &text[..];
    while let Some(line) = rest.lines().next() {
        let (target, sources) = line.split_once(": ").or(line.strip_suffix(':').zip(Some(""))).unwrap_or_default();
        // Escaped spaces step aside while the names are split.
        let sources = Vec::from_iter(sources.replace("\\ ", "\0").split_terminator(' ').map(unescaped));
        let target = unescaped(target);
        let is_model = target == output || Format::of_path(&target).is_some_and(Format::is_writable);
        // A piped model has no input to name.
        let readings = [(None, &sources[..])]
            .into_iter()
            .chain(sources.split_first().map(|(input, sides)| (Some(&**input), sides)));
        let mut rules = readings.filter_map(|(input, side_files)| rule(&target, input, side_files).ok());
        match rules.find(|rule| rest.as_bytes().starts_with(rule)).filter(|_| is_model) {
            Some(rule) => rest = &rest[rule.len()..],
            None => return false,
        }
    }
    true
}

fn unescaped(name: &str) -> PathBuf {
    name.replace('\0', " ").replace('\\', "").replace("$$", "$").into()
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
