//! Scenes: opening, reading, playing and writing them.

// The header follows this order, so blank lines keep it from being sorted.
mod open;

mod contents;

mod buffers;

mod find;

mod space;

mod play;

mod write;

mod clip;
mod deform;
mod description;
mod mesh;
mod node;
mod optics;
mod property;
mod tree;
