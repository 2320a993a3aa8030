//! Options for drawing.

use cmf_runtime::message;

use crate::base::error::{Error, Result};
use crate::options::Axis;
use crate::options::setting::{SIZE, VIEW};

/// How to draw a mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct PreviewOptions {
    /// What the colours show.
    pub mode: PreviewMode,
    /// Width and height in pixels, each from 16 to 4,096. Default 800 by 600.
    pub size: [u32; 2],
    /// Where the camera stands, in degrees: round to the right from the front, and up from level.
    /// The front is +Z, or -Y when Z is up. Views along an axis have no perspective. Default 30, 20.
    pub view: [f32; 2],
    /// Which of the mesh's axes points up. A mesh that records Z up stands upright with either.
    pub up: Axis,
    /// The most threads to use, or 0 for one a core. It never changes the result.
    pub threads: usize,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        Self { mode: PreviewMode::default(), size: [800, 600], view: [30.0, 20.0], up: Axis::Y, threads: 0 }
    }
}

impl PreviewOptions {
    /// Fails if a value is out of range.
    pub fn validate(&self) -> Result<()> {
        let ([width, height], [around, above]) = (self.size, self.view);
        if !self.size.iter().all(|side| (16..=4096).contains(side)) {
            return Err(Error::options(message![
                SIZE,
                format!(" must be from 16 to 4096 on each side, not {width}x{height}")
            ]));
        }
        if !(around.abs() <= 360.0 && above.abs() <= 90.0) {
            let cause = format!(" must be within 360 degrees round and 90 up or down, not {around},{above}");
            return Err(Error::options(message![VIEW, cause]));
        }
        Ok(())
    }
}

/// What a preview's colours show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PreviewMode {
    /// The materials, with their images, and the vertices' colours.
    #[default]
    Shaded,
    /// The normals, unlit: X is red, Y green and Z blue.
    Normals,
    /// A chequered image on the first UV set. U runs from blue to orange, and V adds green.
    Uv,
    /// A colour for each part.
    Parts,
    /// The edges of the triangles.
    Wire,
}
