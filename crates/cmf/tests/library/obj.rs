//! OBJ and MTL as they are really written.

use cmf::{Format, LoadOptions, Material, Place, Resolver};

use crate::samples::{as_format, corner_bits, obj};
use crate::support::{cases, part_names, read};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const CLEAN: &str = "o a\nv 0 0 0\nv 1 0.5 0\nv 0 1 1e-7\nvt 0.25 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n";

fn failure(text: &str) -> cmf::Error {
    cmf::load_bytes(text.as_bytes(), &as_format(Format::Obj)).unwrap_err()
}

fn material(library: &'static str) -> Material {
    let resolver = Some(Resolver::new(move |_| Ok(library.into())));
    let text = format!("mtllib m.mtl\nusemtl m\n{CORNERS}f 1 2 3");
    cmf::load_bytes(text.as_bytes(), &LoadOptions { resolver, ..as_format(Format::Obj) }).unwrap().mesh.materials()[0]
        .clone()
}

#[test]
fn every_spelling_gives_the_same_mesh() {
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order));
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', " # 1 2 3\n\n \t"),
        CLEAN.replace('\n', "\n# C:\\models\\\n"),
        CLEAN.replace(' ', " \\ \r\n\t"),
        CLEAN.replace(' ', "\t  "),
        CLEAN.replace('.', ","),
        CLEAN.replace("v 1 0.5", "\u{feff}v +1. .5").replace("1e-7", "1E-007 0.75"),
        CLEAN.replace("0.25 0", "0.25").replace("1/1/1 2", "-3/-1/-1 +2"),
        CLEAN.to_uppercase().replace("O A", "O a"),
        CLEAN.trim_end().to_owned(),
        format!("{CLEAN}vp 1 2\ncurv 0 1 1 2\nl 1 2\np 1\nf 1 2\n\u{1a}"),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let mesh = obj(&text);
        assert_eq!(
            (corner_bits(&mesh), mesh.parts()),
            (corner_bits(&obj(CLEAN)), obj(CLEAN).parts()),
            "{}",
            text.escape_ascii()
        );
    }
}

#[test]
fn errors_name_their_line() {
    let faults = [
        ("v 1 2", "line ends"),
        ("v 1 nan 2", "\"nan\""),
        ("v 1 2 1.#INF", "finite number"),
        ("v 1,2,3", "\"1,2,3\""),
        ("f 1 2 -4", "index -4 is out of range: 3 vertices come before it"),
        ("f 1/1 2/1 3/2\nvt 0 0", "UV index 2 is out of range: there are 1 UVs"),
        ("f 1//0 2//1 3//1\nvn 0 0 1", "normal index 0"),
        ("f 1 2 3.0", "\"3.0\""),
        ("f 1 2 4294967299", "4294967299"),
        ("vt 0.5, 0.25", "\"0.5,\""),
        ("vt 0.5 \u{2212}1", "expected a number"),
        ("vn 0 0 1.0f", "\"1.0f\""),
        ("v 1 2 3 0.5; 0.5; 0.5", "\"0.5;\""),
        ("v\u{a0}1 2 3", "plain blanks"),
        ("\u{a0} f 1 2 3", "plain blanks"),
        ("v-1 2 3", "\"v-1\""),
    ];
    for ((line, cause), end) in faults.into_iter().flat_map(|fault| ["\n", "\r\n", "\r"].map(|end| (fault, end))) {
        let error = failure(&format!("{CORNERS}f 1 2 3\n{line}\n").replace('\n', end));
        assert!(error.place() == Some(Place::Line(5)) && error.to_string().contains(cause), "{error}");
    }
    let late = failure(&format!("{}f 1 2 900000\n", CORNERS.repeat(100_000)));
    assert_eq!(late.place(), Some(Place::Line(300_001)));
}

#[test]
fn a_file_without_triangles_says_so() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    for (text, cause) in [(CORNERS, "point cloud"), (pointer, "Git LFS"), ("", "empty"), ("<html>", "is it an OBJ")] {
        let message = failure(text).to_string();
        assert!(message.contains("no triangles") && message.contains(cause), "{message}");
    }
}

#[test]
fn what_is_missing_or_not_a_number_is_filled_in() {
    let mesh = obj(format!("{CORNERS}vt 1.#QNAN 1\nvt 0.5 0.5\nvn -1.#IND 0 0\nvn 1 0 0\nf 1/1/1 2/2/2 3\n"));
    assert_eq!(Vec::from_iter(mesh.uvs().unwrap().corners()), [[0.0; 2], [0.5; 2], [0.0; 2]]);
    assert_eq!(Vec::from_iter(mesh.normals().unwrap().corners()), [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);

    let mesh = obj(format!("f 1/7/0 2/-1/3 3/0/1\n{CORNERS}"));
    assert_eq!((mesh.uvs(), mesh.normals().unwrap().at(1)), (None, [0.0, 0.0, 1.0]));
}

#[test]
fn vertex_colours_become_linear() {
    let last_color = |end: &str| {
        obj(format!("v 0 0 0\nv 1 0 0\nv 0 1 0{end}\nf 1 2 3")).colors().map(|colors| [colors.at(0), colors.at(2)])
    };
    let expected = |alpha| Some([[1.0; 4], [1.0, 0.033_104_766, 0.0, alpha]]);
    assert_eq!(last_color(" 1 0.2 0"), expected(1.0));
    assert_eq!(last_color(" 1 0.2 0 0.5"), expected(0.5));
    assert_eq!(last_color(" 255 51 0"), expected(1.0));
    assert_eq!(last_color("\n#MRGB ffffffff00ffffff\n#MRGB ffff3300"), expected(1.0));
    assert_eq!(last_color(" 0.5"), None);
}

#[test]
fn there_is_a_part_for_each_object_group_and_material() {
    let lines = ["", "o car", "usemtl Material #25 # red", "g door", "o car", "usemtl (null)"];
    let mesh = obj(CORNERS.to_owned() + &lines.map(|line| format!("{line}\nf 1 2 3\n")).concat());
    let parts = mesh.parts().iter().map(|part| (&part.name[..], part.material, Vec::from_iter(part.triangles())));
    let expected =
        [("", None, vec![0]), ("car", None, vec![1, 5]), ("car", Some(0), vec![2, 4]), ("car/door", Some(0), vec![3])];
    assert_eq!(Vec::from_iter(parts), expected);
    assert_eq!(mesh.materials()[0].name, "Material #25");
}

#[test]
fn the_cases_find_their_materials() {
    let first =
        |name: &str| cmf::load(cases().join(name), &LoadOptions::default()).unwrap().mesh.materials()[0].clone();
    assert_eq!(first("obj-mtllib-name-with-spaces.obj").base_color, [0.5, 0.125, 0.75, 1.0]);
    assert_eq!(first("obj-latin1-comment-and-names.obj").base_color, [0.75, 0.5, 0.25, 1.0]);
    assert_eq!(first("obj-mtl-texture-options-before-name.obj").textures.base_color, "grain.png");
}

#[test]
fn material_properties_are_read_in_any_spelling() {
    let read = material(
        "\u{feff}NewMtl m\r\n\tKD 0,5\r\nTr 0.25\r\nNs 250\r\nmap_Kd -s 2 2 -clamp on C:\\art\\a b.png\r\nbump -bm 1 t\\n.png",
    );
    assert_eq!((read.base_color, read.roughness), ([0.5, 0.5, 0.5, 0.75], 0.5));
    assert_eq!(read.textures.paths()[..2], ["a b.png", "t/n.png"]);
    let read = material("newmtl m\nd 0.5\nTr 1\nPr 0.25\nNs 0\nnewmtl other\nPm 1");
    assert_eq!((read.base_color[3], read.roughness, read.metallic), (0.5, 0.25, 0.0));
}

#[test]
fn libraries_are_found_as_windows_would_and_a_missing_one_is_a_note() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("paint.mtl"), "newmtl m\nKd 1 0 0").unwrap();
    std::fs::write(folder.path().join("empty.mtl"), "").unwrap();
    let load = |library: &str| {
        let path = folder.path().join("MODEL.OBJ");
        std::fs::write(&path, format!("mtllib {library}\nusemtl m\n{CORNERS}f 1 2 3")).unwrap();
        let loaded = cmf::load(path, &LoadOptions::default()).unwrap();
        (loaded.mesh.materials()[0].base_color[1], loaded.source.notes)
    };
    for library in ["PAINT.MTL", ".\\paint.mtl", "\"paint.mtl\"", "empty.mtl paint.mtl", "Q:\\art\\paint.mtl"] {
        assert_eq!(load(library), (0.0, vec![]), "{library}");
    }
    assert_eq!(load("lost.mtl"), (1.0, vec!["material library \"lost.mtl\": no such file".to_owned()]));
}

#[test]
fn a_material_s_line_that_cannot_be_read_is_a_note() {
    for line in ["Kd 0.8, 0.1, 0.1", "Kd 0.8 x 0.1", "d half", "Kd\u{a0}0 0 0"] {
        let resolver = Some(Resolver::new(move |_| Ok(format!("newmtl m\r\n  {line}\r\nillum 2").into())));
        let text = format!("mtllib m.mtl\nusemtl m\n{CORNERS}f 1 2 3");
        let loaded = cmf::load_bytes(text.as_bytes(), &LoadOptions { resolver, ..as_format(Format::Obj) }).unwrap();
        assert_eq!(loaded.source.notes, [format!("material library \"m.mtl\": skipped the line \"{line}\"")]);
        assert_eq!(loaded.mesh.materials()[0].base_color, [1.0; 4]);
    }
}

/// A triangle after `lines`, with `library` as the only side file, "m.mtl".
fn with_library(lines: &[u8], library: &'static [u8]) -> cmf::Loaded {
    let find = move |path: &std::path::Path| (path.as_os_str() == "m.mtl").then(|| library.to_vec());
    let resolver = Some(Resolver::new(move |path| find(path).ok_or(std::io::ErrorKind::NotFound.into())));
    let text = [CORNERS.as_bytes(), lines, b"\nf 1 2 3"].concat();
    cmf::load_bytes(&text, &LoadOptions { resolver, ..as_format(Format::Obj) }).unwrap()
}

#[test]
fn names_that_are_not_utf8_stay_apart() {
    let twice =
        |before: &[u8], after: &[u8]| [b"\xe9", b"\xe8"].map(|letter| [before, letter, after].concat()).concat();
    let expected = ["é%E9", "é%E8"];
    for keyword in ["o", "g"] {
        let text = [CORNERS.as_bytes(), &twice(format!("{keyword} é").as_bytes(), b"\nf 1 2 3\n")].concat();
        assert_eq!(part_names(&obj(text)), expected);
    }
    let mesh = obj([CORNERS.as_bytes(), &twice("usemtl é".as_bytes(), b"\nf 1 2 3\n")].concat());
    assert_eq!(Vec::from_iter(mesh.materials().iter().map(|material| &material.name)), expected);

    let facet = b"\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    assert_eq!(part_names(&read(Format::Stl, twice("solid é".as_bytes(), facet)).unwrap().mesh), expected);
}

#[test]
fn a_path_that_is_not_utf8_is_a_note() {
    let library = b"newmtl m\nmap_Kd ch\xeane.png\nnorm C:\\Jos\xe9\\bumps.png";
    let loaded = with_library(b"mtllib m.mtl\nmtllib \xe9.mtl\nusemtl m", library);
    assert_eq!(loaded.mesh.materials()[0].textures.paths()[..2], ["ch%EAne.png", "bumps.png"]);
    let [image, library] = &loaded.source.notes[..] else { panic!("{:?}", loaded.source.notes) };
    assert_eq!(image, "the image path \"ch%EAne.png\" is not UTF-8, so the image may not be found");
    assert!(library.starts_with("material library") && library.ends_with("; its path is not UTF-8"), "{library}");
}

#[test]
fn a_material_that_no_library_defines_is_a_note() {
    let notes = |lines: &[u8]| with_library(lines, b"newmtl oak").source.notes;
    let note = |names| [format!("usemtl names materials that no library defines, so they are plain white: {names}")];
    assert_eq!(notes(b"mtllib m.mtl\nusemtl oak\nf 1 2 3\nusemtl unused\nusemtl ash\x1bes"), note(r#""ash\u{1b}es""#));
    assert_eq!(notes(b"usemtl oak"), note(r#""oak""#));
}

#[test]
fn free_form_geometry_is_reported() {
    let surface = "cstype bezier\ndeg 1 1\nsurf 0 1 0 1 1 2 3 3\nparm u 0 1\nparm v 0 1\nend";
    for (lines, what) in [(surface, "free-form surfaces"), ("curv 0 1 1 2", "lines and points")] {
        assert_eq!(with_library(lines.as_bytes(), b"").source.left_out, [what]);
    }
    assert!(failure(&format!("{CORNERS}{surface}")).to_string().contains("only free-form surfaces"));
}
