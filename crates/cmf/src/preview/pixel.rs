//! A pixel from its samples: the layers, then the canvas, then the backdrop.

use glam::{Vec2, Vec3};

use super::backdrop::Backdrop;
use super::layers::{DEPTH, Layers};
use super::occlusion::Occlusion;
use super::raster::{Canvas, Hit};
use super::shade::{Face, Shader};

pub(super) struct Painter<'a> {
    pub(super) canvas: &'a Canvas,
    pub(super) shader: Shader<'a>,
    pub(super) occlusion: Occlusion<'a>,
    pub(super) backdrop: Backdrop<'a>,
    /// Along each side of a pixel.
    pub(super) samples: usize,
}

/// The last face on the canvas and in each layer, which the next sample most likely shows too.
#[derive(Default)]
pub(super) struct Recent<'a> {
    solid: Option<Face<'a>>,
    layers: [Option<Face<'a>>; DEPTH],
}

impl<'a> Painter<'a> {
    /// In linear light.
    #[inline]
    pub(super) fn color(&self, pixel: [usize; 2], layers: &Layers, recent: &mut Recent<'a>) -> Vec3 {
        if layers.is_empty() {
            return self.mean(pixel, &mut recent.solid, |_, _| 1.0);
        }
        let mut openness = None;
        self.mean(pixel, &mut recent.solid, |sample @ [x, y], sum| {
            let mut through = 1.0;
            for (&(hit, alpha), face) in layers.at(x, y).iter().zip(&mut recent.layers) {
                let face = self.face(hit, face);
                // Glass shows its own far side from behind, which is no fault, and engines cull it.
                if through == 1.0 || !face.is_wrong_side {
                    *sum += self.shade(face, sample, hit, &mut openness) * (through * alpha);
                    through *= 1.0 - alpha;
                }
            }
            through
        })
    }

    /// `in_front` adds the layers at a sample to the sum, and returns how much they let through.
    #[inline]
    fn mean(
        &self,
        [x, y]: [usize; 2],
        last: &mut Option<Face<'a>>,
        mut in_front: impl FnMut([usize; 2], &mut Vec3) -> f32,
    ) -> Vec3 {
        let (samples, mut sum, mut bare, mut openness) = (self.samples, Vec3::ZERO, 0.0, None);
        for sample_y in y * samples..(y + 1) * samples {
            for sample_x in x * samples..(x + 1) * samples {
                let sample = [sample_x, sample_y];
                let through = in_front(sample, &mut sum);
                match self.canvas.at(sample_x, sample_y) {
                    Some(hit) => sum += self.shade(self.face(hit, last), sample, hit, &mut openness) * through,
                    None => bare += through,
                }
            }
        }
        if bare > 0.0 {
            sum += self.backdrop.color((Vec2::new(x as f32, y as f32) + 0.5) * samples as f32 - 0.5) * bare;
        }
        sum / (samples * samples) as f32
    }

    #[inline]
    fn face<'f>(&self, hit: Hit, last: &'f mut Option<Face<'a>>) -> &'f Face<'a> {
        if last.as_ref().is_some_and(|face| face.triangle != hit.triangle()) {
            *last = None;
        }
        last.get_or_insert_with(|| self.shader.face(hit.triangle()))
    }

    /// The first sample's `openness` serves the whole pixel.
    #[inline(always)]
    fn shade(&self, face: &Face, sample @ [x, y]: [usize; 2], hit: Hit, openness: &mut Option<f32>) -> Vec3 {
        let point = face.at(Vec2::new(x as f32, y as f32));
        let openness = *openness.get_or_insert_with(|| self.occlusion.openness(sample, hit, point.normal));
        self.shader.color(face, &point, openness)
    }
}
