//! A block goes through the stages in order. It has vertices of its own, or is a level of detail
//! that names the vertices of other blocks.

use std::ops::Range;

use super::attributes::{self, Decoding};
use super::entropy::{Reader, Writer};
use super::prediction::{Cell, Geometry, Numbering, colors, directions, positions, skins, uvs};
use super::revision::{AFTER_POSITION, ATTRIBUTES};
use super::seams::{NORMAL, POINT, Seams, UV};
use super::traversal::{self, NONE, Surface, Walk};
use super::{Effort, ensure};
#[cfg(feature = "encode")]
use crate::base::distinct;
use crate::base::error::Result;
use crate::gpu::{Semantic, VertexAttribute, VertexLayout};

fn after_position(layout: &VertexLayout) -> impl Iterator<Item = &VertexAttribute> {
    AFTER_POSITION.into_iter().filter_map(|semantic| layout.attribute(semantic))
}

/// The joints and weights of each set in turn, and the weight that is 1, if they can be predicted together.
fn skin_sets(layout: &VertexLayout) -> Option<(&[VertexAttribute], i32)> {
    let sets = &layout.attributes[layout.attributes.partition_point(|own| !own.semantic.is_for_skins())..];
    let one = sets.get(1)?.format.one()?;
    let fits = |(own, semantic): (&VertexAttribute, &Semantic)| {
        let is_weight = [Semantic::Weights, Semantic::MoreWeights].contains(semantic);
        own.semantic == *semantic && own.format.one() == Some(if is_weight { one } else { 1 })
    };
    (sets.len().is_multiple_of(2) && sets.iter().zip(&ATTRIBUTES[6..]).all(fits)).then_some((sets, one.into()))
}

/// Which kind of shared value an attribute is. The others have a value for each vertex.
fn kind(semantic: Semantic) -> Option<usize> {
    match semantic {
        Semantic::Position => Some(POINT),
        Semantic::Normal => Some(NORMAL),
        Semantic::Uv => Some(UV),
        _ => None,
    }
}

/// Only normals can be predicted without what the seams stage finds.
fn has_seams(layout: &VertexLayout, points: usize, vertices: usize) -> bool {
    points < vertices || layout.attributes.iter().any(|attribute| attribute.semantic > Semantic::Normal)
}

/// Fills `vertices`, and returns the vertices of `count` triangles.
pub(super) fn decode(bytes: &[u8], layout: &VertexLayout, count: usize, vertices: &mut [u8]) -> Result<Vec<[u32; 3]>> {
    let (bits, vertex_count) = (&mut Reader::new(bytes), vertices.len() / layout.stride);
    let walk = Walk::read(bits, count)?;
    ensure(walk.points <= vertex_count)?;
    let has_seams = has_seams(layout, walk.points, vertex_count);
    let position = Decoding::start(bits, &layout.attributes[0], walk.points)?;
    let Surface { mut triangles, closed, stencils } =
        if has_seams { walk.replay::<true>(count) } else { walk.replay::<false>(count) }?;
    let positions = positions::read(bits, &walk, &{ stencils }, 3)?;
    let seams = has_seams.then(|| Seams::read(bits, &mut triangles, &closed, walk.points, vertex_count)).transpose()?;

    let geometry = &Geometry { triangles: &triangles, seams: seams.as_ref(), positions: &positions };
    let mut decoded = Vec::<(Semantic, Decoding, Numbering, Vec<Cell>)>::with_capacity(ATTRIBUTES.len());
    let mut influences = None;
    if let Some(((sets, one), seams)) = skin_sets(layout).zip(geometry.seams).filter(|_| bits.flag()) {
        influences = Some(skins::read(bits, seams, one, 2 * sets.len())?);
    }
    for attribute in after_position(layout) {
        let own = geometry.numbering(kind(attribute.semantic));
        let decoding = Decoding::start(bits, attribute, own.count)?;
        let cells = match (attribute.semantic, geometry.seams) {
            (semantic, _)
                if semantic.is_for_skins()
                    && let Some(all) = &influences =>
            {
                Vec::from_iter(all.iter().map(|own| skins::cell(own, semantic as usize - Semantic::Joints as usize)))
            }
            (Semantic::Normal, _) | (_, None) => directions::read_normals(bits, geometry, own, decoding.form)?,
            (Semantic::Tangent, _) => {
                let earlier = |wanted| {
                    let (_, decoding, numbering, cells) = decoded.iter().find(|(semantic, ..)| *semantic == wanted)?;
                    Some((*numbering, &cells[..], decoding.form))
                };
                let sums = directions::tangent_sums(geometry, earlier(Semantic::Uv), earlier(Semantic::Normal))?;
                directions::read(bits, sums, decoding.form)?
            }
            (semantic, Some(seams)) if semantic >= Semantic::Color => colors::read(bits, seams)?,
            (_, Some(seams)) => uvs::read(bits, geometry, seams, own)?,
        };
        decoded.push((attribute.semantic, decoding, own, cells));
    }
    bits.rest()?;
    let points = geometry.numbering(Some(POINT));
    decoded.push((Semantic::Position, position, points, positions));
    for (_, decoding, numbering, cells) in decoded {
        decoding.finish(cells, numbering, vertices, layout.stride)?;
    }
    Ok(triangles)
}

/// The triangles of a block that names vertices, of which there are `vertex_count`.
pub(super) fn decode_names(bytes: &[u8], count: usize, vertex_count: u32) -> Result<Vec<[u32; 3]>> {
    let bits = &mut Reader::new(bytes);
    let walk = Walk::read(bits, count)?;
    let Surface { mut triangles, stencils, .. } = walk.replay::<false>(count)?;
    let names = positions::read(bits, &walk, &stencils, 1)?;
    bits.rest()?;
    ensure(names.iter().all(|name| name[0].cast_unsigned() < vertex_count))?;
    triangles.as_flattened_mut().iter_mut().for_each(|point| *point = names[*point as usize][0].cast_unsigned());
    Ok(triangles)
}

/// Triangles to encode.
pub(super) struct BlockTriangles<'a> {
    /// Each corner's vertex, counted in `vertices`.
    pub(super) corners: &'a [u32],
    /// The mesh's number for each vertex.
    pub(super) vertices: &'a [u32],
    /// Ranges of triangles that must stay apart and in order.
    pub(super) runs: &'a [Range<usize>],
    /// In a batch, the model of each of the mesh's vertices. No point joins two.
    pub(super) owners: &'a [u32],
}

/// A walk that has been written, as the decoder will see it.
struct Walked {
    walk: Walk,
    surface: Surface,
    /// The mesh's vertex at each corner.
    wanted: Vec<u32>,
    /// One of the mesh's vertices at each point.
    originals: Vec<u32>,
}

#[cfg(feature = "encode")]
impl BlockTriangles<'_> {
    fn walk(&self, bits: &mut Writer, points: &[u32], point_count: usize, effort: Effort) -> Result<Walked> {
        let (walk, mut wanted) = traversal::explore(points, point_count, self.corners, self.runs)?;
        walk.write(bits, effort);
        let surface = walk.replay::<true>(points.len() / 3)?;
        let mut originals = vec![NONE; point_count];
        for (corner, &point) in wanted.iter_mut().zip(surface.triangles.as_flattened()) {
            *corner = self.vertices[self.corners[*corner as usize] as usize];
            originals[point as usize] = *corner;
        }
        Ok(Walked { walk, surface, wanted, originals })
    }

    /// Also returns the mesh's vertex for each of the block's. `buffer` is the mesh's vertices.
    pub(super) fn encode(&self, layout: &VertexLayout, buffer: &[u32], effort: Effort) -> Result<(Vec<u8>, Vec<u32>)> {
        let stride = layout.stride / 4;
        let load = |attribute, vertex: u32| attributes::load(attribute, &buffer[vertex as usize * stride..]);
        let (mut bits, position) = (Writer::default(), &layout.attributes[0]);

        let owner = |vertex: u32| u128::from(self.owners.get(vertex as usize).copied().unwrap_or(0)) << 96;
        let place = |&vertex: &u32| bytemuck::cast::<_, u128>(load(position, vertex)) | owner(vertex);
        let places = Vec::from_iter(self.vertices.iter().map(place));
        let mut points = distinct::first_with_key(places.len(), |vertex| places[vertex])?;
        let point_count = distinct::number(&mut points)?.len();
        let points = Vec::from_iter(self.corners.iter().map(|&vertex| points[vertex as usize]));
        let Walked { walk, surface, wanted, mut originals } = self.walk(&mut bits, &points, point_count, effort)?;

        let mut positions = Vec::from_iter(originals.iter().map(|&vertex| load(position, vertex)));
        attributes::start(&mut bits, position, &mut positions, effort)?;
        positions::write(&mut bits, &positions, 3, &walk, &surface.stencils, effort)?;
        let (Surface { mut triangles, closed, .. }, mut seams) = (surface, None);
        if has_seams(layout, point_count, self.vertices.len()) {
            let shared = [Semantic::Uv, Semantic::Normal].map(|semantic| layout.attribute(semantic));
            let share =
                |kind: usize, a, b| shared[kind].is_none_or(|attribute| load(attribute, a) == load(attribute, b));
            let (found, vertices) =
                Seams::write(&mut bits, &mut triangles, &closed, point_count, &wanted, share, effort)?;
            (seams, originals) = (Some(found), vertices);
        }

        let geometry = &Geometry { triangles: &triangles, seams: seams.as_ref(), positions: &positions };
        let mut encoded = Vec::<(Semantic, _, Vec<Cell>)>::new();
        let mut has_influences = false;
        if let Some(((sets, one), seams)) = skin_sets(layout).zip(geometry.seams) {
            let cells =
                |vertex| std::array::from_fn::<_, 4, _>(|set| sets.get(set).map_or([0; 4], |own| load(own, vertex)));
            let all = originals.iter().map(|&vertex| skins::joined(&cells(vertex), one)).collect::<Option<Vec<_>>>();
            has_influences = bits.flag(all.is_some());
            all.iter().try_for_each(|all| skins::write(&mut bits, seams, all, one, effort))?;
        }
        for attribute in after_position(layout).filter(|own| !(has_influences && own.semantic.is_for_skins())) {
            let own = geometry.numbering(kind(attribute.semantic));
            let mut cells = vec![[0; 4]; own.count];
            (0..).zip(&originals).for_each(|(at, &vertex)| cells[own.of(at)] = load(attribute, vertex));
            let form = attributes::start(&mut bits, attribute, &mut cells, effort)?;
            match (attribute.semantic, geometry.seams) {
                (Semantic::Normal, _) | (_, None) => {
                    directions::write_normals(&mut bits, geometry, own, form, &cells, effort)?
                }
                (Semantic::Tangent, _) => {
                    let earlier = |wanted| {
                        let (_, form, cells) = encoded.iter().find(|(semantic, ..)| *semantic == wanted)?;
                        Some((geometry.numbering(kind(wanted)), &cells[..], *form))
                    };
                    let sums = directions::tangent_sums(geometry, earlier(Semantic::Uv), earlier(Semantic::Normal))?;
                    directions::write(&mut bits, sums, form, &cells, effort)?;
                }
                (semantic, Some(seams)) if semantic >= Semantic::Color => {
                    colors::write(&mut bits, seams, &cells, effort)?
                }
                (_, Some(seams)) => uvs::write(&mut bits, geometry, seams, own, &cells, effort)?,
            }
            encoded.push((attribute.semantic, form, cells));
        }
        Ok((bits.finish(), originals))
    }

    /// `names` has the file's number for each of the mesh's vertices.
    pub(super) fn encode_names(&self, names: &[u32], effort: Effort) -> Result<Vec<u8>> {
        let mut bits = Writer::default();
        let Walked { walk, surface, originals, .. } =
            self.walk(&mut bits, self.corners, self.vertices.len(), effort)?;
        let cells = Vec::from_iter(originals.iter().map(|&vertex| [names[vertex as usize].cast_signed(), 0, 0, 0]));
        positions::write(&mut bits, &cells, 1, &walk, &surface.stencils, effort)?;
        Ok(bits.finish())
    }
}
