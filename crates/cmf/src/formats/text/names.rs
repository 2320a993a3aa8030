//! Names and paths, which old programs write in encodings that no file declares.

use std::borrow::Cow;

use crate::formats::Context;

/// The text with each byte that is not UTF-8 spelled as in a URL, `%E9`, so that names which differ
/// stay different.
pub(crate) fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = Cow::from("");
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| text += Cow::from(format!("%{byte:02X}")));
    }
    text
}

/// An image's path as text, with a note if that is no longer the file's name.
pub(crate) fn image_path(bytes: &[u8], context: &mut Context) -> String {
    let path = escaped(bytes).into_owned();
    // The folders of an absolute path may yet be cut off.
    let is_absolute = matches!(bytes, [b'/' | b'\\', ..]) || bytes.contains(&b':');
    let kept = bytes.rsplit(|byte| is_absolute && b"/\\:".contains(byte)).next().unwrap_or_default();
    if str::from_utf8(kept).is_err() {
        context.note(&format!("the image path \"{:.200}\" is not UTF-8, so the image may not be found", escaped(kept)));
    }
    path
}
