//! Reading and writing MTL.

use std::fs;

use cmf::ImageSlot::*;
use cmf::{AlphaMode, Channel, Filter, Format, LoadOptions, Loaded, Material, SaveOptions, Wrap};

use super::{picture, sampled, slots, with_pictures};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n";
const BLENDER: &str = "# Blender 5.0.1 MTL File: 'None'\n";

fn load_library(library: &str) -> Loaded {
    cmf::load_bytes(format!("mtllib m.mtl\n{TRIANGLE}").as_bytes(), &with_pictures(Format::Obj, library)).unwrap()
}

fn load(lines: &str) -> Loaded {
    load_library(&format!("newmtl m\n{lines}"))
}

fn material(lines: &str) -> Material {
    load(lines).mesh.materials()[0].clone()
}

fn blenders(lines: &str) -> Material {
    load_library(&format!("{BLENDER}newmtl m\n{lines}")).mesh.materials()[0].clone()
}

#[test]
fn emission_is_a_colour_and_a_strength() {
    for (lines, expected) in [
        ("Ke 0 0.5 1", ([0.0, 0.5, 1.0], 1.0)),
        ("Ke 4 2 -1", ([1.0, 0.5, 0.0], 4.0)),
        ("map_Ke paint.png", ([1.0; 3], 1.0)),
        ("map_Ke paint.png\nKe 0 0 0", ([1.0; 3], 1.0)),
        ("map_Ke paint.png\nKe 2", ([1.0; 3], 2.0)),
    ] {
        let read = material(lines);
        assert_eq!((read.emissive, read.emissive_strength), expected, "{lines}");
    }
    assert!(material("illum 0").unlit && !material("illum 1").unlit);
}

#[test]
fn alpha_is_what_the_exporter_meant() {
    use AlphaMode::*;
    for (lines, expected) in [
        ("d 0.25\nTr 0", (0.25, Blend)),
        ("d 0", (0.0, Blend)),
        ("d 100", (1.0, Opaque)),
        ("Tr 0.25", (0.75, Blend)),
        ("Tr 1", (1.0, Opaque)),
        ("illum 4\nTf 0.25 0.25 0.25", (0.25, Blend)),
        ("illum 4\nTf 1 1 1", (1.0, Opaque)),
        ("map_Kd leaf.png", (1.0, Opaque)),
        ("d 0\nmap_d stencil.png", (1.0, Mask)),
        ("d 0.5\nmap_d stencil.png", (0.5, Blend)),
    ] {
        let Loaded { mesh, source, .. } = load(lines);
        assert_eq!((mesh.materials()[0].base_color[3], mesh.materials()[0].alpha_mode), expected, "{lines}");
        assert!(source.left_out.is_empty(), "{lines}");
    }
}

#[test]
fn an_opacity_image_cuts_out_or_blends_by_its_pixels() {
    use AlphaMode::*;
    for (lines, mode, channel) in [
        ("map_d stencil.png", Mask, Some(Channel::Red)),
        ("map_d grey.png", Blend, Some(Channel::Red)),
        ("map_d leaf.png", Mask, Some(Channel::Alpha)),
        ("map_d window.png", Blend, Some(Channel::Alpha)),
        ("map_d lost.png", Blend, Some(Channel::Alpha)),
        ("map_d -imfchan g leaf.png", Blend, Some(Channel::Green)),
        ("map_Kd leaf.png\nmap_d leaf.png", Mask, None),
        ("map_Kd paint.png\nmap_d paint.png", Opaque, None),
    ] {
        let read = material(lines);
        let found = read.has_image(Opacity).then_some(read.images[Opacity].channel);
        assert_eq!((read.alpha_mode, found), (mode, channel), "{lines}");
    }
}

#[test]
fn options_come_before_or_after_a_name_with_blanks() {
    for (line, name) in [
        ("-s 4 2 1 -o 0.25 0.5 0 -clamp on a  b.png", "a  b.png"),
        ("a b.png -S 4 2 -o 0.25 0.5 -CLAMP ON # a comment", "a b.png"),
        ("-clamp on -blendu off -s 4 2 2.png -o 0.25 0.5", "2.png"),
        ("-s 4 2 -o 0.25 0.5 -clamp on wall -s 9 old.png", "wall -s 9 old.png"),
        ("-mm 0 1 -s 4 2 -o 0.25 0.5 \"-a b.png\" -clamp on", "-a b.png"),
    ] {
        let Loaded { mesh, source, .. } = load(&format!("MAP_KD {line}"));
        let read = &mesh.materials()[0];
        assert_eq!((&read.textures.base_color[..], read.images[BaseColor].wrap_v), (name, Wrap::Clamp));
        assert!(mesh.uvs().unwrap().corners().eq([[0.25, 0.5], [4.25, 0.5], [0.25, 2.5]]), "{line}");
        assert!(source.left_out.is_empty(), "{line}");
    }
    assert_eq!(slots(&material("map_Kd\nmap_Ke -s 2 2")), []);
}

#[test]
fn each_image_keeps_its_own_place() {
    let mesh = load("map_Kd -s 2 2 paint.png\nnorm -s 8 normal.png").mesh;
    assert_eq!(sampled(&mesh, 0, Normal), [[0.0, 0.0], [8.0, 0.0], [0.0, 1.0]]);

    let mut options = with_pictures(Format::Obj, "newmtl m\nmap_Kd -s 2 2 paint.png");
    options.edits.keep_uvs = true;
    let mesh = cmf::load_bytes(format!("mtllib m.mtl\n{TRIANGLE}").as_bytes(), &options).unwrap().mesh;
    assert_eq!(mesh.uvs().unwrap().at(1), [1.0, 0.0]);
}

#[test]
fn an_image_has_no_factor_that_was_not_meant() {
    let maps = "map_Kd paint.png\nmap_Pm grey.png\nmap_Pr -imfchan r grey.png";
    let factors = |read: Material| [read.base_color[0], read.metallic, read.roughness];
    assert_eq!(factors(material(&format!("{maps}\nNs 250"))), [1.0; 3]);
    assert_eq!(factors(material(&format!("{maps}\nKd 0 0 0\nPm 0\nPr 0"))), [1.0; 3]);
    assert_eq!(factors(material(&format!("Kd 0.5\nPm 0.5\nPr 0.5\n{maps}"))), [0.5; 3]);
    assert_eq!(factors(blenders(&format!("Kd 0.5\nPm 0.5\nPr 0.5\n{maps}"))), [1.0; 3]);
    assert_eq!(material(maps).images[Roughness].channel, Channel::Red);
}

#[test]
fn blender_has_meanings_of_its_own() {
    let read = blenders("Ns 250\nKa 1 1 1\nillum 2\nmap_Ns r.png\nrefl m.png\nmap_Bump grey.png");
    assert_eq!(read.textures.paths()[1..4], ["grey.png", "m.png", "r.png"]);
    assert_eq!((read.metallic, read.roughness), (1.0, 1.0));
    let metallic = [blenders("Ka 0.5\nillum 3"), blenders("Ka 1\nillum 2"), material("Ka 0.5\nillum 3")];
    assert_eq!(metallic.map(|read| read.metallic), [0.5, 0.0, 0.0]);
}

#[test]
fn a_bump_map_is_a_normal_map_unless_it_is_grey() {
    let read = material("bump normal.png -bm 0.5");
    assert_eq!((slots(&read), read.normal_scale), (vec![Normal], 0.5));
    let Loaded { mesh, source, .. } = load("bump -bm 0.5 grey.png");
    assert_eq!(mesh.materials()[0], Material { name: "m".into(), ..Material::default() });
    assert!(source.notes[0].contains("\"grey.png\" is grey"), "{:?}", source.notes);
    assert_eq!(material("norm normal.png\nbump grey.png").textures.normal, "normal.png");
}

#[test]
fn only_what_is_in_effect_is_reported() {
    let everyday = "Ka 1 1 1\nKs 0.5 0.5 0.5\nNi 1.5\nillum 2\nd 0.5\nTr 0.5\nTf 0.5 0.5 0.5\nPc 0\nPcr 0.03\nPs 0\n\
                    aniso 0\nanisor 0\nmap_Ka paint.png\nmap_Kd paint.png\nnewmtl unused\nPc 1";
    assert_eq!(load(everyday).source.left_out, [""; 0]);
    for (lines, words) in [
        ("Pc 1", "clearcoat"),
        ("Ps 0.5", "sheen"),
        ("aniso 0.5", "anisotropy"),
        ("Tf 0.1 0.5 0.1\nillum 7", "transmission"),
        ("Ks 1 0.8 0.2", "specular colour"),
        ("map_Ks grey.png", "specular images"),
        ("map_Ns grey.png", "glossiness images"),
        ("refl -type sphere sky.png", "reflection images"),
        ("disp grey.png", "displacement"),
        ("map_Ka grey.png", "other images"),
        ("norm normal.png\nbump grey.png", "height maps"),
        ("map_Kd -mm 0.2 0.5 paint.png", "image adjustments"),
        ("wetness 1", "data of unknown kinds"),
    ] {
        assert_eq!(load(lines).source.left_out, [words]);
    }
}

#[test]
fn a_name_in_another_letter_case_serves_if_none_is_exact() {
    let metallic = |library| load_library(library).mesh.materials()[0].metallic;
    assert_eq!([metallic("newmtl M\nPm 1"), metallic("newmtl M\nPm 1\nnewmtl m\nPr 0")], [1.0, 0.0]);
}

#[test]
fn paths_start_from_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    ["looks", "maps"].into_iter().for_each(|name| fs::create_dir(at(name)).unwrap());
    ["a.png", "looks/a.png", "maps/b.png"].into_iter().for_each(|name| fs::write(at(name), "").unwrap());
    fs::write(at("m.obj"), format!("mtllib .\\Looks\\M.MTL\n{TRIANGLE}")).unwrap();
    for (given, kept) in [
        ("A.PNG", "looks/a.png"),
        ("./a.png", "looks/a.png"),
        ("C:\\art\\a.png", "looks/a.png"),
        ("..\\maps\\b.png", "maps/b.png"),
        ("maps/b.png", "maps/b.png"),
        ("lost.png", "Looks/lost.png"),
        ("/art/lost.png", "lost.png"),
    ] {
        fs::write(at("looks/m.mtl"), format!("newmtl m\nmap_Kd {given}")).unwrap();
        assert_eq!(
            cmf::load(at("m.obj"), &LoadOptions::default()).unwrap().mesh.materials()[0].textures.base_color,
            kept
        );
    }
}

/// The library's text, the material that it gives, and what was left out.
fn written(material: &Material) -> (String, Material, Vec<&'static str>) {
    let folder = tempfile::tempdir().unwrap();
    for (_, name) in material.textures.iter() {
        fs::write(folder.path().join(name), picture(name).unwrap()).unwrap();
    }
    let plain = cmf::load_bytes(TRIANGLE.as_bytes(), &with_pictures(Format::Obj, "")).unwrap().mesh;
    let parts = plain.parts().to_vec();
    let (mesh, path) = (plain.with_parts(parts, vec![material.clone()]).unwrap(), folder.path().join("a.obj"));
    let saved = cmf::save(&mesh, &path, &SaveOptions::default()).unwrap();
    let Loaded { mesh, source, .. } = cmf::load(&path, &LoadOptions::default()).unwrap();
    assert!(source.left_out.is_empty() && source.notes.is_empty(), "{source:?}");
    (fs::read_to_string(path.with_extension("mtl")).unwrap(), mesh.materials()[0].clone(), saved.left_out)
}

#[test]
fn our_own_library_gives_the_same_materials() {
    let all = material(
        "Kd 0.5 0.25 0\nKe 4 2 1\nPm 0.5\nillum 0\nmap_Kd -clamp on paint.png\nmap_d stencil.png\nmap_Ke leaf.png\n\
         norm -bm 0.5 -s 2 4 -o 0.5 0 grey.png\nmap_Pm window.png\nmap_Pr window.png\nmap_ao -imfchan m window.png",
    );
    let (text, ..) = written(&all);
    assert!(text.contains("\nmap_Bump -o 0.5 0 0 -s 2 4 1 -bm 0.5 grey.png\n"), "{text}");
    assert!(text.contains("\nmap_Pr -imfchan g window.png\n"), "{text}");

    let leaf = material("map_Kd leaf.png\nmap_d leaf.png");
    assert!(written(&leaf).0.contains("\nmap_d leaf.png\n"));
    for material in [
        all,
        Material { alpha_cutoff: 0.25, ..leaf.clone() },
        Material { alpha_mode: AlphaMode::Blend, ..leaf.clone() },
        Material { alpha_mode: AlphaMode::Blend, base_color: [0.0; 4], ..leaf.clone() },
        Material { alpha_mode: AlphaMode::Opaque, ..leaf },
        Material { alpha_mode: AlphaMode::Blend, ..material("") },
    ] {
        let (text, read, left_out) = written(&material);
        assert_eq!((read, left_out), (material, vec![]), "{text}");
    }
}

#[test]
fn what_has_no_effect_is_not_written() {
    let dark = material("map_Ke paint.png\nmap_Pm grey.png");
    let (_, read, _) =
        written(&Material { emissive: [0.0; 3], metallic: 0.0, base_color: [1.0, 1.0, 1.0, 0.0], ..dark });
    assert_eq!(read, material(""));
}

#[test]
fn what_mtl_cannot_say_is_reported() {
    type Change = fn(&mut Material);
    let changes: [(Change, &str); 6] = [
        (|material| material.double_sided = true, "double-sidedness"),
        (|material| material.occlusion_strength = 0.5, "occlusion strength"),
        (|material| material.images[Occlusion].uv_set = 1, "placement of some images"),
        (|material| material.images[Occlusion].transform[1] = 0.5, "placement of some images"),
        (|material| material.images[Occlusion].wrap_u = Wrap::Mirror, "image wrapping"),
        (|material| material.images[Occlusion].magnify = Filter::Nearest, "image filtering"),
    ];
    for (change, words) in changes {
        let mut material = material("map_ao grey.png");
        change(&mut material);
        assert_eq!(written(&material).2, [words]);
    }
}
