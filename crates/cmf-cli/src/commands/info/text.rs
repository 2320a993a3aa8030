//! `cmf info`, for people.

use std::path::Path;

use cmf::{
    Conventions, Field, FieldValue, Image, ImageUse, Inspected, Material, Mesh, Part, Semantic, Share, Statistics,
    printable,
};

use super::figures::{bounds, bytes_per_triangle, total};
use crate::words::{self, count, number};

/// More would bury the rest. `--json` lists them all.
const MOST_LISTED: usize = 20;

pub fn report(file: &Path, inspected: &Inspected) -> String {
    let Inspected { mesh, source, description, statistics, .. } = inspected;
    let size = format!(
        "{}, {:.1} bytes a triangle",
        words::bytes(total(&inspected.file_bytes)),
        bytes_per_triangle(inspected)
    );
    let gpu_size = words::bytes(total(&inspected.gpu_bytes));
    let levels = description.iter().flat_map(|model| &model.levels).skip(1);
    let levels =
        levels.map(|level| format!("{}, error {:.2e}", count(level.indices().len() / 3, "triangle"), level.error));
    let rows = [
        ("Format", vec![format(inspected)]),
        ("Triangles", vec![number(mesh.triangle_count())]),
        ("Vertices", vertices(statistics)),
        ("Attributes", vec![attributes(inspected)]),
        ("Bounds", extent(bounds(inspected))),
        ("Axes", axes(mesh.conventions())),
        ("Parts", listed(mesh.parts().iter().map(|part| part_line(part, mesh)))),
        ("Materials", listed(mesh.materials().iter().map(material_line))),
        ("Images", listed(mesh.images().enumerate().map(image_line))),
        ("Levels", levels.collect()),
        ("Size", [vec![size], shares(&inspected.file_bytes)].concat()),
        ("On a GPU", [vec![gpu_size], shares(&inspected.gpu_bytes)].concat()),
        ("Side files", listed(source.side_files.iter().map(|file| file.display().to_string()))),
        ("Not read", source.losses.iter().map(ToString::to_string).collect()),
        ("Problems", problems(statistics, &inspected.missing_images)),
    ];
    let mut text = format!("{}\n", printable(&file.to_string_lossy()));
    for (label, lines) in rows {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("  {:12}{}\n", if index == 0 { label } else { "" }, printable(line));
        }
    }
    text
}

fn format(Inspected { source, description, compressed, .. }: &Inspected) -> String {
    let mut facts = vec![source.format.extension().to_uppercase()];
    facts.extend(source.layout.map(|layout| format!("layout {layout}")));
    let mut attributes = description.iter().flat_map(|model| &model.layout.attributes);
    facts.extend(attributes.any(|attribute| attribute.grid.is_some()).then(|| "quantised".into()));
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

fn attributes(Inspected { mesh, description, .. }: &Inspected) -> String {
    let name = |(semantic, _): (Semantic, usize)| match description
        .as_ref()
        .and_then(|model| model.layout.attribute(semantic))
    {
        Some(stored) => format!("{} ({})", semantic.plural(), format!("{:?}", stored.format).to_lowercase()),
        None => semantic.plural().to_owned(),
    };
    let remark = if mesh.normals().is_none() { "; converting makes normals" } else { "" };
    Vec::from_iter(mesh.semantics().map(name)).join(", ") + remark
}

fn extent([min, max]: [[f64; 3]; 2]) -> Vec<String> {
    let sides = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    // Four digits of the longest side, wherever the model lies.
    let decimals = (3.0 - sides.into_iter().fold(0.0, f64::max).log10().floor()).clamp(0.0, 12.0) as usize;
    let spelled = |values: [f64; 3], separator| values.map(|value| format!("{value:.decimals$}")).join(separator);
    vec![format!("{}, from ({}) to ({})", spelled(sides, " x "), spelled(min, ", "), spelled(max, ", "))]
}

fn listed(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let ending = (more > 0).then(|| format!("and {} more, which --json lists", number(more)));
    lines.take(MOST_LISTED).chain(ending).collect()
}

fn named(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}

fn part_line(part: &Part, mesh: &Mesh) -> String {
    let material = part.material.map(|material| format!(", material {}", named(&mesh.materials()[material].name)));
    format!("{}: {}{}", named(&part.name), count(part.triangle_count(), "triangle"), material.unwrap_or_default())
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
    format!("{number}: {}, {}, {}", named(&image.name), image.media_type, words::bytes(image.bytes.len() as u64))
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
