//! Where a scene's things are: matrices, bounds and posed vertices. None of this allocates.

use cmf::scene::Matrix;
use cmf::{Bounds, Scene};
use cmf_runtime::PosedVertex;

use super::deform::CMF_Matrix;
use super::open::{CMF_Scene, required};
use crate::arguments::{array, check_apart, number, output};
use crate::call::{CMF_Status, Failure, Result, call};
use crate::description::CMF_Bounds;

/// A vertex in the scene's space. A direction that its geometry lacks is zero. It never grows.
#[repr(C)]
pub struct CMF_PosedVertex {
    /// Where it is.
    pub Position: [f32; 3],
    /// Of unit length.
    pub Normal: [f32; 3],
    /// Of unit length, and then its sign.
    pub Tangent: [f32; 4],
}

const _: () = assert!(size_of::<CMF_PosedVertex>() == size_of::<PosedVertex>());

/// A matrix for each node, under the contract of [`crate::arguments`].
unsafe fn worlds<'a>(scene: &Scene, first: *const CMF_Matrix) -> Result<&'a [Matrix]> {
    // SAFETY: the same contract.
    unsafe { array(first.cast(), scene.node_count(), "Worlds") }
}

/// Has the contract of [`crate::arguments`].
unsafe fn give_bounds(bounds: Option<Bounds>, out: *mut CMF_Bounds) -> Result<()> {
    // SAFETY: the same contract.
    unsafe { output(out, 1, 1, "OutBounds") }.map(|out| out[0] = bounds.unwrap_or(Bounds::EMPTY).into())
}

/// Writes each node's matrix, from its own space into the scene's. That is model space for a character.
///
/// @param Scene The scene.
/// @param Pose CMF_SceneInfo::PoseFloats floats, or NULL for the pose at rest.
/// @param OutWorlds Receives the matrices.
/// @param Count How many it has room for, at least CMF_SceneInfo::NodeCount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetWorldMatrices(
    Scene: Option<&CMF_Scene>,
    Pose: *const f32,
    OutWorlds: *mut CMF_Matrix,
    Count: usize,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        let scene = required(Scene)?.view();
        let worlds = output(OutWorlds.cast(), Count, scene.node_count(), "OutWorlds")?;
        match Pose.is_null() {
            true => scene.world_matrices(worlds),
            false => scene.pose_matrices(array(Pose, scene.pose_len(), "Pose")?, worlds),
        }
        Ok(())
    })
}

/// Writes a matrix for each of a skin's joints. They take a vertex into the scene's space, and are what a skinning
/// shader mixes.
///
/// @param Scene The scene.
/// @param Skin The skin.
/// @param Worlds The matrices from CMF_GetWorldMatrices().
/// @param OutMatrices Receives the matrices. It must not overlap @p Worlds.
/// @param Count How many it has room for, at least CMF_Skin::JointCount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetSkinMatrices(
    Scene: Option<&CMF_Scene>,
    Skin: u32,
    Worlds: *const CMF_Matrix,
    OutMatrices: *mut CMF_Matrix,
    Count: usize,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, and the arrays are apart.
    call(|| unsafe {
        let scene = required(Scene)?.view();
        let skin = number(Skin, scene.skin_count(), "skin", "scene")?;
        let (worlds, joints) = (worlds(scene, Worlds)?, scene.skin(skin).joints.len());
        check_apart(worlds, OutMatrices.cast(), joints, "Worlds and OutMatrices")?;
        scene.skin_matrices(skin, worlds, output(OutMatrices.cast(), Count, joints, "OutMatrices")?);
        Ok(())
    })
}

/// Gives a box in the scene's space that holds a node's mesh, with its morph weights at rest.
///
/// @param Scene The scene.
/// @param Node The node.
/// @param Worlds The matrices from CMF_GetWorldMatrices().
/// @param OutBounds Receives the box. If the node has no mesh, its least corner is greater than its greatest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetNodeBounds(
    Scene: Option<&CMF_Scene>,
    Node: u32,
    Worlds: *const CMF_Matrix,
    OutBounds: *mut CMF_Bounds,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        let (node, scene) = (required(Scene)?.node(Node)?, required(Scene)?.view());
        give_bounds(scene.node_bounds(node, worlds(scene, Worlds)?), OutBounds)
    })
}

/// As CMF_GetNodeBounds(), for all nodes that are neither hidden nor in a coarse LOD level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetSceneBounds(
    Scene: Option<&CMF_Scene>,
    Worlds: *const CMF_Matrix,
    OutBounds: *mut CMF_Bounds,
) -> CMF_Status {
    // SAFETY: the pointers are as documented.
    call(|| unsafe {
        let scene = required(Scene)?.view();
        give_bounds(scene.bounds(worlds(scene, Worlds)?), OutBounds)
    })
}

/// Morphs and skins a node's mesh on the processor, for baking or picking. It reads the buffers of
/// CMF_GetSceneBuffers(), so for a packed scene call that before the first frame.
///
/// @param Scene The scene.
/// @param Node A node that has a mesh.
/// @param Pose CMF_SceneInfo::PoseFloats floats, for the morph weights.
/// @param Matrices Those from CMF_GetSkinMatrices(), or if the node has no skin, its one world matrix.
/// @param OutVertices Receives the vertices, in the order of its geometry's.
/// @param Count How many it has room for, at least CMF_Geometry::VertexCount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Deform(
    Scene: Option<&CMF_Scene>,
    Node: u32,
    Pose: *const f32,
    Matrices: *const CMF_Matrix,
    OutVertices: *mut CMF_PosedVertex,
    Count: usize,
) -> CMF_Status {
    call(|| {
        let open = required(Scene)?;
        let (scene, number) = (open.view(), open.node(Node)?);
        let node = scene.node(number);
        let mesh = node.mesh.ok_or_else(|| Failure::argument(format!("node {Node} has no mesh")))?;
        let geometry = &scene.geometries()[scene.meshes()[mesh].geometry];
        let joints = node.skin.map_or(1, |skin| scene.skin(skin).joints.len());
        // SAFETY: the pointers are as documented, and a `PosedVertex` is laid out as a `CMF_PosedVertex`.
        let (pose, matrices, posed) = unsafe {
            let posed = output(OutVertices.cast(), Count, geometry.description.vertex_count as usize, "OutVertices")?;
            (array(Pose, scene.pose_len(), "Pose")?, array(Matrices.cast(), joints, "Matrices")?, posed)
        };
        scene.deform(number, &open.buffers()?[0][geometry.vertices()], pose, matrices, posed);
        Ok(())
    })
}
