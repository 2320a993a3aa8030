//! Drives the real `cmf` and `bob`.

mod axes;
mod bob;
mod builds;
mod convert;
mod folders;
mod formats;
mod gpu_images;
mod images;
mod info;
#[cfg(unix)]
mod interrupted;
mod manual;
mod names;
mod nothing_lost;
mod preview;
mod preview_materials;
mod scenes;
mod support;
#[cfg(unix)]
mod terminal;
mod usage;
