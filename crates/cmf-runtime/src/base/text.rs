//! Users' text on its way out.

use std::borrow::Cow;

/// The text with its control characters spelled out, so that it stays on one line and cannot steer
/// a terminal. Pass names from a model through this before printing them.
///
/// ```
/// assert_eq!(cmf_runtime::printable("door\n\x1b[2J"), r"door\n\u{1b}[2J");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe.into()
}

/// Control characters, Unicode's line separators and its overrides of text direction.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
