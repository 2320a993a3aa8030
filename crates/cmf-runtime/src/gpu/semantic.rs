//! The table of what a vertex can hold.

use super::VertexFormat::{self, *};

/// How an attribute's values behave when they are moved, rounded and stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Point,
    /// A unit vector, which is quantised to two octahedral coordinates. A fourth value is a sign.
    Direction,
    Uv,
    Color,
    /// Values that no step changes.
    Plain,
}

struct Row {
    kind: Kind,
    name: &'static str,
    plural: &'static str,
    /// Every format that it may be stored in. The first holds it unquantised.
    formats: &'static [VertexFormat],
}

macro_rules! semantics {
    ($($(#[$doc:meta])* $variant:ident = $number:literal: $kind:ident, $name:literal, $plural:literal, $formats:expr;)*) => {
        /// What an attribute means. The numbers are those in the file.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Semantic {
            $($(#[$doc])* $variant = $number,)*
        }

        impl Semantic {
            /// Every meaning, in the order that attributes take in a vertex.
            pub const ALL: [Self; [$($number),*].len()] = [$(Self::$variant),*];

            #[inline]
            fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant => &Row { kind: Kind::$kind, name: $name, plural: $plural, formats: &$formats },)*
                }
            }
        }
    };
}

// Stored files hold these numbers, so a row keeps its own for ever.
semantics! {
    /// X, Y and Z.
    Position = 0: Point, "position", "positions", [Float32x3, Unorm16x4];
    /// X, Y and Z as floats, or two octahedral coordinates as integers.
    Normal = 1: Direction, "normal", "normals", [Float32x3, Snorm8x2, Snorm16x2];
    /// X, Y, Z and the sign as floats. As integers: two octahedral coordinates, zero and the sign.
    Tangent = 2: Direction, "tangent", "tangents", [Float32x4, Snorm8x4, Snorm16x4];
    /// The first UV set.
    Uv = 3: Uv, "uv", "UVs", [Float32x2, Unorm16x2];
    /// The second UV set.
    SecondUv = 4: Uv, "second_uv", "second UVs", [Float32x2, Unorm16x2];
    /// Linear red, green and blue, and alpha.
    Color = 5: Color, "color", "colours", [Float32x4, Unorm8x4];
    /// In a scene, the places among a skin's joints of the four that weigh most, heaviest first.
    Joints = 6: Plain, "joints", "joints", [Float32x4, Uint8x4, Uint16x4];
    /// Their weights. All of a vertex's sum to one.
    Weights = 7: Plain, "weights", "weights", [Float32x4, Unorm8x4, Unorm16x4];
    /// The next four joints.
    MoreJoints = 8: Plain, "more_joints", "more joints", [Float32x4, Uint8x4, Uint16x4];
    /// Their weights.
    MoreWeights = 9: Plain, "more_weights", "more weights", [Float32x4, Unorm8x4, Unorm16x4];
}

impl Semantic {
    /// The meaning that has this number in a file, if this release knows it.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|&semantic| semantic as u32 == number)
    }

    /// Its name for programs, such as `second_uv`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What people call an array of it.
    pub fn plural(self) -> &'static str {
        self.row().plural
    }

    /// The format that holds this attribute as floats.
    pub fn float_format(self) -> VertexFormat {
        self.row().formats[0]
    }

    /// The formats that hold it quantised, from the smallest.
    #[doc(hidden)]
    pub fn quantized_formats(self) -> &'static [VertexFormat] {
        &self.row().formats[1..]
    }

    #[doc(hidden)]
    #[inline]
    pub fn kind(self) -> Kind {
        self.row().kind
    }

    /// Whether it binds a vertex to a skin, as only a scene can.
    #[doc(hidden)]
    pub fn is_for_skins(self) -> bool {
        self >= Self::Joints
    }

    /// Whether this attribute may be stored in `format`.
    pub(crate) fn allows(self, format: VertexFormat) -> bool {
        self.row().formats.contains(&format)
    }
}
