//! One Blender scene with every feature, in each format. `exported/materials/make.py` makes it.

use cmf::ImageSlot::*;
use cmf::{AlphaMode, Filter, ImageSlot, LoadOptions, Loaded, Material, Mesh, Wrap};

use super::{sampled, slots};
use crate::support::{assert_near, exported};

fn load(name: &str) -> Loaded {
    cmf::load(exported("materials").join(name), &LoadOptions::default()).unwrap()
}

fn find<'a>(mesh: &'a Mesh, name: &str) -> (usize, &'a Material) {
    mesh.materials().iter().enumerate().find(|(_, material)| material.name == name).unwrap()
}

/// What a slot's image gives a shader. Each image has one pixel.
fn value(mesh: &Mesh, material: &Material, slot: ImageSlot) -> Vec<u8> {
    let usage = material.images[slot];
    let bytes = match usage.embedded {
        Some(number) => mesh.images().nth(number as usize).unwrap().bytes.to_vec(),
        None => std::fs::read(exported("materials").join(&material.textures[slot])).unwrap(),
    };
    let pixel = image::load_from_memory(&bytes).unwrap().into_rgba8().into_raw();
    if slot.usual_channel().is_some() { vec![pixel[usage.channel as usize]] } else { pixel }
}

#[test]
fn gltf_says_all() {
    let Loaded { mesh, source, .. } = load("scene.glb");
    let material = |name| find(&mesh, name).1;
    assert_eq!((material("Glass").alpha_mode, material("Glass").base_color[3]), (AlphaMode::Blend, 0.25));
    assert_eq!((material("Lamp").emissive, material("Lamp").emissive_strength), ([1.0, 0.5, 0.25], 4.0));
    assert_eq!((material("Leaf").alpha_mode, material("Leaf").double_sided), (AlphaMode::Mask, true));
    assert_eq!((material("Tiles").normal_scale, material("Corner").images[Occlusion].uv_set), (0.5, 1));
    let turned = material("Turned").images[BaseColor];
    assert_eq!((turned.wrap_u, turned.magnify), (Wrap::Clamp, Filter::Nearest));
    assert!(material("Sign").unlit);
    assert_eq!(source.left_out, ["clearcoat"]);
}

#[test]
fn fbx_and_obj_give_the_same_as_far_as_they_can() {
    let gltf = load("scene.glb").mesh;
    for (file, left_out) in [("scene.fbx", &[][..]), ("scene.obj", &[]), ("scene-pbr.obj", &["clearcoat"])] {
        let (Loaded { mesh, source, .. }, is_obj) = (load(file), file.ends_with("obj"));
        assert_eq!((&source.left_out[..], &source.notes[..]), (left_out, &[][..]), "{file}");
        assert_eq!(mesh.images().len(), if is_obj { 0 } else { 4 }, "{file}");
        for (theirs, expected) in gltf.materials().iter().enumerate() {
            // Take away what Blender does not write in this format.
            let mut expected = expected.clone();
            match &expected.name[..] {
                "Sign" => continue,
                "Leaf" => (expected.alpha_mode, expected.double_sided) = (AlphaMode::Opaque, false),
                "Corner" => expected.remove_image(Occlusion),
                "Screen" if is_obj => expected.emissive_strength = 1.0,
                _ => {}
            }
            let (ours, found) = find(&mesh, &expected.name);
            let place = format!("{file}, {}", found.name);
            for field in Material::FIELDS {
                let (found, expected) = (field.of(found), field.of(&expected));
                let is_near = found.numbers().zip(expected.numbers()).all(|(a, b)| (a - b).abs() < 1e-5);
                assert!(is_near, "{place}: {} is {found:?}, not {expected:?}", field.name);
            }
            assert_eq!(slots(found), slots(&expected), "{place}");
            for slot in found.slots() {
                assert_eq!(value(&mesh, found, slot), value(&gltf, &expected, slot), "{place}");
                if !(is_obj && found.name == "Turned") {
                    assert_eq!(found.images[slot].wrap_u, expected.images[slot].wrap_u, "{place}");
                    let pairs = sampled(&mesh, ours, slot).into_iter().zip(sampled(&gltf, theirs, slot));
                    pairs.for_each(|(found, expected)| assert_near(found, expected, 1e-5));
                }
            }
        }
    }
}
