//! The one section of a file whose model is compressed by the mesh codec.

use super::container::{self, Section};
use super::stored;
use crate::base::error::Result;
use crate::base::output::Sink;
use crate::codec;
use crate::gpu::GpuMesh;

pub(super) const TAG: [u8; 4] = *b"PACK";

/// Writes the model compressed, or stored if it is such noise that nothing would be gained. Returns
/// the number of vertices in the file.
pub(crate) fn write(mut mesh: GpuMesh, level: u8, sink: &mut Sink) -> Result<usize> {
    let (bytes, vertex_count) = codec::encode(&mut mesh, level)?;
    if bytes.len() as u64 > stored::least_size(&mesh.description) {
        return stored::write(&mesh, sink).map(|()| mesh.description.vertex_count as usize);
    }
    container::write(&[Section::new(TAG, true, &bytes)], sink).map(|()| vertex_count)
}
