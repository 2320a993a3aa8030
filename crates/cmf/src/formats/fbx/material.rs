//! An FBX material, as ufbx maps its shading model to a metallic-roughness one.

use crate::formats::Context;
use crate::formats::text::image_path;
use crate::mesh::{Material, Textures};

pub(super) fn read(source: &ufbx::Material, context: &mut Context) -> Material {
    let pbr = &source.pbr;
    let number = |map: &ufbx::MaterialMap| map.has_value.then_some(map.value_vec4.x as f32).filter(|x| x.is_finite());
    let normal = if pbr.normal_map.texture.is_some() { &pbr.normal_map } else { &source.fbx.bump };
    let maps = [&pbr.base_color, normal, &pbr.metalness, &pbr.roughness, &pbr.ambient_occlusion, &pbr.emission_color];
    let textures = Textures::from_paths(maps.map(|map| path(map, context).unwrap_or_default()));

    // An image takes the place of the colour, where in our materials the two multiply.
    let ufbx::Vec4 { x, y, z, .. } = pbr.base_color.value_vec4;
    let color = if pbr.base_color.has_value && textures.base_color.is_empty() { [x, y, z] } else { [1.0; 3] };
    let [red, green, blue] = color.map(|channel| channel as f32 * number(&pbr.base_factor).unwrap_or(1.0));
    // Programs disagree on what the transparency properties mean, but not on this one.
    let opacity = || ufbx::find_prop(&source.element.props, "Opacity").map(|prop| prop.value_vec4.x as f32);
    let alpha = number(&pbr.opacity).or_else(opacity).unwrap_or(1.0);
    Material::basic(
        source.element.name.to_string(),
        [red, green, blue, alpha].map(|channel| if channel.is_finite() { channel } else { 1.0 }),
        number(&pbr.metalness).unwrap_or(0.0).clamp(0.0, 1.0),
        number(&pbr.roughness).unwrap_or(1.0).clamp(0.0, 1.0),
        textures,
    )
}

fn path(map: &ufbx::MaterialMap, context: &mut Context) -> Option<String> {
    // A layered texture or a shader has its images below it.
    let texture = map.texture.as_ref()?.file_textures.first()?;
    let path =
        [&texture.raw_relative_filename, &texture.raw_absolute_filename].into_iter().find(|path| !path.is_empty())?;
    Some(image_path(path, context))
}
