//! How a material samples an image.

use super::field::{Field, choices, fields};

/// How the image in one slot is sampled. It may gain fields.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImageUse {
    /// If the image lies inside the model, its number among the model's images. It then has no path.
    pub embedded: Option<u32>,
    /// 0 for the first UV set, and 1 for the second.
    pub uv_set: u32,
    /// From that set to the image: `u' = t[0] u + t[2] v + t[4]` and `v' = t[1] u + t[3] v + t[5]`.
    pub transform: [f32; 6],
    /// What lies beyond the left and right edges.
    pub wrap_u: Wrap,
    /// What lies beyond the top and bottom.
    pub wrap_v: Wrap,
    /// The filter from near by.
    pub magnify: Filter,
    /// The filter from far away, within a mip level.
    pub minify: Filter,
    /// The filter between mip levels.
    pub mipmaps: Mipmaps,
    /// Which channel holds the value, in a slot that has only one.
    pub channel: Channel,
}

impl ImageUse {
    /// The transform that changes nothing.
    pub const IDENTITY: [f32; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

    /// Every field. Stored files hold these numbers, so a row keeps its own.
    pub const FIELDS: &[Field<Self>] = fields![
        embedded = 0,
        uv_set = 1,
        transform = 2,
        wrap_u = 3,
        wrap_v = 4,
        magnify = 5,
        minify = 6,
        mipmaps = 7,
        channel = 8,
    ];
}

impl Default for ImageUse {
    fn default() -> Self {
        Self {
            embedded: None,
            uv_set: 0,
            transform: Self::IDENTITY,
            wrap_u: Wrap::Repeat,
            wrap_v: Wrap::Repeat,
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmaps: Mipmaps::Linear,
            channel: Channel::Red,
        }
    }
}

choices! {
    /// What lies beyond an image's edge.
    Wrap {
        /// The image again.
        #[default]
        Repeat = 0, "repeat";
        /// The pixel at the edge.
        Clamp = 1, "clamp";
        /// The image again, mirrored each time.
        Mirror = 2, "mirror";
    }

    /// How pixels are blended.
    Filter {
        /// With their neighbours.
        #[default]
        Linear = 0, "linear";
        /// Not at all, as in pixel art.
        Nearest = 1, "nearest";
    }

    /// How mip levels are used.
    Mipmaps {
        /// The two nearest are blended.
        #[default]
        Linear = 0, "linear";
        /// The nearest is taken.
        Nearest = 1, "nearest";
        /// The full image is always taken.
        None = 2, "none";
    }

    /// A channel of an image. A grey image has the same red, green and blue.
    Channel {
        /// The first.
        #[default]
        Red = 0, "red";
        /// The second.
        Green = 1, "green";
        /// The third.
        Blue = 2, "blue";
        /// The fourth, which is 1 in an image that has none.
        Alpha = 3, "alpha";
    }
}
