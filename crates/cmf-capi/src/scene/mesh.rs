//! A scene's mesh from the caller's arrays.

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::scene::SceneMesh;
use cmf::{Deformation, Mesh};
use cmf_runtime::base::memory::collect;

use super::deform::CMF_Target;
use super::property::CMF_Property;
use crate::arguments::{array, growables, required_growable, string};
use crate::call::{Failure, Result};
use crate::mesh::CMF_Mesh;

/// A mesh of a scene for writing, in its own space, with what bends it. Equal geometries are stored once.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_MeshData {
    /// `sizeof(CMF_MeshData)`.
    pub StructSize: u32,
    /// If not 0, the normals and tangents of the targets' deltas count. Otherwise those turn as the surface does.
    pub ExactDirections: u32,
    /// Its name. NULL stands for "".
    pub Name: *const c_char,
    /// Its triangles. It has no materials of its own: its parts count into CMF_SceneData::Materials, and their
    /// names are not used.
    pub Mesh: *const CMF_Mesh,
    /// For each value of CMF_Mesh::Positions in turn, #InfluenceCount places among the joints of a node's skin.
    pub Joints: *const u32,
    /// A weight for each of those, in any order and of any sum. A position keeps the 8 heaviest, and one whose
    /// weights are all 0 follows its first joint.
    pub Weights: *const f32,
    /// Its morph targets.
    pub Targets: *const CMF_Target,
    /// The first of its properties, or NULL.
    pub Properties: *const CMF_Property,
    /// The joints that each position has, or 0 if no skin moves the mesh.
    pub InfluenceCount: u32,
    /// The number of morph targets.
    pub TargetCount: u32,
}

impl CMF_MeshData {
    /// The mesh with that `geometry`, and what to make the geometry from, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read<'a>(&self, geometry: usize) -> Result<(SceneMesh, Mesh, Deformation<'a>)> {
        // SAFETY: the same contract.
        unsafe {
            let given = required_growable(self.Mesh, "Mesh")?;
            if given.MaterialCount > 0 {
                return Err(Failure::argument("Mesh has materials of its own; give them to the scene"));
            }
            let (triangles, mut parts) = (given.triangles()?, given.parts()?);
            parts.retain(|part| part.triangle_count() > 0);
            let materials = collect(parts.iter_mut().map(|part| part.material.take()))?;
            let count = (self.InfluenceCount as usize).saturating_mul(given.Positions.Count as usize);
            let deformation = Deformation {
                joints: array(self.Joints, count, "Joints")?,
                weights: array(self.Weights, count, "Weights")?,
                targets: growables(self.Targets, self.TargetCount, "Targets", |_, target| target.read())?,
                has_directions: self.ExactDirections != 0,
            };
            let mesh = SceneMesh { name: string(self.Name, "Name")?, geometry, materials };
            Ok((mesh, triangles.with_parts(parts, Vec::new())?, deformation))
        }
    }
}
