//! The exchange formats as Blender saves them, GLB as we write it, and tangents.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::{self, Job};
use crate::table::Table;
use crate::{command, inputs, places};

/// Each kind of file, and how its name ends.
const KINDS: [(&str, &str); 6] = [
    ("FBX", ".fbx"),
    ("GLB", ".glb"),
    ("binary PLY", ".ply"),
    ("text PLY", "-text.ply"),
    ("binary STL", ".stl"),
    ("text STL", "-text.stl"),
];

pub fn run() -> Result<Vec<Table>> {
    let (mut reading, mut others) = (Table::comparison(), Table::comparison());
    for (size, model) in [("textured", inputs::textured()?), ("small", inputs::small()?)] {
        for (kind, ending) in KINDS {
            let file = exported(&model, kind, &format!("{size}{ending}"))?;
            let (ours, theirs) = (Job::cmf(&file, "out.cmf", "")?.cost()?, Job::assimp(&file, "stlb", "")?.cost()?);
            reading.compare(&format!("{kind} to classic CMF"), size, ours, "assimp to STL", theirs);
        }
        let ours = Job::cmf(&model, "out.glb", "")?.cost()?;
        others.compare("OBJ to GLB", size, ours, "assimp to GLB", Job::assimp(&model, "glb2", "-jiv")?.cost()?);
        others.compare("OBJ to GLB", size, ours, "`gltfpack -noq`", Job::gltfpack(&model, "-noq")?.cost()?);

        let mesh = cmf::load(exported(&model, "GLB", &format!("{size}.glb"))?, &Default::default())?.mesh;
        let (normals, uvs) = mesh.normals().zip(mesh.uvs()).context("the model lacks normals or UVs")?;
        let (positions, like_mikktspace) = (mesh.positions(), meshopt::TangentOptions::Compatible);
        let theirs = measure::call(|| {
            Ok(meshopt::generate_tangents(
                positions.indices(),
                positions.values(),
                normals.values(),
                uvs.values(),
                like_mikktspace,
            ))
        })?;
        let ours =
            measure::call(|| Ok(cmf::edit(mesh.clone(), &cmf::Edits { tangents: true, ..Default::default() }, 0)?))?;
        others.compare("Tangents", size, ours, "meshoptimizer", theirs);
    }
    Ok(vec![reading, others])
}

fn exported(model: &Path, kind: &str, name: &str) -> Result<PathBuf> {
    inputs::cached(name, |path| {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/export.py");
        command::run(Command::new(places::blender_python()?).arg(script).arg(model).arg(kind).arg(path)).map(drop)
    })
}
