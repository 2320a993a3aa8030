//! Reading STL.

use cmf::ErrorKind::Invalid;
use cmf::{Format, Mesh};

use crate::support::{assert_fails, read};

const FACET: &str = "facet normal 1 0 0\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet\n";

fn binary(header: &[u8], count: u32) -> Vec<u8> {
    let floats: [f32; 12] = [1., 0., 0., 0., 0., 0., 2., 0., 0., 0., 3., 0.];
    [header, &vec![b' '; 80 - header.len()], &count.to_le_bytes(), bytemuck::cast_slice(&floats), &[0; 2]].concat()
}

fn mesh(file: impl AsRef<[u8]>) -> Mesh {
    read(Format::Stl, file).unwrap().mesh
}

#[test]
fn normals_are_flat_and_come_from_the_triangles() {
    let bent = FACET.replace("vertex 2 0 0\nvertex 0 3 0", "vertex 0 3 0\nvertex -4 0 3");
    let mesh = mesh(format!("solid\n{FACET}{bent}endsolid\n"));
    assert!(mesh.normals().unwrap().corners().eq([[[0.0, 0.0, 1.0]; 3], [[0.6, 0.0, 0.8]; 3]].concat()));
}

#[test]
fn each_solid_is_a_part() {
    let mesh = mesh(format!("solid left wing\n{FACET}{FACET}endsolid left wing\nsolid tail\n{FACET}endsolid\n"));
    let parts = mesh.parts().iter().map(|part| (&part.name[..], part.triangle_count()));
    assert!(parts.eq([("left wing", 2), ("tail", 1)]));
}

#[test]
fn a_binary_header_may_begin_like_anything() {
    let clean = mesh(format!("solid\n{FACET}endsolid\n"));
    for header in [&b"solid x\nfacet"[..], b"glTF", b"ply\n", b"; FBX", b"{", b"\xff\xfe", b"COLUMBUS MODEL FORMAT"] {
        assert_eq!(mesh(binary(header, 1)), clean);
    }
    assert_eq!(cmf::load_bytes(&binary(b"ply\n", 1), &Default::default()).unwrap().mesh, clean);
    assert_eq!(mesh(binary(b"solid with no count", 0)), clean);
    assert_eq!(mesh([binary(b"solid with padding", 1), vec![0; 7]].concat()), clean);
    assert_fails(read(Format::Stl, binary(b"solid", u32::MAX)), Invalid, &["truncated", "4294967295 triangles"]);
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let clean = format!("solid\n{FACET}endsolid\n");
    let spellings = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \n\n\t").replace(' ', "  "),
        clean.to_uppercase(),
        clean.replace("end", "end "),
        format!("\u{feff}{}", clean.trim_end()),
        clean.replace("2 0 0", "+2,000000E+000 0. .0").replace("normal 1 0 0", "normal nan -1.#IND inf"),
    ];
    spellings.iter().for_each(|spelling| assert_eq!(mesh(spelling), mesh(&clean), "{spelling:?}"));
    assert_eq!(
        mesh(Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes))),
        mesh(&clean)
    );
}

#[test]
fn errors_name_their_line_and_cause() {
    let changes = [
        ("vertex 2 0 0\n", "", "line 6: a facet needs 3 vertices and an endloop, but this has 2"),
        ("2 0 0", "2 0", "line 5: expected a finite number, but the line ends"),
        ("2 0 0", "2 nan 0", "line 5: expected a finite number, but found \"nan\""),
        ("outer", "inner", "line 3: expected an STL keyword"),
        ("endloop\nendfacet\nendsolid\n", "", "truncated"),
        (FACET, "", "no triangles"),
    ];
    for (old, new, phrase) in changes {
        assert_fails(read(Format::Stl, format!("solid\n{FACET}endsolid\n").replace(old, new)), Invalid, &[phrase]);
    }
    assert_eq!(read(Format::Stl, format!("solid\n{FACET}")).unwrap().source.notes.len(), 1);
}
