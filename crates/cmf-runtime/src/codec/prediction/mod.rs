//! The third stage: each value is guessed from what is already known, and only the miss is stored.
//!
//! Predictors use wrapping integers, and only those operations on floats that IEEE 754 specifies
//! exactly. Each serves both the encoder and the decoder.

mod choices;
pub(super) mod colors;
pub(super) mod directions;
mod faces;
mod fit;
mod lanes;
mod palette;
pub(super) mod positions;
mod residuals;
pub(super) mod skins;
#[cfg(test)]
mod tests;
pub(super) mod uvs;
mod weights;

use super::seams::{Links, POINT, Seams};

/// A value as integers, in up to four lanes.
pub(super) type Cell = [i32; 4];

/// What the first two stages and the positions give the other predictors.
pub(super) struct Geometry<'a, 'seams> {
    /// The corners' vertices.
    pub(super) triangles: &'a [[u32; 3]],
    /// With none, the vertices are the points.
    pub(super) seams: Option<&'seams Seams>,
    pub(super) positions: &'a [Cell],
}

impl<'seams> Geometry<'_, 'seams> {
    /// Which value of a kind each vertex has. With no kind, each has its own.
    pub(super) fn numbering(&self, kind: Option<usize>) -> Numbering<'seams> {
        let own = |count| Numbering { vertices: &[], kind: 0, count };
        let Some(Seams { vertices, value_counts, .. }) = self.seams else { return own(self.positions.len()) };
        let count = |kind| if kind == POINT { self.positions.len() } else { value_counts[kind] };
        kind.map_or(own(vertices.len()), |kind| Numbering { vertices, kind, count: count(kind) })
    }
}

/// Which of an attribute's values each vertex has.
#[derive(Clone, Copy)]
pub(super) struct Numbering<'a> {
    /// Empty if each vertex has a value of its own.
    vertices: &'a [Links],
    kind: usize,
    pub(super) count: usize,
}

impl Numbering<'_> {
    #[inline(always)]
    pub(super) fn of(&self, vertex: u32) -> usize {
        self.vertices.get(vertex as usize).map_or(vertex, |vertex| vertex[self.kind % 4]) as usize
    }

    /// Each vertex's value, unless each has its own.
    #[inline(always)]
    pub(super) fn shared(&self) -> Option<impl Iterator<Item = usize>> {
        let kind = self.kind % 4;
        (!self.vertices.is_empty()).then(|| self.vertices.iter().map(move |vertex| vertex[kind] as usize))
    }

    /// The values that the first `triangles` can have.
    fn first(self, triangles: usize) -> Self {
        Self { count: self.count.min(3 * triangles), ..self }
    }
}

/// Halves go away from zero. It saturates, and what is not a number becomes 0.
#[inline(always)]
pub(super) fn round(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}
