//! What bends a mesh: skins and morph targets.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::Matrix;
use crate::base::error::Result;
use crate::base::memory;

/// The most joints in one skin.
pub const MOST_JOINTS: usize = 1 << 16;
/// The most morph targets of one geometry.
pub const MOST_TARGETS: usize = 1 << 12;

/// The nodes that a mesh's vertices follow.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skin<'a> {
    /// Its name, which may be empty.
    pub name: Cow<'a, str>,
    /// What a vertex's [`Joints`](crate::Semantic::Joints) count into.
    pub joints: Cow<'a, [Joint]>,
}

/// One of a skin's nodes. It takes a vertex to the node's world matrix times `inverse_bind` times the vertex.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    /// The node.
    pub node: u32,
    /// From the mesh's space into the node's.
    pub inverse_bind: Matrix,
}

/// Another shape of a geometry.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Target<'a> {
    /// Its name, which may be empty.
    pub name: Cow<'a, str>,
    /// The vertices that it changes, in rising order.
    pub deltas: Cow<'a, [Delta]>,
}

impl Target<'_> {
    /// Makes targets of `count` vertices suit new ones, each of which is one of those `originals`.
    #[doc(hidden)]
    pub fn renumber(targets: &mut [Self], count: usize, originals: &[u32]) -> Result<()> {
        // For each old vertex, one more than its place in the target at hand.
        let mut places = memory::zeroed::<u32>(if targets.is_empty() { 0 } else { count })?;
        for target in targets {
            target.deltas.iter().zip(1..).for_each(|(delta, place)| places[delta.vertex as usize] = place);
            let mut deltas = Vec::new();
            for (&original, vertex) in originals.iter().zip(0..) {
                if let Some(place) = places[original as usize].checked_sub(1) {
                    memory::push(&mut deltas, Delta { vertex, ..target.deltas[place as usize] })?;
                }
            }
            target.deltas.iter().for_each(|delta| places[delta.vertex as usize] = 0);
            target.deltas = deltas.into();
        }
        Ok(())
    }
}

/// What a morph target adds to one vertex at a weight of 1, before any skin moves it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Delta {
    /// Counted from the geometry's first.
    pub vertex: u32,
    /// To the position.
    pub position: [f32; 3],
    /// To the normal, which must then be made unit length again.
    pub normal: [f32; 3],
    /// The same for the tangent.
    pub tangent: [f32; 3],
}
