//! The table of what a material can use an image for.

use std::ops::{Index, IndexMut};

use super::usage::{Channel, ImageUse};

macro_rules! image_slots {
    ($($(#[$doc:meta])* $variant:ident = $number:literal: $field:ident, $channel:expr;)*) => {
        /// What a material can use an image for. The numbers are those in the file.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ImageSlot {
            $($(#[$doc])* $variant = $number,)*
        }

        impl ImageSlot {
            /// Every slot, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name for programs, such as `base_color`.
            pub fn name(self) -> &'static str {
                [$(stringify!($field)),*][self as usize]
            }

            /// The channel that glTF has its value in, if that is one number. It is the default.
            pub fn usual_channel(self) -> Option<Channel> {
                [$($channel),*][self as usize]
            }
        }

        /// Paths of a material's images, relative to the model's file and with `/` between folders. An
        /// empty path means no image, or one inside the model.
        #[derive(Debug, Clone, Default, PartialEq, Eq)]
        pub struct Textures {
            $($(#[$doc])* pub $field: String,)*
        }

        impl Index<ImageSlot> for Textures {
            type Output = String;

            fn index(&self, slot: ImageSlot) -> &String {
                [$(&self.$field),*][slot as usize]
            }
        }

        impl IndexMut<ImageSlot> for Textures {
            fn index_mut(&mut self, slot: ImageSlot) -> &mut String {
                match slot {
                    $(ImageSlot::$variant => &mut self.$field,)*
                }
            }
        }
    };
}

// Stored files hold these numbers, so a row keeps its own for ever.
image_slots! {
    /// The base colour in sRGB, and alpha.
    BaseColor = 0: base_color, None;
    /// The tangent-space normal map, with green up.
    Normal = 1: normal, None;
    /// Metalness.
    Metallic = 2: metallic, Some(Channel::Blue);
    /// Roughness.
    Roughness = 3: roughness, Some(Channel::Green);
    /// Ambient occlusion.
    Occlusion = 4: occlusion, Some(Channel::Red);
    /// Emitted light in sRGB.
    Emissive = 5: emissive, None;
    /// Alpha, in place of that of the base colour's image.
    Opacity = 6: opacity, Some(Channel::Alpha);
}

/// A version 2 material's own record has the paths of so many slots. No other joins them.
pub(crate) const RECORDED_SLOTS: usize = 6;

impl Textures {
    /// Each slot that has a path, with that path.
    pub fn iter(&self) -> impl Iterator<Item = (ImageSlot, &str)> + Clone {
        ImageSlot::ALL.iter().map(|&slot| (slot, &self[slot][..])).filter(|(_, path)| !path.is_empty())
    }

    /// The paths of the base colour, normal, metallic, roughness, occlusion and emissive images.
    pub fn paths(&self) -> [&str; RECORDED_SLOTS] {
        std::array::from_fn(|slot| &self[ImageSlot::ALL[slot]][..])
    }

    /// The inverse of [`paths`](Self::paths).
    pub fn from_paths(paths: [String; RECORDED_SLOTS]) -> Self {
        let mut textures = Self::default();
        ImageSlot::ALL.iter().zip(paths).for_each(|(&slot, path)| textures[slot] = path);
        textures
    }
}

/// An [`ImageUse`] for each [`ImageSlot`], by which it is indexed.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageUses([ImageUse; ImageSlot::ALL.len()]);

impl Default for ImageUses {
    fn default() -> Self {
        let usual = |slot: usize| ImageSlot::ALL[slot].usual_channel().unwrap_or_default();
        Self(std::array::from_fn(|slot| ImageUse { channel: usual(slot), ..ImageUse::default() }))
    }
}

impl Index<ImageSlot> for ImageUses {
    type Output = ImageUse;

    fn index(&self, slot: ImageSlot) -> &ImageUse {
        &self.0[slot as usize]
    }
}

impl IndexMut<ImageSlot> for ImageUses {
    fn index_mut(&mut self, slot: ImageSlot) -> &mut ImageUse {
        &mut self.0[slot as usize]
    }
}
