//! Keeping some parts of a mesh.

use wildmatch::WildMatch;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::{Mesh, Part, each_attribute};

/// Keeps the parts that match a pattern, and only the values and materials that they use.
pub(crate) fn keep_parts(mesh: &mut Mesh, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let globs: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    let matches = |part: &Part| {
        part.name.split('/').chain([&part.name[..]]).any(|name| globs.iter().any(|glob| glob.matches(name)))
    };
    if !mesh.parts.iter().any(matches) {
        let names: Vec<_> = mesh.parts.iter().take(10).map(|part| format!("\"{}\"", part.name)).collect();
        let (patterns, names) = (patterns.join("\" or \""), names.join(", "));
        let more = if mesh.parts.len() > 10 { " and more" } else { "" };
        return Err(Error::options(format!("no part matches --only \"{patterns}\"; the parts are {names}{more}")));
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
