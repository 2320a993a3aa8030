//! `cmf FOLDER FOLDER`

use crate::support::{BROKEN, Desk, SQUARE, TRIANGLE, has};

#[test]
fn the_tree_is_mirrored_without_what_is_no_model() {
    let desk = Desk::with(&[
        ("in/a.obj", SQUARE),
        ("in/deep/er/B.v2.OBJ", TRIANGLE),
        ("in/deep/a.mtl", "newmtl a"),
        ("in/deep/mesh.h", "int a;"),
        ("in/textures/a.png", ""),
        ("in/._a.obj", "from macOS"),
        ("in/.git/x.obj", BROKEN),
    ]);
    let messages = desk.ok("cmf in/ build/models --layout v1").messages;
    assert!(messages.starts_with("build/models: 2 files, 3 triangles, 7 vertices, ") && messages.lines().count() == 1);
    assert_eq!(desk.files("build/models"), ["a.cmf", "deep/er/B.v2.cmf"]);
    assert!(!desk.path("build/models/textures").exists());
    desk.ok("cmf in/a.obj alone.cmf --layout v1");
    assert_eq!(desk.read("build/models/a.cmf"), desk.read("alone.cmf"));
    for format in ["bob", "ibo", "h", "obj", "glb"] {
        desk.ok(&format!("cmf in {format} --to {format}"));
        assert_eq!(desk.files(format)[0], format!("a.{format}"));
    }
}

#[test]
fn clashes_are_reported_before_anything_is_written() {
    let desk = Desk::with(&[
        ("in/a.obj", SQUARE),
        ("in/a.fbx", ""),
        ("in/É.obj", SQUARE),
        ("in/é.stl", ""),
        ("in/z.obj", SQUARE),
    ]);
    let messages = desk.fails("cmf in out", 1, "would make the same output").messages.replace('\\', "/");
    has(&messages, "in/a.fbx and in/a.obj");
    has(&messages, "in/É.obj and in/é.stl");
    assert!(!desk.path("out").exists());
}

#[test]
fn a_bad_file_is_listed_and_the_rest_are_converted() {
    let desk = Desk::with(&[("in/a.obj", SQUARE), ("in/b.obj", BROKEN), ("in/c.obj", SQUARE), ("in/d.cmf", "?")]);
    let messages = desk.fails("cmf in out", 1, "2 failed").messages;
    assert!(["b.obj: line 4", "d.cmf: not a CMF", "out: 2 files"].map(|part| messages.find(part).unwrap()).is_sorted());
    assert_eq!(desk.files("out"), ["a.cmf", "c.cmf"]);
}

#[test]
fn an_output_folder_inside_the_input_is_not_read_again() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    for _ in 0..2 {
        has(&desk.ok("cmf . ./build/../build").messages, "1 file,");
    }
    assert_eq!(desk.files(""), ["a.obj", "build/a.cmf"]);
}

#[test]
fn no_output_replaces_another_input() {
    let desk = Desk::with(&[("in/in/a.obj", SQUARE), ("b.obj", TRIANGLE)]);
    desk.ok("cmf b.obj in/a.cmf");
    let before = desk.read("in/a.cmf");
    desk.fails("cmf in .", 1, "would replace the input");
    desk.write("in/a.obj", SQUARE);
    desk.fails("cmf in in", 1, "would make the same output");
    assert_eq!(desk.read("in/a.cmf"), before);
}

#[test]
fn a_folder_with_no_models_is_an_error() {
    Desk::with(&[("in/notes.txt", "")]).fails("cmf in out", 1, "no models");
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_round_a_loop() {
    let desk = Desk::with(&[("in/a.obj", SQUARE), ("library/b.obj", SQUARE), ("out/old.cmf", "")]);
    for (target, link) in [("../library", "shared"), (".", "loop"), ("../out", "built"), ("gone", "gone.png")] {
        std::os::unix::fs::symlink(target, desk.path("in").join(link)).unwrap();
    }
    has(&desk.ok("cmf in out").messages, "in/loop: not followed");
    assert_eq!(desk.files("out"), ["a.cmf", "old.cmf", "shared/b.cmf"]);
    std::os::unix::fs::symlink("gone", desk.path("in/gone.obj")).unwrap();
    desk.fails("cmf in out", 1, "in/gone.obj");
}
