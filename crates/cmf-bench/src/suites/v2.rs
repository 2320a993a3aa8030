//! Making and opening stored version 2 files.

use anyhow::{Context, Result};
use cmf::View;

use super::spellings;
use crate::measure::{self, Job};
use crate::table::Table;
use crate::{inputs, places};

pub fn run() -> Result<Vec<Table>> {
    let mut making = Table::comparison();
    let mut files = Table::new(&["Input", "`View::open`", "On one core", "`memcpy`", "ACMR", "meshoptimizer's ACMR"]);
    let all = [
        ("scan", inputs::scan()?, "-v"),
        ("textured", inputs::textured()?, ""),
        ("shuffled", spellings::input("shuffled")?, ""),
    ];
    for (name, path, flags) in all {
        let ours = Job::cmf(&path, "v2.cmf", "--layout v2")?.flags(flags).cost()?;
        making.compare(
            &format!("`{}`", format!("cmf --layout v2 {flags}").trim()),
            name,
            ours,
            "`gltfpack -noq`",
            Job::gltfpack(&path, "-noq")?.cost()?,
        );

        let file = std::fs::read(places::scratch("v2.cmf")?)?;
        let speed = |cost: measure::Cost| format!("{:.0} GB/s", file.len() as f64 / cost.seconds / 1e9);
        let open =
            |threads| measure::call(|| Ok(View::open_with_threads(&file, &Default::default(), threads)?)).map(speed);
        let mut copy = file.clone();
        let copied = measure::call(|| {
            std::hint::black_box(&mut copy).copy_from_slice(&file);
            Ok(())
        })?;

        let view = View::open(&file, &Default::default())?;
        let indices: Vec<u32> = bytemuck::pod_collect_to_vec(view.indices().context("stored indices")?);
        let vertices = view.description().vertex_count as usize;
        let acmr = |indices: &[u32], vertices| {
            format!("{:.3}", meshopt::analyze_vertex_cache(indices, vertices, 16, 0, 0).acmr)
        };
        let unordered = cmf::load_gpu(&path, &cmf::LoadOptions::default())?;
        let count = unordered.description().vertex_count as usize;
        let reference = meshopt::optimize_vertex_cache(unordered.indices(), count);
        files.row(vec![
            name.into(),
            open(0)?,
            open(1)?,
            speed(copied),
            acmr(&indices, vertices),
            acmr(&reference, count),
        ]);
    }
    Ok(vec![making, files])
}
