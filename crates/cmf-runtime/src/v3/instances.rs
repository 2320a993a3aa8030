//! The nodes of each mesh, sorted for instanced drawing.

use super::records::{NONE, NodeRecord, flag};
use super::scene::Scene;
use crate::base::error::Result;
use crate::base::memory;

/// A mesh's nodes are those that are drawn as they are, those that are drawn mirrored, and the rest.
const KINDS: usize = 3;

/// The nodes of each of a scene's meshes.
#[derive(Debug, Clone)]
pub struct Instances {
    nodes: Vec<u32>,
    /// Where each kind of each mesh begins, and then where all end.
    starts: Vec<usize>,
}

impl Instances {
    /// All nodes that have a mesh: first the two runs that are [drawn](Self::drawn), then the rest.
    pub fn of(&self, mesh: usize) -> &[u32] {
        &self.nodes[self.starts[KINDS * mesh]..self.starts[KINDS * (mesh + 1)]]
    }

    /// The nodes that one instanced call draws for each of a mesh's parts. Those that are `mirrored` need a
    /// call of their own, with the other winding in front. Nodes that have a skin also need their joints.
    pub fn drawn(&self, mesh: usize, mirrored: bool) -> &[u32] {
        let kind = KINDS * mesh + usize::from(mirrored);
        &self.nodes[self.starts[kind]..self.starts[kind + 1]]
    }
}

impl Scene<'_> {
    /// Sorts the nodes by their meshes.
    pub fn instances(&self) -> Result<Instances> {
        let kind = |node: &NodeRecord| {
            KINDS * node.mesh as usize + if node.is_drawn() { usize::from(node.flags & flag::MIRRORED != 0) } else { 2 }
        };
        let placed = || self.graph.nodes.iter().enumerate().filter(|(_, node)| node.mesh != NONE);
        let mut starts = memory::zeroed::<usize>(KINDS * self.meshes().len() + 1)?;
        placed().for_each(|(_, node)| starts[kind(node)] += 1);
        (1..starts.len()).for_each(|kind| starts[kind] += starts[kind - 1]);
        let mut nodes = memory::zeroed(starts[starts.len() - 1])?;
        for (number, node) in placed().rev() {
            starts[kind(node)] -= 1;
            nodes[starts[kind(node)]] = number as u32;
        }
        Ok(Instances { nodes, starts })
    }
}
