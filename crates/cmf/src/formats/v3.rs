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

pub(crate) fn read_data(input: &Input, context: &mut Context) -> Result<SceneData> {
    let bytes = input.whole()?;
    let scene = Scene::open_with_threads(&bytes, &context.limits, parallel::limit())?;
    if scene.has_unknown_sections() {
        context.leave_out(Loss::LaterSections);
    }
    scene.to_data()
}
