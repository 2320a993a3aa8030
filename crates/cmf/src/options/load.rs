//! Options for reading a model and changing it.

use std::path::PathBuf;

use cmf_runtime::{Axis, Conventions, message};

use super::setting::{CLIP, CREASE_ANGLE, SCALE, TIME};
use super::{Attributes, Format};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::side_files::Resolver;

/// How to read a model.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// The format of an input that has no magic. By default its extension tells.
    pub format: Option<Format>,
    /// A folder in which side files may lie, besides the model's own.
    pub asset_root: Option<PathBuf>,
    /// Supplies side files in place of the file system. Without it or an asset root, a model in
    /// memory opens nothing.
    pub resolver: Option<Resolver>,
    /// Changes to make to the model.
    pub edits: Edits,
    /// Bounds on what the input may ask for.
    pub limits: Limits,
    /// The most threads to use, or 0 for one a core. It never changes the result.
    pub threads: usize,
}

/// Changes to a model. The default only makes the normals that are missing.
#[derive(Debug, Clone, PartialEq)]
pub struct Edits {
    /// Keeps only the parts whose name matches one of these patterns, in which `*` and `?` are
    /// wild. In a name such as `object/group`, either half may match. Empty keeps all that
    /// are visible, and a hidden object is kept if it matches.
    pub only: Vec<String>,
    /// Leaves out the objects whose name matches one of these patterns, even if `only` names them.
    pub exclude: Vec<String>,
    /// Files whose clips are added to the model's own. Their nodes are matched by name.
    pub add_clips: Vec<PathBuf>,
    /// Gives the model the pose of the clip with this name, or else with this number, counted from 0.
    pub clip: Option<String>,
    /// The seconds into that clip. Past its end, the last pose holds.
    pub time: f64,
    /// Which normals the mesh gets.
    pub normals: Normals,
    /// When normals are made, edges sharper than this many degrees stay hard. By default the
    /// file's smoothing groups decide, or else 60.
    pub crease_angle: Option<f32>,
    /// Makes MikkTSpace tangents if the source has none. That needs UVs.
    pub tangents: bool,
    /// Moves the middle of the model's bounds to the origin, before rounding to 32-bit floats.
    pub center: bool,
    /// Multiplies every position. Default 1.
    pub scale: f64,
    /// Which way is up in a format that does not say.
    pub source_up: Axis,
    /// Which way is up in the result.
    pub up: Axis,
    /// Mirrors the depth axis (Z, or Y when Z is up) and reverses the winding, for a left-handed
    /// engine in which front faces are clockwise.
    pub left_handed: bool,
    /// Puts V = 0 at the top of the image.
    pub flip_v: bool,
    /// For an editor: `left_handed` and `flip_v` describe the source, and are undone with all that a
    /// version 2 file records. Otherwise the result keeps what such a file records.
    pub restore: bool,
    /// Leaves the UVs as the file has them. Otherwise the UV set and transform of each material's base
    /// colour are baked into the first UVs.
    pub keep_uvs: bool,
}

impl Default for Edits {
    fn default() -> Self {
        Self {
            only: Vec::new(),
            exclude: Vec::new(),
            add_clips: Vec::new(),
            clip: None,
            time: 0.0,
            normals: Normals::default(),
            crease_angle: None,
            tangents: false,
            center: false,
            scale: 1.0,
            source_up: Axis::Y,
            up: Axis::Y,
            left_handed: false,
            flip_v: false,
            restore: false,
            keep_uvs: false,
        }
    }
}

impl Edits {
    /// Whether a mesh that has its normals comes out as it went in.
    pub(crate) fn change_nothing(&self) -> bool {
        self.normals != Normals::Recompute
            && Self { normals: Normals::Complete, crease_angle: None, ..self.clone() } == Self::default()
    }

    /// The conventions before and after the edits, of a mesh that is known to have those `recorded`.
    pub(crate) fn conventions(&self, recorded: Conventions) -> [Conventions; 2] {
        let z_if = |holds| if holds { Axis::Z } else { Axis::Y };
        let up = z_if(recorded.up == Axis::Z || self.source_up == Axis::Z);
        let both = Conventions {
            up,
            left_handed: recorded.left_handed || self.left_handed,
            flip_v: recorded.flip_v || self.flip_v,
        };
        if self.restore {
            return [both, Conventions { up: self.up, ..Conventions::default() }];
        }
        let stays_up = recorded.up == Axis::Z && self.source_up == Axis::Y;
        [Conventions { up, ..recorded }, Conventions { up: z_if(self.up == Axis::Z || stays_up), ..both }]
    }

    /// The same edits, without the axes if a file has `recorded` them already.
    pub(crate) fn beyond(self, recorded: Conventions) -> Self {
        match self.conventions(recorded) == [recorded; 2] {
            true => Self { source_up: Axis::Y, up: Axis::Y, left_handed: false, flip_v: false, restore: false, ..self },
            false => self,
        }
    }

    /// The same edits for an output that gets only these `attributes`: normals are made only if it has them.
    pub fn for_output(&self, attributes: Attributes) -> Self {
        Self { normals: if attributes.normals { self.normals } else { Normals::AsStored }, ..self.clone() }
    }

    /// Fails if a value is out of range.
    pub fn validate(&self) -> Result<()> {
        if !self.scale.is_normal() {
            return Err(Error::options(message![SCALE, format!(" must be a number other than 0, not {}", self.scale)]));
        }
        if !(0.0..f64::INFINITY).contains(&self.time) || (self.clip.is_none() && self.time != 0.0) {
            return Err(Error::options(message![TIME, " needs ", CLIP, ", and a number of seconds from 0 up"]));
        }
        match self.crease_angle.filter(|angle| !(0.0..=180.0).contains(angle)) {
            Some(angle) => {
                Err(Error::options(message![CREASE_ANGLE, format!(" must be from 0 to 180 degrees, not {angle}")]))
            }
            None => Ok(()),
        }
    }
}

/// Which normals a mesh gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Normals {
    /// The file's, with those that are missing made.
    #[default]
    Complete,
    /// The same, but a file with none at all gives a mesh with none.
    AsStored,
    /// New ones everywhere.
    Recompute,
}
