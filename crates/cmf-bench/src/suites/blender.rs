//! The add-on beside Blender's own exporters and importer. Memory is what the operator adds to
//! Blender's peak.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::inputs::obj::Style;
use crate::inputs::shapes::{self, Faces};
use crate::measure::Cost;
use crate::table::Table;
use crate::{command, inputs, places};

pub fn run() -> Result<Vec<Table>> {
    let blender = Blender::new()?;
    let mut table = Table::comparison();
    let quads = || shapes::textured(1500, 750, Faces::Quads);
    let scenes = [
        ("textured", "textured", inputs::textured()?),
        ("textured, in quads", "textured-quads", inputs::obj("textured-quads", quads, Style::default())?),
        ("2,000 objects of 80 triangles", "spheres", "ico_sphere".into()),
        ("2,000 objects of 12 triangles", "cubes", "cube".into()),
    ];
    for (input, name, recipe) in scenes {
        let scene = inputs::cached(&format!("{name}.blend"), |path| blender.run(&recipe, "make", path, "").map(drop))?;
        let export = |operator, file, settings| blender.cost(&scene, operator, file, settings);
        let classic = export("export_scene.cmf", "scene.cmf", "")?;
        table.compare("Export classic", input, classic, "OBJ export", export("wm.obj_export", "scene.obj", "")?);
        let packed = export("export_scene.cmf", "packed.cmf", "pack=True")?;
        table.compare("Export packed", input, packed, "glTF export", export("export_scene.gltf", "scene.glb", "")?);

        let import = |operator, file, settings| blender.cost(Path::new("-"), operator, file, settings);
        let obj = import("wm.obj_import", "scene.obj", "")?;
        // Classic has no parts, so many objects would come back as one, which is less work.
        if name.starts_with("textured") {
            for (job, settings) in [("Import classic", ""), ("Import classic, fixed normals", "fixed_normals=True")] {
                table.compare(job, input, import("import_scene.cmf", "scene.cmf", settings)?, "OBJ import", obj);
            }
        }
        table.compare("Import packed", input, import("import_scene.cmf", "packed.cmf", "")?, "OBJ import", obj);
    }
    Ok(vec![table])
}

struct Blender {
    python: PathBuf,
    add_on: PathBuf,
}

impl Blender {
    /// Packs the add-on with the library that `make` built.
    fn new() -> Result<Self> {
        let in_repository = |path| places::repository().join(path);
        let printed_path = |command: &mut Command| command::run(command).map(|line| PathBuf::from(line.trim_end()));
        let python = places::blender_python()?;
        let package = [in_repository("blender/package.py"), places::built("libcmf.so"), places::scratch("add-on")?];
        Ok(Self { add_on: printed_path(Command::new(&python).args(package))?, python })
    }

    fn run(&self, scene: &Path, operator: &str, file: &Path, settings: &str) -> Result<String> {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/in_blender.py");
        let words = [&script, &self.add_on, scene, operator.as_ref(), file];
        command::run(Command::new(&self.python).args(words).args(settings.split_whitespace()))
    }

    fn cost(&self, scene: &Path, operator: &str, file: &str, settings: &str) -> Result<Cost> {
        let printed = self.run(scene, operator, &places::scratch(file)?, settings)?;
        let figures = printed.lines().find_map(|line| line.strip_prefix("cost ")?.split_once(' '));
        let (seconds, bytes) = figures.with_context(|| format!("{operator} printed no cost"))?;
        Ok(Cost { seconds: seconds.parse()?, bytes: Some(bytes.parse()?) })
    }
}
