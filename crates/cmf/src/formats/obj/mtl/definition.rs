//! What a library states of a material, and what its author meant by that.

use cmf_runtime::{AlphaMode, ImageSlot, Material};

use super::map::Map;
use super::write::ALPHA_MODE;
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::Context;
use crate::formats::shared::looks::{set_emission, set_opacity};
use crate::formats::text::Cursor;
use crate::images::Doubt;
use crate::options::Loss;

/// The program that signed a library.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Author {
    #[default]
    Unknown,
    Blender,
    Cmf,
}

/// The fields are named after the keywords, which come in any order.
#[derive(Default)]
pub(super) struct Definition {
    pub(super) author: Author,
    ka: Option<[f32; 3]>,
    kd: Option<[f32; 3]>,
    ke: Option<[f32; 3]>,
    ks: Option<[f32; 3]>,
    tf: Option<[f32; 3]>,
    d: Option<f32>,
    tr: Option<f32>,
    ns: Option<f32>,
    pm: Option<f32>,
    pr: Option<f32>,
    illum: Option<f32>,
    alpha: Option<(AlphaMode, f32)>,
    /// At most one of each role.
    maps: Vec<(Role, Map)>,
    losses: Vec<Loss>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Slot(ImageSlot),
    /// Normals or heights.
    Bump,
    Ambient,
}

impl Definition {
    /// Takes a line of the file `library`. `None` if its value cannot be read.
    pub(super) fn read(
        &mut self,
        keyword: &[u8],
        cursor: &mut Cursor,
        library: &[u8],
        context: &mut Context,
    ) -> Option<()> {
        match keyword {
            b"" => self.alpha = alpha_comment(*cursor).or(self.alpha),
            b"kd" => self.kd = Some(color(cursor)?),
            b"ke" => self.ke = Some(color(cursor)?),
            b"d" => self.d = Some(number(cursor)?),
            b"tr" => self.tr = Some(number(cursor)?),
            b"ns" => self.ns = Some(number(cursor)?),
            b"pm" => self.pm = Some(number(cursor)?),
            b"pr" => self.pr = Some(number(cursor)?),
            b"ka" => self.ka = color(cursor),
            b"ks" => self.ks = color(cursor),
            b"tf" => self.tf = color(cursor),
            b"illum" => self.illum = number(cursor),
            b"pc" | b"ps" | b"aniso" if number(cursor)? == 0.0 => {}
            // Every exporter writes the first, whatever the artist did. The others only tune something else.
            b"ni" | b"km" | b"pcr" | b"anisor" | b"sharpness" | b"map_aat" => {}
            _ => match self.role(keyword) {
                Some(role) => {
                    let map = Map::read(&cursor.name(), library, context);
                    self.maps.retain(|(other, _)| *other != role);
                    self.maps.extend(map.map(|map| (role, map)));
                }
                None => self.losses.extend(Some(loss(keyword)).filter(|loss| !self.losses.contains(loss))),
            },
        }
        Some(())
    }

    fn role(&self, keyword: &[u8]) -> Option<Role> {
        Some(Role::Slot(match (keyword, self.author) {
            (b"map_kd", _) => ImageSlot::BaseColor,
            (b"map_d", _) => ImageSlot::Opacity,
            (b"map_ke", _) => ImageSlot::Emissive,
            (b"map_ao", _) => ImageSlot::Occlusion,
            (b"map_pm", _) | (b"map_refl" | b"refl", Author::Blender) => ImageSlot::Metallic,
            (b"map_pr", _) | (b"map_ns", Author::Blender) => ImageSlot::Roughness,
            (b"norm" | b"map_kn", _) | (b"map_bump" | b"bump", Author::Blender | Author::Cmf) => ImageSlot::Normal,
            (b"map_bump" | b"bump", _) => return Some(Role::Bump),
            (b"map_ka", _) => return Some(Role::Ambient),
            _ => return None,
        }))
    }

    fn map(&self, role: Role) -> Option<&Map> {
        self.maps.iter().find(|(own, _)| *own == role).map(|(_, map)| map)
    }

    /// Fills in the material of that `number`.
    pub(super) fn apply(&self, material: &mut Material, number: usize, context: &mut Context) -> Result<()> {
        for (role, map) in &self.maps {
            if let Role::Slot(slot) = *role {
                map.put(material, slot);
            }
        }
        let (normals, bump) = (self.map(Role::Slot(ImageSlot::Normal)), self.map(Role::Bump));
        if let (None, Some(bump)) = (normals, bump) {
            bump.put(material, ImageSlot::Normal);
            memory::push(&mut context.doubts, (number, Doubt::Bump))?;
        }
        material.normal_scale = normals.or(bump).and_then(|map| map.options.bump_scale).unwrap_or(1.0);
        self.set_factors(material);

        let opacity = self.map(Role::Slot(ImageSlot::Opacity));
        if let Some(stated) = self.alpha {
            (material.alpha_mode, material.alpha_cutoff) = stated;
        } else if self.author != Author::Cmf && opacity.is_some_and(|map| map.options.channel.is_none()) {
            memory::push(&mut context.doubts, (number, Doubt::OpacityChannel))?;
        }
        self.report_losses(material, context);
        Ok(())
    }

    fn set_factors(&self, material: &mut Material) {
        // Blender's images take the place of values, and Maya writes 0 for a value that has one.
        let factor = |slot: ImageSlot, stated: Option<[f32; 3]>| {
            let is_meant = |value: &[f32; 3]| match self.author {
                Author::Unknown => *value != [0.0; 3],
                Author::Blender => false,
                Author::Cmf => *value != [0.0; 3] || matches!(slot, ImageSlot::BaseColor | ImageSlot::Opacity),
            };
            if material.has_image(slot) { stated.filter(is_meant).or(Some([1.0; 3])) } else { stated }
        };
        let scalar = |slot, stated: Option<f32>| factor(slot, stated.map(|value| [value; 3])).map(|[value, ..]| value);
        let is_mirror = self.author == Author::Blender && self.illum.is_some_and(|illum| [3.0, 6.0].contains(&illum));
        let metallic = scalar(ImageSlot::Metallic, self.pm).or(self.ka.filter(|_| is_mirror).map(mean));
        // The inverse of how Blender writes roughness.
        let from_exponent = self.ns.map(|ns| 1.0 - (ns.clamp(0.0, 1000.0) / 1000.0).sqrt());
        let roughness = scalar(ImageSlot::Roughness, self.pr).or(from_exponent);
        // Scanning tools write `Tr 1` for opaque.
        let alpha = self.d.or(self.tr.map(|tr| if tr == 1.0 { 1.0 } else { 1.0 - tr })).or(self.filter_as_alpha());
        let alpha = scalar(ImageSlot::Opacity, alpha);
        let (color, light) = (factor(ImageSlot::BaseColor, self.kd), factor(ImageSlot::Emissive, self.ke));

        material.base_color[..3].copy_from_slice(&color.unwrap_or([1.0; 3]));
        (material.metallic, material.roughness) = (metallic.unwrap_or(0.0), roughness.unwrap_or(1.0));
        material.unlit = self.illum == Some(0.0);
        set_emission(material, light.unwrap_or_default());
        set_opacity(material, alpha.unwrap_or(1.0));
    }

    /// Maya writes no `d`, but `illum 4` and its opacity as `Tf`.
    fn filter_as_alpha(&self) -> Option<f32> {
        self.tf.map(mean).filter(|&alpha| self.illum == Some(4.0) && alpha > 0.0)
    }

    fn report_losses(&self, material: &Material, context: &mut Context) {
        let differs = |role, slot| self.map(role).is_some_and(|map| map.path != material.textures[slot]);
        // Other programs write white or black for none, or repeat the alpha there.
        let transmits = self.tf.is_some_and(|filter| match self.author {
            Author::Blender => filter != [0.0; 3],
            _ => ![0.0, 1.0, material.base_color[3]].iter().any(|plain| (mean(filter) - plain).abs() < 0.01),
        });
        // A grey one is some exporter's default.
        let is_tinted = self.ks.is_some_and(|color| color.iter().any(|channel| (channel - mean(color)).abs() > 0.05));
        let things = [
            (is_tinted, "specular colour"),
            (transmits, "transmission"),
            (differs(Role::Bump, ImageSlot::Normal), "height maps"),
            (differs(Role::Ambient, ImageSlot::BaseColor), "other images"),
            (self.maps.iter().any(|(_, map)| map.options.adjusts), "image adjustments"),
        ];
        context.leave_out_if(things.map(|(has, words)| (has, Loss::OfMaterial(words))));
        self.losses.iter().for_each(|&loss| context.leave_out(loss));
    }
}

/// What a line says that no material holds.
fn loss(keyword: &[u8]) -> Loss {
    Loss::OfMaterial(match keyword {
        b"pc" | b"map_pc" => "clearcoat",
        b"ps" | b"map_ps" => "sheen",
        b"aniso" => "anisotropy",
        b"map_ks" => "specular images",
        b"map_ns" => "glossiness images",
        b"map_refl" | b"refl" => "reflection images",
        b"map_disp" | b"disp" => "displacement",
        b"decal" | [b'm', b'a', b'p', b'_', ..] => "other images",
        _ => return Loss::UnknownData,
    })
}

fn alpha_comment(mut cursor: Cursor) -> Option<(AlphaMode, f32)> {
    cursor.rest().strip_prefix(ALPHA_MODE.as_bytes())?;
    cursor.advance(ALPHA_MODE.len());
    match cursor.word() {
        b"mask" => Some((AlphaMode::Mask, number(&mut cursor)?)),
        b"blend" => Some((AlphaMode::Blend, Material::default().alpha_cutoff)),
        _ => None,
    }
}

fn number(cursor: &mut Cursor) -> Option<f32> {
    cursor.has_more().then(|| cursor.f32())?
}

/// One number stands for all three.
fn color(cursor: &mut Cursor) -> Option<[f32; 3]> {
    let red = number(cursor)?;
    let mut next = || if cursor.has_more() { cursor.f32() } else { Some(red) };
    Some([red, next()?, next()?])
}

fn mean(color: [f32; 3]) -> f32 {
    (color.map(f64::from).iter().sum::<f64>() / 3.0) as f32
}
