//! Keeping some objects of a scene, and some parts of a mesh.

use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::scene::{Level, Object};
use crate::mesh::{Mesh, Part, each_attribute, listed};

/// Whether a name, or a piece of it between slashes, matches any of the patterns.
fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool {
    let globs: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    move |name| name.split('/').chain([name]).any(|name| globs.iter().any(|glob| glob.matches(name)))
}

/// Keeps one level of each LOD group, and the objects that are visible or that a pattern names.
/// Returns notes on the rest.
pub(crate) fn keep_objects(objects: &mut Vec<Object>, patterns: &[String]) -> Result<Vec<String>> {
    let is_named = matcher(patterns);
    // The first level that is named, else the first. Levels often share a name, and must not pile up.
    let mut chosen = HashMap::default();
    for object in objects.iter() {
        if let Some(Level { group, number }) = object.presence.level {
            let rank = (!is_named(&object.name), number);
            chosen.try_reserve(1)?;
            chosen.entry(group).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
    let levels = leave_out(objects, "each LOD group keeps one level, so these are left out", |object| {
        object.presence.level.is_some_and(|level| level.number != chosen[&level.group].1)
    });
    let has_visible = objects.iter().any(|object| !object.presence.is_hidden);
    let hidden = leave_out(objects, "hidden objects are left out unless --only names them", |object| {
        has_visible && object.presence.is_hidden && !is_named(&object.name)
    });
    Ok(levels.into_iter().chain(hidden).collect())
}

fn leave_out(objects: &mut Vec<Object>, why: &str, is_unwanted: impl Fn(&Object) -> bool) -> Option<String> {
    let names = listed(objects.iter().filter(|object| is_unwanted(object)).map(|object| &object.name[..]));
    objects.retain(|object| !is_unwanted(object));
    (!names.is_empty()).then(|| format!("{why}: {names}"))
}

/// Keeps the parts that match a pattern, and only the values and materials that they use.
pub(crate) fn keep_parts(mesh: &mut Mesh, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let is_named = matcher(patterns);
    let matches = |part: &Part| is_named(&part.name);
    if !mesh.parts.iter().any(matches) {
        let (patterns, names) = (patterns.join("\" or \""), listed(mesh.parts.iter().map(|part| &part.name[..])));
        return Err(Error::options(format!("no part matches --only \"{patterns}\"; the parts are {names}")));
    }
    mesh.parts.retain(matches);

    let mut kept = memory::with_capacity(mesh.parts.iter().map(Part::triangle_count).sum())?;
    let mut new_numbers = memory::filled(None, mesh.materials.len())?;
    let mut materials = memory::with_capacity(mesh.materials.len())?;
    for part in &mut mesh.parts {
        let start = kept.len();
        kept.extend(part.triangles().map(|triangle| triangle as u32));
        let material = part.material.map(|old| {
            *new_numbers[old].get_or_insert_with(|| {
                materials.push(std::mem::take(&mut mesh.materials[old]));
                materials.len() - 1
            })
        });
        *part = Part::new(std::mem::take(&mut part.name), material, start..kept.len());
    }
    mesh.materials = materials;
    mesh.rearrange(3 * kept.len(), |corner| 3 * kept[corner / 3] as usize + corner % 3)?;
    each_attribute!(&mut *mesh, |attribute| attribute.compact()?);
    Ok(())
}
