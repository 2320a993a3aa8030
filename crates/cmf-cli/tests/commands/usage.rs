//! Help, and flags that cannot apply.

use crate::support::{Desk, SQUARE, has};

#[test]
fn wrong_usage_exits_with_2_before_anything_is_read() {
    let desk = Desk::with(&[("folder/a.obj", SQUARE)]);
    for (arguments, advice) in [
        ("", "Usage"),
        ("a.obj", "<OUTPUT>"),
        ("a.obj b.obj c.obj", "c.obj: cmf takes one input and one output"),
        ("a.obj a.cmf --fast", "--fast"),
        ("a.obj a.xyz", "use .cmf"),
        ("a.obj a.fbx", "choose one of .cmf"),
        ("a.obj a.cmf --to glb", "change one of the two"),
        ("a.obj folder", "name a file in it"),
        ("a.obj a.cmf --layout v4", "classic, v1, v2, v3"),
        ("a.obj a.cmf --layout v1 --lods 2", "--layout v2"),
        ("a.obj a.cmf --lods 17 --pack", "0 to 16"),
        ("a.obj a.cmf --layout classic --quantize", "--layout v2"),
        ("a.obj a.cmf --pack --layout v1", "leave out --layout"),
        ("a.obj a.cmf --layout v2 --uv-bits 10", "--quantize or --pack"),
        ("a.obj a.cmf --layout v2 --grid 1", "--quantize or --pack"),
        ("a.obj a.cmf --pack --grid 1 --position-bits 9", "cannot be used with"),
        ("a.obj a.cmf --pack --grid -1", "positive"),
        ("a.obj a.cmf --pack --normal-bits 17", "2 to 16"),
        ("a.obj a.cmf --level 5", "--compress"),
        ("a.obj a.cmf -c --level 23", "1 to 22"),
        ("a.obj a.bob -c", ".cmf output"),
        ("a.obj a.glb --pack", ".cmf output"),
        ("a.obj a.cmf --name x", ".h output"),
        ("a.obj a.h --name 1x", "--name"),
        ("a.obj a.cmf --tangents", "--layout v1"),
        ("a.obj a.ibo --colors", "--layout v1"),
        ("a.obj a.cmf -v --recompute-normals", "add -n"),
        ("a.obj a.cmf -n --flip-v", "add -t"),
        ("a.obj a.cmf --scale 0", "other than 0"),
        ("a.obj a.cmf --crease-angle 200", "0 to 180"),
        ("a.glb a.cmf --source-up y", "leave out --source-up"),
        ("a.obj a.cmf --threads 0", "--threads"),
        ("a.obj - --depfile a.d", "a file as the output"),
        ("a.obj a.cmf --depfile b.obj", "a file of its own"),
        ("a.obj a.cmf --depfile a.mtl", "a file of its own"),
        ("folder a.cmf", "must be one too"),
        ("folder -", "must be one too"),
        ("folder out --from obj", "--from"),
        ("folder out --layout v1 --lods 1", "--layout v2"),
        ("check", "<FILE>"),
        ("check a.obj --pack", "--pack"),
        ("preview a.obj", "name a .png"),
        ("preview a.obj b.obj", ".png"),
        ("preview a.obj a.png --size 0", "16 to 4096"),
        ("preview a.obj a.png --view sideways", "front"),
        ("preview a.obj a.png --view 0,nan", "--view"),
    ] {
        assert!(desk.fails(&format!("cmf {arguments}"), 2, advice).output.is_empty());
    }
    assert_eq!(desk.files(""), ["folder/a.obj"]);
}

#[test]
fn a_cmf_input_decides_whether_a_flag_applies() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    desk.ok("cmf a.obj classic.cmf");
    desk.ok("cmf a.obj v2.cmf --layout v2");
    desk.ok("cmf v2.cmf out.cmf --tangents");
    desk.fails("cmf classic.cmf out.cmf --tangents", 2, "--layout v");
    for line in ["classic.cmf out.cmf --quantize", "a.obj out.cmf --lods 1 --tangents"] {
        desk.ok(&format!("cmf {line}"));
        assert_eq!(desk.info("out.cmf")["layout"], "v2");
    }
}

#[test]
fn help_opens_with_examples_and_groups_the_flags() {
    let desk = Desk::with(&[]);
    let ran = desk.ok("cmf -h");
    assert_eq!(ran.text(), desk.ok("cmf --help").text());
    let words = Vec::from_iter(ran.text().split_whitespace()).join(" ");
    has(&words, "Columbus Engine loads only --layout v1 without -c");
    let headings =
        ["Examples:", "Usage:", "Output:", "Scenes:", "CMF versions 2 and 3:", "Attributes:", "Geometry:", "Reading:"];
    assert!(headings.map(|heading| words.find(heading).unwrap()).is_sorted());
    assert_eq!(desk.ok("cmf --version").text(), format!("cmf {}\n", env!("CARGO_PKG_VERSION")));
}
