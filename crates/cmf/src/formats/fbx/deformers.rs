//! Skins and blend shapes.

use super::convert::{affine, vector};
use crate::base::error::Result;
use crate::base::memory;
use crate::model::{Binding, Influence, Influences, Morph, Skin};

/// `numbers` has the model's node for each of the file's.
pub(super) fn skin(source: &ufbx::SkinDeformer, numbers: &[usize]) -> Result<Skin> {
    let joint = |cluster: &ufbx::SkinCluster| {
        let node = cluster.bone_node.as_ref().map_or(0, |bone| numbers[bone.element.typed_id as usize]);
        (node, affine(&cluster.geometry_to_bone))
    };
    Ok(Skin { name: String::new(), joints: memory::collect(source.clusters.iter().map(|cluster| joint(cluster)))? })
}

/// Whether any vertex is blended by dual quaternions, which only ufbx can pose.
pub(super) fn is_dual_quaternion(skin: &ufbx::SkinDeformer) -> bool {
    skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0)
}

/// A vertex whose weights are all zero gets the first bone that lists it. One that no bone lists stays
/// `unbound`.
pub(super) fn binding(skin: &ufbx::SkinDeformer, vertices: usize, unbound: &ufbx::Matrix) -> Result<Binding> {
    let mut first_bones = memory::filled(None, vertices)?;
    for (bone, cluster) in skin.clusters.iter().enumerate().rev() {
        let listed = cluster.vertices.iter().filter(|&&vertex| (vertex as usize) < vertices);
        listed.for_each(|&vertex| first_bones[vertex as usize] = Some(bone as u32));
    }
    let weights = |vertex: usize| {
        let own = skin.vertices.get(vertex);
        own.map_or(&[][..], |own| &skin.weights.as_ref()[own.weight_begin as usize..][..own.num_weights as usize])
    };
    if is_dual_quaternion(skin) {
        let transform = |vertex| match first_bones[vertex] {
            _ if !weights(vertex).is_empty() => affine(&ufbx::get_skin_vertex_matrix(skin, vertex, unbound)),
            Some(bone) => affine(&skin.clusters[bone as usize].geometry_to_world),
            None => affine(unbound),
        };
        return memory::collect((0..vertices).map(transform)).map(Binding::Posed);
    }
    let mut influences = Influences::default();
    for (vertex, first_bone) in first_bones.into_iter().enumerate() {
        let weighted = weights(vertex).iter().map(|own| Influence { joint: own.cluster_index, weight: own.weight });
        let idle = first_bone.filter(|_| weights(vertex).is_empty()).map(|joint| Influence { joint, weight: 0.0 });
        influences.push(weighted.chain(idle))?;
    }
    Ok(Binding::Weighted(influences))
}

/// The blend shapes that have weight as the file was saved, each with that weight.
fn blend_shapes(mesh: &ufbx::Mesh) -> impl Iterator<Item = (&ufbx::BlendShape, f64)> {
    let channels = mesh.blend_deformers.iter().flat_map(|blend| &blend.channels);
    let keys = channels.flat_map(|channel| &channel.keyframes).filter(|key| key.effective_weight != 0.0);
    keys.map(|key| (&*key.shape, key.effective_weight))
}

pub(super) fn weights(mesh: &ufbx::Mesh) -> Vec<f64> {
    blend_shapes(mesh).map(|(_, weight)| weight).collect()
}

/// Most exporters store no normals with a blend shape.
pub(super) fn morphs(mesh: &ufbx::Mesh) -> Result<Vec<Morph>> {
    let morph = |(shape, _): (&ufbx::BlendShape, f64)| {
        let mut offsets = memory::with_capacity(shape.num_offsets)?;
        for (number, (&vertex, offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            let offset = vector(offset) * shape.offset_weights.get(number).copied().unwrap_or(1.0);
            offsets.extend(((vertex as usize) < mesh.num_vertices).then_some((vertex, offset)));
        }
        Ok(Morph::Positions(offsets))
    };
    blend_shapes(mesh).map(morph).collect()
}
