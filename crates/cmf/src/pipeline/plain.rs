//! Plain triangles, which go between a classic file and a program's own array with no mesh in between.

use std::ops::DerefMut;
use std::path::Path;

use super::source::Source;
use super::target::{Plan, Target};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::formats::classic;
use crate::mesh::PlainVertex;
use crate::options::{Format, Layout, LoadOptions, SaveOptions};

/// Reads a model as plain triangles into the array that `allocate` makes for a number of vertices.
/// A classic file gives just what it holds, even no triangles or values that are not numbers.
pub fn load_vertices<Array: DerefMut<Target = [PlainVertex]>>(
    path: &Path,
    threads: usize,
    allocate: impl FnOnce(usize) -> Option<Array>,
) -> Result<Array> {
    let allocate = |count| {
        let mut vertices = allocate(count).ok_or_else(Error::out_of_memory)?;
        memory::prefer_huge_pages(&mut vertices);
        Ok(vertices)
    };
    let options = LoadOptions { threads, ..LoadOptions::default() };
    Source::Path(path).open(&options, |opened| {
        if opened.layout == Some(Layout::Classic) {
            return classic::read_vertices(&opened.input, &options.limits, allocate);
        }
        // With no importer in the build, the steps that bake and edit need not be linked.
        let mesh =
            if cfg!(feature = "text") { opened.load_for(&options.edits, true)?.mesh } else { opened.own_mesh()? };
        let mut vertices = allocate(mesh.corner_count())?;
        parallel::update(&mut vertices, |corner, vertex| {
            *vertex = PlainVertex {
                position: mesh.positions.at(corner),
                uv: mesh.uvs().map_or([0.0; 2], |uvs| uvs.at(corner)),
                normal: mesh.normals().map_or([0.0; 3], |normals| normals.at(corner)),
            };
        });
        Ok(vertices)
    })
}

/// Writes plain triangles in the classic layout, just as they are: stored, or at a zstd level.
pub fn save_vertices(triangles: &[[PlainVertex; 3]], path: &Path, level: Option<u8>, threads: usize) -> Result<()> {
    Limits { triangles: u64::MAX, ..Limits::default() }.check_triangles(triangles.len() as u64)?;
    // The original call replaces whatever it is given.
    let options = SaveOptions { format: Some(Format::Cmf), force: true, ..SaveOptions::default() };
    let write = |sink: &mut Sink| classic::write_vertices(triangles.as_flattened(), level, sink);
    let plan = Plan::new(Target::Path(path), None, &options)?;
    parallel::with_threads(threads, || plan.run(None, |sink, _| write(sink))).map(drop)
}
