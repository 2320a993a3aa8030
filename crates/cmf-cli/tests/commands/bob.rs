//! The `bob` command.

use crate::support::{BROKEN, Desk, SQUARE, TRIANGLE, floats, has};

const CORNERS: [[f32; 8]; 6] = [
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
    [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.25],
    [1.0, 2.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.25],
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
    [1.0, 2.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.25],
    [0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
];

#[test]
fn bob_and_ibo_hold_the_bytes_of_the_original() {
    let desk = Desk::with(&[("dir/a.b.obj", SQUARE)]);
    desk.ok("bob dir/a.b.obj");
    let values = [0f32, 0., 0., 1., 0., 0., 1., 2., 0., 0., 2., 0., 0., 0., 1., 0.25, 0., 0., 1.].map(f32::to_bits);
    let words = [&[48, 16, 12, 72], &values[..], &[0, 0, 0, 1, 1, 0, 2, 1, 0, 0, 0, 0, 2, 1, 0, 3, 0, 0]].concat();
    assert_eq!(desk.read("dir/a.b.bob"), Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)));
    desk.ok("bob -ibo dir/a.b.obj");
    assert_eq!(floats(&desk.read("dir/a.b.ibo")), CORNERS.as_flattened());
}

#[test]
fn obj_comes_back_from_bob() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    desk.ok("bob a.obj");
    desk.write("b.bob", desk.read("a.bob"));
    desk.ok("bob -obj b.bob");
    desk.ok("bob b.obj");
    assert_eq!(desk.read("b.bob"), desk.read("a.bob"));
}

#[cfg(unix)]
#[test]
fn the_header_compiles_as_c89_and_cpp_and_holds_the_same_floats() {
    use crate::support::run;

    let awkward = format!("{SQUARE}v 1e-7 -0 16777216\nv 0.1 1e7 -3.1415927\nf 1/1/1 5/1/1 6/1/1\n");
    let program = "#include <stdio.h>\n#include \"a.h\"\n#include \"b.h\"\n\
        int main(void) { fwrite(obj, sizeof obj, 1, stdout); fwrite(ship, sizeof ship, 1, stdout); return 0; }\n";
    let desk = Desk::with(&[("a.obj", &awkward), ("b.obj", SQUARE), ("main.c", program)]);
    for line in ["bob -c a.obj", "bob -c --name ship b.obj", "bob -ibo a.obj b.obj"] {
        desk.ok(line);
    }
    for (compiler, flags) in [("cc", ["-std=c89", "-xc"]), ("c++", ["-std=c++11", "-xc++"])] {
        let strict = ["-pedantic", "-Wall", "-Wconversion", "-Werror", "main.c", "-o", "main"];
        run(desk.program(&[compiler.into()]).args(flags).args(strict), 0);
        let printed = run(&mut desk.program(&[desk.path("main").into()]), 0).output;
        assert_eq!(printed, [desk.read("a.ibo"), desk.read("b.ibo")].concat());
    }
}

#[test]
fn counts_are_printed_as_the_original_does() {
    let desk = Desk::with(&[("a.obj", SQUARE), ("b.obj", &format!("{SQUARE}v 9 9 9\n"))]);
    desk.ok("bob a.obj b.obj");
    let expected = "For \"a.bob\":\n\nVertex count: 4\nUV count: 2\nNormal count: 1\nTriangle count: 2\n\n\
        For \"b.bob\":\n\nVertex count: 5\nUV count: 2\nNormal count: 1\nTriangle count: 2\n\n\
        Total:\n\nVertex count: 9\nUV count: 4\nNormal count: 2\nTriangle count: 4\n";
    assert_eq!(desk.ok("bob -i a.bob b.bob").text(), expected);
    assert_eq!(desk.fails("bob -i a.bob none.bob b.bob", 1, "none.bob").text(), expected);
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let desk = Desk::with(&[("a.obj", TRIANGLE), ("b.obj", BROKEN), ("c.obj", TRIANGLE)]);
    desk.fails("bob a.obj b.obj c.obj ./c.obj", 1, "b.obj: line 4");
    assert_eq!(desk.files(""), ["a.bob", "a.obj", "b.obj", "c.bob", "c.obj"]);
}

#[test]
fn inputs_that_would_make_one_output_or_replace_themselves_are_refused() {
    let desk = Desk::with(&[("a.obj", TRIANGLE), ("b.obj", TRIANGLE)]);
    desk.ok("cmf a.obj A.cmf");
    desk.fails("bob a.obj ./A.cmf b.obj", 1, "a.obj and ./A.cmf would make the same output");
    assert_eq!(desk.files(""), ["A.cmf", "a.obj", "b.bob", "b.obj"]);
    desk.fails("bob -obj --force a.obj", 1, "it is .obj already");
    assert_eq!(desk.text("a.obj"), TRIANGLE);
}

#[test]
fn every_spelling_of_help_works_and_wrong_usage_exits_with_2() {
    let desk = Desk::with(&[("-obj", TRIANGLE)]);
    for word in ["", "-h", "-help", "--h", "--help"] {
        has(desk.ok(&format!("bob {word}")).text(), "bob -ibo ship.obj");
    }
    for arguments in ["-ibo -c a.obj", "-x a.obj", "-ibo", "--name x a.obj", "-i --scale 2 a.bob"] {
        desk.fails(&format!("bob {arguments}"), 2, "error: ");
    }
    has(&desk.ok("bob --from obj -- -obj").messages, "-obj.bob: 1 triangle");
}
