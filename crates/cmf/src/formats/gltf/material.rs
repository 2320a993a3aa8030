//! Materials, and what their textures do to UVs.

use std::borrow::Cow;

use cmf_runtime::ImageSlot;
use glam::{DAffine2, DVec2};
use percent_encoding::percent_decode_str;

use super::buffers::is_embedded;
use super::json::{self, Root, TextureUse};
use super::texture::{FLIP_V, extra_path};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::Context;
use crate::formats::text::image_path;
use crate::mesh::{Material, Textures};
use crate::options::Loss;

pub(super) fn read_all(root: &Root, context: &mut Context) -> Result<Vec<Material>> {
    if root.images.iter().any(|image| image.uri.as_deref().is_none_or(is_embedded)) {
        context.leave_out(Loss::EmbeddedImages);
    }
    memory::collect(root.materials.iter().map(|material| {
        let pbr = &material.pbr_metallic_roughness;
        let (color, metallic, roughness) = match &material.extensions.glossy {
            Some(glossy) => (glossy.diffuse_factor, 0.0, 1.0 - glossy.glossiness_factor.unwrap_or(1.0)),
            None => (pbr.base_color_factor, pbr.metallic_factor.unwrap_or(1.0), pbr.roughness_factor.unwrap_or(1.0)),
        };
        let linked = material.textures();
        let extra = |slot: usize| material.extras[extra_path(ImageSlot::ALL[slot])].as_str().map(String::from);
        let textures = Textures::from_paths(std::array::from_fn(|slot| {
            path(root, linked[slot], context).or_else(|| extra(slot)).unwrap_or_default()
        }));
        let mut read = Material::basic(
            material.name.clone().unwrap_or_default(),
            color.unwrap_or([1.0; 4]),
            metallic,
            roughness,
            textures,
        );
        for (&slot, used) in ImageSlot::ALL.iter().zip(linked).filter_map(|(slot, used)| Some((slot, used?))) {
            read.images[slot].uv_set = (used.uv_set() != material.main_uv_set()).into();
            read.images[slot].transform =
                (FLIP_V * used.uv_transform() * FLIP_V).to_cols_array().map(|x| x as f32 + 0.0);
        }
        read
    }))
}

fn path(root: &Root, used: Option<&TextureUse>, context: &mut Context) -> Option<String> {
    let texture = root.textures.get(used?.index.0)?;
    // Extensions name images in other formats, such as WebP.
    let source = texture.source.or_else(|| texture.extensions.values().find_map(|other| other.source))?;
    let uri = root.images.get(source.0)?.uri.as_deref().filter(|uri| !is_embedded(uri))?;
    Some(image_path(&Cow::from(percent_decode_str(uri)), context))
}

impl json::Material {
    /// In the order of [`Textures::paths`].
    fn textures(&self) -> [Option<&TextureUse>; 6] {
        let pbr = &self.pbr_metallic_roughness;
        let color = self.extensions.glossy.as_ref().map_or(&pbr.base_color_texture, |glossy| &glossy.diffuse_texture);
        let packed = &pbr.metallic_roughness_texture;
        [color, &self.normal_texture, packed, packed, &self.occlusion_texture, &self.emissive_texture]
            .map(Option::as_ref)
    }

    /// The UV set of the base colour's image.
    pub(super) fn main_uv_set(&self) -> usize {
        self.textures()[0].map_or(0, TextureUse::uv_set)
    }
}

impl TextureUse {
    fn uv_set(&self) -> usize {
        self.extensions.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(self.tex_coord).0
    }

    fn uv_transform(&self) -> DAffine2 {
        self.extensions.transform.as_ref().map_or(DAffine2::IDENTITY, |transform| {
            // The angle is counter-clockwise in an image whose V points down.
            let scale = transform.scale.map_or(DVec2::ONE, DVec2::from);
            DAffine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
        })
    }
}
