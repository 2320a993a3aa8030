//! The layout of a vertex.

use super::{Semantic, VertexFormat};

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
    #[doc(hidden)]
    pub fn cell(&self, component: usize, value: f32) -> i64 {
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
    #[inline]
    #[doc(hidden)]
    pub fn words(&self) -> std::ops::Range<usize> {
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
    /// The layout of these attributes, which must be in the order of [`Semantic::ALL`].
    pub fn new(attributes: impl IntoIterator<Item = (Semantic, VertexFormat, Option<Grid>)>) -> Self {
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
