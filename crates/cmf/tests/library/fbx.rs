//! Reading FBX. Most of it is checked on exporters' own files, in `expected` and `exported`.

use cmf::ErrorKind::{Invalid, Limit};
use cmf::{Format, Limits, LoadOptions, Mesh};
use glam::DVec3;

use crate::support::{area, assert_fails, assert_near, exported, only, part_names, read, required_corpus, vector_area};

/// A text file in metres with one object, whose geometry also has `layers`.
pub fn file(vertices: &str, polygons: &str, layers: &str, properties: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
    FBXVersion: 7400
}}
GlobalSettings: {{
    Properties70: {{
        P: "UpAxis", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",2
        P: "FrontAxisSign", "int", "Integer", "",1
        P: "CoordAxis", "int", "Integer", "",0
        P: "UnitScaleFactor", "double", "Number", "",100
    }}
}}
Objects: {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: {}
        PolygonVertexIndex: {}
        {layers}
    }}
    Model: 2, "Model::Thing", "Mesh" {{
        Properties70: {{
            {properties}
        }}
    }}
}}
Connections: {{
    C: "OO",2,0
    C: "OO",1,2
}}
"#,
        array(vertices),
        array(polygons),
    )
}

pub fn array(numbers: &str) -> String {
    format!("*{} {{\na: {numbers}\n}}", numbers.split(',').count())
}

pub fn layer(kind: &str, mapping: &str, reference: &str, arrays: &[(&str, &str)]) -> String {
    let arrays = String::from_iter(arrays.iter().map(|(name, numbers)| format!("{name}: {}\n", array(numbers))));
    format!(
        "LayerElement{kind}: 0 {{\nMappingInformationType: \"{mapping}\"\nReferenceInformationType: \"{reference}\"\n{arrays}}}\n"
    )
}

pub const TRIANGLE: &str = "0,0,0,2,0,0,0,3,0";

fn mesh(file: impl AsRef<[u8]>) -> Mesh {
    read(Format::Fbx, file).unwrap().mesh
}

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let centimetres_z_up = file(TRIANGLE, "0,1,-3", "", "")
        .replace("\"\",100", "\"\",1")
        .replace(r#""UpAxis", "int", "Integer", "",1"#, r#""UpAxis", "int", "Integer", "",2"#)
        .replace(r#""FrontAxis", "int", "Integer", "",2"#, r#""FrontAxis", "int", "Integer", "",1"#)
        .replace(r#""FrontAxisSign", "int", "Integer", "",1"#, r#""FrontAxisSign", "int", "Integer", "",-1"#);
    let mesh = mesh(centimetres_z_up);
    assert_near(mesh.positions().at(2), [0.0, 0.0, -0.03], 1e-8);
    assert_near(mesh.normals().unwrap().at(2), [0.0, 1.0, 0.0], 1e-6);
}

#[test]
fn a_hidden_mirrored_concave_polygon_keeps_its_shape_and_its_side() {
    let properties =
        "P: \"Lcl Scaling\", \"Lcl Scaling\", \"\", \"A\",-1,1,1\nP: \"Visibility\", \"Visibility\", \"\", \"A\",0";
    let mesh = mesh(file("0,0,0,2,1,0,4,0,0,4,4,0,0,4,0", "0,1,2,3,-5", "", properties));
    assert_eq!((area(&mesh), vector_area(&mesh), &mesh.parts()[0].name[..]), (14.0, DVec3::Z * 14.0, "Thing"));
}

#[test]
fn hard_and_soft_edges_shade_a_mesh_that_has_no_normals() {
    for (soft, expected) in [("0,0,0,0,0", [0.0, 0.0, 1.0]), ("1,1,1,1,1", [0.5f32.sqrt(), 0.0, 0.5f32.sqrt()])] {
        let smoothing = layer("Smoothing", "ByEdge", "Direct", &[("Smoothing", soft)]);
        let layers = format!("Edges: {}\n{smoothing}", array("0,1,2,4,5"));
        let mesh = mesh(file("0,0,0,0,1,0,1,0,0,0,0,1", "0,2,-2,0,1,-4", &layers, ""));
        assert_near(mesh.normals().unwrap().at(0), expected, 1e-6);
    }
}

#[test]
fn normals_of_another_length_are_rescaled_or_made() {
    let normals = layer("Normal", "ByVertice", "Direct", &[("Normals", "300,0,400,0,0,0,0,1,0")]);
    let mesh = mesh(file(TRIANGLE, "0,1,-3", &normals, ""));
    assert!(mesh.normals().unwrap().corners().eq([[0.6, 0.0, 0.8], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]));
}

/// The file with more objects, and more connections between them.
pub fn extended(file: String, objects: &str, connections: &[&str]) -> String {
    let connections = String::from_iter(connections.iter().map(|link| format!("C: {link}\n")));
    file.replace("Objects: {\n", &format!("Objects: {{\n{objects}"))
        .replace("Connections: {\n", &format!("Connections: {{\n{connections}"))
}

#[test]
fn a_blend_shape_turns_the_artists_normals_with_the_surface() {
    let normals = layer("Normal", "AllSame", "Direct", &[("Normals", "0.6,0,0.8")]);
    // Half of this offset swings the triangle a quarter turn about X.
    let objects = format!(
        "Geometry: 3, \"Geometry::\", \"Shape\" {{\nIndexes: {}\nVertices: {}\n}}\n\
         Deformer: 4, \"SubDeformer::\", \"BlendShapeChannel\" {{\nDeformPercent: 50\nFullWeights: {}\n}}\n\
         Deformer: 5, \"Deformer::\", \"BlendShape\" {{\n}}\n",
        array("2"),
        array("0,-6,6"),
        array("100"),
    );
    let mesh =
        mesh(extended(file(TRIANGLE, "0,1,-3", &normals, ""), &objects, &["\"OO\",3,4", "\"OO\",4,5", "\"OO\",5,1"]));
    assert_near(mesh.positions().at(2), [0.0, 0.0, 3.0], 1e-6);
    mesh.normals().unwrap().corners().for_each(|normal| assert_near(normal, [0.6, -0.8, 0.0], 1e-6));
}

#[test]
fn image_paths_are_portable_and_stand_in_for_content_that_is_no_image() {
    let objects = r#"Material: 3, "Material::Oak", "" {
            ShadingModel: "phong"
        }
        Texture: 4, "Texture::", "" {
            RelativeFilename: "maps\oak.png"
        }
        Texture: 5, "Texture::", "" {
            FileName: "C:\Users\artist\bumps.png"
        }
        Video: 6, "Video::", "Clip" {
            Content: , "AAAA"
        }
        "#;
    let links = [r#""OO",3,2"#, r#""OP",4,3,"DiffuseColor""#, r#""OP",5,3,"NormalMap""#, r#""OO",6,4"#];
    let loaded = read(Format::Fbx, extended(file(TRIANGLE, "0,1,-3", "", ""), objects, &links)).unwrap();
    assert_eq!(loaded.mesh.materials()[0].textures.paths(), ["maps/oak.png", "bumps.png", "", "", "", ""]);
    assert_eq!(loaded.source.notes, ["embedded image \"oak.png\" is left out: it is not an image of a known kind"]);
}

#[test]
fn an_image_path_that_is_not_utf8_is_a_note() {
    let objects = "Material: 3, \"Material::\", \"\" {\n}\nTexture: 4, \"Texture::\", \"\" {\nRelativeFilename: \"ch~ne.png\"\n}\n";
    let text = extended(file(TRIANGLE, "0,1,-3", "", ""), objects, &[r#""OO",3,2"#, r#""OP",4,3,"DiffuseColor""#]);
    let loaded = read(Format::Fbx, Vec::from_iter(text.bytes().map(|byte| if byte == b'~' { 0xea } else { byte })));
    let notes = loaded.unwrap().source.notes;
    assert_eq!(notes, ["the image path \"ch%EAne.png\" is not UTF-8, so the image may not be found"]);
}

type Properties = &'static [(&'static str, f32)];

/// "Thing" and more nodes, numbered from 10. Each is its parent, name, kind and properties.
fn tree(nodes: &[(u32, &str, &str, Properties)]) -> String {
    let (mut objects, mut links) = (String::new(), Vec::new());
    for (id, (parent, name, kind, properties)) in (10..).zip(nodes) {
        let line = |(name, value): &(&str, f32)| format!("P: \"{name}\", \"double\", \"\", \"\",{value}\n");
        let properties = String::from_iter(properties.iter().map(line));
        objects += &format!("Model: {id}, \"Model::{name}\", \"{kind}\" {{\nProperties70: {{\n{properties}}}\n}}\n");
        links.push(format!("\"OO\",{id},{parent}"));
        match *kind {
            "Mesh" => links.push(format!("\"OO\",1,{id}")),
            _ => {
                objects += &format!("NodeAttribute: 1{id}, \"NodeAttribute::\", \"{kind}\" {{\n}}\n");
                links.push(format!("\"OO\",1{id},{id}"));
            }
        }
    }
    extended(file(TRIANGLE, "0,1,-3", "", ""), &objects, &Vec::from_iter(links.iter().map(String::as_str)))
}

/// The sorted names of the parts that `--only` leaves, and the notes.
fn kept(file: &str, patterns: &[&str]) -> (String, Vec<String>) {
    let loaded = cmf::load_bytes(file.as_bytes(), &only(patterns)).unwrap();
    let mut names = part_names(&loaded.mesh);
    names.sort_unstable();
    (names.join(" "), loaded.source.notes)
}

const HIDDEN: Properties = &[("Visibility", 0.0)];

#[test]
fn hidden_objects_are_left_out_unless_they_are_named() {
    let nodes = tree(&[
        (0, "Rig", "Null", HIDDEN),
        (10, "Heir", "Mesh", &[]),
        (10, "Rebel", "Mesh", &[("Visibility Inheritance", 0.0)]),
        (0, "Unshown", "Mesh", &[("Show", 0.0)]),
        (13, "Child", "Mesh", &[]),
        (0, "Faint", "Mesh", &[("Visibility", 0.5)]),
        (0, "Layered", "Mesh", &[]),
    ]);
    let layer = r#"CollectionExclusive: 3, "DisplayLayer::Off", "DisplayLayer" {
            Properties70: {
                P: "Show", "bool", "", "",0
            }
        }
        "#;
    let file = extended(nodes, layer, &[r#""OO",16,3"#]);
    let note = r#"hidden objects are left out unless --only names them: "Unshown", "Layered", "Heir""#;
    assert_eq!(kept(&file, &[]), ("Child Faint Rebel Thing".into(), vec![note.into()]));
    assert_eq!(kept(&file, &["Heir", "Thing"]).0, "Heir Thing");
    assert_eq!(kept(&file, &["*"]), ("Child Faint Heir Layered Rebel Thing Unshown".into(), vec![]));
}

#[test]
fn an_lod_group_keeps_its_first_level_or_the_first_that_is_named() {
    // Saved with the camera far away, so that only the last level is visible.
    let file = tree(&[
        (0, "Tree", "LodGroup", &[]),
        (10, "Near", "Null", HIDDEN),
        (11, "Trunk", "Mesh", &[]),
        (11, "Crown", "LodGroup", &[]),
        (13, "Leaves", "Mesh", &[]),
        (13, "Blob", "Mesh", &[]),
        (10, "Trunk", "Mesh", HIDDEN),
        (10, "Card", "Mesh", &[]),
    ]);
    let note = r#"each LOD group keeps one level, so these are left out: "Trunk", "Card", "Blob""#;
    assert_eq!(kept(&file, &[]), ("Leaves Thing Trunk".into(), vec![note.into()]));
    for (pattern, names) in [("*", "Leaves Thing Trunk"), ("Trunk", "Trunk"), ("Card", "Card")] {
        assert_eq!(kept(&file, &[pattern]).0, names);
    }
}

#[test]
fn faces_marked_as_holes_are_left_out() {
    let holed = |polygons, holes| {
        let layers = layer("Hole", "ByPolygon", "Direct", &[("Hole", holes)]);
        read(Format::Fbx, file("0,0,0,2,0,0,0,3,0,9,9,9,9,0,9", polygons, &layers, ""))
    };
    for polygons in ["0,3,-5,0,1,-3", "0,1,3,-5,0,1,-3"] {
        let loaded = holed(polygons, "1,0").unwrap();
        assert_eq!((loaded.mesh.triangle_count(), loaded.mesh.bounds().max), (1, [2.0, 3.0, 0.0]));
        assert_eq!(loaded.source.left_out, ["faces marked as holes"]);
        assert_fails(holed(polygons, "1,1"), Invalid, &["no triangles"]);
    }
}

#[test]
fn a_vertex_with_no_weight_follows_the_first_bone_that_lists_it() {
    let bone = |id, z, vertices, weights| {
        let identity = array("1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1");
        format!(
            "Model: {id}, \"Model::\", \"LimbNode\" {{\nProperties70: {{\n\
             P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",0,0,{z}\n}}\n}}\n\
             Deformer: 1{id}, \"SubDeformer::\", \"Cluster\" {{\nIndexes: {}\nWeights: {}\n\
             Transform: {identity}\nTransformLink: {identity}\n}}\n",
            array(vertices),
            array(weights),
        )
    };
    let objects = bone(4, 2, "0,1", "0,0") + &bone(5, 8, "0,1", "1,0") + "Deformer: 3, \"Deformer::\", \"Skin\" {\n}\n";
    let links = ["3,1", "4,0", "5,0", "14,3", "15,3", "4,14", "5,15"].map(|ends| format!("\"OO\",{ends}"));
    let mesh = mesh(extended(file(TRIANGLE, "0,1,-3", "", ""), &objects, &links.each_ref().map(String::as_str)));
    assert_eq!(Vec::from_iter(mesh.positions().corners().map(|[_, _, z]| z)), [8.0, 2.0, 0.0]);
}

#[test]
fn text_reads_the_same_with_any_line_ends() {
    let text = file(TRIANGLE, "0,1,-3", "; a comment", "");
    for end in ["\r", "\r\n", "\r\r\n"] {
        assert_eq!(mesh(text.replace('\n', end)), mesh(&text), "{end:?}");
    }
}

#[test]
fn a_corner_may_lack_a_uv_but_other_bad_indices_are_errors() {
    let with_uvs = |indices| {
        file(
            TRIANGLE,
            "0,1,-3",
            &layer("UV", "ByPolygonVertex", "IndexToDirect", &[("UV", "0.5,0.25"), ("UVIndex", indices)]),
            "",
        )
    };
    assert!(mesh(with_uvs("0,-1,0")).uvs().unwrap().corners().eq([[0.5, 0.25], [0.0, 0.0], [0.5, 0.25]]));
    assert_fails(read(Format::Fbx, with_uvs("0,7,0")), Invalid, &["out of range", "7"]);
    assert_fails(read(Format::Fbx, file(TRIANGLE, "0,9,-3", "", "")), Invalid, &["damaged"]);
}

#[test]
fn a_large_file_reads_the_same_on_threads() {
    let vertices = Vec::from_iter((0..90_000).map(|n| format!("{}.125,{},0", n / 2, n % 2))).join(",");
    let polygons = Vec::from_iter((0..30_000).map(|n| format!("{},{},{}", 3 * n, 3 * n + 1, !(3 * n + 2)))).join(",");
    let large = file(&vertices, &polygons, "", "");
    let load = |file: &str, threads| {
        cmf::load_bytes(file.as_bytes(), &LoadOptions { threads, ..Default::default() }).unwrap().mesh
    };
    assert!(large.len() > 1 << 20 && load(&large, 1).triangle_count() == 30_000);
    assert_eq!(load(&large, 1), load(&large, 3));
    assert_eq!(load(&large, 1), load(&large.replace(",40000.125,0", ", ; halfway }\n40000.125,0"), 3));
}

#[test]
fn limits_and_truncation_are_errors() {
    let bytes = std::fs::read(exported("scene.fbx")).unwrap();
    let default = Limits::default();
    let limits = [
        Limits { triangles: 95, ..default },
        Limits { instances: 2, ..default },
        Limits { nesting: 2, ..default },
        Limits { decompressed_bytes: 1000, ..default },
    ];
    for limits in limits {
        assert_fails(
            cmf::load_bytes(&bytes, &LoadOptions { limits, ..Default::default() }),
            Limit,
            &["past the limit"],
        );
    }
    assert_fails(read(Format::Fbx, &bytes[..bytes.len() / 2]), Invalid, &["cut short"]);
}

#[test]
fn animation_is_not_reported_where_there_is_none() {
    let left_out = |path| cmf::load(path, &LoadOptions::default()).unwrap().source.left_out;
    assert!(!left_out(exported("scene.fbx")).contains(&"animation"));
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn animation_in_the_corpus_is_reported() {
    let (folder, left_out) =
        (required_corpus(), |path| cmf::load(path, &LoadOptions::default()).unwrap().source.left_out);
    for name in ["maya_zero_scale_pivot_7700_binary.fbx", "max2009_blob_6100_binary.fbx"] {
        assert!(left_out(folder.join("fbx").join(name)).contains(&"animation"), "{name}");
    }
}
