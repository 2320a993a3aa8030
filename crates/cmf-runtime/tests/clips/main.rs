//! Storing and playing clips, on generated characters.

mod exact;
mod files;
mod playing;
mod quantized;
mod support;
