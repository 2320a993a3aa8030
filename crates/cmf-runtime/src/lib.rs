//! Opens CMF models in a game. It is pure Rust, and reads no file and no format but CMF versions 2 and 3.
//!
//! A [`View`] validates the bytes of a version 2 file and describes its one mesh, and a [`Scene`] does
//! the same for version 3. The buffers of a stored file are
//! borrowed from those bytes. Those of any file [decode](View::decode) into your memory on all
//! cores, or [block by block](View::blocks) on your own threads.
//!
//! ```no_run
//! let file = std::fs::read("ship.cmf")?;
//! let view = cmf_runtime::View::open(&file, &Default::default())?;
//! let mut vertices = vec![0; view.description().vertex_bytes() as usize];
//! let mut indices = vec![0; view.description().index_bytes() as usize];
//! view.decode(&mut vertices, &mut indices)?;
//! # Ok::<(), cmf_runtime::Error>(())
//! ```
//!
//! A [`GpuImage`] does the same for a KTX2 image, which may lie inside the model or beside it.

#![warn(missing_docs)]
// Each stage keeps its encoder beside its decoder. The build that has both finds what neither uses.
#![cfg_attr(not(feature = "encode"), allow(dead_code, unused_imports))]

#[cfg(target_endian = "big")]
compile_error!("the formats are little-endian, and arrays go to and from files as they are");

// The converter is built on these modules. What only they export may change in any release.
#[doc(hidden)]
pub mod base;
mod clip;
mod codec;
#[doc(hidden)]
pub mod container;
#[cfg(feature = "encode")]
mod fit;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod ktx2;
mod material;
mod pose;
pub mod scene;
#[doc(hidden)]
pub mod v2;
mod v3;

pub use base::error::{Error, ErrorKind, Place, Result};
pub use base::limits::Limits;
pub use base::message::Setting;
pub use base::text::printable;
pub use clip::{Clip, Repeat};
pub use container::Section;
pub use gpu::{
    Axis, Bounds, Conventions, Description, GpuMesh, GpuPart, Grid, Level, Semantic, VertexAttribute, VertexFormat,
    VertexLayout,
};
pub use ktx2::{GpuImage, MipLevel, PixelFormat};
pub use material::{
    AlphaMode, Channel, Field, FieldValue, Filter, Image, ImageSlot, ImageUse, ImageUses, Material, Mipmaps, Textures,
    Wrap,
};
pub use v2::{Block, View};
pub use v3::{ClipInfo, Geometry, Instances, PosedVertex, Properties, PropertyEntry, Scene};
