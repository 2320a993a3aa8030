//! Materials and their images.

use cmf::ErrorKind::{Invalid, Limit};
use cmf::ImageSlot::{self, *};
use cmf::{AlphaMode, Filter, Format, ImageUse, Limits, LoadOptions, Material, Mipmaps, Wrap};
use serde_json::{Value, json};

use super::builder::File;
use crate::support::{assert_fails, assert_near};

/// Nothing here decodes an image, so its first bytes are enough.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\nfirst";
const JPEG: &[u8] = b"\xff\xd8\xff\xe0\0\0";
const JPEG_URI: &str = "data:image/png;base64,/9j/4AAA";

/// A triangle with four UV sets, each with its number in U, and textures in a view, a URI and a file.
fn with(material: Value) -> File {
    let mut file = File::triangle();
    for set in 0..4 {
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = file.floats("VEC2", &[[set as f32, 0.0]; 3]);
    }
    file.primitive()["material"] = 0.into();
    file.json["materials"] = json!([material]);
    file.json["textures"] = json!([{"source": 0}, {"source": 1}, {"source": 2}]);
    file.json["images"] = json!([{"name": "oak", "bufferView": file.view(PNG)}, {"uri": JPEG_URI}, {"uri": "a.png"}]);
    file
}

fn read(material: Value) -> Material {
    with(material).mesh().materials()[0].clone()
}

fn losses(material: Value) -> Vec<&'static str> {
    let mut words = with(material).load().unwrap().source.left_out;
    words.retain(|&words| words != "more UV sets");
    words
}

fn images(mesh: &cmf::Mesh) -> Vec<(String, String, Vec<u8>)> {
    mesh.images().map(|image| (image.name.into(), image.media_type.into(), image.bytes.into())).collect()
}

fn everything() -> File {
    let transform = json!({"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [2, 4]}});
    let mut file = with(json!({
        "name": "leaf",
        "alphaMode": "MASK",
        "alphaCutoff": 0.25,
        "doubleSided": true,
        "emissiveFactor": [0, 1, 0.5],
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
        "normalTexture": {"index": 1, "scale": -2, "extensions": transform},
        "occlusionTexture": {"index": 1, "strength": 0.75, "texCoord": 1},
        "emissiveTexture": {"index": 0},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}, "KHR_materials_unlit": {}},
    }));
    file.json["textures"][0]["sampler"] = 0.into();
    file.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9985}]);
    file
}

#[test]
fn every_field_is_read_and_each_image_once() {
    let mut expected = Material {
        name: "leaf".into(),
        metallic: 1.0,
        alpha_mode: AlphaMode::Mask,
        alpha_cutoff: 0.25,
        double_sided: true,
        emissive: [0.0, 1.0, 0.5],
        emissive_strength: 8.0,
        normal_scale: -2.0,
        occlusion_strength: 0.75,
        unlit: true,
        ..Material::default()
    };
    expected.images[BaseColor] = ImageUse {
        embedded: Some(0),
        wrap_u: Wrap::Clamp,
        wrap_v: Wrap::Mirror,
        magnify: Filter::Nearest,
        mipmaps: Mipmaps::Nearest,
        ..ImageUse::default()
    };
    expected.images[Emissive] = expected.images[BaseColor];
    [Normal, Metallic, Roughness, Occlusion].into_iter().for_each(|slot| expected.images[slot].embedded = Some(1));
    expected.images[Normal].transform = [2.0, 0.0, 0.0, 4.0, 0.25, -3.5];
    expected.images[Occlusion].uv_set = 1;
    let mesh = everything().mesh();
    assert_eq!(mesh.materials(), [expected]);
    // The bytes decide the type, not what the file claims.
    assert_eq!(
        images(&mesh),
        [("oak".into(), "image/png".into(), PNG.into()), ("".into(), "image/jpeg".into(), JPEG.into())]
    );
}

#[test]
fn a_glb_gives_back_the_same_materials_and_image_bytes() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), everything());
    let [input, output] = ["in.gltf", "out.glb"].map(|name| folder.path().join(name));
    file.json["buffers"][0]["uri"] = "in.bin".into();
    std::fs::write(folder.path().join("in.bin"), &file.data).unwrap();
    std::fs::write(&input, file.json.to_string()).unwrap();
    cmf::convert(&input, &output, &Default::default(), &Default::default()).unwrap();
    let [before, after] = [input, output].map(|path| cmf::load(path, &LoadOptions::default()).unwrap());
    assert_eq!((before.source.format, after.source.left_out.len()), (Format::Gltf, 0));
    assert_eq!((after.mesh.materials(), images(&after.mesh)), (before.mesh.materials(), images(&before.mesh)));
}

#[test]
fn the_defaults_are_the_specifications() {
    let material =
        read(json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0]}, "emissiveTexture": {"index": 2}}));
    assert_eq!((material.alpha_mode, material.emissive, material.metallic), (AlphaMode::Opaque, [0.0; 3], 1.0));
    assert_eq!((material.images[Emissive], &material.textures.emissive[..]), (ImageUse::default(), "a.png"));
    assert_eq!(read(json!({"alphaMode": "MASK"})).alpha_cutoff, 0.5);
    assert_eq!(read(json!({"alphaMode": "BLEND"})).alpha_mode, AlphaMode::Blend);
}

#[test]
fn any_two_uv_sets_are_kept_and_a_third_is_reported() {
    let on = |set: Option<u32>| set.map(|set| json!({"index": 2, "texCoord": set}));
    for (sets, kept) in [
        ([Some(1), Some(0), None], [1.0, 0.0]),
        ([Some(0), None, Some(3)], [0.0, 3.0]),
        ([None, Some(1), None], [0.0, 1.0]),
        ([None, Some(3), Some(2)], [2.0, 3.0]),
        ([Some(2), Some(1), Some(0)], [2.0, 1.0]),
    ] {
        let [color, normal, occlusion] = sets.map(on);
        let source = json!({"pbrMetallicRoughness": {"baseColorTexture": color}, "normalTexture": normal, "occlusionTexture": occlusion});
        let mesh = with(source.clone()).mesh();
        assert_eq!([mesh.uvs(), mesh.second_uvs()].map(|uvs| uvs.unwrap().at(0)[0]), kept);
        let material = &mesh.materials()[0];
        for (slot, set) in [BaseColor, Normal, Occlusion].into_iter().zip(sets) {
            let found = material.has_image(slot).then(|| kept[material.images[slot].uv_set as usize]);
            assert_eq!(found, set.map(|set| set as f32).filter(|set| kept.contains(set)));
        }
        assert_eq!(losses(source) == ["images on a third UV set"], sets.iter().all(Option::is_some));
    }
}

#[test]
fn only_images_in_use_are_kept_and_other_formats_stand_in_for_a_missing_one() {
    let mut file = with(json!({"normalTexture": {"index": 0}}));
    file.add("materials", json!({"normalTexture": {"index": 1}, "extensions": {"ACME_fur": {}}}));
    assert_eq!((file.mesh().images().len(), file.load().unwrap().source.left_out), (1, vec!["more UV sets"]));
    for extension in ["EXT_texture_webp", "KHR_texture_basisu", "MSFT_texture_dds"] {
        file.json["textures"][0] = json!({"extensions": {extension: {"source": 1}}});
        assert_eq!(images(&file.mesh())[0].2, JPEG);
        file.json["textures"][0]["source"] = 0.into();
        assert_eq!(images(&file.mesh())[0].2, PNG);
    }
}

#[test]
fn paths_in_extras_are_read_and_other_extras_reported() {
    let ours = json!({"extras": {"baseColorPath": "a.tga", "opacityPath": "maps\\b.tga"}});
    let material = read(ours.clone());
    assert_eq!(Vec::from_iter(material.textures.iter()), [(BaseColor, "a.tga"), (ImageSlot::Opacity, "maps/b.tga")]);
    assert_eq!([ours, json!({"extras": {"sound": "wood"}})].map(losses), [vec![], vec!["custom properties"]]);
}

#[test]
fn an_extension_is_reported_if_it_has_an_effect() {
    for (name, off, on, words) in [
        ("clearcoat", json!({"clearcoatRoughnessFactor": 0.5}), json!({"clearcoatFactor": 1}), "clearcoat"),
        ("transmission", json!({"transmissionFactor": 0}), json!({"transmissionFactor": 0.5}), "transmission"),
        ("sheen", json!({"sheenColorFactor": [0, 0, 0]}), json!({"sheenColorFactor": [0, 1, 0]}), "sheen"),
        ("volume", json!({}), json!({"thicknessFactor": 2}), "volume"),
        ("ior", json!({"ior": 1.5}), json!({"ior": 1.33}), "index of refraction"),
        ("iridescence", json!({}), json!({"iridescenceFactor": 1}), "iridescence"),
        ("anisotropy", json!({}), json!({"anisotropyStrength": 1}), "anisotropy"),
        ("dispersion", json!(7), json!({"dispersion": 1}), "dispersion"),
        ("specular", json!({"specularFactor": 1}), json!({"specularTexture": {}}), "specular colour and strength"),
    ] {
        let found = [off, on].map(|content| losses(json!({"extensions": {format!("KHR_materials_{name}"): content}})));
        assert_eq!(found, [vec![], vec![words]]);
    }
    let unknown = json!({"ACME_materials_fur": {}});
    for material in [json!({"extensions": unknown}), json!({"normalTexture": {"index": 0, "extensions": unknown}})] {
        assert_eq!(losses(material), ["material extensions of unknown kinds"]);
    }
    let mut file = File::triangle();
    file.json["extensionsUsed"] = json!(["KHR_materials_variants"]);
    assert_eq!(file.load().unwrap().source.left_out, ["material variants"]);
}

#[test]
fn specular_and_glossiness_become_the_nearest_metalness_and_roughness() {
    let glossy = |content: Value| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": content}});
    let wood =
        glossy(json!({"diffuseTexture": {"index": 2}, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.25}));
    let material = read(wood.clone());
    assert_eq!((&material.textures.base_color[..], material.metallic, material.roughness), ("a.png", 0.0, 0.75));
    assert!(losses(wood).is_empty());
    let gold = read(glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25]})));
    assert_near(gold.base_color, [1.0, 0.75, 0.25, gold.metallic], 0.0);
    let mapped = glossy(json!({"specularGlossinessTexture": {"index": 0}}));
    assert_eq!((read(mapped.clone()).roughness, losses(mapped)), (0.5, vec!["specular and glossiness images"]));
}

#[test]
fn a_bad_index_is_an_error_and_a_bad_value_a_note() {
    let changed = |pointer: &str, value: Value| {
        let mut file = everything();
        *file.json.pointer_mut(pointer).unwrap() = value;
        file.load()
    };
    for (pointer, phrases) in [
        ("/materials/0/normalTexture/index", &["material 0", "texture 9 does not exist"][..]),
        ("/textures/0/source", &["material 0", "texture 0", "image 9 does not exist"]),
        ("/textures/0/sampler", &["material 0", "texture 0", "sampler 9 does not exist"]),
        ("/images/0/bufferView", &["texture 0", "image 0", "buffer view 9 does not exist"]),
    ] {
        assert_fails(changed(pointer, 9.into()), Invalid, phrases);
    }
    for (pointer, value, phrase) in [
        ("/materials/0/alphaMode", json!("CLIP"), "\"CLIP\" is not an alpha mode"),
        ("/samplers/0/wrapS", json!(7), "7 is not a sampler's wrap"),
        ("/textures/1", json!({}), "texture 1 is left out"),
        ("/images/1", json!({}), "image 1 is left out"),
        ("/images/0/bufferView", json!(0), "\"oak\" is left out: it is not an image"),
        ("/bufferViews/5/byteLength", json!(999), "cut short"),
    ] {
        let notes = changed(pointer, value).unwrap().source.notes;
        assert!(notes.len() == 1 && notes[0].contains(phrase), "{notes:?}");
    }
}

#[test]
fn images_that_share_bytes_count_against_the_limit() {
    let mut file = with(json!({"normalTexture": {"index": 0}, "emissiveTexture": {"index": 1}}));
    let image = json!({"bufferView": file.view(&PNG.repeat(1000))});
    file.json["images"] = json!([image, image]);
    let options =
        LoadOptions { limits: Limits { decompressed_bytes: 1000, ..Limits::default() }, ..Default::default() };
    assert_fails(cmf::load_bytes(&file.glb(), &options), Limit, &["image 1", "shared data"]);
}
