//! Images that go straight to the GPU.

mod files;
mod ktx2_files;
mod mips;
mod pictures;
mod sources;
mod uses;
