//! A scene's geometry as accessors, which all its meshes share.

use cmf_runtime::scene::GeometryData;

use super::document::Document;
use super::items::{Attributes, Primitive, unless_empty};
use super::primitives::{Accessors, Column, Primitives, attribute_name};
use super::targets;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::formats::gltf::accessor::{UNSIGNED_BYTE, UNSIGNED_SHORT};
use crate::gpu::{GpuMesh, Semantic, VertexAttribute, VertexFormat};
use crate::options::Loss;

/// The parts that have triangles, at their finest level. Their vertices are found by their own numbers.
pub(super) fn primitives(buffers: &GpuMesh) -> Result<Primitives> {
    let (model, indices) = (buffers.description(), buffers.indices());
    let parts = model.levels[0].ranges.iter().filter(|range| !range.is_empty());
    let parts = parts.map(|range| range.start as usize..range.end as usize);
    Primitives::split((indices, model.vertex_count as usize), parts, |corner| indices[corner])
}

pub(super) struct Written<'a> {
    buffers: &'a GpuMesh,
    accessors: Accessors,
    /// Those of each primitive.
    targets: Vec<Vec<Attributes>>,
}

impl<'a> Written<'a> {
    /// It gets at least the `uv_sets` that its materials sample.
    pub(super) fn add(
        geometry: &'a GeometryData,
        primitives: &'a Primitives,
        uv_sets: usize,
        document: &mut Document<'a>,
    ) -> Result<Self> {
        let (buffers, model) = (&geometry.buffers, geometry.buffers.description());
        let position = |vertex| first(read(buffers, &model.layout.attributes[0], vertex));
        if !primitives.sources.iter().all(|&vertex| position(vertex as usize).iter().all(|x| x.is_finite())) {
            return Err(Error::invalid("a position is not finite numbers"));
        }
        document.losses.extend((model.levels.len() > 1).then_some(Loss::LevelsOfDetail));
        let accessors = primitives.add(columns(buffers, primitives, uv_sets), position, document)?;
        Ok(Self { buffers, accessors, targets: targets::add(geometry, primitives, document)? })
    }

    /// Those of a mesh that has these `materials`.
    pub(super) fn primitives(&self, materials: &[Option<usize>]) -> Result<Vec<Primitive<'_>>> {
        let mut all = memory::with_capacity(materials.len())?;
        let parts = self.buffers.description().levels[0].ranges.iter().zip(materials);
        for (part, (_, &material)) in parts.filter(|(range, _)| !range.is_empty()).enumerate() {
            let targets = self.targets.get(part).and_then(|own| unless_empty(&own[..]));
            all.push(Primitive { targets, ..self.accessors.primitive(part, material) });
        }
        Ok(all)
    }
}

#[inline]
fn read(buffers: &GpuMesh, attribute: &VertexAttribute, vertex: usize) -> [f32; 4] {
    attribute.read(&buffers.vertices()[vertex * buffers.description().layout.stride..])
}

#[inline]
fn first<const N: usize>(value: [f32; 4]) -> [f32; N] {
    std::array::from_fn(|at| value[at])
}

fn columns<'a>(buffers: &'a GpuMesh, primitives: &'a Primitives, uv_sets: usize) -> Vec<Column<'a>> {
    use Semantic::*;
    let layout = &buffers.description().layout;
    let has = |semantic| layout.attribute(semantic).is_some();
    let is_written = |&semantic: &Semantic| match semantic {
        Tangent => has(Tangent) && has(Normal),
        // A set that is missing is zeros, as it is after baking.
        Uv => has(Uv) || has(SecondUv) || uv_sets > 0,
        SecondUv => has(SecondUv) || uv_sets > 1,
        Joints | Weights => has(Joints) && has(Weights),
        MoreJoints | MoreWeights => [Joints, Weights, MoreJoints, MoreWeights].into_iter().all(has),
        _ => has(semantic),
    };
    let bound = [[Joints, Weights], [MoreJoints, MoreWeights]];
    let bound = bound.map(|[joints, weights]| layout.attribute(joints).zip(layout.attribute(weights)));
    let is_narrow = bound.iter().flatten().all(|(joints, _)| joints.format == VertexFormat::Uint8x4);
    let column = |semantic: Semantic| {
        let (name, kind, attribute) = (attribute_name(semantic), semantic.kind(), layout.attribute(semantic));
        let value = move |vertex| {
            attribute.map_or([0.0; 4], |own| read(buffers, own, vertex).map(|x| if x.is_finite() { x } else { 0.0 }))
        };
        let set = move |vertex| {
            let sets =
                bound.map(|set| set.map_or([[0.0; 4]; 2], |set| [set.0, set.1].map(|own| read(buffers, own, vertex))));
            influences(sets).as_chunks::<4>().0[usize::from(semantic >= MoreJoints)]
        };
        match (semantic, semantic.float_format()) {
            (Joints | MoreJoints, _) if is_narrow => {
                primitives.column(name, (UNSIGNED_BYTE, 4), move |vertex| set(vertex).map(|(joint, _)| joint as u8))
            }
            (Joints | MoreJoints, _) => {
                primitives.column(name, (UNSIGNED_SHORT, 4), move |vertex| set(vertex).map(|(joint, _)| joint))
            }
            (Weights | MoreWeights, _) => primitives.floats(name, kind, move |vertex| set(vertex).map(|(_, own)| own)),
            (_, VertexFormat::Float32x2) => primitives.floats(name, kind, move |vertex| first::<2>(value(vertex))),
            (_, VertexFormat::Float32x3) => primitives.floats(name, kind, move |vertex| first::<3>(value(vertex))),
            _ => primitives.floats(name, kind, value),
        }
    };
    Semantic::ALL.into_iter().filter(is_written).map(column).collect()
}

/// From each set's joints and weights. As glTF demands, no joint comes twice and the weights sum to one.
fn influences(sets: [[[f32; 4]; 2]; 2]) -> [(u16, f32); 8] {
    let (mut all, mut len) = ([(0, 0.0); 8], 0);
    for (joint, weight) in sets.into_iter().flat_map(|[joints, weights]| joints.into_iter().zip(weights)) {
        if weight > 0.0 {
            let slot = all[..len].iter().position(|&(known, _)| known == joint as u16).unwrap_or(len);
            (all[slot], len) = ((joint as u16, (all[slot].1 + weight).min(f32::MAX)), len.max(slot + 1));
        }
    }
    let total: f64 = all.iter().map(|&(_, weight)| f64::from(weight)).sum();
    if len == 0 {
        all[0] = (sets[0][0][0] as u16, 1.0);
    } else if (total - 1.0).abs() > 1e-7 {
        all.iter_mut().for_each(|(_, weight)| *weight = (f64::from(*weight) / total) as f32);
    }
    all
}
