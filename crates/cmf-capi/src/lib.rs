//! libcmf: pointers in, library calls, status out.
//!
//! `include/cmf.h` is generated from this crate. So what is public has its C name, and its doc
//! comment is the C reference, which also says what each pointer must point to.

#![allow(non_snake_case, non_camel_case_types, clippy::missing_safety_doc)]

// The header follows this order, so blank lines keep it from being sorted.
mod plain;

mod call;

mod last_error;

mod open;

mod model;

mod gpu_image;

mod write;

mod instances;

mod parts;

mod scene;

mod allocator;
mod arguments;
mod buffers;
mod description;
mod full_material;
mod image;
mod lazy;
mod lender;
mod material;
mod mesh;
mod message;
mod options;
mod texture;
mod written;
