//! What callers can ask for. Each option's default is the right one for most programs, so set
//! only what you need and end with `..Default::default()`.

mod format;
mod load;
pub(crate) mod loss;
mod save;
pub mod setting;

pub use cmf_runtime::Axis;
pub use format::{Format, Layout};
pub use load::{Edits, LoadOptions, Normals};
pub use loss::Loss;
pub use save::{Attributes, BlockFormats, Images, Quantization, SaveOptions};
