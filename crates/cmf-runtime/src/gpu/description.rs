//! What a model's buffers hold.

use std::ops::Range;

use super::{Bounds, Conventions, VertexLayout};
use crate::base::error::Result;
use crate::base::memory;
use crate::material::Material;

/// Everything about a model but its two buffers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// How a vertex is laid out.
    pub layout: VertexLayout,
    /// The number of vertices.
    pub vertex_count: u32,
    /// The parts. There is at least one.
    pub parts: Vec<GpuPart>,
    /// The materials that the parts count into.
    pub materials: Vec<Material>,
    /// The levels of detail, from the full model to the coarsest. There is at least one. Their
    /// ranges follow one another through the index buffer, with no gaps.
    pub levels: Vec<Level>,
    /// The box around the whole model.
    pub bounds: Bounds,
    /// Which way is up in the buffers.
    pub conventions: Conventions,
}

/// One object with one material. Its indices are in each [`Level`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GpuPart {
    /// The object's name, which may be empty.
    pub name: String,
    /// An index into the materials.
    pub material: Option<usize>,
    /// The box around its triangles.
    pub bounds: Bounds,
}

/// A level of detail.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// No vertex of the full model is farther than this from the level's surface, in model units.
    /// It is never less than that of a finer level.
    pub error: f32,
    /// For each part, its range of the index buffer, counted in indices. A range may be empty.
    pub ranges: Vec<Range<u32>>,
}

impl GpuPart {
    #[doc(hidden)]
    pub fn new(name: String, material: Option<usize>, bounds: Bounds) -> Self {
        Self { name, material, bounds }
    }
}

impl Level {
    #[doc(hidden)]
    pub fn new(error: f32, ranges: Vec<Range<u32>>) -> Self {
        Self { error, ranges }
    }

    /// The range of the index buffer that draws all parts.
    pub fn indices(&self) -> Range<u32> {
        self.ranges.first().map_or(0, |first| first.start)..self.ranges.last().map_or(0, |last| last.end)
    }
}

impl Description {
    #[doc(hidden)]
    pub fn new(
        layout: VertexLayout,
        vertex_count: u32,
        parts: Vec<GpuPart>,
        materials: Vec<Material>,
        levels: Vec<Level>,
    ) -> Self {
        let bounds = parts.iter().fold(Bounds::EMPTY, |all, part| all.union(part.bounds));
        Self { layout, vertex_count, parts, materials, levels, bounds, conventions: Conventions::default() }
    }

    /// `clone`, for which running out of memory is an error.
    pub fn try_clone(&self) -> Result<Self> {
        let mut levels = Vec::new();
        for level in &self.levels {
            memory::push(&mut levels, Level { ranges: memory::collect(level.ranges.iter().cloned())?, ..*level })?;
        }
        let parts = memory::collect(self.parts.iter().cloned())?;
        let materials = memory::collect(self.materials.iter().cloned())?;
        Ok(Self { layout: self.layout.clone(), parts, materials, levels, ..*self })
    }

    /// The triangles of the full model.
    pub fn triangle_count(&self) -> usize {
        self.levels.first().map_or(0, |level| level.indices().len() / 3)
    }

    /// The indices of all levels together.
    pub fn index_count(&self) -> usize {
        self.levels.last().map_or(0, |level| level.indices().end as usize)
    }

    /// The bytes in an index: 2 if that is enough, else 4. The 16-bit index 65,535 is never used,
    /// because some APIs take it for a restart.
    pub fn index_size(&self) -> usize {
        index_size(self.vertex_count as usize)
    }

    /// The size of the vertex buffer in bytes.
    pub fn vertex_bytes(&self) -> u64 {
        u64::from(self.vertex_count) * self.layout.stride as u64
    }

    /// The size of the index buffer in bytes. It is a multiple of 4, as WebGPU demands, so two zero
    /// bytes follow an odd number of 16-bit indices.
    pub fn index_bytes(&self) -> u64 {
        self.unpadded_index_bytes().next_multiple_of(4)
    }

    pub(crate) fn unpadded_index_bytes(&self) -> u64 {
        self.index_count() as u64 * self.index_size() as u64
    }
}

pub fn index_size(vertices: usize) -> usize {
    if vertices <= u16::MAX.into() { 2 } else { 4 }
}
