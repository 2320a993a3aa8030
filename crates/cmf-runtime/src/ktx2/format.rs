//! The table of the ways to store pixels.

/// How pixels share their bytes, whatever their colour space.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Rgba,
    Bc4,
    Bc5,
    Bc7,
    Astc,
}

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $vulkan:literal, $dxgi:literal, $gl:literal, $name:literal, $packing:ident;)*) => {
        /// How a [`GpuImage`](crate::GpuImage) stores its pixels.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum PixelFormat {
            $($(#[$doc])* $variant,)*
        }

        impl PixelFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its `VkFormat`, which is also its number in the file.
            pub fn vulkan(self) -> u32 {
                [$($vulkan),*][self as usize]
            }

            /// Its `DXGI_FORMAT`. Direct3D has none for ASTC.
            pub fn dxgi(self) -> Option<u32> {
                Some([$($dxgi),*][self as usize]).filter(|&number| number != 0)
            }

            /// Its internal format in OpenGL and OpenGL ES.
            pub fn opengl(self) -> u32 {
                [$($gl),*][self as usize]
            }

            /// Its name in WebGPU, such as `bc7-rgba-unorm-srgb`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub(super) fn packing(self) -> Packing {
                [$(Packing::$packing),*][self as usize]
            }
        }
    };
}

formats! {
    /// A byte for each of red, green, blue and alpha.
    Rgba8 = 37, 28, 0x8058, "rgba8unorm", Rgba;
    /// The same, with the colour in sRGB.
    Rgba8Srgb = 43, 29, 0x8C43, "rgba8unorm-srgb", Rgba;
    /// Red alone.
    Bc4 = 139, 80, 0x8DBB, "bc4-r-unorm", Bc4;
    /// Red and green.
    Bc5 = 141, 83, 0x8DBD, "bc5-rg-unorm", Bc5;
    /// Four channels.
    Bc7 = 145, 98, 0x8E8C, "bc7-rgba-unorm", Bc7;
    /// The same, with the colour in sRGB.
    Bc7Srgb = 146, 99, 0x8E8D, "bc7-rgba-unorm-srgb", Bc7;
    /// Four channels, for phones.
    Astc4x4 = 157, 0, 0x93B0, "astc-4x4-unorm", Astc;
    /// The same, with the colour in sRGB.
    Astc4x4Srgb = 158, 0, 0x93D0, "astc-4x4-unorm-srgb", Astc;
}

impl PixelFormat {
    /// Whether the GPU turns its colour from sRGB into linear light.
    pub fn is_srgb(self) -> bool {
        self.name().ends_with("srgb")
    }

    /// The pixels along each side of a block: 4, or 1 for plain RGBA.
    pub fn block_side(self) -> u32 {
        if self.packing() == Packing::Rgba { 1 } else { 4 }
    }

    /// The bytes in a block.
    pub fn block_bytes(self) -> usize {
        match self.packing() {
            Packing::Rgba => 4,
            Packing::Bc4 => 8,
            Packing::Bc5 | Packing::Bc7 | Packing::Astc => 16,
        }
    }

    /// The bytes that so many pixels across and down take, in whole blocks.
    pub fn byte_count(self, size: [u32; 2]) -> u64 {
        let [columns, rows] = size.map(|side| u64::from(side.div_ceil(self.block_side())));
        (columns * rows).saturating_mul(self.block_bytes() as u64)
    }
}
