//! Images as a GPU takes them, in [KTX2](https://registry.khronos.org/KTX/specs/2.0/ktxspec.v2.html) files.

mod format;
mod header;
mod image;
mod level;
#[cfg(feature = "encode")]
mod write;

pub use format::PixelFormat;
pub use image::GpuImage;
pub use level::{MipLevel, level_sizes};
#[cfg(feature = "encode")]
pub use write::write;
