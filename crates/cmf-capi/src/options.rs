//! The options that reading and writing share.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::{Axis, Edits, Format, Layout, Normals};

use crate::arguments::{array, choice, growable, paths, string};
use crate::call::{Result, each};

/// A file format. Those from OBJ on are in the library only if it was built with them.
#[repr(C)]
pub enum CMF_Format {
    /// Whatever the file's magic or extension says.
    CMF_FORMAT_AUTO = 0,
    /// `.cmf`, in any layout.
    CMF_FORMAT_CMF = 1,
    /// `.bob`.
    CMF_FORMAT_BOB = 2,
    /// `.ibo`.
    CMF_FORMAT_IBO = 3,
    /// `.h`, C source. Written only.
    CMF_FORMAT_HEADER = 4,
    /// `.obj`.
    CMF_FORMAT_OBJ = 5,
    /// `.glb`.
    CMF_FORMAT_GLB = 6,
    /// `.gltf`. Read only.
    CMF_FORMAT_GLTF = 7,
    /// `.fbx`. Read only.
    CMF_FORMAT_FBX = 8,
    /// `.ply`. Read only.
    CMF_FORMAT_PLY = 9,
    /// `.stl`. Read only.
    CMF_FORMAT_STL = 10,
}

/// What each [`CMF_Format`] means.
pub(crate) const FORMATS: [Option<Format>; 11] = {
    use Format::*;
    [
        None,
        Some(Cmf),
        Some(Bob),
        Some(Ibo),
        Some(Header),
        Some(Obj),
        Some(Glb),
        Some(Gltf),
        Some(Fbx),
        Some(Ply),
        Some(Stl),
    ]
};

/// A layout of CMF.
#[repr(C)]
pub enum CMF_Layout {
    /// In CMF a scene gets version 3. A mesh gets version 2 if it is quantised or has levels of detail, or else classic.
    CMF_LAYOUT_DEFAULT = 0,
    /// Three arrays with no indices.
    CMF_LAYOUT_CLASSIC = 1,
    /// Indexed arrays, as Columbus Engine loads them.
    CMF_LAYOUT_V1 = 2,
    /// GPU buffers with parts, materials, levels of detail and a checksum.
    CMF_LAYOUT_V2 = 3,
    /// A whole scene of such buffers. A mesh gets a node for each name among its parts. It suits a `.glb` too.
    CMF_LAYOUT_V3 = 4,
}

/// What each [`CMF_Layout`] means.
pub(crate) const LAYOUTS: [Option<Layout>; 5] =
    [None, Some(Layout::Classic), Some(Layout::V1), Some(Layout::V2), Some(Layout::V3)];

/// An axis that can point up.
#[repr(C)]
pub enum CMF_Axis {
    /// +Y, as in glTF, OpenGL and Unity.
    CMF_AXIS_Y = 0,
    /// +Z, as in Blender and Unreal.
    CMF_AXIS_Z = 1,
}

/// What each [`CMF_Axis`] means.
pub(crate) const AXES: [Axis; 2] = [Axis::Y, Axis::Z];

/// Which normals a model gets.
#[repr(C)]
pub enum CMF_Normals {
    /// Its own, with those that are missing made.
    CMF_NORMALS_COMPLETE = 0,
    /// The same, but opening a model with none at all makes none.
    CMF_NORMALS_AS_STORED = 1,
    /// New ones everywhere.
    CMF_NORMALS_RECOMPUTE = 2,
}

/// Changes to a model. The default only makes the normals that are missing.
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_Edits {
    /// `sizeof(CMF_Edits)`.
    pub StructSize: u32,
    /// The number of patterns in #Only.
    pub OnlyCount: u32,
    /// Keeps only the parts whose name matches one of these, in which `*` and `?` are wild.
    pub Only: *const *const c_char,
    /// Multiplies every position. 0 means 1.
    pub Scale: f64,
    /// A #CMF_Normals.
    pub Normals: u32,
    /// If not 0, #CreaseAngle counts. Otherwise it is 60, or a file's smoothing groups decide.
    pub UseCreaseAngle: u32,
    /// When normals are made, edges sharper than this many degrees stay hard.
    pub CreaseAngle: f32,
    /// If not 0, makes MikkTSpace tangents where there are none. That needs UVs.
    pub Tangents: u32,
    /// If not 0, moves the middle of the model's bounds to the origin.
    pub Center: u32,
    /// The #CMF_Axis that is up in the source.
    pub SourceUp: u32,
    /// The #CMF_Axis that is up in the result.
    pub Up: u32,
    /// If not 0, mirrors the depth axis and reverses the winding, for a left-handed engine.
    pub LeftHanded: u32,
    /// If not 0, puts V = 0 at the top of the image.
    pub FlipV: u32,
    /// Must be 0.
    pub Reserved: u32,
    /// The number of patterns in #Exclude.
    pub ExcludeCount: u32,
    /// The number of paths in #AddClips.
    pub AddClipsCount: u32,
    /// Leaves out the objects whose name matches one of these, even if #Only names them.
    pub Exclude: *const *const c_char,
    /// Files whose clips are added to a scene's own. Their nodes are matched by name.
    pub AddClips: *const *const c_char,
    /// Gives a scene the pose of the clip with this name, or else with this number, such as "0". NULL for none.
    pub Clip: *const c_char,
    /// The seconds into that clip. Past its end, the last pose holds.
    pub Time: f64,
}

/// The number of the enumerator that means `value`, given the meanings in the enumerators' order.
pub(crate) fn number_of<T: PartialEq>(value: T, meanings: &[T]) -> u32 {
    meanings.iter().position(|known| *known == value).unwrap_or(0) as u32
}

/// A limit for which 0 means the default.
pub(crate) fn limit(given: u64, default: u64) -> u64 {
    if given == 0 { default } else { given }
}

/// The edits that a pointer asks for, under the contract of [`crate::arguments`].
pub(crate) unsafe fn edits(edits: *const CMF_Edits) -> Result<Edits> {
    // SAFETY: the same contract.
    let edits = unsafe { growable(edits, "Edits") }?;
    // SAFETY: the same contract.
    let patterns = |first: *const *const c_char, count: u32, name| unsafe {
        each(array(first, count as usize, name)?, |&pattern| string(pattern, &format!("a pattern in {name}")))
    };
    choice(edits.Reserved, &[()], "Reserved")?;
    Ok(Edits {
        only: patterns(edits.Only, edits.OnlyCount, "Only")?,
        exclude: patterns(edits.Exclude, edits.ExcludeCount, "Exclude")?,
        // SAFETY: the same contract.
        add_clips: unsafe { paths(edits.AddClips, edits.AddClipsCount, "AddClips") }?,
        // SAFETY: the same contract.
        clip: (!edits.Clip.is_null()).then(|| unsafe { string(edits.Clip, "Clip") }).transpose()?,
        time: edits.Time,
        normals: choice(edits.Normals, &[Normals::Complete, Normals::AsStored, Normals::Recompute], "Normals")?,
        crease_angle: (edits.UseCreaseAngle != 0).then_some(edits.CreaseAngle),
        tangents: edits.Tangents != 0,
        center: edits.Center != 0,
        scale: if edits.Scale == 0.0 { 1.0 } else { edits.Scale },
        source_up: choice(edits.SourceUp, &AXES, "SourceUp")?,
        up: choice(edits.Up, &AXES, "Up")?,
        left_handed: edits.LeftHanded != 0,
        flip_v: edits.FlipV != 0,
        ..Edits::default()
    })
}
