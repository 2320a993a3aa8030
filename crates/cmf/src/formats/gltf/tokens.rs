//! JSON as a flat run of tokens, for what has no schema or no bound on its depth. It checks nothing.

use std::borrow::Cow;

/// A string with its quotes, a bracket, or any other word.
pub(super) struct Token<'a> {
    /// The string before its colon, if it has one.
    pub(super) key: Option<&'a str>,
    pub(super) text: &'a str,
    /// The offset just after it.
    pub(super) end: usize,
}

impl Token<'_> {
    pub(super) fn opens(&self) -> bool {
        matches!(self.text, "{" | "[")
    }

    pub(super) fn closes(&self) -> bool {
        matches!(self.text, "}" | "]")
    }
}

pub(super) fn tokens(json: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = json;
    std::iter::from_fn(move || {
        let (mut key, mut text) = (None, word(&mut rest)?);
        if let Some(value) = rest.trim_ascii_start().strip_prefix(':') {
            rest = value;
            (key, text) = (Some(text), word(&mut rest)?);
        }
        Some(Token { key, text, end: json.len() - rest.len() })
    })
}

fn word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_start_matches(|c| c <= ' ' || c == ',');
    let (bytes, mut end) = (text.as_bytes(), 1);
    match bytes.first()? {
        b'{' | b'}' | b'[' | b']' => {}
        b'"' => {
            while let Some(&byte) = bytes.get(end).filter(|&&byte| byte != b'"') {
                end += if byte == b'\\' { 2 } else { 1 };
            }
            end = bytes.len().min(end + 1);
        }
        _ => end += bytes[1..].iter().take_while(|byte| !b" \t\r\n,:{}[]\"".contains(byte)).count(),
    }
    *rest = &text[end..];
    Some(&text[..end])
}

/// What a string says. One with half a surrogate pair, which is no text, stays as it is spelled.
pub(super) fn unquoted(string: &str) -> Cow<'_, str> {
    let inside = string.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(string);
    let unescaped = inside.contains('\\').then(|| serde_json::from_str::<String>(string).ok());
    unescaped.flatten().map_or(inside.into(), Cow::from)
}
