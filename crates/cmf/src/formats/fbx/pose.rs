//! Blend shapes and skins, at the weights and in the pose that the file was saved with. ufbx can
//! evaluate both, but then replaces the artist's normals.

use foldhash::HashMap;
use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{affine, vector};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::Attribute;
use crate::mesh::shape::Shape;

/// Each vertex's blend of its bones' transforms. One whose weights are all zero follows the first
/// bone that lists it, and one that no bone lists is `unbound`.
pub(super) fn skinning(skin: &ufbx::SkinDeformer, vertices: usize, unbound: &ufbx::Matrix) -> Result<Vec<DAffine3>> {
    let mut transforms = memory::filled(affine(unbound), vertices)?;
    for cluster in skin.clusters.iter().rev() {
        for &vertex in cluster.vertices.iter().filter(|&&vertex| (vertex as usize) < vertices) {
            transforms[vertex as usize] = affine(&cluster.geometry_to_world);
        }
    }
    for (vertex, (transform, weighted)) in transforms.iter_mut().zip(&skin.vertices).enumerate() {
        if weighted.num_weights > 0 {
            *transform = affine(&ufbx::get_skin_vertex_matrix(skin, vertex, unbound));
        }
    }
    Ok(transforms)
}

pub(super) fn morph(shape: &mut Shape, source: &ufbx::Mesh) -> Result<()> {
    let is_on =
        |channel: &ufbx::Ref<ufbx::BlendChannel>| channel.keyframes.iter().any(|key| key.effective_weight != 0.0);
    if !source.blend_deformers.iter().any(|blend| blend.channels.iter().any(is_on)) {
        return Ok(());
    }
    let mut moved = memory::copied(&source.vertices)?;
    source.blend_deformers.iter().for_each(|blend| ufbx::add_blend_vertex_offsets(blend, &mut moved, 1.0));
    let moved = memory::collect(moved.iter().map(vector))?;
    if let Some(normals) = shape.mesh.normals() {
        let turns = turns(shape, normals, &moved)?;
        let turned =
            |corner: usize, direction: &[f32]| (turns[corner] * Vec3::from_slice(direction).as_dvec3()).as_vec3();
        let normals = parallel::tabulate(turns.len(), |corner| turned(corner, &normals.at(corner)).to_array())?;
        shape.mesh.normals = Some(Attribute::per_corner(normals));
        if let Some(tangents) = shape.mesh.tangents() {
            let tangent = |corner| turned(corner, &tangents.at(corner)).extend(tangents.at(corner)[3]).to_array();
            shape.mesh.tangents = Some(Attribute::per_corner(parallel::tabulate(turns.len(), tangent)?));
        }
    }
    shape.exact = Some(moved);
    Ok(())
}

/// How the surface turns at each corner when its vertices move. Most exporters store no normals
/// with a blend shape. Corners that share a normal turn together, so smooth shading stays smooth.
fn turns(shape: &Shape, normals: &Attribute<[f32; 3]>, moved: &[DVec3]) -> Result<Vec<DQuat>> {
    let positions = &shape.mesh.positions;
    let key = |corner| (positions.index(corner), normals.at(corner).map(f32::to_bits));
    let mut areas = HashMap::<_, [DVec3; 2]>::default();
    for triangle in 0..shape.mesh.triangle_count() {
        let corners = [0, 1, 2].map(|corner| 3 * triangle + corner);
        let vertices = corners.map(|corner| positions.index(corner));
        let [before, after] = [vertices.map(|vertex| shape.position(vertex)), vertices.map(|vertex| moved[vertex])]
            .map(|[a, b, c]| (b - a).cross(c - a));
        areas.try_reserve(3)?;
        for corner in corners {
            let sums = areas.entry(key(corner)).or_default();
            *sums = [sums[0] + before, sums[1] + after];
        }
    }
    parallel::tabulate(positions.corner_count(), |corner| match areas[&key(corner)].map(DVec3::try_normalize) {
        [Some(before), Some(after)] => DQuat::from_rotation_arc(before, after),
        _ => DQuat::IDENTITY,
    })
}
