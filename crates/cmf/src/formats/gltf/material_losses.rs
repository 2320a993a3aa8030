//! What a glTF material can have and ours cannot.

use serde_json::Value as Json;

use super::json::{Material, Texture, TextureUse};
use super::losses::TEXTURE_EXTRAS;
use crate::formats::Context;
use crate::options::Loss;

pub(super) const SPECULAR: Loss = Loss::OfMaterial("specular colour and strength");
const UNKNOWN: Loss = Loss::OfMaterial("material extensions of unknown kinds");

/// The end of each extension's name, its words, and the factor whose default switches it off.
const EXTENSIONS: [(&str, &str, &str, f64); 9] = [
    ("anisotropy", "anisotropy", "anisotropyStrength", 0.0),
    ("clearcoat", "clearcoat", "clearcoatFactor", 0.0),
    ("diffuse_transmission", "diffuse transmission", "diffuseTransmissionFactor", 0.0),
    ("dispersion", "dispersion", "dispersion", 0.0),
    ("ior", "index of refraction", "ior", 1.5),
    ("iridescence", "iridescence", "iridescenceFactor", 0.0),
    ("sheen", "sheen", "sheenColorFactor", 0.0),
    ("transmission", "transmission", "transmissionFactor", 0.0),
    ("volume", "volume", "thicknessFactor", 0.0),
];

pub(super) fn report(material: &Material, context: &mut Context) {
    for (name, content) in &material.extensions.others {
        let topic = name.strip_prefix("KHR_materials_").unwrap_or_default();
        context.leave_out_if([match EXTENSIONS.iter().find(|(known, ..)| *known == topic) {
            Some(&(_, words, factor, default)) => (differs(&content[factor], default), Loss::OfMaterial(words)),
            None if topic == "specular" => {
                let has_factor =
                    ["specularFactor", "specularColorFactor"].iter().any(|&key| differs(&content[key], 1.0));
                let has_image = ["specularTexture", "specularColorTexture"].iter().any(|&key| content[key].is_object());
                (has_factor || has_image, SPECULAR)
            }
            None => (true, UNKNOWN),
        }]);
    }
    context.leave_out_if([(!material.pbr_metallic_roughness.extensions.is_empty(), UNKNOWN)]);
}

pub(super) fn report_texture(used: &TextureUse, texture: &Texture, context: &mut Context) {
    let is_more_than_an_image = texture.extensions.values().any(|other| other.source.is_none());
    context.leave_out_if([
        (is_more_than_an_image || !used.extensions.others.is_empty(), UNKNOWN),
        (used.extras.has_any(), TEXTURE_EXTRAS),
    ]);
}

/// Whether a number, or any of several, is given and is not the default.
fn differs(factor: &Json, default: f64) -> bool {
    let numbers = factor.as_array().map_or(std::slice::from_ref(factor), Vec::as_slice);
    numbers.iter().filter_map(Json::as_f64).any(|number| (number - default).abs() > 1e-6)
}
