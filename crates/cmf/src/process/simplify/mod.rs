//! Levels of detail that use the full model's vertices. Each is made, compared with the full model,
//! and made again with more care if its colours have moved.

mod detail;
mod distance;
mod halve;
mod paint;
mod surface;

pub(crate) use self::detail::Detail;
use self::halve::{Care, Simplifier};
pub(crate) use self::paint::Paints;
use self::paint::Reference;
use crate::base::error::Result;

/// How often a level is made, each time with more care, before it stays as large as the last.
const ATTEMPTS: usize = 6;

/// `count` levels, each with about half the triangles of the one before, or as many more as it takes
/// to look like `full`. Each vertex has a stored position.
pub(crate) fn levels(full: &Detail, count: u8, positions: &[[f32; 3]], paints: Paints) -> Result<Vec<Detail>> {
    let mut simplifier = Simplifier::new(positions, paints)?;
    let reference = Reference::new(full, positions, paints)?;
    let mut coarser = |finer: &Detail, number| -> Result<Option<Detail>> {
        let mut care = Care::LEAST;
        for _ in 0..ATTEMPTS {
            let (level, more_care) = simplifier.halve(finer, care)?;
            if level.indices.len() == finer.indices.len() {
                break;
            }
            let faults =
                reference.as_ref().map_or(Ok(Vec::new()), |reference| reference.faults(level.triangles(), number))?;
            if faults.is_empty() {
                let error = distance::bound(level.triangles(), positions, &simplifier.places, finer.error)?;
                return Ok(Some(Detail { error, ..level }));
            }
            simplifier.pin(&faults, finer, &level)?;
            care = more_care;
        }
        Ok(None)
    };
    let (mut levels, mut can_shrink) = (Vec::new(), true);
    for number in 0..count.into() {
        let finer = levels.last().unwrap_or(full);
        let level = if can_shrink { coarser(finer, number)? } else { None };
        can_shrink = level.is_some();
        levels.push(level.map_or_else(|| finer.copied(), Ok)?);
    }
    Ok(levels)
}
