//! Which way is up.

/// An axis that can point up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Axis {
    /// +Y, as in glTF, OpenGL and Unity.
    #[default]
    Y,
    /// +Z, as in Blender, Unreal and most CAD.
    Z,
}

/// How a model's axes and UVs run. The default is right-handed, with +Y up and V up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Conventions {
    /// The axis that points up.
    pub up: Axis,
    /// Whether the depth axis (Z, or Y when Z is up) is mirrored, and the winding reversed.
    pub left_handed: bool,
    /// Whether V = 0 is the top of an image.
    pub flip_v: bool,
}
