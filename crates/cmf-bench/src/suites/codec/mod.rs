//! The mesh codec beside Draco and meshoptimizer, on real meshes from the folder that `CMF_CORPUS`
//! names, and packing large files.

mod contestants;
mod plot;

use std::path::{Path, PathBuf};

use anyhow::Result;
use cmf::{Attributes, Mesh, View};
use contestants::{NAMES, Outcome, Score};

use crate::measure::{self, Job};
use crate::table::{self, Table};
use crate::{inputs, places};

const SCANS: &str = "obj/beetle.obj obj/cow.obj obj/fandisk.obj obj/stanford-bunny.obj obj/teapot.obj \
    obj/zbrush_polygroup_mess_0_obj.obj";
const GAME_ASSETS: &str = "cmf/chest-v1.cmf cmf/fireplace-classic.cmf cmf/hercules-v1.cmf cmf/lantern-classic-zstd.cmf \
    cmf/sponza-classic-zstd.cmf gltf/CesiumMan.glb gltf/CesiumMilkTruck.gltf gltf/Duck.glb gltf/FlightHelmet.gltf \
    gltf/Lantern.gltf obj/beast.obj obj/spot.obj";

/// Every third mesh of a class was left out while the codec was tuned.
fn is_held_out(number: usize) -> bool {
    number % 3 == 2
}

pub fn props(corpus: &Path) -> Result<Vec<PathBuf>> {
    let mut props = corpus.join("props").read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    props.retain(|path| path.extension().is_some_and(|extension| extension == "gltf"));
    props.sort();
    Ok(props)
}

/// Each class with its attributes and its files, in the order of their paths.
fn classes(corpus: &Path) -> Result<[(&'static str, Attributes, Vec<PathBuf>); 3]> {
    let listed = |names: &str| Vec::from_iter(names.split(' ').map(|name| corpus.join(name)));
    let textured = Attributes { normals: true, uvs: true, ..Attributes::POSITIONS };
    Ok([
        ("Scans", Attributes::POSITIONS, listed(SCANS)),
        ("Game assets", textured, listed(GAME_ASSETS)),
        ("Props", textured, props(corpus)?),
    ])
}

/// Draco is given no parts or materials. With positions only, neither are the others. None gets images.
fn load(path: &Path, attributes: Attributes) -> Result<Mesh> {
    let mesh = cmf::load(path, &Default::default())?.mesh.with_images(Vec::new());
    Ok(if attributes == Attributes::POSITIONS { Mesh::new(mesh.positions().clone())? } else { mesh })
}

fn geometric_mean(outcomes: &[&Outcome], value: impl Fn(&Outcome) -> f64) -> f64 {
    (outcomes.iter().map(|outcome| value(outcome).ln()).sum::<f64>() / outcomes.len() as f64).exp()
}

/// A codec's size over Draco's, how many times as fast it decodes, and its ACMR.
fn standing(outcomes: &[&Outcome], codec: usize) -> [f64; 3] {
    let mean = |value: fn(Score, Score) -> f64| geometric_mean(outcomes, |one| value(one.scores[codec], one.scores[1]));
    [
        mean(|own, draco| own.bytes as f64 / draco.bytes as f64),
        mean(|own, draco| draco.seconds / own.seconds),
        mean(|own, _| own.acmr),
    ]
}

pub fn run() -> Result<Vec<Table>> {
    let Some(corpus) = places::corpus() else { return Ok(Vec::new()) };
    let draco = places::peer("draco.cpp", &["-std=c++17", "-ldraco"])?;
    let mut means = Table::new(&[&["Class", "Meshes"], &NAMES[..], &["Lossless over zstd 19"]].concat());
    let mut panels = Vec::new();
    for (class, attributes, paths) in classes(&corpus)? {
        let mut outcomes = Vec::new();
        for path in &paths {
            let outcome = contestants::compete(&load(path, attributes)?, attributes, &draco)?;
            let scores = outcome.scores.map(|score| format!("{} bytes, {}", score.bytes, table::time(score.seconds)));
            eprintln!("{}  {} triangles  {}", path.display(), outcome.triangles, scores.join("  "));
            outcomes.push(outcome);
        }
        for (name, held_out) in [("tuned on", Some(false)), ("held out", Some(true)), ("in all", None)] {
            let is_chosen = |&(number, _): &(usize, &Outcome)| held_out.is_none_or(|held| held == is_held_out(number));
            let chosen = Vec::from_iter(outcomes.iter().enumerate().filter(is_chosen).map(|(_, outcome)| outcome));
            let standings = [0, 1, 2, 3].map(|codec| standing(&chosen, codec));
            let mut cells = vec![class.to_owned(), format!("{} {name}", chosen.len())];
            cells.extend(standings.map(|[size, speed, acmr]| format!("{size:.2} / {speed:.1} / {acmr:.2}")));
            cells.push(format!("{:.2}", geometric_mean(&chosen, |outcome| outcome.lossless)));
            means.row(cells);
            panels.extend(held_out.is_none().then(|| (class, standings.map(|[size, speed, _]| [1.0 / speed, size]))));
        }
    }
    std::fs::write(places::repository().join("docs/codec.svg"), plot::svg(&panels))?;
    Ok(vec![means])
}

/// Whole commands on the large files, and decoding what they make.
pub fn run_large() -> Result<Vec<Table>> {
    let mut packing = Table::comparison();
    let mut files = Table::new(&["Input", "CMF", "`gltfpack -cc`", "Draco", "Decoding", "On one core"]);
    for (name, path, flags) in [("scan", inputs::scan()?, "--pack -v"), ("textured", inputs::textured()?, "--pack")] {
        let (job, ours) = (format!("`cmf {flags}`"), Job::cmf(&path, "packed.cmf", flags)?.cost()?);
        packing.compare(&job, name, ours, "`gltfpack -cc`", Job::gltfpack(&path, "-cc")?.cost()?);
        let draco = Job::new("draco_encoder").arg("-i").arg(&path).arg("-o").output("draco.drc")?;
        packing.compare(&job, name, ours, "`draco_encoder`", draco.flags("-qp 14 -qt 12 -qn 8").rough_cost()?);

        let mut cells = vec![name.to_owned()];
        for output in ["packed.cmf", "gltfpack.glb", "draco.drc"] {
            cells.push(format!("{:.2} MB", places::scratch(output)?.metadata()?.len() as f64 / 1e6));
        }
        let file = std::fs::read(places::scratch("packed.cmf")?)?;
        let model = View::open(&file, &Default::default())?.description().clone();
        let (mut vertices, mut indices) =
            (vec![0; model.vertex_bytes() as usize], vec![0; model.index_bytes() as usize]);
        for threads in [0, 1] {
            let decode = || {
                Ok(View::open_with_threads(&file, &Default::default(), threads)?.decode(&mut vertices, &mut indices)?)
            };
            cells.push(table::time(measure::call(decode)?.seconds));
        }
        files.row(cells);
    }
    Ok(vec![packing, files])
}
