//! The one section of a file whose model is compressed by the mesh codec.

use super::extras::Extras;
use super::stored;
use crate::base::error::Result;
use crate::codec;
use crate::container::{self, Destination, Section};
use crate::gpu::GpuMesh;

pub(crate) const TAG: [u8; 4] = *b"PACK";

/// Writes the model compressed, or stored if it is such noise that nothing would be gained. If the
/// file's vertices are not the mesh's own, returns the mesh's vertex for each.
#[cfg(feature = "encode")]
pub fn write(mut mesh: GpuMesh, level: u8, sink: &mut dyn Destination) -> Result<Option<Vec<u32>>> {
    let codec::Encoded { bytes, originals } = codec::encode(&mut mesh, level)?;
    if bytes.len() as u64 > stored::least_size(&mesh.description) {
        return stored::write(&mesh, sink).map(|()| None);
    }
    let extras = Extras::of(mesh.description.conventions, &mesh.description.materials, &mesh.images)?;
    let sections = Vec::from_iter([Section::new(TAG, true, &bytes)].into_iter().chain(extras.sections(&mesh.images)));
    container::write(container::MESH_VERSION, &sections, sink).map(|()| Some(originals))
}
