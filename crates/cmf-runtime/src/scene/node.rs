//! The tree of a scene, and what its nodes draw.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat};

/// An affine 4 x 4 matrix, column after column.
pub type Matrix = [f32; 16];

/// From a node's space into its parent's: scale, then turn, then move.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// Along X, Y and Z.
    pub translation: [f32; 3],
    /// A unit quaternion: X, Y, Z and W.
    pub rotation: [f32; 4],
    /// Along X, Y and Z.
    pub scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

impl Transform {
    /// The same as a matrix.
    #[inline]
    pub fn matrix(&self) -> Matrix {
        let rotation = Quat::from_array(self.rotation);
        Mat4::from_scale_rotation_translation(self.scale.into(), rotation, self.translation.into()).to_cols_array()
    }
}

/// A place in a scene. It may gain fields, so end a literal with `..Default::default()`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Node<'a> {
    /// Its name. It may be empty, and need not be unique.
    pub name: Cow<'a, str>,
    /// An earlier node.
    pub parent: Option<usize>,
    /// Where it is at rest.
    pub transform: Transform,
    /// What it draws.
    pub mesh: Option<usize>,
    /// The skin whose joints place its mesh. Its own transform then does not.
    pub skin: Option<usize>,
    /// The weight at rest of each of its mesh's morph targets. Those that are left out are 0.
    pub weights: Cow<'a, [f32]>,
    /// Whether it is not to be drawn, as a collision box is not. This says nothing of its children.
    pub is_hidden: bool,
    /// Whether it is one of many copies that together are their parent's object, as scattered grass is.
    pub is_copy: bool,
    /// Whether its mesh is mirrored at rest, so that its front faces wind the other way. Writing works this out.
    pub is_mirrored: bool,
    /// Its place in an LOD group.
    pub level: Option<LodLevel>,
}

impl Node<'_> {
    /// Whether a game that knows no LOD groups draws its mesh.
    // Inlined, it branches on the number of a level that is not there, which valgrind reports.
    #[inline(never)]
    pub fn is_drawn(&self) -> bool {
        self.mesh.is_some() && !self.is_hidden && self.level.is_none_or(|level| level.number == 0)
    }
}

/// A place in an LOD group, whose levels an artist made to stand in for one another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LodLevel {
    /// The group's node.
    pub group: usize,
    /// 0 is the finest.
    pub number: usize,
    /// How far from the camera it takes over, or 0 if that is not known.
    pub distance: f32,
}

/// A geometry with materials. Meshes that differ only in those share their geometry.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SceneMesh {
    /// Its name, which may be empty.
    pub name: String,
    /// Its triangles.
    pub geometry: usize,
    /// The material of each of the geometry's parts.
    pub materials: Vec<Option<usize>>,
}
