//! CMF version 2, as `docs/cmf-v2.md` specifies it.

mod container;
mod packed;
mod stored;
mod view;

pub(super) use container::MAGIC;
pub use container::Section;
pub(crate) use packed::write as write_packed;
pub(crate) use stored::write as write_stored;
pub use view::View;

use super::Context;
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::parallel;
use crate::gpu::GpuMesh;
use crate::mesh::Mesh;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Mesh> {
    let buffers = read_buffers(input, context)?;
    if buffers.description.levels.len() > 1 {
        context.leave_out("levels of detail");
    }
    buffers.into_mesh()
}

pub(crate) fn read_buffers(input: &Input, context: &mut Context) -> Result<GpuMesh> {
    let bytes = input.whole()?;
    let view = View::open_with_threads(&bytes, &context.limits, parallel::limit())?;
    if view.has_unknown_sections() {
        context.leave_out("sections from a later release");
    }
    view.to_gpu_mesh()
}
