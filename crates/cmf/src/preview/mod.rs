//! Pictures of a mesh, drawn on the CPU.
//!
//! `raster` finds the nearest triangle at each sample, and only those are then coloured by `shade`,
//! so the cost of shading does not grow with the mesh. `layers` adds those that can be seen
//! through. The pixels are the same on every machine.

mod backdrop;
mod camera;
mod layers;
mod marker;
mod movie;
mod occlusion;
mod options;
mod picture;
mod pixel;
mod raster;
mod shade;
mod surfaces;
mod texture;
mod textures;

use backdrop::Backdrop;
use camera::{Camera, Fit};
use cmf_runtime::{Axis, Conventions, message};
use glam::{DVec3, Vec2};
use layers::{Layers, SOLID};
use marker::Marker;
pub use movie::preview_clip;
use occlusion::Occlusion;
pub use options::{PreviewMode, PreviewOptions};
pub use picture::Picture;
use pixel::{Painter, Recent};
use raster::Canvas;
use shade::Shader;
use surfaces::Surfaces;
use textures::Textures;

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::Mesh;
use crate::mesh::color::Srgb;
use crate::options::setting::MODE;
use crate::process::transform;

/// Draws a mesh: framed, lit and anti-aliased, with an axis marker, and with the back faces of
/// one-sided materials in a warning colour. Base colour, alpha and emission come from the images,
/// which are opened only where loading the mesh was allowed to. Its [conventions](Mesh::conventions)
/// are undone.
///
/// ```no_run
/// let mesh = cmf::load("ship.cmf", &Default::default())?.mesh;
/// cmf::preview(&mesh, &Default::default())?.save("ship.png", false)?;
/// # Ok::<(), cmf::Error>(())
/// ```
pub fn preview(mesh: &Mesh, options: &PreviewOptions) -> Result<Picture> {
    parallel::with_threads(options.threads, || {
        let restored = restored(mesh, options.up)?;
        let mesh = restored.as_ref().unwrap_or(mesh);
        draw(mesh, &textures(mesh, options)?, None, options)
    })
}

/// Fails if the options are out of range or do not suit the mesh.
fn textures(mesh: &Mesh, options: &PreviewOptions) -> Result<Textures> {
    options.validate()?;
    match options.mode {
        PreviewMode::Uv if mesh.uvs().is_none() => {
            Err(Error::options(message!["the model has no UVs to show; choose another ", MODE]))
        }
        PreviewMode::Shaded => Textures::load(mesh),
        _ => Ok(Textures::default()),
    }
}

/// The mesh as it was before the changes that it records, if there are any. It keeps Z up if `up` expects that.
fn restored(mesh: &Mesh, up: Axis) -> Result<Option<Mesh>> {
    let from = mesh.conventions();
    let to = Conventions { up: if from.up == Axis::Z { up } else { Axis::Y }, ..Conventions::default() };
    if from == to {
        return Ok(None);
    }
    let mut mesh = mesh.try_clone()?;
    transform::reorient(&mut mesh, [from, to], 1.0, DVec3::ZERO).map(|()| Some(mesh))
}

/// The camera frames the mesh, or else the `space` that it moves in.
fn draw(mesh: &Mesh, textures: &Textures, space: Option<&Mesh>, options: &PreviewOptions) -> Result<Picture> {
    let [width, height] = options.size.map(|side| side as usize);
    // Samples along each side of a pixel. The pixels of a large picture need fewer.
    let samples = if width * height <= 1 << 21 { 3 } else { 2 };
    let (size, srgb) = ([width * samples, height * samples], Srgb::new());
    let surfaces = Surfaces::new(mesh, textures, options.mode == PreviewMode::Shaded)?;
    let mut camera = Camera::new(Fit::new(space.unwrap_or(mesh), options.up), options.view);
    let framed = camera.frame(space.unwrap_or(mesh), size)?;
    let points = if space.is_some() { camera.project(mesh)? } else { framed };
    let canvas = Canvas::draw(points, size, |triangle, corners| {
        surfaces.alpha(triangle, corners, Some(&camera)).map(|alpha| move |sample| alpha.at(sample) >= SOLID)
    })?;
    let layers = Layers::new(&surfaces, &canvas, &camera)?;
    let painter = Painter {
        canvas: &canvas,
        backdrop: Backdrop::new(&surfaces, &camera, size)?,
        occlusion: Occlusion::new(&canvas, &camera, samples)?,
        shader: Shader::new(&surfaces, &canvas, &camera, options.mode, samples),
        samples,
    };
    let marker = Marker::new(&camera, [width, height]);

    const BAND: usize = 16;
    let mut pixels = memory::zeroed(width * height)?;
    parallel::for_each(pixels.chunks_mut(BAND * width).enumerate(), |(band, pixels)| {
        let (top, mut recent) = (band * BAND, Recent::default());
        let mut layers = layers.band(top * samples..(top + BAND) * samples, samples)?;
        for (y, row) in (top..).zip(pixels.chunks_mut(width)) {
            layers.draw(y * samples..(y + 1) * samples);
            for (x, pixel) in row.iter_mut().enumerate() {
                let color = painter.color([x, y], &layers, &mut recent);
                *pixel = srgb.encode(marker.over(color, Vec2::new(x as f32, y as f32) + 0.5));
            }
        }
        Ok(())
    })?;
    Ok(Picture {
        size: options.size,
        pixels,
        later_frames: Vec::new(),
        frame_milliseconds: 0,
        notes: textures.notes.clone(),
    })
}
