//! Nodes, both ways.

use std::ffi::c_char;

use bytemuck::{Pod, Zeroable};
use cmf::Scene;
use cmf::scene::{LodLevel, Node, Transform};
use cmf_runtime::base::memory::copied;

use super::property::CMF_Property;
use crate::arguments::{array, choice, string};
use crate::call::Result;
use crate::description::signed;
use crate::lender::terminated;

/// From a node's space into its parent's: scale, then turn, then move.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CMF_Transform {
    /// Along X, Y and Z.
    pub Translation: [f32; 3],
    /// A unit quaternion: X, Y, Z and W.
    pub Rotation: [f32; 4],
    /// Along X, Y and Z.
    pub Scale: [f32; 3],
}

/// What there is to say of a node. Combine them with `|`.
#[repr(C)]
pub enum CMF_NodeFlags {
    /// It is not to be drawn, as a collision box is not. This says nothing of its children.
    CMF_NODE_HIDDEN = 1,
    /// Its mesh is mirrored at rest, so its front faces wind the other way. Not read when writing.
    CMF_NODE_MIRRORED = 2,
    /// It is one of many copies that together are their parent's object, as scattered grass is.
    CMF_NODE_COPY = 4,
    /// It is in a level of an LOD group, whose levels an artist made to stand in for one another.
    CMF_NODE_LOD = 8,
    /// When writing, a scale of three zeros means just that. A node that the library lends has it where needed.
    CMF_NODE_ZERO_SCALE = 16,
}

/// A place in a scene.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Node {
    /// `sizeof(CMF_Node)`.
    pub StructSize: u32,
    /// #CMF_NodeFlags.
    pub Flags: u32,
    /// Its name. It may be empty, and need not be unique. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// An earlier node, or -1 for none. When writing, always set this and the next two, since 0 is a number.
    pub Parent: i32,
    /// The mesh that it draws, or -1 for none.
    pub Mesh: i32,
    /// The skin whose joints place its mesh, which its own transform then does not, or -1 for none.
    pub Skin: i32,
    /// Where it is at rest. When writing, a rotation or a scale that is all zeros changes nothing.
    pub Transform: CMF_Transform,
    /// The number of its mesh's morph targets. When writing it may be fewer, and the other weights are 0.
    pub WeightCount: u32,
    /// Their weights at rest.
    pub Weights: *const f32,
    /// The first of its properties, or NULL.
    pub Properties: *const CMF_Property,
    /// Where its weights begin among the floats of a pose. Not read when writing.
    pub FirstWeight: u32,
    /// With `CMF_NODE_LOD`, the group's node.
    pub LodGroup: u32,
    /// With `CMF_NODE_LOD`, its level, of which 0 is the finest.
    pub LodLevel: u32,
    /// With `CMF_NODE_LOD`, how far from the camera that level takes over, or 0 if that is not known.
    pub LodDistance: f32,
}

impl CMF_Node {
    /// It points into the scene's memory.
    pub(super) fn new(scene: &Scene, number: usize, properties: *const CMF_Property) -> Self {
        use CMF_NodeFlags::*;
        let (node, weights) = (scene.node(number), scene.weight_range(number));
        let flags = [
            (CMF_NODE_HIDDEN, node.is_hidden),
            (CMF_NODE_MIRRORED, node.is_mirrored),
            (CMF_NODE_COPY, node.is_copy),
            (CMF_NODE_LOD, node.level.is_some()),
            (CMF_NODE_ZERO_SCALE, node.transform.scale == [0.0; 3]),
        ];
        let level = node.level.unwrap_or_default();
        Self {
            StructSize: size_of::<Self>() as u32,
            Flags: flags.map(|(flag, is_set)| flag as u32 * u32::from(is_set)).iter().sum(),
            Name: terminated(&node.name),
            Parent: signed(node.parent),
            Mesh: signed(node.mesh),
            Skin: signed(node.skin),
            Transform: bytemuck::cast(node.transform),
            WeightCount: weights.len() as u32,
            FirstWeight: (scene.pose_len() - scene.weights().len() + weights.start) as u32,
            Weights: scene.weights()[weights].as_ptr(),
            Properties: properties,
            LodGroup: level.group as u32,
            LodLevel: level.number as u32,
            LodDistance: level.distance,
        }
    }

    /// A copy without the properties, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read(&self) -> Result<Node<'static>> {
        use CMF_NodeFlags::*;
        choice(self.Flags, &[(); 2 * CMF_NODE_ZERO_SCALE as usize], "Flags")?;
        let is = |flag: CMF_NodeFlags| self.Flags & flag as u32 != 0;
        let (given, unchanged) = (bytemuck::cast::<_, Transform>(self.Transform), Transform::default());
        let rotation = if given.rotation == [0.0; 4] { unchanged.rotation } else { given.rotation };
        let scale = if given.scale == [0.0; 3] && !is(CMF_NODE_ZERO_SCALE) { unchanged.scale } else { given.scale };
        let (group, number) = (self.LodGroup as usize, self.LodLevel as usize);
        // SAFETY: the same contract.
        let (name, weights) =
            unsafe { (string(self.Name, "Name")?, array(self.Weights, self.WeightCount as usize, "Weights")?) };
        Ok(Node {
            name: name.into(),
            parent: self.Parent.try_into().ok(),
            transform: Transform { rotation, scale, ..given },
            mesh: self.Mesh.try_into().ok(),
            skin: self.Skin.try_into().ok(),
            weights: copied(weights)?.into(),
            is_hidden: is(CMF_NODE_HIDDEN),
            is_copy: is(CMF_NODE_COPY),
            level: is(CMF_NODE_LOD).then_some(LodLevel { group, number, distance: self.LodDistance }),
            ..Node::default()
        })
    }
}
