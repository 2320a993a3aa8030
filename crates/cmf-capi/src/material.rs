//! Basic materials, both ways.

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::{ImageSlot, Material, Textures};

use crate::arguments::string;
use crate::call::Result;
use crate::lender::Lender;

/// The basics of a metallic-roughness material. CMF_FullMaterial has the rest.
///
/// A texture is a path from the model's folder, with `/` between folders, or "" if there is no image
/// or it lies inside the model. When writing, NULL stands for "", the material blends if its alpha is
/// under 1, and it emits its emissive image.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Material {
    /// Its name, which may be empty.
    pub Name: *const c_char,
    /// Linear red, green and blue, and alpha.
    pub BaseColor: [f32; 4],
    /// From 0 to 1.
    pub Metallic: f32,
    /// From 0 to 1.
    pub Roughness: f32,
    /// The base colour.
    pub BaseColorTexture: *const c_char,
    /// The tangent-space normal map.
    pub NormalTexture: *const c_char,
    /// Metalness. If #RoughnessTexture is the same path, the image is packed as in glTF.
    pub MetallicTexture: *const c_char,
    /// Roughness.
    pub RoughnessTexture: *const c_char,
    /// Ambient occlusion.
    pub OcclusionTexture: *const c_char,
    /// Emitted light.
    pub EmissiveTexture: *const c_char,
}

impl CMF_Material {
    pub(crate) fn new(material: &Material, lender: &mut Lender) -> Result<Self> {
        let mut lent = Self {
            Name: lender.text(&material.name)?,
            BaseColor: material.base_color,
            Metallic: material.metallic,
            Roughness: material.roughness,
            ..Self::zeroed()
        };
        for (slot, path) in lent.images() {
            *path = lender.text(&material.textures[slot])?;
        }
        Ok(lent)
    }

    /// A copy, under the contract of [`crate::arguments`].
    pub(crate) unsafe fn read(mut self) -> Result<Material> {
        // SAFETY: the same contract.
        let text = |text| unsafe { string(text, "a material's name or texture") };
        let mut textures = Textures::default();
        for (slot, path) in self.images() {
            textures[slot] = text(*path)?;
        }
        Ok(Material::basic(text(self.Name)?, self.BaseColor, self.Metallic, self.Roughness, textures))
    }

    /// The field for each slot. Callers pass arrays of this struct, so it can never have more.
    fn images(&mut self) -> [(ImageSlot, &mut *const c_char); 6] {
        [
            (ImageSlot::BaseColor, &mut self.BaseColorTexture),
            (ImageSlot::Normal, &mut self.NormalTexture),
            (ImageSlot::Metallic, &mut self.MetallicTexture),
            (ImageSlot::Roughness, &mut self.RoughnessTexture),
            (ImageSlot::Occlusion, &mut self.OcclusionTexture),
            (ImageSlot::Emissive, &mut self.EmissiveTexture),
        ]
    }
}
