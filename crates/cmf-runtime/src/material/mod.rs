//! Materials, with the tables of their fields and their images.

mod field;
mod image;
mod slot;
mod usage;

pub use field::{Field, FieldValue};
use field::{choices, fields};
pub use image::Image;
pub(crate) use slot::RECORDED_SLOTS;
pub use slot::{ImageSlot, ImageUses, Textures};
pub use usage::{Channel, Filter, ImageUse, Mipmaps, Wrap};

/// A metallic-roughness material, as in glTF. An image multiplies the value of its slot.
///
/// It may gain fields, so end a literal with `..Default::default()`.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Its name, which may be empty.
    pub name: String,
    /// Linear red, green and blue, and alpha. Default white.
    pub base_color: [f32; 4],
    /// From 0 to 1. Default 0.
    pub metallic: f32,
    /// From 0 to 1. Default 1.
    pub roughness: f32,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// With [`AlphaMode::Mask`], the least alpha that is drawn. Default 0.5.
    pub alpha_cutoff: f32,
    /// Whether back faces are drawn, with their normals turned round.
    pub double_sided: bool,
    /// The linear colour that it emits. Default black.
    pub emissive: [f32; 3],
    /// Multiplies that colour. Default 1.
    pub emissive_strength: f32,
    /// Multiplies X and Y of the normal map. Default 1.
    pub normal_scale: f32,
    /// How much the occlusion image counts, from 0 to 1. Default 1.
    pub occlusion_strength: f32,
    /// Whether the base colour shows as it is, with no lighting.
    pub unlit: bool,
    /// The paths of the images that lie outside the model.
    pub textures: Textures,
    /// How each image is sampled, and which lie inside the model.
    pub images: ImageUses,
}

choices! {
    /// What a material's alpha does.
    AlphaMode {
        /// Nothing.
        #[default]
        Opaque = 0, "opaque";
        /// It cuts the surface out where it is under the cutoff.
        Mask = 1, "mask";
        /// It blends the surface over what is behind.
        Blend = 2, "blend";
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            metallic: 0.0,
            roughness: 1.0,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            emissive: [0.0; 3],
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            unlit: false,
            textures: Textures::default(),
            images: ImageUses::default(),
        }
    }
}

impl Material {
    /// Every field but the name and the images. Stored files hold these numbers, so a row keeps its own.
    pub const FIELDS: &[Field<Self>] = fields![
        base_color = 0,
        metallic = 1,
        roughness = 2,
        alpha_mode = 3,
        alpha_cutoff = 4,
        double_sided = 5,
        emissive = 6,
        emissive_strength = 7,
        normal_scale = 8,
        occlusion_strength = 9,
        unlit = 10,
    ];

    /// The material that these alone describe. It blends if its alpha is under 1, and emits its
    /// emissive image if it has one.
    pub fn basic(name: String, base_color: [f32; 4], metallic: f32, roughness: f32, textures: Textures) -> Self {
        let alpha_mode = if base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let emissive = [if textures.emissive.is_empty() { 0.0 } else { 1.0 }; 3];
        Self { name, base_color, metallic, roughness, alpha_mode, emissive, textures, ..Self::default() }
    }

    /// Whether a slot has an image, by a path or inside the model.
    pub fn has_image(&self, slot: ImageSlot) -> bool {
        !self.textures[slot].is_empty() || self.images[slot].embedded.is_some()
    }

    /// The slots that have an image.
    pub fn slots(&self) -> impl Iterator<Item = ImageSlot> + Clone {
        ImageSlot::ALL.iter().copied().filter(|&slot| self.has_image(slot))
    }

    /// Leaves a slot with no image.
    pub fn remove_image(&mut self, slot: ImageSlot) {
        (self.textures[slot], self.images[slot]) = (String::new(), ImageUses::default()[slot]);
    }

    /// The numbers of all its fields, and of those of each of its slots.
    pub fn numbers(&self) -> impl Iterator<Item = f32> {
        let of_slots = ImageSlot::ALL
            .iter()
            .flat_map(move |&slot| ImageUse::FIELDS.iter().map(move |field| field.of(&self.images[slot])));
        Self::FIELDS.iter().map(|field| field.of(self)).chain(of_slots).flat_map(FieldValue::numbers)
    }
}
