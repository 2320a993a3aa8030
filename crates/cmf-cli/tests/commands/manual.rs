//! The manual, the man pages and the completions.

use std::fs::{self, File};

use crate::support::{Desk, has, repository, run};

#[test]
fn the_examples_in_the_manual_run() {
    let desk = Desk::with_knot();
    for name in ["knot.obj", "knot.mtl"] {
        desk.write(format!("assets/{name}"), desk.read(name));
    }
    let page = fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let blocks = |language: &str| Vec::from_iter(page.split("```").filter_map(|block| block.strip_prefix(language)));
    let mut printed = String::new();
    for line in blocks("sh").iter().flat_map(|block| block.trim().lines()) {
        let mut pieces = line.split('#').next().unwrap().split(['<', '>']).map(str::trim);
        let mut command = desk.command(pieces.next().unwrap());
        if let Some((input, output)) = pieces.next().zip(pieces.next()) {
            command.stdin(File::open(desk.path(input)).unwrap()).stdout(File::create(desk.path(output)).unwrap());
        }
        printed += run(&mut command, 0).text();
    }
    has(&printed, &blocks("text")[0].replace('\r', ""));
}

#[test]
fn man_pages_and_completions_come_from_the_flags() {
    let desk = Desk::with(&[]);
    desk.ok("cmf generate out");
    assert_eq!(desk.files("out/man"), ["bob.1", "cmf-check.1", "cmf-info.1", "cmf-preview.1", "cmf.1"]);
    assert_eq!(desk.files("out/completions"), ["_bob", "_cmf", "bob.bash", "bob.fish", "cmf.bash", "cmf.fish"]);
    has(&desk.text("out/man/cmf.1"), r"\-\-position\-bits");
    for file in ["_cmf", "cmf.bash", "cmf.fish"] {
        let text = desk.text(&format!("out/completions/{file}"));
        has(&text, "position-bits");
        assert!(!text.contains("generate"));
    }
}
