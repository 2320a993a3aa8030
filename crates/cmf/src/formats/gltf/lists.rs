//! Parsing a file's long lists on all cores.
//!
//! A quick pass over quotes and braces finds their items. It checks little, so whatever is odd is left to
//! the parser to find in the whole text.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use serde::de::DeserializeOwned;

use super::json::Root;
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};

/// The text of so many items stays in the cache, with what is made of it.
const PIECE: usize = 512;

const KEYS: [&str; 4] = ["nodes", "meshes", "accessors", "bufferViews"];

/// The objects in one member of the root.
#[derive(Default)]
struct List {
    /// The member's name.
    key: Range<usize>,
    count: usize,
    /// Where each piece begins.
    starts: Vec<usize>,
    /// Just after the last object.
    end: usize,
}

/// `None` if the text has no long list, or is not sound.
pub(super) fn root(text: &str) -> Option<Root> {
    let mut lists = lists(text.as_bytes()).ok()?;
    lists.retain(|list| list.count > PIECE && KEYS.contains(&&text[list.key.clone()]));
    let (mut rest, mut end) = (Vec::new(), lists.first().map(|_| 0)?);
    for list in &lists {
        memory::extend(&mut rest, &text.as_bytes()[end..list.starts[0]]).ok()?;
        end = list.end;
    }
    memory::extend(&mut rest, &text.as_bytes()[end..]).ok()?;
    let mut root = serde_json::from_slice::<Root>(&rest).ok()?;
    for list in &lists {
        match &text[list.key.clone()] {
            "nodes" => list.parse(text, &mut root.nodes),
            "meshes" => list.parse(text, &mut root.meshes),
            "accessors" => list.parse(text, &mut root.accessors),
            _ => list.parse(text, &mut root.buffer_views),
        }?;
    }
    Some(root)
}

impl List {
    /// `all` has what the list holds besides its objects, which must be nothing.
    fn parse<T: DeserializeOwned + Send>(&self, text: &str, all: &mut Vec<T>) -> Option<()> {
        let lead = text[self.key.end..self.starts[0]].split_ascii_whitespace().flat_map(str::chars);
        (all.is_empty() && lead.eq("\":[".chars())).then_some(())?;
        let unsound = || Error::invalid("the list is not sound");
        let produce = |items: &mut Vec<T>, piece: usize| {
            let (mut at, end) = (self.starts[piece], self.starts.get(piece + 1).copied().unwrap_or(self.end));
            while at < end {
                let mut parser = serde_json::Deserializer::from_str(&text[at..end]).into_iter();
                memory::push(items, parser.next().and_then(Result::ok).ok_or_else(unsound)?)?;
                at += parser.byte_offset();
                if at < self.end {
                    let next = text[at..end].trim_ascii_start().strip_prefix(',').ok_or_else(unsound)?;
                    at = end - next.trim_ascii_start().len();
                }
            }
            Ok(())
        };
        *all = parallel::concat(0..self.starts.len(), self.count, produce).ok()?;
        (all.len() == self.count).then_some(())
    }
}

/// One for each member of the root that has objects.
fn lists(text: &[u8]) -> Result<Vec<List>> {
    let (mut lists, mut list, mut depth) = (Vec::new(), List::default(), 0);
    // All ones while a string is open, and 1 if the next block begins with an escaped byte.
    let (mut in_string, mut escaped) = (0u64, 0u64);
    let (blocks, tail) = text.as_chunks::<64>();
    let last = std::array::from_fn(|at| tail.get(at).copied().unwrap_or(b' '));
    dispatch!(Level::new(), simd => {
        for (block, bytes) in blocks.iter().chain([&last]).enumerate() {
            let vector = u8x64::from_slice(simd, bytes);
            let (mut quotes, mut slashes) = (vector.simd_eq(b'"').to_bitmask(), vector.simd_eq(b'\\').to_bitmask());
            (quotes, slashes, escaped) = (quotes & !escaped, slashes & !escaped, 0);
            while slashes != 0 {
                let slash = slashes & slashes.wrapping_neg();
                (quotes, slashes, escaped) = (quotes & !(slash << 1), slashes & !(slash | slash << 1), slash >> 63);
            }
            // A byte is in a string if an odd number of quotes lead up to it.
            let quoted = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |odd, shift| odd ^ odd << shift) ^ in_string;
            in_string = (quoted.cast_signed() >> 63).cast_unsigned();
            let braces = (vector.simd_eq(b'{').to_bitmask() | vector.simd_eq(b'}').to_bitmask()) & !quoted;
            let mut ahead = u64::MAX;
            // Only the root's own strings matter.
            while let marks @ 1.. = ahead & (braces | if depth == 1 { quotes } else { 0 }) {
                let offset = marks.trailing_zeros() as usize;
                let at = 64 * block + offset;
                ahead = u64::MAX << offset << 1;
                match (bytes[offset], depth) {
                    (b'"', _) if quoted >> offset & 1 == 0 => list.key.end = at,
                    (b'"', _) => {
                        let done = std::mem::replace(&mut list, List { key: at + 1..at + 1, ..List::default() });
                        if done.count > 0 {
                            memory::push(&mut lists, done)?;
                        }
                    }
                    (b'{', 1) => {
                        if list.count.is_multiple_of(PIECE) {
                            memory::push(&mut list.starts, at)?;
                        }
                        (list.count, list.end, depth) = (list.count + 1, at + 1, 2);
                    }
                    (b'{', _) => depth += 1,
                    (_, 2) => (list.end, depth) = (at + 1, 1),
                    _ => depth -= 1i64,
                }
            }
        }
        if list.count > 0 {
            memory::push(&mut lists, list)?;
        }
        Ok(lists)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Its names have quotes, braces and backslashes at every place in a block.
    fn names() -> impl Iterator<Item = String> {
        (0..3 * PIECE).map(|node| format!("{}\"}}{{é{}", "x".repeat(node % 67), "\\".repeat(node % 5)))
    }

    fn text() -> String {
        let nodes = Vec::from_iter(names().map(|name| json!({"name": name, "extras": {"nodes": [{}]}})));
        format!("{:#}", json!({"asset": {}, "meshes": [{}], "nodes": nodes, "scene": 7}))
    }

    #[test]
    fn strings_do_not_mislead_it() {
        let root = root(&text()).unwrap();
        assert!(root.nodes.iter().map(|node| node.name.clone().unwrap()).eq(names()));
        assert_eq!((root.meshes.len(), root.scene.unwrap().0), (1, 7));
    }

    #[test]
    fn it_takes_nothing_that_the_parser_refuses() {
        let text = text();
        let list = lists(text.as_bytes()).unwrap().swap_remove(2);
        for at in [list.starts[0], list.starts[1], list.end] {
            for damage in [",", "[", "]", "{}", "\"", "1,", "}"] {
                let damaged = [&text[..at], damage, &text[at..]].concat();
                assert!(
                    serde_json::from_str::<Root>(&damaged).is_err() && root(&damaged).is_none(),
                    "{damage} at {at}"
                );
            }
        }
    }
}
