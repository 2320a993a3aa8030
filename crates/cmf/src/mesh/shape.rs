//! A mesh of a scene, in its own space, before it is placed.

use glam::{DAffine3, DVec3, Vec3};

use super::placement::Placement;
use super::{Attribute, Indices, Mesh, Polygons, Value, each_attribute};
use crate::base::error::Result;
use crate::base::{memory, parallel};

pub(crate) struct Shape {
    /// Its parts and materials are not used.
    pub(crate) mesh: Mesh,
    /// The values of the positions, if they are known more finely than the mesh holds them.
    pub(crate) exact: Option<Vec<DVec3>>,
    pub(crate) polygons: Polygons,
    /// Runs of triangles, each as its end and its material slot. An object fills the slots.
    pub(crate) slots: Vec<(u32, u32)>,
}

impl Shape {
    /// Triangles that all have the material in `slot`.
    pub(crate) fn new(mesh: Mesh, slot: u32) -> Self {
        Self { slots: vec![(mesh.triangle_count() as u32, slot)], mesh, exact: None, polygons: Polygons::default() }
    }

    #[inline]
    pub(crate) fn position(&self, vertex: usize) -> DVec3 {
        match &self.exact {
            Some(exact) => exact[vertex],
            None => Vec3::from(self.mesh.positions.values()[vertex]).as_dvec3(),
        }
    }

    /// The mesh wound the other way. Each fan's triangles change order too, so that it stays a fan.
    pub(super) fn reversed(&self) -> Result<Mesh> {
        let mut mesh = self.mesh.try_clone()?;
        if mesh.positions.indices().is_none() {
            // The positions' values must keep their places, which are also those in `exact`.
            let corners = Some(Indices::new(memory::collect(0..mesh.corner_count() as u32)?));
            each_attribute!(&mut mesh, |attribute| attribute
                .set_indices(attribute.shared_indices().or(corners.clone())));
        }
        let mut order = memory::collect(0..mesh.triangle_count() as u32)?;
        self.polygons.starting_in(0..order.len()).for_each(|fan| order[fan].reverse());
        mesh.rearrange(mesh.corner_count(), |corner| 3 * order[corner / 3] as usize + [0, 2, 1][corner % 3])?;
        Ok(mesh)
    }

    /// Moves each vertex, with the normals and tangents at it, by its own transform.
    pub(crate) fn skin(&mut self, transforms: &[DAffine3]) -> Result<()> {
        let moved = |vertex: usize| transforms[vertex].transform_point3(self.position(vertex));
        self.exact = Some(parallel::tabulate(transforms.len(), moved)?);
        let Mesh { positions, normals, tangents, .. } = &mut self.mesh;
        carry(normals, positions, |vertex, normal| Placement::new(transforms[vertex]).normal(normal))?;
        carry(tangents, positions, |vertex, tangent| Placement::new(transforms[vertex]).tangent(tangent))?;
        let mirrored = transforms.iter().filter(|transform| transform.matrix3.determinant() < 0.0).count();
        if 2 * mirrored > transforms.len() {
            self.mesh = self.reversed()?;
        }
        Ok(())
    }
}

/// Changes each corner's value according to the corner's vertex.
pub(crate) fn carry<T: Value>(
    attribute: &mut Option<Attribute<T>>,
    positions: &Attribute<[f32; 3]>,
    change: impl Fn(usize, T) -> T + Sync,
) -> Result<()> {
    let Some(attribute) = attribute else { return Ok(()) };
    *attribute = if attribute.is_indexed_like(positions) {
        let values = attribute.values();
        let changed = parallel::tabulate(values.len(), |vertex| change(vertex, values[vertex]))?;
        Attribute::from_valid(changed, positions.shared_indices())
    } else {
        let at = |corner| change(positions.index(corner), attribute.at(corner));
        Attribute::per_corner(parallel::tabulate(attribute.corner_count(), at)?)
    };
    Ok(())
}
