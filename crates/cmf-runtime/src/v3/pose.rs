//! What a game does with a scene's poses.

use super::records::index;
use super::scene::Scene;
use crate::pose::{self, TRANSFORM};
use crate::scene::{Matrix, Transform};

/// A pose is [`pose_len`](Self::pose_len) floats that the caller owns: each node's [`Transform`], and then the
/// morph weights as in [`weights`](Self::weights). These calls allocate nothing, and panic if a slice is too short.
impl Scene<'_> {
    /// The floats in a pose.
    pub fn pose_len(&self) -> usize {
        TRANSFORM * self.node_count() + self.weights().len()
    }

    /// Writes the pose at rest.
    pub fn rest_pose(&self, pose: &mut [f32]) {
        let (transforms, weights) = self.split_pose_mut(pose);
        transforms.iter_mut().zip(&*self.graph.nodes).for_each(|(own, node)| *own = node.transform);
        weights.copy_from_slice(self.weights());
    }

    /// A pose's transform for each node, and its morph weights. A node's are at its
    /// [`weight_range`](Self::weight_range).
    pub fn split_pose<'p>(&self, pose: &'p [f32]) -> (&'p [Transform], &'p [f32]) {
        let (transforms, weights) = pose[..self.pose_len()].split_at(TRANSFORM * self.node_count());
        (bytemuck::cast_slice(transforms), weights)
    }

    /// The same, to change them.
    pub fn split_pose_mut<'p>(&self, pose: &'p mut [f32]) -> (&'p mut [Transform], &'p mut [f32]) {
        let (transforms, weights) = pose[..self.pose_len()].split_at_mut(TRANSFORM * self.node_count());
        (bytemuck::cast_slice_mut(transforms), weights)
    }

    /// Moves `pose` towards `other`: not at all for a `weight` of 0, and all the way for 1. A `mask` has a factor
    /// of that weight for each node, which also counts for its morph weights.
    ///
    /// To mix more poses, blend each in with its own weight over the sum of the weights so far.
    pub fn blend(&self, pose: &mut [f32], other: &[f32], weight: f32, mask: Option<&[f32]>) {
        let ((transforms, weights), others) = (self.split_pose_mut(pose), self.split_pose(other));
        let share = |node: usize| mask.map_or(weight, |mask| weight * mask[node]);
        pose::blend_transforms(transforms, others.0, share);
        for ((own, other), record) in weights.iter_mut().zip(others.1).zip(&*self.graph.weights) {
            let share = share(record.node as usize);
            *own = *own * (1.0 - share) + other * share;
        }
    }

    /// Writes a mask that is 1 for `root` and all nodes below it, and 0 for the rest.
    pub fn mask_below(&self, root: usize, mask: &mut [f32]) {
        for (number, node) in self.graph.nodes.iter().enumerate() {
            mask[number] = if number == root { 1.0 } else { index(node.parent).map_or(0.0, |parent| mask[parent]) };
        }
    }

    /// Writes each node's matrix in a pose, from its own space into the scene's.
    pub fn pose_matrices(&self, pose: &[f32], worlds: &mut [Matrix]) {
        let (transforms, nodes) = (self.split_pose(pose).0, &self.graph.nodes[..]);
        pose::world_matrices((transforms, |own| own), (nodes, |node| node.parent), &self.shelf.order, worlds);
    }

    /// Writes a matrix for each of a skin's joints, given all nodes' `worlds`. They take a vertex into the
    /// scene's space, and are what a skinning shader mixes.
    pub fn skin_matrices(&self, skin: usize, worlds: &[Matrix], matrices: &mut [Matrix]) {
        let joints = self.graph.joints_of(skin);
        pose::skin_matrices(joints, worlds, &mut matrices[..joints.len()]);
    }
}
