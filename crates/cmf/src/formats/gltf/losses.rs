//! What a file has and the model will not, as far as its top level tells.

use super::extras::{Extras, TARGET_NAMES};
use super::json::{Animation, Later, Root};
use crate::formats::{Context, Purpose};
use crate::options::Loss;

/// The extensions that change geometry and that are read.
pub(super) const SUPPORTED: [&str; 6] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
];

pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const OTHER_LIGHTS: Loss = Loss::OfScene("lights of other kinds");
pub(super) const OTHER_ANIMATION: Loss = Loss::OfScene("animated materials and other animated values");

pub(super) fn report(root: &Root, context: &mut Context) {
    let uses_any = |is_meant: fn(&str) -> bool| root.extensions_used.iter().any(|name| is_meant(name));
    let (has_pointers, is_skipped) = (root.uses("KHR_animation_pointer"), context.purpose == Purpose::Mesh);
    let has_clips = || root.animations.iter().any(|clip| !has_pointers || moves_a_node(clip));
    context.leave_out_if([
        (is_skipped && has_clips(), Loss::Animation),
        (is_skipped && !root.cameras.is_empty(), Loss::Cameras),
        (is_skipped && root.uses(LIGHTS), Loss::Lights),
        (has_pointers, OTHER_ANIMATION),
        (uses_any(|name| name.contains("_lights_") && name != LIGHTS), OTHER_LIGHTS),
        (root.uses("MSFT_lod"), Loss::LevelsOfDetail),
        (root.uses("KHR_materials_variants"), Loss::OfMaterial("material variants")),
        (root.scenes.len() > 1, Loss::OtherScenes),
        (is_skipped && has_properties(root), Loss::Properties),
        (uses_any(|name| !is_accounted_for(name)), Loss::UnknownData),
    ]);
    report_other_extras(root, context);
}

fn moves_a_node(clip: &Later<Animation>) -> bool {
    clip.parse().is_ok_and(|clip| clip.channels.iter().any(|channel| channel.target.node.is_some()))
}

fn has_properties(root: &Root) -> bool {
    root.nodes.iter().any(|node| node.extras.has_any())
        || root.scenes.iter().any(|scene| scene.extras.has_any())
        || root.meshes.iter().any(|mesh| mesh.extras.has_besides(|key| key == TARGET_NAMES))
}

/// Those that a scene has no place for. Those of clips, cameras and lights are reported when these are read.
fn report_other_extras(root: &Root, context: &mut Context) {
    fn any<T>(all: &[T], extras: fn(&T) -> &Extras) -> bool {
        all.iter().any(|item| extras(item).has_any())
    }
    let of_file = root.extras.has_any() || any(root.asset.as_slice(), |asset| &asset.extras);
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let of_primitives = primitives.any(|primitive| primitive.extras.has_besides(|key| key == TARGET_NAMES));
    let of_textures = any(&root.textures, |texture| &texture.extras)
        || any(&root.samplers, |sampler| &sampler.extras)
        || any(&root.images, |image| &image.extras);
    let of_buffers = any(&root.accessors, |accessor| &accessor.extras)
        || any(&root.buffer_views, |view| &view.extras)
        || any(&root.buffers, |buffer| &buffer.extras);
    context.leave_out_if([
        (of_file, Loss::OfScene("custom properties of the file")),
        (of_primitives, Loss::OfScene("custom properties of primitives")),
        (any(&root.skins, |skin| &skin.extras), Loss::OfScene("custom properties of skins")),
        (of_textures, TEXTURE_EXTRAS),
        (of_buffers, Loss::OfScene("custom properties of buffers")),
    ]);
}

pub(super) const TEXTURE_EXTRAS: Loss = Loss::OfScene("custom properties of textures");

/// Whether an extension is read, or is reported with what it belongs to.
fn is_accounted_for(extension: &str) -> bool {
    let topics = ["_materials_", "_texture_", "_lights_", "KHR_animation_pointer", "MSFT_lod"];
    SUPPORTED.contains(&extension) || topics.iter().any(|topic| extension.contains(topic))
}
