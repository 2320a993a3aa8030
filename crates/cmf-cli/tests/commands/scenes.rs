//! Scenes and characters through the commands.

use serde_json::json;

use crate::support::{Desk, has, repository};

fn desk() -> Desk {
    let desk = Desk::with(&[]);
    for (name, golden) in [("scene.cmf", "ornate-v3.cmf"), ("packed.cmf", "ornate-v3-packed.cmf")] {
        desk.write(name, std::fs::read(repository().join("crates/cmf/tests/golden").join(golden)).unwrap());
    }
    desk
}

#[test]
fn a_scene_stays_one_unless_it_is_baked_and_then_the_note_names_the_flag() {
    let desk = desk();
    let packed = desk.ok("cmf scene.cmf small.cmf --pack").messages;
    has(&packed, "11 nodes, 6 instances of 3 meshes, 1 clip, 36 triangles");
    assert!(!packed.contains("note") && desk.info("small.cmf")["layout"] == "v3");
    let baked = desk.ok("cmf scene.cmf baked.cmf --layout v2").messages;
    has(&baked, "without the source's nodes, instances, animation, skinning");
    has(&baked, "--scene` keeps that");

    desk.ok("cmf scene.cmf whole.glb");
    desk.ok("cmf scene.cmf posed.glb --clip fold --time 1");
    assert_eq!(desk.info("whole.glb")["scene"]["clips"][0]["name"], "fold");
    assert_eq!(desk.info("posed.glb")["scene"], json!(null));
    assert_ne!(desk.mesh("posed.glb").bounds().size(), 0.0);
}

#[test]
fn flags_that_cannot_apply_are_wrong_usage() {
    let desk = desk();
    for (flags, cause) in [
        ("a.obj --scene", "--scene needs a .cmf or .glb output"),
        ("a.cmf --scene --layout v2", "cannot be used with"),
        ("a.cmf --layout v2 --influences 4", "--influences needs --scene"),
        ("a.cmf --influences 9", "from 1 to 8"),
        ("a.cmf --clip-error 0.1", "--quantize or --pack"),
        ("a.cmf --pack --clip-error -1", "positive number"),
        ("a.cmf --time 1", "--clip"),
        ("a.cmf --clip 0 --time -1", "from 0 up"),
    ] {
        desk.fails(&format!("cmf scene.cmf {flags}"), 2, cause);
    }
}

#[test]
fn info_shows_the_tree_the_instances_and_where_the_bytes_go() {
    let desk = desk();
    let text = desk.ok("cmf info scene.cmf");
    for line in [
        "Triangles   44 drawn, from 36 stored",
        "    crate.001 and 1 like it: mesh crate",
        "    UCX_crate: mesh crate, hidden",
        "    Spawn: {",
        "far: mesh red crate, level 1 of an LOD group",
        "crate: 3 instances, 4 triangles",
        "rig: 2 joints from joint0",
        "lift of body: 2 vertices, 80 B",
        "0: fold, 1.00 s, 2 tracks",
        "% morph targets",
        "% clips",
    ] {
        has(text.text(), line);
    }
    let info = desk.info("packed.cmf");
    assert_eq!((&info["triangles"], &info["bounds"]["max"]), (&json!(44), &json!([10.5, 1.0, 5.5])));
    let spawn = json!({"hp": 30, "stats": {"path": [0.5, null], "boss": true}, "enemy": "skeleton \"é\""});
    assert_eq!(info["scene"]["nodes"][7]["properties"], spawn);
    assert!(info["scene"]["clips"][0]["error"].as_f64().is_some_and(|error| error > 0.0 && error < 0.01));
}

#[test]
fn clips_travel_in_files_of_their_own() {
    let desk = desk();
    desk.ok("cmf scene.cmf wave.cmf --only joint*");
    has(&desk.ok("cmf check wave.cmf").messages, "ok, 0 triangles");
    assert_eq!(desk.info("wave.cmf")["scene"]["clips"][0]["tracks"], 1);
    desk.fails("cmf wave.cmf a.obj", 1, "no triangles");

    desk.ok("cmf scene.cmf both.cmf --add-clips wave.cmf packed.cmf --depfile both.d");
    assert_eq!(desk.info("both.cmf")["scene"]["clips"].as_array().unwrap().len(), 3);
    has(&desk.text("both.d"), "wave.cmf");
    has(&desk.ok("cmf wave.cmf more.cmf --add-clips scene.cmf").messages, "nodes that the model lacks: \"body\"");
}

#[test]
fn a_preview_of_a_clip_moves_unless_it_has_a_time() {
    let desk = desk();
    let frames = |flags: &str| {
        desk.ok(&format!("cmf preview packed.cmf a.png --size 48 --only body {flags}"));
        let mut reader = png::Decoder::new(std::io::Cursor::new(desk.read("a.png"))).read_info().unwrap();
        let count = reader.info().animation_control.map_or(1, |control| control.num_frames);
        let mut pixels = vec![0; 48 * 48 * 3];
        Vec::from_iter((0..count).map(|_| reader.next_frame(&mut pixels).map(|_| pixels.clone()).unwrap()))
    };
    let (moving, still) = (frames("--clip fold"), frames("--clip 0 --time 0.5"));
    assert_eq!((moving.len(), still.len()), (25, 1));
    assert!(moving.windows(2).all(|pair| pair[0] != pair[1]) && still != frames(""));
}
