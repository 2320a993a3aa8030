//! Materials, with the tables of their fields and their images.

use std::slice;

/// A basic metallic-roughness material.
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
    /// The images that it uses.
    pub textures: Textures,
}

impl Default for Material {
    fn default() -> Self {
        Self { name: String::new(), base_color: [1.0; 4], metallic: 0.0, roughness: 1.0, textures: Textures::default() }
    }
}

/// One of the values of a [`Material`], for code that treats them all alike.
#[derive(Debug, Clone, Copy)]
pub struct MaterialField {
    /// Its name for programs, such as `base_color`.
    pub name: &'static str,
    /// Its numbers in a material.
    pub numbers: fn(&Material) -> &[f32],
}

impl MaterialField {
    /// Every field but the name and the images.
    pub const ALL: &[Self] = &[
        Self { name: "base_color", numbers: |material| &material.base_color },
        Self { name: "metallic", numbers: |material| slice::from_ref(&material.metallic) },
        Self { name: "roughness", numbers: |material| slice::from_ref(&material.roughness) },
    ];
}

macro_rules! image_slots {
    ($($(#[$doc:meta])* $variant:ident: $field:ident;)*) => {
        /// What a material can use an image for.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ImageSlot {
            $($(#[$doc])* $variant,)*
        }

        impl ImageSlot {
            /// Every slot.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name for programs, such as `base_color`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }
        }

        /// Paths of a material's images, relative to the source model and with `/` between folders. An
        /// empty path means no image. The library never opens them.
        #[derive(Debug, Clone, Default, PartialEq, Eq)]
        pub struct Textures {
            $($(#[$doc])* pub $field: String,)*
        }

        impl std::ops::Index<ImageSlot> for Textures {
            type Output = String;

            fn index(&self, slot: ImageSlot) -> &String {
                match slot {
                    $(ImageSlot::$variant => &self.$field,)*
                }
            }
        }

        impl std::ops::IndexMut<ImageSlot> for Textures {
            fn index_mut(&mut self, slot: ImageSlot) -> &mut String {
                match slot {
                    $(ImageSlot::$variant => &mut self.$field,)*
                }
            }
        }
    };
}

image_slots! {
    /// The base colour.
    BaseColor: base_color;
    /// The tangent-space normal map.
    Normal: normal;
    /// Metalness. If roughness has the same path, the image is packed as in glTF.
    Metallic: metallic;
    /// Roughness.
    Roughness: roughness;
    /// Ambient occlusion.
    Occlusion: occlusion;
    /// Emitted light.
    Emissive: emissive;
}

/// The slots that a version 2 material's own record has, in its order. No other joins them.
const RECORDED: [ImageSlot; 6] = {
    use ImageSlot::*;
    [BaseColor, Normal, Metallic, Roughness, Occlusion, Emissive]
};

impl Textures {
    /// Each slot that has an image, with its path.
    pub fn iter(&self) -> impl Iterator<Item = (ImageSlot, &str)> + Clone {
        ImageSlot::ALL.iter().map(|&slot| (slot, &self[slot][..])).filter(|(_, path)| !path.is_empty())
    }

    /// The paths of the base colour, normal, metallic, roughness, occlusion and emissive images.
    pub fn paths(&self) -> [&str; 6] {
        RECORDED.map(|slot| &self[slot][..])
    }

    /// The inverse of [`paths`](Self::paths).
    pub fn from_paths(paths: [String; 6]) -> Self {
        RECORDED.into_iter().zip(paths).collect()
    }
}

impl FromIterator<(ImageSlot, String)> for Textures {
    fn from_iter<I: IntoIterator<Item = (ImageSlot, String)>>(paths: I) -> Self {
        let mut textures = Self::default();
        paths.into_iter().for_each(|(slot, path)| textures[slot] = path);
        textures
    }
}
