//! Where images go, and that each path in an output leads to one.

use std::fs;

use crate::support::{Desk, SQUARE, has, run};

/// It only starts as a PNG does, so a job that decoded it would fail.
fn image(content: &str) -> Vec<u8> {
    [b"\x89PNG\r\n\x1a\n", content.as_bytes()].concat()
}

/// Adds the model `STEM.obj`, whose base colour is the image at `path`.
fn add_model(desk: &Desk, stem: &str, path: &str) {
    let name = stem.rsplit('/').next().unwrap();
    desk.write(format!("{stem}.obj"), format!("mtllib {name}.mtl\nusemtl m\n{SQUARE}"));
    desk.write(format!("{stem}.mtl"), format!("newmtl m\nmap_Kd {path}\n"));
}

fn desk_with_crate() -> Desk {
    let desk = Desk::with(&[]);
    add_model(&desk, "in/crate", "maps/wood.png");
    desk.write("in/maps/wood.png", image("oak"));
    fs::create_dir(desk.path("out")).unwrap();
    desk
}

fn path_in(desk: &Desk, model: &str) -> String {
    desk.mesh(model).materials()[0].textures.base_color.clone()
}

/// What an engine gets as the base colour.
fn shown(desk: &Desk, model: &str) -> Vec<u8> {
    let mesh = desk.mesh(model);
    match mesh.materials()[0].images[cmf::ImageSlot::BaseColor].embedded {
        Some(number) => mesh.images().nth(number as usize).unwrap().bytes.to_vec(),
        None => desk.read(desk.path(model).with_file_name(path_in(desk, model))),
    }
}

fn outputs(desk: &Desk) -> Vec<String> {
    desk.files("out").into_iter().filter(|file| !file.ends_with(".cmf-images")).collect()
}

#[test]
fn each_choice_gives_an_output_that_leads_to_the_image() {
    let jobs: [(&str, &str, &[&str]); 9] = [
        ("a.cmf --layout v2", "maps/wood.png", &["a.cmf", "maps/wood.png"]),
        ("a.cmf --pack", "maps/wood.png", &["a.cmf", "maps/wood.png"]),
        ("a.cmf --pack --images embed", "", &["a.cmf"]),
        ("a.cmf --pack --images link", "../in/maps/wood.png", &["a.cmf"]),
        ("a.glb", "", &["a.glb"]),
        ("a.glb --images copy", "maps/wood.png", &["a.glb", "maps/wood.png"]),
        ("a.glb --images link", "../in/maps/wood.png", &["a.glb"]),
        ("a.obj", "maps/wood.png", &["a.mtl", "a.obj", "maps/wood.png"]),
        ("a.obj --images link", "../in/maps/wood.png", &["a.mtl", "a.obj"]),
    ];
    for (job, path, files) in jobs {
        let (desk, output) =
            (desk_with_crate(), format!("out/{}", files.iter().rfind(|file| file.starts_with("a.")).unwrap()));
        assert_eq!(desk.ok(&format!("cmf in/crate.obj out/{job}")).messages.lines().count(), 1, "{job}");
        assert_eq!((path_in(&desk, &output), shown(&desk, &output)), (path.into(), image("oak")), "{job}");
        assert_eq!(outputs(&desk), files, "{job}");
    }
}

#[test]
fn an_output_with_no_images_gets_no_copies() {
    let desk = desk_with_crate();
    desk.ok("cmf in/crate.obj out/a.cmf");
    desk.ok("cmf in/crate.obj out/b.cmf --pack --images none");
    assert_eq!(desk.files("out"), ["a.cmf", "b.cmf"]);
    assert_eq!(desk.mesh("out/b.cmf").materials()[0].slots().count(), 0);
    desk.fails("cmf in/crate.obj out/c.cmf --images copy", 2, "--layout v2");
    desk.fails("cmf in/crate.obj out/c.obj --images embed", 2, ".glb");
}

#[test]
fn beside_its_source_a_model_needs_no_copy() {
    let desk = desk_with_crate();
    desk.ok("cmf in/crate.obj in/crate.cmf --pack");
    assert_eq!(desk.files("in"), ["crate.cmf", "crate.mtl", "crate.obj", "maps/wood.png"]);
}

#[test]
fn what_was_inside_stays_inside_and_obj_gets_a_file() {
    let desk = desk_with_crate();
    desk.ok("cmf in/crate.obj first.glb");
    fs::remove_dir_all(desk.path("in")).unwrap();
    for job in ["first.glb b.cmf --pack", "b.cmf c.cmf --layout v2", "c.cmf d.glb", "d.glb out/e.obj"] {
        desk.ok(&format!("cmf {job}"));
        assert_eq!(shown(&desk, job.split(' ').nth(1).unwrap()), image("oak"), "{job}");
    }
    assert_eq!(outputs(&desk), ["e.mtl", "e.obj", "e_wood.png"]);
    assert_eq!(desk.info("b.cmf")["images"][0], serde_json::json!({"name": "wood", "type": "image/png", "bytes": 11}));
    has(&desk.ok("cmf b.cmf classic.cmf --layout classic").messages, "materials");
}

#[test]
fn our_copy_follows_the_artist_and_another_file_is_left_alone() {
    let desk = desk_with_crate();
    for wood in ["oak", "ash", "oak"] {
        desk.write("in/maps/wood.png", image(wood));
        assert_eq!(desk.ok("cmf in/crate.obj out/a.cmf --pack").messages.lines().count(), 1);
        assert_eq!(shown(&desk, "out/a.cmf"), image(wood));
    }
    desk.write("out/maps/wood.png", image("retouched"));
    has(&desk.ok("cmf in/crate.obj out/a.cmf --pack").messages, "\"maps/wood.png\" is not replaced");
    assert_eq!(shown(&desk, "out/a.cmf"), image("retouched"));
}

#[test]
fn two_images_of_one_name_do_not_replace_each_other() {
    let desk = desk_with_crate();
    add_model(&desk, "other/barrel", "maps/wood.png");
    desk.write("other/maps/wood.png", image("pine"));
    for _ in 0..2 {
        desk.ok("cmf in/crate.obj out/crate.cmf --pack");
        desk.ok("cmf other/barrel.obj out/barrel.cmf --pack");
        assert_eq!([shown(&desk, "out/crate.cmf"), shown(&desk, "out/barrel.cmf")], [image("oak"), image("pine")]);
        assert_eq!(outputs(&desk).len(), 4);
    }
}

#[test]
fn a_folder_job_copies_a_shared_image_once_and_can_be_shipped() {
    let desk = desk_with_crate();
    add_model(&desk, "in/props/barrel", "../maps/wood.png");
    add_model(&desk, "in/props/old/keg", "..\\..\\MAPS\\Wood.png");
    assert_eq!(desk.ok("cmf in out --pack").messages.lines().count(), 1);
    assert_eq!(outputs(&desk), ["crate.cmf", "maps/wood.png", "props/barrel.cmf", "props/old/keg.cmf"]);
    assert_eq!(desk.text("out/maps/.cmf-images").lines().count(), 1);
    fs::remove_dir_all(desk.path("in")).unwrap();
    fs::rename(desk.path("out"), desk.path("game")).unwrap();
    for model in ["crate", "props/barrel", "props/old/keg"] {
        assert_eq!(shown(&desk, &format!("game/{model}.cmf")), image("oak"));
    }
}

#[test]
fn an_image_out_of_reach_is_linked_until_its_folder_is_allowed() {
    let desk = desk_with_crate();
    add_model(&desk, "in/props/barrel", "../maps/wood.png");
    for output in ["out/a.cmf --pack", "out/a.cmf --pack --images embed", "out/a.glb"] {
        has(&desk.ok(&format!("cmf in/props/barrel.obj {output}")).messages, "--asset-root");
        assert_eq!(path_in(&desk, output.split(' ').next().unwrap()), "../in/maps/wood.png");
    }
    assert_eq!(desk.files("out"), ["a.cmf", "a.glb"]);
    // Under its own path the copy would leave the output's folder.
    desk.ok("cmf in/props/barrel.obj out/a.cmf --pack --asset-root in");
    assert_eq!((path_in(&desk, "out/a.cmf"), shown(&desk, "out/a.cmf")), ("maps/wood.png".into(), image("oak")));
    assert!(!desk.path("maps").exists());
}

#[test]
fn only_an_image_travels() {
    let desk = desk_with_crate();
    desk.write("in/maps/wood.png", "the password");
    for output in ["out/a.cmf --pack", "out/b.cmf --layout v2 --images embed", "out/c.glb"] {
        has(&desk.ok(&format!("cmf in/crate.obj {output}")).messages, "it is not an image");
    }
    assert_eq!(desk.files("out"), ["a.cmf", "b.cmf", "c.glb"]);
    assert!(
        ["out/b.cmf", "out/c.glb"].iter().all(|file| !String::from_utf8_lossy(&desk.read(file)).contains("password"))
    );
}

#[test]
#[cfg(unix)]
fn a_link_leads_neither_out_of_the_source_nor_over_a_file() {
    let desk = desk_with_crate();
    desk.write("private.png", image("private"));
    fs::create_dir(desk.path("out/maps")).unwrap();
    std::os::unix::fs::symlink(desk.path("private.png"), desk.path("out/maps/wood.png")).unwrap();
    has(&desk.ok("cmf in/crate.obj out/a.cmf --pack").messages, "is not replaced");
    assert_eq!(desk.read("private.png"), image("private"));

    fs::rename(desk.path("out/maps/wood.png"), desk.path("in/maps/wood.png")).unwrap();
    has(&desk.ok("cmf in/crate.obj out/a.cmf --pack --images embed").messages, "--asset-root");
    assert_eq!((desk.mesh("out/a.cmf").images().len(), desk.files("out")), (0, vec!["a.cmf".into()]));
}

#[test]
fn a_missing_image_is_a_note_and_a_problem() {
    let desk = desk_with_crate();
    fs::remove_file(desk.path("in/maps/wood.png")).unwrap();
    has(&desk.ok("cmf in/crate.obj out/a.cmf --pack").messages, "image \"maps/wood.png\": no such file");
    for model in ["in/crate.obj", "out/a.cmf"] {
        has(desk.ok(&format!("cmf info {model}")).text(), "image \"maps/wood.png\" is missing");
        assert_eq!(desk.info(model)["missing_images"], serde_json::json!(["maps/wood.png"]));
    }
}

#[test]
fn the_artist_s_own_path_finds_the_image_beside_the_model_and_is_not_kept() {
    let desk = desk_with_crate();
    add_model(&desk, "in/a", "C:\\Users\\artist\\Desktop\\bark.png");
    desk.ok("cmf in/a.obj out/a.cmf --pack");
    assert_eq!(path_in(&desk, "out/a.cmf"), "bark.png");
    desk.write("in/textures/bark.png", image("bark"));
    desk.ok("cmf in/a.obj out/a.cmf --pack");
    assert_eq!((path_in(&desk, "out/a.cmf"), shown(&desk, "out/a.cmf")), ("textures/bark.png".into(), image("bark")));
}

#[test]
fn images_are_in_the_depfile() {
    let desk = desk_with_crate();
    add_model(&desk, "in/barrel", "maps/wood.png");
    for output in ["out/a.cmf --pack", "out/a.cmf --pack", "out/a.glb"] {
        desk.ok(&format!("cmf in/crate.obj {output} --depfile a.d"));
        has(&desk.text("a.d").replace("\\\\", "/"), "in/maps/wood.png");
    }
    desk.ok("cmf in out --pack --depfile all.d");
    assert!(desk.text("all.d").matches("wood.png").count() >= 2);
}

#[test]
fn a_failed_job_copies_nothing() {
    let desk = desk_with_crate();
    desk.write("out/a.mtl", "the artist's");
    desk.fails("cmf in/crate.obj out/a.obj", 1, "--force");
    assert_eq!(desk.files("out"), ["a.mtl"]);
}

#[test]
fn a_folder_job_does_not_strip_its_own_sources() {
    let desk = desk_with_crate();
    desk.ok("cmf in/crate.obj out/a.cmf --layout v2 --images embed");
    desk.fails("cmf out out --images none", 1, "--force");
    assert_eq!(shown(&desk, "out/a.cmf"), image("oak"));
}

#[test]
fn a_path_that_leads_to_an_image_is_never_swapped_for_its_namesake() {
    let desk = desk_with_crate();
    add_model(&desk, "in/props/barrel", "../maps/wood.png");
    desk.write("in/props/wood.png", image("pine"));
    desk.ok("cmf in/props/barrel.obj out/a.cmf --pack");
    assert_eq!(shown(&desk, "out/a.cmf"), image("oak"));

    add_model(&desk, "in/props/keg", "lost/bark.png");
    desk.write("in/textures/bark.png", image("bark"));
    has(&desk.ok("cmf in out --pack").messages, "\"../textures/bark.png\" is taken for it");
}

#[test]
fn a_detour_in_a_path_is_left_out_from_any_working_folder() {
    let desk = desk_with_crate();
    add_model(&desk, "in/a", "library/../maps/wood.png");
    fs::create_dir(desk.path("in/library")).unwrap();
    desk.ok("cmf in/a.obj out/a.cmf --pack");
    run(desk.command("cmf a.obj ../out/b.cmf --pack").current_dir(desk.path("in")), 0);
    assert_eq!([path_in(&desk, "out/a.cmf"), path_in(&desk, "out/b.cmf")], ["maps/wood.png"; 2]);
}

#[test]
fn a_copy_that_two_sources_share_is_changed_by_neither() {
    let desk = desk_with_crate();
    add_model(&desk, "other/barrel", "maps/wood.png");
    desk.write("other/maps/wood.png", image("oak"));
    desk.ok("cmf in/crate.obj out/crate.cmf --pack");
    desk.ok("cmf other/barrel.obj out/barrel.cmf --pack");
    assert_eq!(outputs(&desk).len(), 3);
    desk.write("in/maps/wood.png", image("ash"));
    desk.ok("cmf in/crate.obj out/crate.cmf --pack");
    assert_eq!([shown(&desk, "out/crate.cmf"), shown(&desk, "out/barrel.cmf")], [image("ash"), image("oak")]);
}

#[test]
fn jobs_that_race_for_a_path_get_their_own_image_or_fail() {
    let desk = desk_with_crate();
    add_model(&desk, "other/crate", "maps/wood.png");
    desk.write("other/maps/wood.png", image("pine"));
    for round in 0..20 {
        fs::create_dir(desk.path(format!("{round}"))).unwrap();
        let start = |from| {
            let mut command = desk.command(&format!("cmf {from}/crate.obj {round}/{from}.cmf --layout v2"));
            command.stderr(std::process::Stdio::null()).spawn().unwrap()
        };
        for (mut job, from, wood) in [(start("in"), "in", "oak"), (start("other"), "other", "pine")] {
            if !job.wait().unwrap().success() {
                desk.ok(&format!("cmf {from}/crate.obj {round}/{from}.cmf --layout v2"));
            }
            assert_eq!(shown(&desk, &format!("{round}/{from}.cmf")), image(wood));
        }
    }
}

#[test]
fn an_image_beside_both_folders_is_still_copied_into_the_output() {
    let desk = desk_with_crate();
    add_model(&desk, "assets/a", "../in/maps/wood.png");
    desk.ok("cmf assets out --pack --asset-root .");
    assert_eq!(outputs(&desk), ["a.cmf", "in/maps/wood.png"]);
}

#[test]
fn models_with_like_names_give_their_images_different_ones() {
    let desk = desk_with_crate();
    for (name, wood) in [("a_b", "oak"), ("a+b", "ash")] {
        desk.write("in/maps/wood.png", image(wood));
        desk.ok(&format!("cmf in/crate.obj out/{name}.glb"));
    }
    desk.ok("cmf out all --to obj");
    desk.ok("cmf out/a+b.glb a+b.obj");
    assert_eq!(
        (path_in(&desk, "all/a+b.obj"), path_in(&desk, "all/a_b.obj")),
        (path_in(&desk, "a+b.obj"), "a_b_wood.png".into())
    );
    assert_eq!([shown(&desk, "all/a_b.obj"), shown(&desk, "all/a+b.obj")], [image("oak"), image("ash")]);
}
