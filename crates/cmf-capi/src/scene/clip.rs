//! Clips: what an open scene says of them, and the keys of those that are written.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::scene::{ClipData, Interpolation, Motion, Track};
use cmf_runtime::ClipInfo;
use cmf_runtime::base::memory::copied;

use crate::arguments::{array, choice, growables, string};
use crate::call::Result;
use crate::description::CMF_Bounds;
use crate::lender::terminated;

/// A named movement.
#[repr(C)]
pub struct CMF_Clip {
    /// Its name. It may be empty, and need not be unique.
    pub Name: *const c_char,
    /// In seconds.
    pub Duration: f32,
    /// The farthest that a vertex strays from where the source had it, in model units. Exact keys have 0.
    pub Error: f32,
    /// A box that holds all that is drawn, at any time of the clip.
    pub Bounds: CMF_Bounds,
    /// The bytes that its keys take in the file.
    pub Bytes: usize,
}

/// What a track changes.
#[repr(C)]
pub enum CMF_Motion {
    /// Three floats.
    CMF_MOTION_TRANSLATION = 0,
    /// A quaternion.
    CMF_MOTION_ROTATION = 1,
    /// Three floats.
    CMF_MOTION_SCALE = 2,
    /// A float for each of the mesh's morph targets.
    CMF_MOTION_WEIGHTS = 3,
}

/// How a track goes from one key to the next, as in glTF.
#[repr(C)]
pub enum CMF_Interpolation {
    /// Evenly, and for a rotation along the shorter arc.
    CMF_KEYS_LINEAR = 0,
    /// It holds a key's value until the next.
    CMF_KEYS_STEP = 1,
    /// Along a Hermite spline. A key is three values: the slope into it, its own, and the slope out of it.
    CMF_KEYS_CUBIC = 2,
}

/// The keys of one motion of one node, for writing. Before the first and after the last, their values hold.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Track {
    /// `sizeof(CMF_Track)`.
    pub StructSize: u32,
    /// The node.
    pub Node: u32,
    /// A #CMF_Motion.
    pub Motion: u32,
    /// A #CMF_Interpolation.
    pub Interpolation: u32,
    /// The number of times, at least 1.
    pub KeyCount: u32,
    /// The number of floats in #Values.
    pub FloatCount: u32,
    /// In seconds from 0. They never fall.
    pub Times: *const f32,
    /// The floats of each key in turn.
    pub Values: *const f32,
}

/// A clip for writing. What it has no track for stays at rest.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_ClipData {
    /// `sizeof(CMF_ClipData)`.
    pub StructSize: u32,
    /// The number of tracks.
    pub TrackCount: u32,
    /// Its name. NULL stands for "".
    pub Name: *const c_char,
    /// At most one for each node and motion.
    pub Tracks: *const CMF_Track,
    /// In seconds. No key may be later. 0 means the time of the last.
    pub Duration: f64,
}

impl CMF_Clip {
    /// It points to the name in an open scene.
    pub(super) fn new(ClipInfo { name, duration, error, bounds, bytes, .. }: ClipInfo) -> Self {
        Self { Name: terminated(name), Duration: duration, Error: error, Bounds: bounds.into(), Bytes: bytes }
    }
}

impl CMF_Track {
    /// A copy, under the contract of [`crate::arguments`].
    unsafe fn read(self) -> Result<Track> {
        use Interpolation::*;
        // SAFETY: the same contract.
        let (times, values) = unsafe {
            (
                array(self.Times, self.KeyCount as usize, "Times")?,
                array(self.Values, self.FloatCount as usize, "Values")?,
            )
        };
        Ok(Track {
            node: self.Node as usize,
            motion: choice(self.Motion, &Motion::ALL, "Motion")?,
            interpolation: choice(self.Interpolation, &[Linear, Step, Cubic], "Interpolation")?,
            times: copied(times)?,
            values: copied(values)?,
        })
    }
}

impl CMF_ClipData {
    /// A copy, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read(self) -> Result<ClipData> {
        // SAFETY: the same contract.
        let (name, tracks) = unsafe {
            (string(self.Name, "Name")?, growables(self.Tracks, self.TrackCount, "Tracks", |_, track| track.read())?)
        };
        let last = tracks.iter().flat_map(|track| track.times.last()).copied().fold(0.0, f32::max);
        let duration = if self.Duration == 0.0 { last } else { self.Duration as f32 };
        Ok(ClipData { name, duration, tracks, ..ClipData::default() })
    }
}
