//! The inputs, generated the same on every run.

pub mod awkward;
pub mod fbx;
pub mod obj;
pub mod scenes;
pub mod shapes;

use std::path::{Path, PathBuf};

use anyhow::Result;
use obj::Style;
use shapes::{Faces, Shape};

use crate::places;

/// The input of this name. If it is not there yet, `make` writes it to the path that it is given.
pub fn cached(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let path = places::inputs()?.join(name);
    if !path.exists() {
        let unfinished = path.with_file_name(format!("unfinished-{}-{name}", std::process::id()));
        make(&unfinished)?;
        std::fs::rename(unfinished, &path)?;
    }
    Ok(path)
}

pub fn obj(name: &str, shape: impl FnOnce() -> Shape, style: Style) -> Result<PathBuf> {
    cached(&format!("{name}.obj"), |path| obj::write(&shape(), style, path))
}

/// 2.4 M triangles with positions only, as MeshLab writes a scan.
pub fn scan() -> Result<PathBuf> {
    obj("scan", || shapes::scan(1200, 1000), Style::default())
}

/// 2.25 M triangles with UVs in islands and with normals, as Blender writes them.
pub fn textured() -> Result<PathBuf> {
    obj("textured", || shapes::textured(1500, 750, Faces::Triangles), Style::default())
}

/// The same kind of model with 1,000 triangles.
pub fn small() -> Result<PathBuf> {
    obj("small", || shapes::textured(25, 20, Faces::Triangles), Style::default())
}

/// `input` converted by the library, under `name`.
pub fn converted(input: &Path, name: &str, options: &cmf::SaveOptions) -> Result<PathBuf> {
    cached(name, |path| Ok(cmf::convert(input, path, &Default::default(), options).map(drop)?))
}
