//! The ways to a GPU's buffers: block by block, and `load_gpu`.

use cmf::{Block, Edits, ErrorKind, Format, GpuMesh, Layout, LoadOptions, Quantization, SaveOptions, Source};

use crate::packed::decoded;
use crate::samples::{as_format, layout, obj, saved, sheet_obj};
use crate::support::assert_fails;
use crate::v2::{open, quantized};

fn decode_alone(block: &Block) -> (Vec<u8>, Vec<u8>) {
    let (mut vertices, mut indices) = (vec![7; block.vertices.len()], vec![7; block.indices.len()]);
    block.decode(&mut vertices, &mut indices).unwrap();
    (vertices, indices)
}

#[test]
fn blocks_decode_in_any_order_and_on_the_caller_s_threads() {
    let mesh = obj(sheet_obj(260));
    // For each block, whether it has vertices: the two parts do, and the simplified level does not.
    let packed = (SaveOptions { lods: 1, ..SaveOptions::packed() }, &[true, true, false][..]);
    for (options, with_vertices) in [packed, (layout(Layout::V2), &[true])] {
        let file = saved(&mesh, &options);
        let view = open(&file).unwrap();
        let (model, blocks) = (view.description(), Vec::from_iter(view.blocks()));
        assert_eq!(Vec::from_iter(blocks.iter().map(|block| !block.vertices.is_empty())), with_vertices);
        let blank = |byte| (vec![byte; model.vertex_bytes() as usize], vec![byte; model.index_bytes() as usize]);
        let mut whole = blank(1);
        view.decode(&mut whole.0, &mut whole.1).unwrap();

        let mut backwards = blank(2);
        for block in blocks.iter().rev() {
            // Each gets the rest of the buffers, and must leave alone what the others have written.
            block.decode(&mut backwards.0[block.vertices.start..], &mut backwards.1[block.indices.start..]).unwrap();
        }
        assert!(backwards == whole);

        let (vertices, indices): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
            let threads = Vec::from_iter(blocks.iter().map(|block| scope.spawn(|| decode_alone(block))));
            threads.into_iter().map(|thread| thread.join().unwrap()).unzip()
        });
        assert!((vertices.concat(), indices.concat()) == whole);
    }
}

#[test]
fn a_block_refuses_short_buffers() {
    for (options, stride) in [(layout(Layout::V2), 32), (SaveOptions::packed(), 16)] {
        let file = saved(&obj(SQUARE), &options);
        let view = open(&file).unwrap();
        let block = view.blocks().next().unwrap();
        assert_eq!((block.vertices.clone(), block.indices.clone()), (0..4 * stride, 0..12));
        let decode = |vertices, indices| block.decode(&mut vec![0; vertices], &mut vec![0; indices]);
        assert_fails(
            decode(4 * stride - 1, 12),
            ErrorKind::Options,
            &["vertex buffer", &format!("needs {}", 4 * stride)],
        );
        assert_fails(decode(4 * stride, 11), ErrorKind::Options, &["index buffer has 11 bytes, and needs 12"]);
    }
}

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 0.5 0\nvt 0.5 0.25\nvt 0 0.25\nvn 0 0 1\n\
    o tile\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n";

/// Its positions, normals and UVs.
const VERTICES: [[f32; 8]; 4] = [
    [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.5, 0.0],
    [1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.5, 0.25],
    [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.25],
];

fn edits() -> Edits {
    Edits { scale: 2.0, flip_v: true, ..Default::default() }
}

fn edited([x, y, z, nx, ny, nz, u, v]: [f32; 8]) -> [f32; 8] {
    [2.0 * x, 2.0 * y, 2.0 * z, nx, ny, nz, u, 1.0 - v]
}

fn load_gpu(file: &[u8], format: Format, edits: Edits) -> GpuMesh {
    cmf::load_gpu(Source::Bytes(file), &LoadOptions { edits, ..as_format(format) }).unwrap()
}

/// Checks for the square with these vertices, whatever the order of its triangles and their first corners.
#[track_caller]
fn assert_square(buffers: &GpuMesh, expected: [[f32; 8]; 4]) {
    let model = buffers.description();
    assert_eq!((model.vertex_count, model.layout.stride, &model.parts[0].name[..]), (4, 32, "tile"));
    assert_eq!(model.bounds.max, expected[2][..3]);
    let vertices: &[[f32; 8]] = bytemuck::cast_slice(buffers.vertices());
    let place = |index: u32| expected.iter().position(|&vertex| vertex == vertices[index as usize]).unwrap();
    let turned =
        |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]].map(|turn| turn.map(place)).into_iter().min();
    let mut triangles = Vec::from_iter(buffers.indices().as_chunks().0.iter().filter_map(turned));
    triangles.sort();
    assert_eq!(triangles, [[0, 1, 2], [0, 2, 3]]);
}

#[test]
fn load_gpu_welds_an_obj_in_its_order() {
    for (edits, vertices) in [(Edits::default(), VERTICES), (edits(), VERTICES.map(edited))] {
        let buffers = load_gpu(SQUARE.as_bytes(), Format::Obj, edits);
        assert_eq!(bytemuck::cast_slice::<u8, [f32; 8]>(buffers.vertices()), vertices);
        assert_eq!(buffers.indices(), [0, 1, 2, 0, 2, 3]);
        assert_square(&buffers, vertices);
    }
}

#[test]
fn load_gpu_reads_stored_and_packed_files_and_edits_them_as_floats() {
    for compress in [false, true] {
        let file = saved(&obj(SQUARE), &SaveOptions { compress, ..layout(Layout::V2) });
        assert_eq!(open(&file).unwrap().is_packed(), compress);
        assert_square(&load_gpu(&file, Format::Cmf, Edits::default()), VERTICES);
        assert_square(&load_gpu(&file, Format::Cmf, edits()), VERTICES.map(edited));

        // This grid holds the square exactly.
        let on_grid = quantized(Quantization { grid: Some(0.25), ..Default::default() });
        let file = saved(&obj(SQUARE), &SaveOptions { compress, ..on_grid });
        assert_square(&load_gpu(&file, Format::Cmf, edits()), VERTICES.map(edited));
    }
}

#[test]
fn load_gpu_keeps_the_formats_and_levels_of_a_file_that_it_does_not_edit() {
    for compress in [false, true] {
        let file = saved(&obj(sheet_obj(8)), &SaveOptions { compress, lods: 2, ..quantized(Quantization::default()) });
        let (view, buffers) = (open(&file).unwrap(), load_gpu(&file, Format::Cmf, Edits::default()));
        let indices = Vec::from_iter(buffers.indices().iter().map(|&index| index as usize));
        assert_eq!(buffers.description(), view.description());
        assert_eq!((buffers.vertices().to_vec(), indices), decoded(&view).unwrap());

        let summary = |buffers: &GpuMesh| {
            let model = buffers.description();
            (model.triangle_count(), model.layout.stride, model.levels.len())
        };
        assert_eq!(summary(&buffers), (128, 16, 3));
        assert_eq!(summary(&load_gpu(&file, Format::Cmf, edits())), (128, 32, 1));
    }
}
