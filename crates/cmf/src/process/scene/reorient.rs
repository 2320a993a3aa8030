//! Changing a scene's scale and axes. Each node's own space changes as the scene's does, so no root
//! gains a stray turn or scale, and no node comes to be mirrored.

use cmf_runtime::Conventions;
use cmf_runtime::scene::{ClipData, Motion, Projection};
use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4, Vec3};

use super::stage::Stage;
use crate::base::error::Result;
use crate::base::parallel;
use crate::process::quantize::grids;
use crate::process::transform;

/// A matrix that scales evenly, and only swaps or mirrors axes.
#[derive(Clone, Copy)]
struct Change {
    matrix: DMat3,
    scale: f64,
    /// The same with no scale.
    turn: DMat3,
}

impl Change {
    fn new(matrix: DMat3) -> Self {
        let scale = matrix.x_axis.abs().max_element();
        Self { matrix, scale, turn: matrix / scale }
    }

    /// Changes one value of a motion.
    fn apply(&self, motion: Motion, value: &mut [f32]) {
        match motion {
            Motion::Translation => multiply(self.matrix, value),
            // A mirror reverses the sense of a rotation about its axis.
            Motion::Rotation => multiply(self.turn * self.turn.determinant(), value),
            Motion::Scale => multiply(self.turn.abs(), value),
            Motion::Weights => {}
        }
    }

    fn length(&self, length: &mut f32) {
        *length = (f64::from(*length) * self.scale) as f32;
    }
}

/// Changes the first three of some floats.
fn multiply(matrix: DMat3, value: &mut [f32]) {
    ((matrix * Vec3::from_slice(value).as_dvec3()).as_vec3() + 0.0).write_to_slice(value);
}

/// Takes a scene from the first conventions to the second, scaled.
pub(crate) fn stage(Stage { data, pieces, .. }: &mut Stage, [from, to]: [Conventions; 2], scale: f64) -> Result<()> {
    data.conventions = to;
    if from == to && scale == 1.0 {
        return Ok(());
    }
    let change = Change::new(transform::matrix([from, to], scale));
    parallel::map_uneven(
        pieces.iter_mut(),
        |piece| piece.mesh.corner_count() / 4,
        |piece| {
            for delta in piece.targets.iter_mut().flat_map(|target| target.deltas.to_mut()) {
                multiply(change.matrix, &mut delta.position);
                [&mut delta.normal, &mut delta.tangent].into_iter().for_each(|own| multiply(change.turn, own));
            }
            grids::follow(&mut piece.grids, DAffine3::from_mat3(change.matrix));
            transform::reorient(&mut piece.mesh, [from, to], scale, DVec3::ZERO)
        },
    )?;
    if from.flip_v != to.flip_v {
        data.materials.iter_mut().for_each(transform::flip_images);
    }
    for node in &mut data.nodes {
        change.apply(Motion::Translation, &mut node.transform.translation);
        change.apply(Motion::Rotation, &mut node.transform.rotation);
        change.apply(Motion::Scale, &mut node.transform.scale);
        node.level.iter_mut().for_each(|level| change.length(&mut level.distance));
    }
    let [there, back] = [change.matrix, change.turn.transpose() / change.scale].map(DMat4::from_mat3);
    for joint in data.skins.iter_mut().flat_map(|skin| skin.joints.to_mut()) {
        let changed = there * Mat4::from_cols_array(&joint.inverse_bind).as_dmat4() * back;
        joint.inverse_bind = changed.as_mat4().to_cols_array().map(|x| x + 0.0);
    }
    for camera in &mut data.cameras {
        [&mut camera.forward, &mut camera.up].into_iter().for_each(|own| multiply(change.turn, own));
        [&mut camera.near, &mut camera.far].into_iter().for_each(|own| change.length(own));
        if let Projection::Orthographic { half_width, half_height } = &mut camera.projection {
            [half_width, half_height].into_iter().for_each(|own| change.length(own));
        }
    }
    for light in &mut data.lights {
        multiply(change.turn, &mut light.forward);
        change.length(&mut light.range);
    }
    data.clips.iter_mut().for_each(|own| clip(own, change.matrix));
    Ok(())
}

/// `matrix` is one that [`transform::matrix`] gives.
pub(super) fn clip(clip: &mut ClipData, matrix: DMat3) {
    let change = Change::new(matrix);
    for track in clip.tracks.iter_mut().filter(|track| track.motion != Motion::Weights && matrix != DMat3::IDENTITY) {
        let width = track.width();
        track.values.chunks_mut(width).for_each(|value| change.apply(track.motion, value));
    }
}
