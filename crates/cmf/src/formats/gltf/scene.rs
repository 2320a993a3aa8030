//! The scene as a model: its nodes with their objects, and each mesh that they use, once.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

use super::buffers::Buffers;
use super::json::{self, Index};
use super::nodes::{self, Tree};
use super::primitive::{self, Wanted};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};
use crate::mesh::Shading;
use crate::model::{Binding, Model, Object, Shape, Tally};
use crate::options::Loss;

/// A mesh that the scene uses.
#[derive(Default)]
struct Used {
    /// Those that have triangles.
    primitives: Vec<usize>,
    triangles: u64,
    shapes: Range<usize>,
    wanted: Wanted,
}

/// The model without its materials.
pub(super) fn model(buffers: &Buffers, context: &mut Context) -> Result<Model> {
    let (root, bare) = (buffers.root, json::Node::default());
    let mut tree = Tree::new(root, &bare, &context.limits)?;
    let (meshes, jobs) = surveyed(buffers, &tree, context)?;
    let describe = |(mesh, number): (Index, usize)| format!("mesh {}, primitive {number}", mesh.0);
    let shapes = parallel::map(jobs.iter().enumerate(), |(shape, &(mesh, number))| {
        let (source, used) = (&root.meshes[mesh.0].primitives[number], &meshes[&mesh]);
        let shape = primitive::shape(buffers, source, (shape - used.shapes.start) as u32, &used.wanted);
        shape.map_err(|error| error.within(describe((mesh, number))))
    })?;
    let last_joints = memory::collect(shapes.iter().map(last_joint))?;

    let (mut skins, mut skin_numbers) = (Vec::new(), HashMap::default());
    for (number, source, index) in std::mem::take(&mut tree.placed) {
        let (mesh, used) = (&root.meshes[index.0], &meshes[&index]);
        if let Some(Entry::Vacant(place)) = source.skin.map(|skin| skin_numbers.entry(skin)) {
            memory::push(&mut skins, tree.skin(buffers, place.key().of(&root.skins, "skin")?)?)?;
            place.insert(skins.len() - 1);
        }
        let skin = source.skin.map(|skin| skin_numbers[&skin]);
        for (shape, joints) in used.shapes.clone().filter_map(|shape| Some((shape, &skins[skin?].joints))) {
            let check = |joint| Index(joint).of(joints, "joint").map(drop);
            last_joints[shape].map_or(Ok(()), check).map_err(|error: Error| error.within(describe(jobs[shape])))?;
        }
        if used.shapes.is_empty() || nodes::copy_count(buffers, source)? == 0 {
            continue;
        }
        let material = |&primitive: &usize| mesh.primitives[primitive].material.map(|index| index.0);
        let node = &mut tree.nodes[number];
        if node.name.is_empty() {
            node.name = mesh.name.clone().unwrap_or_default();
        }
        node.object = Some(Object {
            shapes: used.shapes.clone(),
            materials: memory::collect(used.primitives.iter().map(material))?,
            copies: nodes::copies(buffers, source)?,
            skin,
            weights: memory::collect(active_weights(source, mesh).iter().map(|&weight| weight.into()))?,
            about: None,
        });
    }
    Ok(Model { nodes: tree.nodes, shapes, skins, shading: Shading::Flat, ..Model::default() })
}

fn last_joint(shape: &Shape) -> Option<usize> {
    if let Some(Binding::Weighted(influences)) = &shape.binding { influences.last_joint() } else { None }
}

/// A node's weights, up to the last that counts.
fn active_weights<'a>(node: &'a json::Node, mesh: &'a json::Mesh) -> &'a [f32] {
    let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
    &weights[..weights.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1)]
}

/// Each mesh and primitive that becomes a shape.
type Jobs = Vec<(Index, usize)>;

/// Checks the scene against the limits by what the JSON declares, and reports what it will lose.
fn surveyed(buffers: &Buffers, tree: &Tree, context: &mut Context) -> Result<(HashMap<Index, Used>, Jobs)> {
    let (mut meshes, mut jobs, mut tally) =
        (HashMap::<_, Used>::default(), Vec::new(), Tally::new(context.purpose == Purpose::Scene));
    for &(_, node, index) in &tree.placed {
        let mesh = index.of(&buffers.root.meshes, "mesh")?;
        let used = match meshes.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(surfaces(buffers, mesh, context)?),
        };
        let copies = nodes::copy_count(buffers, node)?;
        tally.add(index.0, copies, used.primitives.len(), used.triangles, &context.limits)?;
        if used.shapes.is_empty() && copies > 0 {
            used.shapes = jobs.len()..jobs.len() + used.primitives.len();
            used.primitives.iter().try_for_each(|&primitive| memory::push(&mut jobs, (index, primitive)))?;
        }
        let weights = active_weights(node, mesh);
        memory::pad(&mut used.wanted.morphs, weights.len(), false)?;
        used.wanted.morphs.iter_mut().zip(weights).for_each(|(is_wanted, &weight)| *is_wanted |= weight != 0.0);
        used.wanted.binding |= node.skin.is_some();
        context.leave_out_if([(node.skin.is_some(), Loss::Skinning)]);
    }
    Ok((meshes, jobs))
}

fn surfaces(buffers: &Buffers, mesh: &json::Mesh, context: &mut Context) -> Result<Used> {
    let mut used = Used::default();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        context.leave_out_if([
            (primitive.is_lines_or_points(), Loss::LinesAndPoints),
            (!primitive.targets.is_empty(), Loss::MorphTargets),
            (primitive.attributes.contains_key("TEXCOORD_2"), Loss::MoreUvSets),
            (primitive.attributes.contains_key("COLOR_1"), Loss::MoreColorSets),
            (primitive.attributes.keys().any(|name| name.starts_with('_')), Loss::OtherAttributes),
        ]);
        if let triangles @ 1.. = primitive.triangle_count(buffers)? {
            memory::push(&mut used.primitives, number)?;
            used.triangles = used.triangles.saturating_add(triangles as u64);
        }
    }
    Ok(used)
}
