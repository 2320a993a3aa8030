//! glTF 2.0, as JSON or as GLB.
//!
//! Bytes go up through `buffers`, `accessor` and `primitive` to become shapes, and `scene` hangs
//! them on `nodes`.

mod accessor;
mod buffers;
mod draco;
mod glb;
mod image;
mod json;
mod material;
mod material_losses;
mod meshopt;
mod nodes;
mod primitive;
mod scene;
mod texture;
mod write;
mod write_material;

use buffers::Buffers;
pub(crate) use write::write;

use super::Context;
use super::text::Text;
use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::model::Model;
use crate::options::Loss;

/// The extensions that change geometry and that are read.
const SUPPORTED: [&str; 6] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
];

/// How the names of extensions that leave geometry alone go on, after their vendor's prefix.
const HARMLESS: [&str; 11] = [
    "material",
    "texture_",
    "packing_",
    "technique",
    "blend",
    "light",
    "animation_",
    "audio",
    "xmp",
    "node_",
    "interactivity",
];

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let text = Text::new(input)?;
    let bytes = text.input().whole()?;
    let (json, binary) =
        if bytes.starts_with(glb::MAGIC) { glb::chunks(&bytes)? } else { (&bytes[text.start as usize..], None) };
    let root = json::parse(json)?;
    if let Some(name) = root.extensions_required.iter().find(|name| !is_understood(name)) {
        return Err(Error::unsupported(format!("the file requires the extension {name}, which is not supported")));
    }
    let names = root.nodes.iter().map(|node| &node.name).chain(root.meshes.iter().map(|mesh| &mesh.name)).flatten();
    let paths = root.images.iter().flat_map(|image| &image.uri).filter(|uri| !buffers::is_embedded(uri));
    names.chain(paths).try_for_each(check_name)?;
    let buffers = Buffers::open(&root, binary, context)?;
    let mut model = scene::model(&buffers, context)?;
    model.materials = material::read_all(&buffers, &model.nodes, context)?;
    let uses = |extension: &str| root.extensions_used.iter().any(|name| name == extension);
    let has_lights = root.extensions_used.iter().any(|name| name.contains("_lights_"));
    context.leave_out_if([
        (!root.animations.is_empty(), Loss::Animation),
        (!root.cameras.is_empty(), Loss::Cameras),
        (has_lights, Loss::Lights),
        (uses("MSFT_lod"), Loss::LevelsOfDetail),
        (uses("KHR_materials_variants"), Loss::OfMaterial("material variants")),
        (root.scenes.len() > 1, Loss::OtherScenes),
        (has_properties(&root), Loss::Properties),
        (root.extensions_used.iter().any(|name| !is_accounted_for(name)), Loss::UnknownData),
    ]);
    Ok(model)
}

fn has_properties(root: &json::Root) -> bool {
    // The names of morph targets go with the targets.
    let has_own =
        |mesh: &json::Mesh| mesh.extras.as_object().is_some_and(|all| all.keys().any(|key| key != "targetNames"));
    root.nodes.iter().any(|node| node.extras.is_some())
        || root.scenes.iter().any(|scene| scene.extras.is_some())
        || root.meshes.iter().any(has_own)
}

/// Whether an extension is read, or is reported with what it belongs to.
fn is_accounted_for(extension: &str) -> bool {
    let topics = ["_materials_", "_texture_", "_lights_", "_animation_", "MSFT_lod"];
    SUPPORTED.contains(&extension) || topics.iter().any(|topic| extension.contains(topic))
}

fn is_understood(extension: &str) -> bool {
    let topic = extension.split_once('_').map_or("", |(_, topic)| topic);
    SUPPORTED.contains(&extension) || HARMLESS.iter().any(|start| topic.starts_with(start))
}
