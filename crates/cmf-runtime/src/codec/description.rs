//! The description in few bits, since a small model is only a kilobyte or two.

use super::entropy::{Reader, Writer, unzigzag, zigzag};
use super::floats::{self, Floats};
use super::prediction::Cell;
use super::revision::{REVISIONS, Revision};
use super::{Budget, Effort, damaged, ensure};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::gpu::{Bounds, Description, GpuPart, Grid, Level, VertexLayout};
use crate::material::{Material, Textures};

/// A material's name and its six images.
const TEXTS_IN_MATERIAL: usize = 7;

/// What the lists of a description count for in a [`Budget`].
fn weight(parts: usize, materials: usize, levels: usize) -> u64 {
    (16 * (parts as u64 + materials as u64)).saturating_add((levels as u64).saturating_mul(parts as u64 + 16))
}

/// A small whole number, the reciprocal of one, a 32-bit float or a 64-bit float.
fn write_real(bits: &mut Writer, value: f64) {
    let (whole, divisor) = (value as u16, (1.0 / value + 0.5) as u32);
    let kinds = [f64::from(whole), 1.0 / f64::from(divisor), f64::from(value as f32)];
    let kind = kinds.iter().position(|same| !value.is_nan() && same.to_bits() == value.to_bits()).unwrap_or(3);
    bits.bits(kind as u32, 2);
    match kind {
        0 => bits.golomb(whole.into(), 0),
        1 => bits.golomb(divisor, 4),
        2 => bits.bits((value as f32).to_bits(), 32),
        _ => [0, 32].into_iter().for_each(|shift| bits.bits((value.to_bits() >> shift) as u32, 32)),
    }
}

fn read_real(bits: &mut Reader) -> Result<f64> {
    Ok(match bits.bits(2) {
        0 => bits.golomb(0)?.into(),
        1 => 1.0 / f64::from(bits.golomb(4)?),
        2 => f32::from_bits(bits.bits(32)).into(),
        _ => f64::from_bits(u64::from(bits.bits(32)) | u64::from(bits.bits(32)) << 32),
    })
}

/// The corner that a box's corner is measured from: its own least, or the least of the box before.
fn earlier_corner(cells: &[Cell], corner: usize) -> Cell {
    corner.checked_sub(2 - corner % 2).map_or([0; 4], |earlier| cells[earlier])
}

fn union(parts: impl Iterator<Item = Bounds>) -> Bounds {
    parts.fold(Bounds::EMPTY, Bounds::union)
}

/// Writes all but the number of vertices. Returns what it counts for in a [`Budget`].
pub(super) fn write(bits: &mut Writer, model: &Description, effort: Effort) -> Result<u64> {
    let Description { layout, parts, materials, levels, .. } = model;
    let of_materials =
        materials.iter().flat_map(|material| [&material.name[..]].into_iter().chain(material.textures.paths()));
    let texts = parts.iter().map(|part| &part.name[..]).chain(of_materials);
    let text_len = texts.clone().map(str::len).sum::<usize>();
    let weight = weight(parts.len(), materials.len(), levels.len()) + text_len as u64;
    if weight > u32::MAX.into() {
        return Err(Error::limit("there are too many parts, or their names are too long, to compress"));
    }
    memory::ensure_room((weight as usize).saturating_mul(32))?;

    write_layout(bits, layout)?;
    [parts.len() - 1, materials.len(), levels.len() - 1].into_iter().for_each(|count| bits.number(count));
    bits.stream(&Vec::from_iter(texts.clone().map(|text| text.len() as u32)), 1, effort);
    bits.stream(String::from_iter(texts).as_bytes(), 1, effort);
    for Material { base_color, metallic, roughness, .. } in materials {
        base_color.iter().chain([metallic, roughness]).for_each(|&value| write_real(bits, value.into()));
    }
    let mut last = 0;
    let used = parts.iter().map(|part| part.material.map_or(0, |material| material as i32 + 1));
    bits.stream(&Vec::from_iter(used.map(|used| zigzag(used - std::mem::replace(&mut last, used)))), 1, effort);
    for level in levels {
        write_real(bits, level.error.into());
        bits.stream(&Vec::from_iter(level.ranges.iter().map(|range| range.len() as u32 / 3)), 1, effort);
    }

    let boxes = || parts.iter().map(|part| part.bounds);
    let own =
        bits.flag(bytemuck::bytes_of(&union(boxes())) != bytemuck::bytes_of(&model.bounds)).then_some(model.bounds);
    let corners = boxes().chain(own).flat_map(|bounds| [bounds.min, bounds.max]);
    let mut cells = Vec::from_iter(corners.map(|[x, y, z]| bytemuck::cast::<_, Cell>([x, y, z, 0.0])));
    floats::write(bits, &mut cells, 3, layout.attributes[0].grid, effort)?;
    let steps = (0..cells.len()).flat_map(|corner| {
        let (cell, earlier) = (cells[corner], earlier_corner(&cells, corner));
        [0, 1, 2].map(|lane| zigzag(cell[lane].wrapping_sub(earlier[lane])))
    });
    bits.stream(&Vec::from_iter(steps), 3, effort);
    Ok(weight)
}

fn write_layout(bits: &mut Writer, layout: &VertexLayout) -> Result<()> {
    let beyond = |what| Error::unsupported(format!("the mesh codec cannot hold such {what}"));
    let holds = |revision: &Revision| layout.attributes.iter().all(|own| revision.attributes.contains(&own.semantic));
    let number = REVISIONS.iter().position(holds).ok_or_else(|| beyond("attributes"))?;
    bits.number(number);
    for &semantic in REVISIONS[number].attributes {
        let attribute = layout.attribute(semantic);
        bits.flag(attribute.is_some());
        let Some(attribute) = attribute else { continue };
        let format = REVISIONS[number].formats.iter().position(|&format| format == attribute.format);
        bits.bits(format.ok_or_else(|| beyond(semantic.plural()))? as u32, 4);
        bits.flag(attribute.grid.is_some());
        for Grid { step, origin: [x, y, z] } in attribute.grid.into_iter() {
            [step, x, y, z].into_iter().for_each(|value| write_real(bits, value));
        }
    }
    Ok(())
}

fn read_layout(bits: &mut Reader) -> Result<VertexLayout> {
    let (number, mut attributes) = (bits.number(usize::MAX)?, Vec::new());
    let unknown = || Error::from_a_later_release(format_args!("revision {number} of the mesh codec"));
    let revision = REVISIONS.get(number).ok_or_else(unknown)?;
    for &semantic in revision.attributes {
        if bits.flag() {
            let number = bits.bits(4);
            let unknown = || Error::from_a_later_release(format_args!("vertex format {number}"));
            let (format, mut grid) = (*revision.formats.get(number as usize).ok_or_else(unknown)?, None);
            if bits.flag() {
                grid = Some(Grid {
                    step: read_real(bits)?,
                    origin: [read_real(bits)?, read_real(bits)?, read_real(bits)?],
                });
            }
            attributes.push((semantic, format, grid));
        }
    }
    ensure(!attributes.is_empty()).map(|()| VertexLayout::new(attributes))
}

fn read_texts(bits: &mut Reader, count: usize, budget: &mut Budget) -> Result<Vec<String>> {
    let lens = bits.stream::<u32>(count, 1)?;
    let total = lens.iter().map(|&len| u64::from(len)).sum();
    budget.spend(total)?;
    let (bytes, mut texts) = (bits.stream::<u8>(total as usize, 1)?, memory::with_capacity(count)?);
    let mut rest = &bytes[..];
    for len in lens {
        let text = rest.split_off(..len as usize).ok_or_else(damaged)?;
        texts.push(String::from_utf8(memory::copied(text)?).map_err(|_| damaged())?);
    }
    Ok(texts)
}

/// The description has no vertices yet, and is not validated.
pub(super) fn read(bits: &mut Reader, budget: &mut Budget) -> Result<Description> {
    const MOST: usize = 1 << 28;
    let layout = read_layout(bits)?;
    let (part_count, material_count, level_count) =
        (bits.number(MOST)? + 1, bits.number(MOST)?, bits.number(MOST)? + 1);
    budget.spend(weight(part_count, material_count, level_count))?;
    let mut texts = read_texts(bits, part_count + TEXTS_IN_MATERIAL * material_count, budget)?;
    let (names, texts) = texts.split_at_mut(part_count);

    let mut materials = memory::with_capacity(material_count)?;
    for texts in texts.as_chunks_mut::<TEXTS_IN_MATERIAL>().0 {
        let ([name, paths @ ..], mut real) = (std::mem::take(texts), || read_real(bits).map(|value| value as f32));
        let (base_color, metallic, roughness) = ([real()?, real()?, real()?, real()?], real()?, real()?);
        materials.push(Material::basic(name, base_color, metallic, roughness, Textures::from_paths(paths)));
    }
    let used = bits.stream::<u32>(part_count, 1)?;
    let (mut levels, mut end) = (memory::with_capacity(level_count)?, 0u32);
    for _ in 0..level_count {
        let mut level = Level { error: read_real(bits)? as f32, ranges: memory::with_capacity(part_count)? };
        for triangles in bits.stream::<u32>(part_count, 1)? {
            let start = end;
            end = triangles.checked_mul(3).and_then(|len| len.checked_add(start)).ok_or_else(damaged)?;
            level.ranges.push(start..end);
        }
        levels.push(level);
    }

    let box_count = part_count + usize::from(bits.flag());
    let grid =
        layout.attributes[0].grid.filter(|grid| grid.step.is_finite() && grid.origin.iter().all(|x| x.is_finite()));
    let floats = Floats::read(bits, 2 * box_count, 3, grid)?;
    let mut cells = memory::with_capacity(2 * box_count)?;
    for &[x, y, z] in bits.stream::<u32>(2 * box_count, 3)?.as_chunks().0 {
        let earlier = earlier_corner(&cells, cells.len());
        cells.push(std::array::from_fn(|lane| earlier[lane].wrapping_add(unzigzag([x, y, z, 0][lane]))));
    }
    floats.restore(&mut cells)?;
    let corner = |[x, y, z, _]: Cell| bytemuck::cast([x, y, z]);
    let boxes = || cells.as_chunks().0.iter().map(|&[min, max]| Bounds { min: corner(min), max: corner(max) });
    let mut last = 0u32;
    let parts = memory::collect(names.iter_mut().zip(used).zip(boxes()).map(|((name, used), bounds)| {
        last = last.wrapping_add_signed(unzigzag(used));
        GpuPart { name: std::mem::take(name), material: (last as usize).checked_sub(1), bounds }
    }))?;
    let bounds = boxes().nth(part_count).unwrap_or_else(|| union(boxes()));
    Ok(Description { layout, vertex_count: 0, parts, materials, levels, bounds, conventions: Default::default() })
}
