//! `cmf info --json`

use std::path::Path;

use cmf::{Field, FieldValue, ImageSlot, ImageUse, Material, Semantic, Share, VertexFormat};
use serde_json::{Map, Value, json};

use super::facts::Facts;
use super::figures::decimal;
use super::scene_json;

pub(super) fn report(file: &Path, facts: &Facts) -> Value {
    let Facts { source, statistics, conventions, .. } = facts;
    let attribute = |&(semantic, format, values): &(Semantic, Option<VertexFormat>, usize)| {
        let format = format.unwrap_or(semantic.float_format());
        json!({ "name": semantic.name(), "values": values, "format": format!("{format:?}").to_lowercase() })
    };
    json!({
        "file": file.to_string_lossy(),
        "format": source.format.extension(),
        "layout": source.layout.map(|layout| layout.to_string()),
        "compressed": facts.compressed,
        "bytes": facts.bytes(),
        "bytes_per_triangle": facts.bytes_per_triangle(),
        "file_bytes": shares(facts.file_bytes),
        "gpu_bytes": shares(facts.gpu_bytes),
        "triangles": facts.triangles,
        "vertices": statistics.vertices,
        "points": statistics.points,
        "added_by_uv_seams": statistics.added_by_uv_seams,
        "added_by_hard_edges": statistics.added_by_hard_edges,
        "added_otherwise": statistics.added_otherwise,
        "zero_area_triangles": statistics.zero_area_triangles,
        "opposed_triangles": statistics.opposed_triangles,
        "bounds": facts.bounds.map(|[min, max]| json!({ "min": min, "max": max })),
        "attributes": Value::from_iter(facts.attributes.iter().map(attribute)),
        "parts": Value::from_iter(facts.parts.iter().map(|(name, material, triangles)| {
            json!({ "name": name, "material": material, "triangles": triangles })
        })),
        "materials": Value::from_iter(facts.materials.iter().map(material)),
        "images": Value::from_iter(facts.images.iter().map(|image| {
            json!({ "name": image.name, "type": image.media_type, "bytes": image.bytes.len() })
        })),
        "missing_images": facts.missing_images,
        "up": format!("{:?}", conventions.up).to_lowercase(),
        "left_handed": conventions.left_handed,
        "flip_v": conventions.flip_v,
        "levels": Value::from_iter(facts.levels.iter().map(|&(triangles, error)| {
            json!({ "triangles": triangles, "error": decimal(error) })
        })),
        "scene": facts.scene.map(scene_json::report),
        "side_files": Value::from_iter(source.side_files.iter().map(|file| file.to_string_lossy())),
        "not_read": source.left_out,
        "notes": source.notes,
    })
}

/// In ASCII alone, so that no name can steer a terminal or be misread in a code page.
pub(super) fn document(reports: &[Value]) -> String {
    let mut ascii = String::new();
    for c in serde_json::to_string_pretty(reports).expect("a value always prints").chars() {
        match c {
            ..='~' => ascii.push(c),
            _ => ascii.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    ascii + "\n"
}

fn shares(shares: &[Share]) -> Value {
    Value::from_iter(shares.iter().map(|share| json!({ "name": share.name, "bytes": share.bytes })))
}

fn material(material: &Material) -> Value {
    let textures = Map::from_iter(material.textures.iter().map(|(slot, path)| (slot.name().to_owned(), path.into())));
    let usage = |slot: ImageSlot| (slot.name().to_owned(), fields(ImageUse::FIELDS, &material.images[slot]));
    let mut json = fields(Material::FIELDS, material);
    (json["name"], json["textures"]) = (material.name.clone().into(), textures.into());
    json["images"] = Map::from_iter(material.slots().map(usage)).into();
    json
}

fn fields<T>(fields: &[Field<T>], owner: &T) -> Value {
    let value = |field: &Field<T>| match field.of(owner) {
        FieldValue::Floats(&[number]) => decimal(number).into(),
        FieldValue::Floats(numbers) => numbers.iter().copied().map(decimal).collect(),
        FieldValue::Flag(flag) => flag.into(),
        FieldValue::Choice(_, word) => word.into(),
        FieldValue::Index(index) => Value::from(index),
    };
    fields.iter().map(|field| (field.name, value(field))).collect()
}
