//! Where a scene's things are at rest.

use glam::Mat4;

use super::records::{NodeRecord, index};
use super::scene::Scene;
use crate::gpu::Bounds;
use crate::pose;
use crate::scene::Matrix;

#[inline]
pub(super) fn product(a: &Matrix, b: &Matrix) -> Matrix {
    (Mat4::from_cols_array(a) * Mat4::from_cols_array(b)).to_cols_array()
}

pub(super) fn world_matrices(nodes: &[NodeRecord], worlds: &mut [Matrix]) {
    pose::world_matrices((nodes, |node| &node.transform), (nodes, |node| node.parent), &[], worlds);
}

impl Scene<'_> {
    /// Writes each node's matrix at rest, from its own space into the scene's.
    ///
    /// # Panics
    /// If there are fewer `worlds` than nodes.
    pub fn world_matrices(&self, worlds: &mut [Matrix]) {
        world_matrices(&self.graph.nodes, &mut worlds[..self.node_count()]);
    }

    /// A box that holds a node's mesh, given all nodes' `worlds`, and with its morph targets at rest.
    pub fn node_bounds(&self, node: usize, worlds: &[Matrix]) -> Option<Bounds> {
        let NodeRecord { mesh, skin, .. } = self.graph.nodes[node];
        let geometry = self.meshes()[index(mesh)?].geometry;
        let mut own = self.geometries()[geometry].description.bounds;
        let weights = &self.weights()[self.weight_range(node)];
        for (target, weight) in self.targets(geometry).zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let moves = target.deltas.iter().map(|delta| delta.position.map(|x| x * weight));
            let Bounds { min, max } = Bounds::around(moves.chain([[0.0; 3]]));
            own = Bounds {
                min: [0, 1, 2].map(|at| own.min[at] + min[at]),
                max: [0, 1, 2].map(|at| own.max[at] + max[at]),
            };
        }
        let Some(skin) = index(skin).map(|skin| self.skin(skin)) else { return Some(own.moved(&worlds[node])) };
        // A vertex is a mean of where its joints would take it.
        let boxes =
            skin.joints.iter().map(|joint| own.moved(&product(&worlds[joint.node as usize], &joint.inverse_bind)));
        boxes.reduce(Bounds::union)
    }

    /// A box that holds all that is [drawn](crate::scene::Node::is_drawn), if anything is.
    pub fn bounds(&self, worlds: &[Matrix]) -> Option<Bounds> {
        let drawn = self.graph.nodes.iter().enumerate().filter(|(_, node)| node.is_drawn());
        drawn.filter_map(|(node, _)| self.node_bounds(node, worlds)).reduce(Bounds::union)
    }
}
