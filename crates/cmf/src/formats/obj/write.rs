//! Writing OBJ. Every float reads back exactly.

use std::io::{BufWriter, Write as _};
use std::path::Path;

use super::mtl;
use super::names::{as_name, harmless, unique_names};
use crate::base::error::Result;
use crate::base::limits::check_name;
use crate::base::output::Sink;
use crate::base::{memory, parallel};
use crate::formats::shared::blocks::{Out, push_float, write_lines};
use crate::formats::shared::signature::SIGNATURE;
use crate::mesh::color::{linear_from_srgb, srgb_from_linear};
use crate::mesh::{Attribute, Mesh, Value};
use crate::options::Loss;

/// Writes the mesh, whose colours must share the positions' indices, and its materials if
/// `library` gives a path and a sink for them. Returns what the library cannot say.
pub(crate) fn write(mesh: &Mesh, sink: &mut Sink, library: Option<(&Path, &mut Sink)>) -> Result<Vec<Loss>> {
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    writeln!(out, "# {SIGNATURE}")?;
    let names = unique_names(&mesh.materials);
    // The reader would refuse the file.
    names.iter().try_for_each(check_name)?;
    mesh.parts.iter().try_for_each(|part| check_name(as_name(&part.name)))?;
    let mut losses = Vec::new();
    if let Some((path, sink)) = library {
        losses = mtl::write(&mesh.materials, &names, sink)?;
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        out.write_all(&[b"mtllib ", &harmless(name)[..], b"\n"].concat())?;
    }
    write_lines(&mut out, 0..mesh.positions.values().len(), |index, text| {
        push_values(text, "v", &mesh.positions.values()[index]);
        if let Some(colors) = mesh.colors() {
            push_color(text, colors.values()[index]);
        }
        text.push(b'\n');
    })?;
    write_values(&mut out, "vt", mesh.uvs())?;
    write_values(&mut out, "vn", mesh.normals())?;
    write_faces(&mut out, mesh, &names)?;
    out.flush()?;
    Ok(losses)
}

fn write_values<T: Value>(out: &mut Out, keyword: &str, attribute: Option<&Attribute<T>>) -> Result<()> {
    let values = attribute.map_or(&[][..], Attribute::values);
    write_lines(out, 0..values.len(), |index, text| {
        push_values(text, keyword, values[index].components());
        text.push(b'\n');
    })
}

fn push_values(text: &mut Vec<u8>, keyword: &str, values: &[f32]) {
    text.extend_from_slice(keyword.as_bytes());
    for &value in values {
        text.push(b' ');
        push_float(text, value);
    }
}

fn push_color(text: &mut Vec<u8>, [rgb @ .., alpha]: [f32; 4]) {
    for linear in rgb {
        let exact = srgb_from_linear(linear);
        let short = libm::round(exact * 1e6) / 1e6;
        text.push(b' ');
        push_float(text, if linear_from_srgb(short).to_bits() == linear.to_bits() { short } else { exact });
    }
    if alpha != 1.0 {
        text.push(b' ');
        push_float(text, f64::from(alpha));
    }
}

fn write_faces(out: &mut Out, mesh: &Mesh, materials: &[String]) -> Result<()> {
    // The lines that start each run of triangles, which keep their order.
    let mut runs = Vec::new();
    for (number, part) in mesh.parts.iter().enumerate() {
        part.ranges.iter().try_for_each(|range| memory::push(&mut runs, (range.start, number)))?;
    }
    runs.sort_unstable();
    let push_opening = |run: usize, text: &mut Vec<u8>| -> Result<()> {
        let part = &mesh.parts[runs[run].1];
        let previous = run.checked_sub(1).map(|run| &mesh.parts[runs[run].1]);
        if part.name != previous.map_or("", |previous| &previous.name) {
            memory::extend(text, format!("o {}\n", as_name(&part.name)).as_bytes())?;
        }
        if part.material.is_some() || previous.is_some_and(|previous| previous.material.is_some()) {
            memory::extend(text, format!("usemtl {}\n", part.material.map_or("(null)", |m| &materials[m])).as_bytes())?;
        }
        Ok(())
    };
    let produce = |text: &mut Vec<u8>, triangles: std::ops::Range<usize>| {
        text.clear();
        let mut run = runs.partition_point(|&(start, _)| start < triangles.start);
        for triangle in triangles {
            if runs.get(run).is_some_and(|&(start, _)| start == triangle) {
                push_opening(run, text)?;
                run += 1;
            }
            memory::reserve(text, 128)?;
            push_face(text, mesh, triangle);
        }
        Ok(())
    };
    parallel::ordered(parallel::ranges(mesh.triangle_count(), 8192), produce, |text| Ok(out.write_all(text)?))
}

fn push_face(text: &mut Vec<u8>, mesh: &Mesh, triangle: usize) {
    let mut digits = itoa::Buffer::new();
    text.push(b'f');
    for corner in 3 * triangle..3 * triangle + 3 {
        let mut push = |before: &[u8], index: usize| {
            text.extend_from_slice(before);
            text.extend_from_slice(digits.format(index as u32 + 1).as_bytes());
        };
        push(b" ", mesh.positions.index(corner));
        if let Some(uvs) = mesh.uvs() {
            push(b"/", uvs.index(corner));
        }
        if let Some(normals) = mesh.normals() {
            push(if mesh.uvs.is_some() { b"/" } else { b"//" }, normals.index(corner));
        }
    }
    text.push(b'\n');
}
