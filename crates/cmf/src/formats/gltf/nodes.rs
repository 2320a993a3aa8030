//! The tree of nodes, and where it puts things.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};

use super::accessor::Rows;
use super::buffers::Buffers;
use super::json::{self, Index, Root};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::model::{Local, Node, Skin, Trs};

/// The file's nodes with parents first, those of its scene leading. None has an object yet.
pub(super) struct Tree<'a> {
    pub(super) nodes: Vec<Node>,
    /// The nodes of the scene that have a mesh: each one's number, its source, and that mesh.
    pub(super) placed: Vec<(usize, &'a json::Node, Index)>,
    /// The number that each of the file's nodes has here.
    numbers: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// `bare` stands for a node that says nothing.
    pub(super) fn new(root: &'a Root, bare: &'a json::Node, limits: &Limits) -> Result<Self> {
        if root.nodes.is_empty() {
            // A library of meshes: each is taken once.
            let nodes = memory::collect(root.meshes.iter().map(|_| Node::default()))?;
            let placed = memory::collect((0..nodes.len()).map(|mesh| (mesh, bare, Index(mesh))))?;
            return Ok(Self { nodes, placed, numbers: Vec::new() });
        }
        let parents = parents(root)?;
        let scene =
            (!root.scenes.is_empty()).then(|| root.scene.unwrap_or_default().of(&root.scenes, "scene")).transpose()?;
        let listed = scene.map_or(&[][..], |scene| &scene.nodes);
        let mut is_listed = memory::filled(scene.is_none(), parents.len())?;
        listed.iter().try_for_each(|node| node.of(&parents, "node").map(|_| is_listed[node.0] = true))?;

        const UNSEEN: usize = usize::MAX;
        let numbers = memory::filled(UNSEEN, parents.len())?;
        let mut tree = Self { nodes: memory::with_capacity(parents.len())?, placed: Vec::new(), numbers };
        let mut pending = Vec::new();
        for top in listed.iter().map(|node| node.0).chain(0..parents.len()).filter(|&node| parents[node].is_none()) {
            pending.extend((tree.numbers[top] == UNSEEN).then_some((top, 1, false)));
            while let Some((index, depth, is_under_listed)) = pending.pop() {
                limits.check_nesting(depth)?;
                let (source, is_in_scene) = (&root.nodes[index], is_under_listed || is_listed[index]);
                tree.add(index, source, parents[index]);
                if let Some(mesh) = source.mesh.filter(|_| is_in_scene) {
                    memory::push(&mut tree.placed, (tree.numbers[index], source, mesh))?;
                }
                let mut children = source.children.iter().rev();
                children.try_for_each(|child| memory::push(&mut pending, (child.0, depth + 1, is_in_scene)))?;
            }
        }
        match tree.numbers.iter().position(|&number| number == UNSEEN) {
            Some(node) => Err(Error::invalid(format!("node {node} is in or under a cycle of nodes"))),
            None => Ok(tree),
        }
    }

    fn add(&mut self, index: usize, source: &json::Node, parent: Option<usize>) {
        let parent = parent.map(|parent| self.numbers[parent]);
        let name = source.name.clone().unwrap_or_default();
        let mut node = Node { name, parent, transform: local_transform(source), ..Node::default() };
        node.presence.is_hidden = source.extensions.visibility.visible == Some(false)
            || parent.is_some_and(|parent| self.nodes[parent].presence.is_hidden);
        self.numbers[index] = self.nodes.len();
        self.nodes.push(node);
    }

    pub(super) fn skin(&self, buffers: &Buffers, skin: &json::Skin) -> Result<Skin> {
        let rows = Rows::First(skin.joints.len());
        let inverse_binds =
            skin.inverse_bind_matrices.map(|accessor| buffers.floats::<16>(accessor, rows)).transpose()?;
        let mut joints = memory::with_capacity(skin.joints.len())?;
        for (number, joint) in skin.joints.iter().enumerate() {
            let inverse_bind = inverse_binds.as_ref().map_or(Mat4::IDENTITY, |all| Mat4::from_cols_array(&all[number]));
            joints.push((*joint.of(&self.numbers, "node")?, DAffine3::from_mat4(inverse_bind.as_dmat4())));
        }
        Ok(Skin { name: String::new(), joints })
    }
}

fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = memory::filled(None, root.nodes.len())?;
    for (parent, node) in root.nodes.iter().enumerate() {
        for child in &node.children {
            if child.of(&parents, "node")?.is_some() {
                let cause = format!("node {} has two parents or is in a cycle, and glTF allows neither", child.0);
                return Err(Error::invalid(cause));
            }
            parents[child.0] = Some(parent);
        }
    }
    Ok(parents)
}

fn local_transform(node: &json::Node) -> Local {
    match &node.matrix {
        Some(matrix) => Local::Matrix(DAffine3::from_mat4(DMat4::from_cols_array(matrix))),
        None => Local::Trs(composed(
            node.translation.into(),
            node.rotation.map_or(DVec4::W, DVec4::from),
            node.scale.map_or(DVec3::ONE, DVec3::from),
        )),
    }
}

fn composed(translation: DVec3, rotation: DVec4, scale: DVec3) -> Trs {
    Trs { translation, rotation: DQuat::from_vec4(rotation.normalize_or(DVec4::W)), scale }
}

/// The attributes of a node's instances, and the accessor that says how many there are.
fn instancing(node: &json::Node) -> Option<(&json::Attributes, Index)> {
    let attributes = &node.extensions.instancing.as_ref()?.attributes;
    Some((attributes, *attributes.values().next()?))
}

/// How often a node draws its mesh, by what the JSON declares.
pub(super) fn copy_count(buffers: &Buffers, node: &json::Node) -> Result<usize> {
    instancing(node).map_or(Ok(1), |(_, first)| buffers.accessor(first).map(|own| own.count.0))
}

/// Where each copy of a node's mesh goes in the node's space, if it has instances.
pub(super) fn copies(buffers: &Buffers, node: &json::Node) -> Result<Vec<DAffine3>> {
    let Some((attributes, first)) = instancing(node) else { return Ok(Vec::new()) };
    let rows = Rows::First(buffers.count(first)?);
    let vectors = |name: &str| attributes.get(name).map(|&accessor| buffers.floats::<3>(accessor, rows)).transpose();
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map(|&accessor| buffers.floats::<4>(accessor, rows)).transpose()?;
    parallel::tabulate(rows.len(), |copy| {
        let vector = |all: &Option<Vec<[f32; 3]>>| all.as_ref().map(|all| Vec3::from(all[copy]).as_dvec3());
        let rotation = rotations.as_ref().map_or(DVec4::W, |all| Vec4::from(all[copy]).as_dvec4());
        composed(vector(&translations).unwrap_or(DVec3::ZERO), rotation, vector(&scales).unwrap_or(DVec3::ONE)).affine()
    })
}
