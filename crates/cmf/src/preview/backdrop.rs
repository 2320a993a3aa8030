//! What lies behind the model: a pool of light, and the model's soft shadow on the floor.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::camera::Camera;
use super::raster::{Canvas, Hit, Points};
use super::surfaces::Surfaces;
use crate::base::error::Result;
use crate::base::parallel;

const BRIGHT: Vec3 = Vec3::new(0.075, 0.088, 0.115);
const DARK: Vec3 = Vec3::new(0.011, 0.013, 0.020);

/// Cells along each side of the floor, and how far that reaches from the middle of the stage.
const CELLS: usize = 128;
const REACH: f32 = 1.5;

pub(super) struct Backdrop<'a> {
    camera: &'a Camera,
    size: Vec2,
    /// How dark each cell of the floor is.
    shadow: Vec<f32>,
}

impl<'a> Backdrop<'a> {
    pub(super) fn new(surfaces: &Surfaces, camera: &'a Camera, size: [usize; 2]) -> Result<Self> {
        let (positions, indices) = (surfaces.mesh.positions.values(), surfaces.mesh.positions.shared_indices());
        let from_below = parallel::tabulate(positions.len(), |index| {
            let place = camera.fit.place(positions[index]);
            cell(place).extend(-place.y).into()
        })?;
        let underside = Canvas::draw(Points::from_valid(from_below, indices), [CELLS; 2], |triangle, corners| {
            surfaces.alpha(triangle, corners, None).map(|alpha| move |sample| alpha.at(sample) >= 0.5)
        })?;
        // What is near the floor casts a darker and sharper shadow than what is far above.
        let cast = |fading: f32, blur: usize| {
            let darkness = |hit: Hit| 1.0 / (1.0 + fading * (camera.fit.reach.y - hit.nearness()).max(0.0));
            let cells = (0..CELLS * CELLS).map(|at| underside.at(at % CELLS, at / CELLS).map_or(0.0, darkness));
            (0..6).fold(Vec::from_iter(cells), |cells, _| blurred_and_transposed(&cells, blur))
        };
        let shadow = cast(0.7, 5).into_iter().zip(cast(14.0, 1)).map(|(soft, sharp)| 0.75 * soft + 0.6 * sharp);
        Ok(Self { camera, size: size.map(|side| side as f32).into(), shadow: shadow.collect() })
    }

    pub(super) fn color(&self, sample: Vec2) -> Vec3 {
        let from_middle = (sample / self.size - Vec2::new(0.5, 0.55)).length_squared();
        let glow = 1.0 / (1.0 + 2.5 * from_middle);
        DARK.lerp(BRIGHT, glow * glow) * (1.0 - self.darkness(sample).unwrap_or(0.0).min(0.9))
    }

    /// The shadow where the line of sight through a sample meets the floor from above.
    fn darkness(&self, sample: Vec2) -> Option<f32> {
        let on_stage = |nearness| self.camera.turn.transpose_mul_vec3(self.camera.unproject(sample.extend(nearness)));
        let (near, far) = (on_stage(1.0), on_stage(0.0));
        let fall = Some(near.y - far.y).filter(|&fall| fall > 1e-3)?;
        let cell = cell(near.lerp(far, (near.y + self.camera.fit.reach.y) / fall));
        if cell.min_element() < 0.0 || cell.max_element() >= (CELLS - 1) as f32 {
            return None;
        }
        let corner = cell.floor();
        let (at, within) = (corner.y as usize * CELLS + corner.x as usize, cell - corner);
        let column = |at: usize| Vec2::new(self.shadow[at], self.shadow[at + CELLS]);
        Some(column(at).lerp(column(at + 1), within.x).dot(Vec2::new(1.0 - within.y, within.y)))
    }
}

/// Where on the floor's cells a place on the stage lies.
fn cell(place: Vec3) -> Vec2 {
    (place.xz() + REACH) * (CELLS as f32 / (2.0 * REACH))
}

/// A box blur along rows. Six of these come near a Gaussian in both directions.
fn blurred_and_transposed(cells: &[f32], radius: usize) -> Vec<f32> {
    let mean = |at: usize| {
        let (row, middle) = (&cells[at % CELLS * CELLS..][..CELLS], at / CELLS);
        row[middle.saturating_sub(radius)..CELLS.min(middle + radius + 1)].iter().sum::<f32>() / (2 * radius + 1) as f32
    };
    (0..cells.len()).map(mean).collect()
}
