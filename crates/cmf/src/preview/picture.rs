//! A finished picture, and its PNG.

use std::io;
use std::path::Path;

use crate::base::error::Result;
use crate::base::memory::Buffer;
use crate::base::output::replace_file;
use crate::formats::SIGNATURE;
use crate::pipeline::ensure_ours;

/// What [`preview`](crate::preview) drew.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green and blue in sRGB, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
    /// The same for each later frame, if it moves.
    pub later_frames: Vec<Vec<[u8; 3]>>,
    /// How long each frame shows.
    pub frame_milliseconds: u16,
    /// For the user: the images that could not be drawn, and why.
    pub notes: Vec<String>,
}

impl Picture {
    /// The bytes of a PNG file, which is animated if the picture moves.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Buffer::default();
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Paeth);
        let encode = || {
            encoder.add_text_chunk("Software".into(), SIGNATURE.into())?;
            if !self.later_frames.is_empty() {
                encoder.set_animated(1 + self.later_frames.len() as u32, 0)?;
                encoder.set_frame_delay(self.frame_milliseconds, 1000)?;
            }
            let mut writer = encoder.write_header()?;
            for frame in [&self.pixels].into_iter().chain(&self.later_frames) {
                writer.write_image_data(frame.as_flattened())?;
            }
            writer.finish()
        };
        encode().map_err(io::Error::from)?;
        Ok(file.0)
    }

    /// Writes a PNG file. Without `force` it replaces only an earlier preview, because a PNG beside
    /// a model is often its texture.
    pub fn save(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        if !force {
            ensure_ours(path.as_ref(), None)?;
        }
        replace_file(path, &self.to_png()?)
    }
}
