//! The library's calls. Each runs read, process and write in that order, and this is the only
//! place that decides which steps a job needs.

pub(crate) mod combine;
mod convert;
pub(crate) mod direct;
mod load;
mod protect;
mod save;
mod target;

pub use convert::{Converted, convert};
pub(crate) use load::Opened;
pub use load::{Checked, Loaded, Source, SourceInfo, check, edit, load, load_bytes, load_gpu};
#[cfg(feature = "preview")]
pub(crate) use protect::ensure_ours;
pub use save::{Saved, save, save_to};
pub use target::Target;
