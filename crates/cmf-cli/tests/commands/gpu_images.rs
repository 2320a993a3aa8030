//! `--gpu-images` and `--max-image-size`.

use std::fs;

use crate::support::{Desk, has, repository};

fn desk_with_trees(stems: &[&str]) -> Desk {
    let (desk, example) = (Desk::with(&[]), |name| fs::read(repository().join("examples/egl").join(name)).unwrap());
    desk.write("in/tree.png", example("tree.png"));
    stems.iter().for_each(|stem| desk.write(format!("in/{stem}.gltf"), example("tree.gltf")));
    desk
}

#[test]
fn the_models_of_a_folder_share_one_file() {
    let desk = desk_with_trees(&["a", "b", "c"]);
    desk.ok("cmf in out --pack --gpu-images bc");
    assert_eq!(desk.files("out"), [".cmf-images", "a.cmf", "b.cmf", "c.cmf", "tree.ktx2"]);
    assert_eq!(desk.mesh("out/c.cmf").materials()[0].textures.base_color, "tree.ktx2");
}

#[test]
fn a_preview_is_the_same_from_ktx2_and_info_tells_its_format() {
    let desk = desk_with_trees(&["a"]);
    desk.ok("cmf in/a.gltf plain.cmf --pack");
    desk.ok("cmf in/a.gltf gpu.cmf --pack --gpu-images bc --images embed");
    let [plain, gpu] = ["plain", "gpu"].map(|stem| desk.ok(&format!("cmf preview {stem}.cmf - --size 64")).output);
    assert!(plain == gpu);
    has(desk.ok("cmf info gpu.cmf").text(), "image/ktx2, rgba8unorm-srgb, 8x8, 4 levels");
}

#[test]
fn a_scene_gets_the_same_images() {
    let desk = desk_with_trees(&["a"]);
    desk.ok("cmf in/a.gltf model.cmf --pack --gpu-images bc --images embed");
    desk.ok("cmf in/a.gltf scene.cmf --scene --pack --gpu-images bc");
    assert!(desk.read("tree.ktx2") == *desk.mesh("model.cmf").images().next().unwrap().bytes);
    desk.ok("cmf scene.cmf scene.glb --scene");
    assert_eq!(desk.mesh("scene.glb").images().next().unwrap().media_type, "image/png");
}

#[test]
fn an_obj_gets_smaller_images_and_no_ktx2() {
    let desk = desk_with_trees(&["a"]);
    desk.ok("cmf in/a.gltf a.obj --max-image-size 4");
    has(&desk.text("a.mtl"), "tree-4.png");
    assert_eq!(desk.read("tree-4.png")[16..24], [0, 0, 0, 4, 0, 0, 0, 4]);
    desk.fails("cmf in/a.gltf a.obj --gpu-images bc", 2, "--gpu-images needs a .cmf output");
    desk.fails("cmf in/a.gltf a.cmf --gpu-images bc", 2, "--layout v2");
}
