//! The steps between reading and writing, each within a whole conversion.

use anyhow::Result;

use super::spellings;
use crate::inputs;
use crate::measure::Job;
use crate::table::Table;

pub fn run() -> Result<Vec<Table>> {
    let mut table = Table::comparison();
    let (scan, small) = (("scan", inputs::scan()?), ("small", inputs::small()?));
    let [hard, polygons, shuffled, quads] =
        ["hard-edged", "n-gons", "shuffled", "quads"].map(|name| spellings::input(name).map(|path| (name, path)));
    let (hard, polygons, shuffled, quads) = (hard?, polygons?, shuffled?, quads?);

    let beside_assimp = [
        ("Normals", &scan, "", "stlb", "-gsn"),
        ("Normals", &hard, "", "stlb", "-gsn"),
        ("Triangulation", &polygons, "", "stlb", "-tri"),
        ("Welding", &shuffled, "--layout v1", "plyb", "-jiv"),
    ];
    for (step, (name, path), flags, format, their_flags) in beside_assimp {
        let (ours, theirs) =
            (Job::cmf(path, "out.cmf", flags)?.cost()?, Job::assimp(path, format, their_flags)?.cost()?);
        table.compare(step, name, ours, &format!("`assimp export {their_flags}`"), theirs);
    }
    let beside_gltfpack = [
        ("Ordering", &small, "--layout v2", "-noq"),
        ("Quantising", &quads, "--layout v2 --quantize", ""),
        ("One level of detail", &quads, "--layout v2 --lods 1", "-noq -si 0.5"),
        ("One level of detail", &small, "--layout v2 --lods 1", "-noq -si 0.5"),
    ];
    for (step, (name, path), flags, their_flags) in beside_gltfpack {
        let (ours, theirs) = (Job::cmf(path, "out.cmf", flags)?.cost()?, Job::gltfpack(path, their_flags)?.cost()?);
        table.compare(step, name, ours, &format!("`{}`", format!("gltfpack {their_flags}").trim()), theirs);
    }
    Ok(vec![table])
}
