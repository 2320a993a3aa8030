//! `cmf info`, for people.

use std::path::Path;

use cmf::{Conventions, Field, FieldValue, Image, ImageUse, Layout, Material, Semantic, Share, Statistics, printable};

use super::facts::Facts;
use super::figures::total;
use super::lines::{listed, named};
use super::scene_text;
use crate::words::{self, count, number};

pub(super) fn report(file: &Path, facts: &Facts) -> String {
    let Facts { source, statistics, .. } = facts;
    let each = facts.bytes_per_triangle().map(|bytes| format!(", {bytes:.1} bytes a triangle"));
    let (size, gpu_size) =
        (words::bytes(facts.bytes()) + &each.unwrap_or_default(), words::bytes(total(facts.gpu_bytes)));
    let levels = facts
        .levels
        .iter()
        .skip(1)
        .map(|(triangles, error)| format!("{}, error {error:.2e}", count(*triangles, "triangle")));
    let stored = facts.levels.first().filter(|&&(stored, _)| stored != facts.triangles);
    let stored = stored.map(|&(stored, _)| format!(" drawn, from {} stored", number(stored)));
    // A scene's nodes and meshes say more than its parts would.
    let parts = if source.layout == Some(Layout::V3) { &[] } else { &facts.parts[..] };
    let unread = source
        .losses
        .iter()
        .map(|loss| format!("{loss}{}", if loss.is_kept_by_scenes() { ", without --scene" } else { "" }));
    let geometry = [
        ("Format", vec![format(facts)]),
        ("Triangles", vec![number(facts.triangles) + &stored.unwrap_or_default()]),
        ("Vertices", vertices(statistics)),
        ("Attributes", Vec::from_iter(attributes(facts))),
        ("Bounds", facts.bounds.map(extent).unwrap_or_default()),
        ("Axes", axes(facts.conventions)),
        ("Parts", listed(parts.iter().map(|part| part_line(part, facts.materials)))),
    ];
    let rest = [
        ("Materials", listed(facts.materials.iter().map(material_line))),
        ("Images", listed(facts.images.iter().cloned().enumerate().map(image_line))),
        ("Levels", levels.collect()),
        ("Size", [vec![size], shares(facts.file_bytes)].concat()),
        ("On a GPU", [vec![gpu_size], shares(facts.gpu_bytes)].concat()),
        ("Side files", listed(source.side_files.iter().map(|file| file.display().to_string()))),
        ("Not read", unread.collect()),
        ("Problems", problems(statistics, facts.missing_images)),
    ];
    let rows = geometry.into_iter().chain(facts.scene.into_iter().flat_map(scene_text::rows)).chain(rest);
    let mut text = format!("{}\n", printable(&file.to_string_lossy()));
    for (label, lines) in rows {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("  {:12}{}\n", if index == 0 { label } else { "" }, printable(line));
        }
    }
    text
}

fn format(Facts { source, quantized, compressed, .. }: &Facts) -> String {
    let mut facts = vec![source.format.extension().to_uppercase()];
    facts.extend(source.layout.map(|layout| format!("layout {layout}")));
    facts.extend(quantized.then(|| "quantised".into()));
    facts.extend(compressed.then(|| "compressed".into()));
    facts.join(", ")
}

fn vertices(statistics: &Statistics) -> Vec<String> {
    let total = number(statistics.vertices);
    let causes = [
        (statistics.points, "points, as a modelling program counts them"),
        (statistics.added_by_uv_seams, "added by UV seams"),
        (statistics.added_by_hard_edges, "added by hard edges"),
        (statistics.added_otherwise, "added by colours, tangents or other differences"),
    ];
    let causes = causes.into_iter().filter(|&(vertices, _)| vertices > 0 && vertices < statistics.vertices);
    let lines = causes.map(|(vertices, cause)| format!("  {:>width$} {cause}", number(vertices), width = total.len()));
    [total.clone()].into_iter().chain(lines).collect()
}

fn attributes(Facts { attributes, .. }: &Facts) -> Option<String> {
    let names = attributes.chunk_by(|a, b| a.0 == b.0).map(|forms| {
        let formats = Vec::from_iter(forms.iter().filter_map(|own| Some(format!("{:?}", own.1?).to_lowercase())));
        let name = forms[0].0.plural();
        if formats.is_empty() { name.to_owned() } else { format!("{name} ({})", formats.join(" or ")) }
    });
    let remark = if attributes.iter().any(|own| own.0 == Semantic::Normal) { "" } else { "; converting makes normals" };
    (!attributes.is_empty()).then(|| Vec::from_iter(names).join(", ") + remark)
}

fn extent([min, max]: [[f64; 3]; 2]) -> Vec<String> {
    let sides = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    // Four digits of the longest side, wherever the model lies.
    let decimals = (3.0 - sides.into_iter().fold(0.0, f64::max).log10().floor()).clamp(0.0, 12.0) as usize;
    let spelled = |values: [f64; 3], separator| values.map(|value| format!("{value:.decimals$}")).join(separator);
    vec![format!("{}, from ({}) to ({})", spelled(sides, " x "), spelled(min, ", "), spelled(max, ", "))]
}

fn part_line(&(name, material, triangles): &(&str, Option<usize>, usize), materials: &[Material]) -> String {
    let material = material.map(|material| format!(", material {}", named(&materials[material].name)));
    format!("{}: {}{}", named(name), count(triangles, "triangle"), material.unwrap_or_default())
}

/// Its colour, and all else that is not as by default.
fn material_line(material: &Material) -> String {
    let Material { name, base_color, metallic, roughness, .. } = material;
    let color = base_color.map(|value| format!("{value:.2}")).join(" ");
    let usual = Material { base_color: *base_color, metallic: *metallic, roughness: *roughness, ..Material::default() };
    let mut facts = vec![format!("colour {color}, metallic {metallic:.2}, roughness {roughness:.2}")];
    facts.extend(differences(Material::FIELDS, material, &usual));
    for slot in material.slots() {
        let usage = &material.images[slot];
        let image = usage.embedded.map_or_else(|| material.textures[slot].clone(), |number| format!("image {number}"));
        let details = differences(ImageUse::FIELDS, &ImageUse { embedded: None, ..*usage }, &usual.images[slot]);
        let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
        facts.push(format!("{} from {image}{details}", slot.name().replace('_', " ")));
    }
    format!("{}: {}", named(name), facts.join(", "))
}

fn differences<T>(fields: &[Field<T>], own: &T, usual: &T) -> Vec<String> {
    let described = |field: &Field<T>| {
        let value = match field.of(own) {
            FieldValue::Floats(numbers) => numbers.iter().map(|number| format!(" {number:.2}")).collect(),
            FieldValue::Choice(_, word) => format!(" {word}"),
            FieldValue::Index(Some(index)) => format!(" {index}"),
            FieldValue::Flag(_) | FieldValue::Index(None) => String::new(),
        };
        field.name.replace('_', " ") + &value
    };
    fields.iter().filter(|field| field.of(own) != field.of(usual)).map(described).collect()
}

fn image_line((number, image): (usize, Image)) -> String {
    let kind = cmf::GpuImage::open(&image.bytes, &Default::default()).map_or(image.media_type.to_string(), |gpu| {
        let ([width, height], levels) = (gpu.size(), words::count(gpu.levels().len(), "level"));
        format!("{}, {}, {width}x{height}, {levels}", image.media_type, gpu.format().name())
    });
    format!("{number}: {}, {kind}, {}", named(&image.name), words::bytes(image.bytes.len() as u64))
}

/// Nothing if they are the usual ones.
fn axes(conventions: Conventions) -> Vec<String> {
    let Conventions { up, left_handed, flip_v } = conventions;
    let line = format!(
        "+{up:?} up, {}-handed, V {}",
        if left_handed { "left" } else { "right" },
        if flip_v { "down" } else { "up" }
    );
    Vec::from_iter((conventions != Conventions::default()).then_some(line))
}

fn shares(shares: &[Share]) -> Vec<String> {
    let total = total(shares);
    let line = |&Share { name, bytes, .. }| {
        format!("  {:>8} {:>3.0}% {name}", words::bytes(bytes), 100.0 * bytes as f64 / total as f64)
    };
    shares.iter().filter(|share| share.bytes < total).map(line).collect()
}

fn problems(statistics: &Statistics, missing_images: &[String]) -> Vec<String> {
    let faults = [
        (statistics.zero_area_triangles, "with no area"),
        (statistics.opposed_triangles, "with normals that oppose the winding; `cmf preview` shows which side is which"),
    ];
    let faults = faults.into_iter().filter(|&(triangles, _)| triangles > 0);
    let lines = Vec::from_iter(faults.map(|(triangles, fault)| format!("{} {fault}", count(triangles, "triangle"))));
    let lines = [lines, listed(missing_images.iter().map(|path| format!("image \"{path}\" is missing")))].concat();
    if lines.is_empty() { vec!["none".into()] } else { lines }
}
