//! From a model to one mesh: choose its objects, `pose` their shapes, and `join` every copy.

mod join;
mod morph;
mod pose;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};
use join::Instance;
use pose::{Pose, Posed};

use super::select;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::mesh::{Draft, Mesh, Part, Polygons, Shading};
use crate::model::{Model, Node, Object};

/// The mesh, and notes on the objects that are left out of it. `only` can bring such objects back.
/// Positions come out relative to `origin`, and normals and tangents that a shape lacks are NaN.
pub(crate) fn bake(mut model: Model, origin: DVec3, only: &[String], limits: &Limits) -> Result<(Draft, Vec<String>)> {
    let shading = std::mem::take(&mut model.shading);
    if let Some(shape) = model.shapes.pop_if(|_| model.nodes.is_empty()) {
        return Ok((
            Draft { mesh: Mesh { materials: model.materials, ..shape.mesh }, polygons: shape.polygons, shading },
            Vec::new(),
        ));
    }
    let mut drawn = memory::with_capacity(model.nodes.len())?;
    drawn.extend(model.nodes.iter().enumerate().filter(|(_, node)| node.object.is_some()));
    let notes = select::keep_nodes(&mut drawn, only)?;
    let worlds = model.worlds()?;
    let (shapes, placed) = posed(&model, &drawn, &worlds, origin)?;
    let mut draft = joined(&shapes, &placed, shading, limits)?;
    drop(shapes);
    draft.mesh.materials = model.materials;
    draft.mesh.drop_unused_materials(false)?;
    draft.mesh.check_parts()?;
    Ok((draft, notes))
}

/// An object whose shapes are posed.
struct Placed<'a> {
    name: &'a str,
    object: &'a Object,
    /// The first of its posed shapes.
    first: usize,
    transforms: Vec<DAffine3>,
}

/// Poses each shape once for each pose that it takes.
fn posed<'a>(
    model: &'a Model,
    drawn: &[(usize, &'a Node)],
    worlds: &[DAffine3],
    origin: DVec3,
) -> Result<(Vec<Posed<'a>>, Vec<Placed<'a>>)> {
    let mut skins = memory::with_capacity(model.skins.len())?;
    for skin in &model.skins {
        skins.push(memory::collect(skin.joints.iter().map(|&(node, into_joint)| worlds[node] * into_joint))?);
    }
    let (mut jobs, mut placed, mut known) = (Vec::new(), Vec::new(), HashMap::default());
    for (&(number, node), object) in drawn.iter().filter_map(|entry| Some((entry, entry.1.object.as_ref()?))) {
        let skin = object.skin.map(|skin| (&skins[skin][..], &worlds[number]));
        let weights: &[u64] = bytemuck::cast_slice(&object.weights);
        known.try_reserve(1)?;
        let first = *known.entry((object.shapes.start, weights, skin.map(|_| number))).or_insert(jobs.len());
        if first == jobs.len() {
            let pose = Pose { weights: &object.weights, skin };
            object.shapes.clone().try_for_each(|shape| memory::push(&mut jobs, (&model.shapes[shape], pose, false)))?;
        }
        let world = if skin.is_some() { DAffine3::IDENTITY } else { worlds[number] };
        let mut transforms = match &object.copies[..] {
            [] => vec![world],
            copies => parallel::tabulate(copies.len(), |copy| world * copies[copy])?,
        };
        transforms.iter_mut().for_each(|transform| transform.translation -= origin);
        if transforms.iter().any(pose::mirrors) {
            jobs[first..][..object.shapes.len()].iter_mut().for_each(|(.., is_mirrored)| *is_mirrored = true);
        }
        memory::push(&mut placed, Placed { name: &node.name, object, first, transforms })?;
    }
    // A shape that is at rest is not worth a thread.
    let is_work = jobs.iter().any(|(_, pose, is_mirrored)| *is_mirrored || !pose.is_rest());
    let work = || parallel::map(jobs.into_iter(), |(shape, pose, is_mirrored)| Posed::new(shape, pose, is_mirrored));
    Ok((parallel::with_threads(if is_work { parallel::limit() } else { 1 }, work)?, placed))
}

/// The parts count into the model's materials, which the mesh does not have yet.
fn joined(shapes: &[Posed], placed: &[Placed], shading: Shading, limits: &Limits) -> Result<Draft> {
    let (mut instances, mut polygons, mut parts) = (Vec::new(), Polygons::default(), Vec::new());
    let mut triangles = 0;
    for Placed { name, object, first, transforms } in placed {
        let mut own_parts = HashMap::default();
        for posed in &shapes[*first..][..object.shapes.len()] {
            for transform in transforms {
                let mesh = posed.facing_out(transform);
                memory::push(&mut instances, Instance { mesh, exact: posed.exact.as_deref(), transform })?;
                limits.check_triangles((triangles + mesh.triangle_count()) as u64)?;
                polygons.append(&posed.shape.polygons, triangles)?;
                let start = triangles;
                for &(end, slot) in &posed.shape.slots {
                    let material = object.materials.get(slot as usize).copied().flatten();
                    let part = *own_parts.entry(material).or_insert(parts.len());
                    if part == parts.len() {
                        memory::push(&mut parts, Part::new(*name, material, triangles..triangles))?;
                    }
                    parts[part].add(triangles..start + end as usize)?;
                    triangles = start + end as usize;
                }
            }
        }
    }
    if instances.is_empty() {
        return Err(Error::invalid("no triangles: the scene has no mesh with faces"));
    }
    let mut mesh = join::mesh(&instances, limits)?;
    mesh.parts = parts;
    Ok(Draft { mesh, polygons, shading })
}
