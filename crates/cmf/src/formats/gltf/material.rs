//! Materials, with the way in which each samples its images.

use cmf_runtime::ImageSlot::{self, *};
use cmf_runtime::{AlphaMode, Filter, ImageUse, Mipmaps, Wrap};
use glam::{DAffine2, DVec2};

use super::buffers::Buffers;
use super::image::{Images, Source};
use super::json::{self, Glossy, Index, Sampler, TextureUse};
use super::material_losses;
use super::texture::{FILTERS, FLIP_V, WRAPS, extra_path, is_our_extra};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::formats::text::image_path;
use crate::formats::{Context, Purpose};
use crate::images::Doubt;
use crate::mesh::Material;
use crate::model::Model;
use crate::options::Loss;

/// Those that none of the model's nodes uses stay blank, so that their images are not read.
pub(super) fn read_all(buffers: &Buffers, model: &mut Model, context: &mut Context) -> Result<()> {
    let all = &buffers.root.materials;
    let mut is_used = memory::filled(false, all.len())?;
    for &number in model.nodes.iter().flat_map(|node| &node.object).flat_map(|object| &object.materials).flatten() {
        is_used[number] = true;
    }
    let (mut materials, mut images) = (memory::with_capacity(all.len())?, Images::new(buffers)?);
    for (number, source) in all.iter().enumerate() {
        let mut material = Material { name: source.name.clone().unwrap_or_default(), ..Material::default() };
        if is_used[number] {
            read_factors(source, &mut material, context);
            read_images(source, &mut material, &mut images, context)
                .map_err(|error| error.within(format_args!("material {number}")))?;
            if material.has_image(Opacity) {
                memory::push(&mut context.doubts, (number, Doubt::OpacityChannel))?;
            }
            material_losses::report(source, context);
            if source.extras.has_besides(is_our_extra) {
                if context.purpose == Purpose::Mesh {
                    context.leave_out(Loss::Properties);
                } else {
                    let properties = source.extras.properties_besides(is_our_extra)?;
                    memory::push(&mut model.material_properties, (number, properties))?;
                }
            }
        }
        materials.push(material);
    }
    model.materials = materials;
    Ok(())
}

fn read_factors(source: &json::Material, material: &mut Material, context: &mut Context) {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    (material.base_color, material.metallic, material.roughness) = match source.glossy() {
        Some(glossy) => from_glossy(glossy, context),
        None => (
            pbr.base_color_factor.unwrap_or([1.0; 4]),
            pbr.metallic_factor.unwrap_or(1.0),
            pbr.roughness_factor.unwrap_or(1.0),
        ),
    };
    match source.alpha_mode.as_deref().unwrap_or("OPAQUE") {
        "OPAQUE" => {}
        "BLEND" => material.alpha_mode = AlphaMode::Blend,
        "MASK" => (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, source.alpha_cutoff.unwrap_or(0.5)),
        other => context.note(&format!("\"{other:.200}\" is not an alpha mode, so its materials are opaque")),
    }
    material.double_sided = source.double_sided;
    material.unlit = extensions.unlit.is_some();
    material.emissive = source.emissive_factor;
    material.emissive_strength = extensions.emission.emissive_strength.unwrap_or(1.0);
    material.normal_scale = source.normal_texture.as_ref().and_then(|used| used.scale).unwrap_or(1.0);
    material.occlusion_strength = source.occlusion_texture.as_ref().and_then(|used| used.strength).unwrap_or(1.0);
}

/// The nearest base colour, metalness and roughness.
fn from_glossy(glossy: &Glossy, context: &mut Context) -> ([f32; 4], f32, f32) {
    const DIELECTRIC: f32 = 0.04;
    let diffuse @ [color @ .., alpha] = glossy.diffuse_factor.unwrap_or([1.0; 4]);
    let specular @ [red, green, blue] = glossy.specular_factor.unwrap_or([1.0; 3]);
    let glossiness = glossy.glossiness_factor.unwrap_or(1.0);
    if glossy.specular_glossiness_texture.is_some() {
        context.leave_out(Loss::OfMaterial("specular and glossiness images"));
        // The factor only scales the image, and alone it would usually make a mirror.
        return (diffuse, 0.0, 1.0 - 0.5 * glossiness);
    }
    // A metal has all its colour in its reflection.
    if glossy.diffuse_texture.is_none() && color.iter().all(|&c| c < DIELECTRIC) && red.max(green).max(blue) > 0.5 {
        return ([red, green, blue, alpha], 1.0, 1.0 - glossiness);
    }
    let is_usual = specular.iter().all(|channel| (channel - DIELECTRIC).abs() < 0.01);
    context.leave_out_if([(!is_usual, material_losses::SPECULAR)]);
    (diffuse, 0.0, 1.0 - glossiness)
}

fn read_images(
    source: &json::Material,
    material: &mut Material,
    images: &mut Images,
    context: &mut Context,
) -> Result<()> {
    let (root, uv_sets) = (images.buffers.root, source.uv_sets());
    for (slot, used) in source.textures() {
        let texture = used.index.of(&root.textures, "texture")?;
        let within = |error: Error| error.within(format_args!("texture {}", used.index.0));
        let sampler = texture.sampler.map(|index| index.of(&root.samplers, "sampler")).transpose().map_err(within)?;
        material_losses::report_texture(used, texture, context);
        let Some(uv_set) = uv_sets.iter().position(|&set| set == used.uv_set()) else {
            context.leave_out(Loss::OfMaterial("images on a third UV set"));
            continue;
        };
        let Some(image) = texture.image() else {
            context.note(&format!("texture {} is left out: it has no image", used.index.0));
            continue;
        };
        let usage = &mut material.images[slot];
        match images.source(image, context).map_err(within)? {
            Source::Inside(number) => usage.embedded = Some(*number),
            Source::At(path) => material.textures[slot] = memory::string(path)?,
            Source::Nowhere => continue,
        }
        (usage.uv_set, usage.transform) = (uv_set as u32, used.uv_transform());
        sampler.into_iter().for_each(|sampler| read_sampler(sampler, usage, context));
    }
    let extras = source.extras.value();
    for &slot in ImageSlot::ALL.iter().filter(|_| extras.is_object()) {
        if let Some(path) = extras[extra_path(slot)].as_str().filter(|_| !material.has_image(slot)) {
            material.textures[slot] = image_path(path.as_bytes(), context);
            if slot == ImageSlot::Emissive {
                material.emissive = serde_json::from_value(extras["emissiveFactor"].clone()).unwrap_or([1.0; 3]);
            }
        }
    }
    Ok(())
}

fn read_sampler(sampler: &Sampler, usage: &mut ImageUse, context: &mut Context) {
    let mut place = |given: Option<Index>, known: &[usize]| {
        let Index(given) = given?;
        known.iter().position(|&number| number == given).or_else(|| {
            context.note(&format!("{given} is not a sampler's wrap or filter, so the default is used"));
            None
        })
    };
    [usage.wrap_u, usage.wrap_v] =
        [sampler.wrap_s, sampler.wrap_t].map(|wrap| Wrap::ALL[place(wrap, &WRAPS).unwrap_or(0)]);
    let [near, far] =
        [sampler.mag_filter, sampler.min_filter].map(|filter| place(filter, FILTERS.as_flattened()).unwrap_or(0));
    (usage.magnify, usage.minify, usage.mipmaps) = (Filter::ALL[near % 2], Filter::ALL[far % 2], Mipmaps::ALL[far / 2]);
}

impl json::Material {
    /// Unless the file has its own conversion to metalness and roughness, which is better than ours.
    fn glossy(&self) -> Option<&Glossy> {
        self.extensions.glossy.as_ref().filter(|_| self.pbr_metallic_roughness.metallic_roughness_texture.is_none())
    }

    fn textures(&self) -> impl Iterator<Item = (ImageSlot, &TextureUse)> {
        let pbr = &self.pbr_metallic_roughness;
        let all = [
            (BaseColor, self.glossy().map_or(&pbr.base_color_texture, |glossy| &glossy.diffuse_texture)),
            (Normal, &self.normal_texture),
            (Metallic, &pbr.metallic_roughness_texture),
            (Roughness, &pbr.metallic_roughness_texture),
            (Occlusion, &self.occlusion_texture),
            (Emissive, &self.emissive_texture),
        ];
        all.into_iter().filter_map(|(slot, used)| Some((slot, used.as_ref()?)))
    }

    /// The file's number for each of our UV sets: the first two that images use, led by the base colour's.
    pub(super) fn uv_sets(&self) -> [usize; 2] {
        let mut sets = self.textures().map(|(_, used)| used.uv_set()).chain([0, 1]);
        let first = sets.next().unwrap_or(0);
        let second = sets.find(|&set| set != first).unwrap_or(1);
        let has_color = self.textures().any(|(slot, _)| slot == BaseColor);
        if has_color { [first, second] } else { [first.min(second), first.max(second)] }
    }
}

impl json::Texture {
    /// Extensions name images in other formats, of which WebP is the one that can be decoded.
    fn image(&self) -> Option<Index> {
        let others = self.extensions.get("EXT_texture_webp").into_iter().chain(self.extensions.values());
        std::iter::once(self).chain(others).find_map(|texture| texture.source)
    }
}

impl TextureUse {
    fn uv_set(&self) -> usize {
        self.extensions.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(self.tex_coord).0
    }

    /// Between UVs whose V points up.
    fn uv_transform(&self) -> [f32; 6] {
        let Some(transform) = &self.extensions.transform else { return ImageUse::IDENTITY };
        // The angle is counter-clockwise in an image whose V points down.
        let scale = transform.scale.map_or(DVec2::ONE, DVec2::from);
        let affine = DAffine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
        (FLIP_V * affine * FLIP_V).to_cols_array().map(|x| x as f32 + 0.0)
    }
}
