//! What all of a scene's clips share.

use glam::Vec3;

use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::gpu::{Bounds, VertexLayout};
use crate::pose::{self, Rest, TRANSFORM};
use crate::scene::{GeometryData, Joint, Matrix, Motion, SceneData, Transform};

/// Pairs of numbers, to look up by the first.
pub(super) struct Links(Vec<[u32; 2]>);

impl Links {
    fn new(pairs: impl Iterator<Item = [usize; 2]>) -> Result<Self> {
        let mut all = Vec::new();
        pairs.into_iter().try_for_each(|pair| memory::push(&mut all, pair.map(|number| number as u32)))?;
        all.sort_unstable();
        Ok(Self(all))
    }

    pub(super) fn of(&self, first: u32) -> impl Iterator<Item = u32> {
        let start = self.0.partition_point(|pair| pair[0] < first);
        self.0[start..].iter().take_while(move |pair| pair[0] == first).map(|pair| pair[1])
    }
}

/// Boxes in a geometry's own space.
struct Extents {
    whole: Bounds,
    /// Around the vertices that each joint moves. A joint that moves none is left out.
    joints: Vec<(usize, Bounds)>,
    /// Around each morph target's deltas, and zero.
    targets: Vec<Bounds>,
}

impl Extents {
    fn of(GeometryData { buffers, targets }: &GeometryData) -> Result<Self> {
        let (layout, mut boxes) = (&buffers.description.layout, Vec::new());
        let is_skinned = layout.attribute(crate::Semantic::Joints).is_some();
        for vertex in buffers.vertices().chunks_exact(layout.stride).take_while(|_| is_skinned) {
            let point = position(layout, vertex).into();
            // Only the joints of a geometry that no skin moves can be out of range.
            for (joint, _) in layout.influences(vertex).filter(|&(joint, _)| joint < crate::scene::MOST_JOINTS) {
                memory::pad(&mut boxes, joint + 1, Bounds::EMPTY)?;
                boxes[joint] = boxes[joint].union(Bounds { min: point, max: point });
            }
        }
        let mut joints = memory::collect(boxes.into_iter().enumerate())?;
        joints.retain(|(_, own)| *own != Bounds::EMPTY);
        let moves =
            targets.iter().map(|own| Bounds::around(own.deltas.iter().map(|own| own.position).chain([[0.0; 3]])));
        let positions = buffers.vertices().chunks_exact(layout.stride).map(|vertex| position(layout, vertex).into());
        Ok(Self { whole: Bounds::around(positions), joints, targets: memory::collect(moves)? })
    }
}

/// A node that moves some of a mesh's vertices.
pub(super) struct Bone {
    /// Its place in the mesh's skin, or 0 for a mesh that has none.
    pub(super) number: usize,
    pub(super) joint: Joint,
    /// Around those vertices, in the mesh's space.
    pub(super) bounds: Bounds,
}

pub(super) struct Stage<'a> {
    pub(super) data: &'a SceneData,
    pub(super) rest: Rest,
    /// Each node's matrix at rest.
    pub(super) worlds: Vec<Matrix>,
    pub(super) children: Links,
    /// From a node to the skins that have it as a joint.
    pub(super) skins: Links,
    /// From a skin to the nodes that have it.
    pub(super) wearers: Links,
    extents: Vec<Extents>,
}

impl<'a> Stage<'a> {
    /// The scene must have been checked.
    pub(super) fn new(data: &'a SceneData, rest: Rest) -> Result<Self> {
        let nodes = || data.nodes.iter().enumerate();
        let mut worlds = memory::zeroed(data.nodes.len())?;
        Tree::new(data.nodes.iter().map(|node| node.parent))?.place(&rest.pose, &mut worlds);
        let joints = data.skins.iter().enumerate();
        let joints = joints.flat_map(|(skin, own)| own.joints.iter().map(move |joint| [joint.node as usize, skin]));
        let size = |own: &&GeometryData| own.buffers.description.vertex_count as usize / 4;
        Ok(Self {
            children: Links::new(nodes().filter_map(|(number, node)| Some([node.parent?, number])))?,
            skins: Links::new(joints)?,
            wearers: Links::new(nodes().filter_map(|(number, node)| Some([node.skin?, number])))?,
            extents: parallel::map_uneven(data.geometries.iter(), size, Extents::of)?,
            data,
            rest,
            worlds,
        })
    }

    pub(super) fn geometry_of(&self, node: u32) -> Option<usize> {
        self.data.nodes[node as usize].mesh.map(|mesh| self.data.meshes[mesh].geometry)
    }

    /// A box around the deltas of each morph target of a node's mesh.
    pub(super) fn morphs(&self, node: u32) -> &[Bounds] {
        self.geometry_of(node).map_or(&[], |geometry| &self.extents[geometry].targets)
    }

    /// The bones of a node's mesh, while each of its morph weights stays between a `low` and a `high`.
    pub(super) fn bones(&self, node: u32, [low, high]: [&[f32]; 2]) -> impl Iterator<Item = Bone> {
        let geometry = self.geometry_of(node).expect("the node has a mesh");
        let (extents, mut morphs) = (&self.extents[geometry], [[0.0; 3]; 2]);
        for ((Bounds { min, max }, low), high) in extents.targets.iter().zip(low).zip(high) {
            for axis in 0..3 {
                let moves = [min[axis] * low, min[axis] * high, max[axis] * low, max[axis] * high];
                morphs[0][axis] += moves.into_iter().fold(0.0, f32::min);
                morphs[1][axis] += moves.into_iter().fold(0.0, f32::max);
            }
        }
        let bone = move |number, joint, Bounds { min, max }| {
            let [min, max] =
                [(min, morphs[0]), (max, morphs[1])].map(|(own, more)| [0, 1, 2].map(|at| own[at] + more[at]));
            Bone { number, joint, bounds: Bounds { min, max } }
        };
        let skin = self.data.nodes[node as usize].skin.map(|skin| &self.data.skins[skin].joints);
        let whole = extents.whole;
        let own = skin.is_none().then(|| bone(0, Joint { node, inverse_bind: Transform::default().matrix() }, whole));
        let joints = skin.into_iter().flat_map(move |joints| {
            extents.joints.iter().map(move |&(number, bounds)| bone(number, joints[number], bounds))
        });
        own.into_iter().chain(joints)
    }

    /// A box that holds a node's mesh at rest.
    pub(super) fn bounds_at_rest(&self, node: u32) -> Bounds {
        let weights = &self.rest.pose[self.rest.slots(node, Motion::Weights)];
        let placed = |Bone { joint, bounds, .. }| {
            let world = glam::Mat4::from_cols_array(&self.worlds[joint.node as usize]);
            bounds.moved(&(world * glam::Mat4::from_cols_array(&joint.inverse_bind)).to_cols_array())
        };
        self.bones(node, [weights; 2]).map(placed).fold(Bounds::EMPTY, Bounds::union)
    }
}

#[inline]
pub(super) fn position(layout: &VertexLayout, vertex: &[u8]) -> Vec3 {
    Vec3::from_slice(&layout.attributes[0].read(vertex))
}

/// Each node's parent, and the order to place them in.
pub(super) struct Tree {
    pub(super) parents: Vec<u32>,
    order: Vec<u8>,
}

impl Tree {
    pub(super) fn new(parents: impl ExactSizeIterator<Item = Option<usize>>) -> Result<Self> {
        let parents = memory::collect(parents.map(|parent| parent.map_or(u32::MAX, |own| own as u32)))?;
        Ok(Self { order: pose::order(parents.iter().copied())?, parents })
    }

    /// Writes the matrix of each node of a pose.
    pub(super) fn place(&self, pose: &[f32], worlds: &mut [Matrix]) {
        let transforms = bytemuck::cast_slice::<_, Transform>(&pose[..TRANSFORM * self.parents.len()]);
        pose::world_matrices((transforms, |own| own), (&self.parents, |&parent| parent), &self.order, worlds);
    }
}
