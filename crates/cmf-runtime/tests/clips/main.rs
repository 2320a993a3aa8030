//! Storing and playing clips, on generated characters.

mod exact;
mod playing;
mod support;
