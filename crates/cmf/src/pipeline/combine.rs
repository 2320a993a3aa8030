//! One mesh from placed copies of the caller's meshes.

use std::ptr;

use foldhash::HashMap;
use glam::{DAffine3, DMat4, DVec3};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::mesh::scene::{Object, Presence, Scene, Tally};
use crate::mesh::shape::Shape;
use crate::mesh::{Material, Mesh, PartList, Shading};

/// A copy of a mesh, somewhere in a scene.
pub struct Instance<'a> {
    /// The mesh. The names of its parts are not used.
    pub mesh: &'a Mesh,
    /// The name of its parts in the result.
    pub name: &'a str,
    /// An affine 4 x 4 matrix, column after column.
    pub transform: [f64; 16],
}

/// Bakes instances into a mesh with a part for each name and material. Equal materials become one.
pub fn combine(instances: &[Instance], limits: &Limits) -> Result<Mesh> {
    let (mut scene, mut tally) = (Scene::default(), Tally::default());
    let (mut shapes, mut objects, mut materials) = (HashMap::default(), HashMap::default(), HashMap::default());
    for &Instance { mesh, name, transform } in instances {
        tally.add(1, 1, mesh.triangle_count() as u64, limits)?;
        if !transform.iter().all(|x| x.is_finite()) {
            return Err(Error::invalid(format!("the transform of \"{name}\" is not finite")));
        }
        shapes.try_reserve(1)?;
        let shape = *shapes.entry(ptr::from_ref(mesh)).or_insert(scene.shapes.len());
        if shape == scene.shapes.len() {
            memory::push(&mut scene.shapes, with_a_slot_for_each_part(mesh)?)?;
        }
        objects.try_reserve(1)?;
        let object = *objects.entry((shape, name)).or_insert(scene.objects.len());
        if object == scene.objects.len() {
            materials.try_reserve(mesh.parts.len())?;
            memory::reserve(&mut scene.materials, mesh.parts.len())?;
            let mut number = |material| {
                *materials.entry(identity(material)).or_insert_with(|| {
                    scene.materials.push(Material::clone(material));
                    scene.materials.len() - 1
                })
            };
            let slots = mesh.parts.iter().map(|part| part.material.map(|own| number(&mesh.materials[own])));
            let (name, shapes, materials) = (name.to_owned(), shape..shape + 1, memory::collect(slots)?);
            let object = Object { name, shapes, materials, transforms: Vec::new(), presence: Presence::default() };
            memory::push(&mut scene.objects, object)?;
        }
        memory::push(&mut scene.objects[object].transforms, DAffine3::from_mat4(DMat4::from_cols_array(&transform)))?;
    }
    let mut mesh = scene.bake(DVec3::ZERO, Shading::ByAngle, limits)?.mesh;
    let mut merged = PartList::default();
    for part in &mesh.parts {
        part.ranges.iter().try_for_each(|range| merged.add(&part.name, part.material, range.clone()))?;
    }
    mesh.parts = merged.parts;
    Ok(mesh)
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
fn identity(material: &Material) -> (&str, [u32; 6], [&str; 6]) {
    let Material { name, base_color: [r, g, b, a], metallic, roughness, textures } = material;
    (name, [r, g, b, a, metallic, roughness].map(|x| x.to_bits()), textures.paths())
}
