//! `cmf INPUT OUTPUT` and `cmf check`.

use serde_json::json;

use crate::support::{BROKEN, Desk, FAR, KNOT_TRIANGLES, SQUARE, TRIANGLE, floats, has};

#[test]
fn success_writes_classic_cmf_and_says_one_line() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    let ran = desk.ok("cmf a.obj a.cmf");
    assert!(ran.output.is_empty());
    assert!(ran.messages.starts_with(&format!("a.cmf: 2 triangles, 6 vertices, {} B -> 218 B, ", SQUARE.len())));
    assert!(ran.messages.ends_with("s\n") && ran.messages.lines().count() == 1);
    let file = desk.read("a.cmf");
    assert_eq!(file[..26], *b"COLUMBUS MODEL FORMAT\x02\0\0\0\0");
    assert_eq!(floats(&file[26..62]), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0, 0.0]);
}

#[test]
fn a_failure_names_the_file_and_line() {
    let desk = Desk::with(&[("a.obj", BROKEN)]);
    desk.fails("cmf a.obj a.cmf", 1, "error: a.obj: line 4: ");
    desk.fails("cmf missing.obj a.cmf", 1, "error: missing.obj: ");
    desk.write("b.obj", SQUARE);
    desk.fails("cmf b.obj none/b.cmf", 1, "error: none/b.cmf: its folder does not exist");
    assert_eq!(desk.files(""), ["a.obj", "b.obj"]);
}

#[test]
fn magic_comes_before_the_extension_and_cmf_keeps_its_layout() {
    let desk = Desk::with(&[("A.OBJ", SQUARE)]);
    for layout in ["classic", "v1", "v2"] {
        desk.ok(&format!("cmf A.OBJ first.CMF --layout {layout}"));
        desk.write("misnamed.stl", desk.read("first.CMF"));
        desk.ok("cmf misnamed.stl second.cmf");
        assert_eq!(desk.info("second.cmf")["layout"], layout);
    }
}

#[test]
fn compression_is_lossless_and_harder_at_a_higher_level() {
    let desk = Desk::with_knot();
    for layout in ["classic", "v1"] {
        let sizes = ["", "-c --level 1", "--compress --level 19"].map(|flags| {
            desk.ok(&format!("cmf knot.obj a.cmf --layout {layout} {flags}"));
            desk.ok("cmf a.cmf back.cmf");
            (desk.read("a.cmf").len(), desk.read("back.cmf"))
        });
        assert!(sizes.windows(2).all(|pair| pair[0].0 > pair[1].0 && pair[0].1 == pair[1].1));
    }
}

#[test]
fn attribute_flags_choose_what_is_written() {
    let desk = Desk::with(&[(
        "a.obj",
        "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
    )]);
    for (flags, names) in [
        ("", "position normal uv color"),
        ("-v", "position"),
        ("--texcoords", "position uv"),
        ("--vertices --normals", "position normal"),
        ("-vtn", "position normal uv"),
        ("--colors", "position normal uv color"),
        ("-v --colors", "position color"),
        ("--tangents", "position normal tangent uv color"),
        ("-n --tangents", "position normal tangent"),
    ] {
        desk.ok(&format!("cmf a.obj a.cmf --layout v2 {flags}"));
        let info = desk.info("a.cmf");
        let found = info["attributes"].as_array().unwrap().iter().map(|attribute| attribute["name"].as_str().unwrap());
        assert_eq!(Vec::from_iter(found).join(" "), names, "with {flags}");
    }
    desk.ok("cmf a.obj a.cmf -v");
    assert_eq!(floats(&desk.read("a.cmf")[26 + 36..]), [0.0; 15]);
}

#[test]
fn geometry_flags_move_the_model() {
    let desk = Desk::with(&[("a.obj", "v 1 2 3\nv 3 2 3\nv 1 4 3\nvt 0 0.25\nvn 1 0 0\nf 1/1/1 2/1/1 3/1/1\n")]);
    for (flags, corner) in [
        ("", [1.0, 2.0, 3.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--scale 2", [2.0, 4.0, 6.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--up z", [1.0, -3.0, 2.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--source-up Z", [1.0, 3.0, -2.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--left-handed", [1.0, 2.0, -3.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--flip-v", [1.0, 2.0, 3.0, 0.0, 1.0, 0.0, 0.0, 0.75]),
        ("--center", [-1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.25]),
        ("--recompute-normals", [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0, 0.25]),
    ] {
        desk.ok(&format!("cmf a.obj a.ibo {flags}"));
        assert_eq!(floats(&desk.read("a.ibo")[..32]), corner, "with {flags}");
    }
}

#[test]
fn the_crease_angle_decides_which_edges_are_hard() {
    let desk = Desk::with(&[("fold.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 2 1 4\n")]);
    has(&desk.ok("cmf fold.obj a.cmf --layout v1 --crease-angle 80").messages, "6 vertices");
    has(&desk.ok("cmf fold.obj a.cmf --layout v1 --crease-angle 100").messages, "4 vertices");
}

#[test]
fn only_keeps_the_parts_that_match() {
    let desk = Desk::with_knot();
    desk.ok("cmf knot.obj a.cmf --layout v2 --only *_2 --only collars");
    assert_eq!(Vec::from_iter(desk.mesh("a.cmf").parts().iter().map(|part| &part.name)), ["strand_2", "collars"]);
    desk.fails("cmf knot.obj a.cmf --only wheel", 1, "wheel");
}

#[test]
fn a_far_model_needs_center_and_gets_its_offset() {
    let desk = Desk::with(&[("far.obj", FAR)]);
    desk.fails("cmf far.obj a.cmf", 1, "--center");
    let messages = desk.ok("cmf far.obj a.cmf --center").messages;
    let offset =
        Vec::from_iter(messages.split_once("offset ").unwrap().1.split_whitespace().map(|x| x.parse::<f64>().unwrap()));
    assert!((offset[0] - 5_000_000.6).abs() < 1e-6 && offset[1..] == [0.5, 0.0], "{messages}");
}

#[test]
fn quantising_obeys_the_precision_flags_and_reports_its_error() {
    let desk = Desk::with_knot();
    let error = |flags: &str| -> f64 {
        let messages = desk.ok(&format!("cmf knot.obj a.cmf --layout v2 --quantize {flags}")).messages;
        messages.split_once("largest position error ").unwrap().1.trim().parse().unwrap()
    };
    let size = desk.mesh("knot.obj").bounds().size();
    for (flags, step) in [("", size / 16383.0), ("--position-bits 8", size / 255.0), ("--grid 0.01", 0.01)] {
        assert!((0.45..0.505).contains(&(error(flags) / step)), "with {flags}");
    }
    error("--uv-bits 2 --normal-bits 12");
    assert_eq!(desk.info("a.cmf")["attributes"][1]["format"], "snorm16x2");
    assert!(desk.mesh("a.cmf").uvs().unwrap().corners().all(|[_, v]| [0.0, 0.25, 0.5, 0.75, 1.0].contains(&v)));
}

#[test]
fn pack_is_short_for_three_flags_and_counts_what_it_drops() {
    let desk = Desk::with_knot();
    desk.ok("cmf knot.obj short.cmf --pack");
    desk.ok("cmf knot.obj long.cmf --layout v2 --quantize -c");
    assert_eq!(desk.read("short.cmf"), desk.read("long.cmf"));
    let info = desk.info("short.cmf");
    assert_eq!([&info["compressed"], &info["triangles"]], [&json!(true), &json!(KNOT_TRIANGLES)]);

    desk.write("speck.obj", format!("{TRIANGLE}v 1e-7 0 0\nv 0 1e-7 0\nf 1 4 5\n"));
    has(&desk.ok("cmf speck.obj a.cmf --pack").messages, "1 collapsed triangle dropped");
}

#[test]
fn one_line_says_what_the_output_lacks_and_quiet_silences_it() {
    let desk = Desk::with_knot();
    let messages = desk.ok("cmf knot.obj a.cmf").messages;
    assert_eq!(messages.lines().next(), Some("note: a.cmf: written without the source's parts and materials"));
    assert_eq!(desk.ok("cmf knot.obj a.cmf --quiet").messages, "");
    desk.fails("cmf none.obj a.cmf -q", 1, "none.obj");
}

#[test]
fn side_files_outside_the_folder_need_an_asset_root() {
    let model = format!("mtllib ../paint.mtl\nusemtl red\n{TRIANGLE}");
    let desk = Desk::with(&[("models/a.obj", &model), ("paint.mtl", "newmtl red\nKd 1 0 0\n")]);
    has(&desk.ok("cmf models/a.obj a.cmf --layout v2").messages, "--asset-root");
    assert_eq!(desk.mesh("a.cmf").materials()[0].base_color, [1.0; 4]);
    desk.ok("cmf models/a.obj a.cmf --layout v2 --asset-root .");
    assert_eq!(desk.mesh("a.cmf").materials()[0].base_color, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn check_reads_every_file_and_writes_nothing() {
    let desk = Desk::with(&[("bad.obj", BROKEN), ("good.obj", SQUARE)]);
    has(&desk.ok("cmf check good.obj").messages, "good.obj: ok, 2 triangles, 4 vertices");
    has(&desk.fails("cmf check bad.obj good.obj", 1, "bad.obj: line 4").messages, "good.obj: ok");
    assert_eq!(desk.files(""), ["bad.obj", "good.obj"]);
}

#[test]
fn limits_are_flags() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    for command in ["cmf a.obj a.cmf", "cmf check a.obj", "cmf info a.obj", "cmf preview a.obj a.png", "bob a.obj"] {
        desk.fails(&format!("{command} --max-triangles 1"), 1, "past the limit of 1; if you trust the file");
    }
    desk.ok("cmf a.obj a.cmf -c --max-triangles 2");
    desk.fails("cmf check a.cmf --max-decompressed 191", 1, "past the limit of 191");
    desk.ok("cmf check a.cmf --max-decompressed 192");
}

#[test]
fn the_summary_gives_the_precision_or_what_it_damages() {
    let crumb = "o crumb\nv 0 0 1\nv 1e-4 0 1\nv 1e-4 1e-4 1\nv 0 1e-4 1\nf -4 -3 -2 -1\n";
    let desk = Desk::with(&[("in/a.obj", SQUARE), ("in/b.obj", &format!("{SQUARE}{crumb}"))]);
    has(&desk.ok("cmf in/a.obj a.cmf --pack").messages, "14-bit positions");
    has(&desk.ok("cmf in out --pack").messages, "14- to 19-bit positions");
    has(&desk.ok("cmf in/b.obj b.cmf --pack --position-bits 14").messages, "damages \"crumb\"");
    has(&desk.ok("cmf in out --pack --grid 0.01").messages, "b.cmf: this precision damages \"crumb\"");
}
