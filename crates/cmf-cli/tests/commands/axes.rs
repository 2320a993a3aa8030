//! A version 2 file says which way is up.

use serde_json::json;

use crate::support::{Desk, has};

const LOPSIDED: &str = "v 1 2 3\nv 4 2 3\nv 1 7 5\nvt 0 0.25\nvt 1 0.25\nvt 0 0.5\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n";
const FLAGS: [&str; 5] =
    ["--flip-v", "--up z", "--left-handed", "--up z --left-handed", "--up z --left-handed --flip-v"];

/// The position, normal and UV of each corner, from the least on, so that only the winding counts.
fn corners(desk: &Desk, name: &str) -> Vec<Vec<f32>> {
    let mesh = desk.mesh(name);
    let at = |c| [&mesh.positions().at(c)[..], &mesh.normals().unwrap().at(c), &mesh.uvs().unwrap().at(c)].concat();
    let mut corners = Vec::from_iter((0..3).map(at));
    let least = (0..3).min_by(|&a, &b| corners[a].partial_cmp(&corners[b]).unwrap()).unwrap();
    corners.rotate_left(least);
    corners
}

#[test]
fn formats_with_axes_of_their_own_get_the_model_back() {
    let desk = Desk::with(&[("a.obj", LOPSIDED)]);
    for (flags, layout) in FLAGS.iter().flat_map(|flags| [(flags, "--layout v2"), (flags, "--layout v2 -c")]) {
        desk.ok(&format!("cmf a.obj a.cmf {layout} {flags}"));
        desk.ok(&format!("cmf a.obj plain.cmf --layout v1 {flags}"));
        assert_eq!(corners(&desk, "a.cmf"), corners(&desk, "plain.cmf"), "loading changes nothing: {flags}");
        for back in ["back.glb", "back.obj"] {
            desk.ok(&format!("cmf a.cmf {back}"));
            assert_eq!(corners(&desk, back), corners(&desk, "a.obj"), "{back} {flags}");
        }
    }
}

#[test]
fn the_flags_describe_the_result_so_a_second_run_changes_nothing() {
    let desk = Desk::with(&[("a.obj", LOPSIDED)]);
    for flags in FLAGS {
        desk.ok(&format!("cmf a.obj a.cmf --layout v2 {flags}"));
        for again in [flags, "", "--lods 1"] {
            desk.ok(&format!("cmf a.cmf b.cmf {again}"));
            assert_eq!(corners(&desk, "b.cmf"), corners(&desk, "a.cmf"), "{flags}, then {again}");
            assert_eq!(desk.mesh("b.cmf").conventions(), desk.mesh("a.cmf").conventions());
        }
    }
}

#[test]
fn info_shows_them_and_a_format_with_no_record_says_so() {
    let desk = Desk::with(&[("a.obj", LOPSIDED)]);
    desk.ok("cmf a.obj a.cmf --pack --up z --flip-v");
    has(desk.ok("cmf info a.cmf").text(), "+Z up, right-handed, V down");
    let info = desk.info("a.cmf");
    assert_eq!([&info["up"], &info["left_handed"], &info["flip_v"]], [&json!("z"), &json!(false), &json!(true)]);
    has(&desk.ok("cmf a.cmf a.bob").messages, "record of its axes");
    assert!(!desk.ok("cmf a.obj b.bob --up z").messages.contains("axes"));
}

#[test]
fn a_flag_that_the_file_has_leaves_its_bytes_also_in_place() {
    let desk = Desk::with_knot();
    desk.ok("cmf knot.obj a.cmf --pack --lods 2 --up z --flip-v");
    desk.ok("cmf a.cmf plain.cmf -c");
    desk.write("in/a.cmf", desk.read("a.cmf"));
    desk.ok("cmf in in -c --up z --flip-v");
    assert_eq!(desk.read("in/a.cmf"), desk.read("plain.cmf"));
}

#[test]
fn the_offset_is_in_the_axes_of_the_output() {
    let desk = Desk::with(&[("a.obj", LOPSIDED)]);
    desk.ok("cmf a.obj a.cmf --layout v2 --up z --left-handed");
    has(&desk.ok("cmf a.cmf b.obj --center").messages, "2.5 4.5 4");
}

#[test]
fn source_up_turns_a_file_back() {
    let desk = Desk::with(&[("a.obj", LOPSIDED)]);
    desk.ok("cmf a.obj a.cmf --layout v2 --up z");
    desk.ok("cmf a.cmf b.cmf --source-up z");
    assert_eq!((corners(&desk, "b.cmf"), &desk.info("b.cmf")["up"]), (corners(&desk, "a.obj"), &json!("y")));
}
