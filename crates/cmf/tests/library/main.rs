//! The library as its users call it. One program, so that it links once.

mod buffers;
mod damaged;
mod edits;
mod expected;
mod exported;
mod extras;
mod fbx;
mod glb;
mod gltf;
mod images;
mod limits;
mod lods;
mod losses;
mod obj;
mod packed;
mod ply;
mod polygons;
mod precision;
mod releases;
mod round_trips;
mod samples;
mod shading;
mod stl;
mod support;
mod tangents;
mod v2;
