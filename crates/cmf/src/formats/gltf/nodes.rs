//! The tree of nodes: which meshes a scene has, where, and in what pose.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};

use super::accessor::Rows;
use super::buffers::Buffers;
use super::json::{self, Node, Root, Whole};
use super::primitive::{self, Pose};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::formats::Context;
use crate::mesh::scene::{Object, Presence, Scene, Tally};

/// A node that has a mesh.
struct Placed<'a> {
    node: &'a Node,
    mesh: Whole,
    world: DAffine3,
    is_hidden: bool,
}

/// The scene without its materials.
pub(super) fn scene(buffers: &Buffers, context: &mut Context) -> Result<Scene> {
    let root = buffers.root;
    let (worlds, tops) = world_transforms(root, &context.limits)?;
    let no_node = Node::default();
    let placed = if root.nodes.is_empty() {
        // A library of meshes: each is taken once.
        let alone = |mesh| Placed { node: &no_node, mesh: Whole(mesh), world: DAffine3::IDENTITY, is_hidden: false };
        memory::collect((0..root.meshes.len()).map(alone))?
    } else if root.scenes.is_empty() {
        meshes_under(root, &tops, &worlds)?
    } else {
        meshes_under(root, &root.scene.unwrap_or_default().of(&root.scenes, "scene")?.nodes, &worlds)?
    };
    let surfaces = surveyed(buffers, &placed, context)?;

    let mut skins = HashMap::default();
    for skin in placed.iter().filter_map(|placed| placed.node.skin) {
        if let Entry::Vacant(place) = skins.entry(skin) {
            place.insert(joint_transforms(buffers, skin.of(&root.skins, "skin")?, &worlds)?);
        }
    }
    let (mut objects, mut jobs) = (Vec::new(), Vec::new());
    let mut at_rest = HashMap::<Whole, Range<usize>>::default();
    for Placed { node, mesh: index, world, is_hidden } in &placed {
        let (mesh, surfaces) = (&root.meshes[index.0], &surfaces[index].primitives);
        let transforms = if surfaces.is_empty() { Vec::new() } else { copies(buffers, node, world)? };
        if transforms.is_empty() {
            continue;
        }
        let new = jobs.len()..jobs.len() + surfaces.len();
        let is_posed = node.skin.is_some() || node.weights.is_some();
        let shapes = if is_posed { new.clone() } else { at_rest.entry(*index).or_insert(new.clone()).clone() };
        if shapes == new {
            let skin = node.skin.map(|skin| (&skins[&skin][..], world));
            let pose = Pose { weights: node.weights.as_ref().unwrap_or(&mesh.weights), skin };
            memory::reserve(&mut jobs, surfaces.len())?;
            jobs.extend(surfaces.iter().zip(0..).map(|(&primitive, slot)| (index.0, primitive, slot, pose)));
        }
        let name = [&node.name, &mesh.name].into_iter().flatten().find(|name| !name.is_empty());
        let material = |&primitive: &usize| mesh.primitives[primitive].material.map(|index| index.0);
        let materials = memory::collect(surfaces.iter().map(material))?;
        let (name, presence) = (name.cloned().unwrap_or_default(), Presence { is_hidden: *is_hidden, level: None });
        memory::push(&mut objects, Object { name, shapes, materials, transforms, presence })?;
    }
    let shapes = parallel::map(jobs.into_iter(), |(mesh, number, slot, pose)| {
        let shape = primitive::shape(buffers, &root.meshes[mesh].primitives[number], slot, pose);
        shape.map_err(|error| error.within(format_args!("mesh {mesh}, primitive {number}")))
    })?;
    Ok(Scene { shapes, objects, materials: Vec::new() })
}

/// A mesh's primitives that have triangles.
#[derive(Default)]
struct Surfaces {
    primitives: Vec<usize>,
    triangles: u64,
}

/// Checks the scene against the limits by what the JSON declares, and reports what it will lose.
fn surveyed(buffers: &Buffers, placed: &[Placed], context: &mut Context) -> Result<HashMap<Whole, Surfaces>> {
    let (mut meshes, mut tally) = (HashMap::default(), Tally::default());
    for &Placed { node, mesh, .. } in placed {
        if let Entry::Vacant(place) = meshes.entry(mesh) {
            place.insert(surfaces(buffers, mesh.of(&buffers.root.meshes, "mesh")?, context)?);
        }
        let copies = instancing(node).map_or(Ok(1), |(_, first)| buffers.accessor(first).map(|own| own.count.0))?;
        tally.add(copies, meshes[&mesh].primitives.len(), meshes[&mesh].triangles, &context.limits)?;
        if node.skin.is_some() {
            context.leave_out("skinning");
        }
    }
    Ok(meshes)
}

fn surfaces(buffers: &Buffers, mesh: &json::Mesh, context: &mut Context) -> Result<Surfaces> {
    let mut surfaces = Surfaces::default();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        context.leave_out_if([
            (primitive.is_lines_or_points(), "lines and points"),
            (!primitive.targets.is_empty(), "morph targets"),
            (primitive.attributes.contains_key("TEXCOORD_2"), "more UV sets"),
            (primitive.attributes.contains_key("COLOR_1"), "more colour sets"),
        ]);
        if let triangles @ 1.. = primitive.triangle_count(buffers)? {
            memory::push(&mut surfaces.primitives, number)?;
            surfaces.triangles = surfaces.triangles.saturating_add(triangles as u64);
        }
    }
    Ok(surfaces)
}

/// Every node's transform, and the nodes that have no parent. Fails unless the nodes make trees.
fn world_transforms(root: &Root, limits: &Limits) -> Result<(Vec<DAffine3>, Vec<Whole>)> {
    let nodes = &root.nodes;
    let mut has_parent = memory::zeroed::<bool>(nodes.len())?;
    for child in nodes.iter().flat_map(|node| &node.children) {
        if *child.of(&has_parent, "node")? {
            let cause = format!("node {} has two parents or is in a cycle, and glTF allows neither", child.0);
            return Err(Error::invalid(cause));
        }
        has_parent[child.0] = true;
    }
    let tops = Vec::from_iter((0..nodes.len()).filter(|&node| !has_parent[node]).map(Whole));
    let mut worlds = memory::collect(nodes.iter().map(local_transform))?;
    let mut depths = memory::zeroed::<u64>(nodes.len())?;
    let mut pending = memory::collect(tops.iter().map(|top| (top.0, 1)))?;
    while let Some((node, depth)) = pending.pop() {
        limits.check_nesting(depth)?;
        depths[node] = depth;
        for &Whole(child) in &nodes[node].children {
            worlds[child] = worlds[node] * worlds[child];
            memory::push(&mut pending, (child, depth + 1))?;
        }
    }
    match depths.iter().position(|&depth| depth == 0) {
        Some(node) => Err(Error::invalid(format!("node {node} is in or under a cycle of nodes"))),
        None => Ok((worlds, tops)),
    }
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => composed(
            node.translation.into(),
            node.rotation.map_or(DVec4::W, DVec4::from),
            node.scale.map_or(DVec3::ONE, DVec3::from),
        ),
    }
}

fn composed(translation: DVec3, rotation: DVec4, scale: DVec3) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale, DQuat::from_vec4(rotation.normalize_or(DVec4::W)), translation)
}

/// The nodes with meshes in the trees under `tops`, parents first.
fn meshes_under<'a>(root: &'a Root, tops: &[Whole], worlds: &[DAffine3]) -> Result<Vec<Placed<'a>>> {
    let (mut placed, mut seen) = (Vec::new(), memory::zeroed::<bool>(root.nodes.len())?);
    let mut pending = memory::collect(tops.iter().rev().map(|top| (top, false)))?;
    while let Some((index, is_under_hidden)) = pending.pop() {
        let node = index.of(&root.nodes, "node")?;
        let is_hidden = is_under_hidden || node.extensions.visibility.visible == Some(false);
        if !std::mem::replace(&mut seen[index.0], true) {
            if let Some(mesh) = node.mesh {
                memory::push(&mut placed, Placed { node, mesh, world: worlds[index.0], is_hidden })?;
            }
            node.children.iter().rev().try_for_each(|child| memory::push(&mut pending, (child, is_hidden)))?;
        }
    }
    Ok(placed)
}

fn joint_transforms(buffers: &Buffers, skin: &json::Skin, worlds: &[DAffine3]) -> Result<Vec<DAffine3>> {
    let rows = Rows::First(skin.joints.len());
    let inverse_binds = skin.inverse_bind_matrices.map(|accessor| buffers.floats::<16>(accessor, rows)).transpose()?;
    let transform = |(number, joint): (usize, &Whole)| {
        let inverse_bind = inverse_binds.as_ref().map_or(Mat4::IDENTITY, |all| Mat4::from_cols_array(&all[number]));
        Ok(*joint.of(worlds, "node")? * DAffine3::from_mat4(inverse_bind.as_dmat4()))
    };
    skin.joints.iter().enumerate().map(transform).collect()
}

/// The attributes of a node's instances, and the accessor that says how many there are.
fn instancing(node: &Node) -> Option<(&json::Attributes, Whole)> {
    let attributes = &node.extensions.instancing.as_ref()?.attributes;
    Some((attributes, *attributes.values().next()?))
}

/// Where each copy of a node's mesh goes.
fn copies(buffers: &Buffers, node: &Node, world: &DAffine3) -> Result<Vec<DAffine3>> {
    // Joints alone place a skinned mesh.
    let world = if node.skin.is_some() { DAffine3::IDENTITY } else { *world };
    let Some((attributes, first)) = instancing(node) else { return Ok(vec![world]) };
    let rows = Rows::First(buffers.count(first)?);
    let vectors = |name: &str| attributes.get(name).map(|&accessor| buffers.floats::<3>(accessor, rows)).transpose();
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map(|&accessor| buffers.floats::<4>(accessor, rows)).transpose()?;
    parallel::tabulate(rows.len(), |copy| {
        let vector = |all: &Option<Vec<[f32; 3]>>| all.as_ref().map(|all| Vec3::from(all[copy]).as_dvec3());
        let rotation = rotations.as_ref().map_or(DVec4::W, |all| Vec4::from(all[copy]).as_dvec4());
        world * composed(vector(&translations).unwrap_or(DVec3::ZERO), rotation, vector(&scales).unwrap_or(DVec3::ONE))
    })
}
