//! The meshes that nodes draw.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::materials::Materials;
use super::nodes::Tree;
use super::{deformers, geometry, properties};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::{Context, Purpose};
use crate::model::{About, Model, Object, Tally};

/// Gives `model` its shapes, skins and materials, and its nodes their objects.
pub(super) fn add(file: &ufbx::Scene, tree: &Tree, model: &mut Model, context: &mut Context) -> Result<()> {
    let triangles = memory::collect(file.meshes.iter().map(|mesh| geometry::triangle_count(mesh)))?;
    let triangles = |mesh: &ufbx::Mesh| triangles[mesh.element.typed_id as usize];
    let placed = || {
        let all = file.nodes.iter().filter_map(|node| Some((&**node, &**node.mesh.as_ref()?, tree.place(node).mesh?)));
        all.filter(|(_, mesh, _)| triangles(mesh) > 0)
    };
    let purpose = context.purpose;
    let mut tally = Tally::new(purpose == Purpose::Scene);
    placed().try_for_each(|(_, mesh, _)| {
        tally.add(mesh.element.typed_id as usize, 1, 1, triangles(mesh) as u64, &context.limits)
    })?;

    let (mut materials, mut known) = (Materials::new(file)?, HashMap::default());
    memory::reserve(&mut model.shapes, file.meshes.len())?;
    for (node, mesh, holder) in placed() {
        let name = if node.element.name.is_empty() { &mesh.element.name } else { &node.element.name };
        let posed_for = (purpose == Purpose::Mesh && deformers::is_dual_quaternion(mesh)).then_some(node);
        known.try_reserve(1)?;
        let (shape, skin, about) = match known.entry((mesh.element.typed_id, posed_for.map(|_| holder))) {
            Entry::Occupied(known) => Clone::clone(known.get()),
            Entry::Vacant(place) => {
                let skin = add_shape(mesh, posed_for, tree, model, context);
                let skin = skin.map_err(|error| error.within(format_args!("object \"{name}\"")))?;
                let about = (purpose != Purpose::Mesh).then(|| about(mesh, context)).transpose()?;
                place.insert((model.shapes.len() - 1, skin, about)).clone()
            }
        };
        let materials = materials.of(node, mesh, context)?;
        let weights = deformers::targets(mesh, purpose).map(|(_, key)| key.effective_weight).collect();
        let holder = &mut model.nodes[holder];
        if holder.name.is_empty() {
            holder.name = memory::string(name)?;
        }
        holder.object = Some(Object { shapes: shape..shape + 1, materials, copies: Vec::new(), skin, weights, about });
    }
    (model.materials, model.material_properties) = (materials.all, materials.properties);
    model.material_properties.sort_by_key(|&(number, _)| number);
    Ok(())
}

/// Returns the number of its skin.
fn add_shape(
    mesh: &ufbx::Mesh,
    posed_for: Option<&ufbx::Node>,
    tree: &Tree,
    model: &mut Model,
    context: &mut Context,
) -> Result<Option<usize>> {
    let into_shape = &tree.into_shapes[mesh.element.typed_id as usize];
    let (mut shape, from_shape) = (geometry::shape(mesh, into_shape)?, &into_shape.inverse());
    for (_, key) in deformers::targets(mesh, context.purpose) {
        memory::push(&mut shape.morphs, deformers::morph(&key.shape, mesh.num_vertices, into_shape)?)?;
    }
    let mut number = None;
    if let Some(skin) = deformers::skin(mesh, tree, from_shape)? {
        (shape.binding, number) =
            (Some(deformers::binding(mesh, posed_for, from_shape, context)?), Some(model.skins.len()));
        memory::push(&mut model.skins, skin)?;
    }
    memory::push(&mut model.shapes, shape)?;
    Ok(number)
}

fn about(mesh: &ufbx::Mesh, context: &mut Context) -> Result<Arc<About>> {
    let names = deformers::targets(mesh, context.purpose).map(|(channel, key)| deformers::target_name(channel, key));
    Ok(Arc::new(About {
        name: memory::string(&mesh.element.name)?,
        target_names: names.collect(),
        properties: properties::read([&mesh.element.props], context)?,
    }))
}
