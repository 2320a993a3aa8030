//! The scene as a model: its nodes with their objects, and all that hangs on them.

use super::buffers::Buffers;
use super::json::{self, Index};
use super::meshes::{Survey, Used, active_weights};
use super::nodes::{self, Tree};
use super::{clips, optics, skins};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::formats::{Context, Purpose};
use crate::mesh::Shading;
use crate::model::{Binding, Model, Object, Shape};

/// The model without its materials.
pub(super) fn model(buffers: &Buffers, context: &mut Context) -> Result<Model> {
    let root = buffers.root;
    let mut tree = Tree::new(root, context)?;
    let survey = Survey::new(buffers, &tree.members, context)?;
    let shapes = survey.shapes()?;
    let last_joints = memory::collect(shapes.iter().map(last_joint))?;
    let (skins, skin_numbers) = skins::read_all(buffers, &tree, context.purpose)?;

    for member in &tree.members {
        let (source, within) = (member.source, |error: Error| error.within(member));
        let Some((index, Some(used))) = source.mesh.map(|Index(mesh)| (mesh, &survey.meshes[mesh])) else { continue };
        let skin = source.skin.and_then(|skin| skin_numbers[skin.0]);
        for (shape, joints) in used.shapes.clone().filter_map(|shape| Some((shape, &skins[skin?].joints))) {
            let check = |joint| Index(joint).of(joints, "joint").map(drop);
            last_joints[shape].map_or(Ok(()), check).map_err(|error| within(error.within(survey.describe(shape))))?;
        }
        if used.shapes.is_empty() || nodes::copy_count(buffers, source)? == 0 {
            continue;
        }
        let (node, mesh) = (&mut tree.nodes[member.number], &root.meshes[index]);
        if node.name.is_empty() {
            node.name = mesh.name.clone().unwrap_or_default();
        }
        node.object = Some(Object { skin, ..object(buffers, source, mesh, used, context).map_err(within)? });
    }

    let mut model = Model { shapes, skins, shading: Shading::Flat, ..Model::default() };
    if context.purpose != Purpose::Mesh {
        model.properties = root.scene()?.map_or(Ok(Vec::new()), |scene| scene.extras.properties())?;
        model.cameras = optics::cameras(root, &tree, context)?;
        model.lights = optics::lights(root, &tree, context)?;
        model.clips = clips::read_all(buffers, &mut tree, context)?;
    }
    Ok(Model { nodes: tree.nodes, ..model })
}

fn last_joint(shape: &Shape) -> Option<usize> {
    if let Some(Binding::Weighted(influences)) = &shape.binding { influences.last_joint() } else { None }
}

/// Without its skin.
fn object(
    buffers: &Buffers,
    node: &json::Node,
    mesh: &json::Mesh,
    used: &Used,
    context: &mut Context,
) -> Result<Object> {
    let mut weights = memory::collect(active_weights(node, mesh).iter().map(|&weight| f64::from(weight)))?;
    if context.purpose != Purpose::Mesh {
        let (given, targets) = (weights.len(), used.wanted.morphs.len());
        if given > targets {
            return Err(Error::invalid(format!("it has {given} weights, and its mesh has {targets} morph targets")));
        }
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::invalid("a morph target's weight is not a finite number"));
        }
        buffers.spend(targets * size_of::<f64>())?;
        memory::pad(&mut weights, targets, 0.0)?;
    }
    let material = |&primitive: &usize| mesh.primitives[primitive].material.map(|index| index.0);
    Ok(Object {
        shapes: used.shapes.clone(),
        materials: memory::collect(used.primitives.iter().map(material))?,
        copies: nodes::copies(buffers, node, context)?,
        skin: None,
        weights,
        about: used.about.clone(),
    })
}
