//! Converting and opening scenes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cmf::Scene;
use glam::Mat4;
use serde_json::Value;

use crate::inputs::scenes;
use crate::measure::{self, Job};
use crate::places;
use crate::table::{Table, megabytes, time};

/// Makes an input of some size.
type Make = fn(usize) -> Result<PathBuf>;

/// What it is, its size, how to make it, and how to make the same for gltfpack.
const INPUTS: [(&str, usize, Make, Make); 3] = [
    ("100,000 instances", 100_000, scenes::instances, scenes::instances),
    ("100,000 GPU instances", 100_000, scenes::gpu_instances, scenes::instances),
    ("10,000 meshes", 10_000, scenes::meshes, scenes::meshes),
];

pub fn run() -> Result<Vec<Table>> {
    let dungeon = places::corpus().map(|corpus| dungeon(&corpus.join("../models/levels/dungeon.glb")));
    dungeon.into_iter().chain([converting(), growth(), opening()]).collect()
}

fn dungeon(input: &Path) -> Result<Table> {
    Job::cmf(input, "scene.cmf", "--scene --pack")?.rough_cost()?;
    Job::gltfpack(input, "-cc -mi")?.rough_cost()?;
    let (ours, theirs) =
        (std::fs::read(places::scratch("scene.cmf")?)?, std::fs::read(places::scratch("gltfpack.glb")?)?);
    let scene = Scene::open(&ours, &Default::default())?;
    let json: Value = serde_json::from_slice(&gltf::Glb::from_slice(&theirs)?.json)?;
    let views = json["bufferViews"].as_array().into_iter().flatten();
    // Only vertices and indices have a target.
    let buffers = views.filter(|view| view["target"].is_number()).filter_map(|view| view["byteLength"].as_u64());

    let mut table = Table::new(&["The dungeon, in bytes", "`cmf --scene --pack`", "`gltfpack -cc -mi`", "Ratio"]);
    let rows = [
        ("The file", ours.len(), theirs.len()),
        ("Vertices and indices on the GPU", scene.vertex_bytes() + scene.index_bytes(), buffers.sum::<u64>() as usize),
    ];
    for (name, ours, theirs) in rows {
        let ratio = format!("**{:.2}**", ours as f64 / theirs as f64);
        table.row(vec![name.into(), ours.to_string(), theirs.to_string(), ratio]);
    }
    Ok(table)
}

fn converting() -> Result<Table> {
    let mut table = Table::comparison();
    for (name, size, make, make_theirs) in INPUTS {
        for (flags, peers) in [("--scene", ["-noq -mi", "-noq -kn"]), ("--scene --pack", ["-cc -mi", "-cc -kn"])] {
            let ours = Job::cmf(&make(size)?, "scene.cmf", flags)?.cost()?;
            for peer in peers {
                let theirs = Job::gltfpack(&make_theirs(size)?, peer)?.cost()?;
                table.compare(&format!("`cmf {flags}`"), name, ours, &format!("`gltfpack {peer}`"), theirs);
            }
        }
    }
    Ok(table)
}

fn growth() -> Result<Table> {
    let mut table =
        Table::new(&["`cmf --scene --pack`", "Time", "At a tenth", "Ratio", "Memory", "At a tenth", "Ratio"]);
    for (name, size, make, _) in INPUTS {
        let cost = |size| Job::cmf(&make(size)?, "scene.cmf", "--scene --pack")?.cost();
        let (full, tenth) = (cost(size)?, cost(size / 10)?);
        let [many, few] = [full, tenth].map(|cost| cost.bytes.unwrap_or_default());
        let times = [time(full.seconds), time(tenth.seconds), format!("{:.1}", full.seconds / tenth.seconds)];
        let memory = [megabytes(many), megabytes(few), format!("{:.1}", many as f64 / few as f64)];
        table.row([name.to_owned()].into_iter().chain(times).chain(memory).collect());
    }
    Ok(table)
}

fn opening() -> Result<Table> {
    let (mut table, (name, size, make, _)) = (Table::comparison(), INPUTS[0]);
    let glb = std::fs::read(make(size)?)?;
    for (kind, flags) in [("stored", "--scene"), ("packed", "--scene --pack")] {
        Job::cmf(&make(size)?, "scene.cmf", flags)?.rough_cost()?;
        let file = std::fs::read(places::scratch("scene.cmf")?)?;
        let [ours, theirs] = [our_worlds(&file)?, their_worlds(&glb)?]
            .map(|worlds| (worlds.len(), worlds.iter().map(|world| f64::from(world[12] + world[0])).sum::<f64>()));
        ensure!(ours.0 == theirs.0 && (ours.1 / theirs.1 - 1.0).abs() < 1e-5, "{ours:?} is not {theirs:?}");
        let (ours, theirs) = (measure::call(|| our_worlds(&file))?, measure::call(|| their_worlds(&glb))?);
        table.compare(&format!("Opening, {kind}"), name, ours, "the `gltf` crate", theirs);
    }
    Ok(table)
}

fn our_worlds(file: &[u8]) -> Result<Vec<[f32; 16]>> {
    let scene = Scene::open(file, &Default::default())?;
    let mut worlds = vec![[0.0; 16]; scene.node_count()];
    scene.world_matrices(&mut worlds);
    Ok(worlds)
}

fn their_worlds(file: &[u8]) -> Result<Vec<[f32; 16]>> {
    let document = gltf::Gltf::from_slice(file)?;
    let mut worlds = vec![[0.0; 16]; document.nodes().len()];
    let roots = document.scenes().flat_map(|scene| scene.nodes());
    let mut pending = Vec::from_iter(roots.map(|node| (node, Mat4::IDENTITY)));
    while let Some((node, above)) = pending.pop() {
        let world = above * Mat4::from_cols_array_2d(&node.transform().matrix());
        worlds[node.index()] = world.to_cols_array();
        pending.extend(node.children().map(|child| (child, world)));
    }
    Ok(worlds)
}
