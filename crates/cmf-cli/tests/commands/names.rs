//! Names stay text, wherever they go.

use cmf::{Material, Part, SaveOptions};

use crate::support::{Desk, TRIANGLE, has, run};

const HOSTILE: &str = "a\"*/ \\\nv 7 7 7\r\nnewmtl x\n\x1b[2J\u{9b}\u{202e}\u{7f}";

/// A desk with `a.cmf`, whose part, material and image all have that name.
fn desk() -> Desk {
    let desk = Desk::with(&[("plain.obj", TRIANGLE)]);
    let mut material = Material { name: HOSTILE.into(), ..Material::default() };
    material.textures.base_color = HOSTILE.into();
    let mesh = desk.mesh("plain.obj").with_parts(vec![Part::new(HOSTILE, Some(0), 0..1)], vec![material]).unwrap();
    cmf::save(&mesh, desk.path("a.cmf"), &SaveOptions { layout: Some(cmf::Layout::V2), ..Default::default() }).unwrap();
    desk
}

#[track_caller]
fn assert_harmless(text: &str) {
    assert!(!text.contains(['\x1b', '\r', '\u{9b}', '\u{202e}', '\u{7f}']) && !text.contains("\nv 7"), "{text:?}");
}

#[test]
fn in_the_terminal_and_in_json() {
    let desk = desk();
    let ran = desk.ok("cmf info a.cmf");
    has(ran.text(), r"\u{1b}[2J");
    assert_harmless(ran.text());
    assert_harmless(desk.ok("cmf info --json a.cmf").text());
    assert_eq!(desk.info("a.cmf")["parts"][0]["name"], HOSTILE);
    assert_harmless(&desk.fails("cmf a.cmf b.cmf --only wheel", 1, "wheel").messages);
}

#[test]
fn in_obj_mtl_glb_and_c() {
    let desk = desk();
    for output in ["a.obj", "a.glb"] {
        desk.ok(&format!("cmf a.cmf {output}"));
        let mesh = desk.mesh(output);
        assert_eq!((mesh.positions().values().len(), mesh.parts().len(), mesh.materials().len()), (3, 1, 1));
    }
    assert_eq!(desk.text("a.mtl").lines().filter(|line| line.starts_with("newmtl")).count(), 1);
    desk.ok("cmf a.cmf a.h");
    desk.ok("cmf plain.obj plain.h");
    assert_eq!(desk.text("a.h"), desk.text("plain.h"));
    desk.fails("cmf a.cmf a.h --name a[1];int", 2, "--name");
}

#[test]
fn a_depfile_refuses_a_name_that_make_would_run() {
    let desk = Desk::with(&[("a.obj", &format!("mtllib a;touch b.mtl\n{TRIANGLE}")), ("a;touch b.mtl", "")]);
    desk.fails("cmf a.obj a.cmf --depfile a.d", 1, "cannot hold a name with ';'");
    assert!(!desk.path("a.d").exists());
}

#[test]
fn paths_with_spaces_and_accents_work() {
    let desk = Desk::with(&[("mes modèles/épée 1.obj", TRIANGLE)]);
    has(&run(desk.command("cmf").args(["mes modèles/épée 1.obj", "剣 1.cmf"]), 0).messages, "剣 1.cmf: 1 triangle");
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_may_hold_any_bytes() {
    use std::os::unix::ffi::OsStrExt;

    let desk = Desk::with(&[]);
    let path = std::path::Path::new(std::ffi::OsStr::from_bytes(b"in/caf\xe9\x1b[2J\nv 7.obj"));
    desk.write(path, TRIANGLE);
    desk.write(std::ffi::OsStr::from_bytes(b"in/caf\xe8\x1b[2J\nv 7.obj"), TRIANGLE);
    has(&desk.ok("cmf in out").messages, "2 files");
    desk.fails("cmf in out --depfile a.d", 1, "cannot hold a name");
    for (line, status) in [
        ("cmf check", 0),
        ("cmf info", 0),
        ("bob", 0),
        ("bob -i", 0),
        ("bob -obj", 1),
        ("cmf a b", 2),
        ("cmf a b --layout", 2),
    ] {
        let ran = run(desk.command(line).arg(path).env("CLICOLOR_FORCE", "1"), status);
        let all = ran.text().to_owned() + &ran.messages;
        assert!(all.contains("caf") && !all.contains("\x1b[2J") && !all.contains("\nv 7"), "{line}: {all:?}");
    }
    assert!(desk.path(path.with_extension("bob")).exists());
}
