//! Numbers and lists as people read them.

use std::borrow::Borrow;
use std::time::Duration;

use indicatif::HumanCount;

pub fn number(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

/// "1 triangle", "2,048 triangles".
pub fn count(count: usize, thing: &str) -> String {
    match (count, thing) {
        (1, _) => format!("1 {thing}"),
        (_, "vertex") => format!("{} vertices", number(count)),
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

/// What quantising cost.
pub fn losses(position_error: Option<f64>, collapsed: usize) -> impl Iterator<Item = String> {
    let error = position_error.map(|error| format!("largest position error {error:.2e}"));
    error.into_iter().chain((collapsed > 0).then(|| format!("{} dropped", count(collapsed, "collapsed triangle"))))
}

/// What undoes `--center`, with every digit.
pub fn offset([x, y, z]: [f64; 3]) -> String {
    format!("offset {x} {y} {z}")
}
