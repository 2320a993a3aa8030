//! Joining placed copies of meshes into one.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::mesh::placement::Placement;
use crate::mesh::{Attribute, Indices, Mesh, Row, Value, each_row};

/// One copy of one mesh.
pub(crate) struct Instance<'a> {
    pub(crate) mesh: &'a Mesh,
    /// The values of its positions, if they are known more finely than the mesh holds them.
    pub(crate) exact: Option<&'a [DVec3]>,
    pub(crate) transform: &'a DAffine3,
}

/// Its parts and materials are the caller's to set.
pub(crate) fn mesh(instances: &[Instance], limits: &Limits) -> Result<Mesh> {
    Joiner { instances, limits }.mesh()
}

struct Joiner<'a> {
    instances: &'a [Instance<'a>],
    limits: &'a Limits,
}

impl Joiner<'_> {
    fn mesh(&self) -> Result<Mesh> {
        if let [Instance { exact: None, mesh, transform }] = self.instances
            && **transform == DAffine3::IDENTITY
        {
            return mesh.try_clone();
        }
        let starts = self.starts(|mesh| mesh.positions.values().len())?;
        let values = self.join(&starts, |_, instance, range, slots| {
            let placement = Placement::new(*instance.transform);
            let rounded = instance.mesh.positions.values();
            let position = |at: usize| instance.exact.map_or_else(|| Vec3::from(rounded[at]).into(), |exact| exact[at]);
            range.zip(slots).for_each(|(at, slot)| *slot = placement.position(position(at)));
        })?;
        let indices = self.indices(&starts, |mesh| mesh.positions.shared_indices())?;
        let positions = Attribute::from_valid(values, indices);
        if positions.first_not_finite().is_some() {
            return Err(Error::invalid("a transform takes a position past the range of 32-bit floats"));
        }
        let mut mesh = Mesh::new(positions)?;
        each_row!(|row| *(row.of_mut)(&mut mesh) = self.attribute(&mesh.positions, row)?);
        Ok(mesh)
    }

    /// An instance that lacks the attribute has the row's missing value at each of its positions.
    fn attribute<T: Value>(&self, positions: &Attribute<[f32; 3]>, row: Row<T>) -> Result<Option<Attribute<T>>> {
        let of = row.of;
        let meshes = || self.instances.iter().map(|instance| instance.mesh);
        if meshes().all(|mesh| of(mesh).is_none()) {
            return Ok(None);
        }
        let starts = self.starts(|mesh| of(mesh).map_or(mesh.positions.values().len(), |own| own.values().len()))?;
        let values = self.join(&starts, |_, instance, range, slots| match (of(instance.mesh), row.place) {
            (Some(own), Some(place)) => {
                let placement = Placement::new(*instance.transform);
                own.values()[range].iter().zip(slots).for_each(|(&value, slot)| *slot = place(&placement, value));
            }
            (Some(own), None) => slots.copy_from_slice(&own.values()[range]),
            (None, _) => slots.fill(row.missing),
        })?;
        let indices = if meshes().all(|mesh| of(mesh).is_none_or(|own| own.is_indexed_like(&mesh.positions))) {
            positions.shared_indices()
        } else {
            let of = |mesh: &Mesh| of(mesh).map_or_else(|| mesh.positions.shared_indices(), Attribute::shared_indices);
            self.indices(&starts, of)?
        };
        Ok(Some(Attribute::from_valid(values, indices)))
    }

    /// The joined indices into values that begin at `starts`.
    fn indices(&self, starts: &[usize], of: impl Fn(&Mesh) -> Option<Indices> + Sync) -> Result<Option<Indices>> {
        if self.instances.len() == 1 || self.instances.iter().all(|instance| of(instance.mesh).is_none()) {
            return Ok(of(self.instances[0].mesh));
        }
        let indices = self.join(&self.starts(Mesh::corner_count)?, |number, instance, range, slots| {
            let start = starts[number] as u32;
            match of(instance.mesh) {
                Some(own) => own[range].iter().zip(slots).for_each(|(index, slot)| *slot = start + index),
                None => range.zip(slots).for_each(|(corner, slot)| *slot = start + corner as u32),
            }
        })?;
        Ok(Some(indices.into()))
    }

    /// Where each instance's items begin in a joined array, and then where the array ends.
    fn starts(&self, len: impl Fn(&Mesh) -> usize) -> Result<Vec<usize>> {
        let mut starts = memory::zeroed::<usize>(self.instances.len() + 1)?;
        for (number, instance) in self.instances.iter().enumerate() {
            starts[number + 1] = starts[number] + len(instance.mesh);
            // Values that no triangle uses multiply too.
            self.limits.check_triangles(starts[number + 1] as u64 / 3)?;
        }
        Ok(starts)
    }

    /// A joined array. `fill` gets an instance with its number, some of its items, and their slots.
    fn join<T: Zeroable + Send>(
        &self,
        starts: &[usize],
        fill: impl Fn(usize, &Instance, Range<usize>, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let mut joined = memory::zeroed(starts[self.instances.len()])?;
        parallel::visit(joined.chunks_mut(parallel::BLOCK).enumerate(), |(block, mut slots)| {
            let mut at = block * parallel::BLOCK;
            let mut number = starts.partition_point(|&start| start <= at) - 1;
            while !slots.is_empty() {
                let (first, len) = (at - starts[number], slots.len().min(starts[number + 1] - at));
                let (own, rest) = slots.split_at_mut(len);
                fill(number, &self.instances[number], first..first + len, own);
                (slots, at, number) = (rest, at + len, number + 1);
            }
        });
        Ok(joined)
    }
}
