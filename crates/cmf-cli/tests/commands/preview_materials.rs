//! `cmf preview` of materials and their images.

use serde_json::{Value, json};

use crate::preview::{Image, is_warning};
use crate::support::{Desk, has};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GREY: [u8; 3] = [128; 3];
/// Two by two pixels, whose alphas are 1, 0, 0.6 and 0.4.
const FOUR: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 0], [0, 0, 255, 153], [128, 128, 128, 102]];

fn png(side: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    file
}

/// `a.gltf`: squares that fill the front view, each with the depth of its left and right edges. The
/// second UV set is the first mirrored in U, and every texture shows `a.png`.
struct Scene {
    desk: Desk,
    json: Value,
}

impl Scene {
    fn new(squares: &[([f32; 2], Value)]) -> Self {
        let mut floats = vec![0., 1., 1., 1., 0., 0., 1., 0., 1., 1., 0., 1., 1., 0., 0., 0.];
        floats.extend([[0.5, 1.0, 1.0, 0.5]; 4].as_flattened());
        let accessor = |kind: &str, floats: usize| json!({"bufferView": 0, "byteOffset": 4 * floats, "type": kind, "componentType": 5126, "count": 4});
        let (mut accessors, mut primitives) =
            (vec![accessor("VEC2", 0), accessor("VEC2", 8), accessor("VEC4", 16)], vec![]);
        for (number, &([left, right], _)) in squares.iter().enumerate() {
            let attributes = json!({"POSITION": accessors.len(), "TEXCOORD_0": 0, "TEXCOORD_1": 1});
            primitives.push(json!({"mode": 5, "material": number, "attributes": attributes}));
            accessors.push(accessor("VEC3", floats.len()));
            floats.extend([0., 0., left, 1., 0., right, 0., 1., left, 1., 1., right]);
        }
        let desk = Desk::with(&[]);
        desk.write("a.bin", Vec::from_iter(floats.iter().flat_map(|float| float.to_le_bytes())));
        desk.write("a.png", png(2, &FOUR));
        let json = json!({
            "asset": {"version": "2.0"},
            "meshes": [{"primitives": primitives}],
            "materials": Vec::from_iter(squares.iter().map(|(_, material)| material)),
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"magFilter": 9728}],
            "images": [{"uri": "a.png"}],
            "accessors": accessors,
            "bufferViews": [{"byteLength": 4 * floats.len()}],
            "buffers": [{"uri": "a.bin"}],
        });
        Self { desk, json }
    }

    fn of(material: Value) -> Self {
        Self::new(&[([0.0; 2], material)])
    }

    fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    fn color_image(&mut self) -> &mut Value {
        &mut self.material()["pbrMetallicRoughness"]["baseColorTexture"]
    }

    fn draw(&self, flags: &str) -> Image {
        self.desk.write("a.gltf", self.json.to_string());
        Image::of(&self.desk, "a.gltf", flags)
    }

    /// The middle of each quarter of the front view, in the order of an image's pixels.
    fn quarters(&self) -> [[u8; 3]; 4] {
        let image = self.draw("--view front");
        [(29, 27), (70, 27), (29, 68), (70, 68)].map(|(x, y)| image.at(x, y))
    }
}

fn unlit(mode: &str, color: [f32; 4]) -> Value {
    json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}})
}

fn textured(mode: &str) -> Value {
    let mut material = unlit(mode, [1.0; 4]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    material
}

fn lit(mut material: Value) -> Value {
    (material["extensions"], material["pbrMetallicRoughness"]["metallicFactor"]) = (json!({}), 0.into());
    material
}

/// A square in front of a black one.
fn over_black(material: Value) -> Scene {
    Scene::new(&[([0.0; 2], material), ([-0.05; 2], unlit("OPAQUE", [0.0; 4]))])
}

#[track_caller]
fn assert_near<const N: usize>(found: [[u8; 3]; N], expected: [[u8; 3]; N]) {
    let is_near = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, &b)| a.abs_diff(b) <= 1);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[test]
fn the_base_colour_is_the_image_times_the_factor_and_the_vertex_colour_in_linear_light() {
    let mut scene = Scene::of(textured("OPAQUE"));
    assert_eq!(scene.quarters(), [RED, GREEN, BLUE, GREY]);
    scene.material()["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.5, 0.5, 1, 0]);
    scene.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 2.into();
    assert_near(scene.quarters(), [[137, 0, 0], [0, 188, 0], BLUE, [66, 92, 128]]);

    for (channel, pixel) in Scene::of(lit(textured("OPAQUE"))).quarters()[..3].iter().enumerate() {
        assert!((0..3).all(|other| if other == channel { pixel[other] > 150 } else { pixel[other] < 80 }), "{pixel:?}");
    }
}

#[test]
fn each_slot_has_its_own_uv_set_transform_and_wrap() {
    let mut scene = Scene::of(textured("OPAQUE"));
    scene.color_image()["texCoord"] = 1.into();
    assert_eq!(scene.quarters(), [GREEN, RED, GREY, BLUE]);
    *scene.color_image() = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, -1]}}});
    for (wraps, expected) in [
        ([10497, 10497], [RED, GREEN, BLUE, GREY]),
        ([33071, 10497], [GREEN, GREEN, GREY, GREY]),
        ([33648, 33071], [GREEN, RED, GREEN, RED]),
        ([10497, 33648], [BLUE, GREY, RED, GREEN]),
    ] {
        scene.json["samplers"][0] = json!({"magFilter": 9728, "wrapS": wraps[0], "wrapT": wraps[1]});
        assert_eq!(scene.quarters(), expected, "{wraps:?}");
    }

    // Only the first image on a set has its transform baked into the UVs.
    let mut scene = Scene::of(lit(textured("OPAQUE")));
    scene.material()["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    scene.material()["emissiveFactor"] = json!([1, 1, 1]);
    let turned = json!({"KHR_texture_transform": {"rotation": std::f64::consts::FRAC_PI_2}});
    for (used, red_and_green) in
        [(json!({"index": 0, "texCoord": 1}), [1, 0]), (json!({"index": 0, "extensions": turned}), [1, 3])]
    {
        scene.material()["emissiveTexture"] = used;
        assert_eq!(
            [0, 1].map(|channel| scene.quarters().iter().position(|pixel| pixel[channel] == 255)),
            red_and_green.map(Some)
        );
    }
}

#[test]
fn images_are_smooth_from_near_by_and_do_not_sparkle_from_far_away() {
    let mut scene = Scene::of(textured("OPAQUE"));
    assert_eq!(scene.draw("--view front").at(48, 27), RED);
    scene.json["samplers"][0] = json!({});
    let [red, green, _] = scene.draw("--view front").at(48, 27);
    assert!((185..200).contains(&red) && (175..188).contains(&green), "{red} {green}");

    let chequer = (0..64 * 64).map(|at| if (at + at / 64) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    scene.desk.write("a.png", png(64, &Vec::from_iter(chequer)));
    scene.color_image()["extensions"] = json!({"KHR_texture_transform": {"scale": [11.3, 11.3]}});
    let image = scene.draw("--view front");
    (20..80).for_each(|at| assert_near([image.at(at, 30), image.at(at, at)], [[188; 3]; 2]));
}

#[test]
fn a_mask_cuts_holes_that_hide_and_shade_nothing() {
    let mut scene = over_black(textured("MASK"));
    assert_eq!(scene.quarters(), [RED, [0; 3], BLUE, [0; 3]]);
    scene.material()["alphaCutoff"] = 0.3.into();
    assert_eq!(scene.quarters(), [RED, [0; 3], BLUE, GREY]);

    // The same box, with a square that is wholly cut away, or that lies behind.
    let wall = || ([0.0, -0.2], lit(unlit("OPAQUE", [1.0; 4])));
    let cut = Scene::new(&[wall(), ([0.0; 2], unlit("MASK", [0.25; 4]))]).draw("--view front");
    let behind = Scene::new(&[wall(), ([-0.2; 2], unlit("OPAQUE", [0.25; 4]))]).draw("--view front");
    assert!((20..80).all(|x| cut.at(x, 50) == behind.at(x, 50)));
}

#[test]
fn blending_is_in_linear_light_and_in_order_where_surfaces_cross() {
    assert_near(over_black(textured("BLEND")).quarters(), [RED, [0; 3], [0, 0, 203], [83; 3]]);
    let mut scene = over_black(unlit("BLEND", [1.0; 4]));
    scene.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 2.into();
    assert_near(scene.quarters(), [[137, 188, 188]; 4]);

    let scene = Scene::new(&[
        ([0.2, 0.1], unlit("BLEND", [1.0, 0.0, 0.0, 0.5])),
        ([0.1, 0.2], unlit("BLEND", [0.0, 0.0, 1.0, 0.5])),
        ([0.0; 2], unlit("OPAQUE", [0.0, 1.0, 0.0, 1.0])),
        ([-0.1; 2], unlit("BLEND", [1.0, 1.0, 1.0, 0.9])),
    ]);
    assert_near(scene.quarters(), [[188, 137, 137], [137, 137, 188], [188, 137, 137], [137, 137, 188]]);
    assert!(scene.draw("-j 1").pixels == scene.draw("-j 5").pixels);

    // More layers than a sample keeps, drawn from the back.
    let pane = |depth: u8| ([0.01 * f32::from(depth); 2], unlit("BLEND", [f32::from(depth == 29), 0.0, 0.0, 0.5]));
    assert_near(Scene::new(&Vec::from_iter((0..30).map(pane))).quarters(), [[188, 0, 0]; 4]);
}

#[test]
fn an_opacity_image_replaces_the_base_colours_alpha_from_its_own_channel() {
    let mut scene = over_black(textured("MASK"));
    scene.material()["extras"] = json!({"opacityPath": "b.png"});
    let values = [0, 255, 255, 0];
    for pixels in [values.map(|value| [value, 0, 0, 255]), values.map(|value| [255, 0, 0, value])] {
        scene.desk.write("b.png", png(2, &pixels));
        assert_eq!(scene.quarters(), [[0; 3], GREEN, BLUE, [0; 3]]);
    }
}

#[test]
fn emission_is_added_by_its_factor_strength_and_image() {
    let mut scene = Scene::of(lit(unlit("OPAQUE", [0.0; 4])));
    let dark = scene.quarters();
    scene.material()["emissiveTexture"] = json!({"index": 0});
    assert_eq!(scene.quarters(), dark);
    scene.material()["emissiveFactor"] = json!([0.25, 0, 1]);
    let [red, green, blue, _] = scene.quarters();
    assert!((137..155).contains(&red[0]) && red[2] == dark[0][2] && green == dark[1] && blue[2] == 255, "{red:?}");
    scene.material()["extensions"] = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 4}});
    assert_eq!(scene.quarters()[0][0], 255);
}

#[test]
fn a_double_sided_back_is_lit_as_the_front_is() {
    let mut scene = Scene::of(lit(textured("OPAQUE")));
    assert!(is_warning(scene.draw("--view back").at(70, 68)));
    scene.material()["doubleSided"] = true.into();
    assert_near([scene.draw("--view back").at(70, 68)], [scene.quarters()[2]]);
    assert_eq!(scene.draw("--view back --mode wire").count(is_warning), 0);
}

#[test]
fn an_image_that_cannot_be_drawn_is_a_note_and_leaves_the_factor() {
    let mut scene = Scene::of(textured("MASK"));
    scene.desk.write("cut.png", &png(2, &FOUR)[..40]);
    for (path, flags, cause) in
        [("gone.png", "", "no such file"), ("cut.png", "", "cannot be decoded"), ("a.png", "--max-pixels 3", "limit")]
    {
        scene.json["images"][0]["uri"] = path.into();
        assert_eq!(scene.draw(&format!("--view front {flags}")).at(70, 27), [255; 3]);
        let messages = |more: &str| scene.desk.ok(&format!("cmf preview a.gltf - --size 16 {flags} {more}")).messages;
        [&format!("drawn without image \"{path}\""), cause].into_iter().for_each(|part| has(&messages(""), part));
        assert!(!messages("--mode parts").contains("note"));
    }
}

#[test]
fn a_file_looks_the_same_with_any_axes_and_with_its_images_inside() {
    let mut scene = Scene::new(&[([0.0, 0.5], lit(textured("MASK")))]);
    scene.material()["emissiveFactor"] = json!([0.5, 0.5, 0.5]);
    scene.material()["emissiveTexture"] =
        json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0, 0.25]}}});
    let expected = scene.draw("");
    for flags in ["--images embed", "--up z", "--left-handed", "--flip-v", "--up z --left-handed --flip-v"] {
        scene.desk.ok(&format!("cmf a.gltf b.cmf --layout v2 --force {flags}"));
        let found = Image::of(&scene.desk, "b.cmf", "");
        found.pixels.iter().zip(&expected.pixels).for_each(|(&found, &expected)| assert_near([found], [expected]));
    }
    assert_near([Image::of(&scene.desk, "b.cmf", "--up z").at(40, 35)], [expected.at(40, 35)]);
}
