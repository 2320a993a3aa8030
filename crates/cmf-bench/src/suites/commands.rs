//! Whole folders, `cmf info` and `cmf preview`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::inputs::obj::Style;
use crate::inputs::shapes::{self, Faces};
use crate::measure::Job;
use crate::table::{Table, megabytes, time};
use crate::{inputs, places};

pub fn run() -> Result<Vec<Table>> {
    Ok(vec![props()?, many_files()?, looking()?])
}

/// 200 models of 100 to 2,000 triangles.
fn props() -> Result<Table> {
    let as_obj = inputs::cached("props-obj", |folder| {
        fs::create_dir(folder)?;
        (0..200).try_for_each(|number| {
            let shape = shapes::textured(10 + number % 20 * 2, 5 + number / 20 * 16 / 9, Faces::Triangles);
            inputs::obj::write(&shape, Style::default(), &folder.join(format!("{number}.obj")))
        })
    })?;
    let as_glb = inputs::cached("props-glb", |folder| {
        fs::create_dir(folder)?;
        (0..200).try_for_each(|number| {
            let (from, to) = (as_obj.join(format!("{number}.obj")), folder.join(format!("{number}.glb")));
            Ok(cmf::convert(&from, &to, &Default::default(), &Default::default()).map(drop)?)
        })
    })?;
    let mut table = Table::comparison();
    let mut folders = vec![("200 generated, as OBJ", as_obj), ("200 generated, as GLB", as_glb)];
    if let Some(corpus) = places::corpus() {
        folders.push(("200 real props", real_props(&corpus)?));
        folders.push(("200 real props that share 4 images", textured_props(&corpus)?));
    }
    for (name, folder) in folders {
        let ours = Job::cmf(&folder, "packed", "--pack")?.cost()?;
        for (peer, at_once) in [("`gltfpack -cc` on each", "1"), ("the same, one a core", "$(nproc)")] {
            table.compare("`cmf in out --pack`", name, ours, peer, gltfpack_on_each(&folder, at_once)?.cost()?);
        }
    }
    Ok(table)
}

/// The corpus's props as GLB with no images, over and over.
fn real_props(corpus: &Path) -> Result<PathBuf> {
    let save = cmf::SaveOptions { images: Some(cmf::Images::None), ..Default::default() };
    inputs::cached("props-real", |folder| {
        fs::create_dir(folder)?;
        for (number, prop) in (0..200).zip(super::codec::props(corpus)?.iter().cycle()) {
            cmf::convert(prop, &folder.join(format!("{number}.glb")), &Default::default(), &save)?;
        }
        Ok(())
    })
}

/// The same as their artist saved them: glTF, with buffers and images beside it.
fn textured_props(corpus: &Path) -> Result<PathBuf> {
    inputs::cached("props-textured", |folder| {
        fs::create_dir(folder)?;
        for (number, prop) in (0..200).zip(super::codec::props(corpus)?.iter().cycle()) {
            fs::copy(prop, folder.join(format!("{number}.gltf")))?;
        }
        for entry in corpus.join("props").read_dir()? {
            let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            if path.extension().is_some_and(|extension| extension != "gltf") {
                fs::copy(path, folder.join(name))?;
            }
        }
        Ok(())
    })
}

fn gltfpack_on_each(folder: &Path, at_once: &str) -> Result<Job> {
    let models = r#"ls -I '*.bin' -I '*.png' "$1""#;
    let script = format!(r#"mkdir "$2" && {models} | xargs -P {at_once} -I@ gltfpack -cc -i "$1/@" -o "$2/@.glb""#);
    Job::new("sh").arg("-c").arg(script).arg("sh").arg(folder).output("gltfpacked")
}

fn many_files() -> Result<Table> {
    let mut table = Table::new(&["Files of 100 triangles", "`cmf in out --pack`", "Time a file", "Memory"]);
    for (name, files) in [("200", 200), ("2,000", 2_000), ("20,000", 20_000)] {
        let cost = Job::cmf(&copies(files)?, "packed", "--pack")?.cost()?;
        let memory = megabytes(cost.bytes.unwrap_or(0));
        table.row(vec![name.into(), time(cost.seconds), time(cost.seconds / files as f64), memory]);
    }
    Ok(table)
}

/// A tree with a hundred files in each folder.
fn copies(files: usize) -> Result<PathBuf> {
    let model = inputs::obj("tiny", || shapes::textured(10, 5, Faces::Triangles), Style::default())?;
    inputs::cached(&format!("copies-{files}"), |root| {
        (0..files).try_for_each(|number| {
            let folder = root.join(format!("set_{}", number / 100));
            fs::create_dir_all(&folder)?;
            Ok(fs::copy(&model, folder.join(format!("prop_{number}.obj"))).map(drop)?)
        })
    })
}

fn looking() -> Result<Table> {
    let mut table = Table::comparison();
    let cmf = |subcommand: &str, model: &Path| Job::new(places::built("cmf")).arg(subcommand).arg(model);
    for (name, path) in [("scan", inputs::scan()?), ("textured", inputs::textured()?), ("small", inputs::small()?)] {
        let converted = Job::cmf(&path, "out.cmf", "--layout v2")?.cost()?;
        let drawn = cmf("preview", &path).output("out.png")?.cost()?;
        table.compare("`cmf preview`", name, drawn, "`cmf --layout v2`", converted);
        let described = Job::new("assimp").arg("info").arg(&path).cost()?;
        table.compare("`cmf info`", name, cmf("info", &path).cost()?, "`assimp info`", described);
    }
    Ok(table)
}
