//! A mesh of a model, in its own space and at rest.

use glam::DVec3;

use super::deform::{Binding, Morph};
use crate::base::error::Result;
use crate::base::memory;
use crate::gpu::VertexLayout;
use crate::mesh::{Mesh, Polygons};

pub(crate) struct Shape {
    /// In a model with nodes, its parts are not used.
    pub(crate) mesh: Mesh,
    /// The values of the positions, if they are known more finely than the mesh holds them.
    pub(crate) exact: Option<Vec<DVec3>>,
    pub(crate) polygons: Polygons,
    /// Runs of triangles, each as its end and its material slot. An object fills the slots.
    pub(crate) slots: Vec<(u32, u32)>,
    pub(crate) binding: Option<Binding>,
    pub(crate) morphs: Vec<Morph>,
    /// How its vertices were stored, if it comes from a file of version 2 or 3.
    pub(crate) layout: Option<VertexLayout>,
}

impl Shape {
    /// Triangles that all have the material in `slot`.
    pub(crate) fn new(mesh: Mesh, slot: u32) -> Self {
        Self {
            slots: vec![(mesh.triangle_count() as u32, slot)],
            mesh,
            exact: None,
            polygons: Polygons::default(),
            binding: None,
            morphs: Vec::new(),
            layout: None,
        }
    }

    /// A mesh with a slot for each of its parts.
    pub(crate) fn of_parts(mesh: &Mesh) -> Result<Self> {
        let mut slots = memory::with_capacity(mesh.parts.iter().map(|part| part.ranges.len()).sum())?;
        for (part, slot) in mesh.parts.iter().zip(0..) {
            slots.extend(part.ranges.iter().map(|range| (range.end as u32, slot)));
        }
        slots.sort_unstable();
        Ok(Self { slots, ..Self::new(mesh.try_clone()?, 0) })
    }
}
