//! Materials, and what their textures do to UVs.

use std::borrow::Cow;

use glam::{DAffine2, DVec2};
use percent_encoding::percent_decode_str;

use super::buffers::is_embedded;
use super::json::{self, Root, TextureUse};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::Context;
use crate::formats::text::image_path;
use crate::mesh::{Material, Textures, portable};
use crate::options::Loss;

/// Where a material's `extras` hold the paths of images that we wrote no link to.
pub(super) const EXTRA_PATHS: [&str; 6] =
    ["baseColorPath", "normalPath", "metallicPath", "roughnessPath", "occlusionPath", "emissivePath"];

pub(super) fn read_all(root: &Root, context: &mut Context) -> Result<Vec<Material>> {
    if root.images.iter().any(|image| image.uri.as_deref().is_none_or(is_embedded)) {
        context.leave_out(Loss::EmbeddedImages);
    }
    memory::collect(root.materials.iter().map(|material| {
        let is_baked = |texture: &TextureUse| material.uv_transform(texture.uv_set()) == texture.uv_transform();
        if !material.textures().into_iter().flatten().all(is_baked) {
            context.leave_out(Loss::TextureTransforms);
        }
        let pbr = &material.pbr_metallic_roughness;
        let (color, metallic, roughness) = match &material.extensions.glossy {
            Some(glossy) => (glossy.diffuse_factor, 0.0, 1.0 - glossy.glossiness_factor.unwrap_or(1.0)),
            None => (pbr.base_color_factor, pbr.metallic_factor.unwrap_or(1.0), pbr.roughness_factor.unwrap_or(1.0)),
        };
        let (linked, extra) = (material.textures(), |slot: usize| material.extras[EXTRA_PATHS[slot]].as_str());
        let path = |slot| path(root, linked[slot], context).or_else(|| extra(slot).map(portable)).unwrap_or_default();
        Material {
            name: material.name.clone().unwrap_or_default(),
            base_color: color.unwrap_or([1.0; 4]),
            metallic,
            roughness,
            textures: Textures::from_paths(std::array::from_fn(path)),
        }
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

    /// The transform of the first texture that uses a UV set.
    pub(super) fn uv_transform(&self, set: usize) -> DAffine2 {
        let first = self.textures().into_iter().flatten().find(|texture| texture.uv_set() == set);
        first.map_or(DAffine2::IDENTITY, TextureUse::uv_transform)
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
