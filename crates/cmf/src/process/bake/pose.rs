//! A shape in the pose that one object gives it.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::morph;
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::placement::Placement;
use crate::mesh::{Attribute, Mesh, Value, each_row};
use crate::model::{Binding, Influence, Shape};

/// What bends a shape.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    /// Of each morph target.
    pub(super) weights: &'a [f64],
    /// Where each joint takes its vertices, and where vertices with no joint go.
    pub(super) skin: Option<(&'a [DAffine3], &'a DAffine3)>,
}

impl Pose<'_> {
    pub(super) fn is_rest(&self) -> bool {
        self.skin.is_none() && self.weights.iter().all(|&weight| weight == 0.0)
    }
}

pub(super) struct Posed<'a> {
    pub(super) shape: &'a Shape,
    mesh: Mesh,
    /// The mesh wound the other way, if a copy of it is mirrored.
    reversed: Option<Mesh>,
    /// The values of the positions, if they are known more finely than the mesh holds them.
    pub(super) exact: Option<Cow<'a, [DVec3]>>,
}

impl<'a> Posed<'a> {
    pub(super) fn new(shape: &'a Shape, pose: Pose, is_mirrored: bool) -> Result<Self> {
        let (mut mesh, mut exact) = (shape.mesh.try_clone()?, shape.exact.as_deref().map(Cow::from));
        morph::apply(&mut mesh, &mut exact, &shape.morphs, pose.weights)?;
        let mut posed = Self { shape, mesh, reversed: None, exact };
        if let Some((joints, unbound)) = pose.skin {
            let count = posed.mesh.positions.values().len();
            match &shape.binding {
                Some(Binding::Posed(transforms)) => posed.skin(transforms)?,
                Some(Binding::Weighted(all)) => {
                    posed.skin(&parallel::tabulate(count, |at| blend(all.of(at), joints, unbound))?)?
                }
                None => posed.skin(&memory::filled(*unbound, count)?)?,
            }
        }
        posed.reversed = is_mirrored.then(|| posed.wound_back()).transpose()?;
        Ok(posed)
    }

    /// The mesh, wound so that it faces out once `transform` has placed it.
    pub(super) fn facing_out(&self, transform: &DAffine3) -> &Mesh {
        self.reversed.as_ref().filter(|_| mirrors(transform)).unwrap_or(&self.mesh)
    }

    /// The position of each corner.
    pub(super) fn corners(&self) -> impl Iterator<Item = DVec3> {
        let positions = &self.mesh.positions;
        (0..positions.corner_count()).map(|corner| match &self.exact {
            Some(exact) => exact[positions.index(corner)],
            None => Vec3::from(positions.at(corner)).into(),
        })
    }

    /// Moves each position, with the normals and tangents at it, by its own transform.
    fn skin(&mut self, transforms: &[DAffine3]) -> Result<()> {
        let positions = self.mesh.positions.clone();
        let position = |at: usize| {
            self.exact.as_ref().map_or_else(|| Vec3::from(positions.values()[at]).into(), |exact| exact[at])
        };
        self.exact =
            Some(parallel::tabulate(transforms.len(), |at| transforms[at].transform_point3(position(at)))?.into());
        each_row!(|row| if let Some((place, attribute)) = row.place.zip((row.of_mut)(&mut self.mesh).as_mut()) {
            carry(attribute, &positions, |at, value| place(&Placement::new(transforms[at]), value))?;
        });
        if 2 * transforms.iter().filter(|transform| mirrors(transform)).count() > transforms.len() {
            self.mesh = self.wound_back()?;
        }
        Ok(())
    }

    /// The mesh wound the other way. Each fan's triangles change order too, so that it stays a fan.
    fn wound_back(&self) -> Result<Mesh> {
        let mut mesh = self.mesh.try_clone()?;
        // The positions' values must keep their places, which are also those in `exact`.
        mesh.index_corners()?;
        let mut order = memory::collect(0..mesh.triangle_count() as u32)?;
        self.shape.polygons.starting_in(0..order.len()).for_each(|fan| order[fan].reverse());
        mesh.rearrange(mesh.corner_count(), |corner| 3 * order[corner / 3] as usize + [0, 2, 1][corner % 3])?;
        Ok(mesh)
    }
}

pub(super) fn mirrors(transform: &DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0
}

/// The weighted mean of a position's joints. Readers have checked those that have weight.
fn blend(influences: &[Influence], joints: &[DAffine3], unbound: &DAffine3) -> DAffine3 {
    let (mut matrix, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
    for &Influence { joint, weight } in influences.iter().filter(|influence| influence.weight > 0.0) {
        matrix += joints[joint as usize].matrix3 * weight;
        translation += joints[joint as usize].translation * weight;
        total += weight;
    }
    if total > 0.0 {
        return DAffine3::from_mat3_translation(matrix / total, translation / total);
    }
    *influences.first().and_then(|first| joints.get(first.joint as usize)).unwrap_or(unbound)
}

/// Changes each corner's value according to the corner's position.
fn carry<T: Value>(
    attribute: &mut Attribute<T>,
    positions: &Attribute<[f32; 3]>,
    change: impl Fn(usize, T) -> T + Sync,
) -> Result<()> {
    *attribute = if attribute.is_indexed_like(positions) {
        let values = attribute.values();
        let changed = parallel::tabulate(values.len(), |at| change(at, values[at]))?;
        Attribute::from_valid(changed, positions.shared_indices())
    } else {
        let at = |corner| change(positions.index(corner), attribute.at(corner));
        Attribute::per_corner(parallel::tabulate(attribute.corner_count(), at)?)
    };
    Ok(())
}
