//! One mesh, or a scene, from placed copies of the caller's meshes.

use std::ptr;
use std::sync::Arc;

use cmf_runtime::scene::SceneData;
use cmf_runtime::{Image, ImageSlot};
use foldhash::HashMap;
use glam::{DAffine3, DMat4, DVec3};

use super::stage;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::mesh::{Material, Mesh, PartList};
use crate::model::{Local, Model, Node, Object, Shape, Tally};
use crate::process::bake::bake;
use crate::process::scene::build::{SceneSteps, build};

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
/// mirrored copy still faces out, and copies that borrow the same mesh are faster. Paths of
/// images are taken to start where those of the first mesh do. It uses at most
/// `threads` threads, or one a core if that is 0.
pub fn combine(instances: &[Instance], limits: &Limits, threads: usize) -> Result<Mesh> {
    let mut images = Images::default();
    let model = model(instances, false, limits, &mut images)?;
    let mut mesh = parallel::with_threads(threads, || bake(model, DVec3::ZERO, &Default::default(), limits))?.0.mesh;
    let mut merged = PartList::default();
    for part in &mesh.parts {
        part.ranges.iter().try_for_each(|range| merged.add(&part.name, part.material, range.clone()))?;
    }
    (mesh.parts, mesh.images) = (merged.parts, images.all);
    mesh.history = instances[0].mesh.history.clone();
    Ok(mesh)
}

/// As [`combine`], but each instance stays a node, and each mesh is kept once.
pub fn arrange(instances: &[Instance], limits: &Limits, threads: usize) -> Result<SceneData> {
    let mut images = Images::default();
    let mut model = model(instances, true, limits, &mut images)?;
    model.conventions = instances.first().map(|first| first.mesh.conventions()).unwrap_or_default();
    let scene = || build(stage::unedited(model, images.all, limits)?, SceneSteps::default());
    Ok(parallel::with_threads(threads, scene)?.0)
}

/// A node for each instance if they stay `apart`, or else one for each mesh and name, which has all their copies.
fn model<'a>(instances: &[Instance<'a>], apart: bool, limits: &Limits, images: &mut Images<'a>) -> Result<Model> {
    let (mut model, mut tally) = (Model::default(), Tally::new(apart));
    let (mut shapes, mut nodes, mut materials) = (HashMap::default(), HashMap::default(), HashMap::default());
    for &Instance { mesh, name, transform } in instances {
        if !transform.iter().all(|x| x.is_finite()) {
            return Err(Error::invalid(format!("the transform of \"{name}\" is not finite")));
        }
        shapes.try_reserve(1)?;
        let shape = *shapes.entry(ptr::from_ref(mesh)).or_insert(model.shapes.len());
        tally.add(shape, 1, 1, mesh.triangle_count() as u64, limits)?;
        if shape == model.shapes.len() {
            memory::push(&mut model.shapes, Shape::of_parts(mesh)?)?;
        }
        nodes.try_reserve(1)?;
        let node = if apart { model.nodes.len() } else { *nodes.entry((shape, name)).or_insert(model.nodes.len()) };
        if node == model.nodes.len() {
            materials.try_reserve(mesh.parts.len())?;
            memory::reserve(&mut model.materials, mesh.parts.len())?;
            let mut number = |material: Material| {
                *materials.entry(identity(&material)).or_insert_with(|| {
                    model.materials.push(material);
                    model.materials.len() - 1
                })
            };
            let slots = mesh.parts.iter().map(|part| part.material.map(|own| number(images.adopt(mesh, own))));
            let object =
                Some(Object { shapes: shape..shape + 1, materials: memory::collect(slots)?, ..Object::default() });
            memory::push(&mut model.nodes, Node { name: name.to_owned(), object, ..Node::default() })?;
        }
        let (node, transform) = (&mut model.nodes[node], DAffine3::from_mat4(DMat4::from_cols_array(&transform)));
        match apart {
            true => node.transform = Local::Matrix(transform),
            false => memory::push(&mut node.object.get_or_insert_default().copies, transform)?,
        }
    }
    Ok(model)
}

/// A key that is equal for equal materials.
fn identity(material: &Material) -> (String, Vec<u32>, Vec<String>) {
    let paths = ImageSlot::ALL.iter().map(|&slot| material.textures[slot].clone());
    (material.name.clone(), material.numbers().map(f32::to_bits).collect(), paths.collect())
}

/// The embedded images of all the meshes, with equal ones once.
#[derive(Default)]
struct Images<'a> {
    all: Vec<Arc<Image<'static>>>,
    numbers: HashMap<&'a [u8], u32>,
    /// By their addresses, so that the bytes of one that many meshes share are compared once.
    seen: HashMap<(*const u8, usize), u32>,
}

impl<'a> Images<'a> {
    /// One of a mesh's materials, counting into these images.
    fn adopt(&mut self, mesh: &'a Mesh, material: usize) -> Material {
        let mut material = mesh.materials[material].clone();
        for &slot in ImageSlot::ALL {
            let embedded = &mut material.images[slot].embedded;
            *embedded = embedded.and_then(|own| mesh.images.get(own as usize)).map(|image| {
                *self.seen.entry((image.bytes.as_ptr(), image.bytes.len())).or_insert_with(|| {
                    *self.numbers.entry(&image.bytes).or_insert_with(|| {
                        self.all.push(image.clone());
                        self.all.len() as u32 - 1
                    })
                })
            });
        }
        material
    }
}
