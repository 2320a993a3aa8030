//! Pictures that play a clip.

use super::{Picture, PreviewOptions, draw, restored, textures};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Mesh};
use crate::pipeline::Frames;

const FRAMES_A_SECOND: f64 = 25.0;

/// A long clip or a large picture gets fewer frames a second, to stay within these.
const MOST_FRAMES: usize = 100;
const MOST_PIXELS: usize = 1 << 27;

/// Draws a clip as [`preview`](super::preview) draws a mesh, from one camera that sees all of it.
pub fn preview_clip(frames: &Frames, options: &PreviewOptions) -> Result<Picture> {
    options.validate()?;
    let most = (MOST_PIXELS / (options.size[0] as usize * options.size[1] as usize)).clamp(2, MOST_FRAMES);
    let count = ((frames.duration() * FRAMES_A_SECOND).round() as usize).clamp(2, most);
    let step = frames.duration() / count as f64;
    let mesh = |frame: usize| {
        let mesh = frames.at(frame as f64 * step)?;
        Ok(restored(&mesh, options.up)?.unwrap_or(mesh))
    };
    parallel::with_threads(options.threads, || {
        let (space, textures) = (space(count, mesh)?, textures(&mesh(0)?, options)?);
        let mut all = parallel::map(0..count, |frame| draw(&mesh(frame)?, &textures, Some(&space), options))?;
        let later_frames = memory::collect(all.drain(1..).map(|picture| picture.pixels))?;
        Ok(Picture { later_frames, frame_milliseconds: (1e3 * step).round().max(1.0) as u16, ..all.remove(0) })
    })
}

/// Some corners of each frame, with those that lie farthest along each axis.
fn space(count: usize, mesh: impl Fn(usize) -> Result<Mesh> + Sync) -> Result<Mesh> {
    let samples = parallel::map(0..count, |frame| {
        let mesh = mesh(frame)?;
        let (bounds, step) = (mesh.bounds(), mesh.corner_count().div_ceil(1 << 12));
        let outer = (0..3).flat_map(|axis| {
            [bounds.min, bounds.max].map(|side| mesh.positions.corners().find(|own| own[axis] == side[axis]))
        });
        Ok(Vec::from_iter(outer.flatten().chain(mesh.positions.corners().step_by(step))))
    })?;
    let mut corners = samples.concat();
    corners.resize(corners.len().next_multiple_of(3), corners[0]);
    Mesh::new(Attribute::per_corner(corners))
}
