//! Text FBX files.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

/// So many nodes, each with a triangle and a material of its own.
pub fn write_objects(path: &Path, count: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let ids = |number: usize| [1, 2, 3].map(|own| 3 * number + own);
    writeln!(file, "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{")?;
    for number in 0..count {
        let ([mesh, node, material], share) = (ids(number), number as f32 / count as f32);
        let [x, y] = [number % 200 * 2, number / 200 * 2];
        writeln!(
            file,
            r#"Geometry: {mesh}, "Geometry::Mesh{number}", "Mesh" {{
Vertices: *9 {{ a: 0,0,0,1,{share},0,0,1,0 }}
PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
}}
Model: {node}, "Model::Node{number}", "Mesh" {{
Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",{x},{y},0 }}
}}
Material: {material}, "Material::Material{number}", "" {{
ShadingModel: "phong"
Properties70: {{ P: "DiffuseColor", "Color", "", "A",{share},0.5,0.5 }}
}}"#
        )?;
    }
    writeln!(file, "}}\nConnections: {{")?;
    for [mesh, node, material] in (0..count).map(ids) {
        writeln!(file, "C: \"OO\",{node},0\nC: \"OO\",{mesh},{node}\nC: \"OO\",{material},{node}")?;
    }
    writeln!(file, "}}")?;
    Ok(file.flush()?)
}
