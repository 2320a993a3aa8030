//! The changes of scale, axes and UV direction that callers ask for.

use glam::{DMat3, DVec3};

use crate::base::error::Result;
use crate::mesh::Mesh;
use crate::options::{Axis, Edits};

pub(crate) fn matrix(edits: &Edits) -> DMat3 {
    // A quarter turn about X, as Blender makes it.
    let z_up_to_y_up = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
    let turn = match (edits.source_up, edits.up) {
        (Axis::Z, Axis::Y) => z_up_to_y_up,
        (Axis::Y, Axis::Z) => z_up_to_y_up.transpose(),
        _ => DMat3::IDENTITY,
    };
    let mirror = match (edits.left_handed, edits.up) {
        (false, _) => DVec3::ONE,
        (true, Axis::Y) => DVec3::new(1.0, 1.0, -1.0),
        (true, Axis::Z) => DVec3::new(1.0, -1.0, 1.0),
    };
    DMat3::from_diagonal(mirror * edits.scale) * turn
}

/// Moves V = 0 to the other edge of the image. Tangents stay: the image's up has not moved.
pub(crate) fn flip_v(mesh: &mut Mesh) -> Result<()> {
    [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().flatten().try_for_each(|uvs| uvs.change(|[u, v]| [u, 1.0 - v]))
}
