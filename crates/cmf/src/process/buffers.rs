//! From a mesh to a GPU's buffers: quantise, weld, simplify, order, interleave.

use cmf_runtime::message;

use super::quantize::grids::Grids;
use super::quantize::{self, Encoded, Report};
use super::simplify::{self, Detail, Paints};
use super::{order, weld};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::{Description, GpuMesh, GpuPart, Level, VertexLayout};
use crate::mesh::{Bounds, Mesh, Part, Welded};
use crate::options::setting::LODS;

/// Which of the steps to take. The default is a plain weld.
#[derive(Default, Clone, Copy)]
pub(crate) struct Steps<'a> {
    pub(crate) quantize: Option<&'a Grids>,
    pub(crate) lods: u8,
    /// Orders triangles for the vertex cache, and vertices for fetch.
    pub(crate) order: bool,
    pub(crate) deformers: Deformers<'a>,
}

/// What moves the vertices of a mesh in a scene. It is all indexed as the positions are.
#[derive(Default, Clone, Copy)]
pub(crate) struct Deformers<'a> {
    /// Joints and weights, which follow the mesh's own attributes.
    pub(crate) attributes: &'a [Encoded<'a>],
    /// Positions whose words differ here morph differently, and must not be welded.
    pub(crate) kinds: Option<&'a [u32]>,
    /// Values that are near where positions move alike, for levels of detail to keep.
    pub(crate) motions: Option<&'a [[f32; 4]]>,
}

pub(crate) struct Built {
    pub(crate) buffers: GpuMesh,
    /// For each vertex, a corner of the mesh that has its values.
    pub(crate) corners: Vec<u32>,
    /// What quantising did.
    pub(crate) report: Option<Report>,
}

pub(crate) fn build(mesh: &Mesh, steps: Steps) -> Result<Built> {
    let (attributes, report) = match steps.quantize {
        Some(grids) => quantize::rounded(mesh, grids).map(|(attributes, report)| (attributes, Some(report)))?,
        None => (quantize::unchanged(mesh), None),
    };
    let attributes = attributes.iter().chain(steps.deformers.attributes);
    let layout = VertexLayout::new(attributes.clone().map(|a| (a.semantic, a.format, a.grid)));
    let kinds = steps.deformers.kinds.map(|words| weld::Column { words, width: 1, indices: mesh.positions.indices() });
    let columns: Vec<_> = attributes.map(Encoded::column).chain(kinds).collect();
    let Welded { mut corners, indices } = weld::columns(&columns, mesh.corner_count())?;
    let stored_position = |corner: usize| {
        let [x, y, z, _] = layout.attributes[0].read(bytemuck::cast_slice(columns[0].at(corner)));
        [x, y, z]
    };
    let positions = parallel::tabulate(corners.len(), |vertex| stored_position(corners[vertex] as usize))?;

    let mut details = vec![by_part(indices, &mesh.parts)?];
    let parts = parts(mesh, &details[0], &positions)?;
    if steps.lods > 0 {
        details.extend(simplify::levels(
            &details[0],
            steps.lods,
            &positions,
            Paints { mesh, corners: &corners, motions: steps.deformers.motions },
        )?);
    }
    let (mut indices, levels) = joined(details)?;
    if steps.order {
        let lens = memory::collect(
            (0..levels.len() * parts.len()).map(|run| levels[run / parts.len()].ranges[run % parts.len()].len() / 3),
        )?;
        order::for_cache(indices.as_chunks_mut().0, lens.into_iter(), &positions)?;
        let mut fetched = order::for_fetch(&mut indices, corners.len())?;
        parallel::update(&mut fetched, |_, vertex| *vertex = corners[*vertex as usize]);
        corners = fetched;
    }
    drop(positions);

    let vertices = interleaved(&layout, &columns, &corners)?;
    let materials = memory::collect(mesh.materials.iter().cloned())?;
    let mut description = Description::new(layout, corners.len() as u32, parts, materials, levels);
    description.conventions = mesh.conventions();
    let images = memory::collect(mesh.images.iter().cloned())?;
    Ok(Built { buffers: GpuMesh { description, vertices, indices, images }, corners, report })
}

/// Brings each part's triangles together, in the order of the parts.
fn by_part(indices: Vec<u32>, parts: &[Part]) -> Result<Detail> {
    let ranges = || parts.iter().flat_map(|part| &part.ranges);
    let part_lens = memory::collect(parts.iter().map(Part::triangle_count))?;
    if ranges().is_sorted_by_key(|range| range.start) {
        return Ok(Detail { indices, part_lens, error: 0.0 });
    }
    let mut sorted = memory::with_capacity(indices.len())?;
    ranges().for_each(|range| sorted.extend_from_slice(&indices[3 * range.start..3 * range.end]));
    Ok(Detail { indices: sorted, part_lens, error: 0.0 })
}

fn parts(mesh: &Mesh, full: &Detail, positions: &[[f32; 3]]) -> Result<Vec<GpuPart>> {
    let mut rest = &full.indices[..];
    memory::collect(mesh.parts.iter().zip(&full.part_lens).map(|(part, len)| {
        let indices;
        (indices, rest) = rest.split_at(3 * len);
        let bounds = match mesh.parts.len() {
            1 => Bounds::of_many(positions.len(), |vertex| positions[vertex]),
            _ => Bounds::of_many(indices.len(), |corner| positions[indices[corner] as usize]),
        };
        GpuPart::new(part.name.clone(), part.material, bounds)
    }))
}

/// One index buffer for all levels.
fn joined(details: Vec<Detail>) -> Result<(Vec<u32>, Vec<Level>)> {
    if details.iter().map(|detail| detail.indices.len() as u64).sum::<u64>() > u32::MAX.into() {
        return Err(Error::limit(message![
            "the levels of detail together have more than 2^32 indices; ask for fewer ",
            LODS
        ]));
    }
    let (mut indices, mut levels, mut end) = (Vec::new(), Vec::new(), 0);
    for detail in details {
        let ranges = detail.part_lens.iter().map(|&len| {
            end += 3 * len as u32;
            end - 3 * len as u32..end
        });
        levels.push(Level::new(detail.error, memory::collect(ranges)?));
        if indices.is_empty() {
            indices = detail.indices;
        } else {
            memory::extend(&mut indices, &detail.indices)?;
        }
    }
    Ok((indices, levels))
}

fn interleaved(layout: &VertexLayout, columns: &[weld::Column], corners: &[u32]) -> Result<Vec<u32>> {
    const BLOCK: usize = parallel::BLOCK / 4;
    let stride = layout.stride / 4;
    let mut vertices = memory::zeroed::<u32>(corners.len() * stride)?;
    parallel::visit(vertices.chunks_mut(BLOCK * stride).zip(corners.chunks(BLOCK)), |(vertices, corners)| {
        for (attribute, column) in layout.attributes.iter().zip(columns) {
            for (vertex, &corner) in vertices.chunks_exact_mut(stride).zip(corners) {
                // A call to `memcpy` would cost more than these few words.
                let (slots, words) = (&mut vertex[attribute.words()], column.at(corner as usize));
                (0..4).filter(|&word| word < words.len()).for_each(|word| slots[word] = words[word]);
            }
        }
    });
    Ok(vertices)
}
