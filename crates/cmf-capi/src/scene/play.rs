//! Sampling clips and blending poses, in the caller's memory.

use cmf_runtime::Repeat;

use super::open::{CMF_Scene, required};
use crate::arguments::{array, check_apart, choice, output};
use crate::call::{CMF_Status, Failure, call};

/// How to sample a clip. Combine them with `|`.
#[repr(C)]
#[allow(dead_code, reason = "only C names the enumerators")]
pub enum CMF_Sampling {
    /// Before the clip's start and after its end, the first or the last pose holds.
    CMF_SAMPLE_ONCE = 0,
    /// The clip starts again each time that it ends.
    CMF_SAMPLE_LOOP = 1,
    /// Writes only what the clip changes, into a pose that is whole already. With this one door of a large level
    /// costs little, and clips that move different nodes can share a pose.
    CMF_SAMPLE_CHANGES = 2,
}

/// Checks a clip, and decodes it if it is packed, into memory that the scene owns. CMF_Sample() does so when it first
/// meets a clip. After either, sampling it allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_PrepareClip(Scene: Option<&CMF_Scene>, Clip: u32) -> CMF_Status {
    call(|| required(Scene)?.clip(Clip).map(drop))
}

/// Writes a clip's pose at any time. What the clip does not move is at rest.
///
/// A pose is floats that you own: a CMF_Transform for each node, and then the morph weights, of which a node's begin
/// at CMF_Node::FirstWeight. You may change them, to turn a head or to close an eye.
///
/// @param Scene The scene.
/// @param Clip The clip.
/// @param Time In seconds from the clip's start. What is not a number counts as 0.
/// @param Sampling #CMF_Sampling flags.
/// @param OutPose Receives the pose.
/// @param Floats How many floats it has room for, at least CMF_SceneInfo::PoseFloats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Sample(
    Scene: Option<&CMF_Scene>,
    Clip: u32,
    Time: f32,
    Sampling: u32,
    OutPose: *mut f32,
    Floats: usize,
) -> CMF_Status {
    call(|| {
        let scene = required(Scene)?;
        choice(Sampling, &[(); 4], "Sampling")?;
        let is = |flag: CMF_Sampling| Sampling & flag as u32 != 0;
        let repeat = if is(CMF_Sampling::CMF_SAMPLE_LOOP) { Repeat::Loop } else { Repeat::Once };
        // SAFETY: the pointer is as documented.
        let (clip, pose) = (scene.clip(Clip)?, unsafe { output(OutPose, Floats, scene.view().pose_len(), "OutPose") }?);
        match is(CMF_Sampling::CMF_SAMPLE_CHANGES) {
            true => clip.update(Time, repeat, pose),
            false => clip.sample(Time, repeat, pose),
        }
        Ok(())
    })
}

/// Writes the pose at rest to @p OutPose, which has room for so many @p Floats, as CMF_Sample() does a clip's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetRestPose(Scene: Option<&CMF_Scene>, OutPose: *mut f32, Floats: usize) -> CMF_Status {
    call(|| {
        let scene = required(Scene)?.view();
        // SAFETY: the pointer is as documented.
        unsafe { output(OutPose, Floats, scene.pose_len(), "OutPose") }.map(|pose| scene.rest_pose(pose))
    })
}

/// Moves a pose towards another. To mix more, blend each in with its weight over the sum of the weights so far.
///
/// @param Scene The scene.
/// @param Other Another array of CMF_SceneInfo::PoseFloats floats.
/// @param Weight 0 leaves the pose as it is, and 1 makes it the other.
/// @param Mask For each node a factor of the weight, which counts for its morph weights too, or NULL.
/// @param Pose The pose to change.
/// @param Floats How many floats it has, at least CMF_SceneInfo::PoseFloats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_Blend(
    Scene: Option<&CMF_Scene>,
    Other: *const f32,
    Weight: f32,
    Mask: *const f32,
    Pose: *mut f32,
    Floats: usize,
) -> CMF_Status {
    // SAFETY: the pointers are as documented, and the poses are apart.
    call(|| unsafe {
        let scene = required(Scene)?.view();
        if !Weight.is_finite() {
            return Err(Failure::argument(format!("Weight cannot be {Weight}")));
        }
        let other = array(Other, scene.pose_len(), "Other")?;
        let mask = (!Mask.is_null()).then(|| array(Mask, scene.node_count(), "Mask")).transpose()?;
        check_apart(other, Pose, other.len(), "Other and Pose")?;
        scene.blend(output(Pose, Floats, other.len(), "Pose")?, other, Weight, mask);
        Ok(())
    })
}

/// Writes a mask for CMF_Blend() that is 1 for a node and all below it, and 0 for the rest.
///
/// @param Scene The scene.
/// @param Node The node, such as the spine for an upper body.
/// @param OutMask Receives the mask.
/// @param Count How many floats it has room for, at least CMF_SceneInfo::NodeCount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetMask(
    Scene: Option<&CMF_Scene>,
    Node: u32,
    OutMask: *mut f32,
    Count: usize,
) -> CMF_Status {
    call(|| {
        let (node, scene) = (required(Scene)?.node(Node)?, required(Scene)?.view());
        // SAFETY: the pointer is as documented.
        unsafe { output(OutMask, Count, scene.node_count(), "OutMask") }.map(|mask| scene.mask_below(node, mask))
    })
}
