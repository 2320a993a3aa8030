//! Holding a scene against the limits.

use crate::base::error::Result;
use crate::base::limits::Limits;

/// What a scene will bake to. Readers count it first, so that one past a limit costs nothing.
#[derive(Default)]
pub(crate) struct Tally {
    instances: u64,
    triangles: u64,
}

impl Tally {
    /// Counts `copies` of a mesh that is so many shapes and triangles.
    pub(crate) fn add(&mut self, copies: usize, shapes: usize, triangles: u64, limits: &Limits) -> Result<()> {
        self.instances = self.instances.saturating_add((copies as u64).saturating_mul(shapes as u64));
        self.triangles = self.triangles.saturating_add((copies as u64).saturating_mul(triangles));
        limits.check_instances(self.instances)?;
        limits.check_triangles(self.triangles)
    }
}
