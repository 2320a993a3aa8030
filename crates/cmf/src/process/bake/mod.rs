//! From a model to one mesh: choose its objects, `pose` their shapes, and `join` every copy.

mod join;
mod losses;
mod morph;
mod pose;

use cmf_runtime::message;
use foldhash::HashMap;
use glam::{DAffine3, DVec3};
pub(super) use join::{Instance, mesh as join};
pub(crate) use losses::losses;
use pose::{Pose, Posed};

use super::select::{self, Drawn, Selection};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::mesh::{Draft, Mesh, Part, Polygons, Shading};
use crate::model::{Model, Object, Shape};
use crate::options::setting::SCENE;

/// The mesh, and notes on the objects that are left out of it. A `selection` can bring such objects back.
/// Positions come out relative to `origin`, and normals and tangents that a shape lacks are NaN.
pub(crate) fn bake(
    mut model: Model,
    origin: DVec3,
    selection: &Selection,
    limits: &Limits,
) -> Result<(Draft, Vec<String>)> {
    let shading = std::mem::take(&mut model.shading);
    if let Some(shape) = model.shapes.pop_if(|_| model.nodes.is_empty()) {
        return Ok((
            Draft { mesh: Mesh { materials: model.materials, ..shape.mesh }, polygons: shape.polygons, shading },
            Vec::new(),
        ));
    }
    let (drawn, notes) = drawn(&model, selection)?;
    let (shapes, placed) = posed(&model, &drawn, origin)?;
    if placed.is_empty() {
        let error = Error::invalid("no triangles: the scene has no mesh with faces");
        return Err(error.advising(message!["; ", SCENE, " keeps its nodes and clips"]));
    }
    let mut draft = joined(&shapes, &placed, shading, limits)?;
    drop(shapes);
    (draft.mesh.materials, draft.mesh.history.conventions) = (model.materials, model.conventions);
    draft.mesh.drop_unused_materials(false)?;
    draft.mesh.check_parts()?;
    Ok((draft, notes))
}

/// Shapes joined as they are, with their positions' values one after another. Slots that have the same
/// of the `keys` make one part, whose material is that key.
pub(super) fn at_rest(shapes: &[Shape], keys: Vec<Option<usize>>, shading: Shading, limits: &Limits) -> Result<Draft> {
    let rest = |shape| Posed::new(shape, Pose { weights: &[], skin: None }, false);
    let posed = shapes.iter().map(rest).collect::<Result<Vec<_>>>()?;
    let object = &Object { shapes: 0..shapes.len(), materials: keys, ..Object::default() };
    joined(
        &posed,
        &[Placed { name: "", owner: None, object, first: 0, transforms: vec![DAffine3::IDENTITY] }],
        shading,
        limits,
    )
}

/// The least and greatest corner of what baking would give, without the memory that it would take.
pub(crate) fn extent(model: &Model) -> Result<Option<[DVec3; 2]>> {
    let (shapes, placed) = posed(model, &drawn(model, &Selection::default())?.0, DVec3::ZERO)?;
    let around = |[min, max]: [DVec3; 2], point: DVec3| [min.min(point), max.max(point)];
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let (boxes, mut all) = (memory::collect(shapes.iter().map(|shape| shape.corners().fold(empty, around)))?, empty);
    for Placed { object, first, transforms, .. } in &placed {
        for (shape, [min, max]) in shapes.iter().zip(&boxes).skip(*first).take(object.shapes.len()) {
            for transform in transforms {
                let (middle, reach) =
                    (transform.transform_point3(min.midpoint(*max)), transform.matrix3.abs() * (max - min) / 2.0);
                // Most copies lie inside what is known by then.
                if (middle - reach).cmplt(all[0]).any() || (middle + reach).cmpgt(all[1]).any() {
                    all = shape.corners().map(|corner| transform.transform_point3(corner)).fold(all, around);
                }
            }
        }
    }
    Ok(Some(all).filter(|[min, max]| min.is_finite() && max.is_finite()))
}

fn drawn<'a>(model: &'a Model, selection: &Selection) -> Result<(Vec<Drawn<'a>>, Vec<String>)> {
    let mut drawn = memory::with_capacity(model.nodes.len())?;
    let with_objects = model.nodes.iter().enumerate().filter(|(_, node)| node.object.is_some());
    drawn.extend(with_objects.map(|(number, node)| Drawn { number, node, name: model.name(node) }));
    select::keep_nodes(&mut drawn, selection).map(|notes| (drawn, notes))
}

/// An object whose shapes are posed.
struct Placed<'a> {
    name: &'a str,
    /// The node whose copy it is.
    owner: Option<usize>,
    object: &'a Object,
    /// The first of its posed shapes.
    first: usize,
    transforms: Vec<DAffine3>,
}

/// Poses each shape once for each pose that it takes.
fn posed<'a>(model: &'a Model, drawn: &[Drawn<'a>], origin: DVec3) -> Result<(Vec<Posed<'a>>, Vec<Placed<'a>>)> {
    let worlds = model.worlds()?;
    let mut skins = memory::with_capacity(model.skins.len())?;
    for skin in &model.skins {
        skins.push(memory::collect(skin.joints.iter().map(|&(node, into_joint)| worlds[node] * into_joint))?);
    }
    let (mut jobs, mut placed, mut known) = (Vec::new(), Vec::new(), HashMap::default());
    for (&Drawn { number, node, name }, object) in drawn.iter().filter_map(|own| Some((own, own.node.object.as_ref()?)))
    {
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
        memory::push(
            &mut placed,
            Placed { name, owner: node.parent.filter(|_| node.is_copy), object, first, transforms },
        )?;
    }
    // A shape that is at rest is not worth a thread.
    let is_work = jobs.iter().any(|(_, pose, is_mirrored)| *is_mirrored || !pose.is_rest());
    let work = || parallel::map(jobs.into_iter(), |(shape, pose, is_mirrored)| Posed::new(shape, pose, is_mirrored));
    Ok((parallel::with_threads(if is_work { parallel::limit() } else { 1 }, work)?, placed))
}

/// The parts count into the model's materials, which the mesh does not have yet.
fn joined(shapes: &[Posed], placed: &[Placed], shading: Shading, limits: &Limits) -> Result<Draft> {
    let (mut instances, mut polygons, mut parts) = (Vec::new(), Polygons::default(), Vec::new());
    let (mut triangles, mut own_parts, mut copied) = (0, HashMap::default(), None);
    for &Placed { name, owner, object, first, ref transforms } in placed {
        let owner = owner.map(|owner| (owner, name));
        if std::mem::replace(&mut copied, owner) != owner || owner.is_none() {
            own_parts = HashMap::default();
        }
        for posed in &shapes[first..][..object.shapes.len()] {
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
                        memory::push(&mut parts, Part::new(name, material, triangles..triangles))?;
                    }
                    parts[part].add(triangles..start + end as usize)?;
                    triangles = start + end as usize;
                }
            }
        }
    }
    let mut mesh = join::mesh(&instances, limits)?;
    mesh.parts = parts;
    Ok(Draft { mesh, polygons, shading })
}
