//! Holding a scene against the limits.

use foldhash::HashSet;

use crate::base::error::Result;
use crate::base::limits::Limits;

/// What a scene will come to. Readers count it first, so that one past a limit costs nothing.
#[derive(Default)]
pub(crate) struct Tally {
    /// The scene is kept, so a mesh's triangles count once however often it is placed.
    shares_meshes: bool,
    meshes: HashSet<usize>,
    instances: u64,
    triangles: u64,
}

impl Tally {
    pub(crate) fn new(shares_meshes: bool) -> Self {
        Self { shares_meshes, ..Self::default() }
    }

    /// Counts `copies` of the file's `mesh`, which is so many shapes and triangles.
    pub(crate) fn add(
        &mut self,
        mesh: usize,
        copies: usize,
        shapes: usize,
        triangles: u64,
        limits: &Limits,
    ) -> Result<()> {
        self.meshes.try_reserve(self.shares_meshes.into())?;
        let stored = if self.shares_meshes { self.meshes.insert(mesh).into() } else { copies as u64 };
        self.instances = self.instances.saturating_add((copies as u64).saturating_mul(shapes as u64));
        self.triangles = self.triangles.saturating_add(stored.saturating_mul(triangles));
        limits.check_instances(self.instances)?;
        limits.check_triangles(self.triangles)
    }
}
