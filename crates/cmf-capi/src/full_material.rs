//! All of a material, both ways.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::{AlphaMode, ImageSlot, Material};

use crate::arguments::{array, choice, growable, required_growable, string};
use crate::call::{Result, each};
use crate::image::{CMF_Image, GivenImages};
use crate::lender::Lender;
use crate::texture::CMF_Texture;

/// What a material's alpha does.
#[repr(C)]
pub enum CMF_AlphaMode {
    /// Nothing.
    CMF_ALPHA_OPAQUE = 0,
    /// It cuts the surface out where it is under the cutoff.
    CMF_ALPHA_MASK = 1,
    /// It blends the surface over what is behind.
    CMF_ALPHA_BLEND = 2,
}

/// A metallic-roughness material, as in glTF. A texture multiplies its value, and is NULL if there is none.
///
/// If you copy one that the library lends, or a texture or image, set the copy's `StructSize` again.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_FullMaterial {
    /// `sizeof(CMF_FullMaterial)`.
    pub StructSize: u32,
    /// If not 0, a zero means zero where it would stand for a default: in the cutoff, the strengths, the
    /// scale and the textures' transforms. It is 1 in every material that the library lends.
    pub ExactZeros: u32,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// Linear red, green and blue, and alpha.
    pub BaseColor: [f32; 4],
    /// From 0 to 1.
    pub Metallic: f32,
    /// From 0 to 1.
    pub Roughness: f32,
    /// A #CMF_AlphaMode.
    pub AlphaMode: u32,
    /// With `CMF_ALPHA_MASK`, the least alpha that is drawn. 0 means 0.5.
    pub AlphaCutoff: f32,
    /// If not 0, back faces are drawn, with their normals turned round.
    pub DoubleSided: u32,
    /// If not 0, the base colour shows as it is, with no lighting.
    pub Unlit: u32,
    /// The linear colour that it emits.
    pub Emissive: [f32; 3],
    /// Multiplies that colour. 0 means 1.
    pub EmissiveStrength: f32,
    /// Multiplies X and Y of the normal map. 0 means 1.
    pub NormalScale: f32,
    /// How much the occlusion image counts, up to 1. 0 means 1.
    pub OcclusionStrength: f32,
    /// The base colour in sRGB, and alpha.
    pub BaseColorTexture: *const CMF_Texture,
    /// The tangent-space normal map, with green up.
    pub NormalTexture: *const CMF_Texture,
    /// Metalness.
    pub MetallicTexture: *const CMF_Texture,
    /// Roughness.
    pub RoughnessTexture: *const CMF_Texture,
    /// Ambient occlusion.
    pub OcclusionTexture: *const CMF_Texture,
    /// Emitted light in sRGB.
    pub EmissiveTexture: *const CMF_Texture,
    /// Alpha, in place of that of the base colour's image.
    pub OpacityTexture: *const CMF_Texture,
}

/// Copies of `count` materials that count into `images`, under the contract of [`crate::arguments`].
pub(crate) unsafe fn read_materials(
    first: *const *const CMF_FullMaterial,
    count: u32,
    name: &str,
    images: &mut GivenImages,
) -> Result<Vec<Material>> {
    // SAFETY: the same contract.
    unsafe { each(array(first, count as usize, name)?, |&own| required_growable(own, "FullMaterial")?.read(images)) }
}

impl CMF_FullMaterial {
    /// It points into `images`, which are its model's.
    pub(crate) fn new(material: &Material, images: &[CMF_Image], lender: &mut Lender) -> Result<Self> {
        let mut lent = Self {
            StructSize: size_of::<Self>() as u32,
            ExactZeros: 1,
            Name: lender.text(&material.name)?,
            BaseColor: material.base_color,
            Metallic: material.metallic,
            Roughness: material.roughness,
            AlphaMode: material.alpha_mode as u32,
            AlphaCutoff: material.alpha_cutoff,
            DoubleSided: material.double_sided.into(),
            Unlit: material.unlit.into(),
            Emissive: material.emissive,
            EmissiveStrength: material.emissive_strength,
            NormalScale: material.normal_scale,
            OcclusionStrength: material.occlusion_strength,
            ..Self::zeroed()
        };
        for (slot, texture) in lent.textures().into_iter().filter(|&(slot, _)| material.has_image(slot)) {
            let path = lender.text(&material.textures[slot])?;
            *texture = lender.value(CMF_Texture::new(path, &material.images[slot], images))?;
        }
        Ok(lent)
    }

    /// A copy that counts into `images`, under the contract of [`crate::arguments`].
    unsafe fn read(mut self, images: &mut GivenImages) -> Result<Material> {
        let (default, exact_zeros) = (Material::default(), self.ExactZeros != 0);
        let or = |value: f32, default| if value == 0.0 && !exact_zeros { default } else { value };
        let mut material = Material {
            // SAFETY: the same contract.
            name: unsafe { string(self.Name, "a material's name") }?,
            base_color: self.BaseColor,
            metallic: self.Metallic,
            roughness: self.Roughness,
            alpha_mode: choice(self.AlphaMode, AlphaMode::ALL, "AlphaMode")?,
            alpha_cutoff: or(self.AlphaCutoff, default.alpha_cutoff),
            double_sided: self.DoubleSided != 0,
            unlit: self.Unlit != 0,
            emissive: self.Emissive,
            emissive_strength: or(self.EmissiveStrength, default.emissive_strength),
            normal_scale: or(self.NormalScale, default.normal_scale),
            occlusion_strength: or(self.OcclusionStrength, default.occlusion_strength),
            ..default
        };
        for (slot, texture) in self.textures().into_iter().filter(|(_, texture)| !texture.is_null()) {
            // SAFETY: the same contract.
            let read = unsafe { growable(*texture, "Texture")?.read(slot, exact_zeros, images) }?;
            (material.textures[slot], material.images[slot]) = read;
        }
        Ok(material)
    }

    /// The field for each slot.
    fn textures(&mut self) -> [(ImageSlot, &mut *const CMF_Texture); ImageSlot::ALL.len()] {
        [
            (ImageSlot::BaseColor, &mut self.BaseColorTexture),
            (ImageSlot::Normal, &mut self.NormalTexture),
            (ImageSlot::Metallic, &mut self.MetallicTexture),
            (ImageSlot::Roughness, &mut self.RoughnessTexture),
            (ImageSlot::Occlusion, &mut self.OcclusionTexture),
            (ImageSlot::Emissive, &mut self.EmissiveTexture),
            (ImageSlot::Opacity, &mut self.OpacityTexture),
        ]
    }
}
