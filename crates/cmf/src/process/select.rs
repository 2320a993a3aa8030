//! Keeping some objects of a scene, and some parts of a mesh.

use std::fmt::Display;

use cmf_runtime::message;
use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::{Mesh, Part, each_attribute, listed};
use crate::model::{LodLevel, Node};
use crate::options::setting::ONLY;

/// Whether a name, or a piece of it between slashes, matches any of the patterns.
fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool {
    let globs: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    move |name| name.split('/').chain([name]).any(|name| globs.iter().any(|glob| glob.matches(name)))
}

/// Of nodes with their numbers, keeps one level of each LOD group, and those that are visible or that
/// a pattern names. Returns notes on the rest.
pub(super) fn keep_nodes(nodes: &mut Vec<(usize, &Node)>, patterns: &[String]) -> Result<Vec<String>> {
    let is_named = matcher(patterns);
    // The first level that is named, else the first. Levels often share a name, and must not pile up.
    let mut chosen = HashMap::default();
    for (_, node) in nodes.iter() {
        if let Some(LodLevel { group, number, .. }) = node.presence.level {
            let rank = (!is_named(&node.name), number);
            chosen.try_reserve(1)?;
            chosen.entry(group).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
    let levels = leave_out(nodes, "each LOD group keeps one level, so these are left out", |node| {
        node.presence.level.is_some_and(|level| level.number != chosen[&level.group].1)
    });
    let has_visible = nodes.iter().any(|(_, node)| !node.presence.is_hidden);
    let hidden = leave_out(nodes, format_args!("hidden objects are left out unless {ONLY} names them"), |node| {
        has_visible && node.presence.is_hidden && !is_named(&node.name)
    });
    Ok(levels.into_iter().chain(hidden).collect())
}

fn leave_out(
    nodes: &mut Vec<(usize, &Node)>,
    why: impl Display,
    is_unwanted: impl Fn(&Node) -> bool,
) -> Option<String> {
    let names = listed(nodes.iter().filter(|(_, node)| is_unwanted(node)).map(|(_, node)| &node.name[..]));
    nodes.retain(|(_, node)| !is_unwanted(node));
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
        return Err(Error::options(message![
            "no part matches ",
            ONLY,
            format!(" \"{patterns}\"; the parts are {names}")
        ]));
    }
    mesh.parts.retain(matches);

    let mut kept = memory::with_capacity(mesh.parts.iter().map(Part::triangle_count).sum())?;
    for part in &mut mesh.parts {
        let start = kept.len();
        kept.extend(part.triangles().map(|triangle| triangle as u32));
        *part = Part::new(std::mem::take(&mut part.name), part.material, start..kept.len());
    }
    mesh.drop_unused_materials(true)?;
    mesh.rearrange(3 * kept.len(), |corner| 3 * kept[corner / 3] as usize + corner % 3)?;
    each_attribute!(&mut *mesh, |_, attribute| attribute.compact()?);
    Ok(())
}
