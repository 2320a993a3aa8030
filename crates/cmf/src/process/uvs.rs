//! Baking materials' UV sets and transforms into the UVs, so that a simple shader needs neither.

use cmf_runtime::{ImageSlot, ImageUse, Material};
use glam::{DAffine2, Vec2};

use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::{Attribute, Mesh};

/// Where one of a material's UV sets comes from.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    set: usize,
    transform: DAffine2,
}

const UNCHANGED: [Origin; 2] =
    [Origin { set: 0, transform: DAffine2::IDENTITY }, Origin { set: 1, transform: DAffine2::IDENTITY }];

/// The base colour's set becomes the first, and each set takes the transform of the first image that
/// uses it. The other images keep what is left of theirs.
pub(crate) fn bake(mesh: &mut Mesh) -> Result<()> {
    let old = [mesh.uvs.clone(), mesh.second_uvs.clone()];
    let has = old.each_ref().map(Option::is_some);
    let origins = memory::collect(mesh.materials.iter_mut().map(|material| rebase(material, has)))?;
    for (set, uvs) in [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().enumerate() {
        let origin = |material: Option<usize>| material.map_or(UNCHANGED[set], |material| origins[material][set]);
        let Some(uvs) = uvs.as_mut().filter(|_| mesh.parts.iter().any(|part| origin(part.material) != UNCHANGED[set]))
        else {
            continue;
        };
        let mut values = memory::zeroed::<[f32; 2]>(uvs.corner_count())?;
        for part in &mesh.parts {
            let Origin { set, transform } = origin(part.material);
            let source = old[set].as_ref().expect("only sets that are there are used");
            for range in &part.ranges {
                parallel::update(&mut values[3 * range.start..3 * range.end], |offset, uv| {
                    *uv = transform
                        .transform_point2(Vec2::from(source.at(3 * range.start + offset)).into())
                        .as_vec2()
                        .into();
                });
            }
        }
        *uvs = indexed(values, uvs)?;
        uvs.zero_if_not_finite()?;
    }
    Ok(())
}

/// Whether baking changes neither the material nor the UVs of any mesh that has it.
pub(super) fn is_plain(material: &Material) -> bool {
    material
        .slots()
        .all(|slot| (material.images[slot].uv_set, material.images[slot].transform) == (0, ImageUse::IDENTITY))
}

/// Changes a material to suit its baked UVs, and says how to make those.
fn rebase(material: &mut Material, has: [bool; 2]) -> [Origin; 2] {
    let (mut origins, slots) = (UNCHANGED, Vec::from_iter(material.slots()));
    for &slot in &slots {
        let set = &mut material.images[slot].uv_set;
        *set = u32::from(*set == 1 && has[1]);
    }
    if has[0] && material.has_image(ImageSlot::BaseColor) && material.images[ImageSlot::BaseColor].uv_set == 1 {
        origins.reverse();
        slots.iter().for_each(|&slot| material.images[slot].uv_set ^= 1);
    }
    let widened = |transform: [f32; 6]| DAffine2::from_cols_array(&transform.map(f64::from));
    for (set, origin) in origins.iter_mut().enumerate().filter(|&(set, _)| has[set]) {
        let users = Vec::from_iter(slots.iter().copied().filter(|&slot| material.images[slot].uv_set as usize == set));
        let Some(baked) = users.first().map(|&first| material.images[first].transform) else { continue };
        let rest = |own: [f32; 6]| match own == baked {
            true => ImageUse::IDENTITY,
            false => (widened(own) * widened(baked).inverse()).to_cols_array().map(|x| x as f32 + 0.0),
        };
        // A transform that flattens the UVs would leave the other images nothing to go by.
        if baked != ImageUse::IDENTITY
            && users.iter().flat_map(|&slot| rest(material.images[slot].transform)).all(f32::is_finite)
        {
            origin.transform = widened(baked);
            users.iter().for_each(|&slot| material.images[slot].transform = rest(material.images[slot].transform));
        }
    }
    origins
}

/// The corners' values, with the indices of `old` unless corners that shared a value now differ.
fn indexed(corners: Vec<[f32; 2]>, old: &Attribute<[f32; 2]>) -> Result<Attribute<[f32; 2]>> {
    let Some(indices) = old.shared_indices() else { return Ok(Attribute::per_corner(corners)) };
    let mut values = memory::copied(old.values())?;
    indices.iter().zip(&corners).for_each(|(&index, &uv)| values[index as usize] = uv);
    if indices.iter().zip(&corners).all(|(&index, &uv)| values[index as usize] == uv) {
        return Ok(Attribute::from_valid(values, Some(indices)));
    }
    let mut indices = distinct::first_with_key(corners.len(), |corner| corners[corner].map(f32::to_bits))?;
    let values = memory::collect(distinct::number(&mut indices)?.into_iter().map(|first| corners[first as usize]))?;
    Ok(Attribute::from_valid(values, Some(indices.into())))
}
