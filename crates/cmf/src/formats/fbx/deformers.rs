//! Skins and blend shapes.

use glam::DAffine3;

use super::convert::{affine, vector};
use super::nodes::Tree;
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::{Context, Purpose};
use crate::model::{Binding, Influence, Influences, Morph, Skin};
use crate::options::Loss;

/// Those of each of a mesh's skins in turn.
fn clusters(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::SkinCluster> {
    (&mesh.skin_deformers).into_iter().flat_map(|skin| &skin.clusters)
}

/// One skin for all that a mesh has. `from_shape` takes the shape's vertices back to the file's.
pub(super) fn skin(mesh: &ufbx::Mesh, tree: &Tree, from_shape: &DAffine3) -> Result<Option<Skin>> {
    let mut joints = Vec::new();
    for cluster in clusters(mesh) {
        // ufbx lists only clusters that have a bone, and each bone has a node.
        let place = cluster.bone_node.as_ref().map(|bone| tree.place(bone));
        let into_joint = place.map_or(DAffine3::IDENTITY, |place| place.frame.inverse());
        let bind = into_joint * affine(&cluster.geometry_to_bone) * *from_shape;
        memory::push(&mut joints, (place.and_then(|place| place.number).unwrap_or(0), bind))?;
    }
    let first = mesh.skin_deformers.first().filter(|_| !joints.is_empty());
    Ok(first.map(|first| Skin { name: first.element.name.to_string(), joints }))
}

/// Whether any vertex is blended by dual quaternions, which only ufbx can pose.
pub(super) fn is_dual_quaternion(mesh: &ufbx::Mesh) -> bool {
    mesh.skin_deformers.iter().flat_map(|skin| &skin.vertices).any(|vertex| vertex.dq_weight > 0.0)
}

fn weights(skin: &ufbx::SkinDeformer, vertex: usize) -> &[ufbx::SkinWeight] {
    let own = skin.vertices.get(vertex);
    own.map_or(&[], |own| &skin.weights.as_ref()[own.weight_begin as usize..][..own.num_weights as usize])
}

/// A vertex follows the first skin that gives it weight, or else the first bone that lists it. One that no bone lists
/// stays with its node. If it is `posed_for` a node, the result holds only for the file's own pose.
pub(super) fn binding(
    mesh: &ufbx::Mesh,
    posed_for: Option<&ufbx::Node>,
    from_shape: &DAffine3,
    context: &mut Context,
) -> Result<Binding> {
    // Each vertex's skin with the number of that skin's first joint, and its first bone with its number.
    let mut skins = memory::filled(None, mesh.num_vertices)?;
    let mut first_bones = memory::filled(None, mesh.num_vertices)?;
    let (mut first_joint, mut overlaps) = (0, false);
    for skin in &mesh.skin_deformers {
        for (vertex, own) in skins.iter_mut().enumerate().filter(|&(vertex, _)| !weights(skin, vertex).is_empty()) {
            overlaps |= own.is_some();
            own.get_or_insert((skin, first_joint, weights(skin, vertex)));
        }
        first_joint += skin.clusters.len() as u32;
    }
    context.leave_out_if([(overlaps, Loss::OfScene("further skins on the same vertices"))]);
    for (cluster, joint) in clusters(mesh).zip(0..) {
        for &vertex in cluster.vertices.iter().filter(|&&vertex| (vertex as usize) < mesh.num_vertices) {
            first_bones[vertex as usize].get_or_insert((cluster, joint));
        }
    }
    if let Some(unbound) = posed_for.map(|node| &node.geometry_to_world) {
        let transform = |vertex: usize| match (skins[vertex], first_bones[vertex]) {
            (Some((skin, ..)), _) => affine(&ufbx::get_skin_vertex_matrix(skin, vertex, unbound)),
            (None, Some((cluster, _))) => affine(&cluster.geometry_to_world),
            (None, None) => affine(unbound),
        };
        return memory::collect((0..mesh.num_vertices).map(|at| transform(at) * *from_shape)).map(Binding::Posed);
    }
    let mut influences = Influences::default();
    for (skin, first_bone) in skins.into_iter().zip(first_bones) {
        match skin {
            Some((_, first, weights)) => influences
                .push(weights.iter().map(|own| Influence { joint: first + own.cluster_index, weight: own.weight })),
            None => influences.push(first_bone.into_iter().map(|(_, joint)| Influence { joint, weight: 0.0 })),
        }?;
    }
    Ok(Binding::Weighted(influences))
}

/// Each is a slider, with a shape at its end and any in between.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|blend| &blend.channels)
}

/// The shapes that become morph targets. A mesh that is only baked needs none that has no weight.
pub(super) fn targets(
    mesh: &ufbx::Mesh,
    purpose: Purpose,
) -> impl Iterator<Item = (&ufbx::BlendChannel, &ufbx::BlendKeyframe)> {
    let all = channels(mesh).flat_map(|channel| channel.keyframes.iter().map(move |key| (channel, key)));
    all.filter(move |(_, key)| purpose != Purpose::Mesh || key.effective_weight != 0.0)
}

/// The slider's name, and for an in-between shape the percentage at which it is whole. Maya puts the name of the
/// deformer before both.
pub(super) fn target_name(channel: &ufbx::BlendChannel, key: &ufbx::BlendKeyframe) -> String {
    let (whole, last) = (&*channel.element.name, channel.keyframes.last().unwrap_or(key));
    let shape = &*last.shape.element.name;
    let is_prefixed = whole.strip_suffix(shape).is_some_and(|deformer| deformer.ends_with('.'));
    let name = if whole.is_empty() || is_prefixed { shape } else { whole };
    if std::ptr::eq(key, last) { name.to_owned() } else { format!("{name}@{}", (key.target_weight * 100.0) as f32) }
}

/// Most exporters store no normals with a blend shape, or only zeros, and none can store a hard edge.
pub(super) fn morph(shape: &ufbx::BlendShape, vertices: usize, into_shape: &DAffine3) -> Result<Morph> {
    let mut offsets = memory::with_capacity(shape.num_offsets)?;
    for (number, (&vertex, offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
        let offset = into_shape.matrix3 * vector(offset) * shape.offset_weights.get(number).copied().unwrap_or(1.0);
        offsets.extend(((vertex as usize) < vertices).then_some((vertex, offset)));
    }
    Ok(Morph::Positions(offsets))
}

/// The weight of each of a channel's shapes with its slider at `slider`: the two on either side share it, and the
/// mesh itself stands at 0. ufbx works this out only for a whole copy of the scene.
pub(super) fn shape_weights(channel: &ufbx::BlendChannel, slider: f64) -> impl Iterator<Item = f64> {
    let keys = &*channel.keyframes;
    let base = keys.iter().take_while(|key| key.target_weight < 0.0).count();
    let key_at = move |stop: usize| (stop != base).then(|| stop - usize::from(stop > base));
    let position = |stop| key_at(stop).map_or(0.0, |key| keys[key].target_weight);
    let above = (1..keys.len()).find(|&stop| position(stop) > slider).unwrap_or(keys.len());
    let below = above.saturating_sub(1);
    let share = (slider - position(below)) / (position(above) - position(below));
    (0..keys.len()).map(move |key| match Some(key) {
        _ if !share.is_finite() && slider.is_finite() => 0.0,
        key if key == key_at(above) => share,
        key if key == key_at(below) => 1.0 - share,
        _ => 0.0,
    })
}
