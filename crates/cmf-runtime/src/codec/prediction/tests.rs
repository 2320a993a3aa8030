use glam::Vec3;

use super::directions::{self, Form};
use super::palette::Palette;
use super::residuals::Residuals;
use super::{Cell, Geometry, colors, positions, round, uvs};
use crate::base::error::Result;
use crate::codec::entropy::{Reader, Writer, zigzag};
use crate::codec::seams::{NORMAL, Seams, UV};
use crate::codec::testing::{EFFORT, Random, assert_refused, quads, read_whole, walked, written};
use crate::codec::traversal::{Stencil, Walk};
use crate::gpu::octahedral;

const SIDE: u32 = 15;
const POINTS: usize = 256;

/// A square of quads with no seams, as the first two stages leave it. Its vertices are its points.
struct Sheet {
    walk: Walk,
    stencils: Vec<Stencil>,
    triangles: Vec<[u32; 3]>,
    seams: Seams,
    /// Each point's column and row.
    places: Vec<[i32; 2]>,
}

impl Sheet {
    fn new() -> Self {
        let given = quads(SIDE, |x, y| x * (SIDE + 1) + y);
        let (walk, mut surface, order) = walked(&given);
        let wanted = Vec::from_iter(order.iter().map(|&corner| given.as_flattened()[corner as usize]));
        let (bits, triangles) = (&mut Writer::default(), &mut surface.triangles);
        let (seams, points) =
            Seams::write(bits, triangles, &surface.closed, POINTS, &wanted, |_, a, b| a == b, EFFORT).unwrap();
        let places = points.iter().map(|point| [point / (SIDE + 1), point % (SIDE + 1)].map(u32::cast_signed));
        Self { walk, stencils: surface.stencils, triangles: surface.triangles, seams, places: places.collect() }
    }

    fn cells(&self, mut cell: impl FnMut(i32, i32) -> Cell) -> Vec<Cell> {
        self.places.iter().map(|&[x, y]| cell(x, y)).collect()
    }

    fn noise(&self, mut lane: impl FnMut(&mut Random) -> i32) -> Vec<Cell> {
        let mut random = Random(1);
        self.cells(|_, _| [(); 4].map(|()| lane(&mut random)))
    }

    fn geometry<'a>(&'a self, positions: &'a [Cell]) -> Geometry<'a, 'a> {
        Geometry { triangles: &self.triangles, seams: Some(&self.seams), positions }
    }
}

fn any(random: &mut Random) -> i32 {
    random.word().cast_signed()
}

/// The bits that a value takes, once the first `lanes` of all have come back.
#[track_caller]
fn bits_each(
    cells: &[Cell],
    lanes: usize,
    write: impl FnOnce(&mut Writer) -> Result<()>,
    read: impl Fn(&mut Reader) -> Result<Vec<Cell>>,
) -> f32 {
    let bytes = written(|bits| write(bits).unwrap());
    let used = |cells: &[Cell]| Vec::from_iter(cells.iter().map(|cell| cell[..lanes].to_vec()));
    assert_eq!(used(&read_whole(&bytes, read)), used(cells));
    8.0 * bytes.len() as f32 / cells.len() as f32
}

#[track_caller]
fn assert_below(bits: f32, most: f32) {
    assert!(bits < most, "{bits} bits a value");
}

#[test]
fn rounding_is_as_specified() {
    assert_eq!([0.49, 0.5, -0.5, -2.5, 1e20, -1e20, f32::NAN].map(round), [0, 1, -1, -3, i32::MAX, i32::MIN, 0]);
}

#[test]
fn positions_come_back_and_a_lattice_costs_little() {
    let sheet = Sheet::new();
    let Sheet { walk, stencils, .. } = &sheet;
    let bits = |cells: Vec<Cell>, lanes| {
        let write = |bits: &mut Writer| positions::write(bits, &cells, lanes, walk, stencils, EFFORT);
        bits_each(&cells, lanes, write, |bits| positions::read(bits, walk, stencils, lanes))
    };
    assert_below(bits(sheet.cells(|x, y| [901 * x + 13 * y, 17 * x - 807 * y, 55 * x + 301 * y, 0]), 3), 5.0);
    // Four cells far apart take about 2 bits a lane with a palette, and over 20 without.
    assert_below(bits(sheet.noise(|random| 1_234_567 * random.below(4) as i32), 3), 12.0);
    assert_below(bits(sheet.noise(any), 3), 100.0);
    assert_below(bits(sheet.noise(any), 1), 34.0);
}

#[test]
fn uvs_come_back_and_those_that_follow_the_surface_cost_little() {
    let (sheet, mut random) = (Sheet::new(), Random(2));
    let bits = |positions: &[Cell], cells: Vec<Cell>| {
        let geometry = &sheet.geometry(positions);
        let own = geometry.numbering(Some(UV));
        let write = |bits: &mut Writer| uvs::write(bits, geometry, &sheet.seams, own, &cells, EFFORT);
        bits_each(&cells, 2, write, |bits| uvs::read(bits, geometry, &sheet.seams, own))
    };
    // The jitter would cost 16 bits if the positions did not give it away.
    let flat = sheet.cells(|x, y| [1000 * x + random.below(256) as i32, 1000 * y + random.below(256) as i32, 0, 0]);
    assert_below(bits(&flat, flat.clone()), 3.0);
    assert_below(bits(&flat, flat.iter().map(|&[x, y, ..]| [y, x, 0, 0]).collect()), 3.0);
    assert_below(bits(&sheet.noise(any), sheet.noise(any)), 68.0);
    assert_below(bits(&[[0; 4]; POINTS], sheet.noise(any)), 68.0);
}

#[test]
fn colours_come_back_and_a_gradient_costs_little() {
    let sheet = Sheet::new();
    let bits = |cells: Vec<Cell>| {
        let write = |bits: &mut Writer| colors::write(bits, &sheet.seams, &cells, EFFORT);
        bits_each(&cells, 4, write, |bits| colors::read(bits, &sheet.seams))
    };
    assert_below(bits(sheet.cells(|x, y| [x, y, x + y, 255])), 6.0);
    assert_below(bits(sheet.noise(any)), 134.0);
}

const OCTAHEDRAL: Form = Form { is_octahedral: true, lanes: 2, unit: 2047 };
const FLOATS: Form = Form { is_octahedral: false, lanes: 3, unit: 2047 };

/// A direction with a tangent's sign.
fn cell_of(form: Form, direction: Vec3, sign: f32) -> Cell {
    let ([u, v], unit) = (octahedral::encode(direction.into()), direction.normalize().extend(sign));
    (if form.is_octahedral { [u, v, sign, 0.0] } else { unit.into() }).map(|lane| round(lane * form.unit as f32))
}

#[test]
fn normals_come_back_and_those_of_the_triangles_cost_little() {
    let (sheet, mut random) = (Sheet::new(), Random(3));
    // Rough and facing down, so that the normals lie on all sides of the octahedral folds.
    let positions = sheet.cells(|x, y| [100 * y, 100 * x, random.below(100) as i32, 0]);
    let geometry = &sheet.geometry(&positions);
    let mut sums = [Vec3::ZERO; POINTS];
    for triangle in &sheet.triangles {
        let [a, b, c] = triangle.map(|at| Vec3::from_slice(&positions[at as usize].map(|lane| lane as f32)));
        triangle.iter().for_each(|&at| sums[at as usize] += (b - a).cross(c - a));
    }
    let scattered = sheet.noise(any).into_iter().map(|cell| Vec3::from_slice(&cell.map(|lane| lane as f32)));
    let scattered = Vec::from_iter(scattered);
    for form in [OCTAHEDRAL, FLOATS] {
        let bits = |normals: &[Vec3]| {
            let cells = Vec::from_iter(normals.iter().map(|&normal| cell_of(form, normal, 0.0)));
            let own = geometry.numbering(Some(NORMAL));
            let write = |bits: &mut Writer| directions::write_normals(bits, geometry, own, form, &cells, EFFORT);
            bits_each(&cells, form.lanes, write, |bits| directions::read_normals(bits, geometry, own, form))
        };
        assert_below(bits(&sums), 2.0);
        assert_below(bits(&scattered), 40.0);
    }
}

#[test]
fn tangents_are_guessed_from_the_uvs_and_the_normals() {
    let sheet = Sheet::new();
    let positions = sheet.cells(|x, y| [100 * x, 100 * y, 0, 0]);
    let geometry = &sheet.geometry(&positions);
    // No palettes, mode 0 and no misses, so that what comes out is the guess.
    let no_misses = |lanes| {
        written(|bits| {
            (0..lanes).for_each(|_| bits.count(0));
            bits.stream(&[0u8; POINTS], 1, EFFORT);
            bits.count(0);
            bits.stream(&vec![0u32; POINTS * lanes], lanes, EFFORT);
        })
    };
    for (form, mirror) in [OCTAHEDRAL, FLOATS].into_iter().flat_map(|form| [(form, 1), (form, -1)]) {
        let uvs = sheet.cells(|x, y| [mirror * x, y, 0, 0]);
        let normals = [cell_of(form, Vec3::new(3.0, 0.0, 4.0), 0.0); POINTS];
        let earlier = |kind, cells| Some((geometry.numbering(Some(kind)), cells, form));
        let sums = || directions::tangent_sums(geometry, earlier(UV, &uvs[..]), earlier(NORMAL, &normals[..]));
        let form = Form { lanes: form.lanes + 1, ..form };
        let read = |bits: &mut Reader| directions::read(bits, sums()?, form);

        let expected = cell_of(form, Vec3::new(4.0, 0.0, -3.0) * mirror as f32, mirror as f32);
        for guess in read_whole(&no_misses(form.lanes), read) {
            assert!((0..form.lanes).all(|lane| guess[lane].abs_diff(expected[lane]) <= 1), "{guess:?} {expected:?}");
        }
        let cells = sheet.noise(|random| random.below(4095) as i32 - 2047);
        bits_each(&cells, form.lanes, |bits| directions::write(bits, sums()?, form, &cells, EFFORT), read);
    }
}

/// The palette of some cells that each occur many times, once it has come back, and its bits.
fn palette_of(cells: &[i32]) -> (Palette, usize) {
    let code = Palette::of(cells.repeat(8).into_iter()).unwrap().code(EFFORT);
    (read_whole(&written(|bits| bits.append(&code)), |bits| Palette::read(bits, cells.len())), code.len())
}

#[test]
fn a_palette_counts_places_with_an_index_or_without() {
    for cells in [[-70, -3, 0, 31, 32, 500], [i32::MIN + 1, -3, 0, 31, 32, i32::MAX - 1]] {
        let (palette, _) = palette_of(&cells);
        let lookup = palette.lookup();
        for cell in cells.iter().flat_map(|cell| [cell - 1, *cell, cell + 1]).chain([i32::MIN, i32::MAX]) {
            assert_eq!(lookup.place(cell) as usize, cells.iter().filter(|&&other| other < cell).count(), "{cell}");
        }
        assert_eq!([-3, -2, -1, 0, 1, 2].map(|miss| lookup.correct(7, zigzag(miss))), cells);
    }
    let (dense, _) = palette_of(&[1, 2, 3, 4, 5]);
    assert!(dense.is_empty() && dense.lookup().correct(7, zigzag(-2)) == 5);
}

#[test]
fn a_mirrored_palette_stores_one_half() {
    let mut random = Random(4);
    let half = Vec::from_iter((1..=60).map(|at| 5000 * at + random.below(4000) as i32));
    let whole = Vec::from_iter(half.iter().rev().map(|cell| 100 - cell).chain([50]).chain(half.iter().copied()));
    let (palette, bits) = palette_of(&whole);
    assert_eq!(Vec::from_iter((0..121).map(|place| palette.lookup().correct(i32::MIN, zigzag(place)))), whole);
    assert!(bits < palette_of(&half).1 * 5 / 4, "{bits}");
}

#[test]
fn a_palette_out_of_order_and_an_unknown_mode_are_refused() {
    let palette = |skipped: u32, count| {
        let bytes = written(|bits| {
            bits.count(2);
            bits.golomb(zigzag(5), 0);
            bits.stream(&[skipped], 1, EFFORT);
            bits.flag(false);
        });
        Palette::read(&mut Reader::new(&bytes), count).map(|palette| palette.lookup().correct(6, 0))
    };
    assert_eq!(palette(3, 2).unwrap(), 9);
    assert_refused(palette(3, 1));
    assert_refused(palette(u32::MAX, 2));

    let bytes = written(|bits| {
        bits.count(0);
        bits.stream(&[4u8], 1, EFFORT);
        bits.count(0);
        bits.stream(&[9u32], 1, EFFORT);
    });
    let residuals = read_whole(&bytes, |bits| Residuals::read(bits, 1, 1, 5));
    assert_eq!((residuals.modes[0], residuals.numbers[0]), (4, 9));
    assert_refused(Residuals::read(&mut Reader::new(&bytes), 1, 1, 4));
}
