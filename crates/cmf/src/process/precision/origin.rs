//! Models so far from the origin that 32-bit floats cannot hold their shape.

use cmf_runtime::message;
use glam::{DVec3, Vec3};

use super::survey::may_bend;
use super::{Rounding, Survey, Triangle};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::mesh::{Bounds, Mesh};
use crate::options::setting::CENTER;

/// The share of the model's size by which rounding may move a vertex.
const TOLERANCE: f64 = 1e-3;

/// Nearer than this many times its size, centring would win a model too few bits to cure anything.
const NEAR: f64 = 2.0;

/// From this many times its size, a narrow gap may have closed and left no trace.
const FAR: f64 = 64.0;

/// The middle of the model, if it is worth reading again about that: because rounding may have
/// spoilt it or, when it is to be centred, has cost it any bits.
pub(crate) fn better_origin(mesh: &Mesh, to_center: bool) -> Option<DVec3> {
    let lies_beyond = |bounds: &Bounds, sizes| DVec3::from(bounds.center()).abs().max_element() > sizes * bounds.size();
    let is_off = |bounds: &Bounds| lies_beyond(bounds, if to_center { 1.0 } else { NEAR });
    // If a few corners are near the origin for their spread, the whole is for its size.
    let step = mesh.corner_count().div_ceil(64);
    let sample = Bounds::around((0..mesh.corner_count()).step_by(step).map(|corner| mesh.positions.at(corner)));
    let bounds = is_off(&sample).then(|| mesh.bounds()).filter(is_off)?;
    let step = float_steps(DVec3::ZERO, &bounds).max_element();
    (to_center || lies_beyond(&bounds, FAR) || may_be_bent(mesh, step)).then(|| bounds.center().into())
}

fn may_be_bent(mesh: &Mesh, step: f64) -> bool {
    let is_narrow = |number| {
        let triangle = Triangle::of(mesh, number as u32);
        triangle.longest_side() == 0.0 || may_bend(triangle.front().length() / 2.0, triangle.longest_side(), 4.0 * step)
    };
    let blocks = parallel::ranges(mesh.triangle_count(), parallel::BLOCK);
    parallel::reduce(blocks, false, |mut block| block.any(is_narrow), bool::max)
}

/// The widest distance between neighbouring floats along each axis, for `bounds` about `origin`.
fn float_steps(origin: DVec3, bounds: &Bounds) -> DVec3 {
    let [min, max] = [bounds.min, bounds.max].map(|corner| (origin + Vec3::from(corner).as_dvec3()).abs());
    min.max(max).as_vec3().map(|farthest| farthest - farthest.next_down()).as_dvec3()
}

/// Fails if rounding would spoil a mesh that was read about `origin`, once it is put back.
pub(crate) fn check_rounding(mesh: &Mesh, origin: DVec3) -> Result<()> {
    let bounds = mesh.bounds();
    let round = |position: DVec3| (origin + position).as_vec3().as_dvec3() - origin;
    let rounding = Rounding { step: float_steps(origin, &bounds), round };
    let movement = |position| round(Vec3::from(position).as_dvec3()).distance(Vec3::from(position).as_dvec3());
    let (moved, size) = (mesh.positions.corners().map(movement).fold(0.0, f64::max), bounds.size());
    if size == 0.0 || moved == 0.0 {
        return Ok(());
    }
    let harmed = Survey::new(mesh, rounding.step.max_element(), size)?.harmed_parts(&rounding)?;
    if harmed.is_empty() && moved <= TOLERANCE * size {
        return Ok(());
    }
    let named = harmed.iter().find(|name| !name.is_empty());
    let spoilt = named.map(|name| format!(" and spoil \"{name}\"")).unwrap_or_default();
    let (distance, size, moved) = (origin.length(), size as f32, moved as f32);
    let cause = format!(
        "the model is {size} units across and {distance:.0} from the origin, so 32-bit floats would move its \
         vertices by up to {moved}{spoilt}"
    );
    Err(Error::options(cause).advising(message!["; use ", CENTER, " to bring it to the origin first"]))
}
