//! Material libraries.

mod definition;
mod libraries;
mod map;
mod write;

pub(super) use libraries::read_libraries;
pub(super) use write::write;
