//! Where the benchmarks find programs and keep files.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::command;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A program or library that `make` built.
pub fn built(name: &str) -> PathBuf {
    repository().join("target/release").join(name)
}

/// The folder of generated inputs, which are kept from run to run. `CMF_BENCH_INPUTS` moves it.
pub fn inputs() -> Result<PathBuf> {
    made(std::env::var_os("CMF_BENCH_INPUTS").map_or_else(|| repository().join("target/bench/inputs"), PathBuf::from))
}

/// The real meshes, if `CMF_CORPUS` names the folder that holds `corpus/`.
pub fn corpus() -> Option<PathBuf> {
    let corpus =
        std::env::var_os("CMF_CORPUS").map(|folder| Path::new(&folder).join("corpus")).filter(|path| path.is_dir());
    if corpus.is_none() {
        eprintln!("CMF_CORPUS names no folder with corpus/ in it, so the rows on real meshes are left out");
    }
    corpus
}

/// A path for an output.
pub fn scratch(name: &str) -> Result<PathBuf> {
    Ok(made(repository().join("target/bench/scratch"))?.join(name))
}

/// Compiles a C or C++ file from `peers/`, and returns the program.
pub fn peer(source: &str, flags: &[&str]) -> Result<PathBuf> {
    let program = scratch(source)?.with_extension("");
    let compiler = if source.ends_with(".c") { "cc" } else { "c++" };
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(source);
    command::run(Command::new(compiler).args(["-O3", "-DNDEBUG"]).arg(source).arg("-o").arg(&program).args(flags))?;
    Ok(program)
}

/// A Python that has Blender 5.0 as a module, installed where `make test-blender` puts it.
pub fn blender_python() -> Result<PathBuf> {
    let homes = std::env::var_os("BLENDER_ENVS").map_or_else(|| repository().join("target/bpy"), PathBuf::from);
    Ok(command::run(Command::new(repository().join("blender/environment")).arg("5.0").arg(homes))?.trim_end().into())
}

fn made(folder: PathBuf) -> Result<PathBuf> {
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}
