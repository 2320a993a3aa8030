//! CMF version 2, whose bytes the runtime reads and writes.

use cmf_runtime::View;
pub(super) use cmf_runtime::container::MAGIC;
pub(crate) use cmf_runtime::v2::{write_packed, write_stored};

use super::Context;
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::parallel;
use crate::gpu::{Description, GpuMesh};
use crate::mesh::{Draft, Mesh};
use crate::model::Model;
use crate::options::Loss;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let buffers = read_buffers(input, context)?;
    let Description { ref layout, ref levels, conventions, .. } = buffers.description;
    let (layout, lods) = (layout.clone(), (levels.len() - 1).min(16) as u8);
    let mut mesh = Mesh::from_buffers(buffers)?;
    context.images = std::mem::take(&mut mesh.images);
    let mut model = Model { lods, conventions, ..Draft::from(mesh).into() };
    model.shapes[0].layout = Some(layout);
    Ok(model)
}

pub(crate) fn read_buffers(input: &Input, context: &mut Context) -> Result<GpuMesh> {
    let bytes = input.whole()?;
    let view = View::open_with_threads(&bytes, &context.limits, parallel::limit())?;
    if view.has_unknown_sections() {
        context.leave_out(Loss::LaterSections);
    }
    view.to_gpu_mesh()
}
