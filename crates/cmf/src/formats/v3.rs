//! CMF version 3, whose bytes the runtime reads and writes.

use cmf_runtime::Scene;
use cmf_runtime::scene::SceneData;

use super::{Context, Purpose};
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::parallel;
use crate::model::{Model, Tally};
use crate::options::Loss;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let mut data = read_data(input, context)?;
    context.images = std::mem::take(&mut data.images);
    Model::of_scene(data, Tally::new(context.purpose == Purpose::Scene), &context.limits)
}

/// Only the triangles: no clip is decoded.
pub(super) fn read_at_rest(input: &Input, context: &mut Context) -> Result<Model> {
    let data = read_with(input, context, |scene| scene.triangles_at_rest())?;
    Model::of_scene(data, Tally::new(false), &context.limits)
}

pub(crate) fn read_data(input: &Input, context: &mut Context) -> Result<SceneData> {
    read_with(input, context, |scene| scene.to_data())
}

fn read_with(input: &Input, context: &mut Context, copy: fn(&Scene) -> Result<SceneData>) -> Result<SceneData> {
    let bytes = input.whole()?;
    let scene = Scene::open_with_threads(&bytes, &context.limits, parallel::limit())?;
    if scene.has_unknown_sections() {
        context.leave_out(Loss::LaterSections);
    }
    copy(&scene)
}
