//! ASTC blocks, by Arm's encoder.

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};

use cmf_runtime::PixelFormat;

use crate::base::error::{Error, Result};
use crate::base::memory;

/// It serves one format, and makes its tables when it is first used.
#[derive(Default)]
pub(super) struct Encoder(Option<Context>);

impl Encoder {
    pub(super) fn encode(
        &mut self,
        [dim_x, dim_y]: [u32; 2],
        pixels: &[[u8; 4]],
        format: PixelFormat,
        blocks: &mut [u8],
    ) -> Result<()> {
        let refusal = |error: ctt_astcenc::Error| Error::unsupported(error.to_string());
        let context = match &mut self.0 {
            Some(context) => context,
            none => {
                // The encoder aborts if memory runs out.
                memory::ensure_room(16 << 20)?;
                let profile = if format.is_srgb() { Profile::LdrSrgb } else { Profile::Ldr };
                let config = config_init(profile, 4, 4, 1, Preset::Fastest, Flags::SELF_DECOMPRESS_ONLY);
                none.insert(config.and_then(|config| Context::new(&config)).map_err(refusal)?)
            }
        };
        // The encoder reads that many pixels through the pointer, and writes none.
        assert_eq!(pixels.len(), dim_x as usize * dim_y as usize);
        let (mut slice, data_type) = (pixels.as_ptr().cast_mut().cast(), astcenc_type_ASTCENC_TYPE_U8);
        let mut image = astcenc_image { dim_x, dim_y, dim_z: 1, data_type, data: &raw mut slice };
        context.compress(&mut image, Swizzle::IDENTITY, blocks).map_err(refusal)
    }
}
