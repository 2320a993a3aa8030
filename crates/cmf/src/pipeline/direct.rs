//! Calls that go between a file and the memory that a program uses, with no mesh in between where
//! the file allows.

use std::borrow::Cow;
use std::ops::DerefMut;
use std::path::Path;

use super::load::Source;
use super::target::{Plan, Target};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::formats::{classic, v2};
use crate::mesh::Vertex;
use crate::options::{Format, Layout, LoadOptions, SaveOptions};
use crate::process::buffers::{self, Steps};

/// Reads a model as plain triangles into the array that `allocate` makes for a number of vertices.
/// A classic file gives just what it holds, even no triangles or values that are not numbers.
pub fn load_vertices<Array: DerefMut<Target = [Vertex]>>(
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
        let mesh = opened.load_unedited()?;
        let mut vertices = allocate(mesh.corner_count())?;
        parallel::update(&mut vertices, |corner, vertex| {
            *vertex = Vertex {
                position: mesh.positions.at(corner),
                uv: mesh.uvs().map_or([0.0; 2], |uvs| uvs.at(corner)),
                normal: mesh.normals().map_or([0.0; 3], |normals| normals.at(corner)),
            };
        });
        Ok(vertices)
    })
}

/// Writes plain triangles in the classic layout, just as they are: stored, or at a zstd level.
pub fn save_vertices(triangles: &[[Vertex; 3]], path: &Path, level: Option<u8>, threads: usize) -> Result<()> {
    Limits { triangles: u64::MAX, ..Limits::default() }.check_triangles(triangles.len() as u64)?;
    // The original call replaces whatever it is given.
    let options = SaveOptions { format: Some(Format::Cmf), force: true, ..SaveOptions::default() };
    let write = |sink: &mut Sink| classic::write_vertices(triangles.as_flattened(), level, sink);
    let plan = Plan::new(Target::Path(path), None, &options)?;
    parallel::with_threads(threads, || plan.run(None, |sink, _| write(sink))).map(drop)
}

/// A model as the bytes for a [`View`](crate::View), with the source's format and layout. Those of
/// a version 2 source are its own, not yet validated, unless the options edit the model.
pub fn load_as_v2<'a>(source: Source<'a>, options: &LoadOptions) -> Result<(Cow<'a, [u8]>, Format, Option<Layout>)> {
    source.open(options, |opened| {
        let bytes = if opened.layout == Some(Layout::V2) && options.edits.change_nothing() {
            match (source, opened.input.whole()?) {
                (Source::Bytes(bytes), _) => Cow::Borrowed(bytes),
                (_, Cow::Borrowed(small)) => memory::copied(small)?.into(),
                (_, Cow::Owned(bytes)) => bytes.into(),
            }
        } else {
            let (buffers, _) = buffers::build(&opened.load(&options.edits)?.mesh, Steps::default())?;
            let most = buffers.description.vertex_bytes() + buffers.description.index_bytes() + 4096;
            let mut file = memory::Buffer(memory::with_capacity(most as usize)?);
            v2::write_stored(&buffers, &mut Sink::writer(&mut file))?;
            file.0.into()
        };
        Ok((bytes, opened.format, opened.layout))
    })
}
