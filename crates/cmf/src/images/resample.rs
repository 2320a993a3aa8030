//! The same picture at another size, as a mip level is.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::pixels::Pixels;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::color::{LINEAR_OF_SRGB_BYTE, Srgb};

/// What an image's numbers stand for, which decides how they are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// sRGB, which is averaged in linear light.
    Color,
    /// The same, but a pixel counts as far as its alpha lets it show.
    ColorWithAlpha,
    /// A direction, which keeps its unit length.
    Normal,
    /// Numbers that have nothing to do with each other.
    Values,
}

/// What a clear pixel counts for, out of 255. Where all are clear they keep their colour, which a GPU
/// blends into the edge beside them.
const LEAST_WEIGHT: f32 = 1.0 / 256.0;

static SRGB: LazyLock<Srgb> = LazyLock::new(Srgb::new);

impl Pixels {
    /// An image that `is_blocky` keeps its hard edges as it grows.
    pub(crate) fn resized(self, size: [u32; 2], meaning: Meaning, is_blocky: bool) -> Result<Self> {
        if size == self.size {
            return Ok(self);
        }
        // Overshoot could leave a pixel with no weight at all.
        self.resampled(size, meaning, !is_blocky && meaning != Meaning::ColorWithAlpha)
    }

    /// The next mip level.
    pub(crate) fn halved(&self, meaning: Meaning) -> Result<Self> {
        self.resampled(self.size.map(|side| (side / 2).max(1)), meaning, false)
    }

    fn resampled(&self, size: [u32; 2], meaning: Meaning, may_overshoot: bool) -> Result<Self> {
        let [across, down] = [0, 1].map(|axis| Taps::new(self.size[axis], size[axis], may_overshoot));
        let (taps, table, srgb) = ([&across?, &down?], &*LINEAR_OF_SRGB_BYTE, &*SRGB);
        let plain = |pixel: [u8; 4]| Vec4::from(pixel.map(f32::from));
        let light = |[red, green, blue, _]: [u8; 4]| Vec3::from([red, green, blue].map(|value| table[value as usize]));
        let color = |light: Vec3, alpha: f32| {
            let [red, green, blue] = srgb.encode(light.max(Vec3::ZERO));
            [red, green, blue, byte(alpha)]
        };
        let values = match meaning {
            Meaning::Color => {
                self.filtered(taps, |pixel| light(pixel).extend(pixel[3].into()), |sum| color(sum.xyz(), sum.w))
            }
            Meaning::ColorWithAlpha => self.filtered(
                taps,
                |pixel| light(pixel).extend(1.0) * (f32::from(pixel[3]) + LEAST_WEIGHT),
                |sum| color(sum.xyz() / sum.w, sum.w - LEAST_WEIGHT),
            ),
            Meaning::Normal => self.filtered(taps, plain, |sum| {
                let normal = (sum.xyz() - 127.5).normalize_or(Vec3::Z);
                (normal * 127.5 + 127.5).extend(sum.w).to_array().map(byte)
            }),
            Meaning::Values => self.filtered(taps, plain, |sum| sum.to_array().map(byte)),
        };
        Ok(Self { size, values: values? })
    }

    /// Each new row is a sum of old rows, and each pixel a sum along that. `load` gives what can be
    /// summed, and `store` makes a pixel of it again.
    fn filtered(
        &self,
        [across, down]: [&Taps; 2],
        load: impl Fn([u8; 4]) -> Vec4 + Sync,
        store: impl Fn(Vec4) -> [u8; 4] + Sync,
    ) -> Result<Vec<[u8; 4]>> {
        let (old_width, width) = (self.size[0] as usize, across.spans.len());
        let mut values = memory::zeroed(width * down.spans.len())?;
        let rows = parallel::BLOCK.div_ceil(old_width.max(width));
        let bands = values.chunks_mut(rows * width).zip(down.spans.chunks(rows));
        parallel::for_each_with(bands, |sums: &mut Vec<Vec4>, (band, spans)| {
            memory::pad(sums, old_width, Vec4::ZERO)?;
            for (row, span) in band.chunks_mut(width).zip(spans) {
                sums.fill(Vec4::ZERO);
                for &(old_row, weight) in &down.taps[span.clone()] {
                    let old = &self.values[old_row as usize * old_width..][..old_width];
                    sums.iter_mut().zip(old).for_each(|(sum, &pixel)| *sum += load(pixel) * weight);
                }
                for (pixel, span) in row.iter_mut().zip(&across.spans) {
                    let terms = across.taps[span.clone()].iter();
                    *pixel = store(terms.fold(Vec4::ZERO, |sum, &(at, weight)| sum + sums[at as usize] * weight));
                }
            }
            Ok(())
        })?;
        Ok(values)
    }
}

/// Adding 2^23 rounds a half to the even side, so that a chain of levels does not grow brighter.
#[inline]
fn byte(value: f32) -> u8 {
    (value.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}

/// Along one axis, the old pixels that make each new one.
struct Taps {
    /// An old pixel and its share.
    taps: Vec<(u32, f32)>,
    spans: Vec<Range<usize>>,
}

impl Taps {
    /// A new pixel is the mean of the area that it covers. That would blur an image that hardly shrinks,
    /// so one that `may_overshoot` follows a Catmull-Rom spline instead.
    fn new(old: u32, new: u32, may_overshoot: bool) -> Result<Self> {
        let (scale, mut taps) = (f64::from(old) / f64::from(new), Vec::new());
        let mut spans = memory::with_capacity(new as usize)?;
        for at in 0..new {
            let (first, [start, end]) = (taps.len(), [at, at + 1].map(|edge| f64::from(edge) * scale));
            let mut add = |at: i64, weight: f64| match weight as f32 {
                0.0 => Ok(()),
                weight => memory::push(&mut taps, (at.clamp(0, i64::from(old) - 1) as u32, weight)),
            };
            if may_overshoot && scale < 1.25 {
                let middle = (start + end) / 2.0 - 0.5;
                (middle.floor() as i64 - 1..).take(4).try_for_each(|at| add(at, catmull_rom(at as f64 - middle)))?;
            } else {
                let share = |at: f64| (end.min(at + 1.0) - start.max(at)) / scale;
                (start as i64..end.ceil() as i64).try_for_each(|at| add(at, share(at as f64)))?;
            }
            spans.push(first..taps.len());
        }
        Ok(Self { taps, spans })
    }
}

fn catmull_rom(distance: f64) -> f64 {
    match distance.abs() {
        x @ ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        x => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
    }
}
