//! The names of the formats.

use std::fmt;
use std::path::Path;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The Columbus Model Format, in any [`Layout`].
    Cmf,
    /// BOB: an OBJ's arrays in binary.
    Bob,
    /// BOB's interleaved corners.
    Ibo,
    /// The floats of [`Ibo`](Self::Ibo) as C source. Written only.
    Header,
    /// Wavefront OBJ with its MTL.
    Obj,
    /// Binary glTF.
    Glb,
    /// glTF as JSON. Read only.
    Gltf,
    /// Autodesk FBX. Read only.
    Fbx,
    /// Stanford PLY. Read only.
    Ply,
    /// STL. Read only.
    Stl,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 10] = [
        Self::Cmf,
        Self::Bob,
        Self::Ibo,
        Self::Header,
        Self::Obj,
        Self::Glb,
        Self::Gltf,
        Self::Fbx,
        Self::Ply,
        Self::Stl,
    ];

    /// Its file extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Cmf => "cmf",
            Self::Bob => "bob",
            Self::Ibo => "ibo",
            Self::Header => "h",
            Self::Obj => "obj",
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Fbx => "fbx",
            Self::Ply => "ply",
            Self::Stl => "stl",
        }
    }

    /// The format that a path's extension names, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// Whether the library reads it, given its cargo feature.
    pub fn is_readable(self) -> bool {
        self != Self::Header
    }

    /// Whether the library writes it, given its cargo feature.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Gltf | Self::Fbx | Self::Ply | Self::Stl)
    }

    /// Whether its files say which way is up, so that [`Edits::source_up`](super::Edits::source_up)
    /// cannot apply.
    pub fn declares_axes(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf | Self::Fbx)
    }

    /// Whether it can place a vertex more finely than a 32-bit float does.
    pub(crate) fn is_finer_than_f32(self) -> bool {
        !self.is_our_own()
    }

    /// Whether such files are only ever converted from others, so that one may be replaced lightly.
    pub(crate) fn is_our_own(self) -> bool {
        matches!(self, Self::Cmf | Self::Bob | Self::Ibo)
    }

    /// The extensions of the formats that pass `test`, for a message.
    pub(crate) fn list(test: fn(Self) -> bool) -> String {
        Vec::from_iter(Self::ALL.into_iter().filter(|&format| test(format)).map(|format| format.to_string())).join(", ")
    }
}

/// The extension with its dot.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.extension())
    }
}

/// A layout of CMF.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Three arrays with no indices, 96 bytes a triangle.
    #[default]
    Classic,
    /// Indexed arrays. Columbus Engine loads this one, uncompressed.
    V1,
    /// GPU buffers with parts, materials, levels of detail and a checksum.
    V2,
    /// A whole scene of such buffers, with its nodes, skins and clips. For a GLB, it keeps the scene there.
    V3,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Classic => "classic",
            Self::V1 => "v1",
            Self::V2 => "v2",
            Self::V3 => "v3",
        })
    }
}
