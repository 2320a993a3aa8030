//! A primitive for each part, each with its own vertices, which is what every viewer takes best.

use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;

use super::document::{Document, Put, Usage};
use super::items::{Accessor, Primitive};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::gltf::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::formats::shared::blocks::{write_indices, write_records};
use crate::gpu::{Kind, Semantic, index_size};
use crate::mesh::{Bounds, Value};

pub(super) struct Primitives {
    /// For each vertex, the number by which its values are found.
    pub(super) sources: Vec<u32>,
    /// Part by part, each counting from its part's first vertex.
    indices: Vec<u32>,
    pub(super) parts: Vec<Ranges>,
}

/// Where a part lies.
pub(super) struct Ranges {
    pub(super) vertices: Range<usize>,
    indices: Range<usize>,
}

/// An attribute of every vertex.
pub(super) struct Column<'a> {
    name: &'static str,
    component: usize,
    width: usize,
    stride: usize,
    put: Put<'a>,
}

/// The accessors of the parts. Each has one for each attribute, and then its indices.
pub(super) struct Accessors {
    first: usize,
    names: Vec<&'static str>,
}

impl Primitives {
    /// One part with all the vertices.
    pub(super) fn whole(sources: Vec<u32>, indices: Vec<u32>) -> Self {
        Self { parts: vec![Ranges { vertices: 0..sources.len(), indices: 0..indices.len() }], sources, indices }
    }

    /// From `indices` into `count` vertices, and the corners of each part. `source` gives a corner's number.
    pub(super) fn split(
        (indices, count): (&[u32], usize),
        parts: impl Iterator<Item = impl Iterator<Item = usize>>,
        source: impl Fn(usize) -> u32,
    ) -> Result<Self> {
        let mut all = Self { sources: Vec::new(), indices: memory::with_capacity(indices.len())?, parts: Vec::new() };
        // One more than the latest place of each shared vertex.
        let mut places = memory::zeroed::<u32>(count)?;
        for corners in parts {
            let (first, start) = (all.sources.len() as u32, all.indices.len());
            for corner in corners {
                let place = &mut places[indices[corner] as usize];
                if *place <= first {
                    memory::push(&mut all.sources, source(corner))?;
                    *place = all.sources.len() as u32;
                }
                all.indices.push(*place - 1 - first);
            }
            let ranges = Ranges { vertices: first as usize..all.sources.len(), indices: start..all.indices.len() };
            memory::push(&mut all.parts, ranges)?;
        }
        Ok(all)
    }

    /// An attribute of floats, which are made what glTF demands.
    pub(super) fn floats<'a, T: Value>(
        &'a self,
        name: &'static str,
        kind: Kind,
        value: impl Fn(usize) -> T + Sync + 'a,
    ) -> Column<'a> {
        self.column(name, (FLOAT, size_of::<T>() / 4), move |source| {
            let mut value = value(source);
            conform(T::floats_mut(std::slice::from_mut(&mut value)), kind);
            value
        })
    }

    pub(super) fn column<'a, T: Pod + Send>(
        &'a self,
        name: &'static str,
        (component, width): (usize, usize),
        value: impl Fn(usize) -> T + Sync + 'a,
    ) -> Column<'a> {
        let put: Put = Box::new(move |sink| {
            write_records(sink, self.sources.len(), |range, block: &mut [T]| {
                block.iter_mut().zip(&self.sources[range]).for_each(|(slot, &source)| *slot = value(source as usize));
            })
        });
        Column { name, component, width, stride: size_of::<T>(), put }
    }

    /// Adds a view for each column and one for the indices, and the parts' accessors. The first column is `position`.
    pub(super) fn add<'a>(
        &'a self,
        columns: Vec<Column<'a>>,
        position: impl Fn(usize) -> [f32; 3] + Sync,
        document: &mut Document<'a>,
    ) -> Result<Accessors> {
        let names = columns.iter().map(|column| column.name).collect();
        let (accessors, mut views) = (Accessors { first: document.accessors.len(), names }, Vec::new());
        for Column { component, width, stride, put, .. } in columns {
            let view = document.view(Usage::Vertices(stride), stride as u64 * self.sources.len() as u64, put)?;
            views.push((view, component, width, stride));
        }
        let size = index_size(self.parts.iter().map(|part| part.vertices.len()).max().unwrap_or(0));
        let put: Put = Box::new(move |sink| write_indices(sink, &self.indices, size));
        let index_view = document.view(Usage::Indices, size as u64 * self.indices.len() as u64, put)?;

        for Ranges { vertices, indices } in &self.parts {
            let sources = &self.sources[vertices.clone()];
            let mut bounds = Some(Bounds::of_many(sources.len(), |vertex| position(sources[vertex] as usize)));
            for &(view, component, width, stride) in &views {
                let accessor = Accessor::new(component, width, vertices.len()).at((view, stride * vertices.start));
                document.accessors.add(match bounds.take() {
                    Some(Bounds { min, max }) => accessor.between(&min, &max),
                    None => accessor,
                })?;
            }
            let component = if size == 2 { UNSIGNED_SHORT } else { UNSIGNED_INT };
            document
                .accessors
                .add(Accessor::new(component, 1, indices.len()).at((index_view, size * indices.start)))?;
        }
        Ok(accessors)
    }
}

impl Accessors {
    pub(super) fn primitive<'a>(&self, part: usize, material: Option<usize>) -> Primitive<'a> {
        let first = self.first + part * (self.names.len() + 1);
        let attributes = Some(self.names.iter().copied().zip(first..).collect());
        Primitive { attributes, indices: Some(first + self.names.len()), material, targets: None }
    }
}

pub(super) fn attribute_name(semantic: Semantic) -> &'static str {
    match semantic {
        Semantic::Position => "POSITION",
        Semantic::Normal => "NORMAL",
        Semantic::Tangent => "TANGENT",
        Semantic::Uv => "TEXCOORD_0",
        Semantic::SecondUv => "TEXCOORD_1",
        Semantic::Color => "COLOR_0",
        Semantic::Joints => "JOINTS_0",
        Semantic::Weights => "WEIGHTS_0",
        Semantic::MoreJoints => "JOINTS_1",
        Semantic::MoreWeights => "WEIGHTS_1",
    }
}

/// Makes a value what glTF demands.
#[inline(always)]
fn conform(value: &mut [f32], kind: Kind) {
    match (kind, value) {
        (Kind::Direction, [x, y, z]) => [*x, *y, *z] = unit([*x, *y, *z], Vec3::Y),
        (Kind::Direction, [x, y, z, sign]) => {
            ([*x, *y, *z], *sign) = (unit([*x, *y, *z], Vec3::X), if *sign < 0.0 { -1.0 } else { 1.0 });
        }
        (Kind::Uv, [_, v]) => *v = 1.0 - *v,
        (Kind::Color, channels) => channels.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0)),
        _ => {}
    }
}

/// A direction that has unit length keeps its bits.
fn unit(direction: [f32; 3], fallback: Vec3) -> [f32; 3] {
    let vector = Vec3::from(direction);
    if (vector.length_squared() - 1.0).abs() < 5e-4 {
        return direction;
    }
    vector.as_dvec3().try_normalize().map_or(fallback, |unit| unit.as_vec3()).to_array()
}
