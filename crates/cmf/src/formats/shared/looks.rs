//! Emission and opacity, which MTL and FBX both say more loosely than a material holds them.

use cmf_runtime::ImageSlot::{BaseColor, Opacity};
use cmf_runtime::{AlphaMode, Channel, ImageUse, Material};

/// Splits emitted light into a colour of at most 1 and a strength.
pub(crate) fn set_emission(material: &mut Material, light: [f32; 3]) {
    let light = light.map(|channel| if channel > 0.0 { channel.min(f32::MAX) } else { 0.0 });
    material.emissive_strength = light.into_iter().fold(1.0, f32::max);
    material.emissive = light.map(|channel| channel / material.emissive_strength);
}

/// Gives the material its alpha, once it has its images. An opacity image that only repeats the
/// base colour's alpha gives up its slot.
pub(crate) fn set_opacity(material: &mut Material, alpha: f32) {
    material.base_color[3] = alpha.clamp(0.0, 1.0);
    if alpha < 1.0 || material.has_image(Opacity) {
        material.alpha_mode = AlphaMode::Blend;
    }
    if material.textures[Opacity] == material.textures[BaseColor]
        && material.images[Opacity] == (ImageUse { channel: Channel::Alpha, ..material.images[BaseColor] })
    {
        material.remove_image(Opacity);
    }
}
