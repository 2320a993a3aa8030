//! A scene's vertices and indices, lent or decoded.

use std::ops::Range;

use super::geometry::{self, Content};
use super::scene::Scene;
use super::streams::{Coded, Stream};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::codec::{self, batch};
use crate::gpu::GpuMesh;
use crate::v2::block::{decode_floats, fitted};
use crate::v2::buffers::Buffers;

/// The number of a geometry, and where its vertices and its indices go.
type Output<'b> = (usize, &'b mut [u8], &'b mut [u8]);

impl<'a> Scene<'a> {
    /// Whether the buffers are compressed, and so must be [decoded](Self::decode).
    pub fn is_packed(&self) -> bool {
        self.stored().is_none()
    }

    /// The one vertex buffer of all geometries, unless it is packed.
    pub fn vertices(&self) -> Option<&'a [u8]> {
        self.stored().map(|buffers| buffers.vertices)
    }

    /// The one index buffer of all geometries, unless it is packed.
    pub fn indices(&self) -> Option<&'a [u8]> {
        self.stored().map(|buffers| buffers.indices)
    }

    fn stored(&self) -> Option<Buffers<'a>> {
        if let Content::Stored(buffers) = self.content { Some(buffers) } else { None }
    }

    /// The size of the vertex buffer in bytes.
    pub fn vertex_bytes(&self) -> usize {
        geometry::sizes(self.geometries())[0]
    }

    /// The size of the index buffer in bytes, which is a multiple of 4.
    pub fn index_bytes(&self) -> usize {
        geometry::sizes(self.geometries())[1]
    }

    /// Fills the caller's buffers on all cores. It works for stored and packed files alike.
    pub fn decode(&self, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        self.decode_many(0..self.geometries().len(), vertices, indices)
    }

    /// The geometries that are packed together with one, which are mostly just that one. A scene of very many
    /// small meshes has batches, and decoding any of a batch takes as long as decoding all of it.
    pub fn batch(&self, geometry: usize) -> Range<usize> {
        self.stream(geometry).map_or(geometry..geometry + 1, |stream| stream.geometries.clone())
    }

    /// Decodes some geometries, such as a [batch](Self::batch), into buffers that start where the first one's
    /// ranges do. Many threads may call this at once, and then want a scene that was opened with one.
    pub fn decode_many(&self, geometries: Range<usize>, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let all = &self.geometries()[geometries.clone()];
        let Some((first, last)) = all.first().zip(all.last()) else { return Ok(()) };
        let mut vertices = fitted(vertices, (last.vertices().end - first.vertices().start) as u64, "vertex")?;
        let mut indices = fitted(indices, (last.indices().end - first.indices().start) as u64, "index")?;
        let (mut outputs, mut end) = (memory::with_capacity(all.len())?, first.vertices().start);
        for (number, geometry) in geometries.zip(all) {
            let lens = [geometry.vertices().start - end, geometry.vertices().len()];
            let [gap, own] = lens.map(|len| vertices.split_off_mut(..len).expect("the buffer fits"));
            gap.fill(0);
            outputs.push((number, own, indices.split_off_mut(..geometry.indices().len()).expect("the buffer fits")));
            end = geometry.vertices().end;
        }
        self.fill_all(&mut outputs)
    }

    /// The same for one geometry.
    pub fn decode_geometry(&self, geometry: usize, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        self.decode_many(geometry..geometry + 1, vertices, indices)
    }

    /// The same, with the vertices in the layout [`as_floats`](crate::VertexLayout::as_floats).
    pub fn decode_floats(&self, geometry: usize, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let decode = |vertices: &mut [u8]| self.decode_geometry(geometry, vertices, indices);
        decode_floats(&self.geometries()[geometry].description, self.threads, vertices, decode)
    }

    /// Each geometry's buffers in memory of their own.
    pub(super) fn to_meshes(&self) -> Result<Vec<GpuMesh>> {
        let mut meshes = memory::with_capacity(self.geometries().len())?;
        self.geometries().iter().try_for_each(|own| memory::push(&mut meshes, GpuMesh::unfilled(&own.description)?))?;
        self.fill_all(&mut memory::collect(meshes.iter_mut().enumerate().map(|(number, mesh)| {
            let [vertices, indices] = mesh.bytes_mut();
            (number, vertices, indices)
        }))?)?;
        meshes.iter_mut().for_each(GpuMesh::widen);
        Ok(meshes)
    }

    fn stream(&self, geometry: usize) -> Option<&Stream<'a>> {
        let Content::Packed(streams) = &self.content else { return None };
        streams.get(streams.partition_point(|stream| stream.geometries.end <= geometry))
    }

    /// The outputs have exactly the sizes of their geometries' ranges.
    fn fill_all(&self, mut outputs: &mut [Output]) -> Result<()> {
        let mut jobs = Vec::new();
        while let Some(&(first, ..)) = outputs.first() {
            let count = (self.batch(first).end - first).min(outputs.len());
            memory::push(&mut jobs, outputs.split_off_mut(..count).expect("so many are left"))?;
        }
        let size = |job: &&mut [Output]| job.iter().map(|output| output.2.len() / 8).sum();
        parallel::with_threads(self.threads, || parallel::map_uneven(jobs.into_iter(), size, |job| self.fill(job)))
            .map(drop)
    }

    /// The outputs are of one batch.
    fn fill(&self, outputs: &mut [Output]) -> Result<()> {
        let (stream, mut batch) = (self.stream(outputs[0].0), None);
        for (number, vertices, indices) in outputs {
            let geometry = &self.geometries()[*number];
            let Some(Stream { geometries, content }) = stream else {
                parallel::copy(&self.vertices().unwrap_or_default()[geometry.vertices()], vertices);
                parallel::copy(&self.indices().unwrap_or_default()[geometry.indices()], indices);
                continue;
            };
            let (indices, padding) = indices.split_at_mut(geometry.description.unpadded_index_bytes() as usize);
            padding.fill(0);
            let mut decode = || match content {
                Coded::Alone(blocks) => codec::decode(blocks, &geometry.description, vertices, indices),
                Coded::Batch(block) => {
                    let models = self.geometries()[geometries.clone()].iter().map(|own| &own.description);
                    let decoded = batch.take().map_or_else(|| batch::Decoded::new(block, models), Ok)?;
                    batch.insert(decoded).copy(*number - geometries.start, vertices, indices)
                }
            };
            let checked = decode().and_then(|()| geometry.check_joints(vertices));
            checked.map_err(|error| error.within(format_args!("geometry {number}")))?;
        }
        Ok(())
    }
}
