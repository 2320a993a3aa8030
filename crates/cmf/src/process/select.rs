//! Keeping some objects of a scene, and some parts of a mesh.

use std::fmt::Display;

use cmf_runtime::message;
use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::mesh::{Mesh, Part, each_attribute, listed};
use crate::model::{LodLevel, Node};
use crate::options::Edits;
use crate::options::setting::{EXCLUDE, ONLY};

/// The names that are asked for and those that are not. The default takes all that is visible.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    only: &'a [String],
    globs: [Vec<WildMatch>; 2],
}

impl<'a> Selection<'a> {
    pub(crate) fn new(Edits { only, exclude, .. }: &'a Edits) -> Self {
        Self { only, globs: [only, exclude].map(|patterns| patterns.iter().map(|own| WildMatch::new(own)).collect()) }
    }

    pub(super) fn is_all(&self) -> bool {
        self.globs.iter().all(Vec::is_empty)
    }

    /// Whether a name, or a piece of it between slashes, matches any of the patterns.
    fn matches(globs: &[WildMatch], name: &str) -> bool {
        globs.iter().any(|glob| name.split('/').chain([name]).any(|name| glob.matches(name)))
    }

    pub(super) fn names(&self, name: &str) -> bool {
        Self::matches(&self.globs[0], name)
    }

    pub(super) fn excludes(&self, name: &str) -> bool {
        Self::matches(&self.globs[1], name)
    }

    pub(super) fn keeps(&self, name: &str) -> bool {
        (self.only.is_empty() || self.names(name)) && !self.excludes(name)
    }

    /// Fails unless it keeps one of the things, which are `what` and have these names.
    pub(super) fn check<'n>(&self, what: &str, names: impl Iterator<Item = &'n str> + Clone) -> Result<()> {
        if self.is_all() || names.clone().any(|name| self.keeps(name)) {
            return Ok(());
        }
        let (patterns, all) = (self.only.join("\" or \""), listed(names.clone()));
        Err(Error::options(match self.only.is_empty() || names.into_iter().any(|name| self.names(name)) {
            true => message![EXCLUDE, format!(" leaves no {what}; the {what}s are {all}")],
            false => message![format!("no {what} matches "), ONLY, format!(" \"{patterns}\"; the {what}s are {all}")],
        }))
    }
}

/// A node that has an object.
pub(super) struct Drawn<'a> {
    pub(super) number: usize,
    pub(super) node: &'a Node,
    pub(super) name: &'a str,
}

/// Keeps one level of each LOD group, and those that are visible or that
/// a pattern names. Returns notes on the rest.
pub(super) fn keep_nodes(nodes: &mut Vec<Drawn>, selection: &Selection) -> Result<Vec<String>> {
    let is_named = |name: &str| selection.names(name);
    if !nodes.is_empty() {
        selection.check("part", nodes.iter().map(|own| own.name))?;
    }
    nodes.retain(|own| !selection.excludes(own.name));
    // The first level that is named, else the first. Levels often share a name, and must not pile up.
    let mut chosen = HashMap::default();
    for Drawn { node, name, .. } in nodes.iter() {
        if let Some(LodLevel { group, number, .. }) = node.presence.level {
            let rank = (!is_named(name), number);
            chosen.try_reserve(1)?;
            chosen.entry(group).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
    let levels = leave_out(nodes, "each LOD group keeps one level, so these are left out", |Drawn { node, .. }| {
        node.presence.level.is_some_and(|level| level.number != chosen[&level.group].1)
    });
    let has_visible = nodes.iter().any(|own| !own.node.presence.is_hidden);
    let hidden = leave_out(nodes, format_args!("hidden objects are left out unless {ONLY} names them"), |own| {
        has_visible && own.node.presence.is_hidden && !is_named(own.name)
    });
    Ok(levels.into_iter().chain(hidden).collect())
}

fn leave_out(nodes: &mut Vec<Drawn>, why: impl Display, is_unwanted: impl Fn(&Drawn) -> bool) -> Option<String> {
    let names = listed(nodes.iter().filter(|own| is_unwanted(own)).map(|own| own.name));
    nodes.retain(|own| !is_unwanted(own));
    (!names.is_empty()).then(|| format!("{why}: {names}"))
}

/// Keeps the parts that are selected, and only the values and materials that they use.
pub(crate) fn keep_parts(mesh: &mut Mesh, selection: &Selection) -> Result<()> {
    if selection.only.is_empty() && mesh.parts.iter().all(|part| selection.keeps(&part.name)) {
        return Ok(());
    }
    selection.check("part", mesh.parts.iter().map(|part| &part.name[..]))?;
    mesh.parts.retain(|part| selection.keeps(&part.name));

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
