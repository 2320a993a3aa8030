//! Writing materials, with their textures, samplers and images.
//!
//! A link to an image that is missing makes a glTF file invalid, and some viewers then refuse all
//! of it. So only an image that a viewer can load becomes a texture. Any other path goes in the
//! material's `extras`, from where it is read again.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use cmf_runtime::{AlphaMode, Image, ImageSlot, ImageUse, Material};
use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::texture::{self, extra_path};
use crate::images::is_usable;
use crate::options::Loss;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Equal items get one number.
#[derive(Default)]
pub(super) struct List {
    pub(super) items: Vec<Json>,
    numbers: HashMap<String, usize>,
}

impl List {
    fn number(&mut self, item: Json) -> usize {
        *self.numbers.entry(item.to_string()).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// What the materials refer to.
pub(super) struct Materials<'a> {
    embedded: &'a [Arc<Image<'static>>],
    /// How many the meshes have.
    uv_sets: usize,
    /// The paths that lead nowhere.
    broken: &'a HashSet<String>,
    /// The buffer view of the first embedded image.
    first_view: usize,
    pub(super) textures: List,
    pub(super) samplers: List,
    pub(super) images: List,
    pub(super) extensions: BTreeSet<&'static str>,
    pub(super) losses: BTreeSet<Loss>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(
        embedded: &'a [Arc<Image<'static>>],
        uv_sets: usize,
        broken: &'a HashSet<String>,
        first_view: usize,
    ) -> Self {
        let [textures, samplers, images] = Default::default();
        Self {
            embedded,
            uv_sets,
            broken,
            first_view,
            textures,
            samplers,
            images,
            extensions: BTreeSet::new(),
            losses: BTreeSet::new(),
        }
    }

    pub(super) fn material(&mut self, material: &Material) -> Json {
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let mut json = json!({
            "name": material.name,
            "alphaMode": (["OPAQUE", "MASK", "BLEND"][material.alpha_mode as usize]),
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color.map(unit),
                "metallicFactor": unit(material.metallic),
                "roughnessFactor": unit(material.roughness),
            },
        });
        if material.alpha_mode == AlphaMode::Mask {
            json["alphaCutoff"] = material.alpha_cutoff.max(0.0).into();
        }
        if material.double_sided {
            json["doubleSided"] = true.into();
        }
        if material.unlit {
            self.extend(&mut json, "KHR_materials_unlit", json!({}));
        }
        // What a colour has above 1 goes into the strength.
        let brightest = material.emissive.into_iter().fold(1.0, f32::max);
        if material.emissive != [0.0; 3] {
            json["emissiveFactor"] = json!(material.emissive.map(|channel| unit(channel / brightest)));
        }
        let strength = (brightest * material.emissive_strength).clamp(0.0, f32::MAX);
        if strength != 1.0 {
            self.extend(&mut json, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        material.slots().for_each(|slot| self.add_texture(&mut json, material, slot));
        json
    }

    fn extend(&mut self, json: &mut Json, extension: &'static str, content: Json) {
        json["extensions"][extension] = content;
        self.extensions.insert(extension);
    }

    fn add_texture(&mut self, json: &mut Json, material: &Material, slot: ImageSlot) {
        let Some(mut used) = is_usable(material, slot).then(|| self.texture(material, slot)).flatten() else {
            // Without its image the colour would light the whole surface.
            if slot == ImageSlot::Emissive {
                let color = json.as_object_mut().and_then(|material| material.remove("emissiveFactor"));
                json["extras"]["emissiveFactor"] = color.unwrap_or(json!([0, 0, 0]));
            }
            match &material.textures[slot][..] {
                "" => self.losses.insert(Loss::EmbeddedImages),
                path => {
                    json["extras"][extra_path(slot)] = path.into();
                    self.losses.insert(Loss::ImageLinks)
                }
            };
            return;
        };
        match slot {
            ImageSlot::BaseColor => json["pbrMetallicRoughness"]["baseColorTexture"] = used,
            ImageSlot::Metallic | ImageSlot::Roughness => {
                json["pbrMetallicRoughness"]["metallicRoughnessTexture"] = used
            }
            ImageSlot::Normal => {
                used["scale"] = material.normal_scale.into();
                json["normalTexture"] = used;
            }
            ImageSlot::Occlusion => {
                used["strength"] = material.occlusion_strength.clamp(0.0, 1.0).into();
                json["occlusionTexture"] = used;
            }
            ImageSlot::Emissive => json["emissiveTexture"] = used,
            // Opacity that is arranged is the base colour's alpha.
            _ => {}
        }
    }

    /// `None` if a viewer could not use the image.
    fn texture(&mut self, material: &Material, slot: ImageSlot) -> Option<Json> {
        let (usage, path) = (&material.images[slot], &material.textures[slot]);
        if self.uv_sets == 0 {
            return None;
        }
        let image = match usage.embedded.map(|number| number as usize) {
            Some(number) => {
                let image = &self.embedded[number];
                json!({"name": image.name, "mimeType": image.media_type, "bufferView": self.first_view + number})
            }
            None => {
                let extension = Path::new(path).extension()?;
                let is_for_gltf = ["png", "jpg", "jpeg"].iter().any(|known| extension.eq_ignore_ascii_case(known));
                (is_for_gltf && !self.broken.contains(path))
                    .then(|| json!({"uri": utf8_percent_encode(path, ESCAPED).to_string()}))?
            }
        };
        let texture =
            json!({"source": self.images.number(image), "sampler": self.samplers.number(texture::sampler(usage))});
        let mut used = json!({"index": self.textures.number(texture)});
        if usage.uv_set == 1 && self.uv_sets > 1 {
            used["texCoord"] = 1.into();
        }
        if usage.transform != ImageUse::IDENTITY {
            let (transform, is_whole) = texture::transform(usage);
            self.extend(&mut used, "KHR_texture_transform", transform);
            self.losses.extend((!is_whole).then_some(Loss::TextureTransforms));
        }
        Some(used)
    }
}
