//! Quantised keys: rows of 16-bit cells over one list of times.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

/// A rotation's three cells are `x, y, z` over `1 + w`, times this.
pub(crate) const CELLS_IN_ONE: f32 = 32768.0;
/// The zeros after the last row, so that eight cells can be loaded from anywhere.
pub(crate) const PADDING: usize = 8;

/// One float of a node that is not part of its rotation.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slide {
    pub(crate) node: u32,
    /// Its place among the ten floats of a transform. The node's morph weights count on from there.
    pub(crate) part: u32,
    /// What a cell of 1 adds to it.
    pub(crate) unit: f32,
}

/// Changes to a pose. A row has the X of each turn, then each Y, each Z, and a cell for each slide.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Rows<'a> {
    /// The nodes that turn, in rising order.
    pub(crate) turns: Cow<'a, [u32]>,
    /// In rising order.
    pub(crate) slides: Cow<'a, [Slide]>,
    /// One for each row.
    pub(crate) times: Cow<'a, [f32]>,
    /// With their padding, unless there are none.
    pub(crate) cells: Cow<'a, [i16]>,
    /// How coarsely each column was rounded. Only packing needs it.
    pub(crate) coarseness: Cow<'a, [u8]>,
    /// How much finer than that each row was.
    pub(crate) fineness: Cow<'a, [u8]>,
}

impl Rows<'_> {
    /// The cells in a row.
    pub(crate) fn width(&self) -> usize {
        3 * self.turns.len() + self.slides.len()
    }

    /// The length that `cells` has with so many rows.
    pub(crate) fn cell_count(&self, rows: usize) -> usize {
        if rows == 0 { 0 } else { rows.saturating_mul(self.width()).saturating_add(PADDING) }
    }

    pub(crate) fn borrowed(&self) -> Rows<'_> {
        Rows {
            turns: Cow::Borrowed(&self.turns),
            slides: Cow::Borrowed(&self.slides),
            times: Cow::Borrowed(&self.times),
            cells: Cow::Borrowed(&self.cells),
            coarseness: Cow::Borrowed(&self.coarseness),
            fineness: Cow::Borrowed(&self.fineness),
        }
    }
}

/// The quantised keys that a clip's tracks came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Quantized {
    /// One row, which changes the pose at rest.
    pub(crate) held: Rows<'static>,
    /// Changes to the result of that.
    pub(crate) moving: Rows<'static>,
    /// The places among the clip's tracks of those that were left exact.
    pub(crate) exact: Vec<usize>,
    pub(crate) error: f32,
}

impl Quantized {
    /// The farthest that a vertex strays from where the source had it, in the scene's units.
    pub fn error(&self) -> f32 {
        self.error
    }
}
