//! The main job: OBJ to classic CMF and to BOB.

use std::path::Path;

use anyhow::Result;
use cmf::Mesh;

use crate::measure::{self, Cost, Job};
use crate::table::{Table, megabytes};
use crate::{inputs, places};

pub fn run() -> Result<Vec<Table>> {
    let mut table = Table::comparison();
    let mut memory = Table::new(&["Input", "Peak memory of `cmf x.obj x.cmf`", "The mesh's arrays", "Ratio"]);
    for (name, path) in [("scan", inputs::scan()?), ("textured", inputs::textured()?)] {
        let (checked, parsed) = check_beside_tinyobj(&path)?;
        table.compare("`cmf check`", name, checked, "tinyobjloader", parsed);
        table.compare(
            "`cmf::load`, with normals",
            name,
            measure::call(|| Ok(cmf::load(&path, &Default::default())?))?,
            "tinyobjloader",
            parsed,
        );
        let (converted, exported) = (Job::cmf(&path, "out.cmf", "")?.cost()?, Job::assimp(&path, "stlb", "")?.cost()?);
        table.compare("`cmf x.obj x.cmf`", name, converted, "`assimp export`", exported);
        table.compare("`bob x.obj`", name, bob(&path)?, "`assimp export`", exported);

        let (peak, arrays) = (converted.bytes.unwrap_or(0), array_bytes(&cmf::load(&path, &Default::default())?.mesh));
        memory.row(vec![
            name.into(),
            megabytes(peak),
            megabytes(arrays),
            format!("{:.2}", peak as f64 / arrays as f64),
        ]);
    }
    let small = inputs::small()?;
    let packed = Job::gltfpack(&small, "")?.cost()?;
    table.compare("`cmf x.obj x.cmf`", "small", Job::cmf(&small, "out.cmf", "")?.cost()?, "gltfpack", packed);
    table.compare("`bob x.obj`", "small", bob(&small)?, "gltfpack", packed);
    Ok(vec![table, memory])
}

pub fn check_beside_tinyobj(path: &Path) -> Result<(Cost, Cost)> {
    let tinyobj = places::peer("tinyobj.cpp", &["-ltinyobjloader"])?;
    Ok((Job::new(places::built("cmf")).arg("check").arg(path).cost()?, Job::new(tinyobj).arg(path).cost()?))
}

fn bob(path: &Path) -> Result<Cost> {
    Job::new(places::built("bob")).arg(path).writes(path.with_extension("bob")).cost()
}

/// Values and indices, with a list that attributes share counted once.
fn array_bytes(mesh: &Mesh) -> u64 {
    let (positions, normals, uvs) = (mesh.positions(), mesh.normals(), mesh.uvs());
    let values = size_of_val(positions.values())
        + normals.map_or(0, |a| size_of_val(a.values()))
        + uvs.map_or(0, |a| size_of_val(a.values()));
    let mut lists = Vec::from_iter(
        [positions.indices(), normals.and_then(|a| a.indices()), uvs.and_then(|a| a.indices())].into_iter().flatten(),
    );
    lists.sort_by_key(|list| list.as_ptr());
    lists.dedup_by_key(|list| list.as_ptr());
    (values + lists.into_iter().map(size_of_val).sum::<usize>()) as u64
}
