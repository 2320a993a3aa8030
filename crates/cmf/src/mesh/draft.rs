//! A mesh as a reader leaves it.

use std::ops::Range;

use super::Mesh;
use crate::base::error::Result;
use crate::base::memory;

/// A mesh, and what its file said that later steps need. Its polygons are still plain fans, and a
/// normal that is missing is NaN.
#[derive(Debug, PartialEq)]
pub(crate) struct Draft {
    pub(crate) mesh: Mesh,
    pub(crate) polygons: Polygons,
    pub(crate) shading: Shading,
}

impl From<Mesh> for Draft {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, polygons: Polygons::default(), shading: Shading::ByAngle }
    }
}

/// How to make the normals that a file lacks.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Shading {
    /// Smooth, with sharp creases kept hard.
    #[default]
    ByAngle,
    /// The format has no smooth shading without normals.
    Flat,
    /// Smoothing groups: each group with its first triangle, in order from triangle 0. Group 0 is
    /// flat.
    Groups(Vec<(u32, u32)>),
}

/// Which triangles are fans that stand for polygons. A polygon with corners `a b c d e` is the
/// triangles `a b c`, `a c d`, `a d e`.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Polygons {
    runs: Vec<Run>,
}

/// Polygons of one size that follow one another.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Run {
    start: u32,
    end: u32,
    triangles_each: u32,
}

impl Polygons {
    /// Records a polygon of `corners` whose fan begins at triangle `first`. Triangles need no record.
    #[inline]
    pub(crate) fn add(&mut self, first: usize, corners: usize) -> Result<()> {
        if corners <= 3 {
            return Ok(());
        }
        let triangles_each = corners as u32 - 2;
        self.add_run(Run { start: first as u32, end: first as u32 + triangles_each, triangles_each })
    }

    /// Adds the polygons of a piece whose triangles now begin at `first`.
    pub(crate) fn append(&mut self, piece: &Self, first: usize) -> Result<()> {
        let moved = |run: &Run| Run { start: run.start + first as u32, end: run.end + first as u32, ..*run };
        piece.runs.iter().try_for_each(|run| self.add_run(moved(run)))
    }

    #[inline]
    fn add_run(&mut self, run: Run) -> Result<()> {
        match self.runs.last_mut() {
            Some(last) if last.end == run.start && last.triangles_each == run.triangles_each => last.end = run.end,
            _ => memory::push(&mut self.runs, run)?,
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.runs.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The triangles of each polygon that begins among `triangles`.
    pub(crate) fn starting_in(&self, triangles: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let Range { start: from, end: to } = triangles;
        let runs = &self.runs[self.runs.partition_point(|run| run.end as usize <= from)..];
        runs.iter().take_while(move |run| (run.start as usize) < to).flat_map(move |run| {
            let (start, each) = (run.start as usize, run.triangles_each as usize);
            let first = start + from.saturating_sub(start).next_multiple_of(each);
            (first..to.min(run.end as usize)).step_by(each).map(move |first| first..first + each)
        })
    }
}
