//! Numbers and lists as people read them.

use std::borrow::Borrow;
use std::time::Duration;

use cmf::{Loss, SavedScene};
use indicatif::HumanCount;

pub fn number(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

/// "1 triangle", "2,048 triangles".
pub fn count(count: usize, thing: &str) -> String {
    match (count, thing) {
        (1, _) => format!("1 {thing}"),
        (_, "vertex") => format!("{} vertices", number(count)),
        _ if thing.ends_with("sh") => format!("{} {thing}es", number(count)),
        _ if thing.ends_with('y') => format!("{} {}ies", number(count), thing.trim_end_matches('y')),
        _ => format!("{} {thing}s", number(count)),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes as f64 {
        ..1e3 => format!("{bytes} B"),
        size @ ..1e6 => format!("{:.1} kB", size / 1e3),
        size @ ..1e9 => format!("{:.1} MB", size / 1e6),
        size => format!("{:.2} GB", size / 1e9),
    }
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

/// "a", "a and b", "a, b and c".
pub fn list<S: Borrow<str>>(items: &[S]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {}", most.join(", "), last.borrow()),
        _ => items.concat(),
    }
}

/// The bits that were chosen for positions, and what quantising cost.
pub fn losses(bits: &[u8], position_error: Option<f64>, collapsed: usize) -> impl Iterator<Item = String> {
    let bits = bits.iter().min().zip(bits.iter().max()).map(|range| match range {
        (32, _) => "positions kept as floats".to_owned(),
        (least, most) if least == most => format!("{most}-bit positions"),
        (least, most) => format!("{least}- to {most}-bit positions"),
    });
    let error = position_error.map(|error| format!("largest position error {error:.2e}"));
    let collapsed = (collapsed > 0).then(|| format!("{} dropped", count(collapsed, "collapsed triangle")));
    [bits, error, collapsed].into_iter().flatten()
}

/// The parts that the bits or the grid that were asked for are too coarse for.
pub fn damage(parts: &[String]) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let name = |name: &String| if name.is_empty() { "a part with no name".into() } else { format!("\"{name}\"") };
    let mut names = Vec::from_iter(parts.iter().take(MOST_NAMED).map(name));
    names.extend((parts.len() > MOST_NAMED).then(|| format!("{} more", number(parts.len() - MOST_NAMED))));
    (!names.is_empty()).then(|| format!("this precision damages {}", list(&names)))
}

/// What a scene holds.
pub fn scene(scene: &SavedScene) -> impl Iterator<Item = String> + use<> {
    let merged = (scene.merged_meshes > 0).then(|| format!(" ({} merged)", count(scene.merged_meshes, "copy")));
    let meshes = format!(
        "{} of {}{}",
        count(scene.instances, "instance"),
        count(scene.meshes, "mesh"),
        merged.unwrap_or_default()
    );
    [count(scene.nodes, "node"), meshes].into_iter().chain((scene.clips > 0).then(|| count(scene.clips, "clip")))
}

/// What cutting influences and quantising clips cost.
pub fn motion_errors([influence_error, clip_error]: [Option<f64>; 2]) -> impl Iterator<Item = String> {
    let cut = influence_error.map(|error| format!("fewer influences move a vertex by up to {error:.2e}"));
    cut.into_iter().chain(clip_error.map(|error| format!("largest clip error {error:.2e}")))
}

/// How a note on losses ends, if a scene would have kept some of them.
pub fn scene_advice(losses: impl IntoIterator<Item = Loss>, is_scene: bool) -> &'static str {
    let kept = Vec::from_iter(losses.into_iter().map(Loss::is_kept_by_scenes));
    match (is_scene || !kept.contains(&true), kept.contains(&false)) {
        (true, _) => "",
        (false, false) => "; `cmf --scene` keeps that",
        (false, true) => "; `cmf --scene` keeps more",
    }
}

/// What undoes `--center`, with every digit.
pub fn offset([x, y, z]: [f64; 3]) -> String {
    format!("offset {x} {y} {z}")
}
