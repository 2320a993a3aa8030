//! Writing GLB: a node for each object, a primitive for each part, and each part with its own
//! vertices, which is what every viewer takes best.

use std::io::Write;
use std::ops::Range;

use foldhash::HashSet;
use glam::Vec3;
use serde_json::{Value as Json, json};

use super::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use super::glb::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use super::write_material::Materials;
use crate::base::error::{Error, Result};
use crate::base::limits::check_name;
use crate::base::memory::{self, Buffer};
use crate::base::output::Sink;
use crate::formats::shared::blocks::{write_indices, write_records};
use crate::formats::shared::signature::SIGNATURE;
use crate::gpu::{Kind, Semantic};
use crate::mesh::{Attribute, Bounds, Mesh, Value, Welded, each_attribute};
use crate::options::Loss;

/// `broken` has the images' paths that lead nowhere. Returns the number of vertices, and what the file
/// cannot hold.
pub(crate) fn write(
    mesh: &Mesh,
    welded: Welded,
    broken: &HashSet<String>,
    sink: &mut Sink,
) -> Result<(usize, Vec<Loss>)> {
    let model = Document::new(mesh, welded)?;
    let mut materials = Materials::new(mesh, broken, model.attributes.len() + 1);
    let mut json = model.json(&mut materials)?;
    // The reader would refuse the file.
    let uris = materials.images.items.iter().filter_map(|image| image["uri"].as_str());
    mesh.parts.iter().map(|part| &part.name[..]).chain(uris).try_for_each(check_name)?;
    let padded = json.len().next_multiple_of(4);
    memory::pad(&mut json, padded, b' ')?;
    let data = model.views().last().map_or(0, |view| view.end);
    let Ok(total) = u32::try_from(28 + json.len() as u64 + data.next_multiple_of(4)) else {
        return Err(Error::limit("the model is too large for GLB, which holds at most 4 GiB"));
    };

    sink.expect(total.into());
    sink.put(&[*MAGIC, 2u32.to_le_bytes(), total.to_le_bytes(), (json.len() as u32).to_le_bytes(), *JSON_CHUNK])?;
    sink.put(&json)?;
    sink.put(&[(data.next_multiple_of(4) as u32).to_le_bytes(), *BINARY_CHUNK])?;
    each_attribute!(&*mesh, |semantic, attribute| if attribute_name(mesh, semantic).is_some() {
        model.put(sink, attribute, semantic.kind())?;
    });
    write_indices(sink, &model.indices, model.index_size)?;
    let pad = |sink: &mut Sink, len: usize| sink.put(&[0u8; 3][..len.next_multiple_of(4) - len]);
    pad(sink, model.indices.len() * model.index_size)?;
    for image in &mesh.images {
        sink.put(&image.bytes)?;
        pad(sink, image.bytes.len())?;
    }
    Ok((model.corners.len(), Vec::from_iter(materials.losses)))
}

/// `None` for an attribute that glTF would ignore.
fn attribute_name(mesh: &Mesh, semantic: Semantic) -> Option<&'static str> {
    Some(match semantic {
        Semantic::Position => "POSITION",
        Semantic::Normal => "NORMAL",
        Semantic::Tangent => mesh.normals().and(Some("TANGENT"))?,
        Semantic::SecondUv if mesh.uvs.is_some() => "TEXCOORD_1",
        Semantic::Uv | Semantic::SecondUv => "TEXCOORD_0",
        Semantic::Color => "COLOR_0",
        Semantic::Joints => "JOINTS_0",
        Semantic::Weights => "WEIGHTS_0",
        Semantic::MoreJoints => "JOINTS_1",
        Semantic::MoreWeights => "WEIGHTS_1",
    })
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

struct Document<'a> {
    mesh: &'a Mesh,
    /// For each vertex, a corner that has its values.
    corners: Vec<u32>,
    /// Part by part, each counting from its part's first vertex.
    indices: Vec<u32>,
    index_size: usize,
    /// Each part's vertices.
    vertices: Vec<Range<usize>>,
    /// The name and width of each attribute, in the order of their buffer views.
    attributes: Vec<(&'static str, usize)>,
}

impl<'a> Document<'a> {
    fn new(mesh: &'a Mesh, welded: Welded) -> Result<Self> {
        let mut vertices = memory::with_capacity(mesh.parts.len())?;
        let Welded { corners, indices } = if let [_] = mesh.parts[..] {
            vertices.push(0..welded.corners.len());
            welded
        } else {
            let mut split = Welded { corners: Vec::new(), indices: memory::with_capacity(mesh.corner_count())? };
            // One more than the latest place of each welded vertex.
            let mut places = memory::zeroed::<u32>(welded.corners.len())?;
            for part in &mesh.parts {
                let first = split.corners.len() as u32;
                for corner in part.ranges.iter().flat_map(|range| 3 * range.start..3 * range.end) {
                    let place = &mut places[welded.indices[corner] as usize];
                    if *place <= first {
                        memory::push(&mut split.corners, corner as u32)?;
                        *place = split.corners.len() as u32;
                    }
                    split.indices.push(*place - 1 - first);
                }
                vertices.push(first as usize..split.corners.len());
            }
            split
        };
        // The index 65,535 would mean a restart.
        let index_size = if vertices.iter().all(|own| own.len() <= u16::MAX.into()) { 2 } else { 4 };
        let named =
            |(semantic, _): (Semantic, _)| Some((attribute_name(mesh, semantic)?, semantic.float_format().size() / 4));
        Ok(Self {
            mesh,
            corners,
            indices,
            index_size,
            vertices,
            attributes: mesh.semantics().filter_map(named).collect(),
        })
    }

    /// The bytes of each attribute, then of the indices, and then of each image.
    fn views(&self) -> impl Iterator<Item = Range<u64>> {
        let lens = self.attributes.iter().map(|(_, width)| 4 * *width as u64 * self.corners.len() as u64);
        let images = self.mesh.images.iter().map(|image| image.bytes.len() as u64);
        lens.chain([self.index_size as u64 * self.indices.len() as u64]).chain(images).scan(0, |end: &mut u64, len| {
            *end = end.next_multiple_of(4) + len;
            Some(*end - len..*end)
        })
    }

    fn put<T: Value>(&self, sink: &mut Sink, values: &Attribute<T>, kind: Kind) -> Result<()> {
        write_records(sink, self.corners.len(), |range, block: &mut [T]| {
            for (slot, &corner) in block.iter_mut().zip(&self.corners[range]) {
                *slot = values.at(corner as usize);
                conform(T::floats_mut(std::slice::from_mut(slot)), kind);
            }
        })
    }

    /// An item at a time, since a model may have a million parts.
    fn json(&self, materials: &mut Materials) -> Result<Vec<u8>> {
        let parts = &self.mesh.parts;
        let objects = || parts.chunk_by(|a, b| a.name == b.name && a.material != b.material);
        let mut out = Buffer::default();
        write!(out, r#"{{"asset":{{"generator":"{SIGNATURE}","version":"2.0"}},"scene":0,"scenes":[{{"name":"Scene""#)?;
        list(&mut out, "nodes", (0..objects().count()).map(Json::from))?;
        write!(out, "}}]")?;
        list(&mut out, "nodes", objects().zip(0..).map(|(parts, mesh)| json!({"name": parts[0].name, "mesh": mesh})))?;
        let mut accessors = 0..;
        let meshes = objects().map(|parts| {
            let primitives = parts.iter().map(|part| {
                let attributes = self.attributes.iter().zip(&mut accessors).map(|((name, _), index)| (*name, index));
                let mut primitive = json!({"attributes": Json::from_iter(attributes), "indices": accessors.next()});
                part.material.into_iter().for_each(|material| primitive["material"] = material.into());
                primitive
            });
            json!({"name": parts[0].name, "primitives": Json::from_iter(primitives)})
        });
        list(&mut out, "meshes", meshes)?;
        let firsts = parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + 3 * part.triangle_count())));
        list(&mut out, "accessors", firsts.enumerate().flat_map(|(part, first)| self.accessors(part, first)))?;
        let views = self.views().enumerate().map(|(number, bytes)| {
            let mut view = json!({"buffer": 0, "byteOffset": bytes.start, "byteLength": bytes.end - bytes.start});
            match self.attributes.get(number) {
                Some((_, width)) => (view["byteStride"], view["target"]) = ((4 * width).into(), 34962.into()),
                None if number == self.attributes.len() => view["target"] = 34963.into(),
                None => {}
            }
            view
        });
        list(&mut out, "bufferViews", views)?;
        list(&mut out, "buffers", self.views().last().map(|last| json!({"byteLength": last.end})).into_iter())?;

        list(&mut out, "materials", self.mesh.materials.iter().map(|material| materials.material(material)))?;
        for (name, all) in
            [("textures", &materials.textures), ("samplers", &materials.samplers), ("images", &materials.images)]
        {
            list(&mut out, name, all.items.iter().cloned())?;
        }
        list(&mut out, "extensionsUsed", materials.extensions.iter().map(|&name| name.into()))?;
        write!(out, "}}")?;
        Ok(out.0)
    }

    /// A part's accessors: one for each attribute, and then its indices, which begin at `first`.
    fn accessors(&self, part: usize, first: usize) -> impl Iterator<Item = Json> {
        let vertices = self.vertices[part].clone();
        let indices = json!({
            "bufferView": self.attributes.len(),
            "byteOffset": first * self.index_size,
            "componentType": if self.index_size == 2 { UNSIGNED_SHORT } else { UNSIGNED_INT },
            "count": 3 * self.mesh.parts[part].triangle_count(),
            "type": "SCALAR",
        });
        let attributes = self.attributes.iter().enumerate().map(move |(view, (_, width))| {
            let mut accessor = json!({
                "bufferView": view,
                "byteOffset": 4 * width * vertices.start,
                "componentType": FLOAT,
                "count": vertices.len(),
                "type": format!("VEC{width}"),
            });
            if view == 0 {
                let corners = &self.corners[vertices.clone()];
                let bounds = Bounds::of_many(corners.len(), |vertex| self.mesh.positions.at(corners[vertex] as usize));
                (accessor["min"], accessor["max"]) = (json!(bounds.min), json!(bounds.max));
            }
            accessor
        });
        attributes.chain([indices])
    }
}

/// Writes a property that follows another, unless it is empty, which glTF forbids.
fn list(out: &mut Buffer, name: &str, mut items: impl Iterator<Item = Json>) -> Result<()> {
    let Some(first) = items.next() else { return Ok(()) };
    write!(out, r#","{name}":[{first}"#)?;
    items.try_for_each(|item| write!(out, ",{item}"))?;
    Ok(write!(out, "]")?)
}
