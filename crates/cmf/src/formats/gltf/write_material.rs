//! Writing materials.
//!
//! A link to an image that is missing makes a glTF file invalid, and some viewers then refuse all
//! of it. So only an image that a viewer can load is linked. Any other path goes in the material's
//! `extras`, from where it is read again.

use std::path::Path;

use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::material::EXTRA_PATHS;
use crate::mesh::{Material, portable};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The images that materials link to, each once.
pub(super) struct Images<'a> {
    /// What their paths are relative to. Without it, none is linked.
    folder: Option<&'a Path>,
    numbers: HashMap<&'a str, Option<usize>>,
    pub(super) uris: Vec<String>,
    pub(super) any_unlinked: bool,
}

impl<'a> Images<'a> {
    pub(super) fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, numbers: HashMap::default(), uris: Vec::new(), any_unlinked: false }
    }

    pub(super) fn material(&mut self, material: &'a Material) -> Json {
        let color = material.base_color.map(|channel| channel.clamp(0.0, 1.0));
        let mut json = json!({
            "name": material.name,
            "alphaMode": if color[3] < 1.0 { "BLEND" } else { "OPAQUE" },
            "pbrMetallicRoughness": {
                "baseColorFactor": color,
                "metallicFactor": material.metallic.clamp(0.0, 1.0),
                "roughnessFactor": material.roughness.clamp(0.0, 1.0),
            },
        });
        // glTF has one image for metalness and roughness.
        let is_packed = material.textures.metallic == material.textures.roughness;
        let packed = is_packed.then_some("metallicRoughness");
        let slots = [Some("baseColor"), Some("normal"), packed, packed, Some("occlusion"), Some("emissive")];
        for ((path, slot), extra) in material.textures.paths().into_iter().zip(slots).zip(EXTRA_PATHS) {
            match slot.and_then(|slot| Some((slot, self.link(path)?))) {
                Some((slot @ ("baseColor" | "metallicRoughness"), index)) => {
                    json["pbrMetallicRoughness"][format!("{slot}Texture")] = json!({"index": index});
                }
                Some((slot, index)) => json[format!("{slot}Texture")] = json!({"index": index}),
                None if path.is_empty() => {}
                None => (json["extras"][extra], self.any_unlinked) = (path.into(), true),
            }
        }
        if json.get("emissiveTexture").is_some() {
            json["emissiveFactor"] = json!([1, 1, 1]);
        }
        json
    }

    fn link(&mut self, path: &'a str) -> Option<usize> {
        *self.numbers.entry(path).or_insert_with(|| {
            let extension = Path::new(path).extension()?;
            let is_for_gltf = ["png", "jpg", "jpeg"].iter().any(|known| extension.eq_ignore_ascii_case(known));
            (is_for_gltf && portable(path) == path && self.folder?.join(path).is_file()).then(|| {
                self.uris.push(utf8_percent_encode(path, ESCAPED).to_string());
                self.uris.len() - 1
            })
        })
    }
}
