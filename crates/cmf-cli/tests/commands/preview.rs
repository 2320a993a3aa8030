//! `cmf preview`

use std::collections::HashSet;
use std::io::Cursor;

use crate::support::{Desk, FAR, SQUARE, TRIANGLE};

pub struct Image {
    width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    #[track_caller]
    pub fn of(desk: &Desk, model: &str, flags: &str) -> Self {
        let file = desk.ok(&format!("cmf preview {model} - --size 100 {flags}")).output;
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// How many pixels right of the axis marker pass `test`.
    pub fn count(&self, test: impl Fn([u8; 3]) -> bool) -> usize {
        self.pixels.chunks(self.width).flat_map(|row| &row[18..]).filter(|&&pixel| test(pixel)).count()
    }
}

pub fn is_warning([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && green < 90 && blue > green
}

fn is_lit(pixel: [u8; 3]) -> bool {
    pixel[0] > 110
}

#[test]
fn the_model_is_framed_at_any_scale_and_place() {
    let scaled = |size: &str| format!("v 0 0 0\nv {size} 0 0\nv 0 {size} 0\nf 1 2 3\n");
    let desk = Desk::with(&[
        ("a.obj", TRIANGLE),
        ("far.obj", FAR),
        ("tiny.obj", &scaled("1e-30")),
        ("huge.obj", &scaled("1e30")),
    ]);
    for model in ["a.obj", "far.obj", "tiny.obj", "huge.obj"] {
        let image = Image::of(&desk, model, "--view front");
        assert!([(12, 14), (84, 87)].iter().all(|&(x, y)| is_lit(image.at(x, y))), "{model}");
        assert!([(6, 14), (60, 40), (50, 92)].iter().all(|&(x, y)| !is_lit(image.at(x, y))), "{model}");
    }
    desk.write("dot.obj", scaled("0"));
    assert_eq!(Image::of(&desk, "dot.obj", "").count(is_lit), 0);
}

#[test]
fn back_faces_and_only_those_get_the_warning_colour() {
    let desk = Desk::with_knot();
    desk.write("a.obj", SQUARE);
    for mode in ["shaded", "uv", "parts", "wire"] {
        assert!(Image::of(&desk, "a.obj", &format!("--view back --mode {mode}")).count(is_warning) > 2500, "{mode}");
        // A crack between two triangles would show the inside.
        assert_eq!(Image::of(&desk, "knot.obj", &format!("--mode {mode}")).count(is_warning), 0, "{mode}");
    }
}

#[test]
fn each_mode_shows_its_subject() {
    let two = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\no a\nusemtl green\nf 1 2 3\no b\nf 1 3 4\n";
    let desk = Desk::with(&[("a.obj", two), ("a.mtl", "newmtl green\nKd 0 1 0\n")]);
    let front = |mode: &str| Image::of(&desk, "a.obj", &format!("--view front --mode {mode}"));
    let [red, green, blue] = front("shaded").at(70, 60);
    assert!(green > 150 && red < 80 && blue < 80);
    let normal = front("normals").at(70, 60);
    assert!(normal[0] == normal[1] && (120..145).contains(&normal[0]) && normal[2] == 255, "{normal:?}");
    let parts = front("parts");
    assert!(parts.at(70, 60) != parts.at(30, 30) && parts.at(70, 60) == parts.at(75, 70));
    let wire = front("wire");
    assert!(wire.at(50, 47)[0] + 30 < wire.at(70, 60)[0]);
    desk.fails("cmf preview a.obj a.png --mode uv", 1, "no UVs");

    desk.write("b.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3\n");
    let chequer = Image::of(&desk, "b.obj", "--view front --mode uv");
    // Those pixels cross thirteen borders between squares, and every other one leads into the dark.
    assert_eq!((20..88).filter(|&x| chequer.at(x, 86)[1] > 165 && chequer.at(x + 1, 86)[1] <= 165).count(), 7);
}

#[test]
fn edges_are_smooth_and_the_marker_follows_the_up_axis() {
    let desk = Desk::with(&[("a.obj", "v 0 0 0\nv 1 0 0\nv 0.3 1 0\nf 1 2 3\n")]);
    let image = Image::of(&desk, "a.obj", "--view front --mode normals");
    let blues = image.pixels.chunks(100).take(70).flatten().map(|pixel| pixel[2]);
    assert!(HashSet::<u8>::from_iter(blues.filter(|blue| (110..255).contains(blue))).len() >= 5);

    let strongest = |pixel: [u8; 3]| (0..3).max_by_key(|&channel| pixel[channel]).unwrap();
    for (up, channel) in [("y", 1), ("z", 2)] {
        let image = Image::of(&desk, "a.obj", &format!("--view front --size 400x100 --up {up}"));
        assert_eq!([image.at(13, 90), image.at(8, 86)].map(strongest), [0, channel]);
    }
}

#[test]
fn the_picture_has_its_size_and_is_the_same_at_any_thread_count() {
    let desk = Desk::with_knot();
    let [one, many] =
        ["1", "7"].map(|threads| Image::of(&desk, "knot.obj", &format!("--size 160x90 --view -40,10 -j {threads}")));
    assert_eq!((one.width, one.pixels.len()), (160, 160 * 90));
    assert!(one.pixels == many.pixels);
    assert!(
        Image::of(&desk, "knot.obj", "--only collars").count(is_lit)
            < Image::of(&desk, "knot.obj", "").count(is_lit) / 2
    );
}
