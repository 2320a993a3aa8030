//! `cmf info`

use serde_json::{Value, json};

use crate::support::{BROKEN, Desk, FAR, KNOT_TRIANGLES, SQUARE, TRIANGLE, has};

/// Three faces round a corner of a cube. The first two share their UVs, and the third has its own.
const CORNER: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 9 9 9\nvt 0 0\nvt 1 1\nvn 0 0 1\nvn 1 0 0\nvn 0 1 0\n\
    f 1/1/1 2/1/1 3/1/1\nf 1/1/2 3/1/2 4/1/2\nf 1/2/3 4/2/3 2/2/3\n";

#[test]
fn extra_vertices_are_explained_alike_in_every_layout() {
    let desk = Desk::with(&[("a.obj", CORNER)]);
    for layout in ["classic", "v1", "v2"] {
        desk.ok(&format!("cmf a.obj {layout}.cmf --layout {layout}"));
    }
    for file in ["a.obj", "classic.cmf", "v1.cmf", "v2.cmf"] {
        let info = desk.info(file);
        let counts = ["vertices", "points", "added_by_uv_seams", "added_by_hard_edges", "added_otherwise"];
        assert_eq!(counts.map(|name| info[name].as_u64().unwrap()), [9, 4, 3, 2, 0], "{file}");
        assert_eq!(info["bounds"], json!({ "min": [0.0, 0.0, 0.0], "max": [1.0, 1.0, 1.0] }));
    }
    let ran = desk.ok("cmf info a.obj");
    for part in ["4 points", "3 added by UV seams", "2 added by hard edges", "Problems    none"] {
        has(ran.text(), part);
    }
}

#[test]
fn faulty_triangles_are_counted() {
    let desk =
        Desk::with(&[("a.obj", &format!("{SQUARE}f 1/1/1 1/1/1 2/1/1\nf 3/1/1 2/1/1 1/1/1\nf 4/1/1 2/1/1 1/1/1\n"))]);
    let info = desk.info("a.obj");
    assert!(info["zero_area_triangles"] == 1 && info["opposed_triangles"] == 2, "{info}");
    let ran = desk.ok("cmf info a.obj");
    has(ran.text(), "1 triangle with no area");
    has(ran.text(), "2 triangles with normals that oppose");
}

#[test]
fn it_tells_what_the_file_has_and_makes_nothing() {
    let desk = Desk::with(&[("a.obj", TRIANGLE), ("far.obj", FAR)]);
    assert_eq!(desk.info("a.obj")["attributes"], json!([{ "name": "position", "values": 3, "format": "float32x3" }]));
    has(desk.ok("cmf info far.obj").text(), "from (5000000.100, 0.000, 0.000)");
}

#[test]
fn parts_materials_and_levels_are_listed() {
    let desk = Desk::with_knot();
    desk.ok("cmf knot.obj a.cmf --layout v2 --lods 2");
    let info = desk.info("a.cmf");
    assert_eq!(info["parts"][3], json!({ "name": "collars", "material": 3, "triangles": 420 }));
    assert_eq!(info["materials"][3]["base_color"], json!([0.8, 0.56, 0.2, 1.0]));
    assert_eq!(info["levels"][0], json!({ "triangles": KNOT_TRIANGLES, "error": 0.0 }));
    assert!(info["levels"][2]["triangles"].as_u64() < info["levels"][1]["triangles"].as_u64());
    assert_eq!(info["not_read"], json!([]));
    let ran = desk.ok("cmf info a.cmf");
    for part in ["CMF, layout v2\n", "collars: 420 triangles, material brass", "brass: colour 0.80", "Levels  "] {
        has(ran.text(), part);
    }
}

#[test]
fn the_shares_add_up_to_the_file() {
    let desk = Desk::with_knot();
    for (output, flags, largest) in [
        ("a.cmf", "", "normals"),
        ("a.cmf", "-c", "compressed arrays"),
        ("a.cmf", "--layout v1 -v", "positions"),
        ("a.cmf", "--layout v1 -c", "compressed arrays"),
        ("a.cmf", "--layout v2", "vertices"),
        ("a.cmf", "--pack", "packed model"),
        ("a.bob", "", "indices and headers"),
        ("a.ibo", "", "normals"),
    ] {
        desk.ok(&format!("cmf knot.obj {output} {flags}"));
        let (info, size) = (desk.info(output), desk.read(output).len() as u64);
        let (shares, bytes) =
            (info["file_bytes"].as_array().unwrap(), |share: &Value| share["bytes"].as_u64().unwrap());
        assert_eq!(shares.iter().map(bytes).sum::<u64>(), size);
        assert_eq!(shares.iter().max_by_key(|share| bytes(share)).unwrap()["name"], largest, "{output} {flags}");
        assert!((info["bytes_per_triangle"].as_f64().unwrap() * KNOT_TRIANGLES as f64 - size as f64).abs() < 1e-6);
    }
    assert_eq!(desk.info("knot.obj")["bytes"], desk.read("knot.obj").len() + desk.read("knot.mtl").len());
    assert_eq!(desk.info("knot.obj")["gpu_bytes"][3], json!({ "name": "indices", "bytes": 6 * KNOT_TRIANGLES }));
}

#[test]
fn a_bad_file_leaves_the_json_sound() {
    let desk = Desk::with(&[("a.obj", SQUARE), ("b.obj", BROKEN), ("c.obj", TRIANGLE)]);
    let ran = desk.fails("cmf info --json a.obj b.obj c.obj", 1, "b.obj: line 4");
    let reports: Vec<Value> = serde_json::from_slice(&ran.output).unwrap();
    assert_eq!(Vec::from_iter(reports.iter().map(|report| &report["file"])), ["a.obj", "c.obj"]);
}
