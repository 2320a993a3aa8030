//! Reading PLY.

use cmf::ErrorKind::{Invalid, Limit};
use cmf::{Format, Mesh};
use glam::DVec3;

use crate::support::{assert_fails, assert_near, read, vector_area};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";

fn text(header: &str, body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{header}end_header\n{body}")
}

fn triangle() -> String {
    text(&format!("element vertex 3\n{XYZ}{FACES}"), "0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n")
}

fn mesh(file: impl AsRef<[u8]>) -> Mesh {
    read(Format::Ply, file).unwrap().mesh
}

#[test]
fn every_scalar_type_reads_in_both_byte_orders() {
    type Encode = fn(u8) -> Vec<u8>;
    let types: [(&str, Encode); 8] = [
        ("char", |n| vec![n]),
        ("uint8", |n| vec![n]),
        ("short", |n| i16::from(n).to_le_bytes().into()),
        ("ushort", |n| u16::from(n).to_le_bytes().into()),
        ("int32", |n| i32::from(n).to_le_bytes().into()),
        ("uint", |n| u32::from(n).to_le_bytes().into()),
        ("float32", |n| f32::from(n).to_le_bytes().into()),
        ("double", |n| f64::from(n).to_le_bytes().into()),
    ];
    for ((name, bytes), order) in types.into_iter().flat_map(|kind| [(kind, "little"), (kind, "big")]) {
        let properties = ["x", "quality", "y", "z"].map(|property| format!("property {name} {property}\n")).concat();
        let mut file = format!(
            "ply\nformat binary_{order}_endian 1.0\nelement face 1\nproperty list {name} {name} vertex_index\n\
             element vertex 3\n{properties}end_header\n"
        )
        .into_bytes();
        for mut number in [3, 0, 1, 2, 0, 9, 0, 0, 2, 9, 0, 0, 0, 9, 3, 0].map(bytes) {
            if order == "big" {
                number.reverse();
            }
            file.extend(number);
        }
        assert_eq!(mesh(&file), mesh(triangle()), "{name} {order}");
        assert_fails(read(Format::Ply, &file[..file.len() - 1]), Invalid, &["truncated", "3 of \"vertex\"", "2 are"]);
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let clean = triangle();
    let spellings = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \n\n").replace(' ', "\t "),
        clean.to_uppercase(),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        clean.replace("3 0 1 2", "3.0 0.0 1e0 +2").replace("2 0 0", "2,0 0 0"),
        clean.replace("element vertex", "comment C:\\scans\\\nobj_info by hand\nelement vertex"),
    ];
    spellings.iter().for_each(|spelling| assert_eq!(mesh(spelling), mesh(&clean), "{spelling:?}"));
    let utf16 = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes));
    assert_eq!(mesh(utf16), mesh(&clean));
}

#[test]
fn uvs_and_srgb_colours_go_by_their_usual_names() {
    let kinds = [
        (["s", "t"], "", "uchar", "255 188 0 51"),
        (["u", "v"], "diffuse_", "float", "1 0.7373 0 0.2"),
        (["texture_u", "texture_v"], "", "float", "255 188 0 51"),
        (["s", "t"], "", "ushort", "65535 48316 0 13107"),
    ];
    for (uv, prefix, scalar, color) in kinds {
        let uv = uv.map(|name| format!("property float {name}\n")).concat();
        let channels =
            ["red", "green", "blue", "alpha"].map(|name| format!("property {scalar} {prefix}{name}\n")).concat();
        let body = ["0 0 0", "1 0 0", "0 1 0"].map(|at| format!("{at} 0.25 0.75 {color}\n")).concat() + "3 0 1 2\n";
        let mesh = mesh(text(&format!("element vertex 3\n{XYZ}{uv}{channels}{FACES}"), &body));
        assert_eq!(mesh.uvs().unwrap().at(1), [0.25, 0.75]);
        assert_near(mesh.colors().unwrap().at(1), [1.0, 0.5029, 0.0, 0.2], 1e-3);
    }
}

#[test]
fn faces_carry_their_own_uvs_colours_and_images() {
    let header = format!(
        "comment TextureFile Old Wall.png\nelement vertex 4\n{XYZ}{FACES}property list uchar float texcoord\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\n"
    );
    // A dart, which a fan from its first corner would overfill.
    let mesh = mesh(text(&header, "0 0 0\n2 1 0\n4 0 0\n2 4 0\n4 0 1 2 3 8 0 0 2 1 4 0 2 4 255 0 0\n"));
    assert_eq!(crate::support::area(&mesh), 6.0);
    assert!(mesh.positions().corners().zip(mesh.uvs().unwrap().corners()).all(|(at, uv)| at[..2] == uv));
    assert!(mesh.colors().unwrap().corners().all(|color| color == [1.0, 0.0, 0.0, 1.0]));
    assert_eq!(mesh.materials()[0].textures.base_color, "Old Wall.png");
}

#[test]
fn strips_alternate_and_restart() {
    let header = format!("element vertex 4\n{XYZ}element tristrips 1\nproperty list int int vertex_indices\n");
    let mesh = mesh(text(&header, "0 0 0\n1 0 0\n0 1 0\n1 1 0\n8 0 1 2 3 -1 0 1 2\n"));
    assert_eq!((mesh.triangle_count(), vector_area(&mesh)), (3, DVec3::new(0.0, 0.0, 1.5)));
}

#[test]
fn a_scans_holes_and_missing_normals_do_no_harm() {
    let header = format!("element vertex 4\n{XYZ}property float nx\nproperty float ny\nproperty float nz\n{FACES}");
    let file = text(&header, "0 0 0 0 0 0\n1 0 0 nan nan nan\n0 1 0 1 0 0\nnan nan -1.#IND 0 0 0\n3 0 1 2\n");
    assert!(mesh(&file).normals().unwrap().corners().eq([[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]));
    assert_fails(read(Format::Ply, file.replace("3 0 1 2", "3 0 1 3")), Invalid, &["vertex 3", "finite"]);
}

#[test]
fn errors_name_their_line_and_cause() {
    let changes = [
        ("3 0 1 2", "3 0 1 3", "line 13: index 3 is out of range: there are 3 vertices"),
        ("3 0 1 2", "3 0 1 -1", "line 13: index -1 is out of range"),
        ("3 0 1 2", "3 0 1", "line 13: expected a whole number, but the line ends"),
        ("3 0 1 2", "3 0 1 2\n3 0 1 2", "line 14: there are more records than the header declares"),
        ("2 0 0", "2 x 0", "line 11: expected a number, but found \"x\""),
        ("float y", "real y", "line 5: \"real\" is not a PLY type"),
        ("face 1", "face 2", "truncated"),
        ("face 1", "face 0", "point cloud"),
        ("end_header", "", "no end_header"),
    ];
    for (old, new, phrase) in changes {
        assert_fails(read(Format::Ply, triangle().replace(old, new)), Invalid, &[phrase]);
    }
    assert_fails(read(Format::Ply, triangle().replace("face 1", "face 4000000000")), Limit, &["triangles"]);
}
