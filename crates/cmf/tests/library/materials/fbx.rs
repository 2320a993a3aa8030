//! FBX materials as Maya and 3ds Max write them. Blender's are in `scene`.

use cmf::ImageSlot::*;
use cmf::{AlphaMode, Format, LoadOptions, Loaded, Material, Wrap};

use super::{sampled, slots, with_pictures};
use crate::fbx::{TRIANGLE, extended, file, layer};
use crate::support::{assert_near, required_corpus};

/// From lines such as `DiffuseColor 1,0,0`.
fn properties(lines: &str) -> String {
    let line = |line: &str| {
        let (name, value) = line.trim().split_once(' ').unwrap();
        let kind = match value {
            _ if value.starts_with('"') => "KString",
            _ if value.contains(',') => "Vector3D",
            _ => "double",
        };
        format!("P: \"{name}\", \"{kind}\", \"\", \"\",{value}\n")
    };
    format!("Properties70: {{\n{}}}\n", String::from_iter(lines.lines().map(line)))
}

fn uv_set(number: usize, name: &str, uvs: &str) -> String {
    layer("UV", "ByPolygonVertex", "Direct", &[("UV", uvs)])
        .replace("0 {\nMap", &format!("{number} {{\nName: \"{name}\"\nMap"))
}

/// A triangle with two UV sets. Each texture is the property that it is on, its file and its own properties.
fn text(model: &str, values: &str, textures: &[(&str, &str, &str)]) -> String {
    let mut objects =
        format!("Material: 3, \"Material::m\", \"\" {{\nShadingModel: \"{model}\"\n{}}}\n", properties(values));
    let mut links = vec![r#""OO",3,2"#.to_owned()];
    for (id, (property, name, own)) in (10..).zip(textures) {
        objects +=
            &format!("Texture: {id}, \"Texture::\", \"\" {{\nRelativeFilename: \"{name}\"\n{}}}\n", properties(own));
        links.push(format!("\"OP\",{id},3,\"{property}\""));
    }
    let sets = uv_set(0, "paint", "0,0,1,0,0,1") + &uv_set(1, "light", "0.5,0.5,0.75,0.5,0.5,0.75");
    extended(file(TRIANGLE, "0,1,-3", &sets, ""), &objects, &Vec::from_iter(links.iter().map(String::as_str)))
}

fn load(text: String) -> Loaded {
    cmf::load_bytes(text.as_bytes(), &with_pictures(Format::Fbx, "")).unwrap()
}

fn phong(values: &str, textures: &[(&str, &str, &str)]) -> Material {
    load(text("phong", values, textures)).mesh.materials()[0].clone()
}

const FIRST: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
const SECOND: [[f32; 2]; 3] = [[0.5, 0.5], [0.75, 0.5], [0.5, 0.75]];

#[test]
fn an_image_takes_the_place_of_its_value() {
    let values = "DiffuseColor 1,0.5,0\nDiffuseFactor 0.5\nEmissiveColor 0,0,0\nEmissiveFactor 0\nBumpFactor 0";
    assert_eq!(phong(values, &[]).base_color, [0.5, 0.25, 0.0, 1.0]);
    let read = phong(values, &["DiffuseColor", "EmissiveColor", "NormalMap"].map(|property| (property, "a.png", "")));
    assert_eq!((read.base_color, read.emissive, read.normal_scale), ([1.0; 4], [1.0; 3], 1.0));

    let read = phong("EmissiveColor 1,0.5,0\nEmissiveFactor 4", &[]);
    assert_eq!((read.emissive, read.emissive_strength), ([1.0, 0.5, 0.0], 4.0));
}

#[test]
fn opacity_is_what_the_exporter_meant() {
    for (values, alpha) in [
        ("TransparencyFactor 1\nTransparentColor 0,0,0", 1.0),
        ("TransparencyFactor 1\nTransparentColor 1,1,1", 1.0),
        ("TransparencyFactor 1\nTransparentColor 0.25,0.25,0.25", 0.75),
        ("TransparencyFactor 0.25\nTransparentColor 1,1,1", 0.75),
        ("TransparencyFactor 0\nTransparentColor 1,1,1\nOpacity 0.5", 0.5),
    ] {
        let read = phong(values, &[]);
        assert_eq!((read.base_color[3], read.alpha_mode == AlphaMode::Blend), (alpha, alpha < 1.0), "{values}");
    }
    let read = phong("Opacity 0", &[("DiffuseColor", "leaf.png", ""), ("TransparentColor", "leaf.png", "")]);
    assert_eq!((read.base_color[3], read.alpha_mode, slots(&read)), (1.0, AlphaMode::Mask, vec![BaseColor]));
    let read = phong("", &[("TransparencyFactor", "grey.png", "")]);
    assert_eq!((read.alpha_mode, read.images[Opacity].channel), (AlphaMode::Blend, cmf::Channel::Red));
}

#[test]
fn a_texture_has_its_set_transform_and_wrapping() {
    for (own, expected) in [
        ("UVSet \"default\"", FIRST),
        ("UVSet \"light\"", SECOND),
        ("Scaling 4,2,1\nTranslation 0.25,0.5,0", [[0.25, 0.5], [4.25, 0.5], [0.25, 2.5]]),
        ("Rotation 0,0,90\nTextureRotationPivot 0.5,0.5,0", [[1.0, 0.0], [1.0, 1.0], [0.0, 0.0]]),
        ("UVSwap 1", [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]),
    ] {
        let mesh =
            load(text("phong", "", &[("DiffuseColor", "a.png", own), ("NormalMap", "n.png", "WrapModeV 1")])).mesh;
        mesh.uvs().unwrap().corners().zip(expected).for_each(|(uv, expected)| assert_near(uv, expected, 1e-6));
        sampled(&mesh, 0, Normal).into_iter().zip(FIRST).for_each(|(uv, expected)| assert_near(uv, expected, 1e-6));
        let normal = mesh.materials()[0].images[Normal];
        assert_eq!((normal.wrap_u, normal.wrap_v), (Wrap::Repeat, Wrap::Clamp));
    }
}

#[test]
fn each_mesh_finds_a_uv_set_by_its_name() {
    let other = file(TRIANGLE, "0,1,-3", &uv_set(0, "light", "0.5,0.5,0.75,0.5,0.5,0.75"), "");
    let objects = &other[other.find("    Geometry:").unwrap()..other.find("}\nConnections").unwrap()];
    let objects = objects.replace("Geometry: 1", "Geometry: 21").replace("Model: 2", "Model: 22");
    let first = text("phong", "", &[("DiffuseColor", "a.png", "UVSet \"light\"")]);
    let mesh = load(extended(first, &objects, &[r#""OO",22,0"#, r#""OO",21,22"#, r#""OO",3,22"#])).mesh;
    assert!(mesh.uvs().unwrap().corners().eq([SECOND; 2].concat()));
}

#[test]
fn a_bump_map_is_a_normal_map_unless_it_is_grey() {
    let read = phong("BumpFactor 0.5", &[("Bump", "normal.png", "")]);
    assert_eq!((slots(&read), read.normal_scale), (vec![Normal], 0.5));
    assert_eq!(slots(&phong("BumpFactor 0.5", &[("Bump", "grey.png", "")])), []);
}

/// The class of 3ds Max's physical material.
const PHYSICAL: &str = "3dsMax|ClassIDa 1030429932\n3dsMax|ClassIDb -559038463";

#[test]
fn a_map_that_is_switched_off_leaves_its_value() {
    let load = |on: u8| {
        let values = ["roughness 0.25", "roughness_map 0", &format!("roughness_map_on {on}"), "metalness 0"];
        let values = String::from_iter(values.map(|value| format!("\n3dsMax|Parameters|{value}")));
        let maps = ["3dsMax|Parameters|roughness_map", "3dsMax|Parameters|metalness_map"];
        let loaded = load(text("unknown", &format!("{PHYSICAL}{values}"), &maps.map(|map| (map, &map[18..], ""))));
        assert_eq!(loaded.source.left_out, [""; 0]);
        let read = &loaded.mesh.materials()[0];
        (slots(read), read.metallic, read.roughness)
    };
    assert_eq!([load(0), load(1)], [(vec![Metallic], 1.0, 0.25), (vec![Metallic, Roughness], 1.0, 1.0)]);
}

#[test]
fn only_what_is_in_effect_is_reported() {
    let left_out = |model, values: &str, textures: &[_]| load(text(model, values, textures)).source.left_out;
    let everyday = "SpecularColor 0.5,0.5,0.5\nReflectionFactor 0.5\nTransparencyFactor 1";
    assert!(left_out("phong", everyday, &[("DiffuseColor", "a.png", ""), ("AmbientColor", "a.png", "")]).is_empty());
    for (property, words) in [
        ("SpecularColor", "specular images"),
        ("ShininessExponent", "glossiness images"),
        ("ReflectionColor", "reflection images"),
        ("DisplacementColor", "displacement"),
        ("Bump", "height maps"),
        ("AmbientColor", "other images"),
    ] {
        assert_eq!(left_out("phong", "", &[("NormalMap", "n.png", ""), (property, "a.png", "")]), [words]);
    }
    assert_eq!(left_out("phong", "", &[("DiffuseColor", "a.png", "Rotation 90,0,0")]), ["placement of some images"]);
    for (value, words) in [("coating", "clearcoat"), ("transparency", "transmission")] {
        assert_eq!(left_out("unknown", &format!("{PHYSICAL}\n3dsMax|Parameters|{value} 1"), &[]), [words]);
        assert!(left_out("unknown", &format!("{PHYSICAL}\n3dsMax|Parameters|{value} 0"), &[]).is_empty());
    }
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn real_files_give_their_materials() {
    let load = |name| cmf::load(required_corpus().join("../models/fbx").join(name), &LoadOptions::default()).unwrap();

    let Loaded { mesh, source, .. } = load("maya_shaderfx_pbs_material_7700_ascii.fbx");
    let stingray = &mesh.materials()[0];
    assert_eq!((slots(stingray), mesh.images().len()), (vec![BaseColor, Metallic, Emissive], 3));
    assert_near([stingray.base_color[0], stingray.metallic, stingray.roughness], [1.0, 1.0, 0.05], 1e-6);
    assert_near(stingray.emissive, [0.09; 3], 1e-6);
    assert_eq!(source.left_out, [""; 0]);

    let mesh = load("maya_duplicated_texture_7700_ascii.fbx").mesh;
    assert!(mesh.materials().iter().all(|material| material.base_color == [1.0; 4] && material.has_image(BaseColor)));

    let mesh = load("blender_293_embedded_textures_7400_binary.fbx").mesh;
    let material = &mesh.materials()[0];
    assert!(material.slots().count() >= 4 && material.slots().all(|slot| material.images[slot].embedded.is_some()));
}
