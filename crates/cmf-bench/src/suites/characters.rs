//! Packing and playing the clips of real characters.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use cmf::scene::{ClipData, Interpolation, Motion, SceneData, Transform};
use cmf::{Clip, Repeat, Scene};
use glam::{Mat4, Quat, Vec3};

use crate::measure::{self, Job};
use crate::places;
use crate::table::{Table, time};

/// Each with the recorded bytes of its clips from ACL 2.1, after zstd 19. The last two were held out of tuning.
const CHARACTERS: [(&str, usize); 6] = [
    ("knight", 261_928),
    ("mannequin", 144_765),
    ("greenman", 2_014),
    ("cmu", 486_086),
    ("robot", 17_736),
    ("pab", 91_713),
];
/// The times at which each clip is sampled.
const SEEKS: u32 = 256;

/// A table whose columns of ratios end in their geometric means.
struct Ratios {
    table: Table,
    rows: Vec<Vec<Option<f64>>>,
}

enum Cell {
    Text(String),
    Ratio(f64),
}

impl Ratios {
    fn new(headings: &[&str]) -> Self {
        Self { table: Table::new(headings), rows: Vec::new() }
    }

    fn row(&mut self, name: &str, cells: Vec<Cell>) {
        self.rows
            .push(cells.iter().map(|cell| if let Cell::Ratio(ratio) = *cell { Some(ratio) } else { None }).collect());
        let text = |cell| match cell {
            Cell::Text(text) => text,
            Cell::Ratio(ratio) => format!("**{ratio:.2}**"),
        };
        self.table.row([name.to_owned()].into_iter().chain(cells.into_iter().map(text)).collect());
    }

    fn finish(mut self) -> Table {
        let mean = |column: usize| match self.rows.iter().map(|row| row[column].map(f64::ln)).sum::<Option<f64>>() {
            Some(sum) => Cell::Ratio((sum / self.rows.len() as f64).exp()),
            None => Cell::Text(String::new()),
        };
        self.row("Geometric mean", (0..self.rows[0].len()).map(mean).collect());
        self.table
    }
}

pub fn run() -> Result<Vec<Table>> {
    use Cell::{Ratio, Text};
    let Some(corpus) = places::corpus() else { return Ok(Vec::new()) };
    let mut sizes = Ratios::new(&[
        "Bytes",
        "Packed clips",
        "ACL with zstd",
        "Ratio",
        "In memory",
        "Our file",
        "`gltfpack -cc`",
        "Ratio",
    ]);
    let mut converting =
        Ratios::new(&["Time", "`cmf --scene --pack`", "`gltfpack -cc`", "Times as fast", "Opening ours"]);
    let mut playing = Ratios::new(&[
        "ns",
        "A pose",
        "From exact keys",
        "Plain",
        "Times as fast",
        "To skin matrices",
        "Plain",
        "Times as fast",
    ]);
    for (name, acl) in CHARACTERS {
        let input = corpus.join("../models/characters").join(name).with_extension("glb");
        let ours = Job::cmf(&input, "character.cmf", "--scene --pack")?.cost()?.seconds;
        let theirs = Job::gltfpack(&input, "-cc")?.cost()?.seconds;
        let file = std::fs::read(places::scratch("character.cmf")?)?;
        let opening = measure::call(|| open_all(&file))?.seconds;
        converting.row(name, vec![Text(time(ours)), Text(time(theirs)), Ratio(theirs / ours), Text(time(opening))]);

        let (scene, count) = (Scene::open(&file, &Default::default())?, |bytes: usize| Text(bytes.to_string()));
        let (packed, glb) =
            (bytes_of_clips(&scene)?, std::fs::metadata(places::scratch("gltfpack.glb")?)?.len() as usize);
        let (memory, ratio) =
            (scene.clips()?.iter().map(Clip::bytes).sum(), |a: usize, b: usize| Ratio(a as f64 / b as f64));
        let whole = [count(file.len()), count(glb), ratio(file.len(), glb)];
        sizes.row(
            name,
            [count(packed), count(acl), ratio(packed, acl), count(memory)].into_iter().chain(whole).collect(),
        );

        let [pose, exact, plain, matrices, plain_matrices] = play(&input, &scene)?;
        let ns = |seconds: f64| Text(format!("{:.0}", seconds * 1e9));
        let all = [ns(matrices), ns(plain_matrices), Ratio(plain_matrices / matrices)];
        playing.row(name, [ns(pose), ns(exact), ns(plain), Ratio(plain / pose)].into_iter().chain(all).collect());
    }
    Ok([sizes, converting, playing].map(Ratios::finish).into())
}

fn open_all(file: &[u8]) -> Result<(Vec<u8>, Vec<u8>, Vec<Clip<'_>>)> {
    let scene = Scene::open(file, &Default::default())?;
    let (mut vertices, mut indices) = (vec![0; scene.vertex_bytes()], vec![0; scene.index_bytes()]);
    scene.decode(&mut vertices, &mut indices)?;
    Ok((vertices, indices, scene.clips()?))
}

/// All that a file gains by having its clips, with their names and bounds.
fn bytes_of_clips(scene: &Scene) -> Result<usize> {
    let data = scene.to_data()?;
    let bare = SceneData { clips: Vec::new(), ..data.clone() };
    Ok(data.to_bytes(Some(3))?.len() - bare.to_bytes(Some(3))?.len())
}

/// The seconds for a pose from quantised keys, from exact ones and by the plain sampler, and then up to the first
/// skin's matrices by ours and by plain code.
fn play(input: &Path, scene: &Scene) -> Result<[f64; 5]> {
    let source = cmf::load_scene(input, &Default::default())?.scene;
    let exact = source.clone().to_bytes(None)?;
    let (clips, exact) = (scene.clips()?, Scene::open(&exact, &Default::default())?.clips()?);
    let each_seek = |work: &mut dyn FnMut(usize, f32)| {
        let of_clip = |(clip, own): (usize, &Clip)| {
            let times = (0..SEEKS).map(|seek| (seek * 40_503 % 65_536) as f32 / 65_536.0 * own.duration());
            measure::brief(|| {
                times.clone().for_each(|time| work(clip, time));
                Ok(())
            })
        };
        Ok::<_, anyhow::Error>(
            clips.iter().enumerate().map(of_clip).sum::<Result<f64>>()? / clips.len() as f64 / f64::from(SEEKS),
        )
    };
    let (rest, joints) = (Vec::from_iter(source.nodes.iter().map(|node| node.transform)), &source.skins[0].joints);
    let (mut pose, mut transforms) = (vec![0.0; scene.pose_len()], rest.clone());
    let (mut worlds, mut skin) = (vec![[0.0; 16]; rest.len()], vec![[0.0; 16]; joints.len()]);
    Ok([
        each_seek(&mut |clip, time| clips[clip].sample(time, Repeat::Loop, black_box(&mut pose)))?,
        each_seek(&mut |clip, time| exact[clip].sample(time, Repeat::Loop, black_box(&mut pose)))?,
        each_seek(&mut |clip, time| search_and_slerp(&source.clips[clip], time, &rest, black_box(&mut transforms)))?,
        each_seek(&mut |clip, time| {
            clips[clip].sample(time, Repeat::Loop, &mut pose);
            scene.pose_matrices(&pose, &mut worlds);
            scene.skin_matrices(0, &worlds, black_box(&mut skin));
        })?,
        each_seek(&mut |clip, time| {
            search_and_slerp(&source.clips[clip], time, &rest, &mut transforms);
            let product =
                |a: &[f32; 16], b: &[f32; 16]| (Mat4::from_cols_array(a) * Mat4::from_cols_array(b)).to_cols_array();
            for (number, (node, local)) in source.nodes.iter().zip(transforms.iter().map(Transform::matrix)).enumerate()
            {
                worlds[number] = node.parent.map_or(local, |parent| product(&worlds[parent], &local));
            }
            for (matrix, joint) in black_box(&mut skin).iter_mut().zip(&**joints) {
                *matrix = product(&worlds[joint.node as usize], &joint.inverse_bind);
            }
        })?,
    ])
}

/// What a game that plays a glTF's keys does: a binary search for each track, and then a lerp or a slerp. It leaves
/// out morph weights and cubic keys.
fn search_and_slerp(clip: &ClipData, time: f32, rest: &[Transform], pose: &mut [Transform]) {
    pose.copy_from_slice(rest);
    for track in &clip.tracks {
        let next = track.times.partition_point(|&key| key <= time);
        let [from, to] = [next.saturating_sub(1), next.min(track.times.len() - 1)];
        let is_held = from == to || track.interpolation == Interpolation::Step;
        let share = if is_held { 0.0 } else { (time - track.times[from]) / (track.times[to] - track.times[from]) };
        let (vector, turn) =
            (|key| Vec3::from_slice(&track.values[3 * key..]), |key| Quat::from_slice(&track.values[4 * key..]));
        match track.motion {
            Motion::Translation => pose[track.node].translation = vector(from).lerp(vector(to), share).into(),
            Motion::Rotation => pose[track.node].rotation = turn(from).slerp(turn(to), share).into(),
            Motion::Scale => pose[track.node].scale = vector(from).lerp(vector(to), share).into(),
            Motion::Weights => {}
        }
    }
}
