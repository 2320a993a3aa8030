//! A scene whose geometry is not in buffers yet.

use cmf_runtime::Conventions;
use cmf_runtime::scene::SceneData;

use super::piece::Piece;

pub(crate) struct Stage {
    /// All but the geometries.
    pub(crate) data: SceneData,
    /// What each geometry will be made from.
    pub(crate) pieces: Vec<Piece>,
    /// Those of its conventions that edits asked for, and that no file brought along.
    pub(crate) asked: Conventions,
    /// How many simplified levels its source had.
    pub(crate) lods: u8,
    /// How many of the source's meshes were copies of others.
    pub(crate) merged: usize,
}
