//! The parts of a mesh.

use std::ops::Range;

use cmf_runtime::Material;
use foldhash::{HashMap, HashSet};

use crate::base::error::{Error, Result};
use crate::base::memory;

/// The triangles of one object that have one material: a draw call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// The object's name. It may be empty, and need not be unique.
    pub name: String,
    /// An index into the mesh's materials.
    pub material: Option<usize>,
    /// Its triangles. A mesh keeps the order of its file, which may return to a part many times.
    pub ranges: Vec<Range<usize>>,
}

impl Part {
    /// A part whose triangles lie together.
    pub fn new(name: impl Into<String>, material: Option<usize>, triangles: Range<usize>) -> Self {
        Self { name: name.into(), material, ranges: vec![triangles] }
    }

    pub(crate) fn add(&mut self, triangles: Range<usize>) -> Result<()> {
        match self.ranges.last_mut() {
            Some(last) if last.end == triangles.start => last.end = triangles.end,
            _ => memory::push(&mut self.ranges, triangles)?,
        }
        Ok(())
    }

    /// The number of each of its triangles.
    pub fn triangles(&self) -> impl Iterator<Item = usize> + Clone {
        self.ranges.iter().cloned().flatten()
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }
}

/// Gathers runs of triangles into one part for each name and material.
#[derive(Default)]
pub(crate) struct PartList {
    pub(crate) parts: Vec<Part>,
    known: HashMap<(String, Option<usize>), usize>,
}

impl PartList {
    pub(crate) fn add(&mut self, name: &str, material: Option<usize>, triangles: Range<usize>) -> Result<()> {
        if triangles.is_empty() {
            return Ok(());
        }
        self.known.try_reserve(1)?;
        let index = *self.known.entry((name.to_owned(), material)).or_insert(self.parts.len());
        let Some(part) = self.parts.get_mut(index) else {
            return memory::push(&mut self.parts, Part::new(name, material, triangles));
        };
        part.add(triangles)
    }
}

/// The first few names of parts or materials, each once, for a message.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::default();
    let mut names = names.into_iter().filter(|name| seen.insert(*name));
    let first = Vec::from_iter(names.by_ref().take(10).map(|name| format!("\"{name}\""))).join(", ");
    if names.next().is_some() { first + " and more" } else { first }
}

/// Drops what is empty, then checks that the parts cover each triangle once.
pub(super) fn validate(parts: &mut Vec<Part>, materials: &[Material], triangles: usize) -> Result<()> {
    parts.retain_mut(|part| {
        part.ranges.retain(|range| !range.is_empty());
        !part.ranges.is_empty()
    });
    let mut ranges = Vec::new();
    for part in parts.iter() {
        if let Some(material) = part.material.filter(|&material| material >= materials.len()) {
            let (name, count) = (&part.name, materials.len());
            return Err(Error::invalid(format!("part \"{name}\" uses material {material}, but there are {count}")));
        }
        for range in &part.ranges {
            memory::push(&mut ranges, (range.start, range.end))?;
        }
    }
    ranges.sort_unstable();
    if ranges.iter().try_fold(0, |covered, &(start, end)| (start == covered).then_some(end)) != Some(triangles) {
        return Err(Error::invalid(format!("the parts do not cover each of the {triangles} triangles exactly once")));
    }
    let is_sound = |material: &Material| material.numbers().all(f32::is_finite);
    match materials.iter().find(|material| !is_sound(material)) {
        Some(material) => {
            Err(Error::invalid(format!("material \"{}\" has a value that is not a finite number", material.name)))
        }
        None => Ok(()),
    }
}
