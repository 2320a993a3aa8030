//! Lists as the report for people has them.

use crate::words::number;

/// More would bury the rest. `--json` lists them all.
pub(super) const MOST_LISTED: usize = 20;

pub(super) fn listed(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    lines.take(MOST_LISTED).chain(and_more(more)).collect()
}

pub(super) fn and_more(more: usize) -> Option<String> {
    (more > 0).then(|| format!("and {} more, which --json lists", number(more)))
}

pub(super) fn named(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}
