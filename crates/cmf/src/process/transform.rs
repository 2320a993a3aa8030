//! The changes of scale, axes and UV direction that callers ask for.

use cmf_runtime::message;
use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::mesh::placement::Placement;
use crate::mesh::{Mesh, each_row};
use crate::options::setting::SCALE;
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

pub(crate) fn apply(mesh: &mut Mesh, affine: DAffine3) -> Result<()> {
    if affine == DAffine3::IDENTITY {
        return Ok(());
    }
    let placement = Placement::new(affine);
    mesh.positions.change(|position| placement.position(Vec3::from(position).as_dvec3()))?;
    if mesh.positions.first_not_finite().is_some() {
        return Err(Error::invalid(message![
            "a transform or ",
            SCALE,
            " takes a position past the range of 32-bit floats"
        ]));
    }
    each_row!(|row| if let (Some(place), Some(attribute), true) = (row.place, (row.of_mut)(mesh), placement.turns) {
        attribute.change(|value| place(&placement, value))?;
    });
    if placement.mirrors {
        mesh.rearrange(mesh.corner_count(), |corner| corner - corner % 3 + [0, 2, 1][corner % 3])?;
    }
    Ok(())
}

/// Moves V = 0 to the other edge of the image. Tangents stay: the image's up has not moved.
pub(crate) fn flip_v(mesh: &mut Mesh) -> Result<()> {
    [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().flatten().try_for_each(|uvs| uvs.change(|[u, v]| [u, 1.0 - v]))
}
