//! CMF version 2, whose bytes the runtime reads and writes.

use cmf_runtime::View;
pub(super) use cmf_runtime::container::MAGIC;
pub(crate) use cmf_runtime::v2::{write_packed, write_stored};

use super::Context;
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::parallel;
use crate::gpu::GpuMesh;
use crate::mesh::Mesh;
use crate::options::Loss;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Mesh> {
    let buffers = read_buffers(input, context)?;
    if buffers.description.levels.len() > 1 {
        context.leave_out(Loss::LevelsOfDetail);
    }
    Mesh::from_buffers(buffers)
}

pub(crate) fn read_buffers(input: &Input, context: &mut Context) -> Result<GpuMesh> {
    let bytes = input.whole()?;
    let view = View::open_with_threads(&bytes, &context.limits, parallel::limit())?;
    if view.has_unknown_sections() {
        context.leave_out(Loss::LaterSections);
    }
    view.to_gpu_mesh()
}
