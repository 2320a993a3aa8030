//! How finely vertex colours must be kept. They are stored as linear light, in which bytes are too
//! coarse for dark shades.

use crate::base::error::Result;
use crate::base::parallel;
use crate::gpu::Grid;
use crate::mesh::color::{LINEAR_OF_SRGB_BYTE, srgb_from_linear};
use crate::mesh::{Attribute, Part};

pub(super) const BYTES: Grid = Grid { step: 1.0 / 255.0, origin: [0.0; 3] };

/// The coarsest grid that tells all sRGB bytes apart.
pub(super) const FINE: Grid = Grid { step: 1.0 / 4080.0, origin: [0.0; 3] };

pub(super) enum Depth {
    Bytes,
    Fine,
    Unchanged,
}

pub(super) fn depth(colors: &Attribute<[f32; 4]>, parts: &[Part]) -> Result<Depth> {
    let values = colors.values();
    let all = |test: &(dyn Fn(&[[f32; 4]]) -> bool + Sync)| {
        parallel::reduce(values.chunks(parallel::BLOCK), true, test, bool::min)
    };
    if !all(&|colors| colors.as_flattened().iter().all(|&part| (0..=255).contains(&BYTES.cell(0, part)))) {
        return Ok(Depth::Unchanged);
    }
    // What was painted in bytes comes back as it was, whatever other parts have.
    let kinds = parallel::tabulate(values.len(), |at| {
        let [red, green, blue, _] = values[at];
        [[red, green, blue].into_iter().all(is_srgb_byte), [red, green, blue].into_iter().all(is_linear_byte)]
    })?;
    let is_wholly = |part: &Part, kind: usize| {
        part.ranges
            .iter()
            .flat_map(|range| 3 * range.start..3 * range.end)
            .all(|corner| kinds[colors.index(corner)][kind])
    };
    let is_painted = |part| is_wholly(part, 0) && !is_wholly(part, 1);
    if !kinds.iter().all(|kind| kind[1]) && (kinds.iter().all(|kind| kind[0]) || parts.iter().any(is_painted)) {
        return Ok(Depth::Unchanged);
    }
    let is_smooth = all(&|colors| !colors.iter().any(|color| color[..3].iter().any(|&part| would_band(part))));
    Ok(if is_smooth { Depth::Bytes } else { Depth::Fine })
}

fn is_linear_byte(value: f32) -> bool {
    (value - BYTES.value(0, BYTES.cell(0, value))).abs() < 1e-6
}

/// Within what is lost when an sRGB byte is written with a few decimals, or as 16 linear bits.
fn is_srgb_byte(value: f32) -> bool {
    let table = &*LINEAR_OF_SRGB_BYTE;
    let above = table[..255].partition_point(|&other| other < value).max(1);
    let (low, high) = (table[above - 1], table[above]);
    (value - low).abs().min((value - high).abs()) < 0.15 * (high - low)
}

/// Whether the nearest byte is more than two sRGB shades away. None is, above the darkest few.
fn would_band(value: f32) -> bool {
    let shade = |value| 255.0 * srgb_from_linear(value);
    value < 0.03 && (shade(value) - shade(BYTES.value(0, BYTES.cell(0, value)))).abs() > 2.0
}
