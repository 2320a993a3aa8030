//! Shade in the hollows, judged from what the canvas shows around each pixel. The estimate is
//! McGuire and others' Alchemy ambient obscurance.

use glam::{Vec2, Vec3};

use super::camera::Camera;
use super::raster::{Canvas, Hit};
use crate::base::error::Result;
use crate::base::parallel;

const TAPS: usize = 32;
/// Neighbouring pixels turn their taps differently, which trades bands for fine grain.
const TURNS: usize = 16;
/// How far a surface shades another, on the stage.
const REACH: f32 = 0.22;

pub(super) struct Occlusion<'a> {
    camera: &'a Camera,
    samples: usize,
    width: usize,
    /// For each pixel, what it shows, in the view; far away if nothing.
    places: Vec<Vec3>,
    /// Offsets in pixels, on a spiral.
    taps: [[[isize; 2]; TAPS]; TURNS],
}

impl<'a> Occlusion<'a> {
    pub(super) fn new(canvas: &Canvas, camera: &'a Camera, samples: usize) -> Result<Self> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let [width, height] = canvas.size.map(|side| side / samples);
        let radius = (REACH * camera.zoom / samples as f32).min(width.max(height) as f32);
        let tap = |turn: usize, tap: usize| {
            let lead = (turn * 7 % TURNS) as f32 / TURNS as f32;
            let direction = Vec2::from_angle(tap as f32 * GOLDEN_ANGLE + lead * std::f32::consts::TAU);
            (direction * radius * (tap as f32 + 1.0) / TAPS as f32).round().to_array().map(|offset| offset as isize)
        };
        let taps = std::array::from_fn(|turn| std::array::from_fn(|index| tap(turn, index)));
        let mut occlusion = Self { camera, samples, width, places: Vec::new(), taps };
        let middle = |pixel: usize| [pixel % width, pixel / width].map(|at| at * samples + samples / 2);
        occlusion.places = parallel::tabulate(width * height, |pixel| {
            let sample @ [x, y] = middle(pixel);
            canvas.at(x, y).map_or(Vec3::NEG_Z * 100.0, |hit| occlusion.place(sample, hit))
        })?;
        Ok(occlusion)
    }

    #[inline]
    fn place(&self, [x, y]: [usize; 2], hit: Hit) -> Vec3 {
        self.camera.unproject(Vec3::new(x as f32, y as f32, hit.nearness()))
    }

    /// How much of the sky the surface at a sample sees, from 0 to 1.
    pub(super) fn openness(&self, sample: [usize; 2], hit: Hit, normal: Vec3) -> f32 {
        let (here, [x, y]) = (self.place(sample, hit), sample.map(|at| at / self.samples));
        let mut hidden = 0.0;
        for [right, down] in self.taps[y % 4 * 4 + x % 4] {
            let (x, y) = (x.wrapping_add_signed(right), y.wrapping_add_signed(down));
            let Some(&other) = self.places.get(y.wrapping_mul(self.width).wrapping_add(x)).filter(|_| x < self.width)
            else {
                continue;
            };
            let (offset, distance_squared) = (other - here, other.distance_squared(here) + 1e-5);
            // The margin keeps flat triangles from shading their own smooth normals.
            let rise = (offset.dot(normal) / distance_squared.sqrt() - 0.15).max(0.0);
            hidden += rise * (1.0 - distance_squared * (0.25 / (REACH * REACH))).max(0.0);
        }
        let open = (1.0 - 1.5 * hidden / TAPS as f32).max(0.0);
        0.1 + 0.9 * open * open
    }
}
