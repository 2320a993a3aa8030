//! Names and paths as a line of an OBJ or MTL can hold them.

use std::fmt::Write as _;

use foldhash::HashSet;

use crate::base::text::printable;
use crate::formats::text::starts_comment;
use crate::mesh::Material;

/// Faces find their material by name, so no two may share one, and none may be empty.
pub(super) fn unique_names(materials: &[Material]) -> Vec<String> {
    let mut taken = HashSet::from_iter([String::new(), "(null)".to_owned()]);
    let unique = |(number, material): (usize, &Material)| {
        let mut name = as_name(&material.name);
        while !taken.insert(name.clone()) {
            let _ = write!(name, "_{number}");
        }
        name
    };
    materials.iter().enumerate().map(unique).collect()
}

pub(super) fn as_name(name: &str) -> String {
    String::from_utf8_lossy(&harmless(printable(name.trim()).as_bytes())).into_owned()
}

/// `name` with `_` for whatever would end its line, continue it or start a comment.
pub(super) fn harmless(name: &[u8]) -> Vec<u8> {
    let line = [b" ", name].concat();
    let is_harmful = |at: usize| line[at] < b' ' || starts_comment(&line, at) || line[at..] == *b"\\";
    (1..line.len()).map(|at| if is_harmful(at) { b'_' } else { line[at] }).collect()
}
