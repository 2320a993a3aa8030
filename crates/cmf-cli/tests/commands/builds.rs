//! What build systems need: the same bytes every time, dependency files and pipes.

use std::fs::File;
use std::process::Stdio;

use crate::support::{BROKEN, Desk, SQUARE, TRIANGLE, has, run};

#[test]
fn output_depends_on_neither_the_place_nor_the_threads() {
    let (here, there) = (Desk::with_knot(), Desk::with_knot());
    for (output, flags) in [("a.cmf", "-c"), ("a.cmf", "--pack --lods 2"), ("a.glb", ""), ("a.obj", ""), ("a.h", "")] {
        here.ok(&format!("cmf knot.obj {output} -j1 {flags}"));
        run(there.command(&format!("cmf --threads 5 {flags}")).arg(there.path("knot.obj")).arg(there.path(output)), 0);
        assert!(here.read(output) == there.read(output), "{output} {flags}");
    }
}

#[test]
fn the_depfile_names_the_side_files_that_were_read() {
    let model = format!("mtllib my $paint #1.mtl\nmtllib absent.mtl\nusemtl a\n{TRIANGLE}").replace(" #1", "#1");
    let desk = Desk::with(&[("in/a.obj", &model), ("in/my $paint#1.mtl", "newmtl a\n"), ("in/b.obj", SQUARE)]);
    let side = r"in/my\ $$paint\#1.mtl";
    desk.ok("cmf in/a.obj a.cmf --depfile a.d");
    assert_eq!(desk.text("a.d"), format!("a.cmf: in/a.obj {side}\n{side}:\n"));
    desk.ok("cmf in out --depfile all.d");
    assert_eq!(desk.text("all.d"), format!("out/a.cmf: in/a.obj {side}\n{side}:\nout/b.cmf: in/b.obj\n"));
}

#[test]
fn a_dash_is_a_pipe_and_standard_output_holds_only_the_model() {
    let desk = Desk::with(&[("a.obj", SQUARE), ("bad.obj", BROKEN)]);
    let piped =
        |line: &str, input: &str, status| run(desk.command(line).stdin(File::open(desk.path(input)).unwrap()), status);
    desk.ok("cmf a.obj a.cmf");
    desk.ok("cmf a.obj a.ibo");
    assert_eq!(piped("cmf - - --from obj", "a.obj", 0).output, desk.read("a.cmf"));
    assert_eq!(piped("cmf - - --to ibo", "a.cmf", 0).output, desk.read("a.ibo"));
    has(&piped("cmf check -", "a.cmf", 0).messages, "standard input: ok, 2 triangles");
    has(piped("cmf info -", "a.cmf", 0).text(), "layout classic");
    assert!(piped("cmf preview - - --size 16", "a.cmf", 0).output.starts_with(b"\x89PNG"));
    has(&piped("cmf - b.cmf", "a.obj", 1).messages, "--from");
    let failed = piped("cmf - - --from obj", "bad.obj", 1);
    assert!(failed.output.is_empty() && failed.messages.contains("standard input: line 4"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::with_knot();
    for line in [
        "cmf knot.obj -",
        "cmf knot.obj - -c",
        "cmf info knot.obj",
        "cmf preview knot.obj - --size 16",
        "bob -i knot.obj",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // A child that another test is starting may hold the reader for a moment.
        while std::io::Write::write(&mut &writer, b" ").is_ok() {}
        assert_eq!(run(desk.command(line).stdout(writer).stderr(Stdio::piped()), 0).messages, "", "{line}");
    }
}
