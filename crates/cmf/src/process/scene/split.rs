//! Giving nodes to a model that has only parts.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::blocks::LocalVertices;
use crate::mesh::{Attribute, Mesh, Part, Value, each_row};
use crate::model::{About, Model, Node, Object, Shape};

/// Makes a node of each name among the parts of a model with no nodes, whose polygons must be triangles
/// by now. One that is named `object/group` hangs from one that is named `object`.
pub(crate) fn into_objects(model: &mut Model) -> Result<()> {
    let Some(Shape { mesh, layout, .. }) = model.shapes.pop_if(|_| model.nodes.is_empty()) else { return Ok(()) };
    let (mut numbers, mut objects) = (HashMap::default(), Vec::<Vec<&Part>>::new());
    for part in &mesh.parts {
        let mut node = None;
        numbers.try_reserve(2)?;
        for name in part.name.split_once('/').map(|(object, _)| object).into_iter().chain([&part.name[..]]) {
            let number = *numbers.entry(name).or_insert(model.nodes.len());
            if number == model.nodes.len() {
                memory::push(&mut model.nodes, Node { name: name.into(), parent: node, ..Node::default() })?;
            }
            node = Some(number);
        }
        let node = &mut model.nodes[numbers[&part.name[..]]];
        let object = node.object.get_or_insert_with(|| {
            let about = Some(Arc::new(About { name: node.name.clone(), ..About::default() }));
            Object { shapes: objects.len()..objects.len() + 1, about, ..Object::default() }
        });
        if object.shapes.start == objects.len() {
            memory::push(&mut objects, Vec::new())?;
        }
        memory::push(&mut object.materials, part.material)?;
        memory::push(&mut objects[object.shapes.start], part)?;
    }
    let mut shapes = memory::collect(objects.iter().map(|_| None))?;
    parallel::for_each_with(objects.iter().zip(&mut shapes), |local, (parts, slot)| {
        let mut shape = if objects.len() == 1 { Shape::of_parts(&mesh)? } else { extracted(&mesh, parts, local)? };
        shape.layout = layout.clone();
        *slot = Some(shape);
        Ok(())
    })?;
    model.shapes = memory::collect(shapes.into_iter().map(|shape| shape.expect("each was made")))?;
    Ok(())
}

/// Some parts as a shape with a slot for each, in time that grows with them and not with the mesh.
fn extracted(mesh: &Mesh, parts: &[&Part], local: &mut LocalVertices) -> Result<Shape> {
    let mut corners = memory::with_capacity(parts.iter().map(|part| 3 * part.triangle_count()).sum())?;
    let slots = memory::collect(parts.iter().enumerate().map(|(slot, part)| {
        corners.extend(part.ranges.iter().flat_map(|range| 3 * range.start as u32..3 * range.end as u32));
        (corners.len() as u32 / 3, slot as u32)
    }))?;
    let mut own = Mesh::new(at(&mesh.positions, &corners, local)?)?;
    each_row!(|row| *(row.of_mut)(&mut own) = (row.of)(mesh).map(|all| at(all, &corners, local)).transpose()?);
    Ok(Shape { slots, ..Shape::new(own, 0) })
}

fn at<T: Value>(attribute: &Attribute<T>, corners: &[u32], local: &mut LocalVertices) -> Result<Attribute<T>> {
    let mut indices = memory::collect(corners.iter().map(|&corner| attribute.index(corner as usize) as u32))?;
    local.localize(&mut indices, attribute.values().len())?;
    let values = memory::collect(local.vertices.iter().map(|&index| attribute.values()[index as usize]))?;
    Ok(Attribute::from_valid(values, Some(indices.into())))
}
