//! The tree of nodes, and where it puts things.

use std::fmt;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};

use super::accessor::{Rows, are_finite};
use super::buffers::Buffers;
use super::json::{self, Index, Root, named};
use crate::base::error::{Error, Result};
use crate::base::limits::check_fixed;
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};
use crate::model::{Local, Node, Trs};
use crate::options::Loss;

/// The nodes of the scene and those that they need, with parents first.
pub(super) struct Tree<'a> {
    pub(super) members: Vec<Member<'a>>,
    /// The number that each of the file's nodes has here.
    numbers: Vec<Option<u32>>,
}

/// It displays as a message names it.
pub(super) struct Member<'a> {
    pub(super) source: &'a json::Node,
    /// Its number in the file.
    index: u32,
    parent: Option<u32>,
    is_hidden: bool,
    /// Otherwise it only holds up something that is.
    pub(super) is_in_scene: bool,
}

impl fmt::Display for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&named("node", self.index as usize, self.source.name.as_deref()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Unused,
    /// A joint, or above a node that is used.
    Needed,
    InScene,
}

impl<'a> Tree<'a> {
    pub(super) fn new(root: &'a Root, context: &mut Context) -> Result<Self> {
        check_fixed(root.nodes.len(), u32::MAX as usize, "nodes")?;
        let parents = parents(root)?;
        let listed = root.scene()?.map(|scene| &scene.nodes[..]);
        let mut roles = memory::filled(if listed.is_some() { Role::Unused } else { Role::InScene }, parents.len())?;
        let listed = listed.unwrap_or_default();
        for node in listed {
            node.of(&parents, "node").map_err(|error| error.within("the scene"))?;
            roles[node.0] = Role::InScene;
        }
        let order = parents_first(root, &parents, listed, context)?;
        spread(root, &order, &parents, &mut roles)?;

        let is_whole = context.purpose != Purpose::Mesh;
        let has_strays = roles.contains(&Role::Unused) && root.scenes.len() == 1 && !root.uses("MSFT_lod");
        context.leave_out_if([(is_whole && has_strays, Loss::OfScene("nodes outside the scene"))]);
        let (mut members, mut numbers) =
            (memory::with_capacity::<Member>(order.len())?, memory::filled(None, order.len())?);
        for index in order.into_iter().filter(|&index| roles[index] != Role::Unused) {
            let (source, parent) = (&root.nodes[index], parents[index].and_then(|parent| numbers[parent as usize]));
            let is_hidden = source.extensions.as_ref().is_some_and(|own| own.visibility.visible == Some(false))
                || parent.is_some_and(|parent: u32| members[parent as usize].is_hidden);
            numbers[index] = Some(members.len() as u32);
            members.push(Member {
                source,
                index: index as u32,
                parent,
                is_hidden,
                is_in_scene: roles[index] == Role::InScene,
            });
        }
        Ok(Self { members, numbers })
    }

    /// Those that are in the scene, with their numbers.
    pub(super) fn in_scene(&self) -> impl Iterator<Item = (usize, &Member<'a>)> {
        self.members.iter().enumerate().filter(|(_, member)| member.is_in_scene)
    }

    /// The number here of one of the file's nodes, unless it is left out.
    pub(super) fn number(&self, node: Index) -> Result<Option<usize>> {
        Ok(node.of(&self.numbers, "node")?.map(|number| number as usize))
    }
}

impl Member<'_> {
    /// With no object yet.
    pub(super) fn node(&self, purpose: Purpose) -> Result<Node> {
        let (name, parent) = (self.source.name.clone().unwrap_or_default(), self.parent.map(|parent| parent as usize));
        let mut node = Node { name, parent, transform: local_transform(self.source), ..Node::default() };
        node.presence.is_hidden = self.is_hidden;
        if purpose != Purpose::Mesh {
            check_range(&node.transform)?;
            node.properties = self.source.extras.properties()?;
        }
        Ok(node)
    }
}

fn parents(root: &Root) -> Result<Vec<Option<u32>>> {
    let mut parents = memory::filled(None, root.nodes.len())?;
    for (parent, node) in root.nodes.iter().enumerate() {
        for child in &node.children {
            if child.of(&parents, "node").map_err(|error| error.within(root.node_named(parent)))?.is_some() {
                let child = root.node_named(child.0);
                return Err(Error::invalid(format!(
                    "{child} has two parents or is in a cycle, and glTF allows neither"
                )));
            }
            parents[child.0] = Some(parent as u32);
        }
    }
    Ok(parents)
}

/// All of the file's nodes, depth first, with the `listed` roots leading.
fn parents_first(root: &Root, parents: &[Option<u32>], listed: &[Index], context: &Context) -> Result<Vec<usize>> {
    let (mut order, mut is_seen) = (memory::with_capacity(parents.len())?, memory::filled(false, parents.len())?);
    let mut pending = Vec::new();
    for top in listed.iter().map(|node| node.0).chain(0..parents.len()).filter(|&node| parents[node].is_none()) {
        pending.extend((!is_seen[top]).then_some((top, 1)));
        while let Some((index, depth)) = pending.pop() {
            context.limits.check_nesting(depth)?;
            is_seen[index] = true;
            order.push(index);
            let mut children = root.nodes[index].children.iter().rev();
            children.try_for_each(|child| memory::push(&mut pending, (child.0, depth + 1)))?;
        }
    }
    match is_seen.iter().position(|&is_seen| !is_seen) {
        Some(node) => Err(Error::invalid(format!("{} is in or under a cycle of nodes", root.node_named(node)))),
        None => Ok(order),
    }
}

/// From the listed nodes down to their children, over to their joints, and up to the parents of all those.
fn spread(root: &Root, order: &[usize], parents: &[Option<u32>], roles: &mut [Role]) -> Result<()> {
    let mut is_used = memory::filled(false, root.skins.len())?;
    for &index in order {
        if parents[index].is_some_and(|parent| roles[parent as usize] == Role::InScene) {
            roles[index] = Role::InScene;
        }
        let node = &root.nodes[index];
        if let Some(skin) = node.skin.filter(|_| node.mesh.is_some() && roles[index] == Role::InScene) {
            skin.of(&is_used, "skin").map_err(|error| error.within(root.node_named(index)))?;
            is_used[skin.0] = true;
        }
    }
    let need = |role: &mut Role| *role = if *role == Role::Unused { Role::Needed } else { *role };
    for (number, skin) in root.skins.iter().enumerate().filter(|&(number, _)| is_used[number]) {
        for joint in &skin.joints {
            joint.of(roles, "node").map_err(|error| error.within(named("skin", number, skin.name.as_deref())))?;
            need(&mut roles[joint.0]);
        }
    }
    for &index in order.iter().rev() {
        if let Some(parent) = parents[index].filter(|_| roles[index] != Role::Unused) {
            need(&mut roles[parent as usize]);
        }
    }
    Ok(())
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

/// A scene holds its transforms as 32-bit floats.
fn check_range(transform: &Local) -> Result<()> {
    let fits = match transform {
        Local::Trs(trs) => trs.translation.as_vec3().is_finite() && trs.scale.as_vec3().is_finite(),
        Local::Matrix(matrix) => matrix.as_affine3a().is_finite(),
    };
    fits.then_some(()).ok_or_else(|| Error::invalid("its transform is past the range of 32-bit floats"))
}

/// The attributes of a node's instances, and the accessor that says how many there are.
fn instancing(node: &json::Node) -> Option<(&json::Attributes, Index)> {
    let attributes = &node.extensions.as_ref()?.instancing.as_ref()?.attributes;
    Some((attributes, *attributes.values().next()?))
}

pub(super) fn has_other_attributes(node: &json::Node) -> bool {
    instancing(node).is_some_and(|(attributes, _)| attributes.keys().any(|name| name.starts_with('_')))
}

/// How often a node draws its mesh, by what the JSON declares.
pub(super) fn copy_count(buffers: &Buffers, node: &json::Node) -> Result<usize> {
    instancing(node).map_or(Ok(1), |(_, first)| buffers.accessor(first).map(|own| own.count.0))
}

/// Where each copy of a node's mesh goes in the node's space, if it has instances.
pub(super) fn copies(buffers: &Buffers, node: &json::Node) -> Result<Vec<DAffine3>> {
    fn column<const N: usize>(buffers: &Buffers, index: Option<&Index>, rows: Rows) -> Result<Option<Vec<[f32; N]>>> {
        let all = index.map(|&accessor| buffers.floats::<N>(accessor, rows)).transpose()?;
        match all.iter().flatten().position(|item| !are_finite(item)) {
            Some(copy) => Err(Error::invalid(format!("the transform of instance {copy} is not finite numbers"))),
            None => Ok(all),
        }
    }
    let Some((attributes, first)) = instancing(node) else { return Ok(Vec::new()) };
    let rows = Rows::First(buffers.count(first)?);
    let vectors = |name: &str| column::<3>(buffers, attributes.get(name), rows);
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = column::<4>(buffers, attributes.get("ROTATION"), rows)?;
    parallel::tabulate(rows.len(), |copy| {
        let vector = |all: &Option<Vec<[f32; 3]>>| all.as_ref().map(|all| Vec3::from(all[copy]).as_dvec3());
        let rotation = rotations.as_ref().map_or(DVec4::W, |all| Vec4::from(all[copy]).as_dvec4());
        composed(vector(&translations).unwrap_or(DVec3::ZERO), rotation, vector(&scales).unwrap_or(DVec3::ONE)).affine()
    })
}
