//! One mesh from placed copies of the caller's meshes.

use std::ptr;

use foldhash::HashMap;
use glam::{DAffine3, DMat4, DVec3};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::gpu::{ImageSlot, MaterialField};
use crate::mesh::{Material, Mesh, PartList};
use crate::model::{Model, Node, Object, Shape, Tally};
use crate::process::bake::bake;

/// A copy of a mesh, somewhere in a scene.
#[derive(Debug, Clone, Copy)]
pub struct Instance<'a> {
    /// The mesh. The names of its parts are not used.
    pub mesh: &'a Mesh,
    /// The name of its parts in the result.
    pub name: &'a str,
    /// An affine 4 x 4 matrix, column after column.
    pub transform: [f64; 16],
}

/// Bakes instances into a mesh with a part for each name and material. Equal materials become one, a
/// mirrored copy still faces out, and copies that borrow the same mesh are faster. It uses at most
/// `threads` threads, or one a core if that is 0.
pub fn combine(instances: &[Instance], limits: &Limits, threads: usize) -> Result<Mesh> {
    let model = model(instances, limits)?;
    let mut mesh = parallel::with_threads(threads, || bake(model, DVec3::ZERO, &[], limits))?.0.mesh;
    let mut merged = PartList::default();
    for part in &mesh.parts {
        part.ranges.iter().try_for_each(|range| merged.add(&part.name, part.material, range.clone()))?;
    }
    mesh.parts = merged.parts;
    Ok(mesh)
}

/// A node for each mesh and name, which has all their copies.
fn model(instances: &[Instance], limits: &Limits) -> Result<Model> {
    let (mut model, mut tally) = (Model::default(), Tally::default());
    let (mut shapes, mut nodes, mut materials) = (HashMap::default(), HashMap::default(), HashMap::default());
    for &Instance { mesh, name, transform } in instances {
        tally.add(1, 1, mesh.triangle_count() as u64, limits)?;
        if !transform.iter().all(|x| x.is_finite()) {
            return Err(Error::invalid(format!("the transform of \"{name}\" is not finite")));
        }
        shapes.try_reserve(1)?;
        let shape = *shapes.entry(ptr::from_ref(mesh)).or_insert(model.shapes.len());
        if shape == model.shapes.len() {
            memory::push(&mut model.shapes, with_a_slot_for_each_part(mesh)?)?;
        }
        nodes.try_reserve(1)?;
        let node = *nodes.entry((shape, name)).or_insert(model.nodes.len());
        if node == model.nodes.len() {
            materials.try_reserve(mesh.parts.len())?;
            memory::reserve(&mut model.materials, mesh.parts.len())?;
            let mut number = |material| {
                *materials.entry(identity(material)).or_insert_with(|| {
                    model.materials.push(Material::clone(material));
                    model.materials.len() - 1
                })
            };
            let slots = mesh.parts.iter().map(|part| part.material.map(|own| number(&mesh.materials[own])));
            let object =
                Some(Object { shapes: shape..shape + 1, materials: memory::collect(slots)?, ..Object::default() });
            memory::push(&mut model.nodes, Node { name: name.to_owned(), object, ..Node::default() })?;
        }
        let copies = &mut model.nodes[node].object.get_or_insert_default().copies;
        memory::push(copies, DAffine3::from_mat4(DMat4::from_cols_array(&transform)))?;
    }
    Ok(model)
}

fn with_a_slot_for_each_part(mesh: &Mesh) -> Result<Shape> {
    let mut slots = memory::with_capacity(mesh.parts.iter().map(|part| part.ranges.len()).sum())?;
    for (part, slot) in mesh.parts.iter().zip(0..) {
        slots.extend(part.ranges.iter().map(|range| (range.end as u32, slot)));
    }
    slots.sort_unstable();
    Ok(Shape { slots, ..Shape::new(mesh.try_clone()?, 0) })
}

/// A key that is equal for equal materials.
fn identity(material: &Material) -> (&str, Vec<u32>, Vec<&str>) {
    let numbers = MaterialField::ALL.iter().flat_map(|field| (field.numbers)(material));
    let paths = ImageSlot::ALL.iter().map(|&slot| &material.textures[slot][..]);
    (&material.name, numbers.map(|number| number.to_bits()).collect(), paths.collect())
}
