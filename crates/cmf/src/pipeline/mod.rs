//! The library's calls. Each runs read, process and write in that order, and this is the only
//! place that decides which steps a job needs.

mod combine;
mod convert;
mod folders;
mod frames;
mod gpu;
mod job;
mod load;
mod plain;
mod protect;
mod save;
mod scene;
mod scene_file;
mod source;
mod stage;
mod store;
mod target;

pub use combine::{Instance, arrange, combine};
pub use convert::{Converted, convert};
pub use folders::FolderJob;
pub use frames::Frames;
pub use gpu::{Viewable, load_gpu};
pub use load::{Checked, Loaded, check, connected, edit, load, load_bytes};
pub use plain::{load_vertices, save_vertices};
#[cfg(feature = "preview")]
pub(crate) use protect::ensure_ours;
pub use save::{Saved, SavedScene};
pub use scene_file::SceneFile;
pub(crate) use source::Opened;
pub use source::{Source, SourceInfo};
pub use stage::{LoadedScene, load_scene};
pub use store::{deformed_geometry, geometry, save, save_scene, save_scene_with_folders, save_to};
pub use target::Target;
