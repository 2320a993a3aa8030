//! What an FBX material means, from how ufbx maps its shading model to a metallic-roughness one.

use cmf_runtime::ImageSlot::{self, *};
use cmf_runtime::{AlphaMode, Material};
use ufbx::{MaterialMap, ShaderType, Texture};

use crate::formats::shared::looks::{set_emission, set_opacity};

/// The texture of a slot, unless it is switched off.
pub(super) fn texture(source: &ufbx::Material, slot: ImageSlot) -> Option<&Texture> {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let maps: &[&MaterialMap] = match slot {
        BaseColor => &[&pbr.base_color],
        Normal if has_own_shader(source) => &[&pbr.normal_map],
        Normal => &[&pbr.normal_map, &fbx.bump],
        Metallic => &[&pbr.metalness],
        // Phong's image holds shininess.
        Roughness if source.features.pbr.enabled => &[&pbr.roughness],
        Occlusion => &[&pbr.ambient_occlusion],
        Emissive => &[&pbr.emission_color],
        Opacity if has_own_shader(source) => &[&pbr.opacity],
        Opacity => &[&fbx.transparency_color, &fbx.transparency_factor],
        _ => &[],
    };
    maps.iter().filter(|map| map.texture_enabled).find_map(|map| map.texture.as_deref())
}

/// Whether the normal slot's texture comes from a property that takes heights too.
pub(super) fn may_have_heights(source: &ufbx::Material) -> bool {
    use ShaderType::*;
    let has_one_input = [OslStandardSurface, ArnoldStandardSurface, E3DsMaxPhysicalMaterial, OpenpbrMaterial];
    source.pbr.normal_map.texture.is_none() || has_one_input.contains(&source.shader_type)
}

/// Sets the values of a material that has its images. In FBX an image takes the place of its value, where in our
/// materials the two multiply.
pub(super) fn set_values(material: &mut Material, source: &ufbx::Material) {
    let pbr = &source.pbr;
    if !material.has_image(BaseColor) {
        let factor = number(&pbr.base_factor).unwrap_or(1.0);
        let color = color(&pbr.base_color).unwrap_or([1.0; 3]).map(|channel| channel * factor);
        material.base_color[..3].copy_from_slice(&color.map(|channel| if channel.is_finite() { channel } else { 1.0 }));
    }
    let factor = |slot, value: Option<f32>| if material.has_image(slot) { Some(1.0) } else { value };
    let roughness = number(&pbr.roughness).or(number(&pbr.glossiness).map(|gloss| 1.0 - gloss));
    let (metallic, roughness) = (factor(Metallic, number(&pbr.metalness)), factor(Roughness, roughness));
    let alpha = factor(Opacity, alpha(source));
    material.metallic = metallic.unwrap_or(0.0).clamp(0.0, 1.0);
    material.roughness = roughness.unwrap_or(1.0).clamp(0.0, 1.0);
    set_opacity(material, alpha.unwrap_or(1.0));
    set_stingray_opacity(material, source);

    // Beside an image, exporters of Lambert and Phong leave a factor at 0 that the artist never saw.
    let is_meant = |factor: &f32| *factor != 0.0 || source.features.pbr.enabled;
    let (light, strength) = match material.has_image(Emissive) {
        true => ([1.0; 3], number(&pbr.emission_factor).filter(is_meant)),
        false => (color(&pbr.emission_color).unwrap_or_default(), number(&pbr.emission_factor)),
    };
    set_emission(material, light.map(|channel| channel * strength.unwrap_or(1.0)));
    if material.has_image(Normal) {
        let scale = if has_own_shader(source) { &pbr.normal_map } else { &source.fbx.bump_factor };
        material.normal_scale = number(scale).filter(|_| scale.value_components == 1).filter(is_meant).unwrap_or(1.0);
    }
    (material.double_sided, material.unlit) = (source.features.double_sided.enabled, source.features.unlit.enabled);
}

/// Such a material's Lambert and Phong properties are only stand-ins.
fn has_own_shader(source: &ufbx::Material) -> bool {
    source.features.pbr.enabled && source.shader_type != ShaderType::BlenderPhong
}

/// Programs disagree on what the transparency properties mean, but not on `Opacity`, so that comes first.
fn alpha(source: &ufbx::Material) -> Option<f32> {
    let from_transparency = || {
        let [red, green, blue] = color(&source.fbx.transparency_color).filter(|_| !has_own_shader(source))?;
        let alpha = 1.0 - number(&source.fbx.transparency_factor)? * (red + green + blue) / 3.0;
        // Some write all ones for opaque.
        (alpha > 0.0).then_some(alpha)
    };
    number(&source.pbr.opacity).or_else(|| property(source, "Opacity")).or_else(from_transparency)
}

/// Stingray's transparent and masked presets, which ufbx does not map.
fn set_stingray_opacity(material: &mut Material, source: &ufbx::Material) {
    if source.shader_type != ShaderType::ShaderfxGraph {
        return;
    }
    if property(source, "Maya|use_opacity_map").is_some_and(|on| on != 0.0) {
        material.alpha_mode = AlphaMode::Blend;
    } else if let Some(alpha) = property(source, "Maya|opacity") {
        set_opacity(material, alpha);
    }
    if let Some(cutoff) = property(source, "Maya|mask_threshold") {
        (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, cutoff);
    }
}

fn property(source: &ufbx::Material, name: &str) -> Option<f32> {
    source.element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32).filter(|x| x.is_finite())
}

fn number(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32).filter(|x| x.is_finite())
}

fn color(map: &MaterialMap) -> Option<[f32; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then_some([x, y, z].map(|channel| channel as f32))
}
