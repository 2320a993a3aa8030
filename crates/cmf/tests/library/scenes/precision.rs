//! Meshes that are rounded apart and drawn together.

use cmf::scene::*;
use cmf::{Quantization, SaveOptions, VertexFormat};
use glam::Vec3;

use super::support::*;

/// A strip from `x` to `end` along X, whose sides have the same uneven heights.
fn strip(x: f32, end: f32) -> GeometryData {
    let at = |x, step: u32| [x, 0.37 * libm::sinf(step as f32), 0.31 * step as f32];
    geometry(
        (0..9).flat_map(|z| [at(x, z), at(x, z + 1), at(end, z), at(end, z), at(x, z + 1), at(end, z + 1)]).collect(),
    )
}

fn formats(file: &[u8]) -> Vec<VertexFormat> {
    open(file).unwrap().geometries().iter().map(|own| own.description.layout.attributes[0].format).collect()
}

/// The farthest that a corner near the plane at `x` is from the nearest corner of another part.
fn widest_crack(file: &[u8], x: f32) -> f32 {
    let mesh = baked(file);
    let corners = |part: &cmf::Part| {
        Vec::from_iter(
            part.triangles().flat_map(|own| 3 * own..3 * own + 3).map(|at| Vec3::from(mesh.positions().at(at))),
        )
    };
    let [first, second] = [0, 1].map(|part| corners(&mesh.parts()[part]));
    let nearest = |corner: &Vec3| second.iter().map(|other| other.distance(*corner)).fold(f32::MAX, f32::min);
    first.iter().filter(|corner| (corner.x - x).abs() < 0.1).map(nearest).reduce(f32::max).unwrap()
}

#[test]
fn each_mesh_gets_the_precision_that_its_own_size_needs() {
    let file =
        saved(&placed(vec![(wedge(170.0), [0.0; 3]), (wedge(0.007), [900.0; 3])]), &Default::default(), &packed());
    let steps = open(&file)
        .unwrap()
        .geometries()
        .iter()
        .map(|own| own.description.layout.attributes[0].grid.unwrap().step)
        .collect::<Vec<_>>();
    assert_eq!((steps, formats(&file)), (vec![1.0 / 32.0, 1.0 / f64::from(1 << 20)], vec![VertexFormat::Unorm16x4; 2]));
}

#[test]
fn pieces_of_different_sizes_still_meet() {
    let scene = placed(vec![
        (strip(-90.0, 1.23), [0.0; 3]),
        (strip(0.0, 0.7), [1.23, 0.0, 0.0]),
        (strip(0.0, 5.0), [0.0, 7.0, 0.0]),
    ]);
    let file = saved(&scene, &Default::default(), &packed());
    assert_eq!(widest_crack(&file, 1.23), 0.0);
    assert_eq!(formats(&file), [VertexFormat::Float32x3, VertexFormat::Float32x3, VertexFormat::Unorm16x4]);
    let scaled = cmf::LoadOptions { edits: cmf::Edits { scale: 2.0, ..Default::default() }, ..Default::default() };
    assert_eq!(widest_crack(&converted(&file, &scaled, &packed()).unwrap().0, 2.46), 0.0);

    // Bits that are asked for are obeyed.
    let asked = SaveOptions { quantize: Some(Quantization { position_bits: 14, ..Default::default() }), ..packed() };
    assert!(widest_crack(&saved(&scene, &Default::default(), &asked), 1.23) > 1e-3);
}

#[test]
fn tiles_meet_and_stay_small_if_their_size_is_round() {
    for (size, format) in [(2.5, VertexFormat::Unorm16x4), (3.3, VertexFormat::Float32x3)] {
        let mut scene = placed(vec![(strip(0.0, size), [0.0; 3])]);
        scene.nodes.extend((1..200).map(|at| node("tile", None, Some(0), [size * at as f32, 0.0, 0.0])));
        let file = saved(&scene, &Default::default(), &packed());
        assert_eq!((widest_crack(&file, size), formats(&file)), (0.0, vec![format]));
    }
}

#[test]
fn a_rug_stays_above_a_large_floor() {
    let square = |side: f32, y| {
        geometry(
            [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| [x as f32 * side, y, z as f32 * side]).into(),
        )
    };
    let scene = placed(vec![(square(500.0, 0.02), [0.0; 3]), (square(2.0, 0.0), [30.0, 0.025, 40.0])]);
    let mesh = baked(&saved(&scene, &Default::default(), &packed()));
    let gap = mesh.positions().at(6)[1] - mesh.positions().at(0)[1];
    assert!((0.002..0.008).contains(&gap), "{gap}");
}
