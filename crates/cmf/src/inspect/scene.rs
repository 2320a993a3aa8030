//! What is in a scene, with each geometry counted once.

use cmf_runtime::Scene;
use cmf_runtime::scene::SceneData;

use super::sizes::{self, Share};
use super::statistics::Statistics;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Mesh;
use crate::model::{Model, Tally};
use crate::options::setting::CENTER;
use crate::options::{Edits, Layout, LoadOptions, Normals};
use crate::pipeline::{LoadedScene, Opened, Source, SourceInfo};
use crate::process::bake;

/// What [`inspect_scene`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct InspectedScene {
    /// The scene as its file has it. One too far from the origin for 32-bit floats is centred.
    pub scene: SceneData,
    /// The file.
    pub source: SourceInfo,
    /// Whether the file is a packed version 3 one.
    pub compressed: bool,
    /// Where the bytes of a version 3 file go.
    pub file_bytes: Vec<Share>,
    /// What its two buffers take on a GPU.
    pub gpu_bytes: Vec<Share>,
    /// The vertices and faults of its geometries.
    pub statistics: Statistics,
    /// The least and greatest corner of what it bakes to, if it has any triangles.
    pub bounds: Option<[[f64; 3]; 2]>,
    /// In a version 3 file, each clip's bytes and the farthest that it takes a vertex from the source's pose.
    pub clip_costs: Vec<(usize, f32)>,
    /// The paths of its materials that lead to no file.
    pub missing_images: Vec<String>,
}

/// Reads a model as a scene and measures it, without baking it. [`LoadOptions::edits`] does not apply.
pub fn inspect_scene<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<InspectedScene> {
    let options = &LoadOptions { edits: Edits::default(), ..options.clone() };
    source.into().open(options, |opened| measure(opened, options))
}

fn measure(opened: &Opened, options: &LoadOptions) -> Result<InspectedScene> {
    let as_stored = Edits { normals: Normals::AsStored, ..Edits::default() };
    let LoadedScene { scene, source } = match opened.load_scene(&as_stored) {
        Err(error) if error.settings().any(|setting| setting == CENTER) => {
            opened.load_scene(&Edits { center: true, ..as_stored })?
        }
        loaded => loaded?,
    };
    let (mut compressed, mut file_bytes, mut clip_costs) = Default::default();
    if source.layout == Some(Layout::V3) {
        let bytes = opened.input.whole()?;
        let view = Scene::open_with_threads(&bytes, &options.limits, parallel::limit())?;
        let clips = (0..view.clip_count()).map(|clip| view.clip_info(clip));
        clip_costs = memory::collect(clips.map(|clip| (clip.bytes, clip.error)))?;
        (compressed, file_bytes) = (view.is_packed(), sizes::of_scene_sections(view.sections(), source.bytes));
    }
    let gpu_bytes = sizes::of_geometries(scene.geometries.iter().map(|own| &own.buffers.description));
    let missing_images = crate::images::missing(&scene.materials, &opened.reach)?;

    let model = Model::of_scene(SceneData { clips: Vec::new(), ..scene.clone() }, Tally::new(true), &options.limits)?;
    let size = |mesh: &&Mesh| mesh.corner_count();
    let statistics = parallel::map_uneven(model.shapes.iter().map(|shape| &shape.mesh), size, Statistics::of)?;
    let offset = glam::DVec3::from(source.offset.unwrap_or_default());
    let bounds = bake::extent(&model)?.map(|corners| corners.map(|corner| (corner + offset).to_array()));
    let statistics = statistics.into_iter().fold(Statistics::default(), Statistics::plus);
    Ok(InspectedScene {
        scene,
        source,
        compressed,
        file_bytes,
        gpu_bytes,
        statistics,
        bounds,
        clip_costs,
        missing_images,
    })
}
