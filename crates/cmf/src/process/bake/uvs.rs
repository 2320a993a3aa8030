//! Bringing a shape's UVs to where its images have them.

use glam::{DAffine2, Vec2};

use crate::base::error::Result;
use crate::base::parallel;
use crate::mesh::Table;
use crate::model::{Morph, Shape};

/// Applies the shape's UV transforms, to its morph targets too.
pub(super) fn place(shape: &mut Shape) -> Result<()> {
    let transforms = std::mem::take(&mut shape.uv_transforms);
    for (row, transform) in [Table::uvs(), Table::second_uvs()].into_iter().zip(transforms) {
        let Some(uvs) = (row.of_mut)(&mut shape.mesh).as_mut().filter(|_| transform != DAffine2::IDENTITY) else {
            continue;
        };
        uvs.change(|uv| transform.transform_point2(Vec2::from(uv).into()).as_vec2().into())?;
        uvs.zero_if_not_finite()?;
        for morph in &mut shape.morphs {
            let Morph::Attributes(all) = morph else { continue };
            let Some((_, offsets)) = all.iter_mut().find(|(semantic, _)| *semantic == row.semantic) else { continue };
            parallel::update(offsets.as_chunks_mut().0, |_, offset| {
                *offset = transform.transform_vector2(Vec2::from(*offset).into()).as_vec2().into();
            });
        }
    }
    Ok(())
}
