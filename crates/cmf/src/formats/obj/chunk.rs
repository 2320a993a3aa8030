//! What some lines of an OBJ hold, as far as that is known without the rest.

use glam::DVec3;

use super::colors::Colors;
use crate::formats::text::{Digits, Span};
use crate::mesh::Polygons;

/// A statement that changes the state of those after it.
pub(super) enum Statement {
    Object(Vec<u8>),
    Group(Vec<u8>),
    Material(Vec<u8>),
    Library(Vec<u8>),
    Smoothing(u32),
}

#[derive(Default)]
pub(super) struct Chunk {
    pub(super) span: Span,
    pub(super) origin: DVec3,
    pub(super) positions: Vec<[f32; 3]>,
    /// Those that are not numbers are NaN, as in `normals`.
    pub(super) uvs: Vec<[f32; 2]>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) colors: Colors,
    /// The codes of `index` for positions, UVs and normals, up to the last triangle that has any.
    pub(super) triangles: [Vec<[u32; 3]>; 3],
    pub(super) polygons: Polygons,
    /// Each with the number of triangles before it.
    pub(super) statements: Vec<(usize, Statement)>,
    /// Whether there are lines, curves, points, or faces of under three corners.
    pub(super) has_loose_elements: bool,
    pub(super) has_free_form_surfaces: bool,
    pub(super) has_unknown_statements: bool,
    pub(super) batch: Batch,
    pub(super) line_starts: Vec<usize>,
}

impl Chunk {
    pub(super) fn clear(&mut self) {
        self.positions.clear();
        self.uvs.clear();
        self.normals.clear();
        self.colors.clear();
        self.triangles.iter_mut().for_each(Vec::clear);
        self.polygons.clear();
        self.statements.clear();
    }

    /// How many positions, UVs and normals there are so far.
    pub(super) fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }
}

/// The vectors or triangles whose numbers are worked out together.
pub(super) const BATCH: usize = 64;
/// A polygon with more triangles takes the general path.
const MOST_TRIANGLES: usize = 32;

/// Room for digits that have been picked up: a batch of vectors, or of triangles for each kind of index.
pub(super) struct Batch(pub(super) [Triangles; 3]);

pub(super) type Triangles = [[Digits; 3]; BATCH + MOST_TRIANGLES];

impl Default for Batch {
    fn default() -> Self {
        Self([[Default::default(); BATCH + MOST_TRIANGLES]; 3])
    }
}
