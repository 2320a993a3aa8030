//! New images in place of a model's own: smaller ones, or those that go straight to a GPU.
//!
//! `sources` reads each image's header, `recipe` decides what each material needs, and `make` makes that.

#[cfg(feature = "astc")]
mod astc;
mod cache;
#[cfg(feature = "images")]
mod coverage;
#[cfg(feature = "gpu-images")]
mod encode;
#[cfg(feature = "images")]
mod make;
#[cfg(feature = "images")]
mod recipe;
mod remade;
#[cfg(feature = "images")]
mod run;
#[cfg(feature = "images")]
mod sources;

pub(super) use cache::Cache;
pub(super) use remade::{Remade, Remakes};
#[cfg(feature = "images")]
pub(super) use run::{Workshop, remake};
