//! Models to measure with: bumpy rings, cut up in the ways that real models are.

use std::collections::HashMap;
use std::f64::consts::TAU;

/// Faces whose corners each index a position, a UV and a normal. UVs and normals may be empty.
#[derive(Default)]
pub struct Shape {
    pub positions: Vec<[f64; 3]>,
    pub uvs: Vec<[f64; 2]>,
    pub normals: Vec<[f64; 3]>,
    pub faces: Vec<Vec<[usize; 3]>>,
}

#[derive(Clone, Copy)]
pub enum Faces {
    Triangles,
    Quads,
    /// Concave octagons, each with a quad in its notch.
    Polygons,
}

/// A number from 0 to 1 that looks random.
pub fn noise(seed: usize) -> f64 {
    let mixed = (0..3).fold(seed as u64 + 1, |x, _| (x ^ x >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9));
    (mixed >> 11) as f64 / (1u64 << 53) as f64
}

/// The ring's surface, `u` of the way along it and `v` around, raised by `lift`.
fn ring(u: f64, v: f64, lift: f64) -> [f64; 3] {
    let (along, around) = (u * TAU, v * TAU);
    let bumps = 0.06 * (5.0 * along).sin() * (3.0 * around).cos() + 0.01 * (37.0 * along + 23.0 * around).sin();
    let tube = 0.4 + bumps + lift;
    let reach = 1.0 + tube * around.cos();
    [reach * along.cos(), tube * around.sin() + 0.2 * (2.0 * along).sin(), -reach * along.sin()]
}

fn ring_normal(u: f64, v: f64) -> [f64; 3] {
    let [here, a, b] = [ring(u, v, 0.0), ring(u + 1e-6, v, 0.0), ring(u, v + 1e-6, 0.0)];
    let edge = |to: [f64; 3], axis: usize| to[axis % 3] - here[axis % 3];
    let cross = [0, 1, 2].map(|axis| edge(a, axis + 1) * edge(b, axis + 2) - edge(a, axis + 2) * edge(b, axis + 1));
    let length = cross.iter().map(|x| x * x).sum::<f64>().sqrt();
    cross.map(|x| x / length)
}

/// Positions only, with a scanner's jitter and uneven valence.
pub fn scan(columns: usize, rows: usize) -> Shape {
    rough(columns, rows, 0.25 / rows as f64)
}

/// Positions only, and so rough that most vertices lie on a hard edge.
pub fn hard_edged(columns: usize, rows: usize) -> Shape {
    rough(columns, rows, 12.0 / rows as f64)
}

fn rough(columns: usize, rows: usize, roughness: f64) -> Shape {
    let mut shape = Shape::default();
    for (cell, (x, y)) in (0..columns).flat_map(|x| (0..rows).map(move |y| (x, y))).enumerate() {
        let [du, dv, lift, diagonal] = [0, 1, 2, 3].map(|part| noise(4 * cell + part) - 0.5);
        shape.positions.push(ring(
            (x as f64 + 0.5 * du) / columns as f64,
            (y as f64 + 0.5 * dv) / rows as f64,
            roughness * lift,
        ));
        let mut quad =
            [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)].map(|(x, y)| [x % columns * rows + y % rows, 0, 0]);
        quad.rotate_left(usize::from(diagonal > 0.0));
        shape.faces.extend([vec![quad[0], quad[1], quad[2]], vec![quad[0], quad[2], quad[3]]]);
    }
    shape
}

/// Twenty UV islands. As from a modeller, faces come patch by patch, and UVs and normals are
/// numbered in the order of their first use.
pub fn textured(columns: usize, rows: usize, faces: Faces) -> Shape {
    const PATCH: usize = 18;
    let (outlines, [wide, high]): (&[&[(usize, usize)]], _) = match faces {
        Faces::Triangles => (&[&[(0, 0), (1, 0), (1, 1)], &[(0, 0), (1, 1), (0, 1)]], [1, 1]),
        Faces::Quads => (&[&[(0, 0), (1, 0), (1, 1), (0, 1)]], [1, 1]),
        Faces::Polygons => (
            &[&[(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)], &[(1, 1), (2, 1), (2, 2), (1, 2)]],
            [3, 2],
        ),
    };
    let at = |x: usize, y: usize| (x as f64 / columns as f64, y as f64 / rows as f64);
    let mut shape = Shape::default();
    shape
        .positions
        .extend((0..columns * rows).map(|point| at(point / rows, point % rows)).map(|(u, v)| ring(u, v, 0.0)));
    let mut cells =
        Vec::from_iter((0..columns).step_by(wide).flat_map(|x| (0..rows).step_by(high).map(move |y| (x, y))));
    cells.sort_by_key(|&(x, y)| (x / PATCH, y / PATCH));
    let (mut uvs, mut normals) = (HashMap::new(), HashMap::new());
    for ((x, y), outline) in cells.into_iter().flat_map(|cell| outlines.iter().map(move |outline| (cell, outline))) {
        let island = (5 * x / columns, 4 * y / rows);
        let corner = |&(dx, dy): &(usize, usize)| {
            let (position, (u, v)) = ((x + dx) % columns * rows + (y + dy) % rows, at(x + dx, y + dy));
            let uv = *uvs.entry((x + dx, y + dy, island)).or_insert_with(|| {
                let bend = 0.004 * (9.0 * u + 7.0 * v).sin();
                shape.uvs.push([
                    0.01 + 0.9 * u + 0.02 * island.0 as f64 + bend,
                    0.01 + 0.9 * v + 0.02 * island.1 as f64 - bend,
                ]);
                shape.uvs.len() - 1
            });
            let normal = *normals.entry(position).or_insert_with(|| {
                shape.normals.push(ring_normal(u, v));
                shape.normals.len() - 1
            });
            [position, uv, normal]
        };
        let face = outline.iter().map(corner).collect();
        shape.faces.push(face);
    }
    shape
}

impl Shape {
    /// With its faces in no order.
    pub fn shuffled(mut self) -> Self {
        for face in 1..self.faces.len() {
            self.faces.swap(face, (noise(face) * (face + 1) as f64) as usize);
        }
        self
    }
}
