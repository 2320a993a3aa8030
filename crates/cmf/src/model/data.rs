//! From a scene in a GPU's buffers back to a model.

use std::sync::Arc;

use cmf_runtime::scene::{GeometryData, Owner, SceneData};
use glam::{DAffine3, Mat4};

use super::{About, Binding, Influence, Influences, Local, Model, Morph, Node, Object, Presence, Shape, Skin, Tally};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::gpu::{GpuMesh, Semantic};
use crate::mesh::Mesh;

impl Model {
    /// The scene must be valid. Its images are the caller's to keep.
    pub(crate) fn of_scene(mut data: SceneData, mut tally: Tally, limits: &Limits) -> Result<Self> {
        let mut properties = std::mem::take(&mut data.properties);
        let mut take = |owner| properties.remove(&owner).unwrap_or_default();
        let abouts = memory::collect(data.meshes.iter().enumerate().map(|(number, mesh)| {
            let target_names = data.geometries[mesh.geometry].targets.iter().map(|own| own.name.to_string()).collect();
            Arc::new(About { name: mesh.name.clone(), properties: take(Owner::Mesh(number)), target_names })
        }))?;
        let (mut nodes, mut depths) =
            (memory::with_capacity(data.nodes.len())?, memory::with_capacity(data.nodes.len())?);
        for (number, node) in data.nodes.into_iter().enumerate() {
            depths.push(node.parent.map_or(1, |parent| depths[parent] + 1));
            limits.check_nesting(depths[number])?;
            let object = node.mesh.map(|own| -> Result<_> {
                let mesh = &data.meshes[own];
                let triangles = data.geometries[mesh.geometry].buffers.description.triangle_count();
                tally.add(mesh.geometry, 1, 1, triangles as u64, limits)?;
                Ok(Object {
                    shapes: mesh.geometry..mesh.geometry + 1,
                    materials: memory::copied(&mesh.materials)?,
                    copies: Vec::new(),
                    skin: node.skin,
                    weights: memory::collect(node.weights.iter().map(|&weight| weight.into()))?,
                    about: Some(abouts[own].clone()),
                })
            });
            let node = Node {
                name: node.name.into_owned(),
                parent: node.parent,
                transform: Local::Trs(node.transform.into()),
                presence: Presence { is_hidden: node.is_hidden, level: node.level },
                object: object.transpose()?,
                is_copy: node.is_copy,
                properties: take(Owner::Node(number)),
            };
            memory::push(&mut nodes, node)?;
        }
        let mut skins = memory::with_capacity(data.skins.len())?;
        for skin in data.skins {
            let joints = skin.joints.iter().map(|joint| {
                (joint.node as usize, DAffine3::from_mat4(Mat4::from_cols_array(&joint.inverse_bind).as_dmat4()))
            });
            skins.push(Skin { joints: memory::collect(joints)?, name: skin.name.into_owned() });
        }
        let lods = data.geometries.iter().map(|own| own.buffers.description.levels.len() - 1).max().unwrap_or(0);
        // With no nodes, a lone shape would be taken for the model.
        data.geometries.retain(|_| !nodes.is_empty());
        let of_materials = (0..data.materials.len()).map(|number| (number, take(Owner::Material(number))));
        Ok(Self {
            material_properties: of_materials.filter(|(_, own)| !own.is_empty()).collect(),
            properties: take(Owner::Scene),
            nodes,
            shapes: parallel::map_uneven(data.geometries.into_iter(), |own| own.buffers.indices.len() / 4, shape)?,
            skins,
            materials: data.materials,
            cameras: data.cameras,
            lights: data.lights,
            clips: data.clips,
            conventions: data.conventions,
            lods: lods.min(16) as u8,
            ..Self::default()
        })
    }
}

/// It has a slot for each part.
fn shape(GeometryData { mut buffers, targets }: GeometryData) -> Result<Shape> {
    let model = &mut buffers.description;
    model.materials.clear();
    model.parts.iter_mut().for_each(|part| part.material = None);
    let slots = model.levels[0].ranges.iter().enumerate().map(|(slot, range)| (range.end / 3, slot as u32));
    let (slots, layout) = (memory::collect(slots)?, Some(model.layout.clone()));
    let binding = influences(&buffers)?.map(Binding::Weighted);
    let morphs = memory::collect(targets.into_iter().map(|target| Morph::Vertices(target.deltas.into_owned())))?;
    Ok(Shape { slots, layout, binding, morphs, ..Shape::new(Mesh::from_buffers(buffers)?, 0) })
}

fn influences(buffers: &GpuMesh) -> Result<Option<Influences>> {
    let layout = &buffers.description.layout;
    let sets = [(Semantic::Joints, Semantic::Weights), (Semantic::MoreJoints, Semantic::MoreWeights)];
    let sets = Vec::from_iter(
        sets.into_iter().filter_map(|(joints, weights)| layout.attribute(joints).zip(layout.attribute(weights))),
    );
    if sets.is_empty() {
        return Ok(None);
    }
    let mut all = Influences::default();
    for vertex in buffers.vertices().chunks_exact(layout.stride) {
        let slots = sets.iter().flat_map(|(joints, weights)| joints.read(vertex).into_iter().zip(weights.read(vertex)));
        let slots = slots.map(|(joint, weight)| (joint, if weight.is_finite() { weight } else { 0.0 }));
        let used = slots.enumerate().filter(|&(slot, (_, weight))| slot == 0 || weight > 0.0);
        all.push(used.map(|(_, (joint, weight))| Influence { joint: joint as u32, weight: weight.into() }))?;
    }
    Ok(Some(all))
}
