//! An image with its mip levels, and its colour at a point of a triangle.

use cmf_runtime::{Filter, ImageUse, Wrap};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::base::error::Result;
use crate::images::{Meaning, Pixels};
use crate::mesh::color::LINEAR_OF_SRGB_BYTE;

/// sRGB colour and linear alpha.
pub(super) struct Texture {
    /// Each is half the one before, down to one pixel.
    levels: Vec<Pixels>,
    pub(super) is_opaque: bool,
}

impl Texture {
    /// Levels of more than `most` pixels are not kept.
    pub(super) fn new(pixels: Pixels, most: usize) -> Result<Self> {
        let is_opaque = pixels.values.iter().all(|&[.., alpha]| alpha == u8::MAX);
        let mut levels = vec![pixels];
        while let Some(last) = levels.last().filter(|last| last.values.len() > 1) {
            let half = last.halved(Meaning::Color)?;
            levels.retain(|level| level.values.len() <= most);
            levels.push(half);
        }
        Ok(Self { levels, is_opaque })
    }

    /// What lies on the triangle with these `uvs`, and these `corners` on the canvas. With no corners it is unblurred.
    pub(super) fn patch<'a>(
        &'a self,
        usage: &'a ImageUse,
        uvs: [[f32; 2]; 3],
        corners: Option<[Vec3; 3]>,
    ) -> Patch<'a> {
        let transform = Affine2::from_cols_array(&usage.transform);
        let places @ [p, q, r] =
            uvs.map(|uv| transform.transform_point2(uv.into())).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
        // Perspective is slight, so one level serves a whole triangle.
        let level = corners.map_or(0.0, |corners| {
            let ([a, b, c], size) = (corners.map(Vec3::xy), Vec2::from(self.levels[0].size.map(|side| side as f32)));
            let steps = Mat2::from_cols((q - p) * size, (r - p) * size) * Mat2::from_cols(b - a, c - a).inverse();
            0.5 * libm::log2f(steps.x_axis.length_squared().max(steps.y_axis.length_squared()))
        });
        let level = if level > 0.0 { level.min((self.levels.len() - 1) as f32) } else { 0.0 };
        Patch { texture: self, usage, places, level }
    }
}

pub(super) struct Patch<'a> {
    texture: &'a Texture,
    usage: &'a ImageUse,
    /// The corners in the image, from 0 to 1 and from the top.
    places: [Vec2; 3],
    level: f32,
}

impl Patch<'_> {
    /// In linear light. Mip levels are always blended, whatever the file asks, so that nothing sparkles.
    pub(super) fn at(&self, weights: Vec3) -> Vec4 {
        let [a, b, c] = self.places;
        let place = a + (b - a) * weights.y + (c - a) * weights.z;
        let (level, further) = (self.level as usize, self.level.fract());
        let filter = if level == 0 { self.usage.magnify } else { Filter::Linear };
        let near = self.in_level(level, place, filter);
        if further > 0.0 { near.lerp(self.in_level(level + 1, place, Filter::Linear), further) } else { near }
    }

    fn in_level(&self, level: usize, place: Vec2, filter: Filter) -> Vec4 {
        let (Pixels { size: [width, height], values }, table) = (&self.texture.levels[level], &*LINEAR_OF_SRGB_BYTE);
        let place = place * Vec2::new(*width as f32, *height as f32);
        let place = if filter == Filter::Nearest { place.floor() } else { place - 0.5 };
        let corner = place.floor();
        let pair = |at: f32, len, wrap| [0, 1].map(|step| wrapped((at as i64).saturating_add(step), len, wrap));
        let (columns, rows) = (pair(corner.x, *width, self.usage.wrap_u), pair(corner.y, *height, self.usage.wrap_v));
        let [upper, lower] = rows.map(|row| {
            let [left, right] = columns.map(|column| linear(values[row * *width as usize + column], table));
            left + (right - left) * (place.x - corner.x)
        });
        upper + (lower - upper) * (place.y - corner.y)
    }
}

#[inline]
fn wrapped(at: i64, len: u32, wrap: Wrap) -> usize {
    let len = i64::from(len);
    (match wrap {
        _ if (0..len).contains(&at) => at,
        Wrap::Repeat => at.rem_euclid(len),
        Wrap::Clamp => at.clamp(0, len - 1),
        Wrap::Mirror => at.rem_euclid(2 * len).min(2 * len - 1 - at.rem_euclid(2 * len)),
    }) as usize
}

#[inline]
fn linear([red, green, blue, alpha]: [u8; 4], table: &[f32; 256]) -> Vec4 {
    Vec4::new(table[red as usize], table[green as usize], table[blue as usize], f32::from(alpha) / 255.0)
}
