//! Names and paths, which old programs write in encodings that no file declares.

use std::borrow::Cow;

use crate::formats::Context;
use crate::mesh::portable;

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

/// An image's path in the form that is kept, with a note if that is no longer the file's name.
pub(crate) fn image_path(bytes: &[u8], context: &mut Context) -> String {
    let path = portable(&escaped(bytes));
    // Folders that are cut off do not count.
    if path != portable(&String::from_utf8_lossy(bytes)) {
        context.note(&format!("the image path \"{path:.200}\" is not UTF-8, so the image may not be found"));
    }
    path
}
