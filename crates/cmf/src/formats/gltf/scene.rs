//! The scene as a model: its nodes with their objects, and all that hangs on them.

use super::buffers::Buffers;
use super::json::{self, Index};
use super::meshes::{Survey, Used, active_weights};
use super::nodes::{self, Member, Tree};
use super::{clips, optics, skins};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};
use crate::mesh::Shading;
use crate::model::{Binding, Model, Node, Object, Shape, Skin};

/// So many nodes stay in the cache while they are made.
const PIECE: usize = 512;

/// The model without its materials.
pub(super) fn model(buffers: &Buffers, context: &mut Context) -> Result<Model> {
    let (root, purpose) = (buffers.root, context.purpose);
    let tree = Tree::new(root, context)?;
    let survey = Survey::new(buffers, &tree, context)?;
    let shapes = survey.shapes()?;
    let last_joints = memory::collect(shapes.iter().map(last_joint))?;
    let (skins, skin_numbers) = skins::read_all(buffers, &tree, purpose)?;

    let stock = Stock { buffers, purpose, survey, last_joints, skins: &skins, skin_numbers };
    let nodes = parallel::concat(tree.members.chunks(PIECE), tree.members.len(), |nodes, members| {
        members.iter().try_for_each(|own| memory::push(nodes, stock.node(own).map_err(|error| error.within(own))?))
    })?;
    let mut model = Model { nodes, shapes, skins, shading: Shading::Flat, ..Model::default() };
    if purpose != Purpose::Mesh {
        model.properties = root.scene()?.map_or(Ok(Vec::new()), |scene| scene.extras.properties())?;
        model.cameras = optics::cameras(root, &tree, context)?;
        model.lights = optics::lights(root, &tree, context)?;
        model.clips = clips::read_all(buffers, &tree, &mut model.nodes, context)?;
    }
    Ok(model)
}

fn last_joint(shape: &Shape) -> Option<usize> {
    if let Some(Binding::Weighted(influences)) = &shape.binding { influences.last_joint() } else { None }
}

/// What nodes refer to.
struct Stock<'a> {
    buffers: &'a Buffers<'a>,
    purpose: Purpose,
    survey: Survey<'a>,
    /// Of each shape.
    last_joints: Vec<Option<usize>>,
    skins: &'a [Skin],
    /// Of each of the file's skins.
    skin_numbers: Vec<Option<usize>>,
}

impl Stock<'_> {
    fn node(&self, member: &Member) -> Result<Node> {
        let (source, mut node) = (member.source, member.node(self.purpose)?);
        let Some(Index(index)) = source.mesh.filter(|_| member.is_in_scene) else { return Ok(node) };
        let (mesh, used) = (&self.buffers.root.meshes[index], self.survey.used(index));
        let skin = source.skin.and_then(|skin| self.skin_numbers[skin.0]);
        for (shape, joints) in used.shapes.clone().filter_map(|shape| Some((shape, &self.skins[skin?].joints))) {
            let check = |joint| Index(joint).of(joints, "joint").map(drop);
            self.last_joints[shape].map_or(Ok(()), check).map_err(|error| error.within(self.survey.describe(shape)))?;
        }
        if used.shapes.is_empty() || nodes::copy_count(self.buffers, source)? == 0 {
            return Ok(node);
        }
        if node.name.is_empty() {
            node.name = mesh.name.clone().unwrap_or_default();
        }
        let material = |&primitive: &usize| mesh.primitives[primitive].material.map(|index| index.0);
        node.object = Some(Object {
            shapes: used.shapes.clone(),
            materials: memory::collect(used.primitives.iter().map(material))?,
            copies: nodes::copies(self.buffers, source)?,
            skin,
            weights: self.weights(source, mesh, used)?,
            about: used.about.clone(),
        });
        Ok(node)
    }

    fn weights(&self, node: &json::Node, mesh: &json::Mesh, used: &Used) -> Result<Vec<f64>> {
        let mut weights = memory::collect(active_weights(node, mesh).iter().map(|&weight| f64::from(weight)))?;
        let (given, targets) = (weights.len(), used.wanted.morphs.len());
        if self.purpose == Purpose::Mesh || given + targets == 0 {
            return Ok(weights);
        } else if given > targets {
            return Err(Error::invalid(format!("it has {given} weights, and its mesh has {targets} morph targets")));
        } else if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::invalid("a morph target's weight is not a finite number"));
        }
        self.buffers.spend(targets * size_of::<f64>())?;
        memory::pad(&mut weights, targets, 0.0).map(|()| weights)
    }
}
