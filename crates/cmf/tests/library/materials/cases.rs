//! Each row of the corpus's `cases/materials/expected.tsv`, checked on the converted file.

use std::path::Path;

use cmf::ImageSlot::*;
use cmf::{AlphaMode, ImageSlot, LoadOptions, Mesh, SaveOptions, Target};

use super::{sampled, slots};
use crate::support::{expected_rows, required_corpus};

#[test]
#[ignore = "needs CMF_CORPUS"]
fn each_case_gives_its_right_result() {
    let folder = required_corpus().join("../cases/materials").canonicalize().unwrap();
    for row in expected_rows(&folder) {
        let (name, output) = (&row["file"], tempfile::tempdir().unwrap());
        println!("{name}: {}", row["right result"]);
        let (source, path) = (folder.join(name), output.path().join("a.cmf"));
        let load = LoadOptions { asset_root: Some(folder.clone()), ..Default::default() };
        let save = SaveOptions { layout: Some(cmf::Layout::V2), ..Default::default() };
        let notes = cmf::convert(&source, Target::Path(&path), &load, &save).unwrap().source.notes;
        let mesh = cmf::load(&path, &LoadOptions::default()).unwrap().mesh;
        for (_, image) in mesh.materials()[0].textures.iter() {
            assert!(output.path().join(image).is_file(), "{image}");
        }
        check(&source, &mesh, &notes);
    }
}

fn check(source: &Path, mesh: &Mesh, notes: &[String]) {
    let material = &mesh.materials()[0];
    // Only the second set of these files keeps to the middle of the image.
    let is_inner = |slot: ImageSlot| sampled(mesh, 0, slot).as_flattened().iter().all(|x| (0.25..0.75).contains(x));
    match source.file_stem().unwrap().to_str().unwrap() {
        "obj-black-kd-with-image" => assert_eq!((material.base_color, slots(material)), ([1.0; 4], vec![BaseColor])),
        "obj-tr-one-on-a-scan" => assert_eq!((material.base_color[3], material.alpha_mode), (1.0, AlphaMode::Opaque)),
        "obj-bump-is-a-height-map" => assert!(!material.has_image(Normal) && notes[0].contains("height.png")),
        "obj-image-scale-and-offset" => {
            let uvs = sampled(mesh, 0, BaseColor).into_iter().map(glam::Vec2::from);
            let ends = [uvs.clone().reduce(glam::Vec2::min), uvs.reduce(glam::Vec2::max)];
            assert_eq!(ends.map(|end| end.unwrap().to_array()), [[0.25, 0.5], [4.25, 2.5]]);
        }
        "obj-backslash-paths" | "obj-texture-in-sibling-folder" => {
            assert_eq!(material.textures.base_color, "textures/wood.png")
        }
        "obj-library-in-subfolder" => assert_eq!(material.textures.base_color, "materials/tile.png"),
        "obj-blender-roughness-and-metal-images" => {
            assert_eq!(material.textures.paths()[2..4], ["metal.png", "rough.png"]);
            assert_eq!((material.metallic, material.roughness), (1.0, 1.0));
        }
        "fbx-embedded-image" => {
            let image = mesh.images().nth(material.images[BaseColor].embedded.unwrap() as usize).unwrap();
            assert_eq!(image::load_from_memory(&image.bytes).unwrap().into_rgba8().dimensions(), (2, 2));
        }
        "gltf-masked-two-sided-leaf" => {
            assert_eq!(
                (material.alpha_mode, material.alpha_cutoff, material.double_sided),
                (AlphaMode::Mask, 0.4, true)
            )
        }
        "gltf-emissive-factor-alone" => assert_eq!(material.emissive, [0.0, 1.0, 0.5]),
        "gltf-emissive-image-switched-off" => assert_eq!(material.emissive, [0.0; 3]),
        "gltf-opaque-with-alpha-zero" => {
            assert_eq!((&material.base_color[..3], material.alpha_mode), (&[1.0, 0.0, 0.0][..], AlphaMode::Opaque))
        }
        "gltf-occlusion-on-second-uv-set" => assert!(!is_inner(BaseColor) && is_inner(Occlusion)),
        "gltf-colour-on-second-uv-set" => assert!(is_inner(BaseColor) && !is_inner(Normal)),
        other => panic!("{other} has no check"),
    }
}
