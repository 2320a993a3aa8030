//! glTF 2.0, as JSON or as GLB.
//!
//! Bytes go up through `buffers`, `accessor` and `primitive` to become shapes, and `scene` hangs
//! them on `nodes`.

mod accessor;
mod buffers;
mod clips;
mod draco;
mod extras;
mod glb;
mod image;
mod json;
mod lists;
mod losses;
mod material;
mod material_losses;
mod meshes;
mod meshopt;
mod nodes;
mod optics;
mod parse;
mod primitive;
mod scene;
mod skins;
mod texture;
mod tokens;
mod write;
mod write_material;

use buffers::Buffers;
use losses::SUPPORTED;
pub(crate) use write::{write, write_scene};

use super::Context;
use super::text::Text;
use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::model::Model;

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
    let mut root = parse::root(json)?;
    if let Some(name) = root.extensions_required.iter().find(|name| !is_understood(name)) {
        return Err(Error::unsupported(format!("the file requires the extension {name}, which is not supported")));
    }
    let names = root.nodes.iter().map(|node| &node.name).chain(root.meshes.iter().map(|mesh| &mesh.name)).flatten();
    let paths = root.images.iter().flat_map(|image| &image.uri).filter(|uri| !buffers::is_embedded(uri));
    names.chain(paths).try_for_each(check_name)?;
    if root.nodes.is_empty() {
        // A library of meshes: each is taken once.
        let node = |mesh| json::Node { mesh: Some(json::Index(mesh)), ..Default::default() };
        root.nodes = memory::collect((0..root.meshes.len()).map(node))?;
        if let Some(scene) = root.scenes.get_mut(root.scene.unwrap_or_default().0) {
            scene.nodes = memory::collect((0..root.meshes.len()).map(json::Index))?;
        }
    }
    let buffers = Buffers::open(&root, binary, context)?;
    let mut model = scene::model(&buffers, context)?;
    material::read_all(&buffers, &mut model, context)?;
    losses::report(&root, context);
    Ok(model)
}

fn is_understood(extension: &str) -> bool {
    let topic = extension.split_once('_').map_or("", |(_, topic)| topic);
    SUPPORTED.contains(&extension) || HARMLESS.iter().any(|start| topic.starts_with(start))
}
