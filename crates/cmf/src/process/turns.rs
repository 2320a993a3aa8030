//! How a surface turns when its positions move, so that an artist's normals can turn with it.

use glam::{DQuat, DVec3};

use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::Attribute;

/// Corners that share a position and a normal turn together, so smooth shading stays smooth.
pub(super) struct Turns<'a> {
    positions: &'a Attribute<[f32; 3]>,
    /// For each corner, its group.
    pub(super) groups: Vec<u32>,
    /// The way that each group faces before anything moves.
    fronts: Vec<DVec3>,
}

impl<'a> Turns<'a> {
    /// `before` stands for the values of the positions.
    pub(super) fn new(
        positions: &'a Attribute<[f32; 3]>,
        normals: &Attribute<[f32; 3]>,
        before: &[DVec3],
    ) -> Result<Self> {
        let key = |corner| (positions.index(corner), normals.at(corner).map(f32::to_bits));
        let mut groups = distinct::first_with_key(positions.corner_count(), key)?;
        let count = distinct::number(&mut groups)?.len();
        let mut turns = Self { positions, groups, fronts: Vec::new() };
        turns.fronts = turns.fronts(before, count)?;
        Ok(turns)
    }

    fn fronts(&self, pose: &[DVec3], count: usize) -> Result<Vec<DVec3>> {
        let mut fronts = memory::zeroed::<DVec3>(count)?;
        for (first, groups) in (0..).step_by(3).zip(self.groups.as_chunks::<3>().0) {
            let [a, b, c] = [0, 1, 2].map(|corner| pose[self.positions.index(first + corner)]);
            groups.iter().for_each(|&group| fronts[group as usize] += (b - a).cross(c - a));
        }
        Ok(fronts)
    }

    /// Each group's turn once the positions are `after`.
    pub(super) fn to(&self, after: &[DVec3]) -> Result<Vec<DQuat>> {
        let fronts = self.fronts(after, self.fronts.len())?;
        parallel::tabulate(fronts.len(), |group| {
            let (before, after) = (self.fronts[group], fronts[group]);
            let ends = (before != after).then(|| before.try_normalize().zip(after.try_normalize())).flatten();
            ends.map_or(DQuat::IDENTITY, |(before, after)| DQuat::from_rotation_arc(before, after))
        })
    }
}
