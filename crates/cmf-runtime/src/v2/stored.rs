//! The sections of a file whose buffers are stored as they are.

use bytemuck::{Pod, Zeroable};

use super::buffers::{AttributeRecord, Buffers, check_indices, layout};
use super::extras::Extras;
use super::records::{malformed, records};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::container::{self, Destination, INDICES, Section, VERTICES};
use crate::gpu::{Bounds, Description, GpuMesh, GpuPart, Level};
use crate::material::{Material, Textures};

const MESH: [u8; 4] = *b"MESH";
const ATTRIBUTES: [u8; 4] = *b"ATTR";
const PARTS: [u8; 4] = *b"PART";
const MATERIALS: [u8; 4] = *b"MATL";
const LEVELS: [u8; 4] = *b"LODS";
const TEXT: [u8; 4] = *b"TEXT";
pub(super) const TAGS: [[u8; 4]; 8] = [MESH, ATTRIBUTES, PARTS, MATERIALS, LEVELS, TEXT, VERTICES, INDICES];

const NO_MATERIAL: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct MeshRecord {
    /// The number of vertices, the stride, the number of indices and the size of one.
    counts: [u32; 4],
    bounds: Bounds,
}

/// The offset and length of some text.
type TextRecord = [u32; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PartRecord {
    name: TextRecord,
    material: u32,
    first_index: u32,
    index_count: u32,
    bounds: Bounds,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialRecord {
    name: TextRecord,
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
    textures: [TextRecord; 6],
}

/// One part in one simplified level.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LevelRecord {
    first_index: u32,
    index_count: u32,
    error: f32,
}

impl MeshRecord {
    fn of(model: &Description) -> Self {
        let counts = [model.vertex_count as usize, model.layout.stride, model.index_count(), model.index_size()];
        Self { counts: counts.map(|count| count as u32), bounds: model.bounds }
    }
}

/// A little less than the size of the model's stored sections.
pub(super) fn least_size(model: &Description) -> u64 {
    let material_size = |material: &Material| {
        size_of::<MaterialRecord>()
            + material.name.len()
            + material.textures.paths().map(str::len).iter().sum::<usize>()
    };
    let records = size_of::<MeshRecord>()
        + model.layout.attributes.len() * size_of::<AttributeRecord>()
        + model.parts.iter().map(|part| size_of::<PartRecord>() + part.name.len()).sum::<usize>()
        + model.materials.iter().map(material_size).sum::<usize>();
    records as u64 + model.vertex_bytes() + model.index_bytes()
}

pub fn write(mesh: &GpuMesh, sink: &mut dyn Destination) -> Result<()> {
    let model = &mesh.description;
    // Offset 0 is the empty text. A zero ends each, for C.
    let mut text = vec![0];
    let mut add_text = |more: &str| -> Result<TextRecord> {
        if more.is_empty() {
            return Ok([0, 0]);
        }
        let offset = text.len();
        memory::extend(&mut text, more.as_bytes())?;
        memory::push(&mut text, 0)?;
        u32::try_from(text.len()).map_err(|_| Error::limit("the names take more than 4 GiB"))?;
        Ok([offset as u32, more.len() as u32])
    };
    let mut parts = memory::with_capacity(model.parts.len())?;
    for (GpuPart { name, material, bounds }, range) in model.parts.iter().zip(&model.levels[0].ranges) {
        let material = material.map_or(NO_MATERIAL, |material| material as u32);
        parts.push(PartRecord {
            name: add_text(name)?,
            material,
            first_index: range.start,
            index_count: range.len() as u32,
            bounds: *bounds,
        });
    }
    let mut materials = memory::with_capacity(model.materials.len())?;
    for &Material { ref name, base_color, metallic, roughness, ref textures, .. } in &model.materials {
        let mut record =
            MaterialRecord { name: add_text(name)?, base_color, metallic, roughness, textures: [[0; 2]; 6] };
        for (slot, path) in record.textures.iter_mut().zip(textures.paths()) {
            *slot = add_text(path)?;
        }
        materials.push(record);
    }
    let mut levels = memory::with_capacity((model.levels.len() - 1) * parts.len())?;
    for &Level { error, ref ranges } in &model.levels[1..] {
        levels.extend(ranges.iter().map(|range| LevelRecord {
            first_index: range.start,
            index_count: range.len() as u32,
            error,
        }));
    }
    let attributes: Vec<_> = model.layout.attributes.iter().map(AttributeRecord::of).collect();
    let narrow = mesh.narrow_indices()?;
    let indices: &[u8] = narrow.as_deref().map_or(bytemuck::cast_slice(&mesh.indices), bytemuck::cast_slice);

    let record = [MeshRecord::of(model)];
    let mut sections = [
        Section::new(MESH, true, &record),
        Section::new(ATTRIBUTES, true, &attributes),
        Section::new(PARTS, true, &parts),
        Section::new(MATERIALS, false, &materials),
        Section::new(LEVELS, false, &levels),
        Section::new(TEXT, false, &text),
        Section::new(VERTICES, true, &mesh.vertices),
        Section::new(INDICES, true, &indices[..model.unpadded_index_bytes() as usize]),
    ];
    // Loaders check the section's size, so its padding is the zeros that align the next.
    if let ([.., vertices, indices], true) = (&mut sections, model.unpadded_index_bytes() < model.index_bytes()) {
        std::mem::swap(vertices, indices);
    }
    let extras = Extras::of(model.conventions, &model.materials, &mesh.images)?;
    let own = sections.into_iter().filter(|section| !section.bytes.is_empty());
    container::write(container::MESH_VERSION, &Vec::from_iter(own.chain(extras.sections(&mesh.images))), sink)
}

pub(super) fn read<'a>(
    file: &'a [u8],
    sections: &[Section<'a>],
    limits: &crate::Limits,
) -> Result<(Description, Buffers<'a>)> {
    let bytes = |tag| sections.iter().find(|section| section.tag == tag).map_or(&[][..], |section| section.bytes);
    let mesh = records::<MeshRecord>(MESH, bytes(MESH))?.next().ok_or_else(|| malformed(MESH, "is missing"))?;
    let attributes = records::<AttributeRecord>(ATTRIBUTES, bytes(ATTRIBUTES))?;
    let parts = records::<PartRecord>(PARTS, bytes(PARTS))?;
    let mut text = TextReader { text: bytes(TEXT), unread: bytes(TEXT).len() };

    let mut model = Description {
        layout: layout(attributes.clone())?,
        vertex_count: mesh.counts[0],
        parts: memory::with_capacity(parts.len())?,
        materials: Vec::new(),
        levels: levels(parts.clone(), records(LEVELS, bytes(LEVELS))?)?,
        bounds: mesh.bounds,
        conventions: Default::default(),
    };
    for PartRecord { name, material, bounds, .. } in parts {
        let material = (material != NO_MATERIAL).then_some(material as usize);
        model.parts.push(GpuPart { name: text.read(name)?, material, bounds });
    }
    for MaterialRecord { name, base_color, metallic, roughness, textures } in records(MATERIALS, bytes(MATERIALS))? {
        let [a, b, c, d, e, f] = textures.map(|path| text.read(path));
        let textures = Textures::from_paths([a?, b?, c?, d?, e?, f?]);
        memory::push(
            &mut model.materials,
            Material::basic(text.read(name)?, base_color, metallic, roughness, textures),
        )?;
    }
    model.validate(limits)?;

    // What follows from the rest must be what the file says, since simple loaders believe it.
    if MeshRecord::of(&model) != mesh || !model.layout.attributes.iter().map(AttributeRecord::of).eq(attributes) {
        return Err(malformed(MESH, "disagrees with the attributes or the parts"));
    }
    let (vertices, indices) = (bytes(VERTICES), bytes(INDICES));
    if vertices.len() as u64 != model.vertex_bytes() || indices.len() as u64 != model.unpadded_index_bytes() {
        return Err(malformed(MESH, "disagrees with the size of a buffer"));
    }
    check_indices(indices, &model).map(|()| (model, Buffers { vertices, indices: with_padding(indices, file) }))
}

/// A section and the bytes that round it up to a multiple of 4, unless the file ends first.
fn with_padding<'a>(section: &'a [u8], file: &'a [u8]) -> &'a [u8] {
    let start = section.as_ptr().addr().wrapping_sub(file.as_ptr().addr());
    file.get(start..).and_then(|rest| rest.get(..section.len().next_multiple_of(4))).unwrap_or(section)
}

fn levels(
    parts: impl ExactSizeIterator<Item = PartRecord>,
    simplified: impl ExactSizeIterator<Item = LevelRecord>,
) -> Result<Vec<Level>> {
    let range = |first: u32, count: u32| first..first.wrapping_add(count);
    let part_count = parts.len().max(1);
    let mut levels = vec![Level {
        error: 0.0,
        ranges: memory::collect(parts.map(|part| range(part.first_index, part.index_count)))?,
    }];
    for records in memory::collect(simplified)?.chunks(part_count) {
        let ranges = memory::collect(records.iter().map(|record| range(record.first_index, record.index_count)))?;
        memory::push(&mut levels, Level { error: records[0].error, ranges })?;
    }
    Ok(levels)
}

struct TextReader<'a> {
    text: &'a [u8],
    /// No two names share bytes, so a small file cannot hold a great many long ones.
    unread: usize,
}

impl TextReader<'_> {
    fn read(&mut self, [offset, len]: TextRecord) -> Result<String> {
        let fault = || malformed(TEXT, "lacks a name, or has one that is not UTF-8");
        self.unread = self.unread.checked_sub(len as usize).ok_or_else(fault)?;
        match self.text.get(offset as usize..).and_then(|rest| rest.get(..=len as usize)) {
            Some([name @ .., 0]) => String::from_utf8(memory::copied(name)?).map_err(|_| fault()),
            _ => Err(fault()),
        }
    }
}
