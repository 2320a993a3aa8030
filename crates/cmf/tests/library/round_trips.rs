//! What is written comes back with the same bits, and the fixed formats have their exact bytes.

use cmf::{Attribute, Attributes, ErrorKind, Format, Layout, LoadOptions, Mesh, Part, SaveOptions};
use proptest::prelude::*;

use crate::samples::*;

fn format(format: Format) -> SaveOptions {
    SaveOptions { format: Some(format), ..Default::default() }
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(bytes)
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(bytes)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_format_gives_back_every_corner(mesh in any_basic_mesh()) {
        let compressed = |kind| SaveOptions { compress: true, ..layout(kind) };
        let cmf = [layout(Layout::Classic), compressed(Layout::Classic), layout(Layout::V1), compressed(Layout::V1)];
        for options in cmf.into_iter().chain([Format::Bob, Format::Ibo, Format::Obj].map(format)) {
            prop_assert_eq!(corner_bits(&saved_and_loaded(&mesh, &options)), corner_bits(&mesh), "{:?}", options);
        }
    }

    #[test]
    fn a_header_spells_the_floats_of_an_ibo(mesh in any_basic_mesh()) {
        let text = String::from_utf8(saved(&mesh, &format(Format::Header))).unwrap();
        let (_, body) = text.split_once("float obj[] = {\n").unwrap();
        let literals = body.strip_suffix("};\n").unwrap().split_whitespace();
        let bits = literals.map(|literal| literal.strip_suffix("f,").unwrap().parse::<f32>().unwrap().to_bits());
        prop_assert_eq!(Vec::from_iter(bits), words(&saved(&mesh, &format(Format::Ibo))));
    }

    #[test]
    fn obj_and_v1_give_back_colours(mesh in any_basic_mesh(), seed in prop::array::uniform4(0.0f32..1.5)) {
        let colors = (0..mesh.corner_count()).map(|corner| seed.map(|part| part / (1 + corner % 4) as f32));
        let mesh = mesh.with_colors(Attribute::per_corner(Vec::from_iter(colors))).unwrap();
        for options in [format(Format::Obj), layout(Layout::V1)] {
            prop_assert_eq!(corner_bits(&saved_and_loaded(&mesh, &options)), corner_bits(&mesh));
        }
    }
}

const TRIANGLE: &str =
    "v 9 9 9\nv 1 2 3\nv 4 5 6\nv 7 8 0\nvt 0.25 0.5\nvt 0.75 1\nvn 0 0 0\nvn 0 2 0\nf 2/1/2 3/2/2 4/1/1\n";

#[test]
fn bob_holds_the_obj_s_arrays_in_order_unused_values_too() {
    let file = saved(&obj(TRIANGLE), &format(Format::Bob));
    assert_eq!(words(&file[..16]), [48, 16, 24, 36]);
    let values = [9., 9., 9., 1., 2., 3., 4., 5., 6., 7., 8., 0., 0.25, 0.5, 0.75, 1., 0., 0., 0., 0., 2., 0.];
    assert_eq!(floats(&file[16..104]), values);
    assert_eq!(words(&file[104..]), [1, 0, 1, 2, 1, 1, 3, 0, 0]);
}

#[test]
fn ibo_splits_the_uv_around_the_normal() {
    assert_eq!(floats(&saved(&obj(TRIANGLE), &format(Format::Ibo)))[..8], [1., 2., 3., 0.25, 0., 2., 0., 0.5]);
}

#[test]
fn classic_has_three_arrays_with_zeros_for_those_left_out() {
    let attributes = Attributes { uvs: true, ..Attributes::POSITIONS };
    let file = saved(&obj(TRIANGLE), &SaveOptions { attributes, ..Default::default() });
    assert_eq!(&file[..26], b"COLUMBUS MODEL FORMAT\x01\0\0\0\0");
    let values = [&[1., 2., 3., 4., 5., 6., 7., 8., 0., 0.25, 0.5, 0.75, 1., 0.25, 0.5][..], &[0.; 9]].concat();
    assert_eq!(floats(&file[26..]), values);
}

#[test]
fn a_large_compressed_file_is_one_frame_that_states_its_size() {
    let mesh = obj(sheet_obj(250));
    let file = saved(&mesh, &SaveOptions { compress: true, ..Default::default() });
    assert_eq!(file[25], 0xFF);
    assert_eq!(zstd::zstd_safe::get_frame_content_size(&file[26..]).unwrap(), Some(96 * 125_000));
    assert_eq!(zstd::zstd_safe::find_frame_compressed_size(&file[26..]), Ok(file.len() - 26));
}

#[test]
fn v1_takes_the_narrowest_index_type() {
    for (vertices, format, size) in [(256, 1, 1), (257, 3, 2), (65_536, 3, 2), (65_537, 5, 4)] {
        let positions = Vec::from_iter((0..vertices).map(|x| [x as f32, 0.0, 0.0]));
        let indices = Vec::from_iter((0..vertices).flat_map(|x| [x, 0, 1]));
        let mesh = Mesh::new(Attribute::indexed(positions, indices).unwrap()).unwrap();
        let file = saved(&mesh, &SaveOptions { attributes: Attributes::POSITIONS, ..layout(Layout::V1) });
        assert_eq!(words(&file[24..60]), [1, file.len() as u32, 0, 1, vertices, 2, 0, 7, 12 * vertices]);
        assert_eq!(words(&file[60 + 12 * vertices as usize..][..12]), [5, format, 3 * vertices * size]);
    }
}

#[test]
fn v1_loads_as_existing_writers_leave_it() {
    let array = |kind: u32, values: &[f32]| {
        [bytemuck::cast_slice::<_, u8>(&[kind, 7, 4 * values.len() as u32]), bytemuck::cast_slice(values)].concat()
    };
    // No file size, "zstd" over plain arrays, an empty array, three floats a colour and no indices.
    let header = [&b"COLUMBUS MODEL FORMAT  \0"[..], bytemuck::cast_slice(&[1u32, 0, 0, 2, 3, 3])].concat();
    let file = [header, array(0, &[0., 0., 0., 1., 0., 0., 0., 1., 0.]), array(1, &[]), array(4, &[0.5; 9])].concat();
    let mesh = cmf::load_bytes(&file, &LoadOptions::default()).unwrap().mesh;
    assert_eq!((mesh.uvs(), mesh.colors().unwrap().at(2)), (None, [0.5, 0.5, 0.5, 1.0]));
}

#[test]
fn v1_tangents_get_their_sign_from_the_uvs() {
    for (v, sign) in [(1, 1.0), (-1, -1.0)] {
        let mesh = obj(format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 {v}\nf 1/1 2/2 3/3"));
        let mesh = mesh.with_tangents(Attribute::per_corner(vec![[1.0, 0.0, 0.0, sign]; 3])).unwrap();
        assert_eq!(corner_bits(&saved_and_loaded(&mesh, &layout(Layout::V1))), corner_bits(&mesh));
    }
}

#[test]
fn obj_keeps_parts_and_materials_in_a_library_that_it_protects() {
    let folder = tempfile::tempdir().unwrap();
    let (path, library) = (folder.path().join("my model.obj"), folder.path().join("my model.mtl"));
    let parts = vec![Part::new("lid", Some(0), 0..3), Part::new("", None, 3..5), Part::new("box #2", Some(0), 5..8)];
    let mesh = obj(sheet_obj(2)).with_parts(parts, vec![painted()]).unwrap();

    std::fs::write(&library, "newmtl mine").unwrap();
    assert_eq!(cmf::save(&mesh, &path, &SaveOptions::default()).unwrap_err().kind(), ErrorKind::Protected);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    cmf::save(&mesh, &path, &SaveOptions { force: true, ..Default::default() }).unwrap();
    cmf::save(&mesh, &path, &SaveOptions::default()).unwrap();
    assert_eq!(part_contents(&cmf::load(&path, &LoadOptions::default()).unwrap().mesh), part_contents(&mesh));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let text = sheet_obj(380);
    let simplified = SaveOptions { lods: 1, quantize: Some(Default::default()), ..layout(Layout::V2) };
    for options in [SaveOptions { compress: true, ..layout(Layout::V1) }, simplified] {
        let [one, many] = [1, 5].map(|threads| {
            let mesh =
                cmf::load_bytes(text.as_bytes(), &LoadOptions { threads, ..as_format(Format::Obj) }).unwrap().mesh;
            saved(&mesh, &SaveOptions { threads, ..options.clone() })
        });
        assert!(one == many, "{options:?}");
    }
}

#[test]
fn numbers_that_spell_a_magic_are_still_numbers() {
    for magic in [b"ply\n", b"ply\r", b"glTF", b"\x89CMF"] {
        let first = [f32::from_le_bytes(*magic), 0.0, 0.0];
        let mesh = Mesh::new(Attribute::per_corner(vec![first, [0.0; 3], [0.0, 1.0, 0.0]])).unwrap();
        assert_eq!(saved_and_loaded(&mesh, &format(Format::Ibo)).positions().at(0), first);
        let misnamed = cmf::load_bytes(&saved(&mesh, &layout(Layout::V2)), &as_format(Format::Ibo)).unwrap();
        assert_eq!(misnamed.source.format, Format::Cmf);
    }
}
