//! Models so far from the origin that 32-bit floats cannot hold their shape.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::mesh::{Bounds, Mesh};

/// The share of the model's size by which rounding may move a vertex.
const TOLERANCE: f64 = 1e-3;

/// The middle of the model, if it is worth reading again about that: because rounding may have
/// spoilt it or, when it is to be centred, has cost it any bits.
pub(crate) fn better_origin(mesh: &Mesh, to_center: bool) -> Option<DVec3> {
    // A vertex moves by less than an epsilon of its distance.
    let most_distance = if to_center { 1.0 } else { TOLERANCE / f64::from(f32::EPSILON) };
    let is_far = |bounds: &Bounds| DVec3::from(bounds.center()).abs().max_element() > most_distance * bounds.size();
    // If a few corners are near the origin for their spread, the whole is for its size.
    let step = mesh.corner_count().div_ceil(64);
    let sample = Bounds::around((0..mesh.corner_count()).step_by(step).map(|corner| mesh.positions.at(corner)));
    is_far(&sample).then(|| mesh.bounds()).filter(is_far).map(|bounds| bounds.center().into())
}

/// Fails if rounding would spoil a mesh that was read about `origin`, once it is put back.
pub(crate) fn check_rounding(mesh: &Mesh, origin: DVec3) -> Result<()> {
    let movement = |position| {
        let exact = origin + Vec3::from(position).as_dvec3();
        exact.distance(exact.as_vec3().as_dvec3())
    };
    let (moved, size) = (mesh.positions.corners().map(movement).fold(0.0, f64::max), mesh.bounds().size());
    if size > 0.0 && moved > TOLERANCE * size {
        let (distance, size, moved) = (origin.length(), size as f32, moved as f32);
        return Err(Error::options(format!(
            "the model is {size} units across and {distance:.0} from the origin, so 32-bit floats would move its \
             vertices by up to {moved}; use --center to bring it to the origin first"
        )));
    }
    Ok(())
}
