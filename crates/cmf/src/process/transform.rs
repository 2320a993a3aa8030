//! The changes of scale, axes and UV direction that callers ask for.

use cmf_runtime::{Axis, Conventions, ImageSlot, Material, message};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::mesh::placement::Placement;
use crate::mesh::{Mesh, each_row};
use crate::options::setting::SCALE;

/// From the first conventions to the second, and scaled.
pub(crate) fn matrix([from, to]: [Conventions; 2], scale: f64) -> DMat3 {
    // A quarter turn about X, as Blender makes it.
    let z_up_to_y_up = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
    let turn = match (from.up, to.up) {
        (Axis::Z, Axis::Y) => z_up_to_y_up,
        (Axis::Y, Axis::Z) => z_up_to_y_up.transpose(),
        _ => DMat3::IDENTITY,
    };
    // That turn takes one depth axis to the other, so two mirrors cancel.
    let mirror = match (from.left_handed != to.left_handed, to.up) {
        (false, _) => DVec3::ONE,
        (true, Axis::Y) => DVec3::new(1.0, 1.0, -1.0),
        (true, Axis::Z) => DVec3::new(1.0, -1.0, 1.0),
    };
    DMat3::from_diagonal(mirror * scale) * turn
}

/// Takes a mesh from the first conventions to the second, scaled, and with `middle` at the origin.
pub(crate) fn reorient(mesh: &mut Mesh, [from, to]: [Conventions; 2], scale: f64, middle: DVec3) -> Result<()> {
    let matrix = matrix([from, to], scale);
    apply(mesh, DAffine3::from_mat3_translation(matrix, -(matrix * middle)))?;
    if from.flip_v != to.flip_v {
        flip_v(mesh)?;
    }
    mesh.history.conventions = to;
    Ok(())
}

pub(super) fn apply(mesh: &mut Mesh, affine: DAffine3) -> Result<()> {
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
fn flip_v(mesh: &mut Mesh) -> Result<()> {
    mesh.materials.iter_mut().for_each(flip_images);
    [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().flatten().try_for_each(|uvs| uvs.change(|[u, v]| [u, 1.0 - v]))
}

/// Makes a material suit UVs whose V has been flipped.
pub(super) fn flip_images(material: &mut Material) {
    for &slot in ImageSlot::ALL {
        let transform = &mut material.images[slot].transform;
        let [a, b, c, d, u, v] = *transform;
        *transform = [a, -b, -c, d, u + c, 1.0 - d - v].map(|x| x + 0.0);
    }
}
