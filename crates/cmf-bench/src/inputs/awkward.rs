//! Shapes on which a careless algorithm takes quadratic time.

use std::f64::consts::TAU;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::shapes::{Shape, noise};

fn shape(positions: impl Iterator<Item = [f64; 3]>, faces: impl Iterator<Item = Vec<usize>>) -> Shape {
    let faces = faces.map(|face| face.into_iter().map(|position| [position, 0, 0]).collect()).collect();
    Shape { positions: positions.collect(), faces, ..Shape::default() }
}

fn polygon(corners: usize, point: impl Fn(usize) -> [f64; 2]) -> Shape {
    shape((0..corners).map(point).map(|[x, y]| [x, y, 0.0]), [Vec::from_iter(0..corners)].into_iter())
}

fn polar(turns: f64, radius: f64) -> [f64; 2] {
    [radius * (TAU * turns).cos(), radius * (TAU * turns).sin()]
}

pub fn disc(corners: usize) -> Shape {
    polygon(corners, |corner| polar(corner as f64 / corners as f64, 100.0))
}

/// Teeth as long as the comb is.
pub fn comb(corners: usize) -> Shape {
    let length = (corners / 2) as f64;
    polygon(corners, |corner| match corner {
        0 => [0.0, -1.0],
        1 => [length, -1.0],
        _ => [length - ((corner - 1) / 2) as f64, if corner / 2 % 2 == 1 { length } else { 0.0 }],
    })
}

/// A ribbon of fifty turns.
pub fn spiral(corners: usize) -> Shape {
    polygon(corners, |corner| {
        let turns = 100.0 * corner.min(corners - 1 - corner) as f64 / corners as f64;
        polar(turns, turns + if corner < corners / 2 { 1.5 } else { 1.0 })
    })
}

/// Rays of any length.
pub fn star(corners: usize) -> Shape {
    polygon(corners, |corner| polar(corner as f64 / corners as f64, 10.0 + 90.0 * noise(corner)))
}

/// A pleated cone, whose tip is in every triangle and on a hard edge of most.
pub fn fan(triangles: usize) -> Shape {
    let rim = |point: usize| {
        let [x, z] = polar(point as f64 / triangles as f64, 100.0);
        [x, noise(point), z]
    };
    let faces = (0..triangles).map(|point| vec![triangles, (point + 1) % triangles, point]);
    shape((0..triangles).map(rim).chain([[0.0, 50.0, 0.0]]), faces)
}

/// One triangle again and again, each time with vertices of its own.
pub fn equal_vertices(vertices: usize) -> Shape {
    let positions = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].into_iter().cycle().take(vertices);
    shape(positions, (0..vertices / 3).map(|face| Vec::from_iter(3 * face..3 * face + 3)))
}

/// Whole coordinates, so the floats' low bits are all zero, and X + Y + Z is the same everywhere.
pub fn colliding_grid(vertices: usize) -> Shape {
    let (columns, rows) = (vertices / 1000, 1000);
    let points = (0..vertices).map(|point| [point / rows, point % rows].map(|cell| 1024.0 * cell as f64));
    let corners = (0..(columns - 1) * rows).filter(|point| point % rows != rows - 1);
    shape(points.map(|[x, z]| [x, -x - z, z]), corners.map(|a| vec![a, a + 1, a + rows + 1, a + rows]))
}

/// Writes an OBJ of more than `bytes`, as sheets side by side, and returns its triangles.
pub fn write_long_obj(path: &Path, bytes: u64) -> Result<u64> {
    const SIDE: usize = 100;
    // `@` stands for the sheet's number.
    let mut sheet = String::new();
    for point in 0..SIDE * SIDE {
        let [x, z] = [point / SIDE, point % SIDE].map(|cell| (cell as f64 + noise(point)) / SIDE as f64);
        let (fraction, height) = (format!("{x:.17}").split_off(1), 0.01 * noise(point + 1));
        sheet += &format!("v @{fraction} {height:.17} {z:.17}\nvt {x:.17} {z:.17}\nvn {x:.17} 1.0 {z:.17}\n");
    }
    for a in (0..(SIDE - 1) * SIDE).filter(|point| point % SIDE != SIDE - 1) {
        let [a, b, c, d] =
            [a, a + 1, a + SIDE + 1, a + SIDE].map(|point| format!("-{0}/-{0}/-{0}", SIDE * SIDE - point));
        sheet += &format!("f {a} {b} {c}\nf {a} {c} {d}\n");
    }
    let (mut file, sheets) = (File::create(path)?, bytes / sheet.len() as u64 + 1);
    (0..sheets).try_for_each(|number| file.write_all(sheet.replace('@', &number.to_string()).as_bytes()))?;
    Ok(sheets * 2 * (SIDE as u64 - 1).pow(2))
}
