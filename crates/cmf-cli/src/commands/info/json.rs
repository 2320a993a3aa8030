//! `cmf info --json`

use std::path::Path;

use cmf::{Field, FieldValue, ImageSlot, ImageUse, Inspected, Material, Semantic, Share};
use serde_json::{Map, Value, json};

use super::figures::{bounds, bytes_per_triangle, decimal, total};

pub fn report(file: &Path, inspected: &Inspected) -> Value {
    let Inspected { mesh, source, description, statistics, .. } = inspected;
    let attribute = |(semantic, values): (Semantic, usize)| {
        let stored = description.as_ref().and_then(|description| description.layout.attribute(semantic));
        let format = stored.map_or(semantic.float_format(), |stored| stored.format);
        json!({ "name": semantic.name(), "values": values, "format": format!("{format:?}").to_lowercase() })
    };
    let parts = mesh.parts().iter();
    let levels = match description {
        Some(model) => Vec::from_iter(model.levels.iter().map(|level| (level.indices().len() / 3, level.error))),
        None => vec![(mesh.triangle_count(), 0.0)],
    };
    let [min, max] = bounds(inspected);
    json!({
        "file": file.to_string_lossy(),
        "format": source.format.extension(),
        "layout": source.layout.map(|layout| layout.to_string()),
        "compressed": inspected.compressed,
        "bytes": total(&inspected.file_bytes),
        "bytes_per_triangle": bytes_per_triangle(inspected),
        "file_bytes": shares(&inspected.file_bytes),
        "gpu_bytes": shares(&inspected.gpu_bytes),
        "triangles": mesh.triangle_count(),
        "vertices": statistics.vertices,
        "points": statistics.points,
        "added_by_uv_seams": statistics.added_by_uv_seams,
        "added_by_hard_edges": statistics.added_by_hard_edges,
        "added_otherwise": statistics.added_otherwise,
        "zero_area_triangles": statistics.zero_area_triangles,
        "opposed_triangles": statistics.opposed_triangles,
        "bounds": { "min": min, "max": max },
        "attributes": Value::from_iter(mesh.semantics().map(attribute)),
        "parts": Value::from_iter(parts.map(|part| {
            json!({ "name": part.name, "material": part.material, "triangles": part.triangle_count() })
        })),
        "materials": Value::from_iter(mesh.materials().iter().map(material)),
        "images": Value::from_iter(mesh.images().map(|image| {
            json!({ "name": image.name, "type": image.media_type, "bytes": image.bytes.len() })
        })),
        "missing_images": inspected.missing_images,
        "up": format!("{:?}", mesh.conventions().up).to_lowercase(),
        "left_handed": mesh.conventions().left_handed,
        "flip_v": mesh.conventions().flip_v,
        "levels": Value::from_iter(levels.into_iter().map(|(triangles, error)| {
            json!({ "triangles": triangles, "error": decimal(error) })
        })),
        "side_files": Value::from_iter(source.side_files.iter().map(|file| file.to_string_lossy())),
        "not_read": source.left_out,
        "notes": source.notes,
    })
}

/// In ASCII alone, so that no name can steer a terminal or be misread in a code page.
pub fn document(reports: &[Value]) -> String {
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
