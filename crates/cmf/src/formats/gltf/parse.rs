//! From text to the JSON's objects, and saying where that fails.

use serde::de::DeserializeOwned;

use super::json::{Asset, Header, Later, Root, named};
use super::lists;
use super::tokens::{tokens, unquoted};
use crate::base::error::{Error, Place, Result};
use crate::base::memory;
use crate::formats::text::escaped;

pub(super) fn root(bytes: &[u8]) -> Result<Root> {
    ensure_room(bytes)?;
    let text = str::from_utf8(bytes).map_or_else(|_| escaped(bytes), Into::into);
    // Some writers pad with zeros, and some editors end a file with Ctrl-Z.
    let text = text.trim_end_matches(|c| c <= ' ');
    let damaged = |error: serde_json::Error| {
        let line = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>();
        let item = item_at(text, line + error.column()).map(|item| format!(", in {item}")).unwrap_or_default();
        let cause = format!("not valid glTF: {} at column {}{item}", cause(&error), error.column());
        Error::invalid(cause).at(Place::Line(error.line() as u64))
    };
    match lists::root(text).map_or_else(|| serde_json::from_str(text), Ok) {
        Ok(root) => check_version(root.asset.as_ref()).map(|()| root),
        Err(error) => {
            // Version 1 has another schema.
            check_version(serde_json::from_str::<Header>(text).map_err(damaged)?.asset.as_ref())?;
            Err(damaged(error))
        }
    }
}

impl<T: DeserializeOwned> Later<T> {
    pub(super) fn parse(&self) -> Result<T> {
        ensure_room(self.text().as_bytes())?;
        serde_json::from_str(self.text()).map_err(|error| Error::invalid(format!("not valid glTF: {}", cause(&error))))
    }
}

/// The parser aborts if memory runs out.
fn ensure_room(json: &[u8]) -> Result<()> {
    memory::ensure_room(2 * json.len() + 512 * memchr::memchr_iter(b'{', json).count())
}

fn check_version(asset: Option<&Asset>) -> Result<()> {
    match asset.map(|asset| asset.version.to_string()) {
        Some(version) if version.trim_matches('"').split('.').next() == Some("2") => Ok(()),
        Some(version) => Err(Error::unsupported(format!("glTF version {version} is not supported, only 2"))),
        None => Err(Error::invalid("not a glTF 2 file: the JSON has no \"asset\"")),
    }
}

/// Without its place.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "")
}

/// The node, mesh or the like in whose text `offset` lies. A column says little of JSON that is all one line.
fn item_at(text: &str, offset: usize) -> Option<String> {
    const KINDS: [(&str, &str); 6] = [
        ("nodes", "node"),
        ("meshes", "mesh"),
        ("skins", "skin"),
        ("animations", "clip"),
        ("materials", "material"),
        ("accessors", "accessor"),
    ];
    let (mut depth, mut list, mut count, mut name) = (0, "", 0usize, None);
    for token in tokens(text) {
        match (depth, token.key) {
            (1, Some(key)) => (list, count) = (key, 0),
            (2, _) => (count, name) = (count + 1, None),
            (3, Some("\"name\"")) => name = Some(unquoted(token.text)),
            _ => {}
        }
        depth += isize::from(token.opens()) - isize::from(token.closes());
        if token.end >= offset && depth <= 2 {
            let (_, kind) = KINDS.iter().find(|(key, _)| *key == unquoted(list) && depth == 2)?;
            return Some(named(kind, count.checked_sub(1)?, name.as_deref()));
        }
    }
    None
}
