//! Skins and morph targets, both ways.

use std::ffi::c_char;

use bytemuck::{Pod, Zeroable};
use cmf::scene::{Delta, Joint, Skin, Target};
use cmf_runtime::base::memory::collect;

use crate::arguments::{array, string, text};
use crate::call::Result;
use crate::lender::{Lender, terminated};

/// An affine matrix.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CMF_Matrix {
    /// Column after column: the translation is elements 12 to 14.
    pub M: [f32; 16],
}

/// The nodes that a mesh's vertices follow. A vertex's `CMF_JOINTS` count into its two arrays.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Skin {
    /// `sizeof(CMF_Skin)`.
    pub StructSize: u32,
    /// The number of joints, from 1 to 65,536.
    pub JointCount: u32,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// Each joint's node.
    pub Nodes: *const u32,
    /// For each joint, from the mesh's space into that node's.
    pub InverseBinds: *const CMF_Matrix,
}

/// What a morph target adds to one vertex at a weight of 1, before any skin moves it. It never grows.
#[repr(C)]
pub struct CMF_Delta {
    /// Counted from the geometry's first vertex. When writing, an index into the values of CMF_Mesh::Positions.
    pub Vertex: u32,
    /// To the position.
    pub Position: [f32; 3],
    /// To the normal, which must then be made unit length again.
    pub Normal: [f32; 3],
    /// The same for the tangent.
    pub Tangent: [f32; 3],
}

const _: () = assert!(size_of::<CMF_Delta>() == size_of::<Delta>());

/// A morph target: another shape of a geometry.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Target {
    /// `sizeof(CMF_Target)`.
    pub StructSize: u32,
    /// The number of vertices that it changes.
    pub DeltaCount: u32,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// The changes, with their vertices in rising order. When writing, any order will do.
    pub Deltas: *const CMF_Delta,
}

impl CMF_Skin {
    pub(super) fn new(skin: &Skin, lender: &mut Lender) -> Result<Self> {
        Ok(Self {
            StructSize: size_of::<Self>() as u32,
            JointCount: skin.joints.len() as u32,
            Name: terminated(&skin.name),
            Nodes: lender.array(skin.joints.iter().map(|joint| joint.node))?,
            InverseBinds: lender.array(skin.joints.iter().map(|joint| CMF_Matrix { M: joint.inverse_bind }))?,
        })
    }

    /// A copy, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read(self) -> Result<Skin<'static>> {
        let count = self.JointCount as usize;
        // SAFETY: the same contract.
        let (name, nodes, binds) = unsafe {
            let name = string(self.Name, "Name")?;
            (name, array(self.Nodes, count, "Nodes")?, array(self.InverseBinds, count, "InverseBinds")?)
        };
        let joints = nodes.iter().zip(binds).map(|(&node, bind)| Joint { node, inverse_bind: bind.M });
        Ok(Skin { name: name.into(), joints: collect(joints)?.into() })
    }
}

impl CMF_Target {
    /// It points to what the target borrows from an open scene.
    pub(super) fn new(Target { name, deltas }: Target) -> Self {
        let (StructSize, DeltaCount) = (size_of::<Self>() as u32, deltas.len() as u32);
        Self { StructSize, DeltaCount, Name: terminated(&name), Deltas: deltas.as_ptr().cast() }
    }

    /// It borrows the caller's memory, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read<'a>(self) -> Result<Target<'a>> {
        // SAFETY: the same contract, and a `Delta` is laid out as a `CMF_Delta`.
        let (name, deltas) = unsafe {
            (text(self.Name, "Name")?, array(self.Deltas.cast::<Delta>(), self.DeltaCount as usize, "Deltas")?)
        };
        Ok(Target { name: name.into(), deltas: deltas.into() })
    }
}
