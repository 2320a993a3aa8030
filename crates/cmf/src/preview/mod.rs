//! Pictures of a mesh, drawn on the CPU.
//!
//! `raster` finds the nearest triangle at each sample, and only those are then coloured by `shade`,
//! so the cost of shading does not grow with the mesh. The pixels are the same on every machine.

mod backdrop;
mod camera;
mod marker;
mod occlusion;
mod options;
mod picture;
mod raster;
mod shade;

use backdrop::Backdrop;
use camera::{Camera, Fit};
use cmf_runtime::message;
use glam::{Vec2, Vec3};
use marker::Marker;
use occlusion::Occlusion;
pub use options::{PreviewMode, PreviewOptions};
pub use picture::Picture;
use picture::Srgb;
use raster::Canvas;
use shade::{Face, Shader};

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::Mesh;
use crate::options::setting::MODE;

/// Draws a mesh: framed, lit and anti-aliased, with an axis marker, and with back faces in a
/// warning colour. Images are never opened, so materials show their base colour.
///
/// ```no_run
/// let mesh = cmf::load("ship.cmf", &Default::default())?.mesh;
/// cmf::preview(&mesh, &Default::default())?.save("ship.png", false)?;
/// # Ok::<(), cmf::Error>(())
/// ```
pub fn preview(mesh: &Mesh, options: &PreviewOptions) -> Result<Picture> {
    options.validate()?;
    if options.mode == PreviewMode::Uv && mesh.uvs().is_none() {
        return Err(Error::options(message!["the model has no UVs to show; choose another ", MODE]));
    }
    parallel::with_threads(options.threads, || draw(mesh, options))
}

fn draw(mesh: &Mesh, options: &PreviewOptions) -> Result<Picture> {
    let [width, height] = options.size.map(|side| side as usize);
    // Samples along each side of a pixel. The pixels of a large picture need fewer.
    let samples = if width * height <= 1 << 21 { 3 } else { 2 };
    let fit = Fit::new(mesh, options.up);
    let mut camera = Camera::new(fit, options.view);
    let size = [width * samples, height * samples];
    let canvas = Canvas::draw(camera.frame(mesh, size)?, size)?;
    let backdrop = Backdrop::new(mesh, &camera, canvas.size)?;
    let occlusion = Occlusion::new(&canvas, &camera, samples)?;
    let shader = Shader::new(mesh, &canvas, &camera, options.mode, samples)?;
    let (marker, srgb) = (Marker::new(&camera, [width, height]), Srgb::new());

    let color = |[x, y]: [usize; 2], face: &mut Option<Face>| {
        let (mut sum, mut covered, mut openness) = (Vec3::ZERO, 0, None);
        for sample_y in y * samples..(y + 1) * samples {
            for sample_x in x * samples..(x + 1) * samples {
                let Some((triangle, _)) = canvas.at(sample_x, sample_y) else { continue };
                face.take_if(|face| face.triangle != triangle);
                let face = face.get_or_insert_with(|| shader.face(triangle));
                let point = face.at(Vec2::new(sample_x as f32, sample_y as f32));
                let openness = *openness.get_or_insert_with(|| occlusion.openness([sample_x, sample_y], point.normal));
                sum += shader.color(face, &point, openness);
                covered += 1;
            }
        }
        let (all, middle) = (samples * samples, Vec2::new(x as f32, y as f32) + 0.5);
        if covered < all {
            sum += backdrop.color(middle * samples as f32 - 0.5) * (all - covered) as f32;
        }
        srgb.encode(marker.over(sum / all as f32, middle))
    };
    const BAND: usize = 16;
    let mut pixels = memory::zeroed(width * height)?;
    parallel::visit(pixels.chunks_mut(BAND * width).enumerate(), |(band, pixels)| {
        let mut face = None;
        for (y, row) in (band * BAND..).zip(pixels.chunks_mut(width)) {
            row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = color([x, y], &mut face));
        }
    });
    Ok(Picture { size: options.size, pixels })
}
