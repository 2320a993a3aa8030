//! The other ways in which OBJ is written, each about a million triangles.

use std::path::PathBuf;

use anyhow::Result;

use super::obj::check_beside_tinyobj;
use crate::inputs;
use crate::inputs::obj::{Floats, Style};
use crate::inputs::shapes::{self, Faces};
use crate::measure::Job;
use crate::table::Table;

pub fn run() -> Result<Vec<Table>> {
    let (mut checks, mut conversions) = (Table::comparison(), Table::comparison());
    for name in NAMES {
        let path = input(name)?;
        let (checked, parsed) = check_beside_tinyobj(&path)?;
        checks.compare("`cmf check`", name, checked, "tinyobjloader", parsed);
        // gltfpack makes no normals, so where the file has none, neither do we.
        let flags = if matches!(name, "colours" | "hard-edged") { "--layout v2 -v --colors" } else { "--layout v2" };
        let (ours, theirs) = (Job::cmf(&path, "out.cmf", flags)?.cost()?, Job::gltfpack(&path, "-noq")?.cost()?);
        conversions.compare(&format!("`cmf {flags}`"), name, ours, "`gltfpack -noq`", theirs);
    }
    Ok(vec![checks, conversions])
}

const NAMES: [&str; 11] = [
    "quads",
    "n-gons",
    "crlf",
    "tabs",
    "long-floats",
    "exponents",
    "negative-indices",
    "colours",
    "5000-groups",
    "hard-edged",
    "shuffled",
];

pub fn input(name: &str) -> Result<PathBuf> {
    let shape = || match name {
        "quads" => shapes::textured(900, 560, Faces::Quads),
        "n-gons" => shapes::textured(1080, 700, Faces::Polygons),
        "colours" => shapes::scan(800, 630),
        "hard-edged" => shapes::hard_edged(800, 630),
        "shuffled" => shapes::textured(900, 560, Faces::Triangles).shuffled(),
        _ => shapes::textured(900, 560, Faces::Triangles),
    };
    let style = Style {
        floats: match name {
            "long-floats" => Floats::Long,
            "exponents" => Floats::Exponent,
            _ => Floats::Fixed,
        },
        crlf: name == "crlf",
        padded: name == "tabs",
        negative_indices: name == "negative-indices",
        colors: name == "colours",
        group_size: if name == "5000-groups" { 200 } else { 0 },
    };
    inputs::obj(name, shape, style)
}
