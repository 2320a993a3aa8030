//! Stanford PLY.
//!
//! `text` and `binary` cut the file into spans of whole records, which threads decode side by side
//! (`records`) and then join in order.

mod binary;
mod header;
mod records;
mod text;

use header::{COLOR, Element, Encoding, Header, Kind, POSITION, Role, Scalar};
use records::{Arrays, FULL, Setting};

use super::Context;
use super::text::{CHUNK_BYTES, Text};
use crate::base::error::{Error, Result};
use crate::base::input::Input;
use crate::base::{memory, parallel};
use crate::mesh::color::{LINEAR_OF_SRGB_BYTE, linear_from_srgb};
use crate::mesh::{Attribute, Draft, Indices, Material, Mesh, PartList, Shading, Textures, is_finite};
use crate::options::Loss;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Draft> {
    read_in_chunks(input, context, CHUNK_BYTES)
}

fn read_in_chunks(input: &Input, context: &mut Context, chunk_bytes: usize) -> Result<Draft> {
    let text = Text::new(input)?;
    let header = Header::read(&text).map_err(|error| text.locate(error))?;
    let element = |kind| header.elements.iter().find(|element| element.kind == kind);
    let vertices = element(Kind::Vertex).filter(|vertices| vertices.has(POSITION, 3));
    let vertices = vertices.ok_or_else(|| Error::invalid("no triangles: the file has no vertices with x, y and z"))?;
    if header.elements.iter().all(|element| element.scalar(Role::Indices).is_none()) {
        let count = vertices.count;
        return Err(Error::invalid(format!(
            "no triangles: the file has {count} vertices and no faces, like a point cloud"
        )));
    }
    let limits = context.limits;
    limits.check_triangles(element(Kind::Face).map_or(0, |faces| faces.count).max(vertices.count / 3))?;

    let setting = Setting { vertices: vertices.count, origin: context.origin };
    let mut all = Arrays::default();
    let add = |piece: &mut Arrays| {
        limits.check_triangles((all.triangles.len() + piece.triangles.len()) as u64)?;
        all.take_from(piece)
    };
    match header.encoding.ok_or_else(|| Error::invalid("the header has no format line"))? {
        Encoding::Text => text::read(&text, &header, setting, chunk_bytes, add).map_err(|error| text.locate(error))?,
        Encoding::LittleEndian => binary::read::<false>(text.input(), &header, setting, chunk_bytes, add)?,
        Encoding::BigEndian => binary::read::<true>(text.input(), &header, setting, chunk_bytes, add)?,
    }
    let any = |test: fn(&Element) -> bool| header.elements.iter().any(|element| element.count > 0 && test(element));
    let has_unused = |element: &Element| element.properties.iter().any(|property| property.role == Role::Unused);
    context.leave_out_if([
        (all.has_loose_elements || any(|element| element.name == "edge"), Loss::LinesAndPoints),
        (!all.colors.is_empty() && !all.triangle_colors.is_empty(), Loss::FaceColors),
        ([Kind::Vertex, Kind::Face].into_iter().filter_map(element).any(has_unused), Loss::OtherAttributes),
        (any(|element| element.kind == Kind::Other && element.name != "edge"), Loss::UnknownData),
    ]);

    let triangles = all.triangles.len();
    let indices = Indices::new(all.triangles.into_flattened());
    let mut mesh = Mesh::new(finite(Attribute::from_valid(all.positions, Some(indices.clone())))?)?;
    if !all.normals.is_empty() {
        // Scanners write zeros where they have no normal.
        parallel::update(&mut all.normals, |_, normal| {
            *normal = if *normal == [0.0; 3] { [f32::NAN; 3] } else { *normal }
        });
        mesh = mesh.with_normals(Attribute::from_valid(all.normals, Some(indices.clone())))?;
    }
    if !all.corner_uvs.is_empty() {
        memory::pad(&mut all.corner_uvs, triangles, [[0.0; 2]; 3])?;
        mesh = mesh.with_uvs(Attribute::per_corner(all.corner_uvs.into_flattened()))?;
    } else if !all.uvs.is_empty() {
        mesh = mesh.with_uvs(Attribute::from_valid(all.uvs, Some(indices.clone())))?;
    }
    if !all.colors.is_empty() {
        mesh = mesh.with_colors(Attribute::from_valid(linear(all.colors, vertices), Some(indices)))?;
    } else if let Some(faces) = element(Kind::Face).filter(|_| !all.triangle_colors.is_empty()) {
        memory::pad(&mut all.triangle_colors, triangles, [FULL; 4])?;
        let indices = parallel::tabulate(3 * triangles, |corner| corner as u32 / 3)?;
        mesh = mesh.with_colors(Attribute::from_valid(linear(all.triangle_colors, faces), Some(indices.into())))?;
    }
    let mesh = textured(mesh, &header.textures, &all.textures)?;
    Ok(Draft { mesh, polygons: all.polygons, shading: Shading::ByAngle })
}

/// Range scans have NaN where nothing was hit. That is wrong only if a face uses it.
fn finite(mut positions: Attribute<[f32; 3]>) -> Result<Attribute<[f32; 3]>> {
    if positions.first_not_finite().is_none() {
        return Ok(positions);
    }
    let corner = positions.corners().position(|position| !is_finite(&position));
    match corner.map(|corner| positions.index(corner)) {
        Some(vertex) => Err(Error::invalid(format!("the position of vertex {vertex} is not a finite number"))),
        None => positions.zero_if_not_finite().map(|()| positions),
    }
}

/// Linear colours from the sRGB ones that an element stores.
fn linear(mut colors: Vec<[f32; 4]>, element: &Element) -> Vec<[f32; 4]> {
    let full = |place| match element.scalar(Role::Number(COLOR + place)) {
        // Some writers put bytes into floats.
        Some(Scalar::F32 | Scalar::F64) => {
            let stored = || colors.iter().flat_map(|color| &color[if place == 0 { 0..3 } else { 3..4 }]);
            if stored().any(|&x| x > 1.0) && stored().all(|&x| x as u8 as f32 == x || x.is_nan()) { 255.0 } else { 1.0 }
        }
        Some(Scalar::U16) => 65535.0,
        Some(Scalar::I16) => 32767.0,
        _ => 255.0,
    };
    let (full, opaque) = (full(0), full(3));
    let of_byte = &*LINEAR_OF_SRGB_BYTE;
    let channel = |stored: f32| match full {
        _ if stored.is_nan() => 1.0,
        255.0 => of_byte[stored as u8 as usize],
        _ => linear_from_srgb(f64::from(stored) / full),
    };
    parallel::update(&mut colors, |_, color| {
        let [r, g, b, alpha] = *color;
        *color = [channel(r), channel(g), channel(b), if alpha.is_nan() { 1.0 } else { alpha / opaque as f32 }];
    });
    colors
}

/// Gives the mesh a material and a part for each image. `changes` says which triangles use which.
fn textured(mesh: Mesh, images: &[String], changes: &[(usize, f32)]) -> Result<Mesh> {
    if images.is_empty() {
        return Ok(mesh);
    }
    let (mut parts, mut current) = (PartList::default(), (0, 0.0));
    for &next in changes.iter().chain(&[(mesh.triangle_count(), 0.0)]) {
        let material = (0.0..images.len() as f32).contains(&current.1).then_some(current.1 as usize);
        parts.add("", material, current.0..next.0)?;
        current = next;
    }
    let material = |image: &String| {
        let textures = Textures { base_color: image.clone(), ..Textures::default() };
        Material {
            name: image.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            textures,
            ..Material::default()
        }
    };
    mesh.with_parts(parts.parts, memory::collect(images.iter().map(material))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_does_not_depend_on_the_chunks() {
        let header = "comment TextureFile a.png\ncomment TextureFile b.png\nelement vertex 4\nproperty uchar x\n\
            property uchar y\nproperty uchar z\nelement other 1\nproperty list uchar uchar rest\nelement face 3\n\
            property list uchar uchar vertex_indices\nproperty list uchar uchar texcoord\nproperty uchar texnumber\n\
            end_header\n";
        let lines = "0 0 0\n1 0 0\n\n1 1 0\r\n0 1 0\n2 7 7\n3 0 1 2 0 1\n4 0 1 2 3 8 0 0 1 0 1 1 0 1 0\n3 3 2 1 0 1\n";
        let bytes = Vec::from_iter(lines.split_whitespace().map(|number| number.parse::<u8>().unwrap()));
        let text = format!("ply\nformat ascii 1.0\n{header}{lines}").into_bytes();
        let binary = [format!("ply\nformat binary_big_endian 1.0\n{header}").into_bytes(), bytes].concat();
        let read = |file: &[u8], bytes| read_in_chunks(&Input::Memory(file.into()), &mut Context::default(), bytes);
        let whole = read(&text, CHUNK_BYTES).unwrap();
        assert_eq!((whole.mesh.triangle_count(), whole.mesh.parts().len()), (4, 2));
        for bytes in 1..60 {
            assert_eq!(read(&text, bytes).unwrap(), whole);
            assert_eq!(read(&binary, bytes).unwrap(), whole);
        }
    }
}
