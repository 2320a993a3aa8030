//! The rules that a description from a file must keep, however it was stored.

use super::{Description, Semantic, VertexAttribute};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;

impl Description {
    pub(crate) fn validate(&self, limits: &Limits) -> Result<()> {
        let attributes = &self.layout.attributes;
        if let Some(VertexAttribute { semantic, format, .. }) = attributes.iter().find(|a| !a.semantic.allows(a.format))
        {
            return Err(Error::from_a_later_release(format_args!("reading {} as {format:?}", semantic.plural())));
        }
        let mut ranges = self.levels.iter().flat_map(|level| &level.ranges);
        let covered = ranges.try_fold(0, |covered, range| {
            (range.start == covered && range.end >= range.start && range.end.is_multiple_of(3)).then_some(range.end)
        });
        let rules = [
            (attributes.first().is_some_and(|first| first.semantic == Semantic::Position), "it has no positions"),
            (attributes.is_sorted_by(|a, b| a.semantic < b.semantic), "its attributes are repeated or out of order"),
            (attributes.iter().all(has_sound_grid), "an attribute's grid is missing or not finite"),
            (self.levels.iter().all(|level| level.ranges.len() == self.parts.len()), "a level lacks a part"),
            (covered.is_some(), "its parts are not whole triangles that follow one another"),
            (self.triangle_count() > 0 && self.vertex_count > 0, "it has no triangles"),
            (
                self.parts.iter().all(|part| part.material.is_none_or(|m| m < self.materials.len())),
                "a part's material is missing",
            ),
        ];
        if let Some((_, fault)) = rules.iter().find(|(holds, _)| !holds) {
            return Err(Error::invalid(format!("the model is malformed: {fault}")));
        }
        limits.check_triangles(self.triangle_count() as u64)
    }
}

fn has_sound_grid(attribute: &VertexAttribute) -> bool {
    attribute.grid.map_or(attribute.format.one().is_none(), |grid| {
        grid.step > 0.0 && grid.step.is_finite() && grid.origin.iter().all(|x| x.is_finite())
    })
}
