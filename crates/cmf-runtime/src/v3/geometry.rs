//! Each geometry's share of the scene's two buffers, stored or packed.

use std::ops::Range;

use super::records::{GeometryRecord, PartRecord, run};
use super::streams::{self, Stream};
use super::tables::Tables;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::base::rules::keep;
use crate::container::{INDICES, VERTICES};
use crate::gpu::{Description, GpuPart, Level, Semantic};
use crate::v2::buffers::{self, AttributeRecord, Buffers};

/// Triangles in their own space, and where they lie in the scene's two buffers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// Its layout, parts, levels of detail and bounds. A mesh gives the parts their materials.
    pub description: Description,
    /// Its base vertex: its vertices begin so many of its strides into the vertex buffer.
    pub first_vertex: u32,
    /// What to add to its levels' ranges: its indices begin so many of its own size into the index buffer.
    pub first_index: u32,
    /// The least number of joints that a skin which moves it has.
    pub(super) joint_count: u32,
}

impl Geometry {
    /// Its bytes of the vertex buffer.
    pub fn vertices(&self) -> Range<usize> {
        let start = self.first_vertex as usize * self.description.layout.stride;
        start..start + self.description.vertex_bytes() as usize
    }

    /// Its bytes of the index buffer, with the zeros that pad them to a multiple of 4.
    pub fn indices(&self) -> Range<usize> {
        let start = self.first_index as usize * self.description.index_size();
        start..start + self.description.index_bytes() as usize
    }

    /// Fails if one of its `vertices` names a joint that one of its skins lacks.
    pub(super) fn check_joints(&self, vertices: &[u8]) -> Result<()> {
        let layout = &self.description.layout;
        for joints in [Semantic::Joints, Semantic::MoreJoints].into_iter().filter_map(|own| layout.attribute(own)) {
            let is_known = |joint: f32| (0.0..self.joint_count as f32).contains(&joint);
            let mut all = vertices.chunks_exact(layout.stride).flat_map(|vertex| joints.read(vertex));
            if let Some(joint) = all.find(|&joint| !is_known(joint)) {
                return Err(Error::invalid(format!("joint {joint} does not exist: the skin has {}", self.joint_count)));
            }
        }
        Ok(())
    }
}

/// Gives each its place after the one before.
pub(super) fn place(descriptions: Vec<Description>, limits: &Limits) -> Result<Vec<Geometry>> {
    let (mut all, mut ends, mut triangles) = (memory::with_capacity(descriptions.len())?, [0u64; 2], 0);
    for description in descriptions {
        let (stride, index_size) = (description.layout.stride as u64, description.index_size() as u64);
        let firsts = [ends[0].div_ceil(stride), ends[1] / index_size];
        ends = [firsts[0] * stride + description.vertex_bytes(), ends[1] + description.index_bytes()];
        if (ends[0] / stride).max(ends[1] / index_size) > u32::MAX.into() {
            return Err(Error::limit("the scene has more than 2^32 vertices or indices"));
        }
        triangles += description.triangle_count() as u64;
        let [first_vertex, first_index] = firsts.map(|first| first as u32);
        all.push(Geometry { description, first_vertex, first_index, joint_count: u32::MAX });
    }
    limits.check_triangles(triangles)?;
    limits.check_decompressed(ends[0] + ends[1]).map(|()| all)
}

/// The sizes of the two buffers.
pub(super) fn sizes(geometries: &[Geometry]) -> [usize; 2] {
    geometries.last().map_or([0; 2], |last| [last.vertices().end, last.indices().end])
}

#[derive(Debug)]
pub(super) enum Content<'a> {
    Stored(Buffers<'a>),
    Packed(Vec<Stream<'a>>),
}

pub(super) fn open<'a>(tables: &mut Tables<'a>, limits: &Limits) -> Result<(Vec<Geometry>, Content<'a>)> {
    let Some(section) = tables.bytes(streams::TAG)? else { return open_stored(tables, limits) };
    let (descriptions, streams) = streams::open(section, limits)?;
    Ok((place(descriptions, limits)?, Content::Packed(streams)))
}

fn open_stored<'a>(tables: &mut Tables<'a>, limits: &Limits) -> Result<(Vec<Geometry>, Content<'a>)> {
    let stored = Records {
        geometries: tables.take()?.into_owned(),
        attributes: tables.take()?.into_owned(),
        parts: tables.take()?.into_owned(),
    };
    let (mut descriptions, mut parts) = (memory::with_capacity(stored.geometries.len())?, &stored.parts[..]);
    for (number, record) in stored.geometries.iter().enumerate() {
        let count = (record.part_count as usize).saturating_mul(record.level_count as usize);
        let attributes = stored.attributes.get(run(record.first_attribute, record.attribute_count));
        let own = attributes.zip(parts.split_off(..count).filter(|parts| !parts.is_empty()));
        let description = own.ok_or_else(|| Error::invalid("its attributes or parts are missing"));
        let description = description.and_then(|(attributes, parts)| described(record, attributes, parts, limits));
        descriptions.push(description.map_err(|error| error.within(format_args!("geometry {number}")))?);
    }
    let geometries = place(descriptions, limits)?;
    let [vertices, indices] = [tables.bytes(VERTICES)?, tables.bytes(INDICES)?].map(Option::unwrap_or_default);
    // What follows from the rest must be what the file says, since simple loaders believe it.
    let rules = [
        (Records::of(&geometries)? == stored, "their records disagree with one another"),
        (sizes(&geometries) == [vertices.len(), indices.len()], "they disagree with the size of a buffer"),
    ];
    keep(rules, || "the geometries")?;
    for geometry in &geometries {
        let model = &geometry.description;
        buffers::check_indices(&indices[geometry.indices()][..model.unpadded_index_bytes() as usize], model)?;
    }
    Ok((geometries, Content::Stored(Buffers { vertices, indices })))
}

fn described(
    record: &GeometryRecord,
    attributes: &[AttributeRecord],
    parts: &[PartRecord],
    limits: &Limits,
) -> Result<Description> {
    let range = |part: &PartRecord| {
        let start = part.first_index.wrapping_sub(parts[0].first_index);
        start..start.wrapping_add(part.index_count)
    };
    let mut levels = Vec::new();
    for level in parts.chunks(record.part_count as usize) {
        memory::push(&mut levels, Level::new(level[0].error, memory::collect(level.iter().map(range))?))?;
    }
    let full = parts[..record.part_count as usize].iter().map(|part| GpuPart::new(String::new(), None, part.bounds));
    let layout = buffers::layout(attributes.iter().copied())?;
    let description = Description::new(layout, record.vertex_count, memory::collect(full)?, Vec::new(), levels);
    description.validate(limits).map(|()| Description { bounds: record.bounds, ..description })
}

/// The tables that describe geometries in a stored file.
#[derive(Default, PartialEq)]
pub(super) struct Records {
    pub(super) geometries: Vec<GeometryRecord>,
    pub(super) attributes: Vec<AttributeRecord>,
    pub(super) parts: Vec<PartRecord>,
}

impl Records {
    pub(super) fn of(geometries: &[Geometry]) -> Result<Self> {
        let mut all = Self { geometries: memory::with_capacity(geometries.len())?, ..Self::default() };
        for &Geometry { description: ref model, first_vertex, first_index, .. } in geometries {
            all.geometries.push(GeometryRecord {
                first_attribute: all.attributes.len() as u32,
                attribute_count: model.layout.attributes.len() as u32,
                stride: model.layout.stride as u32,
                first_vertex,
                vertex_count: model.vertex_count,
                index_size: model.index_size() as u32,
                first_part: all.parts.len() as u32,
                part_count: model.parts.len() as u32,
                level_count: model.levels.len() as u32,
                bounds: model.bounds,
            });
            for attribute in &model.layout.attributes {
                memory::push(&mut all.attributes, AttributeRecord::of(attribute))?;
            }
            for &Level { error, ref ranges } in &model.levels {
                for (range, &GpuPart { bounds, .. }) in ranges.iter().zip(&model.parts) {
                    let (first_index, index_count) = (first_index + range.start, range.len() as u32);
                    memory::push(&mut all.parts, PartRecord { first_index, index_count, error, bounds })?;
                }
            }
        }
        Ok(all)
    }
}
