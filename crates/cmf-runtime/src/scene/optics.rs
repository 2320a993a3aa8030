//! Cameras and lights, in glTF's units.

/// A camera at a node.
#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    /// Its name, which may be empty.
    pub name: String,
    /// Its node.
    pub node: usize,
    /// How it sees.
    pub projection: Projection,
    /// The distance to the near plane.
    pub near: f32,
    /// The distance to the far plane, or 0 for none.
    pub far: f32,
    /// Where it looks, in its node's space. That is -Z unless the axes were changed.
    pub forward: [f32; 3],
    /// The top of its picture, in its node's space. That is +Y unless the axes were changed.
    pub up: [f32; 3],
}

impl Default for Camera {
    fn default() -> Self {
        let projection = Projection::Perspective { vertical_angle: 1.0, aspect: 0.0 };
        Self { name: String::new(), node: 0, projection, near: 0.1, far: 0.0, forward: FORWARD, up: [0.0, 1.0, 0.0] }
    }
}

const FORWARD: [f32; 3] = [0.0, 0.0, -1.0];

/// How a camera sees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Projection {
    /// From a point.
    Perspective {
        /// From the bottom of the picture to its top, in radians.
        vertical_angle: f32,
        /// Width over height, or 0 for the window's.
        aspect: f32,
    },
    /// Along parallel lines.
    Orthographic {
        /// From the middle of the picture to its side.
        half_width: f32,
        /// From the middle of the picture to its top.
        half_height: f32,
    },
}

/// A light at a node.
#[derive(Debug, Clone, PartialEq)]
pub struct Light {
    /// Its name, which may be empty.
    pub name: String,
    /// Its node.
    pub node: usize,
    /// Its shape.
    pub kind: LightKind,
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// In candela, or for a sun in lux.
    pub intensity: f32,
    /// The distance past which it may be ignored, or 0 for none.
    pub range: f32,
    /// From a spot's axis to where it begins to fade, in radians.
    pub inner_angle: f32,
    /// From a spot's axis to its edge, in radians.
    pub outer_angle: f32,
    /// Where it shines, in its node's space. That is -Z unless the axes were changed.
    pub forward: [f32; 3],
}

impl Default for Light {
    fn default() -> Self {
        Self {
            name: String::new(),
            node: 0,
            kind: LightKind::Point,
            color: [1.0; 3],
            intensity: 1.0,
            range: 0.0,
            inner_angle: 0.0,
            outer_angle: std::f32::consts::FRAC_PI_4,
            forward: FORWARD,
        }
    }
}

/// The shape of a light. The numbers are those in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LightKind {
    /// It shines all round.
    Point = 0,
    /// It shines in a cone.
    Spot = 1,
    /// It shines from infinitely far.
    Sun = 2,
}

impl LightKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: &[Self] = &[Self::Point, Self::Spot, Self::Sun];
}
