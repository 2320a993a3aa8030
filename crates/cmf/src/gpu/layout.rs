//! The layout of a vertex.

/// What an attribute means. The numbers are those in the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Semantic {
    /// X, Y and Z.
    Position = 0,
    /// X, Y and Z as floats, or two octahedral coordinates as integers.
    Normal = 1,
    /// X, Y, Z and the sign as floats. As integers: two octahedral coordinates, zero and the sign.
    Tangent = 2,
    /// The first UV set.
    Uv = 3,
    /// The second UV set.
    SecondUv = 4,
    /// Linear red, green and blue, and alpha.
    Color = 5,
}

impl Semantic {
    /// Every meaning, in the order that attributes take in a vertex.
    pub const ALL: [Self; 6] = [Self::Position, Self::Normal, Self::Tangent, Self::Uv, Self::SecondUv, Self::Color];

    /// The format that holds this attribute as floats.
    pub fn float_format(self) -> VertexFormat {
        match self {
            Self::Position | Self::Normal => VertexFormat::Float32x3,
            Self::Uv | Self::SecondUv => VertexFormat::Float32x2,
            Self::Tangent | Self::Color => VertexFormat::Float32x4,
        }
    }

    /// Whether this attribute may be stored in `format`.
    pub(crate) fn allows(self, format: VertexFormat) -> bool {
        use VertexFormat::*;
        format == self.float_format()
            || matches!(
                (self, format),
                (Self::Position, Unorm16x4)
                    | (Self::Normal, Snorm8x2 | Snorm16x2)
                    | (Self::Tangent, Snorm8x4 | Snorm16x4)
                    | (Self::Uv | Self::SecondUv, Unorm16x2)
                    | (Self::Color, Unorm8x4)
            )
    }
}

/// How an attribute is stored. The names are WebGPU's, and every graphics API has each of them.
/// The numbers are those in the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VertexFormat {
    /// Two floats.
    Float32x2 = 0,
    /// Three floats.
    Float32x3 = 1,
    /// Four floats.
    Float32x4 = 2,
    /// Two `u16`, which a shader sees as 0 to 1.
    Unorm16x2 = 3,
    /// Four `u16`, which a shader sees as 0 to 1. A position's fourth is zero.
    Unorm16x4 = 4,
    /// Two `i8`, which a shader sees as -1 to 1. Two zero bytes follow.
    Snorm8x2 = 5,
    /// Four `i8`, which a shader sees as -1 to 1.
    Snorm8x4 = 6,
    /// Two `i16`, which a shader sees as -1 to 1.
    Snorm16x2 = 7,
    /// Four `i16`, which a shader sees as -1 to 1.
    Snorm16x4 = 8,
    /// Four `u8`, which a shader sees as 0 to 1.
    Unorm8x4 = 9,
}

impl VertexFormat {
    /// Every format, in the order of their numbers.
    pub(crate) const ALL: [Self; 10] = [
        Self::Float32x2,
        Self::Float32x3,
        Self::Float32x4,
        Self::Unorm16x2,
        Self::Unorm16x4,
        Self::Snorm8x2,
        Self::Snorm8x4,
        Self::Snorm16x2,
        Self::Snorm16x4,
        Self::Unorm8x4,
    ];

    /// The bytes that it takes in a vertex, always a multiple of four.
    pub fn size(self) -> usize {
        match self {
            Self::Unorm16x2 | Self::Snorm8x2 | Self::Snorm8x4 | Self::Snorm16x2 | Self::Unorm8x4 => 4,
            Self::Float32x2 | Self::Unorm16x4 | Self::Snorm16x4 => 8,
            Self::Float32x3 => 12,
            Self::Float32x4 => 16,
        }
    }

    /// The stored integer that a shader sees as 1, or `None` for floats.
    pub fn one(self) -> Option<u16> {
        match self {
            Self::Float32x2 | Self::Float32x3 | Self::Float32x4 => None,
            Self::Unorm16x2 | Self::Unorm16x4 => Some(u16::MAX),
            Self::Snorm16x2 | Self::Snorm16x4 => Some(i16::MAX as u16),
            Self::Snorm8x2 | Self::Snorm8x4 => Some(i8::MAX as u16),
            Self::Unorm8x4 => Some(u8::MAX.into()),
        }
    }
}

/// The evenly spaced values that a quantised attribute can take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// The distance between neighbouring values.
    pub step: f64,
    /// The value at cell 0, for each of the first three components.
    pub origin: [f64; 3],
}

impl Grid {
    /// The value of one component at a cell: the multiplication and the addition are each rounded
    /// to 64 bits, then the sum to 32.
    #[inline]
    pub fn value(&self, component: usize, cell: i64) -> f32 {
        (self.origin.get(component).unwrap_or(&0.0) + self.step * cell as f64) as f32
    }

    /// The cell nearest to a value.
    #[inline]
    pub(crate) fn cell(&self, component: usize, value: f32) -> i64 {
        let cells = (f64::from(value) - self.origin.get(component).unwrap_or(&0.0)) / self.step;
        // `round` would be a library call on the oldest x86-64 processors.
        (cells + 0.5f64.copysign(cells)) as i64
    }
}

/// One attribute of a vertex.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// What it means.
    pub semantic: Semantic,
    /// How it is stored.
    pub format: VertexFormat,
    /// Its offset in the vertex, in bytes.
    pub offset: usize,
    /// The grid that it was quantised to. An integer format always has one, and stores the cell.
    /// A float format with one stores the cell's value.
    pub grid: Option<Grid>,
}

impl VertexAttribute {
    /// What a shader multiplies its input by, in `value = input * scale + bias`.
    pub fn scale(&self) -> f32 {
        self.format.one().zip(self.grid).map_or(1.0, |(one, grid)| (f64::from(one) * grid.step) as f32)
    }

    /// What a shader adds, in `value = input * scale + bias`.
    pub fn bias(&self) -> [f32; 3] {
        self.format.one().and(self.grid).map_or([0.0; 3], |grid| grid.origin.map(|x| x as f32))
    }

    /// Its words within a vertex.
    pub(crate) fn words(&self) -> std::ops::Range<usize> {
        self.offset / 4..(self.offset + self.format.size()) / 4
    }
}

/// The attributes of a vertex. They follow one another with no gaps, in the order of
/// [`Semantic::ALL`], and the first is the position.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct VertexLayout {
    /// The attributes.
    pub attributes: Vec<VertexAttribute>,
    /// The bytes from one vertex to the next.
    pub stride: usize,
}

impl VertexLayout {
    pub(crate) fn new(attributes: impl IntoIterator<Item = (Semantic, VertexFormat, Option<Grid>)>) -> Self {
        let mut layout = Self { attributes: Vec::new(), stride: 0 };
        for (semantic, format, grid) in attributes {
            layout.attributes.push(VertexAttribute { semantic, format, offset: layout.stride, grid });
            layout.stride += format.size();
        }
        layout
    }

    /// The attribute with this meaning, if there is one.
    pub fn attribute(&self, semantic: Semantic) -> Option<&VertexAttribute> {
        self.attributes.iter().find(|attribute| attribute.semantic == semantic)
    }

    /// The layout of the same attributes as plain floats.
    pub fn as_floats(&self) -> Self {
        Self::new(self.attributes.iter().map(|a| (a.semantic, a.semantic.float_format(), None)))
    }
}
