//! A whole scene.

use cmf_runtime::ImageSlot;
use cmf_runtime::scene::{Owner, SceneData, Target};
use foldhash::HashSet;
use serde_json::{Value as Json, json};

use super::clips;
use super::document::Document;
use super::extras::{extras, properties_of};
use super::geometry::{self, Written};
use super::items::{Mesh, unless_empty};
use super::nodes::Tree;
use crate::base::error::{Error, Result};
use crate::base::limits::check_name;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::formats::gltf::extras::TARGET_NAMES;
use crate::gpu::Semantic;
use crate::options::Loss;

/// `broken` has the images' paths that lead nowhere. Returns the number of vertices, and what the file
/// cannot hold.
pub(crate) fn write_scene(scene: &SceneData, broken: &HashSet<String>, sink: &mut Sink) -> Result<(usize, Vec<Loss>)> {
    scene.validate()?;
    let buffers = scene.geometries.iter().map(|geometry| &geometry.buffers);
    let primitives = parallel::map_uneven(buffers, |own| own.indices().len() / 3, geometry::primitives)?;
    let (uv_sets, sampled) = uv_sets(scene)?;

    let (mut document, mut written) = (Document::default(), memory::with_capacity(primitives.len())?);
    for (number, geometry) in scene.geometries.iter().enumerate() {
        let within = |error: Error| error.within(format_args!("geometry {number}"));
        written.push(Written::add(geometry, &primitives[number], sampled[number], &mut document).map_err(within)?);
    }
    for (number, mesh) in scene.meshes.iter().enumerate() {
        check_name(&mesh.name)?;
        let names = target_names(&scene.geometries[mesh.geometry].targets)?;
        document.meshes.add(Mesh {
            name: unless_empty::<_, u8>(&mesh.name[..]),
            primitives: Some(written[mesh.geometry].primitives(&mesh.materials)?),
            extras: extras(properties_of(scene, Owner::Mesh(number)), &names)?,
        })?;
    }
    let (tree, roots) = Tree::add(scene, &mut document)?;
    clips::add(scene, &tree, &mut document)?;
    document.add_materials((&scene.materials, &scene.images), uv_sets, broken, |number, ours| {
        extras(properties_of(scene, Owner::Material(number)), ours)
    })?;
    let losses = document.finish(&roots, extras(properties_of(scene, Owner::Scene), &Json::Null)?, sink)?;
    Ok((primitives.iter().map(|own| own.sources.len()).sum(), losses))
}

/// How many UV sets the scene has, and how many of them the materials of each geometry sample.
fn uv_sets(scene: &SceneData) -> Result<(usize, Vec<usize>)> {
    let has = |set| scene.geometries.iter().any(|own| own.buffers.description().layout.attribute(set).is_some());
    let all = if has(Semantic::SecondUv) { 2 } else { has(Semantic::Uv).into() };
    let of_materials = memory::collect(scene.materials.iter().map(|material| {
        let sets = |slot: ImageSlot| 1 + usize::from(material.images[slot].uv_set == 1);
        material.slots().map(sets).max().unwrap_or(0).min(all)
    }))?;
    let mut sampled = memory::zeroed::<usize>(scene.geometries.len())?;
    for mesh in &scene.meshes {
        let own = &mut sampled[mesh.geometry];
        *own = mesh.materials.iter().flatten().map(|&material| of_materials[material]).fold(*own, usize::max);
    }
    Ok((all, sampled))
}

fn target_names(targets: &[Target]) -> Result<Json> {
    let names = || targets.iter().map(|target| &*target.name);
    names().try_for_each(check_name)?;
    Ok(if names().all(str::is_empty) { Json::Null } else { json!({TARGET_NAMES: Json::from_iter(names())}) })
}
