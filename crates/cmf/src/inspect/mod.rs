//! What is in a file, and why.

mod scene;
mod sizes;
mod statistics;

use cmf_runtime::{Scene, View};
pub use scene::{InspectedScene, inspect_scene};
pub use sizes::Share;
pub use statistics::Statistics;

use crate::base::error::Result;
use crate::base::parallel;
use crate::formats;
use crate::gpu::Description;
use crate::mesh::Mesh;
use crate::options::setting::CENTER;
use crate::options::{Edits, Layout, LoadOptions, Loss, Normals, loss};
use crate::pipeline::{Loaded, Opened, Source, SourceInfo};

/// What [`inspect`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inspected {
    /// The model as its file has it: if that has no normals, none are made. A model too far from
    /// the origin for 32-bit floats is centred, and [`SourceInfo::offset`] puts it back.
    pub mesh: Mesh,
    /// The file.
    pub source: SourceInfo,
    /// Whether the file is compressed CMF.
    pub compressed: bool,
    /// The vertex layout and levels of detail of a version 2 file.
    pub description: Option<Description>,
    /// Where the bytes of the file and its side files go.
    pub file_bytes: Vec<Share>,
    /// What the model takes on a GPU, as indexed buffers.
    pub gpu_bytes: Vec<Share>,
    /// Its vertices and faults.
    pub statistics: Statistics,
    /// The paths of its materials that lead to no file.
    pub missing_images: Vec<String>,
}

/// Reads a model as one mesh and measures it. [`LoadOptions::edits`] does not apply.
///
/// ```no_run
/// let statistics = cmf::inspect("ship.fbx", &Default::default())?.statistics;
/// println!("UV seams add {} vertices", statistics.added_by_uv_seams);
/// # Ok::<(), cmf::Error>(())
/// ```
pub fn inspect<'a>(source: impl Into<Source<'a>>, options: &LoadOptions) -> Result<Inspected> {
    source.into().open(options, |opened| measure(opened, options))
}

/// The layout of a CMF file, by its magic alone, or `None` for a model in another format.
pub fn layout_of<'a>(source: impl Into<Source<'a>>) -> Result<Option<Layout>> {
    source.into().open(&LoadOptions::default(), |opened| Ok(opened.layout))
}

fn measure(opened: &Opened, options: &LoadOptions) -> Result<Inspected> {
    let as_stored = Edits { normals: Normals::AsStored, ..Edits::default() };
    let Loaded { mesh, mut source } = match opened.load(&as_stored) {
        // The one option that a model can demand.
        Err(error) if error.settings().any(|setting| setting == CENTER) => {
            opened.load(&Edits { center: true, ..as_stored })?
        }
        loaded => loaded?,
    };
    let (compressed, description, file_bytes) = if source.layout == Some(Layout::V2) {
        source.losses.retain(|&loss| loss != Loss::LevelsOfDetail);
        source.left_out = loss::words(&source.losses);
        let bytes = opened.input.whole()?;
        let view = View::open_with_threads(&bytes, &options.limits, parallel::limit())?;
        (view.is_packed(), Some(view.description().clone()), sizes::of_sections(view.sections(), source.bytes))
    } else if source.layout == Some(Layout::V3) {
        let bytes = opened.input.whole()?;
        let scene = Scene::open_with_threads(&bytes, &options.limits, parallel::limit())?;
        (scene.is_packed(), None, sizes::of_scene_sections(scene.sections(), source.bytes))
    } else {
        let compressed = formats::is_zstd(&opened.input, source.layout)?;
        (compressed, None, sizes::of_arrays(&mesh, &source, compressed))
    };
    let statistics = Statistics::of(&mesh)?;
    let gpu_bytes =
        description.as_ref().map_or_else(|| sizes::of_floats(&mesh, statistics.vertices), sizes::of_buffers);
    let missing_images = crate::images::missing(mesh.materials(), &opened.reach)?;
    Ok(Inspected { missing_images, mesh, source, compressed, description, file_bytes, gpu_bytes, statistics })
}
