//! Gets 3D models into game engines.
//!
//! [`load`] reads a model in any [`Format`] into a [`Mesh`], [`save`] writes one, and [`convert`]
//! does both. Their options' defaults are what most programs want.
//!
//! ```
//! use cmf::{Format, LoadOptions, SaveOptions};
//!
//! let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
//! let from_obj = LoadOptions { format: Some(Format::Obj), ..Default::default() };
//! let mesh = cmf::load_bytes(square, &from_obj)?.mesh;
//! assert_eq!(mesh.triangle_count(), 2);
//! assert_eq!(mesh.normals().unwrap().at(0), [0.0, 0.0, 1.0]);
//!
//! let mut file = Vec::new();
//! cmf::save_to(&mesh, &mut file, &SaveOptions::default())?;
//! assert!(file.starts_with(b"COLUMBUS MODEL FORMAT"));
//! # Ok::<(), cmf::Error>(())
//! ```
//!
//! The exchange formats are the cargo features `obj`, `fbx`, `gltf`, `ply` and `stl`, `images` decodes
//! images, and `gpu-images` encodes them for a GPU. All are on by default. The feature `astc` adds the encoder for
//! phones, `preview` a renderer, and `reserve` an allocator for tight memory.

#![warn(missing_docs)]
// Each format leans on its own share of the common code. The build that has them all finds what none uses.
#![cfg_attr(
    not(all(
        feature = "obj",
        feature = "fbx",
        feature = "gltf",
        feature = "ply",
        feature = "stl",
        feature = "images"
    )),
    allow(dead_code, unused_imports, unused_variables)
)]

mod base;
mod formats;
mod images;
mod inspect;
mod mesh;
mod model;
mod options;
mod pipeline;
#[cfg(feature = "preview")]
mod preview;
mod process;

pub use base::output::{abandon_saves, replace_file};
#[cfg(feature = "reserve")]
pub use base::reserve::WithReserve;
pub use base::side_files::Resolver;
use cmf_runtime::gpu;
pub use cmf_runtime::{
    AlphaMode, Block, Channel, Conventions, Error, ErrorKind, Field, FieldValue, Filter, Image, ImageSlot, ImageUse,
    ImageUses, Limits, Material, Mipmaps, Place, Result, Section, Setting, Textures, View, Wrap, printable,
};
pub use cmf_runtime::{
    Clip, ClipInfo, Geometry, Instances, PosedVertex, Properties, PropertyEntry, Repeat, Scene, scene,
};
pub use cmf_runtime::{GpuImage, MipLevel, PixelFormat};
pub use gpu::{
    Bounds, Description, GpuMesh, GpuPart, Grid, Level, Semantic, VertexAttribute, VertexFormat, VertexLayout,
};
pub use images::{level_bytes, media_type};
pub use inspect::{Inspected, InspectedScene, Share, Statistics, inspect, inspect_scene, layout_of};
pub use mesh::{Attribute, Mesh, Part, PlainVertex};
pub use options::{
    Attributes, Axis, BlockFormats, Edits, Format, Images, Layout, LoadOptions, Loss, Normals, Quantization,
    SaveOptions, setting,
};
pub use pipeline::{
    Checked, Converted, FolderJob, Frames, Instance, Loaded, LoadedScene, Saved, SavedScene, SceneFile, Source,
    SourceInfo, Target, Viewable, arrange, check, combine, connected, convert, deformed_geometry, edit, geometry, load,
    load_bytes, load_gpu, load_scene, load_vertices, save, save_scene, save_scene_with_folders, save_to, save_vertices,
};
#[cfg(feature = "preview")]
pub use preview::{Picture, PreviewMode, PreviewOptions, preview, preview_clip};
pub use process::scene::given::Deformation;

/// Compiles the guide's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/images.md")]
struct ImagesGuide;
