//! Finding a model's meshes and geometries, each once.

use std::hash::Hash;
use std::sync::Arc;

use cmf_runtime::scene::{MOST_JOINTS, Owner, Property, SceneData, SceneMesh};
use foldhash::HashMap;

use super::nodes::{self, Drawing};
use super::piece::Piece;
use super::stage::Stage;
use crate::base::error::Result;
use crate::base::limits::{Limits, check_fixed};
use crate::base::{distinct, memory, parallel};
use crate::mesh::{Draft, Material, Mesh};
use crate::model::{About, Influences, Model, Object};
use crate::process::{bake, uvs};

/// The steps that give a mesh its triangles, UVs, normals and tangents.
pub(crate) struct Completion<'a> {
    pub(crate) complete: &'a (dyn Fn(Draft) -> Result<Mesh> + Sync),
    /// Whether they replace a file's own normals.
    pub(crate) renews_normals: bool,
}

/// Things numbered as they come, with those of one key as one.
struct Numbered<K, T> {
    numbers: HashMap<K, usize>,
    items: Vec<T>,
}

impl<K: Hash + Eq, T> Numbered<K, T> {
    fn new() -> Self {
        Self { numbers: HashMap::default(), items: Vec::new() }
    }

    fn number(&mut self, key: K, item: impl FnOnce() -> T) -> Result<usize> {
        self.numbers.try_reserve(1)?;
        let number = *self.numbers.entry(key).or_insert(self.items.len());
        if number == self.items.len() {
            memory::push(&mut self.items, item())?;
        }
        Ok(number)
    }
}

/// Shapes to finish in one way.
struct Job<'a> {
    object: &'a Object,
    /// For each slot, the first that has the same material in every object.
    keys: &'a [Option<usize>],
    /// The object's materials, if they change its UVs.
    materials: Option<&'a [Option<usize>]>,
}

/// A piece with the slot of each part, and with each part's material as finishing has changed it.
struct Finished {
    piece: Piece,
    parts: Vec<(Option<usize>, Option<Material>)>,
}

pub(crate) fn gather(mut model: Model, completion: Completion, limits: &Limits) -> Result<Stage> {
    let joints = |object: &Object| object.skin.map(|skin| model.skins[skin].joints.len());
    let (mut kinds, mut kind_of_node) = (Numbered::new(), memory::with_capacity(model.nodes.len())?);
    for object in model.nodes.iter().map(|node| node.object.as_ref()) {
        let key = |own: &Object| (own.shapes.start, joints(own), own.about.as_ref().map(Arc::as_ptr));
        kind_of_node.push(object.map(|own| kinds.number((key(own), &own.materials[..]), || own)).transpose()?);
    }
    let (keys, mut jobs) = (slot_keys(&kinds.items, model.shapes.len())?, Numbered::new());
    let is_plain = memory::collect(model.materials.iter().map(uvs::is_plain))?;
    let job_of_kind = kinds.items.iter().map(|&object| {
        let materials = Some(&object.materials[..]).filter(|own| own.iter().flatten().any(|&own| !is_plain[own]));
        let job = || Job { object, keys: &keys[object.shapes.start], materials };
        jobs.number((object.shapes.start, joints(object), materials), job)
    });
    let job_of_kind = job_of_kind.collect::<Result<Vec<_>>>()?;

    let seed = foldhash::fast::RandomState::default();
    let size =
        |job: &&Job| model.shapes[job.object.shapes.clone()].iter().map(|shape| shape.mesh.corner_count() / 2).sum();
    let finished = parallel::map_uneven(jobs.items.iter(), size, |job| {
        finish(&model, job, &completion, limits).map(|own| (own.piece.hash(&seed), own))
    })?;
    let is_same = |a: usize, b: usize| finished[a].0 == finished[b].0 && finished[a].1.piece == finished[b].1.piece;
    let mut geometry_of_job = distinct::first_equal(finished.len(), |job| finished[job].0, is_same)?;
    let firsts = distinct::number(&mut geometry_of_job)?;

    let (mut data, mut meshes) =
        (SceneData { conventions: model.conventions, ..SceneData::default() }, Numbered::new());
    let (mut materials, no_about, mut drawings) = (Materials::new(&model)?, About::default(), Vec::new());
    for (object, &job) in kinds.items.iter().zip(&job_of_kind) {
        let (Finished { piece, parts }, about) = (&finished[job].1, object.about.as_deref().unwrap_or(&no_about));
        let own = parts.iter().map(|(slot, changed)| {
            let material = slot.and_then(|slot| *object.materials.get(slot)?);
            material.map(|material| materials.number(material, changed.as_ref())).transpose()
        });
        let (geometry, own) = (geometry_of_job[job] as usize, own.collect::<Result<Vec<_>>>()?);
        let key = (geometry, own.clone(), (!about.properties.is_empty()).then(|| format!("{:?}", about.properties)));
        let mesh = meshes.number(key, || SceneMesh { name: about.name.clone(), geometry, materials: own })?;
        if !about.properties.is_empty() {
            data.properties.insert(Owner::Mesh(mesh), about.properties.clone());
        }
        let needs_own_joint =
            piece.influences.as_ref().and_then(Influences::last_joint).is_some_and(|last| Some(last) == joints(object));
        memory::push(&mut drawings, Drawing { mesh, targets: piece.targets.len(), needs_own_joint })?;
    }
    let merged = finished.len() - firsts.len();
    data.meshes = meshes.items;
    materials.finish(&model.material_properties, &mut data)?;
    let mut firsts = firsts.into_iter().peekable();
    let pieces = (0..)
        .zip(finished)
        .filter(|(job, _)| firsts.next_if_eq(job).is_some())
        .map(|(_, (_, own))| own.piece)
        .collect();

    let drawings = memory::collect(kind_of_node.into_iter().map(|kind| kind.map(|kind| drawings[kind])))?;
    data.properties.extend(
        Some(std::mem::take(&mut model.properties)).filter(|own| !own.is_empty()).map(|own| (Owner::Scene, own)),
    );
    let lods = model.lods;
    nodes::transfer(model, &drawings, &mut data)?;
    Ok(Stage { data, pieces, asked: Default::default(), lods, merged })
}

/// For the first shape of each object: for each slot, the first slot that has the same material in every object.
fn slot_keys(objects: &[&Object], shapes: usize) -> Result<Vec<Vec<Option<usize>>>> {
    let mut all = memory::filled(Vec::new(), shapes)?;
    for object in objects {
        let keys = &mut all[object.shapes.start];
        memory::pad(keys, object.materials.len(), None)?;
        let mut firsts = HashMap::default();
        for (slot, key) in keys.iter_mut().enumerate() {
            let material = object.materials.get(slot).copied().flatten();
            // Slots that no object has filled so far go with those past the last.
            *key = key.or(material).map(|_| *firsts.entry((*key, material)).or_insert(slot));
        }
    }
    Ok(all)
}

fn finish(model: &Model, job: &Job, completion: &Completion, limits: &Limits) -> Result<Finished> {
    let shapes = &model.shapes[job.object.shapes.clone()];
    let joints = job.object.skin.map(|skin| model.skins[skin].joints.len());
    check_fixed(joints.unwrap_or(0), MOST_JOINTS, "joints in a skin")?;
    let mut draft = bake::at_rest(shapes, memory::copied(job.keys)?, model.shading.clone(), limits)?;
    let mesh = &mut draft.mesh;
    mesh.parts.retain(|part| part.triangle_count() > 0);
    let slots = memory::collect(mesh.parts.iter().map(|part| part.material))?;
    (mesh.materials, mesh.images) = Default::default();
    for part in &mut mesh.parts {
        let material = part.material.take().and_then(|slot| *job.materials?.get(slot)?);
        if let Some(material) = material {
            part.material = Some(mesh.materials.len());
            memory::push(&mut mesh.materials, model.materials[material].clone())?;
        }
    }
    if joints.is_some() || shapes.iter().any(|shape| !shape.morphs.is_empty()) {
        mesh.index_corners()?;
    }
    let mut mesh = (completion.complete)(draft)?;
    let mut changed = std::mem::take(&mut mesh.materials).into_iter();
    let parts = slots
        .into_iter()
        .zip(&mut mesh.parts)
        .map(|(slot, part)| (slot, part.material.take().and_then(|_| changed.next())));
    let parts = memory::collect(parts)?;
    let names = job.object.about.as_ref().map_or(&[][..], |about| &about.target_names);
    Ok(Finished { piece: Piece::new(mesh, shapes, joints, names, completion.renews_normals)?, parts })
}

/// The materials that meshes use. One comes twice if it is changed in two ways, to suit meshes with different UV sets.
struct Materials<'a> {
    sources: &'a [Material],
    /// The forms that each source has taken, each with the number that it was given.
    forms: Vec<Vec<(&'a Material, usize)>>,
    count: usize,
}

impl<'a> Materials<'a> {
    fn new(model: &'a Model) -> Result<Self> {
        Ok(Self { sources: &model.materials, forms: memory::filled(Vec::new(), model.materials.len())?, count: 0 })
    }

    fn number(&mut self, source: usize, changed: Option<&'a Material>) -> Result<usize> {
        let (form, forms) = (changed.unwrap_or(&self.sources[source]), &mut self.forms[source]);
        if let Some(&(_, number)) = forms.iter().find(|(known, _)| std::ptr::eq(*known, form) || *known == form) {
            return Ok(number);
        }
        self.count += 1;
        memory::push(forms, (form, self.count - 1)).map(|()| self.count - 1)
    }

    /// Gives them to `data` in the source's order.
    fn finish(self, properties: &[(usize, Vec<Property<'static>>)], data: &mut SceneData) -> Result<()> {
        let mut numbers = memory::zeroed::<usize>(self.count)?;
        data.materials = memory::with_capacity(self.count)?;
        for &(form, given) in self.forms.iter().flatten() {
            numbers[given] = data.materials.len();
            memory::push(&mut data.materials, form.clone())?;
        }
        for (source, own) in properties.iter().filter(|(_, own)| !own.is_empty()) {
            data.properties
                .extend(self.forms[*source].iter().map(|&(_, given)| (Owner::Material(numbers[given]), own.clone())));
        }
        data.meshes.iter_mut().flat_map(|mesh| &mut mesh.materials).flatten().for_each(|own| *own = numbers[*own]);
        Ok(())
    }
}
